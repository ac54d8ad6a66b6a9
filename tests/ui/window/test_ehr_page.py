import threading

import pytest

from app import ehr, pulling
from app.errors import Refused
from tests.support.ehrs import Ehr
from tests.support.fhir import observation, patient
from tests.support.servers import answer, capabilities
from tests.ui.window.hands import buttons, pick, push


@pytest.fixture
def server():
    with Ehr() as running:
        running.put(patient("n", family="Novak"), observation("potassium", 6.6, of="n"))
        yield running


def finish(person, qtbot):
    qtbot.waitUntil(lambda: not person.bench.session.courier.stage, timeout=60_000)
    person.wait()


def test_connecting_testing_pulling_and_signing_in_again(person, workspace, server, qtbot):
    server.tokens = {"first"}
    server.faults["Immunization"] = answer(403)
    person.sit_down(workspace)
    person.bench.go("EHR")
    person.wait()
    push(person, "Connect an EHR…")
    person.type(server.url)
    pick(person.dialog.auth, "A fixed token")
    for token, outcome in ("wrong", "does not accept the token"), ("first", "Refused. The EHR"):
        person.dialog.token.setText(token)
        person.press("Enter")
        finish(person, qtbot)
        assert outcome in person.reads()
    push(person, "Pull now")
    finish(person, qtbot)
    assert "Pulled, but incomplete" in person.reads()

    server.tokens = {"second"}
    push(person, "Pull now")
    finish(person, qtbot)
    person.bench.go("Today")
    person.wait()
    assert person.waiting == ["n"]
    assert "The last pull did not finish" in person.reads()
    push(person, "Details")
    push(person, "Sign in again…")
    person.type("second")
    person.press("Enter")
    finish(person, qtbot)
    assert "did not finish" not in person.reads()


def test_the_vendor_is_asked_of_the_server(person, workspace, server, qtbot):
    server.faults["metadata"] = answer(200, capabilities() | {"software": {"name": "Epic"}})
    person.sit_down(workspace)
    person.bench.go("EHR")
    person.wait()
    push(person, "Connect an EHR…")
    person.type(server.url)
    person.dialog.auth.setCurrentIndex(person.dialog.auth.findData("none"))
    person.press("Enter")
    finish(person, qtbot)
    assert ehr.summary(workspace).profile == "epic"


def test_a_scheduled_pull_holds_up_no_decision_and_can_be_canceled(morning, server, clock, qtbot):
    workspace, reached, go_on = (
        morning.bench.session.workspace,
        threading.Event(),
        threading.Event(),
    )
    ehr.connect(workspace, server.url)
    pulling.pull(workspace)
    server.faults["Patient"] = lambda _: reached.set() or go_on.wait(60)
    clock.advance(hours=1)
    morning.bench.keep_up()
    qtbot.waitUntil(reached.is_set, timeout=60_000)
    morning.wait()
    before = len(morning.waiting)
    morning.press("A", "Enter")
    assert len(morning.waiting) == before - 1
    assert "A pull is under way" in morning.reads()
    morning.bench.go("EHR")
    morning.wait()
    push(morning, "Cancel")
    go_on.set()
    finish(morning, qtbot)
    assert "It was canceled" in morning.reads()


def test_choosing_what_to_pull(person, workspace, server):
    ehr.connect(workspace, server.url)
    person.sit_down(workspace)
    person.bench.go("EHR")
    person.wait()
    push(person, "Choose…")
    pick(person.dialog.whom, "A Group")
    person.press("Enter")
    assert "Give the FHIR id" in person.reads()
    person.dialog.id.setText("diabetes")
    pick(person.dialog.every, "Every 4 hours")
    person.press("Enter")
    assert "The Group diabetes, by search, every 4 hours" in person.reads()


def test_an_administrator_connects_and_a_nurse_pulls(person, office, server, qtbot):
    administrator, nurse = office.hire("Al", "administrator"), office.hire("Jo", "nurse")
    ehr.connect(administrator, server.url)
    assert pulling.pull(nurse).patients == 1
    with pytest.raises(Refused, match="administrator"):
        ehr.disconnect(nurse)
    person.bench = person.shell.enter(administrator)
    person.bench.go("EHR")
    person.wait()
    push(person, "Test connection")
    finish(person, qtbot)
    assert "1 patient read" in person.reads() and "Can be read" in person.reads()
    assert "Pull now" not in buttons(person)
