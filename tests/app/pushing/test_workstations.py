"""Two workstations, with different people and clocks, on a server that somebody else wrote."""

import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from app import ehr, evidence, pulling
from app.cards import deciding, handoffs, sharing
from app.care import patients
from app.errors import Refused
from app.loops import following, overview, working
from engine.cards.handoffs import Kind, Tray
from engine.cards.memory import Reason
from engine.facts import Document, Message
from engine.findings import steps
from engine.loops.acts import Did
from sync.fhir.server import Server
from tests.conftest import Clock
from tests.support import fhir
from tests.support.servers import FaultyServer
from tests.support.workstations import workstation

KINDS = ("Task", "ServiceRequest", "Communication", "DocumentReference")


class Office:
    """One patient, whose potassium is high enough for a card and low enough to snooze."""

    def __init__(self, server, first, second):
        self.server, self.first, self.second, self.id = server, first, second, uuid4().hex
        mrn = [{"system": "urn:clinic:mrn", "value": self.id}]
        self.record = [
            fhir.patient(self.id, identifier=mrn),
            fhir.prescription("spironolactone 25 mg", 9, of=self.id, id=f"m{self.id}"),
            fhir.observation("potassium", 5.8, days=2, of=self.id, id=f"k{self.id}"),
        ]
        self.put(*self.record)
        for each in (first, second):
            ehr.connect(each.workspace, str(server.base_url))
        self.pull()

    def put(self, *resources):
        for each in resources:
            self.server.put(f"{each['resourceType']}/{each['id']}", json=each).raise_for_status()

    def pull(self):
        for each in (self.first, self.second):
            pulling.pull_patient(each.workspace, self.id)

    def held(self, *kinds):
        query = {"patient": f"Patient/{self.id}", "_count": 200}
        bundles = (self.server.get(kind, params=query).json() for kind in kinds or KINDS)
        return [entry["resource"] for each in bundles for entry in each.get("entry", [])]

    def share(self):
        for each in (self.first, self.second):
            sharing.switch(each.workspace, True)


@pytest.fixture
def office(sekmet, tmp_path):
    behind = Clock()
    behind.advance(hours=-14)
    with (
        workstation(tmp_path / "first", "Dr. Osei", Clock()) as first,
        workstation(tmp_path / "second", "Dr. Lund", behind) as second,
    ):
        yield Office(sekmet, first, second)


@pytest.mark.slow
def test_an_approval_settles_the_card_on_the_other_and_says_who(office):
    approval = office.first.approve(office.id)
    office.first.push()
    office.pull()
    assert office.second.card(office.id) is None
    assert all("approved by Dr. Osei" in why for why in office.second.set_aside(office.id))
    (seen,) = sharing.elsewhere(office.second.workspace)
    assert seen.decision.plan == tuple(map(str, approval.steps)) and seen.findings
    assert sharing.elsewhere(office.first.workspace) == []


def open_loops(desk):
    following.follow(desk.workspace)
    return {row.loop.title: row for row in overview.listed(desk.workspace)}


def test_the_other_follows_the_same_loops_and_sees_the_tasks_progress(office):
    first, second = office.first, office.second
    office.share()
    first.approve(office.id)
    first.push()
    office.put(*(each | {"status": "in-progress"} for each in office.held("Task")))
    office.pull()
    assert open_loops(second).keys() == open_loops(first).keys() != set()
    (seen,) = sharing.elsewhere(second.workspace)
    assert all(progress for _, progress in seen.steps)
    assert "In progress in the EHR" in dict(seen.steps).values()

    title, row = open_loops(second).popitem()
    working.record(second.workspace, row.loop.id, Did.DROPPED, "Private")
    second.push()
    office.pull()
    assert title not in open_loops(first) and "Private" not in str(office.held("Task"))
    working.undo(second.workspace, row.loop.id)
    second.push()
    office.pull()
    assert title in open_loops(first)

    office.put(office.held("DocumentReference")[0] | {"status": "entered-in-error"})
    office.pull()
    assert open_loops(second) == {}


@pytest.mark.slow
def test_two_cannot_send_the_same_reminder(office):
    office.first.approve(office.id)
    office.first.push()
    office.pull()
    for each in (office.first, office.second):
        each.workspace.now.advance(days=9)
    office.second.workspace.now.advance(hours=14)
    for each in (office.first, office.second):
        (test,) = (row for row in open_loops(each).values() if row.loop.order)
        working.approve(each.workspace, working.reminder(each.workspace, test.loop.id))
    assert (office.first.push(), office.second.push()) == (["confirmed"], ["cancelled"])


def thread(desk, id):
    return handoffs.thread(desk.workspace, id, desk.card(id))


@pytest.mark.slow
def test_a_question_and_its_reply_travel_and_a_decision_ends_them(office):
    first, second, id = office.first, office.second, office.id
    office.share()
    handoffs.hand_off(first.workspace, first.card(id).id, Kind.ASK, "Hemolyzed?", "clinician")
    assert first.push() == ["confirmed"]
    for _ in range(2):
        office.pull()
    assert thread(first, id).placing.tray is Tray.WAITING
    assert thread(second, id).placing.note == "Question from Dr. Osei"
    handoffs.reply(second.workspace, second.card(id).id, "It was not")
    second.push()
    office.pull()
    assert [each.words for each in thread(first, id).handoffs] == ["Hemolyzed?", "It was not"]
    first.approve(id)
    first.push()
    office.pull()
    second.workspace.now.advance(days=20)
    assert second.card(id) and thread(second, id).handoffs == []


@pytest.mark.slow
def test_an_escalation_travels_only_when_sharing_is_on_and_can_be_taken_back(office):
    first, second, id = office.first, office.second, office.id
    assert handoffs.hand_off(first.workspace, first.card(id).id, Kind.ESCALATE).is_unseen
    assert first.push() == []
    office.share()
    made = handoffs.hand_off(first.workspace, first.card(id).id, Kind.ESCALATE)
    first.push()
    office.pull()
    assert thread(second, id).placing.note == "Escalated by Dr. Osei"
    handoffs.take_back(first.workspace, id, made.id)
    first.push()
    office.pull()
    assert thread(second, id).handoffs == []


def test_what_was_written_does_not_come_back_as_work(office):
    first, plan = (
        office.first,
        [*office.first.card(office.id).steps, steps.tell("Chest pain? Call")],
    )
    first.approve(office.id, plan, "Colonoscopy done 3 May 2025. A1c 9.1% on 2 Nov 2026.")
    first.push()
    office.put(*(each | {"status": "completed"} for each in office.held("Communication")))
    office.pull()
    for each in (first, office.second):
        assert each.card(office.id) is None
        assert each.facts(Document, office.id)
        found = evidence.extraction(each.workspace, office.id)
        assert (found.covered, found.proposed, found.unresolved) == (2, [], [])
        assert not any(message.from_patient for message in each.facts(Message, office.id))
    assert first.push() == []


@pytest.mark.parametrize(("comment", "state"), [("", "cancelled"), ("Seen today", "returned")])
def test_the_second_to_send_sends_nothing(office, comment, state):
    writes = office.first.approve(office.id).writes
    office.second.approve(office.id, comment=comment)
    office.first.push()
    assert set(office.second.push()) == {state}
    assert "approved by Dr. Osei" in office.second.items()[0].detail
    assert len(office.held()) == len(writes)


@pytest.mark.parametrize(
    "round", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 40))]
)
def test_at_the_same_moment_only_one_sends(office, monkeypatch, round):
    """Both have pulled and found nothing before either writes."""
    writes = office.first.approve(office.id).writes
    office.second.approve(office.id)
    together, send, here = threading.Barrier(2), Server.send, threading.local()

    def in_step(server, envelope):
        if not vars(here).setdefault("started", False):
            here.started = together.wait(30) + 1
        return send(server, envelope)

    monkeypatch.setattr(Server, "send", in_step)
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda each: set(each.push()), (office.first, office.second)))
    assert sorted(map(sorted, results)) == [["cancelled"], ["confirmed"]]
    assert len(office.held()) == len(writes)
    note = f"DocumentReference/{office.held('DocumentReference')[0]['id']}"
    assert len(office.server.get("Provenance", params={"target": note}).json()["entry"]) == 1


@pytest.mark.slow
def test_a_workstation_that_imported_files_with_other_ids_collides_too(office, tmp_path):
    with workstation(tmp_path / "third", "Dr. Vo", Clock()) as third:
        patient, *facts = office.record
        theirs = {"subject": {"reference": "Patient/file-7"}}
        third.bundle(
            *(e | theirs | {"id": f"f{e['id']}"} for e in facts[::-1]), patient | {"id": "file-7"}
        )
        third.approve("file-7")
        writes = office.first.approve(office.id).writes
        ehr.connect(third.workspace, str(office.server.base_url))
        assert set(third.push()) == {"confirmed"}
        assert list(third.charts()) == [office.id] == [patients.identify(third.workspace, "file-7")]
        assert "approved by Dr. Vo" in third.set_aside(office.id)[0]
    assert set(office.first.push()) == {"cancelled"}
    assert len(office.held()) == len(writes)


@pytest.mark.slow
def test_a_later_approval_of_the_same_finding_is_a_new_action(office):
    office.first.approve(office.id)
    office.first.push()
    office.put(fhir.observation("potassium", 5.9, days=1, of=office.id, id=f"again{office.id}"))
    office.pull()
    assert "Dr. Osei" in office.second.card(office.id).findings[0].returned
    office.second.approve(office.id)
    assert set(office.second.push()) == {"confirmed"}
    assert len(office.held("DocumentReference")) == 2


@pytest.mark.slow
def test_a_result_that_only_the_ehr_has_returns_an_approval(office):
    office.first.approve(office.id)
    office.put(fhir.observation("potassium", 4.1, days=0, of=office.id, id=f"new{office.id}"))
    assert set(office.first.push()) == {"returned"}
    assert office.held() == []


@pytest.mark.slow
def test_a_rejection_is_written_only_when_sharing_is_on(office):
    first, second = office.first, office.second
    deciding.reject(first.workspace, first.card(office.id).id, Reason.DECLINED)
    assert (first.push(), office.held()) == ([], [])
    deciding.undo(first.workspace)
    office.share()
    deciding.reject(first.workspace, first.card(office.id).id, Reason.DECLINED, comment="Private")
    assert first.push() == ["confirmed"]
    (task,) = office.held()
    assert task["status"] == "completed" and "Private" not in str(task)
    office.pull()
    assert "rejected by Dr. Osei on 1 Dec 2026 (patient declined)" in second.set_aside(office.id)[0]
    deciding.undo(first.workspace)
    first.push()
    office.pull()
    assert first.card(office.id) and second.card(office.id)


@pytest.mark.slow
def test_a_snooze_elsewhere_does_not_stop_an_approval(office):
    office.share()
    deciding.snooze(office.first.workspace, office.first.card(office.id).id)
    office.second.approve(office.id)
    office.first.push()
    assert set(office.second.push()) == {"confirmed"}
    office.pull()
    for each in (office.first, office.second):
        assert "approved by Dr. Lund" in each.set_aside(office.id)[0]


@pytest.mark.slow
def test_a_rejection_elsewhere_returns_an_approval_with_its_card(office):
    first, second = office.first, office.second
    office.share()
    deciding.reject(first.workspace, first.card(office.id).id, Reason.DECLINED)
    second.approve(office.id)
    first.push()
    assert set(second.push()) == {"returned"}
    assert "rejected by Dr. Osei" in second.card(office.id).findings[0].returned
    second.approve(office.id)
    assert set(second.push()) == {"confirmed"}


@pytest.mark.slow
def test_a_note_entered_in_error_settles_nothing(office):
    office.first.approve(office.id, steps=[])
    office.first.push()
    office.pull()
    office.put(office.held()[0] | {"status": "entered-in-error"})
    office.pull()
    office.second.approve(office.id, steps=[])
    assert office.second.push() == ["confirmed"]


@pytest.mark.parametrize(
    "told", ["{", '{"id": "x", "turn": "first"}', f'{{"id": "x", "turn": {10**30}}}', 7]
)
def test_a_damaged_decision_hides_nothing(desk, told):
    extension = [{"url": "urn:praxis:decision", "valueString": told}]
    note = fhir.document("Note", extension=extension)
    assert desk.bundle(fhir.patient(), fhir.observation("potassium", 6.6), note).complete
    assert desk.card()


def test_sharing_is_refused_where_the_ehr_cannot_carry_it(workspace):
    with FaultyServer() as server:
        ehr.connect(workspace, server.url, profile="epic")
    with pytest.raises(Refused, match="takes Tasks"):
        sharing.switch(workspace, True)
