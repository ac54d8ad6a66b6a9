"""What follow-through asks of an EHR."""

from base64 import b64encode

import pytest

from app import ehr, pushing
from app.cards import replaying
from app.errors import Refused
from app.loops import overview, working
from engine.agents.switches import Scope
from engine.loops.dossier import Shows
from engine.terminology import LAB
from tests.support import fhir, servers
from tests.support.fhir import coded
from tests.support.loops import A1C, NEPHROLOGY, VISIT, slot


@pytest.fixture
def server(desk, monkeypatch):
    monkeypatch.setattr("sync.fhir.client.FIRST_WAIT", 0)
    with servers.FaultyServer(fhir.patient()) as running:
        ehr.connect(desk.workspace, running.url)
        yield running


def claim(of="p1"):
    item = {"productOrService": coded(f"loinc:{LAB.a1c.loinc[0]}"), "servicedDate": fhir.ago(-3)}
    return fhir.resource("Claim", of, "patient", status="active", item=[item])


def asked(server, kind):
    return [path for _, path in server.requests if f"/{kind}" in path]


def test_a_claim_is_asked_for_only_when_overdue_and_raises_a_question(desk, server):
    id = desk.approve(A1C)
    server.resources.append(claim("someone-else"))
    desk.wait(5)
    assert not asked(server, "Claim")
    desk.wait(10)
    desk.wait(0)
    assert (len(asked(server, "Claim")), desk.state(id)) == (1, "to do")
    server.resources.append(claim())
    desk.wait(1)
    assert desk.standing(id).says == "It was billed on 4 Dec 2026, but no result has come"
    server.stop()
    desk.wait(1)
    assert desk.state(id) == "question"
    assert {each.same for each in replaying.replay(desk.workspace, id)} == {True}


def test_only_approved_documents_are_read_and_they_close_nothing(desk, server):
    id = desk.approve(NEPHROLOGY)
    for name, code in (("consult", "loinc:11488-4"), ("private", "loinc:34748-4")):
        content = [{"attachment": {"contentType": "text/plain", "url": f"Binary/{name}"}}]
        binary = {"resourceType": "Binary", "id": name, "data": b64encode(b"Seen today.").decode()}
        server.resources += [
            fhir.document(coded(code, text="Nephrology"), -3, content=content),
            binary,
        ]
    desk.wait(15)
    (paper,) = overview.opened(desk.workspace, id).showing(Shows.PAPER)
    assert (paper.text, asked(server, "Binary")) == ("Seen today.", ["/fhir/Binary/consult"])
    assert (desk.standing(id).says, server.posts) == ("A document has come, but no result", 0)


def test_nothing_is_read_about_a_stranger_with_the_same_id(desk, server):
    id = desk.approve(A1C)
    server.resources[:] = [fhir.patient(age=70, family="Other"), claim()]
    desk.wait(15)
    assert "another person" in desk.says(id, Shows.CAUTION)[-1]
    assert not asked(server, "Claim")


@pytest.mark.parametrize("switch", [(Scope.INTEGRATION, "ehr"), (Scope.TOOL, "search_slots")])
def test_a_kill_switch_stops_the_request(desk, server, switch):
    id = desk.approve(VISIT)
    server.resources.append(slot("a", 2))
    desk.switch(*switch)
    assert (working.offers(desk.workspace, id), asked(server, "Slot")) == ([], [])


def test_a_slot_taken_while_the_patient_was_deciding_is_refused(desk, server):
    id, first = desk.approve(VISIT), slot("a", 2)
    server.resources += [first, slot("b", 3)]
    working.offers(desk.workspace, id)
    prepared = working.booking(desk.workspace, id, "Slot/a")
    first["status"] = "busy"
    with pytest.raises(Refused, match="has been taken"):
        working.approve(desk.workspace, prepared, "The patient")
    assert [each[:14] for each in desk.says(id, Shows.OFFER)] == ["Fri 4 Dec 2026"]


def test_a_reminder_is_not_sent_after_its_result_has_come(desk, server):
    id = desk.approve(A1C)
    working.approve(desk.workspace, working.reminder(desk.workspace, id))
    desk.clock.advance(days=1)
    desk.practice.lines(fhir.observation("a1c", 6, days=-1))
    pushing.push(desk.workspace)
    assert desk.deliveries()[-1] == "cancelled"
    assert not [each for each in server.saved if each["resourceType"] == "Communication"]


@pytest.mark.slow
def test_booking_on_a_third_partys_server_survives_a_slot_taken_before_it_was_sent(desk, tmp_path):
    schedule = {"resourceType": "Schedule", "id": "s1", "actor": [{"display": "Dr. Oh"}]}
    with servers.sekmet(tmp_path) as theirs:

        def put(resource):
            address = f"{resource['resourceType']}/{resource['id']}"
            theirs.put(address, json=resource).raise_for_status()

        def book():
            offer = working.offers(desk.workspace, id)[0].source
            working.approve(desk.workspace, working.booking(desk.workspace, id, offer), "Sam")

        for each in (fhir.patient(), schedule, slot("a", 2), slot("b", 3)):
            put(each)
        ehr.connect(desk.workspace, str(theirs.base_url))
        id = desk.approve(VISIT)
        book()
        put(slot("a", 2, status="busy"))
        pushing.push(desk.workspace)
        desk.wait(0)
        assert desk.standing(id).says.startswith("The time could not be booked")
        book()
        pushing.push(desk.workspace)
        desk.wait(0)
        (made,) = theirs.get("Appointment").json()["entry"]
    assert (desk.state(id), made["resource"]["slot"]) == ("booked", [{"reference": "Slot/b"}])
