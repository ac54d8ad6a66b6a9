"""What would make a clinician give up on the queue, and what is remembered to prevent it."""

from datetime import timedelta

import pytest

from app.cards import deciding, preferences, queue, reviewing
from app.care import noting, patients
from app.errors import Refused
from engine.cards.memory import Reason
from engine.cards.preferences import Preferences
from engine.cards.ranking import Worklist
from engine.findings.steps import Role, Verb
from engine.findings.verdicts import Tier
from tests.support import fhir
from tests.support.cards import card, open_findings
from tests.support.fhir import condition, observation, patient, prescription

DIABETES = "icd10:E11.9"
BLEEDING = "med-anticoagulant-nsaid/warfarin+naproxen"


def listed(practice, worklist=Worklist.TODAY):
    reviewing.refresh(practice.workspace)
    return [row.patient.id for row in queue.rows(practice.workspace, worklist)]


def proposed(practice):
    steps = (step for finding in open_findings(practice).values() for step in finding.steps)
    return {name for step in steps if step.verb is Verb.START for name in step.targets}


def test_day_one_sends_old_findings_to_the_backlog_and_gaps_to_routine(practice):
    practice.bundle(patient("new"), observation("ldl", 220, days=3, of="new"))
    practice.bundle(patient("old"), observation("ldl", 220, days=200, of="old"))
    practice.bundle(patient("lapsed"), observation("sodium", 121, days=60, of="lapsed"))
    practice.bundle(patient("gap", age=60))
    assert listed(practice) == ["new"]
    assert listed(practice, Worklist.BACKLOG) == ["lapsed", "old"]
    assert listed(practice, Worklist.ROUTINE) == ["gap"]
    assert queue.status(practice.workspace).unrepeated == 1


def test_critical_and_urgent_are_never_capped(practice):
    people = [f"p{number}" for number in range(40)]
    results = (observation("potassium", 5.7 + n % 2, of=id) for n, id in enumerate(people))
    practice.bundle(*map(patient, people), *results)
    assert sorted(listed(practice)) == sorted(people)


def test_one_critical_value_outranks_any_pile_of_lesser_findings(practice):
    practice.bundle(patient("quiet"), observation("potassium", 6.0, of="quiet"))
    practice.bundle(
        patient("busy", age=70),
        *(condition(code, of="busy") for code in (DIABETES, "icd10:I48.91", "icd10:I50.22")),
        observation("a1c", 7, days=100, of="busy"),
        observation("a1c", 14, of="busy"),
    )
    reviewing.refresh(practice.workspace)
    first, second = queue.rows(practice.workspace, Worklist.TODAY)
    assert (first.patient.id, second.patient.id) == ("quiet", "busy")
    assert first.card.score < second.card.score


def test_a_critical_value_seen_when_new_stays_critical_until_someone_answers(practice, clock):
    practice.bundle(patient(), observation("potassium", 6.4))
    assert listed(practice) == ["p1"]
    clock.advance(days=40)
    assert card(practice).tier is Tier.CRITICAL
    with pytest.raises(Refused, match="cannot be snoozed"):
        deciding.snooze(practice.workspace, card(practice).id)
    deciding.reject(practice.workspace, card(practice).id, Reason.WRONG_DATA)
    clock.advance(days=800)
    assert "crit-potassium-high" not in open_findings(practice)


def test_a_rejection_outlasts_imports_until_it_gets_worse_and_then_says_why(practice, clock):
    chart = [patient(), prescription("metformin 500 mg"), observation("egfr", 28, days=5)]
    practice.bundle(*chart)
    deciding.reject(practice.workspace, card(practice).id, Reason.SPECIALIST)
    practice.bundle(*chart, observation("egfr", 27, days=2), prescription("metformin 500 mg", 2))
    assert listed(practice) == []
    assert "specialist manages" in card(practice).set_aside[0].why
    practice.bundle(*chart, observation("egfr", 19))
    assert listed(practice) == ["p1"]
    back = open_findings(practice)["med-metformin-egfr-30"].returned
    assert back == "Worse than when it was rejected by Dr. Test on 1 Dec 2026 (specialist manages)"


def test_rejecting_one_critical_value_does_not_silence_the_next(practice):
    practice.bundle(patient(), observation("potassium", 6.6, days=3))
    deciding.reject(practice.workspace, card(practice).id, Reason.WRONG_DATA)
    practice.lines(observation("potassium", 6.1))
    assert card(practice).tier is Tier.CRITICAL


def test_a_rejected_episode_does_not_hide_another_one_months_later(practice, clock):
    practice.bundle(patient(), observation("potassium", 5.8))
    deciding.reject(practice.workspace, card(practice).id, Reason.WRONG_DATA)
    clock.advance(days=120)
    practice.lines(observation("potassium", 5.7, days=-119))
    assert "new evidence" in open_findings(practice)["kid-hyperkalemia"].returned


def test_a_snooze_ends_on_its_date(practice, clock):
    practice.bundle(patient(), observation("ldl", 220))
    deciding.snooze(practice.workspace, card(practice).id, fhir.TODAY + timedelta(10))
    clock.advance(days=9)
    assert listed(practice) == []
    clock.advance(days=1)
    assert listed(practice) == ["p1"]
    assert "snoozed by Dr. Test" in card(practice).findings[0].returned


def test_rejecting_one_part_of_a_rule_leaves_the_others(practice):
    practice.bundle(patient(), condition(DIABETES))
    only = ["dm-kidney-screen/uacr"]
    deciding.reject(practice.workspace, card(practice).id, Reason.DECLINED, only=only)
    assert "dm-kidney-screen/uacr" not in open_findings(practice)
    assert {"dm-kidney-screen/egfr", "dm-a1c-overdue"} <= open_findings(practice).keys()


def test_a_finding_whose_steps_were_all_left_out_of_an_approval_stays_open(practice):
    practice.bundle(patient(), condition(DIABETES))
    found = card(practice)
    kept = [step for step in found.steps if step.targets != ("a1c",)]
    deciding.approve(practice.workspace, deciding.draft(practice.workspace, found.id, kept))
    assert list(open_findings(practice)) == ["dm-a1c-overdue"]


@pytest.mark.parametrize("fields", [{"deceasedBoolean": True}, {"active": False}])
def test_the_dead_and_the_departed_get_nothing(practice, fields):
    practice.bundle(patient(age=60, **fields), condition(DIABETES), observation("potassium", 6.6))
    assert card(practice).outcome == "no_action"


def test_a_transfer_can_be_noted_and_withdrawn(practice):
    practice.bundle(patient(age=60))
    entry = noting.status(practice.workspace, "p1", "transferred")
    assert card(practice).reason == "No longer a patient of the practice"
    noting.withdraw(practice.workspace, "p1", entry.id)
    assert listed(practice, Worklist.ROUTINE) == ["p1"]


def test_hospice_ends_outreach_but_not_safety(practice):
    drugs = [prescription("warfarin"), prescription("naproxen")]
    practice.bundle(patient(age=60), condition(DIABETES), *drugs)
    noting.status(practice.workspace, "p1", "hospice")
    assert BLEEDING in open_findings(practice)
    assert not [key for key in open_findings(practice) if key.startswith(("prev-", "dm-"))]
    assert patients.card(practice.workspace, "p1").goals_of_care == "Hospice or comfort care"


def test_a_colonoscopy_done_elsewhere_is_due_again_ten_years_on(practice, clock):
    practice.bundle(patient(age=60))
    entry = noting.done_elsewhere(practice.workspace, "p1", "colonoscopy", "2017-03-20", "normal")
    practice.bundle(patient(age=60), observation("weight", 80))
    assert "prev-colorectal" not in open_findings(practice)
    clock.advance(days=120)
    due = open_findings(practice)["prev-colorectal"]
    assert "20 Mar 2017" in due.headline
    record = patients.source_record(practice.workspace, "p1", f"Entry/{entry.id}")
    assert ("Colonoscopy: normal", "20 Mar 2017") in record.facts


@pytest.mark.parametrize(
    "what, when, result, message",
    [
        ("colonoscopy", "2030", "", "past date"),
        ("colonoscopy", "last spring", "", "past date"),
        ("haircut", "2024", "", "not a test"),
        ("a1c", "2026-10-01", "72", "from 3 to 25"),
        ("a1c", "2026-10-01", "nan", "from 3 to 25"),
    ],
)
def test_a_note_that_makes_no_sense_is_refused(practice, what, when, result, message):
    practice.bundle(patient())
    with pytest.raises(Refused, match=message):
        noting.done_elsewhere(practice.workspace, "p1", what, when, result)
    assert noting.listed(practice.workspace, "p1") == []


def test_no_rule_offers_a_statin_after_rhabdomyolysis_or_an_intolerance(practice):
    wanting = [condition(code) for code in (DIABETES, "icd10:N18.31", "icd10:I25.2")]
    practice.bundle(patient(age=60), *wanting)
    assert "rosuvastatin" in proposed(practice)
    entry = noting.intolerance(practice.workspace, "p1", "statins", "myalgia")
    assert "rosuvastatin" not in proposed(practice)
    noting.withdraw(practice.workspace, "p1", entry.id)
    practice.lines(condition("icd10:M62.82", clinical="resolved"))
    assert "rosuvastatin" not in proposed(practice)


def test_a_personal_goal_holds_across_rules(practice):
    practice.bundle(patient(age=60), condition(DIABETES), observation("a1c", 7.9, days=130))
    assert {"dm-a1c-above-goal", "dm-a1c-overdue"} <= open_findings(practice).keys()
    noting.goal(practice.workspace, "p1", "a1c", high="8")
    assert not {"dm-a1c-above-goal", "dm-a1c-overdue"} & open_findings(practice).keys()


@pytest.mark.parametrize(
    "other",
    [
        prescription("diclofenac 1% topical gel"),
        prescription("Bactrim DS", 9, dosageInstruction=[{"text": "1 tab bid x 3 days"}]),
    ],
)
def test_a_gel_or_a_finished_antibiotic_is_no_interaction(practice, other):
    practice.bundle(
        patient(), prescription("warfarin", 400), observation("inr", 2.5, days=3), other
    )
    assert listed(practice) == []


def test_three_rules_about_one_creatinine_make_one_card_with_each_step_once(practice):
    practice.bundle(
        patient(age=60),
        prescription("lisinopril 20 mg", days=12),
        observation("creatinine", 1.0, days=30),
        observation("creatinine", 2.2),
    )
    assert listed(practice) == ["p1"]
    found = card(practice)
    assert len(found.findings) >= 3
    assert [step.verb for step in found.steps].count(Verb.CALL) == 1
    assert [step.text for step in found.steps].count("Hold lisinopril") == 1


def test_stale_data_is_never_no_action(practice, clock):
    practice.bundle(patient(age=9))
    assert card(practice).outcome == "no_action"
    clock.advance(days=8)
    assert card(practice).outcome == "incomplete"


def test_an_open_order_makes_a_finding_wait_until_it_is_due(practice, clock):
    orders = [fhir.order("loinc:4548-4", days=10), fhir.order("snomed:73761001", days=10)]
    practice.bundle(patient(age=60), condition(DIABETES), *orders)
    assert not {"dm-a1c-overdue", "prev-colorectal"} & open_findings(practice).keys()
    assert all(each.why.startswith("Waiting for") for each in card(practice).set_aside)
    clock.advance(days=51)
    assert {"dm-a1c-overdue", "prev-colorectal"} <= open_findings(practice).keys()


@pytest.mark.parametrize(
    ("ordered", "drawn", "waits"),
    [("", "", False), ("T08:00:00Z", "T09:00:00Z", False), ("T10:00:00Z", "T09:00:00Z", True)],
)
def test_a_value_does_not_wait_for_the_order_that_gave_it(practice, ordered, drawn, waits):
    order = fhir.order("loinc:51990-0") | {"authoredOn": fhir.ago(1) + ordered}
    value = observation("potassium", 5.8) | {"effectiveDateTime": fhir.ago(1) + drawn}
    practice.bundle(patient(), order, value)
    assert listed(practice) == ([] if waits else ["p1"])


def test_nothing_makes_a_critical_value_or_a_harmful_drug_wait(practice):
    in_hand = [
        *(
            fhir.order(code, days=0)
            for code in ("loinc:51990-0", "snomed:29303009", "loinc:57021-8")
        ),
        fhir.appointment(in_days=1, created=fhir.ago(0)),
    ]
    drugs = [prescription("warfarin", 1), prescription("naproxen", 1)]
    practice.bundle(patient(), observation("potassium", 6.3), *drugs, *in_hand)
    assert {"crit-potassium-high", BLEEDING} <= open_findings(practice).keys()


def test_a_booked_visit_makes_a_soon_finding_wait_until_the_visit_has_passed(practice, clock):
    practice.bundle(patient(), observation("ldl", 220), fhir.appointment(in_days=5))
    assert listed(practice) == []
    clock.advance(days=6)
    assert listed(practice) == ["p1"]


def test_an_approved_test_that_never_comes_back_is_chased_and_a_result_closes_it(practice, clock):
    practice.bundle(patient(), observation("potassium", 5.8))
    deciding.approve(practice.workspace, deciding.draft(practice.workspace, card(practice).id))
    assert listed(practice) == []
    clock.advance(days=7)
    assert open_findings(practice)["fu-order-not-done/basic_metabolic_panel"].tier is Tier.URGENT
    practice.lines(observation("potassium", 4.6, days=-6))
    assert listed(practice) == []


def test_preferences_route_and_word_the_steps_but_not_the_card(practice):
    practice.bundle(patient(age=60))
    before = card(practice)
    chosen = Preferences({Verb.TEST: Role.CLINICIAN}, "Hello.", "Dr. Test")
    preferences.save(practice.workspace, chosen)
    steps = deciding.draft(practice.workspace, before.id).steps
    assert {step.owner for step in steps if step.verb is Verb.TEST} == {Role.CLINICIAN}
    (message,) = [step.detail for step in steps if step.verb is Verb.TELL]
    assert message.startswith("Hello. ") and message.endswith(" Dr. Test")
    assert card(practice).id == before.id


def test_an_unrelated_fact_keeps_the_card_and_a_related_one_supersedes_it(practice):
    practice.bundle(patient(), observation("potassium", 6.3, days=2))
    first = card(practice).id
    practice.lines(observation("height", 180))
    assert card(practice).id == first
    practice.lines(observation("potassium", 6.5))
    with pytest.raises(Refused, match="out of date"):
        deciding.draft(practice.workspace, first)


def test_a_card_cannot_be_decided_twice_but_can_be_after_an_undo(practice):
    practice.bundle(patient(), observation("potassium", 6.3))
    approval = deciding.draft(practice.workspace, card(practice).id)
    deciding.approve(practice.workspace, approval)
    with pytest.raises(Refused, match="already been decided"):
        deciding.approve(practice.workspace, approval)
    deciding.undo(practice.workspace, approval.card.id)
    assert card(practice).id == approval.card.id


def test_a_card_that_nobody_has_reviewed_lately_has_expired(practice, clock):
    practice.bundle(patient(), observation("potassium", 6.3))
    id = card(practice).id
    clock.advance(days=2)
    with pytest.raises(Refused, match="expired"):
        deciding.draft(practice.workspace, id)


def test_an_unchanged_panel_scores_nobody(practice):
    practice.bundle(patient(), observation("potassium", 6.3))
    practice.bundle(patient("p2"))
    assert reviewing.review(practice.workspace).scored == 2
    assert reviewing.review(practice.workspace).scored == 0
    practice.lines(observation("potassium", 4.3, days=0))
    assert reviewing.review(practice.workspace).scored == 1


def test_a_worse_value_returns_despite_open_orders_and_makes_no_second_referral(practice, clock):
    before = observation("hemoglobin", 13.5, days=200), observation("ferritin", 9)
    practice.bundle(patient(age=70), *before, observation("hemoglobin", 9.5))
    first = card(practice)
    assert Verb.REFER in [step.verb for step in first.steps]
    deciding.approve(practice.workspace, deciding.draft(practice.workspace, first.id))
    clock.advance(days=3)
    practice.lines(observation("hemoglobin", 8.4, days=-2))
    again = card(practice)
    assert again.findings[0].returned and Verb.REFER not in [step.verb for step in again.steps]
    assert any(step.text.startswith("Follow up the referral for gastro") for step in again.steps)
