import pytest

from app.loops import emergencies
from engine.findings.steps import order
from engine.loops.acts import Did
from engine.terminology import LAB
from tests.support import fhir
from tests.support.loops import A1C, STATIN, VISIT, Office, slot
from tests.ui.window.hands import push


@pytest.fixture
def desk(practice, clock):
    return Office(practice, clock)


def sit_down(person, desk):
    person.sit_down(desk.workspace)
    person.press("Ctrl+4")
    return person.bench.pages["Loops"]


def test_a_nurse_works_down_the_list_by_keyboard(person, desk):
    test, fill = desk.approve(A1C), desk.approve(STATIN, id="p2")
    desk.wait(7)
    page = sit_down(person, desk)
    assert page.shown.row.loop.id == fill
    person.press("Enter")
    assert "Do you have a prescription for atorvastatin?" in person.reads()
    person.press("Enter")
    assert "Choose one" in person.reads()
    person.press("1", "Enter")
    assert (desk.state(fill), page.shown.row.loop.id) == ("closed", test)
    person.press("Enter")
    person.dialog.text.setPlainText("Your A1c is due")
    person.press("Enter")
    assert "clinical detail" in person.reads()
    person.press("Esc", "r", "Enter")
    assert desk.standing(test).says == "No result yet, after 1 attempt"
    person.press("Ctrl+z")
    assert desk.state(test) == "to do"


def test_a_time_is_booked_only_once_someone_has_agreed(person, desk):
    id = desk.approve(VISIT)
    desk.learn(slot("a", 2), slot("b", 3))
    sit_down(person, desk)
    person.press("Enter", "2", "Enter")
    assert "without the patient's agreement" in person.reads()
    person.type("Sam, by phone")
    person.press("Enter")
    assert desk.standing(id).says.startswith("Agreed for Fri 4 Dec 2026")


def test_an_emergency_is_on_today_until_the_wording_has_been_given(person, desk):
    id = desk.approve(A1C)
    emergencies.approve(desk.workspace, "Call 911 <b>now</b>.")
    sit_down(person, desk)
    person.press("e", "Enter", "Ctrl+1")
    assert "Sam Tester-p1" in person.reads()
    assert "emergency" in person.reads().lower()
    person.press("Ctrl+4")
    assert "Call 911 <b>now</b>." in person.reads()
    person.press("Enter", "Enter")
    assert desk.state(id) == "waiting"


def test_a_result_that_arrived_meanwhile_closes_the_loop_on_sight(person, desk):
    desk.approve(A1C)
    desk.clock.advance(days=1)
    desk.practice.lines(fhir.observation("a1c", 6, days=-1))
    sit_down(person, desk)
    assert "No loop is open" in person.reads()
    person.press("d")
    assert "Closed" in person.reads()


def test_governance_shows_and_replays_a_run(person, desk):
    desk.record(desk.approve(A1C), Did.NOT_REACHED)
    person.sit_down(desk.workspace)
    person.press("Ctrl+g")
    person.bench.pages["Governance"].open("Follow-through")
    person.wait()
    assert "Called match result" in person.reads()
    push(person, "Replay")
    assert "The same result" in person.reads()


def test_the_tests_of_one_approval_are_one_row_and_each_can_be_opened(person, desk):
    desk.approve(A1C, order(LAB.tsh))
    desk.wait(7)
    page = sit_down(person, desk)
    assert len(page.list.items) == 1 and "also covers" in person.reads().lower()
    page.open(other := desk.named("TSH"))
    person.wait()
    assert (len(page.list.items), page.shown.row.loop.id) == (1, other)
