"""The American Heart Association's PREVENT equations: the base model, over 10 years.

The coefficients are those of Khan and others (Circulation, 2024), as tabulated by the R package
PooledCohort (github.com/bcjaeger/PooledCohort, MIT license).
"""

from enum import IntEnum
from math import exp

from msgspec import Struct

from engine.calculators import within
from engine.findings.verdicts import Unknown


class Event(IntEnum):
    """What is predicted, in the order of the coefficients' columns."""

    TOTAL_CVD = 0
    ASCVD = 1
    HEART_FAILURE = 2
    CORONARY_DISEASE = 3
    STROKE = 4


class RiskFactors(Struct, frozen=True, kw_only=True):
    """Of someone without cardiovascular disease. Cholesterol is in mg/dL."""

    female: bool
    age: float
    total_cholesterol: float
    hdl: float
    systolic: float
    egfr: float
    diabetes: bool
    smoker: bool
    treated_pressure: bool
    statin: bool
    # Only the heart failure equation uses it.
    bmi: float | None = None


_MMOL_PER_MG_DL = 0.02586

_WOMEN = {
    "age": (0.7939329, 0.719883, 0.8998235, 0.7587146, 0.6907849),
    "non_hdl": (0.0305239, 0.1176967, 0, 0.1810949, 0.0534279),
    "hdl": (-0.1606857, -0.151185, 0, -0.2014507, -0.1055109),
    "low_systolic": (-0.2394003, -0.0835358, -0.4559771, -0.0881827, -0.113078),
    "systolic": (0.3600781, 0.3592852, 0.3576505, 0.3547731, 0.3665217),
    "diabetes": (0.8667604, 0.8348585, 1.038346, 0.9045358, 0.8013721),
    "smoker": (0.5360739, 0.4831078, 0.583916, 0.5410917, 0.4187039),
    "low_bmi": (0, 0, -0.0072294, 0, 0),
    "high_bmi": (0, 0, 0.2997706, 0, 0),
    "low_egfr": (0.6045917, 0.4864619, 0.7451638, 0.5198725, 0.4539767),
    "high_egfr": (0.0433769, 0.0397779, 0.0557087, 0.0325935, 0.0515087),
    "treated": (0.3151672, 0.2265309, 0.3534442, 0.2010642, 0.2494624),
    "statin": (-0.1477655, -0.0592374, 0, -0.036195, -0.0798829),
    "treated_systolic": (-0.0663612, -0.0395762, -0.0981511, -0.0891238, -0.0079039),
    "statin_non_hdl": (0.1197879, 0.0844423, 0, 0.0750716, 0.0833101),
    "age_non_hdl": (-0.0819715, -0.0567839, 0, -0.0683256, -0.0409242),
    "age_hdl": (0.0306769, 0.0325692, 0, 0.0484755, 0.016994),
    "age_systolic": (-0.0946348, -0.1035985, -0.0946663, -0.0898086, -0.1191213),
    "age_diabetes": (-0.27057, -0.2417542, -0.3581041, -0.2569041, -0.2480549),
    "age_smoker": (-0.078715, -0.0791142, -0.1159453, -0.0786607, -0.0998063),
    "age_high_bmi": (0, 0, -0.003878, 0, 0),
    "age_low_egfr": (-0.1637806, -0.1671492, -0.1884289, -0.1597513, -0.1759075),
    "constant": (-3.307728, -3.819975, -4.310409, -4.608751, -4.409199),
}

_MEN = {
    "age": (0.7688528, 0.7099847, 0.8972642, 0.7423283, 0.722513),
    "non_hdl": (0.0736174, 0.1658663, 0, 0.2572109, 0.0263348),
    "hdl": (-0.0954431, -0.1144285, 0, -0.1820374, -0.0248959),
    "low_systolic": (-0.4347345, -0.2837212, -0.6811466, -0.3174515, -0.268104),
    "systolic": (0.3362658, 0.3239977, 0.3634461, 0.312778, 0.3474634),
    "diabetes": (0.7692857, 0.7189597, 0.923776, 0.7485249, 0.684699),
    "smoker": (0.4386871, 0.3956973, 0.5023736, 0.3912047, 0.3874844),
    "low_bmi": (0, 0, -0.0485841, 0, 0),
    "high_bmi": (0, 0, 0.3726929, 0, 0),
    "low_egfr": (0.5378979, 0.3690075, 0.6926917, 0.376487, 0.3877827),
    "high_egfr": (0.0164827, 0.0203619, 0.0251827, 0.0193687, 0.0201965),
    "treated": (0.288879, 0.2036522, 0.2980922, 0.1588199, 0.232963),
    "statin": (-0.1337349, -0.0865581, 0, -0.0494555, -0.1178935),
    "treated_systolic": (-0.0475924, -0.0322916, -0.0497731, -0.0577851, 0.0120926),
    "statin_non_hdl": (0.150273, 0.114563, 0, 0.0809765, 0.155739),
    "age_non_hdl": (-0.0517874, -0.0300005, 0, -0.0517872, 0.0141928),
    "age_hdl": (0.0191169, 0.0232747, 0, 0.0489033, -0.0111745),
    "age_systolic": (-0.1049477, -0.0927024, -0.1289201, -0.0850404, -0.1155391),
    "age_diabetes": (-0.2251948, -0.2018525, -0.3040924, -0.2107552, -0.2123743),
    "age_smoker": (-0.0895067, -0.0970527, -0.1401688, -0.1206397, -0.0824133),
    "age_high_bmi": (0, 0, 0.0068126, 0, 0),
    "age_low_egfr": (-0.1543702, -0.1217081, -0.1797778, -0.07795, -0.180789),
    "constant": (-3.031168, -3.500655, -3.946391, -4.156753, -4.20881),
}


def prevent(event: Event, person: RiskFactors) -> float:
    """The percent risk of the event in the next 10 years."""
    coefficients = _WOMEN if person.female else _MEN
    terms = _terms(person)
    if event is Event.HEART_FAILURE:
        terms |= _bmi_terms(person.bmi, terms["age"])
    log_odds = sum(coefficients[name][event] * value for name, value in terms.items())
    return 100 / (1 + exp(-log_odds))


def _terms(person: RiskFactors) -> dict[str, float]:
    total = within("total cholesterol", person.total_cholesterol, 130, 320) * _MMOL_PER_MG_DL
    hdl_mmol = within("HDL", person.hdl, 20, 100) * _MMOL_PER_MG_DL
    pressure = within("systolic pressure", person.systolic, 90, 200)
    egfr = within("eGFR", person.egfr, 15, 140)
    age = (within("age", person.age, 30, 79) - 55) / 10
    non_hdl = total - hdl_mmol - 3.5
    hdl = (hdl_mmol - 1.3) / 0.3
    systolic = (max(pressure, 110) - 130) / 20
    low_egfr = (min(egfr, 60) - 60) / -15
    return {
        "age": age,
        "non_hdl": non_hdl,
        "hdl": hdl,
        "low_systolic": (min(pressure, 110) - 110) / 20,
        "systolic": systolic,
        "diabetes": person.diabetes,
        "smoker": person.smoker,
        "low_egfr": low_egfr,
        "high_egfr": (max(egfr, 60) - 90) / -15,
        "treated": person.treated_pressure,
        "statin": person.statin,
        "treated_systolic": person.treated_pressure * systolic,
        "statin_non_hdl": person.statin * non_hdl,
        "age_non_hdl": age * non_hdl,
        "age_hdl": age * hdl,
        "age_systolic": age * systolic,
        "age_diabetes": age * person.diabetes,
        "age_smoker": age * person.smoker,
        "age_low_egfr": age * low_egfr,
        "constant": 1,
    }


def _bmi_terms(bmi: float | None, age: float) -> dict[str, float]:
    if bmi is None:
        raise Unknown("The risk of heart failure needs a BMI")
    high = (max(within("BMI", bmi, 18.5, 40), 30) - 30) / 5
    return {"low_bmi": (min(bmi, 30) - 25) / 5, "high_bmi": high, "age_high_bmi": age * high}
