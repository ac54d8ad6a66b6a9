"""What is left until after the first paint."""

import subprocess
import sys

import pytest
from PySide6.QtWidgets import QLabel

from app.care import patients
from store.custody import audit
from tests.support.fhir import observation
from ui.window.kit.parts import Scroller, label
from ui.window.kit.staging import Staged
from ui.window.settling import paint

LINES = 1000


@pytest.fixture
def scroller(qtbot):
    made = Scroller()
    qtbot.addWidget(made)
    made.resize(400, 200)
    made.show()
    return made


def fill(scroller, **options):
    return Staged(scroller, (label(f"Line {n}") for n in range(LINES)), 4, (8, 8, 8, 8), **options)


def test_long_content_is_built_as_someone_scrolls_toward_it(scroller):
    content, bar = fill(scroller), scroller.verticalScrollBar()
    at_first = len(content.findChildren(QLabel))
    paint()
    assert 0 < at_first < len(content.findChildren(QLabel)) < LINES
    while bar.value() < bar.maximum():
        bar.setValue(bar.maximum())
        paint()
    assert [each.text() for each in content.findChildren(QLabel)] == [
        f"Line {n}" for n in range(LINES)
    ]


def test_no_paint_shows_lines_squeezed_while_more_are_added(scroller, monkeypatch):
    squeezed, go_on = [], Staged._go_on

    def watched(content):
        go_on(content)
        lines = content.findChildren(QLabel)
        squeezed.append(any(each.height() < each.fontMetrics().height() for each in lines))

    monkeypatch.setattr(Staged, "_go_on", watched)
    fill(scroller)
    paint()
    assert squeezed and not any(squeezed)


def test_a_newer_copy_keeps_the_reader_s_place(scroller):
    fill(scroller)
    paint()
    scroller.verticalScrollBar().setValue(1500)
    fill(scroller, in_place=True)
    paint()
    assert scroller.verticalScrollBar().value() == 1500


def test_the_sign_in_screen_does_not_wait_for_the_code_behind_it():
    program = "import sys, ui.cli, ui.window.launch; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "ui.window.shell" in loaded
    assert not loaded & {"app.cards.reviewing", "app.intake.importing", "ui.window.frame.workbench"}


def test_the_next_card_is_assessed_ahead_unaudited_and_again_if_its_chart_changes(
    morning, practice, monkeypatch
):
    workspace, prepare, assessed = practice.workspace, patients.prepare, []
    monkeypatch.setattr(patients, "prepare", lambda *to: assessed.append(to[1]) or prepare(*to))
    workspace.catch_up()
    looks = [each.patient for each in audit.select(workspace.db) if each.patient]
    assert morning.waiting == ["k", "w", "l"] and set(looks) == {"k"}
    morning.press("J")
    assert morning.today.view.card.patient.id == "w" and assessed[0] == "l"
    practice.lines(observation("potassium", 6.7, of="l"))
    morning.press("J")
    assert "Potassium 6.7" in morning.reads()
