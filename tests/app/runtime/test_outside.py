import threading
from contextlib import closing
from time import monotonic

import pytest

from app.cards import queue, replaying, reviewing
from app.errors import Refused
from app.runtime import controls, credentials, directory, history, starting, steering, working
from app.runtime.credentials import Access
from app.runtime.outside import Visitor
from engine.agents import builtin
from engine.agents.contracts import Conduct
from engine.agents.control import Effect
from engine.agents.manifests import Lifecycle, Role
from engine.agents.runs import Trigger
from engine.agents.switches import Scope
from engine.agents.tools import EXECUTION
from store import database
from tests.support import fhir

POTASSIUM = "Observation/k#potassium"


def claiming(text, cites=(POTASSIUM,)):
    return {"claims": [{"text": text, "cites": list(cites)}]}


TRUE, FALSE = claiming("Potassium is 6.6"), claiming("Potassium is 7.9")


@pytest.fixture(autouse=True)
def _panel(practice, workspace):
    """Two critical cards, the second for a patient with diabetes, and one patient with none."""
    practice.bundle(
        fhir.patient(),
        fhir.observation("potassium", 6.6, id="k"),
        fhir.observation("bicarbonate", 19),
    )
    practice.bundle(
        fhir.patient("p2"),
        fhir.observation("potassium", 6.8, of="p2", id="k2"),
        fhir.condition("icd10:E11.9", of="p2"),
    )
    practice.bundle(fhir.patient("child", age=5))
    reviewing.review(workspace, fhir.TODAY)


@pytest.fixture
def token(workspace):
    return credentials.register(workspace, "scout", "Scout", Access.RUN)


@pytest.fixture
def scout(workspace, token):
    with closing(Visitor(workspace, token)) as visitor:
        yield visitor


@pytest.fixture
def reading(scout):
    """With a run of its own open, in which it has read the potassium."""
    scout.open("own", "p1")
    scout.call("own", "labs", {"analyte": "potassium"})
    return scout


def switch(workspace, scope, target="", stopped=True):
    controls.set_switch(workspace, scope, target, stopped, "A drill")


def on_card(workspace):
    return [
        each.text for each in history.remarks(workspace, *reviewing.assessment(workspace, "p1"))
    ]


def test_starting_again_gives_the_same_run_before_and_after_it_ends(scout, workspace):
    first = scout.start("a", "p1")
    assert scout.start("a", "p1") == first
    done = scout.wait("a", 10)
    assert (done.run, done.status) == (first.run, "succeeded")
    assert [each.text for each in done.remarks] == on_card(workspace) != []
    assert scout.start("a", "p1") == scout.start("b", "p1") == scout.cancel("a") == done
    assert len(history.listed(workspace, "p1")) == 1


def test_an_operation_id_means_one_thing_to_one_agent(scout, workspace):
    scout.start("a", "p1")
    for reuse in (lambda: scout.start("a", "p2"), lambda: scout.open("a", "p1")):
        with pytest.raises(Refused, match="already used"):
            reuse()
    with pytest.raises(Refused, match="open one of your own"):
        scout.submit("a", {})
    other = Visitor(workspace, credentials.register(workspace, "other", "", Access.RUN))
    with pytest.raises(Refused, match="No run was started"):
        other.cancel("a")


@pytest.mark.parametrize(
    ("operation", "patient", "why"),
    [
        ("", "p1", "1 to 200"),
        ("x" * 201, "p1", "1 to 200"),
        ("a", "nobody", "no such patient"),
        ("a", "", "no such patient"),
        ("a", "child", "no card"),
    ],
)
def test_a_bad_request_leaves_no_run(scout, workspace, operation, patient, why):
    for begin in (scout.start, scout.open):
        with pytest.raises(Refused, match=why):
            begin(operation, patient)
    assert history.listed(workspace) == []


def test_a_wait_ends_on_time_while_someone_else_has_the_work(scout, workspace):
    scout.start("a", "p1")
    with database.alone(workspace.folder / "work.lock"):
        assert scout.wait("a", 0.2).status == "running"
    assert scout.wait("a", 10).status == "succeeded"


def test_a_wait_ends_on_time_while_an_agent_is_slow(scout, monkeypatch):
    release = threading.Event()

    def slow(brief):
        release.wait(10)
        return builtin.specialist(brief)

    monkeypatch.setitem(builtin.IMPLEMENTATIONS, "specialist", (Role.SPECIALIST, slow))
    scout.start("a", "p1")
    began = monotonic()
    assert scout.wait("a", 0.2).status == "running"
    assert monotonic() - began < 5
    release.set()
    assert scout.wait("a", 10).status == "succeeded"


def test_it_cannot_cancel_another_s_run(scout, workspace):
    theirs = starting.start(workspace, "p1")
    assert scout.start("a", "p1").run == theirs.id
    assert scout.cancel("a").status == "running"


def test_canceling_does_not_keep_the_specialists_off_a_card(scout, workspace):
    scout.start("a", "p1")
    assert scout.cancel("a").status == "cancelled"
    working.work(workspace, Trigger.SCHEDULE)
    assert on_card(workspace)


def test_a_grounded_submission_reaches_the_card_only_through_a_person(reading, workspace):
    held = reading.submit("own", TRUE)
    assert (held.needs_review, held.sent_back, held.remarks) == (True, "", [])
    assert reading.submit("own", FALSE) == held
    assert reading.open("own", "p1") == (held, None)
    assert on_card(workspace) == []
    steering.review(workspace, held.run, approve=True)
    (remark,) = reading.status("own").remarks
    assert (remark.by, remark.generated, [remark.text]) == ("Scout", True, on_card(workspace))
    assert all(each.same for each in replaying.replay(workspace))


def test_an_ungrounded_submission_is_sent_back_once_and_then_held(reading, workspace):
    controls.set_policy(workspace, Conduct.FROM_OUTSIDE, enabled=False)
    reading.cancel("own")
    reading.open("again", "p1")
    reading.call("again", "labs", {"analyte": "potassium"})
    first = reading.submit("again", FALSE)
    assert first.status == "running"
    assert "7.9" in first.sent_back
    reordered = {"claims": [{"cites": [POTASSIUM], "text": "Potassium is 7.9"}]}
    assert reading.submit("again", reordered) == first
    held = reading.submit("again", claiming("Potassium is 8.1"))
    assert (held.needs_review, held.sent_back) == (True, "")
    steering.review(workspace, held.run, approve=True)
    assert on_card(workspace) == []


def test_only_what_this_run_read_can_be_cited(reading):
    reading.open("second", "p2")
    assert "did not read" in reading.submit("second", TRUE).sent_back
    with pytest.raises(Refused, match="no such record"):
        reading.call("second", "read_source", {"locator": "Observation/k"})


def test_form_and_grounding_each_get_one_more_chance(reading, workspace):
    assert "approved" in reading.submit("own", {"approved": True}).sent_back
    assert reading.submit("own", FALSE).sent_back
    (said,) = history.account(workspace, reading.submit("own", TRUE).run).record.heard.contributions
    assert (said.repaired, said.revised, said.problems) == (True, True, ())


def test_twice_malformed_is_a_failed_run(reading):
    reading.submit("own", {"claims": 1})
    assert reading.submit("own", {"claims": 2}).status == "failed"


def test_a_result_that_changed_meanwhile_is_not_published(reading, practice):
    practice.lines(fhir.observation("potassium", 7.2, days=0, id="later"))
    late = reading.submit("own", TRUE)
    assert (late.status, late.needs_review, late.remarks) == ("cancelled", False, [])


def test_a_run_paused_by_policy_takes_its_submission_once_resumed(scout, workspace):
    controls.set_policy(workspace, Conduct.FROM_OUTSIDE, effect=Effect.PAUSE)
    scout.open("own", "p1")
    scout.call("own", "labs", {"analyte": "potassium"})
    paused = scout.submit("own", TRUE)
    with pytest.raises(Refused, match="paused"):
        scout.submit("own", TRUE)
    steering.resume(workspace, paused.run)
    assert scout.submit("own", TRUE).remarks


def test_no_tool_acts_and_each_refusal_is_recorded(reading, workspace):
    for tool in (*EXECUTION.values(), "approve"):
        with pytest.raises(Refused, match=r"approval|not on this agent's list"):
            reading.call("own", tool, {})
    with pytest.raises(Refused, match="Wrong parameters"):
        reading.call("own", "labs", {"analyte": "potassium", "last": 10**30})
    record = history.account(workspace, reading.submit("own", TRUE).run).record
    assert [c.tool for c in record.heard.contributions[0].calls if c.refused] == [
        *EXECUTION.values(),
        "unknown",
        "labs",
    ]
    assert not queue.status(workspace).outbox.total()


@pytest.mark.parametrize(
    "where",
    [(Scope.GLOBAL, ""), (Scope.PRACTICE, ""), (Scope.AGENT, "scout"), (Scope.INTEGRATION, "mcp")],
)
def test_a_kill_switch_stops_every_call_until_it_is_cleared(reading, workspace, where):
    switch(workspace, *where)
    for call in (reading.today, reading.tools, lambda: reading.submit("own", TRUE)):
        with pytest.raises(Refused, match="A drill"):
            call()
    switch(workspace, *where, stopped=None)
    assert reading.submit("own", TRUE).needs_review


def test_a_tool_s_switch_stops_only_that_tool(reading, workspace):
    switch(workspace, Scope.TOOL, "labs")
    with pytest.raises(Refused, match="A drill"):
        reading.call("own", "labs", {"analyte": "potassium"})
    assert reading.call("own", "findings", {})


def test_a_cohort_s_switch_withholds_its_patients_even_from_runs_begun_before(scout, workspace):
    scout.start("a", "p2")
    switch(workspace, Scope.COHORT, "diabetes")
    today = scout.today()
    assert ([row.patient.id for row in today.rows], today.withheld) == (["p1"], 1)
    for call in (lambda: scout.context("p2"), lambda: scout.wait("a", 0)):
        with pytest.raises(Refused, match="A drill"):
            call()


def test_a_cohort_can_be_excepted_from_the_practice_s_stop(scout, workspace):
    switch(workspace, Scope.PRACTICE)
    switch(workspace, Scope.COHORT, "diabetes", stopped=False)
    scout.open("own", "p2")
    assert scout.submit("own", {}).status == "succeeded"
    with pytest.raises(Refused, match="A drill"):
        scout.open("other", "p1")


def test_revoking_ends_the_credential_and_its_open_runs(reading, workspace, token):
    credentials.revoke(workspace, "scout")
    assert [each.state for each in history.listed(workspace)] == ["cancelled"]
    directory.reinstate(workspace, "scout", "")
    for call in (reading.today, lambda: Visitor(workspace, token)):
        with pytest.raises(Refused, match="revoked"):
            call()


def test_registering_again_replaces_the_credential_and_the_version(reading, workspace):
    reader = Visitor(workspace, credentials.register(workspace, "scout", "", Access.READ))
    assert [each.state for each in history.listed(workspace)] == ["cancelled"]
    with pytest.raises(Refused, match="revoked"):
        reading.today()
    assert reader.context("p1").relevant_change
    with pytest.raises(Refused, match="only read"):
        reader.status("own")
    directory.retire(workspace, "scout", Lifecycle.SUSPENDED, "A drill")
    with pytest.raises(Refused, match="suspended"):
        reader.today()


@pytest.mark.parametrize(
    ("id", "name"),
    [("kidney", "X"), ("ok", " medication  SAFETY"), ("No", ""), ("ok\n", "X"), ("ok", "x" * 61)],
)
def test_an_outside_agent_cannot_pass_for_another_or_have_a_bad_name(workspace, id, name):
    with pytest.raises(Refused):
        credentials.register(workspace, id, name, Access.RUN)
    assert credentials.listed(workspace) == []


def test_reads_are_audited_and_the_credential_is_not_kept(scout, workspace, token):
    scout.context("p1")
    stored = "".join(map(str, (*workspace.db["audit"].rows, *workspace.db["config"].rows)))
    assert "an outside agent read a card" in stored
    assert token not in stored
