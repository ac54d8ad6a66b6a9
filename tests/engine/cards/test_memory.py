"""When a rejected finding comes back."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from engine.cards.memory import Choice, Reason, Ruling, recall
from tests.support.charts import (
    BOOK,
    TODAY,
    diagnosis,
    drug,
    lab,
    person,
    pressure,
    review,
    verdict,
)

NALOXONE, QID = "med-opioid-naloxone", "1 tab four times daily"
OXYCODONE = drug("oxycodone 20 mg tablet", QID)


def is_back(then, now):
    ruling = Ruling.on(then, Choice.REJECT, "Dr. A", TODAY, TODAY + timedelta(9), Reason.DISAGREE)
    return bool(recall([now], [ruling], TODAY)[0])


def finding(rule, *items):
    (found,) = verdict(rule, *items).findings
    return found


@pytest.mark.parametrize(
    "rule, name, low, high, sig, rest",
    [
        (NALOXONE, "oxycodone", 20, 80, QID, []),
        (NALOXONE, "oxycodone", 5, 10, "", [diagnosis("icd10:G47.33")]),
        ("med-opioid-sedative", "oxycodone", 5, 10, QID, [drug("lorazepam")]),
        (
            "med-gabapentinoid-renal",
            "gabapentin",
            600,
            800,
            QID,
            [lab("creatinine", 2), lab("weight", 70)],
        ),
        ("med-metformin-egfr-45", "metformin", 750, 1000, "1 tab twice daily", [lab("egfr", 38)]),
        ("med-beers-avoid", "doxepin", 10, 25, "1 tab nightly", [person(80)]),
    ],
)
def test_only_a_higher_dose_brings_it_back(rule, name, low, high, sig, rest):
    less, more = (finding(rule, drug(f"{name} {mg} mg tablet", sig), rest) for mg in (low, high))
    assert is_back(less, more)
    assert not is_back(less, less)
    assert not is_back(more, less)


def test_a_second_opioid_is_a_higher_dose():
    both = finding(NALOXONE, OXYCODONE, drug("morphine 15 mg tablet", QID))
    assert is_back(finding(NALOXONE, OXYCODONE), both)


def test_a_stronger_tablet_taken_less_often_is_not():
    same = finding(NALOXONE, drug("oxycodone 40 mg tablet", "1 tab twice daily"))
    assert not is_back(finding(NALOXONE, OXYCODONE), same)


@pytest.mark.parametrize("rise, expected", [(0.09, False), (0.1, True), (-0.2, False)])
def test_with_no_value_to_compare_severity_decides(rise, expected):
    then = finding(NALOXONE, OXYCODONE)
    assert is_back(then, replace(then, severity=then.severity + rise)) is expected


def still_open(*items, rulings=()):
    outcome = review(*items, rulings=rulings).outcome
    return {each.rule for each in (*outcome.findings, *outcome.also_due)}


def decided(choice, rule, *items):
    return [Ruling.on(finding(rule, *items), choice, "Dr. A", TODAY, TODAY + timedelta(9), None)]


SEVERE = [*pressure(170, 98, 60), *pressure(192, 104)]
TREATED = [diagnosis("icd10:I10"), drug("amlodipine 5 mg tablet")]
DIABETES = [diagnosis("icd10:E11.9"), drug("metformin 500 mg tablet")]


@pytest.mark.parametrize("choice", Choice)
@pytest.mark.parametrize(
    "graver, milder, items",
    [
        ("cv-bp-severe", "cv-bp-uncontrolled", SEVERE + TREATED),
        ("cv-bp-severe", "cv-bp-uncontrolled", [*pressure(170, 124), *TREATED]),
        ("cv-bp-severe", "cv-bp-undiagnosed", SEVERE),
        ("dm-a1c-very-high", "dm-a1c-rising", [lab("a1c", 7, 150), lab("a1c", 11), *DIABETES]),
    ],
)
def test_a_milder_finding_stays_decided_with_the_graver_one(choice, graver, milder, items):
    before = still_open(items)
    assert {graver, milder} <= before
    assert before - still_open(items, rulings=decided(choice, graver, items)) == {graver, milder}


def test_the_milder_finding_returns_with_a_new_reading():
    rulings = decided(Choice.REJECT, "cv-bp-severe", SEVERE, TREATED)
    assert "cv-bp-uncontrolled" in still_open(
        SEVERE, TREATED, pressure(164, 96, 0), rulings=rulings
    )


def test_only_real_rules_are_subsumed():
    assert {id for rule in BOOK.rules.values() for id in rule.subsumes} <= BOOK.rules.keys()
