import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.calculators import OutOfRange
from engine.calculators.cardiovascular import cha2ds2_vasc
from engine.calculators.prevent import Event, RiskFactors, prevent
from engine.findings.verdicts import Unknown

# The worked example of Khan and others (2024), with the risks that the tests of the R package
# PooledCohort expect for it.
EXAMPLE = RiskFactors(
    female=True,
    age=50,
    total_cholesterol=200,
    hdl=45,
    systolic=160,
    egfr=90,
    diabetes=True,
    smoker=False,
    treated_pressure=True,
    statin=False,
    bmi=35,
)
PUBLISHED = {
    Event.TOTAL_CVD: (14.68, 16.32),
    Event.ASCVD: (9.20, 10.19),
    Event.HEART_FAILURE: (8.06, 10.59),
    Event.CORONARY_DISEASE: (4.41, 5.57),
    Event.STROKE: (5.40, 5.21),
}


def for_both_sexes(event, person):
    return tuple(round(prevent(event, replace(person, female=f)), 2) for f in (True, False))


@pytest.mark.parametrize("event", Event)
def test_prevent_gives_the_published_risks(event):
    assert for_both_sexes(event, EXAMPLE) == PUBLISHED[event]


def test_prevent_terms_that_the_example_leaves_at_zero():
    """Worked out from the same coefficients, so they guard only against change."""
    person = RiskFactors(
        female=True,
        age=72,
        total_cholesterol=180,
        hdl=38,
        systolic=105,
        egfr=42,
        diabetes=False,
        smoker=True,
        treated_pressure=False,
        statin=True,
    )
    assert for_both_sexes(Event.TOTAL_CVD, person) == (22.30, 23.74)
    assert for_both_sexes(Event.ASCVD, person) == (11.64, 13.11)


@pytest.mark.parametrize(
    "name, low, high",
    [
        ("age", 30, 79),
        ("total_cholesterol", 130, 320),
        ("hdl", 20, 100),
        ("systolic", 90, 200),
        ("egfr", 15, 140),
        ("bmi", 18.5, 40),
    ],
)
def test_prevent_refuses_rather_than_clamps(name, low, high):
    for value in (low, high):
        assert 0 < prevent(Event.HEART_FAILURE, replace(EXAMPLE, **{name: value})) < 100
    for value in (low - 0.1, high + 0.1, float("nan")):
        with pytest.raises(OutOfRange):
            prevent(Event.HEART_FAILURE, replace(EXAMPLE, **{name: value}))


def test_only_heart_failure_needs_a_bmi():
    assert for_both_sexes(Event.ASCVD, replace(EXAMPLE, bmi=55)) == PUBLISHED[Event.ASCVD]
    with pytest.raises(Unknown, match="BMI"):
        prevent(Event.HEART_FAILURE, replace(EXAMPLE, bmi=None))


@given(st.sampled_from(Event), st.integers(30, 79), st.booleans())
def test_smoking_always_adds_risk(event, age, female):
    person = replace(EXAMPLE, age=age, female=female)
    assert prevent(event, replace(person, smoker=True)) > prevent(event, person)


def test_cha2ds2_vasc():
    assert cha2ds2_vasc(62, female=False, stroke=True) == 2  # From MedCalc-Bench.
    assert [cha2ds2_vasc(age, female=True) for age in (64, 65, 74, 75)] == [1, 2, 2, 3]
    everything = ("heart_failure", "hypertension", "diabetes", "vascular_disease", "stroke")
    assert cha2ds2_vasc(80, female=True, **dict.fromkeys(everything, True)) == 9
    with pytest.raises(OutOfRange):
        cha2ds2_vasc(12, female=False)
