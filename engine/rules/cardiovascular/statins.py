"""Who should take a statin, and how strong a one."""

from engine.calculators.prevent import Event
from engine.dates import months, years
from engine.facts import Result
from engine.findings.steps import Step, assess, increase, order, start, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    fired,
    graded,
    rule,
)
from engine.rules.cardiovascular.doses import is_most_tolerated
from engine.rules.cardiovascular.risk import LABS_LAST, exclude_outside_risk_ages, ten_year_risk
from engine.rules.circumstances import exclude_dialysis, onset
from engine.rules.history import abnormal_since, first, untreated_since
from engine.rules.starting import check_statin
from engine.terminology import CODE, DRUG, LAB, dosing

LIPID_GUIDELINE = Source(
    "ACC/AHA 2026 dyslipidemia guideline",
    Checked.SECONDARY,
    "https://cfu288.github.io/im-rec-deck/cardiology/dyslipidemia/2026-acc-aha/",
)
_STATIN_GROUPS = Source(
    f"{LIPID_GUIDELINE.name} (thresholds seen for the 2013 edition)",
    Checked.PARTLY,
    "https://menonmedical.com/2014/02/23/the-new-american-heart-association-guidelines/",
)

# The least milligrams a day that reach each intensity.
_HIGH = {"atorvastatin": 40, "rosuvastatin": 20}
_MODERATE = {
    "atorvastatin": 10,
    "rosuvastatin": 5,
    "simvastatin": 20,
    "pravastatin": 40,
    "lovastatin": 40,
    "fluvastatin": 80,
    "pitavastatin": 1,
}


def _reaches(statin: Medicine, intensity: dict[str, int]) -> bool:
    name = min(statin.drug.ingredients & DRUG.statin.ingredients)
    if name not in intensity:
        return False
    written, tablet = statin.prescription, statin.drug.strength(name)
    # Statins come as one tablet a day, which is what an order that names no amount means.
    daily = dosing.doses_per_day(written) == 1 or not (written.sig or written.doses_per_day)
    if tablet and daily and not (written.dose or dosing.single_dose(written, statin.drug, name)):
        return tablet.mg >= intensity[name]
    return statin.daily_dose(DRUG.statin) >= intensity[name]


def strong_enough(chart: Snapshot, statin: Medicine) -> bool:
    """High intensity, or moderate over the age of 75."""
    return _reaches(statin, _MODERATE if chart.age > 75 else _HIGH)


def check_stronger_statin(chart: Snapshot) -> None:
    check_statin(chart)
    statin = chart.taking(DRUG.statin)
    if statin and (is_most_tolerated(statin) or chart.had(CODE.maximum_tolerated_statin)):
        raise Excluded("Already on the highest statin dose tolerated")


def strengthen(chart: Snapshot, statin: Medicine | None, *, high: bool = True) -> list[Step]:
    """The steps from this statin, or from none, to one of high or moderate intensity."""
    doses = {DRUG.atorvastatin: "40 to 80 mg" if high else "10 to 20 mg"}
    egfr = chart.latest(LAB.egfr, years(2))
    if not (egfr and egfr.below(30)):  # Rosuvastatin builds up in severe kidney disease.
        doses[DRUG.rosuvastatin] = "20 to 40 mg" if high else "5 to 10 mg"
    for drug, dose in doses.items():
        if statin and statin.is_a(drug):
            return [increase(statin, f"to {dose} of {drug.name} daily")]
    detail = " or ".join(f"{dose} of {drug.name}" for drug, dose in doses.items())
    new = start(*doses, detail=f"{detail} daily")
    return [stop(statin, "on the day the stronger statin starts"), new] if statin else [new]


@rule(
    "cv-ascvd-statin", "Atherosclerosis without a strong statin", tier=SOON, source=_STATIN_GROUPS
)
def statin_for_ascvd(chart: Snapshot) -> Answer:
    """With atherosclerotic disease, a high-intensity statin prevents infarcts and strokes.

    Fires on no statin, which is "soon", or on less than atorvastatin 40 mg or rosuvastatin 20 mg.
    Over 75, moderate intensity is enough. Not with statin intolerance, rhabdomyolysis,
    decompensated liver disease or a recorded highest tolerated dose; deferred in pregnancy and
    breastfeeding.
    """
    disease = first(chart, CODE.ascvd)
    if not disease:
        return CLEAR
    statin = chart.taking(DRUG.statin)
    if statin and strong_enough(chart, statin):
        return CLEAR
    check_stronger_statin(chart)
    high = chart.age <= 75
    short = f"on {statin} below {'high' if high else 'moderate'} intensity"
    return fired(
        f"Atherosclerotic disease, {short if statin else 'on no statin'}",
        evidence=[disease, statin, chart.latest(LAB.ldl)],
        searched="" if statin else "Looked for a statin among active medications",
        steps=strengthen(chart, statin, high=high),
        tier=ROUTINE if statin else SOON,
        severity=0.4 if statin else 0.6,
        since=untreated_since(chart, DRUG.statin, onset(disease)),
    )


@rule("cv-ldl-severe", "Severely high LDL", tier=SOON, source=_STATIN_GROUPS)
def severe_ldl(chart: Snapshot, *, limit: float = 190) -> Answer:
    """LDL this high is often inherited, and brings early coronary disease whatever the risk score.

    Fires when the latest LDL is {limit} mg/dL or more on no high-intensity statin. Not with statin
    intolerance, rhabdomyolysis, decompensated liver disease or a recorded highest tolerated dose;
    deferred in pregnancy and breastfeeding.
    """
    ldl = chart.latest(LAB.ldl)
    if not ldl:
        if chart.doubts:
            return CLEAR
        raise Excluded("No LDL result to check")
    if ldl.below(limit):
        return CLEAR
    statin = chart.taking(DRUG.statin)
    if statin and _reaches(statin, _HIGH):
        return CLEAR
    check_stronger_statin(chart)
    outdated = ldl.day < months(12).before(chart.today) or chart.changes(DRUG.statin, ldl.day)
    return fired(
        f"{ldl} on {ldl.when}, on {f'{statin} below high intensity' if statin else 'no statin'}",
        evidence=[ldl, statin],
        searched="Looked for a high-intensity statin among active medications",
        steps=[
            assess("Look for thyroid, kidney and liver causes, and advise screening of relatives"),
            order(CODE.lipid_panel) if outdated else None,
            None if chart.recent(LAB.tsh, months(12)) else order(LAB.tsh),
            *strengthen(chart, statin),
        ],
        trend=ldl,
        severity=graded(ldl.value, limit, 400),
        since=abnormal_since(chart, ldl, lambda each: each.at_least(limit)),
    )


@rule(
    "cv-statin-primary",
    "Statin for primary prevention",
    tier=ROUTINE,
    source=LIPID_GUIDELINE,
    severity=0.4,
)
def statin_for_prevention(
    chart: Snapshot, *, borderline: float = 3, intermediate: float = 5, high: float = 10
) -> Answer:
    """At this level of risk, a statin makes a first infarct or stroke less likely.

    Fires from age 30 to 79 with no atherosclerotic disease or statin, an LDL of 70 to 189 mg/dL in
    5 years and a PREVENT 10-year ASCVD risk of {intermediate}% or more: moderate intensity, or high
    from {high}% up to age 75. From {borderline}% it is only noted. Not after a calcium score
    of 0 in 5 years without diabetes or smoking, on dialysis, or when a statin cannot be taken.
    """
    exclude_outside_risk_ages(chart)
    if chart.had(CODE.ascvd) or chart.taking(DRUG.statin):
        return CLEAR
    ldl = chart.require(LAB.ldl, LABS_LAST)
    if ldl.below(70) or ldl.at_least(190):
        return CLEAR
    risk = ten_year_risk(chart, Event.ASCVD)
    if risk.percent < borderline:
        return CLEAR
    check_statin(chart)
    exclude_dialysis(chart)
    calcium = chart.done(CODE.coronary_calcium_score, within=years(5))
    no_plaque = isinstance(calcium, Result) and calcium.value == 0 and calcium.comparator != ">"
    if no_plaque and not (risk.factors.diabetes or risk.factors.smoker):
        raise Excluded("Coronary calcium score of 0")
    if risk.percent < intermediate:
        raise Excluded(f"The 10-year risk is borderline, at {risk}: worth a mention at a visit")
    return fired(
        f"10-year risk of infarct or stroke {risk} with {ldl} on {ldl.when}, on no statin",
        evidence=[ldl, *risk.evidence],
        searched="Looked for a statin among active medications",
        steps=[
            assess("Discuss the benefits and harms of a statin"),
            *strengthen(chart, None, high=risk.percent >= high and chart.age <= 75),
        ],
        trend=ldl,
        severity=0.5 if risk.percent >= high else None,
    )
