"""Results that are dated in the future."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from engine.cards.memory import Choice, Ruling
from engine.cards.outcomes import NoAction
from engine.findings.verdicts import Status
from engine.views import plots
from tests.support.charts import AS_OF, CRITICAL, TODAY, lab, person, report, review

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
    verdicts = review(lab("potassium", 4.2), lab("potassium", 4, -9), as_of=NOW).verdicts
    (verdict,) = (each for each in verdicts if each.rule == HIGH)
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
