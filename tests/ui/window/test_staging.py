"""What is left until after the first paint."""

import subprocess
import sys

import pytest
from PySide6.QtWidgets import QLabel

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
