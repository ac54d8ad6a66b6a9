import threading
from time import monotonic

import pytest
from PySide6.QtWidgets import QScrollArea

from app import pushing
from app.cards import reviewing
from app.runtime import history, starting
from engine.agents.contracts import Transient
from engine.agents.runs import Trigger
from tests.support.fhir import observation, patient
from tests.ui.window.hands import buttons, open_line, push
from ui.window.card.actions import Action
from ui.window.dialogs.source import SourceDialog
from ui.window.kit.controls import Pressable
from ui.window.settling import settle


def states(workspace):
    return [each.state for each in history.listed(workspace)]


def test_every_source_of_a_remark_can_be_opened(person, kowalski):
    person.sit_down(kowalski)
    open_line(person, "Open the sources: Bicarbonate")
    values = []
    for line in person.dialog.findChildren(Pressable):
        person.click(line)
        record = person.shell.findChild(SourceDialog)
        values += [n for n in (21, 26, 27) if f"{n} mmol/L" in record.text.toPlainText()]
        record.reject()
        person.wait()
    assert sorted(values) == [21, 26, 27]


def test_specialists_can_be_asked_about_a_card_that_they_have_not_read(person, practice):
    practice.bundle(patient(age=60))
    person.sit_down(practice.workspace)
    person.press("Ctrl+9")
    assert states(practice.workspace) == []
    push(person, "Ask the agents")
    assert states(practice.workspace) == ["succeeded"]
    assert "Ask the agents" not in buttons(person)


@pytest.mark.parametrize(
    "kind, written_as",
    [("message", "Communication"), ("task", "Task"), ("note", "DocumentReference")],
)
def test_a_suggestion_is_written_only_once_added(
    person, kowalski, specialists_suggest, kind, written_as
):
    words = "Bring the medicines to the visit"
    specialists_suggest(kind, words)
    person.sit_down(kowalski)
    person.press("a")
    assert words not in person.reads()
    person.press("Esc")
    push(person, "Add to the plan…")
    person.press("Enter", "Enter")
    written = [item.write for item in pushing.items(kowalski) if words in item.write.text]
    assert written[0].resource_type == written_as


def test_neither_deciding_nor_closing_waits_for_an_agent(person, kowalski, specialists_do, qtbot):
    began, released = threading.Event(), threading.Event()
    specialists_do(lambda said: (began.set(), released.wait(20), said)[-1])
    reviewing.refresh(kowalski)
    bench, bridge = person.shell.enter(kowalski), person.shell.bridge
    try:
        qtbot.waitUntil(began.is_set, timeout=10_000)
        settle(person.shell, agents=False)
        bench.pages["Today"].view.press(Action.APPROVE)
        settle(person.shell, agents=False)
        person.dialog.confirm()
        settle(person.shell, agents=False)
        assert pushing.items(kowalski) and bridge.is_consulting
        started = monotonic()
        person.shell.close()
        assert monotonic() - started < 5
    finally:
        released.set()
    qtbot.waitUntil(lambda: not kowalski._connections)


def test_a_pass_that_did_nothing_reloads_nothing(person, kowalski, qtbot):
    person.sit_down(kowalski)
    with qtbot.assertNotEmitted(person.shell.bridge.changed):
        person.bench.nudge()
        assert person.shell.bridge.is_consulting
        person.wait()


@pytest.mark.slow
def test_a_run_that_backed_off_is_picked_up_and_the_card_stays_put(
    person, kowalski, specialists_do, clock, qtbot, monkeypatch
):
    def failing(said):
        raise Transient

    monkeypatch.setattr("ui.window.frame.workbench._NUDGE_SECONDS", 1)
    specialists_do(failing)
    person.sit_down(kowalski)
    assert "Not finished" in person.reads()
    (body,) = (each for each in person.today.findChildren(QScrollArea) if each.isVisible())
    bar = body.verticalScrollBar()
    bar.setValue(100)
    assert bar.value() == 100
    specialists_do(lambda said: said)
    clock.advance(seconds=6)
    qtbot.waitUntil(lambda: "SPECIALIST AGENTS ADD" in person.reads())
    person.wait()
    assert bar.value() == 100


def test_a_batched_change_is_picked_up(person, practice, clock):
    person.sit_down(practice.workspace)
    practice.bundle(patient(), observation("potassium", 5.8))
    reviewing.refresh(practice.workspace)
    starting.start_due(practice.workspace, Trigger.CHANGE)
    for seconds, expected in ((10, []), (25, ["succeeded"])):
        clock.advance(seconds=seconds)
        person.bench.nudge()
        person.wait()
        assert states(practice.workspace) == expected
