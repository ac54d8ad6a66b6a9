"""Lipid goals, rechecks and triglycerides."""

from engine.dates import days, months, spell
from engine.facts import Fact
from engine.findings.steps import Step, assess, call, order, refer, start
from engine.medicines import Medicine
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    fired,
    graded,
    rule,
)
from engine.rules.cardiovascular.statins import (
    LIPID_GUIDELINE,
    check_stronger_statin,
    strengthen,
    strong_enough,
)
from engine.rules.circumstances import onset, pregnancy
from engine.rules.history import abnormal_since, first
from engine.rules.phrases import movement
from engine.rules.prevention.smoking import smoking
from engine.rules.starting import bar, defer_in_pregnancy
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed

_TO_TAKE_EFFECT = days(84)
_YEAR = months(12)
_MAJOR_EVENTS = (
    CODE.myocardial_infarction,
    CODE.ischemic_stroke,
    CODE.symptomatic_peripheral_artery_disease,
)
_HIGH_RISK_CONDITIONS = (CODE.diabetes, CODE.hypertension, CODE.ckd, CODE.heart_failure)


def _at_very_high_risk(chart: Snapshot) -> bool:
    events = sum(bool(chart.had(event)) for event in _MAJOR_EVENTS)
    events = events or bool(chart.had(CODE.acute_coronary_syndrome, within=_YEAR))
    if events != 1:
        return events > 1
    tobacco = smoking(chart)
    conditions = [
        *(chart.has(condition) for condition in _HIGH_RISK_CONDITIONS),
        first(chart, CODE.coronary_stent, CODE.coronary_bypass),
        tobacco and tobacco.current,
        chart.age >= 65,
    ]
    return sum(map(bool, conditions)) >= 2


def _lower_ldl(chart: Snapshot, statin: Medicine) -> list[Step]:
    try:
        if not strong_enough(chart, statin) and not bar(chart, check_stronger_statin):
            return strengthen(chart, statin, high=chart.age <= 75)
    except Unknown as gap:
        chart.doubt(str(gap))
    add_ons = [drugs for drugs in (DRUG.ezetimibe, DRUG.pcsk9_inhibitor) if not chart.taking(drugs)]
    return [start(*add_ons) if add_ons else refer(CODE.cardiology, "LDL above goal on three drugs")]


@rule(
    "cv-ldl-above-goal",
    "LDL above goal",
    tier=ROUTINE,
    source=LIPID_GUIDELINE,
    severity=0.4,
)
def ldl_above_goal(chart: Snapshot, *, usual: float = 70, very_high_risk: float = 55) -> Answer:
    """With atherosclerotic disease, each further fall in LDL prevents more infarcts and strokes.

    Fires on a statin when an LDL in 12 months is {usual} mg/dL or more, or reaches a personal goal.
    The goal is {very_high_risk} after two major events, or one with two high-risk conditions. Not
    within 12 weeks of a change in treatment. A weak statin is strengthened before a drug is added.
    """
    disease = first(chart, CODE.ascvd)
    if not disease or not (statin := chart.taking(DRUG.statin)):
        return CLEAR
    changes = chart.changes(DRUG.lipid_lowering)
    if changes and changes[-1].day > _TO_TAKE_EFFECT.before(chart.today):
        raise Excluded(f"Too soon to tell: {changes[-1]} on {spell(changes[-1].day)}")
    ldl = chart.require(LAB.ldl, _YEAR)
    personal = chart.goal(LAB.ldl)
    goal = (personal and personal.high) or (very_high_risk if _at_very_high_risk(chart) else usual)
    if ldl.below(goal):
        return CLEAR
    if changes and changes[-1].day >= ldl.day:
        raise Unknown(f"No LDL since {changes[-1]} on {spell(changes[-1].day)}")
    defer_in_pregnancy(chart)
    taken = chart.all_taking(DRUG.lipid_lowering)
    return fired(
        f"{ldl} on {ldl.when} despite {listed(taken)} (goal below {goal:g})",
        evidence=[ldl, disease, *taken],
        steps=[assess("Ask about missed doses and side effects"), *_lower_ldl(chart, statin)],
        trend=ldl,
        since=abnormal_since(chart, ldl, lambda each: each.at_least(goal)),
    )


@rule(
    "cv-lipid-recheck",
    "Lipids overdue",
    tier=ROUTINE,
    source=Source(
        f"{LIPID_GUIDELINE.name} (intervals seen for the 2013 edition)",
        Checked.PARTLY,
        "https://wikidoc.org./index.php?oldid=1264376&title=Therapeutic_response_to_statin_therapy",
    ),
    severity=0.3,
)
def lipid_recheck(chart: Snapshot, *, weeks: float = 12, every_months: float = 12) -> Answer:
    """Only a lipid panel shows whether treatment is being taken and is working.

    Fires on a lipid-lowering drug with no lipids by {weeks} weeks after a start or change, or none
    in {every_months} months.
    """
    taken = chart.taking(DRUG.lipid_lowering)
    if not taken:
        return CLEAR
    readings = (chart.latest(LAB.ldl), chart.latest(LAB.total_cholesterol))
    panel = chart.done(CODE.lipid_panel)
    tests: list[Reading | Fact] = [test for test in (*readings, panel) if test]
    last = max(tests, key=lambda test: test.when.last_day, default=None)
    if last and not last.when:
        raise Unknown("The last lipid panel has no date")
    changes = chart.changes(DRUG.lipid_lowering)
    change = changes[-1] if changes else None
    if change and (not last or last.when.last_day <= change.day):
        due = days(7 * weeks).after(change.day)
        headline = f"No lipids since {change} on {spell(change.day)}"
    elif last:
        due = months(every_months).after(last.when.last_day)
        headline = f"Lipids are overdue on {taken}: the last were on {last.when}"
    else:
        due, headline = onset(taken.prescription), f"On {taken} with no lipids on record"
    if due >= chart.today:
        return CLEAR
    return fired(
        headline,
        evidence=[taken, last, change],
        searched=f"Looked for lipids since the last change and in the last {months(every_months)}",
        back_to=months(every_months).before(chart.today),
        steps=[
            order(CODE.lipid_panel),
            None if chart.results_of(LAB.lipoprotein_a) else order(LAB.lipoprotein_a, "once"),
        ],
        since=due,
    )


def _fibrate(chart: Snapshot) -> Step | None:
    egfr = chart.latest(LAB.egfr, _YEAR)
    unsafe = (egfr and egfr.below(30)) or chart.has(CODE.liver_failure) or pregnancy(chart)
    if unsafe or chart.has(CODE.kidney_failure) or chart.taking(DRUG.fibrate):
        return None
    return start(DRUG.fenofibrate, detail="if the fasting value is still 500 or more")


@rule(
    "cv-triglycerides-severe",
    "Severely high triglycerides",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        f"{LIPID_GUIDELINE.name} (500 seen in earlier guidance)",
        Checked.PARTLY,
        "https://eguideline.guidelinecentral.com/i/129442-ua-nstemi-guidelines-app/38",
    ),
)
def severe_triglycerides(chart: Snapshot, *, severe: float = 500, extreme: float = 1000) -> Answer:
    """Triglycerides this high can cause pancreatitis.

    Fires when the latest outpatient value is {severe} mg/dL or more and no lipid-lowering drug has
    been started or raised since. From {extreme} it is urgent for 90 days, and then "soon".
    """
    high = chart.unresolved(LAB.triglycerides, lambda each: each.at_least(severe))
    if not high:
        return CLEAR
    if treated := chart.increases(DRUG.lipid_lowering, since=high.day):
        chart.seen.append(treated[0])
        return CLEAR
    # A result of ">500" has not been shown to be extreme, but must still fire.
    urgent = high.value >= extreme
    began = abnormal_since(chart, high, lambda each: each.at_least(severe))
    return fired(
        movement(chart, high),
        evidence=[high, chart.previous(high), *chart.all_taking(DRUG.lipid_lowering)],
        steps=[
            call("ask about abdominal pain and vomiting; emergency department if either")
            if urgent
            else None,
            assess("Review alcohol, diet, glucose control and drugs that raise triglycerides"),
            order(CODE.lipid_panel, "fasting"),
            None if chart.recent(LAB.a1c, months(3)) else order(LAB.a1c),
            _fibrate(chart),
        ],
        tier=URGENT if urgent else SOON,
        trend=high,
        severity=graded(high.value, severe, 2 * extreme),
        since=high.day if urgent else began,
        urgent_for=days(90),
    )
