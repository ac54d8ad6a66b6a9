"""What follow-through asks of an EHR."""

from base64 import b64encode

import pytest

from app import ehr, pushing, replaying
from app.errors import Refused
from app.loops import overview, working
from engine.agents.switches import Scope
from engine.loops.dossier import Shows
from engine.terminology import LAB
from tests import fhir, servers
from tests.fhir import coded
from tests.loops import A1C, NEPHROLOGY, VISIT, slot


@pytest.fixture
def server(office, monkeypatch):
    monkeypatch.setattr("sync.fhir.client.FIRST_WAIT", 0)
    with servers.FaultyServer(fhir.patient()) as running:
        ehr.connect(office.workspace, running.url)
        yield running


def claim(of="p1"):
    item = {"productOrService": coded(f"loinc:{LAB.a1c.loinc[0]}"), "servicedDate": fhir.ago(-3)}
    return fhir.resource("Claim", of, "patient", status="active", item=[item])


def asked(server, kind):
    return [path for _, path in server.requests if f"/{kind}" in path]


def test_a_claim_is_asked_for_only_when_overdue_and_raises_a_question(office, server):
    id = office.approve(A1C)
    server.resources.append(claim("someone-else"))
    office.wait(5)
    assert not asked(server, "Claim")
    office.wait(10)
    office.wait(0)
    assert (len(asked(server, "Claim")), office.state(id)) == (1, "to do")
    server.resources.append(claim())
    office.wait(1)
    assert office.standing(id).says == "It was billed on 4 Dec 2026, but no result has come"
    server.stop()
    office.wait(1)
    assert office.state(id) == "question"
    assert {each.same for each in replaying.replay(office.workspace, id)} == {True}


def test_only_approved_documents_are_read_and_they_close_nothing(office, server):
    id = office.approve(NEPHROLOGY)
    for name, code in (("consult", "loinc:11488-4"), ("private", "loinc:34748-4")):
        content = [{"attachment": {"contentType": "text/plain", "url": f"Binary/{name}"}}]
        binary = {"resourceType": "Binary", "id": name, "data": b64encode(b"Seen today.").decode()}
        server.resources += [
            fhir.document(coded(code, text="Nephrology"), -3, content=content),
            binary,
        ]
    office.wait(15)
    (paper,) = overview.opened(office.workspace, id).showing(Shows.PAPER)
    assert (paper.text, asked(server, "Binary")) == ("Seen today.", ["/fhir/Binary/consult"])
    assert (office.standing(id).says, server.posts) == ("A document has come, but no result", 0)


def test_nothing_is_read_about_a_stranger_with_the_same_id(office, server):
    id = office.approve(A1C)
    server.resources[:] = [fhir.patient(age=70, family="Other"), claim()]
    office.wait(15)
    assert "another person" in office.says(id, Shows.CAUTION)[-1]
    assert not asked(server, "Claim")


@pytest.mark.parametrize("switch", [(Scope.INTEGRATION, "ehr"), (Scope.TOOL, "search_slots")])
def test_a_kill_switch_stops_the_request(office, server, switch):
    id = office.approve(VISIT)
    server.resources.append(slot("a", 2))
    office.switch(*switch)
    assert (working.offers(office.workspace, id), asked(server, "Slot")) == ([], [])


def test_a_slot_taken_while_the_patient_was_deciding_is_refused(office, server):
    id, first = office.approve(VISIT), slot("a", 2)
    server.resources += [first, slot("b", 3)]
    working.offers(office.workspace, id)
    prepared = working.booking(office.workspace, id, "Slot/a")
    first["status"] = "busy"
    with pytest.raises(Refused, match="has been taken"):
        working.approve(office.workspace, prepared, "The patient")
    assert [each[:14] for each in office.says(id, Shows.OFFER)] == ["Fri 4 Dec 2026"]


def test_a_reminder_is_not_sent_after_its_result_has_come(office, server):
    id = office.approve(A1C)
    working.approve(office.workspace, working.reminder(office.workspace, id))
    office.clock.advance(days=1)
    office.practice.lines(fhir.observation("a1c", 6, days=-1))
    pushing.push(office.workspace)
    assert office.deliveries()[-1] == "cancelled"
    assert not [each for each in server.saved if each["resourceType"] == "Communication"]


@pytest.mark.slow
def test_booking_on_a_third_partys_server_survives_a_slot_taken_before_it_was_sent(
    office, tmp_path
):
    schedule = {"resourceType": "Schedule", "id": "s1", "actor": [{"display": "Dr. Oh"}]}
    with servers.sekmet(tmp_path) as theirs:

        def put(resource):
            address = f"{resource['resourceType']}/{resource['id']}"
            theirs.put(address, json=resource).raise_for_status()

        def book():
            offer = working.offers(office.workspace, id)[0].source
            working.approve(office.workspace, working.booking(office.workspace, id, offer), "Sam")

        for each in (fhir.patient(), schedule, slot("a", 2), slot("b", 3)):
            put(each)
        ehr.connect(office.workspace, str(theirs.base_url))
        id = office.approve(VISIT)
        book()
        put(slot("a", 2, status="busy"))
        pushing.push(office.workspace)
        office.wait(0)
        assert office.standing(id).says.startswith("The time could not be booked")
        book()
        pushing.push(office.workspace)
        office.wait(0)
        (made,) = theirs.get("Appointment").json()["entry"]
    assert (office.state(id), made["resource"]["slot"]) == ("booked", [{"reference": "Slot/b"}])
