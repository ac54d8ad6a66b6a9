"""Screening and vaccines. `uptake` is the chance that each thing due was done."""

from datetime import date

from app.synthetic import codes
from app.synthetic.chart import Chart
from app.synthetic.record import YEAR

_DIABETES = (codes.TYPE_1_DIABETES, codes.TYPE_2_DIABETES)
_RAISES_RISK = (
    *_DIABETES,
    codes.ASTHMA,
    codes.CKD_3A,
    codes.CKD_3B,
    codes.CORONARY_DISEASE,
    codes.SYSTOLIC_HEART_FAILURE,
    codes.DIASTOLIC_HEART_FAILURE,
)


def prevent(chart: Chart, visit: int, uptake: float) -> None:
    """Everything is dated at the latest checkup, `visit`, or before it."""
    _ask(chart, visit, uptake)
    _tobacco(chart, visit, uptake)
    _screen(chart, visit, uptake)
    _vaccinate(chart, visit, uptake)


def seasonal_vaccines(chart: Chart, uptake: float) -> None:
    """Two autumns' flu shots and one's COVID-19 dose. Of this autumn, only those given so far."""
    today, dice, age = chart.today, chart.dice, chart.person.age
    opened = date(today.year - (today.month < 9), 9, 1)
    ago = (today - opened).days - dice.whole(0, 60)
    flu, covid = dice.chance(uptake), dice.chance(uptake * (0.9 if age >= 65 else 0.25))
    flu_vaccine = codes.HIGH_DOSE_FLU_VACCINE if age >= 65 else codes.FLU_VACCINE
    if flu and age >= 18 and dice.chance(0.95):
        chart.vaccinated(flu_vaccine, ago + 364)
    if ago < 1:
        return
    if flu:
        chart.vaccinated(flu_vaccine, ago)
    if covid and age >= 18:
        chart.vaccinated(codes.COVID_VACCINE, ago)


def _ask(chart: Chart, visit: int, uptake: float) -> None:
    dice = chart.dice
    if dice.chance(uptake):
        chart.measured(visit, phq2=dice.pick((0, 0, 0, 1, 2)), audit_c=dice.whole(0, 2))
        if chart.person.age >= 65:
            chart.answered(visit, codes.FALLS_SCREEN, codes.LOW_RISK, "survey")
    if chart.diagnosed(*_DIABETES):
        if dice.chance(uptake):
            for ago in _rounds(visit, YEAR):
                chart.underwent(ago, codes.FOOT_EXAM)
        if dice.chance(uptake * uptake):
            for ago in _rounds(_before(chart, visit, 150), YEAR):
                chart.underwent(ago, codes.RETINAL_EXAM)


def _tobacco(chart: Chart, visit: int, uptake: float) -> None:
    dice, age = chart.dice, chart.person.age
    smokes = dice.chance(0.12 if age < 65 else 0.07)
    smoked = smokes or dice.chance(age / 300)
    status = codes.SMOKER if smokes else codes.FORMER_SMOKER if smoked else codes.NEVER_SMOKED
    chart.answered(visit, codes.SMOKING_STATUS, status, "social-history")
    if smokes and dice.chance(uptake):
        chart.underwent(visit, codes.CESSATION_COUNSELING)
    if smoked and 50 <= age <= 80:
        chart.measured(visit, pack_years=dice.whole(20, 45) if smokes else dice.whole(3, 18))
        if smokes and dice.chance(uptake * uptake):
            chart.underwent(_before(chart, visit, 120), codes.LUNG_CT)
    if smoked and age >= 66 and not chart.person.female and dice.chance(uptake):
        chart.underwent(max(visit, (age - 65) * YEAR), codes.AORTIC_ULTRASOUND)


def _screen(chart: Chart, visit: int, uptake: float) -> None:
    dice, age = chart.dice, chart.person.age
    if age < 80 and dice.chance(uptake):
        ago = _before(chart, visit, min(age - 17, 6) * 300)
        chart.answered(ago, codes.HEPATITIS_C_TEST, codes.NEGATIVE, "laboratory")
        if age <= 65:
            chart.answered(ago, codes.HIV_TEST, codes.NEGATIVE, "laboratory")
    if 45 <= age <= 78 and dice.chance(uptake):
        if dice.chance(0.8):
            chart.underwent(_before(chart, visit, min(age - 44, 8) * 330), codes.COLONOSCOPY)
        else:
            for ago in _rounds(visit, YEAR):
                chart.answered(ago, codes.STOOL_TEST, codes.NEGATIVE, "laboratory")
    if chart.person.female:
        _screen_woman(chart, visit, uptake)


def _screen_woman(chart: Chart, visit: int, uptake: float) -> None:
    dice, age = chart.dice, chart.person.age
    if age <= 24 and dice.chance(uptake):
        chart.answered(visit, codes.CHLAMYDIA_TEST, codes.NEGATIVE, "laboratory")
    if 21 <= age <= 65 and dice.chance(uptake):
        conclusion = "Negative for intraepithelial lesion or malignancy"
        latest = _before(chart, visit, min(age - 20, 3) * 220)
        for ago in _rounds(latest, 3 * YEAR) if age >= 26 and latest < YEAR else [latest]:
            chart.report(
                ago, codes.PAP_TEST, conclusion=conclusion, conclusionCode=[codes.NEGATIVE]
            )
    if 40 <= age <= 74:
        if dice.chance(uptake):
            for ago in _rounds(_before(chart, visit, YEAR), 2 * YEAR):
                chart.underwent(ago, codes.MAMMOGRAM)
        elif visit < 45:
            chart.ordered(visit, codes.MAMMOGRAM)
    if age >= 66 and dice.chance(uptake):
        chart.underwent(_before(chart, visit, min(age - 65, 5) * YEAR), codes.BONE_DENSITY)


def _vaccinate(chart: Chart, visit: int, uptake: float) -> None:
    dice, age = chart.dice, chart.person.age
    at_risk = chart.diagnosed(*_RAISES_RISK)
    if dice.chance(uptake):
        chart.vaccinated(codes.TDAP_VACCINE, _before(chart, visit, 8 * YEAR))
    if 19 <= age < 60 and dice.chance(uptake * uptake):
        second = _before(chart, visit, min(age - 18, 4) * 300)
        chart.vaccinated(codes.HEPATITIS_B_VACCINE, second + 35, second)
    if (age >= 50 or at_risk) and dice.chance(uptake):
        chart.vaccinated(codes.PNEUMOCOCCAL_VACCINE, _before(chart, visit, YEAR))
    if age >= 52 and dice.chance(uptake * uptake):
        second = _before(chart, visit, min(age - 51, 5) * 300)
        chart.vaccinated(codes.ZOSTER_VACCINE, second + 91, second)
    if age >= (60 if at_risk else 75) and dice.chance(uptake * uptake):
        chart.vaccinated(codes.RSV_VACCINE, _before(chart, visit, YEAR))


def _before(chart: Chart, visit: int, at_most: int) -> int:
    return chart.weekday(visit + chart.dice.whole(0, at_most))


def _rounds(latest: int, every: int) -> list[int]:
    """Most who were tested had been tested before, which is what past months' rates rest on."""
    return [latest + every // 7 * 7, latest] if latest % 8 else [latest]
