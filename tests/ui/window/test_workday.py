"""Handing off, the panel, the patient, the palette and the layout, by keyboard."""

import re

import pytest
from PySide6.QtGui import QGuiApplication

from app.workspace import home
from engine.views.panel import Facet
from tests.support.colleagues import nurse_in
from tests.ui.window.hands import buttons, outbox, push
from ui.window.frame import commands
from ui.window.kit import theme


@pytest.fixture
def nurse(workspace):
    with nurse_in(workspace) as hers:
        yield hers


def listed(person):
    return "".join(row.id for row in person.bench.pages["Panel"].table.rows)


@pytest.mark.slow
def test_a_card_is_delegated_and_taken_back(morning):
    morning.press("j", "g")
    morning.type("Ask about bleeding")
    morning.press("Enter")
    assert morning.waiting == ["k", "l"] and morning.bench.navigation.entries["Waiting"].count == 1
    morning.bench.go("Waiting")
    morning.wait()
    assert "“Ask about bleeding”" in morning.reads()
    morning.press("u", "Ctrl+1")
    assert morning.waiting == ["k", "w", "l"]


def test_a_patient_who_was_not_reached_stays_on_today_after_approval(morning):
    assert "No phone number on record" in morning.reads()
    morning.press("t", "2", "Enter", "a", "Enter")
    assert morning.waiting[0] == "k" and "Still to be told: Potassium 6.2" in morning.reads()
    morning.press("a")
    assert not morning.dialog and "vaccine" not in morning.reads()
    assert "THE APPROVED PLAN" in morning.reads() and "Order ECG" in morning.reads()
    morning.press("t", "1", "Enter")
    assert "k" not in morning.waiting


def test_a_nurse_is_offered_escalation_and_not_approval(nurse, morning):
    morning.sit_down(nurse)
    assert "Escalate" in buttons(morning) and "Approve" not in buttons(morning)
    assert "Governance" not in morning.bench.navigation.entries
    morning.press("a", "Enter")
    assert "Only a clinician may" in morning.reads() and not outbox(morning)
    morning.press("j", "x", "Enter")
    assert "Nora Quinn escalated this to any clinician" in morning.reads()


@pytest.mark.slow
def test_one_key_copies_the_card(morning):
    morning.press("c")
    copied = QGuiApplication.clipboard().text()
    assert copied.startswith("Sam Kowalski") and "Hold spironolactone" in copied


@pytest.mark.slow
def test_today_shows_the_funnel(morning):
    assert re.search(r"4\nscored\n3\nstrong candidates\n3\nfreshly reasoned", morning.reads())


def test_the_panel_is_filtered_sorted_and_saved(morning):
    morning.press("/")
    page = morning.bench.pages["Panel"]
    assert listed(morning) == "kwlz"
    page.filters[Facet.DRUG].setFocus()
    morning.type("spiro")
    assert listed(morning) == "k"
    morning.press("Ctrl+s", "Enter")
    page.table.setFocus()
    morning.press("Esc", "s")
    assert len(listed(morning)) == 4 and page.query.order == "gaps"
    page.lists.setFocus()
    morning.press("Down")
    assert listed(morning) == "k" and "Delete list" in buttons(morning)
    push(morning, "Delete list")
    assert page.lists.count() == 1


@pytest.mark.slow
def test_keys_typed_ahead_open_the_patient_who_was_meant(morning):
    morning.press("/", *"web", "Enter", pause=False)
    morning.wait()
    assert morning.bench.pages["Patient"].view.card.patient.id == "w"


@pytest.mark.slow
def test_the_patient_page_and_the_way_back(morning):
    morning.press("o", "2")
    assert "Spironolactone 25 mg" in morning.reads()
    morning.press("3", "Enter")
    assert "6.2 mmol/L" in morning.dialog.text.toPlainText()
    morning.press("Esc", "Esc")
    assert morning.today.isVisible()


@pytest.mark.slow
def test_the_palette_finds_pages_actions_and_patients(morning):
    for words, arrived in (
        ("outb", lambda: morning.bench.pages["Outbox"].isVisible()),
        ("weber", lambda: morning.bench.pages["Patient"].view.card.patient.id == "w"),
        ("snooze", lambda: "Snooze until" in morning.reads() and "Weber" in morning.reads()),
    ):
        morning.press("Ctrl+k")
        morning.press(*words, "Enter", pause=False)
        morning.wait()
        assert arrived()


@pytest.mark.slow
def test_no_key_on_any_page_does_two_things(morning):
    for name in morning.bench.navigation.entries:
        morning.bench.go(name)
        morning.wait()
        keys = [key for each in commands.available(morning.bench.pages[name]) for key in each.keys]
        assert {key for key in keys if keys.count(key) > 1} == set(), name


@pytest.mark.slow
def test_the_shortcut_sheet_lists_the_pages_own_keys(morning):
    morning.press("?")
    assert "Delegate\nG" in morning.reads() and "Undo\nU\nCtrl+Z" in morning.reads()


@pytest.mark.slow
def test_the_layout_is_remembered_without_a_word_about_patients(morning, request):
    request.addfinalizer(lambda: theme.apply(dark=False))
    morning.press("/", *"kowalski", "Enter")
    push(morning, "Set-up")
    push(morning, "Light or dark")
    kept = (home() / "window.ini").read_text().split()
    assert kept == ["[General]", "SET_UP=1", "dark=1"]
    morning.sit_down(morning.bench.session.workspace)
    assert morning.bench.navigation.entries["Rules"].isVisible()


@pytest.mark.slow
def test_a_small_window_keeps_every_decision_in_reach(morning):
    morning.shell.resize(900, 480)
    morning.wait()
    bar = morning.today.view.bar
    assert (
        morning.bench.width() == 900
        and bar.mapTo(morning.shell, bar.rect().bottomRight()).y() < 480
    )
    push(morning, "More…")
    next(each for each in bar.menu.actions() if each.text() == "Escalate\tX").trigger()
    bar.menu.close()
    morning.wait()
    assert "Escalate to a clinician" in morning.reads()


def test_a_doubled_key_never_decides_the_next_patient(morning):
    morning.press("a")
    morning.press("Enter", "Enter", "a", "Enter", pause=False)
    morning.wait()
    assert {item.patient.id for item in outbox(morning)} == {"k"} and "w" in morning.waiting
