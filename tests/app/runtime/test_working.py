"""Starting runs and carrying them out, with every way in which that can go wrong."""

import threading

import pytest
from msgspec.structs import replace

from app import demo
from app.cards import deciding, replaying
from app.care import patients
from app.errors import Refused, StoreError
from app.runtime import directory, history, rounds, starting, steering, working
from engine.agents import builtin
from engine.agents.contracts import Assessment, Ending, Raise, Transient
from engine.agents.control import Action
from engine.agents.manifests import Lifecycle
from engine.agents.runs import Trigger
from engine.agents.switches import Scope
from engine.findings.verdicts import Tier
from store import runs
from tests.support import fhir
from tests.support.agents import AGENT, about_potassium, cast, raising, saying
from tests.support.clinic import Clinic

USUAL = ["Also takes lisinopril"]


def test_the_worked_trace(tmp_path, clock):
    with demo.open_demo(tmp_path / "demo", 12, clock=clock) as workspace:
        card = patients.card(workspace, "p1")
        assert all(each.same for each in replaying.replay(workspace))
        assert not runs.awaiting_review(workspace.db)
        deciding.approve(workspace, deciding.draft(workspace, card.outcome.id))
        session = history.session(workspace, card.outcome.id)
    assert card.outcome.agents == ("kidney@1", "medication@1", "reconciler@1")
    assert [each.title.partition(" (")[0] for each in card.story[1:]] == [
        "Inputs frozen",
        "Routed",
        "Kidney",
        "Medication Safety",
        "Reconciler",
        "Grounding Reviewer",
        "Added to the card",
    ]
    assert any("lisinopril" in each.text for each in card.remarks)
    assert all(each.passages and not each.generated for each in card.remarks)
    assert (len(session.runs), session.outcome) == (1, "Approved by Dr. Demo")


@pytest.mark.parametrize("stopped", [False, True])
def test_an_unchanged_panel_runs_no_agent_and_writes_nothing(clinic, clock, monkeypatch, stopped):
    clinic.admit("p2", 5.7)
    if stopped:
        clinic.switch(Scope.PRACTICE)
    assert rounds.review(clinic.workspace).reasoned == (0 if stopped else 2)
    asked, written = cast(monkeypatch), clinic.workspace.db.conn.total_changes
    for trigger in Trigger:
        clock.advance(minutes=1)
        assert clinic.work(trigger) == 0
    assert rounds.review(clinic.workspace).reasoned == 0
    assert (asked, clinic.workspace.db.conn.total_changes) == ([], written)


def test_duplicate_events_make_one_run(clinic):
    result = fhir.observation("sodium", 140)
    clinic.learn(result)
    assert clinic.start() == clinic.start()
    for _ in range(2):
        clinic.learn(result)
        clinic.work(Trigger.CHANGE)
    assert clinic.statuses() == ["succeeded"]


def test_changes_are_batched_but_a_critical_one_does_not_wait(clinic, clock):
    clinic.admit("p2", 5.7)
    clinic.work(Trigger.CHANGE)
    assert (clinic.statuses(), clinic.statuses("p2")) == (["succeeded"], [])
    clock.advance(seconds=20)
    clinic.learn(fhir.observation("potassium", 5.8, days=0, of="p2"))
    assert clinic.work(Trigger.CHANGE) == 0
    clock.advance(seconds=11)
    clinic.work()
    assert [run.candidate for run in clinic.runs("p2")] == [clinic.card("p2").outcome.id]


def test_an_unrelated_fact_keeps_a_candidate_and_a_related_one_supersedes_it(clinic):
    clinic.work()
    first = clinic.card().outcome.id
    clinic.learn(fhir.observation("height", 180))
    assert (clinic.work(), clinic.card().outcome.id, clinic.remarks()) == (0, first, USUAL)
    clinic.learn(fhir.observation("potassium", 6.8, days=0))
    assert clinic.card().outcome.id != first and clinic.remarks() == []
    assert (clinic.work(), clinic.remarks()) == (1, USUAL)


def test_a_fact_in_a_specialists_field_renews_the_reasoning_on_the_same_card(clinic):
    clinic.work()
    clinic.learn(fhir.observation("bicarbonate", 19))
    assert (clinic.work(), clinic.work()) == (1, 0)
    assert len({run.candidate for run in clinic.runs()}) == 1
    assert clinic.remarks()[0].startswith("Bicarbonate 19")


def test_stale_context_is_not_published_and_only_affected_agents_run_again(clinic, monkeypatch):
    asked = cast(monkeypatch)
    stale = clinic.start()
    clinic.learn(fhir.observation("bicarbonate", 19))
    clinic.work()
    assert runs.record(clinic.workspace.db, stale).control.action is Action.RETRY
    assert clinic.statuses() == ["cancelled", "succeeded"]
    assert (asked.count("kidney"), asked.count("medication")) == (2, 1)
    assert all(each.same for each in replaying.replay(clinic.workspace))


def test_specialists_run_at_the_same_time(clinic, monkeypatch):
    together = threading.Barrier(2, timeout=5)

    def meet(brief):
        together.wait()
        return Assessment()

    cast(monkeypatch, kidney=meet, medication=meet)
    clinic.work()
    assert clinic.record().control.action is Action.FINALIZE


def test_a_passing_fault_is_retried_after_backoff_with_the_same_keys(clinic, clock, monkeypatch):
    asked = cast(monkeypatch, kidney=raising(Transient()))
    clinic.work()
    clock.advance(seconds=4)
    assert (clinic.work(), clinic.statuses()) == (0, ["running"])
    clock.advance(seconds=1)
    clinic.work()
    assert sorted(asked) == ["kidney", "kidney", "medication"]
    cast(monkeypatch)
    clock.advance(seconds=59)
    assert clinic.work() == 0
    clock.advance(seconds=1)
    clinic.work()
    tried = [
        call.key for e in runs.events(clinic.workspace.db, clinic.runs()[0].id) for call in e.calls
    ]
    assert tried == [clinic.record().heard.contributions[0].calls[0].key] * 2
    assert (clinic.statuses(), clinic.remarks()) == (["succeeded"], USUAL)


@pytest.mark.parametrize(
    "agent, ending",
    [
        (raising(RuntimeError("Sam Tester")), Ending.FAILED),
        (raising(Transient()), Ending.FAILED),
        (lambda brief: brief.read("findings"), Ending.INVALID),
        (lambda brief: (brief.read("findings"), threading.Event().wait(2)), Ending.TIMED_OUT),
        (saying("Potassium 7.7"), Ending.ANSWERED),
    ],
)
def test_a_failed_specialist_goes_to_a_person_and_hides_no_finding(
    clinic, monkeypatch, agent, ending
):
    patience = 0.5 if ending is Ending.TIMED_OUT else 20
    hasty = replace(AGENT["medication"], backoff=(), timeout_seconds=patience)
    directory.amend(clinic.workspace, hasty, Lifecycle.ACTIVE, "")
    asked, before = cast(monkeypatch, medication=agent), clinic.today()
    clinic.work()
    record = clinic.record()
    said = record.heard.contributions[1]
    assert (said.ending, record.control.action) == (ending, Action.REQUIRE_HUMAN_REVIEW)
    assert said.calls and "Tester" not in str(record) and asked.count("medication") <= 2
    assert (clinic.today(), clinic.remarks(), clinic.work()) == (before, [], 0)
    steering.review(clinic.workspace, *clinic.held(), approve=True)
    assert (clinic.today(), clinic.remarks(), clinic.held()) == (before, USUAL, [])
    assert all(each.same for each in replaying.replay(clinic.workspace))


def test_a_late_result_from_a_fenced_attempt_is_ignored(clinic, monkeypatch):
    thinking, release = threading.Event(), threading.Event()

    def slow(brief):
        said = saying("Late")(brief)
        thinking.set()
        release.wait(9)
        return said

    cast(monkeypatch, kidney=slow)
    id = clinic.start()
    late = threading.Thread(target=working.claim(clinic.workspace).make)
    late.start()
    assert thinking.wait(9)
    cast(monkeypatch)
    current = working.claim(clinic.workspace)
    release.set()
    late.join()
    assert clinic.statuses() == ["running"]
    current.make()
    assert (clinic.statuses(), clinic.remarks()) == (["succeeded"], USUAL)
    assert "Late" not in str(runs.events(clinic.workspace.db, id))


def test_a_run_that_never_finishes_goes_to_a_person(clinic):
    id = clinic.start()
    while working.claim(clinic.workspace):
        pass
    assert (clinic.statuses(), clinic.held()) == (["failed"], [id])


def test_a_raise_is_published_and_a_later_run_cannot_take_it_back(practice, monkeypatch):
    def alarmed(brief):
        raised = Raise(Tier.CRITICAL, about_potassium(brief, "Potassium 5.7"))
        return replace(builtin.specialist(brief), priority=raised)

    clinic = Clinic(practice)
    clinic.admit("p1", 5.7)
    assert clinic.today()[0].tier < Tier.CRITICAL
    cast(monkeypatch, kidney=alarmed)
    clinic.work()
    assert (clinic.today()[0].tier, clinic.card().remarks[0].kind) == (Tier.CRITICAL, "raise")
    cast(monkeypatch)
    steering.retry(clinic.workspace, clinic.runs()[0].id)
    clinic.work()
    assert clinic.today()[0].tier is Tier.CRITICAL


def test_no_card_means_no_agent(clinic):
    clinic.practice.bundle(fhir.patient("child", age=5))
    with pytest.raises(Refused, match="no card"):
        starting.start(clinic.workspace, "child")


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE decision_records SET held = 1",
        "DELETE FROM decision_records",
        "DELETE FROM run_events",
        "UPDATE runs SET status = 'running'",
        "DELETE FROM runs",
    ],
)
def test_what_a_run_leaves_cannot_be_changed(clinic, change):
    clinic.work()
    with pytest.raises(StoreError), clinic.workspace.writing() as db:
        db.execute(change)
