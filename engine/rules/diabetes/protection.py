"""Drugs that protect the heart in diabetes."""

from engine.dates import years
from engine.findings.steps import assess, order, start
from engine.rules import CLEAR, ROUTINE, Answer, Deferred, Excluded, Snapshot, fired, rule
from engine.rules.circumstances import exclude_dialysis
from engine.rules.diabetes import sources
from engine.rules.diabetes.choices import check_glp1_agonist, glp1_caution, without_dpp4
from engine.rules.diabetes.kinds import type_2
from engine.rules.starting import bar, check_sglt2_inhibitor, check_statin, labs_first
from engine.terminology import CODE, DRUG, LAB

_PROTECTIVE = DRUG.sglt2_inhibitor | DRUG.glp1_agonist
_RISK_FACTORS = (CODE.hypertension, CODE.ckd, CODE.current_smoker, CODE.obesity)


@rule("dm-statin-missing", "Diabetes without a statin", tier=ROUTINE, source=sources.STATINS)
def statin_missing(chart: Snapshot, *, youngest: float = 40, oldest: float = 75) -> Answer:
    """In diabetes a statin prevents heart attacks and strokes, whatever the cholesterol.

    Fires in diabetes from age {youngest} to {oldest} with no statin. The dose is high with
    atherosclerotic disease, or with two of hypertension, kidney disease, smoking and obesity on
    the problem list. Not with intolerance, past rhabdomyolysis, decompensated liver disease,
    pregnancy or breastfeeding; nor on dialysis, where starting one has not been shown to help.
    """
    diabetes = chart.has(CODE.diabetes)
    if not diabetes or chart.taking(DRUG.statin):
        return CLEAR
    if not youngest <= chart.age <= oldest:
        raise Excluded(f"Not aged {youngest:g} to {oldest:g}")
    check_statin(chart)
    exclude_dialysis(chart)
    ascvd = chart.had(CODE.ascvd)
    risks = [risk for risk in map(chart.has, _RISK_FACTORS) if risk]
    high = ascvd or len(risks) > 1
    ldl = chart.latest(LAB.ldl, years(1))
    return fired(
        "Diabetes with no statin",
        evidence=[diabetes, ldl, ascvd, *(risks if high else ()), chart.patient],
        searched="Looked for a statin among active medications",
        steps=[
            None if ldl else order(CODE.lipid_panel),
            start(DRUG.statin, detail="high intensity" if high else "moderate intensity"),
        ],
    )


def _check_sglt2_for_the_heart(chart: Snapshot) -> None:
    check_sglt2_inhibitor(chart)
    egfr = chart.latest(LAB.egfr)
    if egfr and egfr.value < 20:
        raise Excluded(f"Latest {egfr}")


@rule(
    "dm-cardioprotective-missing",
    "Diabetes and atherosclerosis without a protective drug",
    tier=ROUTINE,
    source=sources.HEART,
    severity=0.6,
)
def cardioprotective_missing(chart: Snapshot) -> Answer:
    """SGLT2 inhibitors and GLP-1 receptor agonists prevent heart attacks and deaths in these
    patients, whatever the A1c.

    Fires in type 2 diabetes with atherosclerotic disease, on neither. An SGLT2 inhibitor is not
    offered with type 1 diabetes, past ketoacidosis, an eGFR below 20, dialysis, acute kidney
    injury, recurrent genital infection or a foot ulcer. A GLP-1 receptor agonist is not offered
    with medullary thyroid cancer or MEN 2; with pancreatitis, gastroparesis or another thyroid
    cancer it is offered only as the last choice, with a caution. Neither is offered in pregnancy.
    """
    diabetes = type_2(chart)
    ascvd = chart.had(CODE.ascvd) if diabetes else None
    if not ascvd or chart.taking(_PROTECTIVE):
        return CLEAR
    no_sglt2, no_glp1 = bar(chart, _check_sglt2_for_the_heart), bar(chart, check_glp1_agonist)
    if no_sglt2 and no_glp1:
        raise no_glp1 if isinstance(no_glp1, Deferred) else no_sglt2
    caution = glp1_caution(chart)
    options = [] if no_sglt2 else [DRUG.sglt2_inhibitor]
    if not no_glp1 and not (caution and options):
        options.append(DRUG.glp1_agonist)
    glp1 = DRUG.glp1_agonist in options
    return fired(
        "Type 2 diabetes and atherosclerotic disease, "
        "with no SGLT2 inhibitor or GLP-1 receptor agonist",
        evidence=[ascvd, diabetes, caution],
        searched="Looked for either among active medications",
        steps=[
            None if no_sglt2 else labs_first(chart),
            assess(f"Weigh the history first: {caution.what}") if caution and glp1 else None,
            start(*options, detail="choose one with proven cardiovascular benefit"),
            *(without_dpp4(chart) if glp1 else ()),
        ],
    )
