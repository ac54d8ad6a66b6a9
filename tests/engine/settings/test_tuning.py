import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.findings.rulebook import RuleBook
from engine.settings import Settings, limits, tuning
from engine.settings.tuning import BadSetting
from tests.support.charts import CRITICAL, ROUTINE, SOON, URGENT, drug, lab, review

SETTINGS = tuning.catalogue()
NUMBERS = [each for each in SETTINGS.values() if each.name != "tier"]
WEIGHTS = [key for key in SETTINGS if key.startswith("weights.")]


def book(wanted):
    return RuleBook(tuning.amended(Settings(), wanted))


def tiers(rule, wanted, *items):
    verdicts = review(*items, book=book(wanted)).verdicts
    return [finding.tier for each in verdicts if each.rule == rule for finding in each.findings]


def test_every_default_is_allowed_and_leaves_no_trace():
    spelled = {key: tuning.spell(each.default) for key, each in SETTINGS.items()}
    assert tuning.amended(Settings(), spelled) == Settings()


def test_limits_name_only_real_settings():
    assert {*limits.RANGES, *limits.FOLLOWS.values()} <= SETTINGS.keys()


def test_every_critical_limit_has_a_range_of_its_own():
    critical = {each.key for each in NUMBERS if each.rule and each.rule.tier is CRITICAL}
    assert critical - limits.RANGES.keys() == set()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        *(
            ("crit-inr.limit", bad, "from 4 to 6")
            for bad in ("nan", "inf", "-5", "", "x", 20, True)
        ),
        ("prev-breast.every_months", "97", "from 6 to 96"),
        ("prev-breast.every_months", "12.5", "whole number"),
        ("prev-breast.from_age", "80", "cannot be above"),
        ("prev-vax-influenza.first_month", "13", "from 1 to 12"),
        ("prev-breast.tier", "critical", "routine, soon or urgent"),
        ("crit-inr.tier", "soon", "cannot be turned down"),
        ("kid-hyperkalemia.critical", "5.8", "follows crit-potassium-high.limit"),
        ("weights.severty", "1", "Did you mean weights.severity"),
    ],
)
def test_a_bad_setting_is_refused_with_what_would_do(key, value, message):
    with pytest.raises(BadSetting, match=message):
        tuning.amended(Settings(), {key: value})


def test_weights_cannot_all_be_zero():
    with pytest.raises(BadSetting, match="At least one"):
        tuning.amended(Settings(), dict.fromkeys(WEIGHTS, 0))


@given(st.lists(st.integers(0, 100), min_size=5, max_size=5).filter(any))
def test_the_score_is_out_of_100_whatever_the_weights(weights):
    tuned = book(dict(zip(WEIGHTS, weights, strict=True)))
    score = review(lab("potassium", 4, ago=90), lab("potassium", 7.5), book=tuned).outcome.score
    assert 0 <= score.total <= 100
    assert sum(factor.most for factor in score.factors) == pytest.approx(100, abs=0.3)


def test_a_threshold_moves_the_rule_and_its_description():
    rule, items = "med-metformin-egfr-30", (drug("metformin 500 mg"), lab("egfr", 33))
    wanted = {f"{rule}.egfr_below": "35"}
    assert (tiers(rule, {}, *items), tiers(rule, wanted, *items)) == ([], [URGENT])
    assert "below 35" in book(wanted).rules[rule].logic


@pytest.mark.parametrize(
    ("tier", "egfr", "expected"),
    [
        ("routine", 40, ROUTINE),
        ("routine", 25, SOON),
        ("urgent", 40, URGENT),
        ("urgent", 25, URGENT),
    ],
)
def test_a_tier_moves_every_finding_by_the_same_step(tier, egfr, expected):
    items = drug("naproxen 500 mg", ago=20), lab("egfr", egfr)
    assert tiers("med-nsaid-ckd", {"med-nsaid-ckd.tier": tier}, *items) == [expected]


def test_what_a_rule_finds_critical_stays_critical():
    rule, daily = "med-methotrexate-danger", drug("methotrexate 2.5 mg", "1 tablet daily", ago=3)
    assert tiers(rule, {f"{rule}.tier": "routine"}, daily) == [CRITICAL]


@pytest.mark.parametrize(
    ("key", "analyte", "values"),
    [
        ("crit-potassium-high.limit", "potassium", [5.6, 6, 6.2, 6.5]),
        ("crit-potassium-low.below", "potassium", [2.9, 3, 3.2]),
        ("crit-sodium.below", "sodium", [124, 125, 129]),
        ("crit-sodium.high", "sodium", [150, 154, 155]),
        ("crit-calcium.high", "calcium", [12, 13, 13.5, 14]),
        ("crit-platelets.low", "platelets", [10, 15, 20, 45]),
        ("crit-hemoglobin.limit", "hemoglobin", [6, 6.5, 7, 7.5]),
        ("crit-glucose-high.above", "glucose", [350, 400, 401]),
    ],
)
def test_no_result_falls_between_a_critical_rule_and_its_milder_one(key, analyte, values):
    for limit in (SETTINGS[key].least, SETTINGS[key].most):
        for value in values:
            assert review(lab(analyte, value), book=book({key: limit})).outcome.tier >= SOON
