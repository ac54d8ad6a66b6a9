"""What a loop follows is not also a card, and a call is recorded once."""

from datetime import timedelta

import pytest

from app.cards import handoffs, replaying, reviewing
from app.care import huddle, workflows
from app.care import overview as chart
from app.loops import overview, working
from engine.cards.handoffs import Reach
from engine.cards.outcomes import DecisionCandidate
from engine.cards.writes import Delivery
from engine.findings.steps import Step, Verb, order
from engine.loops.acts import Did
from engine.loops.goals import days_allowed
from engine.terminology import LAB
from store.cards import loops, outcomes
from tests.support import fhir
from tests.support.fhir import TODAY
from tests.support.loops import A1C

NOT_DONE, NO_CONTACT = "fu-order-not-done", "cv-post-discharge/contact"
TSH = order(LAB.tsh)


def carded(desk, key):
    """As published, so that a change which nothing reviewed again does not pass."""
    card = outcomes.card(desk.workspace.db, "p1")
    return bool(card) and any(each.key.startswith(key) for each in card.findings + card.also_due)


def wait(desk, days):
    desk.wait(days)
    reviewing.refresh(desk.workspace)


def test_an_overdue_order_that_can_wait_is_only_a_loop(desk):
    id = desk.approve(A1C)
    wait(desk, 20)
    assert desk.state(id) == "to do" and not carded(desk, NOT_DONE)
    (verdict,) = (v for v in desk.practice.assessment("p1").verdicts if v.rule == NOT_DONE)
    assert "followed under Loops" in verdict.reason
    assert all(each.same for each in replaying.replay(desk.workspace))


def test_a_review_pinned_ahead_of_the_loops_still_shows_it(desk):
    desk.approve(A1C)
    reviewing.review(desk.workspace, TODAY + timedelta(20))
    assert carded(desk, NOT_DONE)


@pytest.mark.parametrize(("did", "returns"), [(Did.REACHED, True), (Did.DROPPED, False)])
def test_an_urgent_one_is_a_card_only_while_nobody_has_it_in_hand(desk, did, returns):
    desk.admit(fhir.observation("potassium", 5.8))
    desk.approve()
    (id,) = (each.loop.id for each in overview.listed(desk.workspace) if each.loop.order)
    wait(desk, 7)
    assert carded(desk, NOT_DONE)
    desk.record(id, did, "Spoke at length")
    assert not carded(desk, NOT_DONE)
    wait(desk, 1)
    assert carded(desk, NOT_DONE) is returns


@pytest.fixture
def discharge(desk):
    desk.admit(fhir.condition("heart failure"), fhir.encounter(5, "IMP"))
    card = desk.practice.assessment("p1").outcome
    assert isinstance(card, DecisionCandidate) and carded(desk, NO_CONTACT)
    return card.id


def test_a_call_logged_before_the_approval_is_not_asked_for_again(desk, discharge):
    handoffs.log_call(desk.workspace, discharge, Reach.REACHED, "Doing well")
    desk.approve()
    assert desk.state(desk.named("Call after discharge")) == "closed"
    wait(desk, 5)
    assert not carded(desk, NO_CONTACT)


def test_a_call_logged_on_the_card_moves_the_loop_until_it_is_undone(desk, discharge):
    desk.approve()
    id = desk.named("Call after discharge")
    handoffs.log_call(desk.workspace, discharge, Reach.LEFT_MESSAGE)
    assert desk.standing(id).says.endswith("after 1 attempt")
    made = handoffs.log_call(desk.workspace, discharge, Reach.REACHED)
    assert desk.state(id) == "closed"
    handoffs.take_back(desk.workspace, "p1", made.id)
    assert desk.state(id) == "waiting"
    wait(desk, 5)
    assert carded(desk, NO_CONTACT)


def test_tests_approved_together_take_one_reminder_and_close_apart(desk):
    desk.approve(A1C, TSH)
    desk.wait(7)
    ((a1c, tsh),) = (
        [r.loop.id for r in s] for s in overview.together(overview.listed(desk.workspace))
    )
    working.approve(desk.workspace, working.reminder(desk.workspace, a1c))
    assert desk.standing(tsh).says == "No result yet, after 1 attempt"
    desk.learn(fhir.observation("tsh", 2, days=-7))
    assert (desk.state(a1c), desk.state(tsh)) == ("waiting", "closed")
    assert Delivery.CANCELLED not in desk.deliveries()


def test_the_drug_list_says_what_is_on_hold_until_it_is_restarted(desk):
    drugs = fhir.prescription("spironolactone 25 mg", id="s"), fhir.prescription("atorvastatin")
    desk.admit(*drugs, fhir.observation("potassium", 6.2))
    desk.approve()
    assert chart.of_patient(desk.workspace, "p1").held == ["MedicationRequest/s"]
    referral = workflows.draft(desk.workspace, "referral", "p1", "nephrology").text
    for text in (referral, huddle.brief(desk.workspace, "p1").paper.as_text(cited=False)):
        assert "25 mg, on hold" in text and "torvastatin, on hold" not in text
    desk.record(desk.named("Spironolactone on hold"), Did.RESTARTED)
    assert chart.of_patient(desk.workspace, "p1").held == []


@pytest.mark.parametrize("status", ["on-hold", "stopped"])
def test_a_held_drug_is_no_gap_until_its_loop_ends(desk, status):
    weak = fhir.observation("ejection_fraction", 30, days=90)
    desk.admit(weak, fhir.prescription("lisinopril", id="l"), fhir.observation("potassium", 6.2))
    desk.approve(Step(Verb.HOLD, "Hold lisinopril", ("lisinopril",)))
    held = fhir.prescription("lisinopril", id="l", status=status)
    desk.wait(1)
    desk.learn(held, fhir.observation("potassium", 4.5, days=-1))
    assert carded(desk, "cv-hfref-ras-beta/beta") and not carded(desk, "cv-hfref-ras-beta/ras")
    assert all(each.same for each in replaying.replay(desk.workspace))
    desk.record(desk.named("Lisinopril on hold"), Did.DISCONTINUED, "Too risky")
    assert carded(desk, "cv-hfref-ras-beta/ras")


def test_a_drug_to_stop_is_due_as_soon_as_its_card(desk):
    results = fhir.observation("potassium", 6.8), fhir.observation("egfr", 25)
    desk.admit(*results, fhir.prescription("metformin 500 mg"))
    card = desk.practice.assessment("p1").outcome
    (stop,) = (step for step in card.steps if step.verb is Verb.STOP)
    due_days = reviewing.rulebook(desk.workspace).settings.due_days
    its_own = due_days.of(card.finding_behind(stop).tier)
    assert days_allowed(stop, card, due_days, TODAY) == due_days.of(card.tier) < its_own


@pytest.mark.parametrize("ago", [3, 6, 7, 9])
def test_follow_up_after_heart_failure_is_due_by_the_seventh_day_or_else_at_once(desk, ago):
    desk.admit(fhir.condition("heart failure"), fhir.encounter(ago, "IMP"))
    left = desk.practice.assessment("p1").outcome.findings[0].since
    desk.approve()
    for title in ("Follow-up visit", "Call after discharge"):
        loop = loops.get(desk.workspace.db, desk.named(title)).loop
        assert TODAY <= loop.due <= max(TODAY, left + timedelta(7))
