"""Each scenario produces what it teaches, through the real rules, runtime, outbox and pull."""

import time
from collections import Counter
from datetime import datetime

import pytest

from app import pushing
from app.cards import deciding, reviewing
from app.care import messages
from app.errors import Refused
from app.loops import working
from app.runtime import history, steering
from app.training import course, records, scenarios
from engine.findings.verdicts import Tier
from engine.loops.acts import Did
from tests.support.training import Trainee

# For each conflict: words of the plan, words that it must not have, and what it puts off.
CONFLICTS = {
    "potassium-or-mra": ("Order basic metabolic panel", "Start", "Start an MRA"),
    "metformin-or-kidneys": ("Stop metformin", "Raise", ""),
    "expected-rise": ("", "lisinopril", "Lower or stop lisinopril"),
    "stroke-or-bleeding": ("Refer for gastroenterology", "Start", "Start a DOAC"),
    "two-blood-thinners": ("Stop aspirin", "apixaban", ""),
    "pressure-or-falls": ("seated and standing", "Raise", "Intensify blood pressure"),
    "one-swap": ("Stop glipizide|Start empagliflozin", "Raise", ""),
    "pregnancy": ("Stop lisinopril|Start labetalol", "Start an ACE", "Start an ACE inhibitor"),
    "sick-day": ("Hold lisinopril|Hold metformin|Hold hydro|whether to restart", "Start", "Start"),
    "wet-or-dry": ("Examine for congestion", "Raise furosemide", ""),
}
STARTS = [
    ("2028-02-29 10:00", "America/New_York"),
    ("2027-03-13 23:50", "America/Los_Angeles"),
    ("2027-07-04 00:05", "Pacific/Auckland"),
    ("2027-09-01 12:00", "Asia/Kolkata"),
    ("2027-11-06 17:00", "America/Chicago"),
    ("2027-12-31 09:00", "Pacific/Honolulu"),
    ("2031-05-19 06:00", "Europe/London"),
]


def states(trainee, id):
    return Counter(each.state.words for each in trainee.outbox(id))


def conflicts_are_resolved_as_briefed(trainee):
    for id, (wanted, unwanted, deferred) in CONFLICTS.items():
        card = trainee.card(id)
        plan = " | ".join(step.text for step in card.steps)
        assert all(words in plan for words in wanted.split("|")) and unwanted not in plan, id
        assert deferred in " | ".join(each.advice for each in card.deferrals), id
    (conflict,) = trainee.card("wet-or-dry").conflicts
    assert {view.advice.split()[0] for view in conflict.views} == {"Raise", "Lower"}


def emergencies_lead(trainee):
    with pytest.raises(Refused, match="cannot be snoozed"):
        deciding.snooze(trainee.workspace, trainee.card("critical-result").id)
    first = messages.listed(trainee.workspace)[0]
    assert (first.patient.name, first.triaged.urgency) == ("Walter Brandt", Tier.CRITICAL)


def a_false_claim_never_reaches_the_card(trainee):
    workspace, patient = trainee.workspace, scenarios.named("ungrounded-claim").patient
    (held,) = (each.run for each in history.listed(workspace) if each.needs_review)
    told = [line for each in history.account(workspace, held.id).chapters for line in each.lines]
    assert held.patient == patient and "Its sources do not have the number 6.9" in told
    steering.review(workspace, held.id, approve=True, note="Not read")
    remarks = history.remarks(workspace, *reviewing.assessment(workspace, patient))
    assert not any("6.9" in each.text for each in remarks)


def sending_goes_wrong_and_is_put_right(trainee):
    workspace = trainee.workspace
    for id in ("stale-approval", "failed-sync", "lost-answer"):
        trainee.approve(id)
    pushing.push(workspace)
    assert set(states(trainee, "stale-approval")) == {"returned"}
    assert (
        states(trainee, "failed-sync")["failed"] == states(trainee, "lost-answer")["unknown"] == 1
    )
    failed = next(each for each in trainee.outbox("failed-sync") if each.state.words == "failed")
    pushing.settle(workspace, failed.write.id, arrived=False)
    pushing.push(workspace)
    held = {each.patient: each.from_praxis for each in records.folders(workspace)}
    assert held[scenarios.named("stale-approval").patient] == 0
    for id in ("failed-sync", "lost-answer"):
        assert states(trainee, id) == {"in the EHR": held[scenarios.named(id).patient]}


def orders_bring_results_and_holds_bring_questions(trainee):
    for id in ("critical-result", "held-drug", "no-show", "one-swap"):
        trainee.approve(id)
    trainee.approve("emergency-message", without="Stop naproxen")
    trainee.advance(3)
    assert "Potassium 4.9" in trainee.loop("critical-result", "Basic").standing.says
    assert "Hemoglobin 8.9" in trainee.loop("emergency-message", "Complete").standing.says
    assert trainee.loop("one-swap", "Start").standing.state == "closed"
    assert not trainee.case("sick-day").followed
    absent, held = trainee.loop("no-show", "Basic"), trainee.loop("held-drug", "Warfarin")
    assert (absent.standing.state, held.standing.state) == ("to do", "question")
    assert not any(step.text.startswith("Start") for step in trainee.card("held-drug").steps)
    working.record(trainee.workspace, absent.loop.id, Did.REACHED)
    working.record(trainee.workspace, held.loop.id, Did.RESTARTED)
    trainee.advance(1)
    assert "Sodium 136" in trainee.loop("no-show", "Basic").standing.says
    assert "Day 5: In the EHR, warfarin was restarted" in trainee.case("held-drug").followed


LESSONS = [
    conflicts_are_resolved_as_briefed,
    emergencies_lead,
    a_false_claim_never_reaches_the_card,
    sending_goes_wrong_and_is_put_right,
    orders_bring_results_and_holds_bring_questions,
]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson(trainee, lesson):
    lesson(trainee)


@pytest.fixture
def in_zone():
    with pytest.MonkeyPatch.context() as patch:
        yield lambda zone: (patch.setenv("TZ", zone), time.tzset())
    time.tzset()


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The time zone cannot be changed here")
@pytest.mark.parametrize(("start", "zone"), STARTS)
def test_every_lesson_on_any_start_date(tmp_path, in_zone, start, zone):
    in_zone(zone)
    now = datetime.fromisoformat(start).astimezone()
    with course.enter(tmp_path / "training", clock=lambda: now) as workspace:
        for lesson in LESSONS:
            lesson(Trainee(workspace))


@pytest.mark.slow
def test_calls_that_all_fail_end_in_a_blocked_loop(trainee):
    trainee.approve("no-show")
    for _ in range(5):
        trainee.advance(1)
        row = trainee.loop("no-show", "Basic")
        if row.standing.state == "to do":
            working.record(trainee.workspace, row.loop.id, Did.NOT_REACHED)
    assert trainee.loop("no-show", "Basic").standing.state == "blocked"


@pytest.mark.slow
def test_a_booked_visit_takes_its_slot_and_happens(trainee):
    workspace = trainee.workspace
    trainee.approve("ungrounded-claim")
    id = trainee.loop("ungrounded-claim", "Follow-up").loop.id
    first = working.offers(workspace, id)[0]
    working.approve(workspace, working.booking(workspace, id, first.source), "The patient")
    trainee.advance(4)
    assert trainee.loop("ungrounded-claim", "Follow-up").standing.state == "closed"
