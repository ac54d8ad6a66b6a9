"""Results, diagnoses and prescriptions that are dated in the future."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from engine.cards.memory import Choice, Ruling
from engine.cards.outcomes import NoAction
from engine.findings.verdicts import Status
from engine.views import plots
from tests.support.charts import (
    AS_OF,
    CRITICAL,
    SOON,
    TODAY,
    allergy,
    diagnosis,
    drug,
    lab,
    person,
    report,
    review,
    when,
)

NOW, HIGH = replace(AS_OF, is_now=True), "crit-potassium-high"


def alarms(*items, **options):
    outcome = review(*items, **{"as_of": NOW} | options).outcome
    return [each for each in getattr(outcome, "findings", ()) if each.rule == HIGH]


@pytest.mark.parametrize("ahead", [2, 30, 13_000])
@pytest.mark.parametrize("earlier", [[], [lab("potassium", 4.1), lab("potassium", 4.2, 90)]])
def test_a_critical_value_raises_its_card_and_says_what_is_wrong_with_its_date(ahead, earlier):
    found = review(earlier, lab("potassium", 6.8, -ahead), as_of=NOW)
    first = found.outcome.findings[0]
    assert (first.rule, found.outcome.tier) == (HIGH, CRITICAL)
    assert "in the future" in first.caveats[0]
    assert plots.for_findings(found.snapshot, [first]) == []


def test_a_normal_value_ends_no_alarm_and_clears_no_check():
    assert alarms(lab("potassium", 6.8), lab("potassium", 4, -9))
    verdict = verdict_of(HIGH, review(lab("potassium", 4.2), lab("potassium", 4, -9), as_of=NOW))
    assert verdict.status is Status.UNKNOWN and "in the future" in verdict.reason


def test_one_that_no_rule_reads_leaves_the_record_incomplete():
    outcome = review(person(9), report("Chest X-ray", -9), as_of=NOW).outcome
    assert isinstance(outcome, NoAction) and "in the future" in outcome.missing[0]


def test_a_pinned_review_knows_nothing_of_it():
    known = lab("potassium", 4.1)
    assert review(known, lab("potassium", 6.8, -9)).outcome == review(known).outcome


def test_a_decision_on_it_lasts_past_its_day_and_hides_no_other_value():
    typo = lab("potassium", 6.8, -9)
    (alarm,) = alarms(typo)
    rulings = [Ruling.on(alarm, Choice.APPROVE, "Dr. A", TODAY, TODAY + timedelta(1), None)]
    later = replace(NOW, day=TODAY + timedelta(10))
    assert not alarms(typo, rulings=rulings)
    assert not alarms(typo, rulings=rulings, as_of=later)
    for ago in (0, 1):
        assert alarms(typo, lab("potassium", 6.6, ago), rulings=rulings)


def verdict_of(rule, found):
    return next(each for each in found.verdicts if each.rule == rule)


@pytest.mark.parametrize(
    "items",
    [
        [lab("egfr", 22, 30), drug("metformin 500 mg", ago=-5)],
        [drug("warfarin"), drug("naproxen 500 mg", ago=-5)],
        [allergy("penicillin"), drug("amoxicillin 500 mg", ago=-400)],
        [person(30, "female"), drug("lisinopril"), diagnosis("icd10:Z33.1", -5)],
    ],
    ids=["kidneys", "interaction", "allergy", "pregnancy"],
)
def test_a_hazard_is_raised_before_its_day_unless_the_review_is_pinned(items):
    first = review(*items, as_of=NOW).outcome.findings[0]
    assert first.tier >= SOON and "in the future" in first.caveats[0]
    assert review(*items).outcome == review(*items[:-1]).outcome


def test_a_planned_start_is_neither_proposed_again_nor_taken_as_done():
    found = review(lab("ldl", 220), drug("atorvastatin 80 mg", ago=-5), as_of=NOW)
    assert not any("statin" in step.text for step in found.outcome.steps)
    assert any("starts on 6 Dec 2026" in each.reason for each in found.verdicts)
    assert any("starts on 6 Dec 2026" in each for each in found.outcome.missing)


def test_a_planned_drug_joins_the_plan_for_an_alarm_without_saying_it_twice():
    card = review(lab("potassium", 6.5), drug("spironolactone", ago=-3), as_of=NOW).outcome
    assert [each.echo for each in card.findings] == [False, True]
    assert "Hold spironolactone" in [step.text for step in card.steps]


def test_a_postdated_renewal_or_a_canceled_start_changes_nothing():
    known = [lab("egfr", 22), drug("metformin 500 mg")]
    later = [drug("metformin 500 mg", ago=-20), drug("naproxen", ago=-3, active=False)]
    assert review(known, later, as_of=NOW).outcome == review(known, as_of=NOW).outcome


def test_a_diagnosis_clears_no_check_and_ends_no_care():
    found = review(diagnosis("icd10:I50.9", -9), as_of=NOW)
    assert verdict_of("cv-hf-sglt2", found).status is Status.UNKNOWN
    assert alarms(lab("potassium", 6.8), diagnosis("hospice care", -9))


def test_an_allergy_counts_whatever_its_date():
    typo = replace(allergy("penicillin"), when=when(-400))
    first = review(typo, drug("amoxicillin 500 mg", ago=1), as_of=NOW).outcome.findings[0]
    assert first.rule == "med-allergy-conflict"
