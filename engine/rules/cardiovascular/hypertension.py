"""Finding hypertension, and bringing it to goal."""

from datetime import date

from engine.calculators.prevent import Event
from engine.dates import days, months, spell
from engine.findings.evidence import Citable
from engine.findings.steps import Role, Step, assess, order, record
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    fired,
    rule,
)
from engine.rules.cardiovascular.antihypertensives import WATER_PILLS, intensify
from engine.rules.cardiovascular.averages import (
    YEAR,
    Average,
    daily,
    exclude_normal_at_home,
    last_two_days,
    reached_on,
)
from engine.rules.cardiovascular.hypotension import defer_in_orthostasis
from engine.rules.cardiovascular.pressure import HYPERTENSION_GUIDELINE
from engine.rules.cardiovascular.risk import ten_year_risk
from engine.rules.circumstances import exclude, exclude_pregnancy, onset
from engine.rules.history import first, seen_for
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed

_ACP_SUMMARY = "https://immattersacp.org/weekly/archives/2025/08/19/1.htm"
_THRESHOLDS = Source(
    HYPERTENSION_GUIDELINE.name,
    Checked.SECONDARY,
    "https://targetbp.org/blood-pressure-improvement-program/control-bp/act-rapidly/",
)
_GOAL = Source(
    f"{HYPERTENSION_GUIDELINE.name} (goal seen for the 2017 edition)",
    Checked.PARTLY,
    "http://elsevier.health/en-US/preview/hypertension-co",
)

_CLASSES = (
    DRUG.ras_inhibitor,
    DRUG.calcium_channel_blocker,
    WATER_PILLS,
    DRUG.potassium_sparing,
    DRUG.beta_blocker,
    DRUG.alpha_blocker,
    DRUG.central_alpha_agonist,
    DRUG.vasodilator,
)
_NO_READINGS = "No outpatient blood pressure in the last 12 months"


def _goal(chart: Snapshot, systolic: float = 130, diastolic: float = 80) -> tuple[float, float]:
    """A relaxed systolic goal relaxes the diastolic one too, unless that has its own."""
    upper, lower = chart.goal(LAB.systolic), chart.goal(LAB.diastolic)
    if upper and upper.high:
        systolic, diastolic = upper.high, 90 if upper.high > systolic else diastolic
    return systolic, lower.high if lower and lower.high else diastolic


@rule("cv-bp-uncontrolled", "Blood pressure above goal", tier=ROUTINE, source=_GOAL)
def uncontrolled(chart: Snapshot, *, systolic: float = 130, diastolic: float = 80) -> Answer:
    """Pressure that stays above goal leads to stroke, heart failure and kidney disease.

    Fires in hypertension when the last two days with outpatient readings in 12 months average
    {systolic} or {diastolic} or more, or reach a personal goal, with no change of treatment in 30
    days. From 160 or 100 it is "soon", and one day is then enough to ask for a recheck. A drug
    is proposed only if the latest reading is above goal and followed the last change. Not in
    pregnancy or with home readings at goal; deferred in orthostasis.
    """
    diagnosis = chart.has(CODE.hypertension)
    if not diagnosis:
        return CLEAR
    if not (recent := last_two_days(chart)):
        raise Unknown(_NO_READINGS)
    mean, goal = Average.of(recent), _goal(chart, systolic, diastolic)
    if not mean.reaches(*goal):
        if mean.reaches(systolic, diastolic):
            raise Excluded(f"Within the personal goal of {goal[0]:g}/{goal[1]:g}")
        return CLEAR
    changes = chart.changes(
        DRUG.antihypertensive, min(recent[-1].day, days(30).before(chart.today))
    )
    changed = changes[-1].day if changes else None
    still_high = recent[0].reaches(*goal)
    if changed and (changed >= days(30).before(chart.today) or not still_high):
        chart.seen.append(changes[-1])
        return CLEAR
    exclude_pregnancy(chart)
    exclude_normal_at_home(chart, mean, *goal)
    defer_in_orthostasis(chart, "Intensify blood pressure treatment")
    marked = mean.reaches(160, 100)
    if len(recent) == 1 and not marked:
        raise Unknown(f"The only blood pressure in 12 months, {mean}, has not been repeated")
    taken = chart.all_taking(DRUG.antihypertensive)
    steps: list[Step | None] = [assess("Ask about missed doses, salt, alcohol and home readings")]
    if len(recent) == 1 or not still_high or (changed and changed >= mean.day):
        steps.append(assess("Recheck the pressure", owner=Role.NURSE))
    elif taken or mean.reaches(140, 90) or onset(diagnosis) <= months(3).before(chart.today):
        steps += intensify(chart, far_from_goal=mean.reaches(goal[0] + 20, goal[1] + 10))
    else:
        steps.append(assess("Advise on diet, weight and exercise, and recheck in 3 months"))
    return fired(
        f"Blood pressure {mean}, {f'on {listed(taken)}' if taken else 'untreated'} "
        f"(goal below {goal[0]:g}/{goal[1]:g})",
        evidence=[*mean.readings, diagnosis, *taken],
        steps=steps,
        tier=SOON if marked else ROUTINE,
        severity=0.7 if marked else 0.5 if mean.reaches(140, 90) else 0.3,
        trend=mean.readings[0],
        since=reached_on(chart, *((160, 100) if marked else goal)),
    )


@rule("cv-bp-undiagnosed", "Undiagnosed hypertension", tier=ROUTINE, source=_THRESHOLDS)
def undiagnosed(chart: Snapshot, *, systolic: float = 140, diastolic: float = 90) -> Answer:
    """Hypertension has no symptoms, and goes untreated until someone names it.

    Fires with no diagnosis when pressure was {systolic} or {diastolic} or more on two days in 12
    months, including the latest. Readings in hospital or on a day of acute pain do not count. Not
    with a white-coat diagnosis or normal home readings, since those are the confirmation.
    """
    if chart.has(CODE.hypertension):
        return CLEAR
    earlier = daily(chart, YEAR.before(chart.today))
    if not (latest := next(earlier, None)):
        raise Excluded(_NO_READINGS)
    chart.seen += latest.readings
    if not latest.reaches(systolic, diastolic):
        return CLEAR
    year = [latest, *earlier]
    high = [each for each in year if each.reaches(systolic, diastolic)]
    if len(high) < 2:
        return CLEAR
    in_pain = {fact.when.day for fact in seen_for(chart, CODE.acute_pain, YEAR)}
    calm = [each for each in year if each.day not in in_pain]
    high = [each for each in high if each.day not in in_pain]
    if len(high) < 2 or high[0].day != calm[0].day:
        raise Excluded("Measured during acute pain")
    exclude(chart, CODE.white_coat_hypertension)
    exclude_normal_at_home(chart, high[0], 130, 80)
    return fired(
        f"Blood pressure {high[0]} and {high[1]}, with no diagnosis of hypertension",
        evidence=[*high[0].readings, *high[1].readings],
        searched="Looked for a diagnosis of hypertension in the whole record",
        steps=[
            assess("Arrange home or ambulatory blood pressure readings", owner=Role.NURSE),
            record("Add hypertension to the problem list if they average 130/80 or more"),
        ],
        trend=high[0].readings[0],
        since=high[-2].day,
    )


@rule(
    "cv-bp-stage1-high-risk",
    "Untreated stage 1 hypertension at high risk",
    tier=ROUTINE,
    source=_THRESHOLDS,
    severity=0.4,
)
def stage_1_at_high_risk(chart: Snapshot, *, risk_percent: float = 7.5) -> Answer:
    """At high cardiovascular risk, treating even mild hypertension prevents strokes and infarcts.

    Fires on no blood pressure drug when the last two days with readings in 12 months average 130
    to 139 or 80 to 89, with cardiovascular disease, diabetes, kidney disease or a PREVENT total
    cardiovascular risk of {risk_percent}% or more. Not in pregnancy, with normal home readings or
    within a personal goal; deferred in orthostasis.
    """
    if not (recent := last_two_days(chart)):
        raise Excluded(_NO_READINGS)
    mean = Average.of(recent)
    if not mean.reaches(130, 80) or mean.reaches(140, 90) or chart.taking(DRUG.antihypertensive):
        return CLEAR
    if len(recent) == 1:
        raise Excluded("One day's reading cannot show stage 1 hypertension")
    grounds: tuple[Citable | None, ...]
    for codes in (CODE.ascvd, CODE.heart_failure, CODE.diabetes, CODE.ckd):
        if disease := first(chart, codes) if codes is CODE.ascvd else chart.has(codes):
            reason, grounds = codes.name, (disease,)
            break
    else:
        risk = ten_year_risk(chart, Event.TOTAL_CVD, mean.systolic)
        if risk.percent < risk_percent:
            return CLEAR
        reason, grounds = f"a 10-year cardiovascular risk of {risk}", risk.evidence
    exclude_pregnancy(chart)
    if not mean.reaches(*_goal(chart)):
        raise Excluded("Within the personal goal")
    exclude(chart, CODE.white_coat_hypertension)
    exclude_normal_at_home(chart, mean, 130, 80)
    defer_in_orthostasis(chart, "Start a blood pressure drug")
    return fired(
        f"Blood pressure {mean}, untreated, with {reason}",
        evidence=[*mean.readings, *grounds],
        searched="Looked for a blood pressure drug among active medications",
        steps=[
            assess("Confirm with home blood pressure readings", owner=Role.NURSE),
            *(intensify(chart) if recent[0].reaches(130, 80) else ()),
        ],
        trend=mean.readings[0],
        since=reached_on(chart, 130, 80),
    )


@rule(
    "cv-aldosteronism-screen",
    "Screen for primary aldosteronism",
    tier=ROUTINE,
    source=Source(HYPERTENSION_GUIDELINE.name, Checked.PARTLY, _ACP_SUMMARY),
    severity=0.4,
)
def aldosteronism_screen(chart: Snapshot, *, potassium_below: float = 3.5) -> Answer:
    """Primary aldosteronism is a common and treatable cause of resistant hypertension.

    Fires in hypertension with no aldosterone or renin on record: above goal on three classes that
    include a diuretic, on four classes, or with a latest outpatient potassium below
    {potassium_below} in 12 months. Four classes at goal do not count in heart failure, which is
    treated with as many. Not in known aldosteronism.
    """
    diagnosis = chart.has(CODE.hypertension)
    if not diagnosis:
        return CLEAR
    taken = chart.all_taking(DRUG.antihypertensive)
    ingredients = {name for medicine in taken for name in medicine.drug.ingredients}
    classes = sum(not ingredients.isdisjoint(drugs.ingredients) for drugs in _CLASSES)
    potassium = chart.latest(LAB.potassium, YEAR)
    grounds: list[Citable]
    if potassium and not potassium.acute and potassium.below(potassium_below):
        reason, grounds = f"with {potassium} on {spell(potassium.day)}", [potassium]
    elif classes >= 4 and not chart.has(CODE.heart_failure):
        reason, grounds = f"on {classes} classes of drug", []
    elif classes >= 3 and chart.taking(DRUG.diuretic):
        if not (recent := last_two_days(chart)):
            raise Unknown(_NO_READINGS)
        if not (mean := Average.of(recent)).reaches(*_goal(chart)):
            return CLEAR
        reason, grounds = f"above goal on {classes} classes of drug", [*mean.readings]
    else:
        return CLEAR
    if chart.done(CODE.aldosterone_renin):
        return CLEAR
    exclude(chart, CODE.primary_aldosteronism)
    mra = chart.taking(DRUG.mra)
    return fired(
        f"Hypertension {reason}, never screened for aldosteronism",
        evidence=[*grounds, *taken, diagnosis],
        searched="Looked for aldosterone or renin in the whole record",
        back_to=date.min,
        steps=[order(CODE.aldosterone_renin, f"{mra} can hide a positive result" if mra else "")],
    )
