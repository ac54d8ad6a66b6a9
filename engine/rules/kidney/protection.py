"""Drugs that slow kidney disease."""

from engine.dates import days, months
from engine.findings.steps import assess, order, start
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Answer,
    Deferred,
    Excluded,
    Snapshot,
    fired,
    rule,
)
from engine.rules.cardiovascular.doses import share_of_full_dose
from engine.rules.circumstances import exclude, exclude_dialysis
from engine.rules.diabetes.kinds import type_2
from engine.rules.history import latest_run
from engine.rules.kidney import sources
from engine.rules.kidney.staging import kidney_disease, persistent
from engine.rules.starting import (
    advising,
    check_ras_inhibitor,
    check_sglt2_inhibitor,
    check_statin,
    defer_in_kidney_injury,
    defer_in_pregnancy,
    exclude_allergy,
    labs_first,
    ras_inhibitors,
)
from engine.terminology import CODE, DRUG, LAB


@rule(
    "kid-rasi-missing",
    "Albuminuria without an ACE inhibitor or ARB",
    tier=ROUTINE,
    source=sources.CKD,
    version=2,
)
def ras_inhibitor_missing(chart: Snapshot, *, moderate: float = 30, severe: float = 300) -> Answer:
    """An ACE inhibitor or ARB slows the loss of kidney function in albuminuria.

    Fires on a urine albumin/creatinine ratio confirmed by a repeat on another day, or if it is the
    only one, by a diagnosis of kidney disease: {moderate} mg/g or more with diabetes or
    hypertension, or above {severe} in anyone, which is "soon". Not in pregnancy, acute kidney
    injury, dialysis or renal artery stenosis, nor with potassium above 5 or a systolic pressure
    below 100.
    """
    pair = persistent(chart, LAB.uacr, lambda value: value.at_least(moderate), apart=1)
    latest = pair[0] if pair else chart.latest(LAB.uacr)
    confirmation = (
        pair[1] if pair else latest and not chart.previous(latest) and chart.has(CODE.ckd)
    )
    if not (latest and confirmation) or latest.below(moderate):
        return CLEAR
    heavy = latest.above(severe)
    indication = None if heavy else chart.has(CODE.diabetes) or chart.has(CODE.hypertension)
    if not (heavy or indication) or chart.taking(DRUG.ras_inhibitor):
        return CLEAR
    exclude_dialysis(chart)
    check_ras_inhibitor(chart)
    run = latest_run(chart, LAB.uacr, lambda value: value > severe)
    return fired(
        f"Albuminuria ({latest.amount} on {latest.when}) with no ACE inhibitor or ARB",
        evidence=[latest, confirmation, indication],
        searched="Looked for an ACE inhibitor or ARB among active medications",
        steps=[
            labs_first(chart),
            start(
                *ras_inhibitors(chart), detail="check potassium and creatinine 2 to 4 weeks later"
            ),
        ],
        tier=SOON if heavy else ROUTINE,
        trend=latest,
        # The day on which it was confirmed, or became heavy.
        since=run[-2:][0].day if run else None,
    )


@rule(
    "kid-sglt2-missing",
    "Kidney disease without an SGLT2 inhibitor",
    tier=ROUTINE,
    source=sources.CKD,
    severity=0.6,
)
def sglt2_missing(chart: Snapshot, *, least_egfr: float = 20, uacr: float = 200) -> Answer:
    """An SGLT2 inhibitor delays kidney failure and prevents admissions for heart failure.

    Fires in kidney disease with an eGFR of {least_egfr} or more and type 2 diabetes, heart failure
    or a urine albumin/creatinine ratio of {uacr} mg/g or more. Not with polycystic disease, a
    transplant, dialysis, type 1 diabetes, past ketoacidosis, recurrent genital infection, a foot
    ulcer, acute kidney injury or pregnancy.
    """
    disease = kidney_disease(chart)
    if not disease or chart.taking(DRUG.sglt2_inhibitor):
        return CLEAR
    diagnosis = type_2(chart) or chart.has(CODE.heart_failure)
    albumin = None if diagnosis else chart.require(LAB.uacr, within=months(24))
    if albumin and albumin.below(uacr):
        return CLEAR
    exclude(chart, CODE.polycystic_kidneys)
    check_sglt2_inhibitor(chart)
    egfr = chart.latest(LAB.egfr)
    if egfr and egfr.below(least_egfr):
        raise Excluded(f"Latest {egfr}")
    exclude(chart, CODE.kidney_failure)
    reason = albumin or ("diabetes" if type_2(chart) else "heart failure")
    stage = f" ({egfr})" if egfr and egfr.value < 60 else ""
    return fired(
        f"Kidney disease{stage} and {reason}, with no SGLT2 inhibitor",
        evidence=[*disease, diagnosis, albumin, egfr],
        searched="Looked for an SGLT2 inhibitor among active medications",
        steps=[
            labs_first(chart),
            start(DRUG.sglt2_inhibitor, detail="teach them to pause it when ill or fasting"),
        ],
    )


@rule(
    "kid-finerenone",
    "Albuminuria despite an ACE inhibitor or ARB",
    tier=ROUTINE,
    source=sources.CKD,
    severity=0.4,
)
def finerenone(
    chart: Snapshot, *, uacr: float = 30, egfr_above: float = 25, potassium: float = 4.8
) -> Answer:
    """In type 2 diabetes, finerenone further slows kidney disease and prevents heart failure.

    Fires in type 2 diabetes with an eGFR above {egfr_above} when the urine albumin/creatinine
    ratio is {uacr} mg/g or more, within a year and after 4 weeks on the present dose of a RAS
    inhibitor. Unless the ratio before it was raised too, the first step is to repeat it. Where the
    directions do not say that the dose is the most tolerated, half the full dose or more is taken
    for it. Not with potassium above {potassium}, another potassium-sparing drug, a strong CYP3A4
    inhibitor, adrenal insufficiency, dialysis, acute kidney injury or pregnancy.
    """
    diabetes = type_2(chart)
    blocker = chart.taking(DRUG.ras_inhibitor) if diabetes else None
    if not blocker or chart.taking(DRUG.finerenone):
        return CLEAR
    latest = chart.require(LAB.uacr, within=months(12))
    if latest.below(uacr):
        return CLEAR
    earlier = chart.previous(latest)
    confirmed = earlier and earlier.value >= uacr
    _check_finerenone(chart, egfr_above, potassium)
    if chart.increases(DRUG.ras_inhibitor, since=days(27).before(latest.day)):
        until = "urine albumin has been measured after 4 weeks on it"
        raise Deferred(f"The dose of {blocker} is new", until=until, advice="Start finerenone")
    if share_of_full_dose(blocker, DRUG.ras_inhibitor) < 0.5:
        until = "it is at half its full dose or more"
        raise Deferred(f"The dose of {blocker} is low", until=until, advice="Start finerenone")
    egfr = chart.latest(LAB.egfr)
    dose = 20 if egfr and egfr.value >= 60 and not egfr.comparator.startswith("<") else 10
    return fired(
        f"Albuminuria ({latest.amount} on {latest.when}) despite {blocker}, in type 2 diabetes",
        evidence=[latest, earlier, blocker, diabetes, egfr, chart.latest(LAB.potassium)],
        searched="Looked for a mineralocorticoid antagonist among active medications",
        steps=[
            labs_first(chart),
            None if confirmed else order(LAB.uacr, "to confirm it before starting"),
            assess(f"Confirm that {blocker} is at the highest dose tolerated"),
            start(DRUG.finerenone, detail=f"{dose} mg a day"),
            order(LAB.potassium, "4 weeks after starting", after_days=28),
        ],
        trend=latest,
    )


@advising("Start finerenone")
def _check_finerenone(chart: Snapshot, egfr_above: float, most_potassium: float) -> None:
    exclude_allergy(chart, DRUG.finerenone)
    exclude(chart, CODE.adrenal_insufficiency, CODE.kidney_failure)
    exclude_dialysis(chart)
    if other := chart.taking(DRUG.potassium_sparing) or chart.taking(DRUG.strong_cyp3a4_inhibitor):
        raise Excluded(f"Takes {other}")
    defer_in_pregnancy(chart)
    defer_in_kidney_injury(chart)
    egfr, potassium = chart.latest(LAB.egfr), chart.latest(LAB.potassium)
    if egfr and egfr.at_most(egfr_above):
        raise Excluded(f"Latest {egfr}")
    if potassium and potassium.above(most_potassium):
        until = f"potassium is {most_potassium:g} or less"
        raise Deferred(f"Latest {potassium}", until=until, advice="Start finerenone")


@rule("kid-statin-missing", "Kidney disease without a statin", tier=ROUTINE, source=sources.CKD)
def statin_missing(chart: Snapshot, *, youngest: float = 50) -> Answer:
    """People with kidney disease are likelier to die of heart disease than to reach dialysis.

    Fires in kidney disease from age {youngest} with no statin. Not on dialysis, nor with
    intolerance, past rhabdomyolysis, decompensated liver disease, pregnancy or breastfeeding.
    """
    disease = kidney_disease(chart)
    if not disease or chart.taking(DRUG.statin):
        return CLEAR
    if chart.age < youngest:
        raise Excluded(f"Under {youngest:g}")
    exclude_dialysis(chart)
    check_statin(chart)
    ldl = chart.latest(LAB.ldl, months(12))
    return fired(
        "Kidney disease with no statin",
        evidence=[*disease, ldl, chart.patient],
        searched="Looked for a statin among active medications",
        steps=[
            None if ldl else order(CODE.lipid_panel),
            start(DRUG.statin, detail="atorvastatin needs no adjustment for the kidneys"),
        ],
    )
