"""What must hold for any chart at all."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.cards.outcomes import DecisionCandidate
from engine.chart import KINDS
from engine.findings.rule import FAULTY, Aim
from engine.findings.rulebook import all_rules
from engine.findings.steps import DOWN, Verb
from engine.findings.verdicts import Finding, Status, Tier
from engine.terminology import CODE, DRUG, LAB
from engine.terminology.drugs import allergens
from tests.support import charts
from tests.support.charts import BOOK, TODAY, allergy, diagnosis, drug, lab, person, review

CONDITIONS = "E11.9 E10.9 I10 I50.22 I48.91 I25.2 N18.31 N18.4 J45.909 Z34.01 Z95.2 Z95.5 K25.4"
CONDITIONS += " F17.210 G30.9 I63.9 T78.3XXA K70.31 G47.33"
DRUG_NAMES = """
    metformin glipizide lisinopril losartan spironolactone furosemide hydrochlorothiazide
    amlodipine diltiazem metoprolol propranolol simvastatin atorvastatin warfarin apixaban
    aspirin clopidogrel naproxen lithium clarithromycin itraconazole trimethoprim digoxin
    oxycodone lorazepam sertraline amiodarone empagliflozin pioglitazone sildenafil methotrexate
"""
DRUGS = DRUG_NAMES.split()
RANGES = {
    "potassium": (2.8, 6.4),
    "creatinine": (0.6, 3.5),
    "a1c": (5, 12),
    "uacr": (5, 600),
    "ldl": (60, 230),
    "systolic": (85, 195),
    "diastolic": (60, 115),
    "hemoglobin": (7, 15),
    "ejection_fraction": (20, 60),
    "heart_rate": (45, 135),
    "triglycerides": (80, 1100),
}
ALLERGIES = ["lisinopril", "statins", "aspirin", "apixaban", "empagliflozin", "metoprolol", "sulfa"]


def invented(seed):
    """A sick and carelessly treated patient, who sets off many rules at once."""
    dice = random.Random(seed)

    def ago():
        return dice.choice([1, 3, 10, 25, 60, 100, 200, 500])

    return [
        person(dice.randint(25, 90), dice.choice(["male", "female"])),
        *(
            diagnosis(f"icd10:{c}", 5 * ago())
            for c in dice.sample(CONDITIONS.split(), dice.randint(1, 5))
        ),
        *(
            drug(f"{name} {dice.choice([5, 20, 40])} mg tablet", "1 tab daily", ago())
            for name in dice.sample(DRUGS, dice.randint(0, 5))
        ),
        *(
            lab(name, round(dice.uniform(*RANGES[name]), 1), ago())
            for name in dice.choices(list(RANGES), k=dice.randint(3, 14))
        ),
        *map(allergy, dice.sample(ALLERGIES, dice.randint(0, 2))),
    ]


seeds = st.integers(0, 10**9)


@settings(max_examples=120)
@given(seeds)
def test_no_card_proposes_an_allergen_or_a_drug_that_the_safety_rules_would_flag(seed):
    check_proposals(seed)


@pytest.mark.slow
def test_nor_does_any_of_three_thousand_more():
    for seed in range(3000):
        check_proposals(seed)


def check_proposals(seed):
    items = invented(seed)
    card = review(*items).outcome
    if not isinstance(card, DecisionCandidate):
        return
    allergic = {
        name for each in items if hasattr(each, "reactions") for name in allergens(each.what)
    }
    # A tapered drug that is being replaced counts as gone, as a stopped one does.
    ended = {
        name for step in card.steps if step.verb in DOWN - {Verb.HOLD} for name in step.targets
    }
    kept = [each for each in items if str(each.what).split()[0] not in ended]
    for name in {name for step in card.steps if step.verb is Verb.START for name in step.targets}:
        assert DRUG[name].ingredients.isdisjoint(allergic)
        trial = review(*kept, drug(DRUG[name].name, ago=0))
        flags = [
            finding.headline
            for verdict in trial.verdicts
            if BOOK.rules[verdict.rule].aim is Aim.CONTRAINDICATION
            for finding in verdict.findings
            if any(each.source == f"Prescription/{len(kept)}" for each in finding.evidence)
        ]
        assert not flags, name


@settings(max_examples=200)
@given(seeds)
def test_no_card_both_gives_and_takes_away_one_drug_or_repeats_a_step(seed):
    card = review(*invented(seed)).outcome
    steps = card.steps if isinstance(card, DecisionCandidate) else ()
    more = {name for s in steps if s.verb in (Verb.START, Verb.RAISE) for name in s.targets}
    less = [name for s in steps if s.verb in DOWN for name in s.targets]
    assert more.isdisjoint(less)
    assert len(less) == len(set(less)) and len(steps) == len(set(steps))


@given(seeds)
def test_a_critical_or_urgent_finding_always_reaches_the_card(seed):
    found = review(*invented(seed))
    pressing = {f.key for v in found.verdicts for f in v.findings if f.tier >= Tier.URGENT}
    assert pressing <= {finding.key for finding in getattr(found.outcome, "findings", ())}


@given(seeds, st.sampled_from(sorted(KINDS.keys() - {"Patient"})))
def test_damage_never_clears_a_rule_or_hides_a_critical_value(seed, kind):
    whole, damaged = review(*invented(seed)), review(*invented(seed), damaged=[kind])
    assert damaged.outcome.outcome != "no_action"
    for before, after in zip(whole.verdicts, damaged.verdicts, strict=True):
        assert after.status in (before.status, Status.UNKNOWN)
        if any(finding.tier is Tier.CRITICAL for finding in before.findings):
            assert after.status is Status.FIRED


odd_dates = st.sampled_from([None, -30, 0, 1, 20, 400, 40_000])
odd_facts = st.one_of(
    st.builds(
        lab,
        st.sampled_from([each.key for each in LAB]),
        st.sampled_from([None, 0, 0.3, 1, 5, 60, 140, 900, 1e9, -1, "<1", ">60", "<=5"]),
        odd_dates,
    ),
    st.builds(diagnosis, st.sampled_from([each.own_code for each in CODE]), odd_dates),
    st.builds(charts.procedure, st.sampled_from([each.own_code for each in CODE]), odd_dates),
    st.builds(drug, st.sampled_from(DRUGS), st.sampled_from(["", "0 tabs", "prn"]), odd_dates),
    st.builds(charts.visit, odd_dates, st.sampled_from(["office", "inpatient"]), odd_dates),
    st.builds(person, st.sampled_from([None, 0, 17, 120]), st.sampled_from(["unknown", "female"])),
)


@settings(max_examples=200)
@given(seeds, st.lists(odd_facts, max_size=12))
def test_no_rule_breaks_on_a_strange_chart_and_all_evidence_is_in_it(seed, strange):
    found = review(*invented(seed), *strange)
    chart = found.snapshot.chart
    sources = {fact.source for fact in (chart.patient, *chart.facts)}
    for verdict in found.verdicts:
        assert FAULTY not in verdict.reason
        assert verdict.reason or verdict.status is Status.CLEAR
        assert {each.source for each in verdict.evidence} <= sources
    assert 0 <= getattr(getattr(found.outcome, "score", None), "total", 0) <= 100


def test_a_finding_cannot_exist_without_evidence():
    with pytest.raises(ValueError, match="needs evidence"):
        Finding("rule", Tier.SOON, "Headline", "Why", (), (), TODAY, 0.5)


def test_every_rule_explains_itself():
    assert len(all_rules()) == 126
    for rule in all_rules():
        assert rule.title and rule.why and rule.logic and rule.source.name, rule.id
