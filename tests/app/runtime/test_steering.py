"""What people do to runs: pause, resume, cancel, retry, review, policies and kill switches."""

import pytest

from app import ehr, pushing
from app.cards import deciding
from app.errors import Refused
from app.runtime import cases, controls, directory, history, steering, working
from engine.agents.contracts import Assessment, Conduct, Draft, DraftKind
from engine.agents.control import Action, Effect
from engine.agents.manifests import Lifecycle
from engine.agents.runs import Trigger
from engine.agents.switches import Scope
from engine.findings.steps import assess
from tests.support import fhir
from tests.support.agents import about_potassium, cast, saying
from tests.support.servers import FaultyServer

ADVICE = "Hold the diuretic"


def test_a_paused_run_waits_until_it_is_resumed(clinic, workspace):
    id = clinic.start()
    for _ in range(working.MOST_ATTEMPTS + 1):
        attempt = working.claim(workspace)
        steering.pause(workspace, id)
        attempt.make()
        assert (clinic.work(), history.listed(workspace)[0].state) == (0, "paused")
        steering.resume(workspace, id)
    clinic.work()
    assert clinic.statuses() == ["succeeded"]


def test_a_canceled_run_stays_so_and_a_retry_is_a_new_run(clinic, workspace):
    id = clinic.start()
    attempt = working.claim(workspace)
    with pytest.raises(Refused, match="has ended can be retried"):
        steering.retry(workspace, id)
    steering.cancel(workspace, id)
    attempt.make()
    canceled = clinic.record()
    assert (clinic.work(), clinic.remarks()) == (0, [])
    again = steering.retry(workspace, id)
    clinic.work()
    for act in (steering.cancel, steering.pause, steering.resume):
        with pytest.raises(Refused, match="already ended"):
            act(workspace, again.id)
    assert clinic.statuses() == ["cancelled", "succeeded"]
    assert history.account(workspace, id).record == canceled
    assert history.session(workspace, again.candidate).runs == clinic.runs()


@pytest.fixture
def held(clinic, monkeypatch):
    cast(monkeypatch, kidney=saying(ADVICE))
    clinic.work()
    (id,) = clinic.held()
    return id


@pytest.mark.parametrize("approve", [True, False])
def test_advice_on_a_drug_is_shown_only_once_approved(clinic, workspace, held, approve):
    assert ADVICE not in str(clinic.card())
    steering.review(workspace, held, approve=approve)
    assert (clinic.remarks(), pushing.items(workspace)) == ([ADVICE] * approve, [])
    with pytest.raises(Refused, match="not waiting"):
        steering.review(workspace, held, approve=True)


@pytest.mark.parametrize(
    "meanwhile, why",
    [
        (
            lambda clinic, _: clinic.learn(fhir.observation("potassium", 6.9, days=0)),
            "no longer current",
        ),
        (lambda clinic, _: clinic.learn(fhir.observation("bicarbonate", 19)), "chart has changed"),
        (
            lambda clinic, _: clinic.practice.lines(fhir.observation("potassium", 4.1, days=0)),
            "chart has changed|no longer current",
        ),
        (lambda _, clock: clock.advance(days=3), "expired"),
    ],
)
def test_a_late_approval_is_refused(clinic, workspace, clock, held, meanwhile, why):
    meanwhile(clinic, clock)
    with pytest.raises(Refused, match=why):
        steering.review(workspace, held, approve=True)
    assert clinic.remarks() == []


def test_a_policy_can_be_switched_off_at_run_time(clinic, workspace, held):
    controls.set_policy(workspace, Conduct.ADVISES_ON_DRUGS, enabled=False)
    steering.retry(workspace, held)
    clinic.work()
    assert (clinic.remarks(), clinic.held()) == ([ADVICE], [])


def test_an_earlier_resume_does_not_lift_a_policys_pause(clinic, workspace, monkeypatch):
    controls.set_policy(workspace, Conduct.ADVISES_ON_DRUGS, effect=Effect.PAUSE)
    asked, id = cast(monkeypatch, kidney=saying(ADVICE)), clinic.start()
    steering.pause(workspace, id)
    for remarks in ([], [ADVICE]):
        steering.resume(workspace, id)
        clinic.work()
        assert clinic.remarks() == remarks
    assert asked.count("kidney") == 1


def test_a_boundary_blocks_whatever_the_policies_say(clinic, workspace, monkeypatch):
    def promising(brief):
        return Assessment(
            drafts=(Draft(DraftKind.MESSAGE, about_potassium(brief, "We will monitor you")),)
        )

    controls.set_policy(workspace, Conduct.PROMISES_MONITORING, enabled=False)
    cast(monkeypatch, kidney=promising)
    clinic.work()
    assert clinic.record().control.action is Action.BLOCK
    with pytest.raises(Refused, match="blocked"):
        steering.review(workspace, *clinic.held(), approve=True)


@pytest.mark.parametrize("early", [True, False], ids=["before the run", "during it"])
@pytest.mark.parametrize(
    "scope, target",
    [
        (Scope.GLOBAL, ""),
        (Scope.PRACTICE, ""),
        (Scope.COHORT, "diabetes"),
        (Scope.AGENT, "kidney"),
        (Scope.AGENT, "grounding"),
        (Scope.TOOL, "trend"),
    ],
)
def test_a_switch_stops_agents_and_hides_no_finding(clinic, scope, target, early):
    clinic.learn(fhir.condition("icd10:E11.9"))
    before = clinic.today(), clinic.card().outcome.findings
    if not early:
        clinic.start()
    clinic.switch(scope, target)
    clinic.work()
    assert ((clinic.today(), clinic.card().outcome.findings), clinic.remarks()) == (before, [])
    if not early:
        assert "A drill" in clinic.runs()[0].paused
        clinic.switch(scope, target, None)
        clinic.work()
        assert clinic.statuses() == ["succeeded"] and clinic.remarks()


def test_a_switch_set_after_an_agents_last_call_holds_its_answer(clinic, monkeypatch):
    cast(monkeypatch, reconciler=lambda brief: clinic.switch(Scope.AGENT, "kidney") or Assessment())
    clinic.work()
    assert clinic.remarks() == [] and "A drill" in clinic.runs()[0].paused


def test_an_agent_can_be_excepted_from_a_practices_stop_but_not_a_global_one(clinic):
    clinic.switch(Scope.PRACTICE)
    clinic.switch(Scope.AGENT, "kidney", stopped=False)
    clinic.work()
    assert clinic.card().outcome.agents == ("kidney@1",)
    clinic.switch(Scope.GLOBAL)
    with pytest.raises(Refused, match="global switch"):
        cases.capture(clinic.workspace, "p1", Trigger.REQUEST)


def test_an_agent_suspended_during_a_run_is_not_heard(clinic, workspace, monkeypatch):
    asked = cast(monkeypatch)
    clinic.start()
    directory.retire(workspace, "kidney", Lifecycle.SUSPENDED, "Wrong")
    clinic.work()
    assert (asked, clinic.statuses()) == (["medication"], ["cancelled", "succeeded"])


@pytest.mark.parametrize("target, reason", [("kidney", " "), ("kidny", "A typo")])
def test_a_switch_needs_a_reason_and_a_real_target(workspace, target, reason):
    with pytest.raises(Refused):
        controls.set_switch(workspace, Scope.AGENT, target, True, reason)
    assert controls.switches(workspace) == []


@pytest.fixture
def approved(clinic, workspace):
    deciding.approve(workspace, deciding.draft(workspace, clinic.today()[0].id, [assess("Call")]))


@pytest.mark.usefixtures("approved")
def test_switches_hold_the_whole_approval_in_the_outbox(clinic, workspace):
    with FaultyServer(fhir.patient("p1")) as server:
        ehr.connect(workspace, server.url)
        for stop in ((Scope.GLOBAL, ""), (Scope.INTEGRATION, "ehr"), (Scope.TOOL, "write_note")):
            clinic.switch(*stop)
            assert ["A drill" in item.detail for item in pushing.push(workspace)] == [True, True]
            clinic.switch(*stop, None)
        assert server.actions == []
        assert [str(item.state) for item in pushing.push(workspace)] == ["confirmed"] * 2


@pytest.mark.usefixtures("approved")
def test_an_export_gets_round_only_a_stopped_connection(clinic, workspace, tmp_path):
    file = tmp_path / "approved.json"
    clinic.switch(Scope.INTEGRATION, "ehr")
    clinic.switch(Scope.TOOL, "create_task")
    with pytest.raises(Refused, match="create_task"):
        pushing.export(workspace, file)
    clinic.switch(Scope.TOOL, "create_task", None)
    assert [str(item.state) for item in pushing.export(workspace, file)] == ["exported"] * 2
