from base64 import urlsafe_b64encode
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from app import ehr, pushing
from app.cards import deciding, routing
from app.errors import Refused
from engine.cards.writes import Route
from engine.facts import Slot
from engine.findings import steps
from engine.findings.verdicts import Tier
from engine.terminology import LAB
from store.cards import outbox
from sync.fhir.drafts import Drafter
from sync.values import parse_moment
from tests.support import fhir
from tests.support.epic_like import EpicLike
from tests.support.servers import FaultyServer, answer, capabilities, free_port, outcome
from tests.support.workstations import words_of

VISIT = fhir.encounter(id="v1")
RECORD = [fhir.patient(), fhir.observation("potassium", 6.6), VISIT]
PLAN = [steps.order(LAB.potassium), steps.Step(steps.Verb.STOP, "Stop naproxen"), steps.tell("Hi")]
EVERYTHING = ["ServiceRequest", "Task", "Communication", "DocumentReference"]


@pytest.fixture
def server(desk):
    desk.bundle(*RECORD)
    with FaultyServer(*RECORD) as running:
        yield running


def kinds(writes):
    return [each.resource_type or "by hand" for each in writes]


@pytest.mark.parametrize(
    ("profile", "declared", "expected"),
    [
        ("generic", None, EVERYTHING),
        ("generic", ["Task", "DocumentReference"], ["Task", "by hand", "DocumentReference"]),
        ("generic", ["Task"], ["Task", "by hand"]),
        ("canvas", EVERYTHING, ["Task", "Communication", "by hand", "DocumentReference"]),
        ("epic", EVERYTHING, ["by hand", "DocumentReference"]),
        ("epic", ["Task"], ["by hand"]),
        # Nobody has signed in, so a note would have no author.
        ("oracle", EVERYTHING, ["Communication", "by hand"]),
        ("read-only", EVERYTHING, ["by hand"]),
    ],
)
def test_only_what_was_shown_is_written(desk, workspace, server, profile, declared, expected):
    if declared:
        server.get_faults["metadata"] = answer(200, capabilities(*declared))
    ehr.connect(workspace, server.url, profile=profile)
    approval = desk.approve(steps=PLAN)
    assert kinds(approval.writes) == expected
    assert ("by hand" in approval.route) == ("by hand" in expected)
    sent = [each for each in approval.writes if each.route is not Route.BY_HAND]
    assert desk.push() == ["confirmed"] * len(sent)
    assert sorted(server.actions) == sorted(each.id for each in sent)
    assert desk.states().count("to-file") == expected.count("by hand")


def test_a_note_that_describes_an_order_is_not_an_order(desk, workspace, server):
    ehr.connect(workspace, server.url, profile="epic")
    approval = desk.approve(steps=PLAN)
    desk.push()
    note = server.resources[-1]
    assert (note["docStatus"], note["context"]["encounter"]) == (
        "preliminary",
        [{"reference": "Encounter/v1"}],
    )
    assert words_of(note) == approval.writes[-1].text
    assert "is not an order" in words_of(note) and "has not sent, changed" in words_of(note)
    assert outbox.carrying(workspace.db, approval.orders[0].action).state == "to-file"


def test_a_note_needs_a_visit_of_the_same_patient(desk, workspace, server):
    ehr.connect(workspace, server.url, profile="epic")
    desk.approve(steps=[])
    server.get_faults["Encounter/v1"] = answer(200, fhir.encounter(id="v1", of="stranger"))
    assert (desk.push(), server.posts) == (["rejected"], 0)
    desk.bundle(fhir.patient("p2"), fhir.observation("potassium", 6.6, of="p2"))
    assert kinds(desk.draft("p2").writes) == ["by hand"]


def test_oracle_gets_a_final_note_by_whoever_signed_in(desk, workspace, server):
    def come_back(address):
        asked = dict(parse_qsl(urlsplit(address).query))
        back = {"code": "c", "state": asked["state"]}
        httpx.get(asked["redirect_uri"], params=back, trust_env=False)

    claims = urlsafe_b64encode(f'{{"fhirUser": "{server.url}/Practitioner/7"}}'.encode())
    endpoints = {"token_endpoint": "token", "authorization_endpoint": "authorize"}
    server.get_faults[".well-known/smart-configuration"] = answer(200, endpoints)
    server.post_faults = [answer(200, {"access_token": "a", "id_token": f".{claims.decode()}."})]
    launch = {"client_id": "praxis", "port": free_port(), "browse": come_back}
    ehr.connect(workspace, server.url, "smart", profile="oracle", **launch)
    desk.approve(steps=[])
    assert desk.push() == ["confirmed"]
    note = server.resources[-1]
    assert (note["docStatus"], note["author"][0]["reference"]) == ("final", "Practitioner/7")
    assert note["context"]["period"].keys() == {"start", "end"}


@pytest.mark.parametrize(
    ("scopes", "expected"),
    [
        ("system/*.read", ["by hand"]),
        ("system/*.rs system/Task.cu", ["Task", "by hand"]),
        ("system/*.read system/DocumentReference.write", ["by hand", "DocumentReference"]),
        ("system/*.*", ["ServiceRequest", "Task", "by hand", "DocumentReference"]),
    ],
)
def test_granted_scopes_narrow_the_route(desk, workspace, scopes, expected):
    desk.bundle(*RECORD)
    with EpicLike(*RECORD) as epic:
        epic.scopes = scopes
        ehr.connect(workspace, epic.url, "backend", client_id="praxis")
    assert kinds(desk.draft(steps=PLAN).writes) == expected


@pytest.mark.parametrize(
    ("profile", "state"),
    [("generic", "confirmed"), ("epic", "returned"), ("read-only", "returned")],
)
def test_what_was_approved_before_connecting(desk, workspace, server, profile, state):
    desk.approve(steps=PLAN)
    ehr.connect(workspace, server.url, profile=profile)
    assert desk.push() == [state] * 4
    is_settled = desk.card().tier is not Tier.CRITICAL
    assert bool(server.posts) == is_settled == (state == "confirmed")


def test_a_returned_approval_waits_until_it_is_decided_again(desk, workspace, server):
    desk.approve(steps=[])
    ehr.connect(workspace, server.url, profile="epic")
    desk.push()
    assert desk.states() == ["returned"]
    desk.approve(steps=[])
    assert sorted(desk.states()) == ["cancelled", "queued"]


def test_filing_by_hand(desk, workspace, server):
    ehr.connect(workspace, server.url, profile="read-only")
    (write,) = desk.approve(steps=PLAN).writes
    assert pushing.take_to_file(workspace, write.id).text == write.text
    pushing.filed(workspace, write.id)
    assert [(each.state, each.detail) for each in desk.items()] == [("filed", "Filed by Dr. Test")]
    for again in (lambda: pushing.filed(workspace, write.id), lambda: deciding.undo(workspace)):
        with pytest.raises(Refused):
            again()


def test_the_ehr_is_read_again_before_anything_is_taken_to_file(desk, workspace, server):
    ehr.connect(workspace, server.url, profile="read-only")
    (write,) = desk.approve(steps=[]).writes
    server.resources.append(fhir.observation("potassium", 4.2, days=0))
    with pytest.raises(Refused, match="chart changed"):
        pushing.take_to_file(workspace, write.id)


def test_what_was_filed_is_recorded_with_a_warning_if_the_chart_has_changed(
    desk, workspace, server
):
    ehr.connect(workspace, server.url, profile="read-only")
    (write,) = desk.approve(steps=[]).writes
    server.resources.append(fhir.observation("potassium", 4.2, days=0))
    assert "chart changed" in pushing.filed(workspace, write.id)
    assert desk.states() == ["filed"]


def test_an_ehr_that_is_down_does_not_stop_filing(desk, workspace, server):
    ehr.connect(workspace, server.url, profile="read-only")
    (write,) = desk.approve(steps=[]).writes
    server.stop()
    sheet = pushing.take_to_file(workspace, write.id)
    assert sheet.text == write.text and "could not be reached" in sheet.caveat


def test_metadata_that_lists_no_interactions_rules_nothing_out(desk, workspace, server):
    terse = capabilities() | {"rest": [{"mode": "server", "resource": [{"type": "Patient"}]}]}
    server.get_faults["metadata"] = answer(200, terse)
    ehr.connect(workspace, server.url)
    assert kinds(desk.draft(steps=PLAN).writes) == EVERYTHING


@pytest.mark.parametrize(
    "refusal",
    [
        answer(405),
        answer(501),
        answer(400, outcome("No", "not-supported")),
        answer(400, outcome("Unknown parameter _tag")),
        answer(412),
    ],
)
def test_a_server_without_transactions_gets_plain_creates(desk, workspace, server, refusal):
    ehr.connect(workspace, server.url)
    writes, server.post_faults = desk.approve(steps=PLAN).writes, [refusal]
    assert desk.push() == ["confirmed"] * 4
    assert sorted(server.actions) == sorted(each.id for each in writes)
    assert server.requests.count(("POST", "/fhir")) == 1


def test_a_server_that_offers_no_transactions_gets_provenance_apart(desk, workspace, server):
    server.get_faults["metadata"] = answer(404)
    desk.approve(steps=[])
    ehr.connect(workspace, server.url)
    assert desk.push() == ["confirmed"]
    note, provenance = server.saved
    assert provenance["target"] == [{"reference": f"DocumentReference/{note['id']}"}]
    assert ("POST", "/fhir") not in server.requests


def test_a_write_stands_though_its_provenance_is_refused(desk, workspace, server):
    desk.approve(steps=[])
    ehr.connect(workspace, server.url)
    results = [{"status": "201", "location": "DocumentReference/7"}, {"status": "403"}]
    in_part = {"resourceType": "Bundle", "entry": [{"response": each} for each in results]}
    server.post_faults = [answer(200, in_part), answer(403)]
    assert desk.push() == ["confirmed"]
    assert desk.items()[0].detail == "DocumentReference/7, without Provenance"


def test_what_is_taken_to_file_is_not_also_sent(desk, workspace, server):
    writes = desk.approve(steps=PLAN).writes
    text = pushing.take_to_file(workspace, writes[0].id).text
    assert all((each.entry or each.text) in text for each in writes)
    ehr.connect(workspace, server.url)
    assert (desk.push(), server.posts) == ([], 0)
    pushing.settle(workspace, writes[0].id, arrived=False)
    assert desk.push() == ["confirmed"]


def test_an_overtaken_approval_is_not_handed_over_to_file(desk, workspace, server):
    write = desk.approve(steps=[]).writes[0]
    desk.bundle(RECORD[0], fhir.observation("potassium", 4.2, days=0))
    with pytest.raises(Refused, match="chart changed"):
        pushing.take_to_file(workspace, write.id)
    assert desk.states() == ["returned"]
    pushing.dismiss(workspace, write.id)
    assert desk.states() == ["cancelled"]


@pytest.mark.parametrize(("status", "state"), [("free", "confirmed"), ("busy", "rejected")])
def test_a_booking_needs_its_slot_to_be_free(desk, workspace, server, status, state):
    ehr.connect(workspace, server.url)
    server.resources.append({"resourceType": "Slot", "id": "s", "status": status})
    patient = desk.charts()["p1"].patient
    slot = Slot("Slot/s", parse_moment("2026-12-08T09:00:00Z"), patient.what, "Dr. Osei", 20)
    booking = Drafter(None, patient, "Dr. Test", workspace.now()).booking(slot, "Recheck")
    with workspace.writing() as db:
        outbox.add(db, None, "p1", workspace.now(), routing.route(workspace, patient, [booking]))
    assert desk.push() == [state]
    ehr.connect(workspace, server.url, profile="epic")
    assert kinds(routing.route(workspace, patient, [booking])) == ["by hand"]
