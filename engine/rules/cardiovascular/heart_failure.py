"""The four drug classes that lengthen life in heart failure."""

from functools import partial

from engine.dates import months
from engine.facts import Fact
from engine.findings.evidence import fact_of
from engine.findings.steps import assess, start, stop
from engine.medicines import Medicine
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Answer,
    Checked,
    Concern,
    Deferred,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    each,
    fired,
    rule,
)
from engine.rules.cardiovascular.beta_blockers import beta_blockers, check_beta_blocker
from engine.rules.circumstances import exclude_dialysis, onset
from engine.rules.history import untreated_since
from engine.rules.starting import (
    advising,
    check_ras_inhibitor,
    check_sglt2_inhibitor,
    defer_in_kidney_injury,
    defer_in_pregnancy,
    had_angioedema,
    labs_first,
    ras_inhibitors,
    tolerated,
)
from engine.terminology import CODE, DRUG, LAB

HEART_FAILURE_GUIDELINE = "AHA/ACC/HFSA 2022 heart failure guideline"
_POCKET_GUIDE = (
    "https://eguideline.guidelinecentral.com/i/1461930-acc-aha-heart-failure-guidelines-2022-update"
)

_YEAR = months(12)
_PROVEN_IN_ANY_FORM = DRUG.carvedilol | DRUG.bisoprolol


def reduced_ejection(chart: Snapshot, limit: float = 40) -> Reading | Fact | None:
    """The first ejection fraction this low; if none was ever measured, a diagnosis that says so."""
    if measured := chart.series(LAB.ejection_fraction):
        chart.seen.append(measured[-1])
        # A result such as "<45" must not hide a later one that is plainly low.
        by_certainty = sorted(measured, key=lambda reading: bool(reading.comparator))
        return next((reading for reading in by_certainty if reading.at_most(limit)), None)
    if diagnosis := chart.has(CODE.reduced_ejection_fraction):
        return diagnosis
    if chart.has(CODE.heart_failure) and not chart.has(CODE.preserved_ejection_fraction):
        raise Unknown("Heart failure with no ejection fraction on record")
    return None


def _described(chart: Snapshot, weak: Reading | Fact) -> str:
    if not isinstance(weak, Reading):
        return CODE.reduced_ejection_fraction.name
    latest = chart.series(LAB.ejection_fraction)[-1]
    since = f" (latest {latest.amount})" if latest.day > weak.day else ""
    return f"{weak} on {weak.when}{since}"


def _cited(chart: Snapshot, weak: Reading | Fact) -> list[Reading | Fact]:
    return [weak, *chart.series(LAB.ejection_fraction)[-1:]]


def _ras_inhibitor(chart: Snapshot, weak: Reading | Fact) -> Concern:
    options = tolerated(chart, *ras_inhibitors(chart))
    with advising("Start an ARNI, ACE inhibitor or ARB"):
        check_ras_inhibitor(chart)
    detail = "check potassium and creatinine in 1 to 2 weeks"
    # An ARNI contains an ARB, and shares the risk of angioedema with ACE inhibitors.
    if DRUG.arb in options and not had_angioedema(chart):
        options.insert(0, DRUG.arni)
        detail += "; never an ARNI within 36 hours of an ACE inhibitor"
    return fired(
        f"{_described(chart, weak)}, on no ARNI, ACE inhibitor or ARB",
        part="ras",
        evidence=[*_cited(chart, weak), chart.has(CODE.heart_failure)],
        searched="Looked for an ARNI, ACE inhibitor or ARB among active medications",
        steps=[labs_first(chart), start(*options, detail=detail)],
        since=untreated_since(chart, DRUG.ras_inhibitor, onset(fact_of(weak))),
    )


def _is_proven(medicine: Medicine) -> bool:
    succinate = medicine.is_a(DRUG.metoprolol) and medicine.drug.extended_release
    return succinate or medicine.is_a(_PROVEN_IN_ANY_FORM)


def _require_salt(metoprolol: Medicine) -> None:
    what = metoprolol.prescription.what
    named = any(word in name.lower() for name in what.names for word in ("tart", "lopressor"))
    if not (named or (what.codes and metoprolol.drug.strengths)):
        raise Unknown("The order for metoprolol does not say succinate or tartrate")


def _beta_blocker(chart: Snapshot, weak: Reading | Fact) -> Concern:
    taken = chart.all_taking(DRUG.beta_blocker)
    for metoprolol in chart.all_taking(DRUG.metoprolol):
        _require_salt(metoprolol)
    if chart.taking(DRUG.sotalol):
        raise Excluded("On sotalol, which is a beta-blocker")
    options = tolerated(chart, *beta_blockers(chart))
    with advising("Start a beta-blocker"):
        check_beta_blocker(chart)
    other = taken[0] if taken else None
    slowing = chart.taking(DRUG.non_dihydropyridine)
    # A step cannot both stop and start metoprolol, so a change of salt is not among the options.
    options = [drugs for drugs in options if not (other and other.is_a(drugs))] or options
    detail = "at an equivalent dose" if other else "at a low dose"
    detail += "; metoprolol only as succinate" if DRUG.metoprolol in options else ""
    detail += f"; not together with {slowing}" if slowing else ""
    unproven = f"a beta-blocker not proven in heart failure ({other}{_form(other)})"
    return fired(
        f"{_described(chart, weak)}, on {unproven if other else 'no beta-blocker'}",
        part="beta-blocker",
        evidence=[
            *_cited(chart, weak),
            other,
            chart.has(CODE.heart_failure),
            chart.latest(LAB.heart_rate, _YEAR),
        ],
        searched="Looked for carvedilol, metoprolol succinate or bisoprolol among medications",
        steps=[
            stop(other, "on the day its replacement starts") if other else None,
            start(*options, detail=detail),
        ],
        since=untreated_since(chart, DRUG.beta_blocker, onset(fact_of(weak))),
    )


def _form(medicine: Medicine | None) -> str:
    return " tartrate" if medicine and medicine.is_a(DRUG.metoprolol) else ""


@rule(
    "cv-hfref-ras-beta",
    "Reduced ejection fraction without a RAS inhibitor or beta-blocker",
    tier=SOON,
    source=Source(
        HEART_FAILURE_GUIDELINE,
        Checked.PARTLY,
        "https://standardofcare.com/heart-failure-treatment-guidelines",
    ),
    severity=0.7,
)
def ras_inhibitor_and_beta_blocker(chart: Snapshot, *, ejection_fraction: float = 40) -> Answer:
    """Each of these lengthens life when the heart is weak, and is still needed once it recovers.

    Fires if the ejection fraction was ever {ejection_fraction}% or less, or is unmeasured with a
    diagnosis of systolic failure: once for no ARNI, ACE inhibitor or ARB, and once for no
    carvedilol, metoprolol succinate or bisoprolol. The first waits in pregnancy, kidney injury,
    potassium above 5 or systolic pressure below 100. The second waits for a heart rate below 55,
    systolic pressure below 90 or decompensation, and is not for unpaced heart block.
    """
    weak = reduced_ejection(chart, ejection_fraction)
    if not weak:
        return CLEAR
    gaps = [] if chart.taking(DRUG.ras_inhibitor) else [_ras_inhibitor]
    if not any(map(_is_proven, chart.all_taking(DRUG.beta_blocker))):
        gaps.append(_beta_blocker)
    return each(chart, *(partial(gap, chart, weak) for gap in gaps)) if gaps else CLEAR


def _check_mra(chart: Snapshot, potassium_below: float, egfr_above: float) -> None:
    until = f"potassium is below {potassium_below:.1f} twice and eGFR is above {egfr_above:g}"
    year = chart.recent(LAB.potassium, _YEAR)
    chart.seen += year[-2:]
    if year and year[-1].at_least(potassium_below):
        raise Deferred(f"Latest {year[-1]}", until=until)
    high = next((reading for reading in reversed(year) if reading.above(5.5)), None)
    if high and len({r.day for r in year if r.day > high.day and r.below(potassium_below)}) < 2:
        raise Deferred(f"Had {high} on {high.when}", until=until)
    egfr = chart.latest(LAB.egfr, _YEAR)
    if egfr and egfr.at_most(egfr_above):
        raise Deferred(f"Latest {egfr}", until=f"eGFR is above {egfr_above:g}")
    defer_in_pregnancy(chart)
    defer_in_kidney_injury(chart)


@rule(
    "cv-hfref-mra",
    "Reduced ejection fraction without an MRA",
    tier=ROUTINE,
    source=Source(HEART_FAILURE_GUIDELINE, Checked.SECONDARY, f"{_POCKET_GUIDE}/25"),
    severity=0.6,
)
def mra_missing(chart: Snapshot, *, potassium_below: float = 5, egfr_above: float = 30) -> Answer:
    """Spironolactone or eplerenone lengthens life when the heart is weak.

    Fires if the ejection fraction was ever 40% or less, on no mineralocorticoid antagonist. It
    waits until potassium is below {potassium_below} and eGFR above {egfr_above}; after a potassium
    above 5.5 in 12 months, until two later values are that low. Not on dialysis or another
    potassium-sparing drug; deferred in pregnancy and kidney injury.
    """
    weak = reduced_ejection(chart)
    if not weak or chart.taking(DRUG.mra):
        return CLEAR
    if sparing := chart.taking(DRUG.potassium_sparing):
        raise Excluded(f"On {sparing}, which also raises potassium")
    exclude_dialysis(chart)
    options = tolerated(chart, DRUG.spironolactone, DRUG.eplerenone)
    with advising("Start an MRA"):
        _check_mra(chart, potassium_below, egfr_above)
    supplements = chart.all_taking(DRUG.potassium_supplement)
    return fired(
        f"{_described(chart, weak)}, on no spironolactone or eplerenone",
        evidence=[
            *_cited(chart, weak),
            chart.latest(LAB.potassium),
            chart.latest(LAB.egfr),
            *supplements,
        ],
        searched="Looked for a mineralocorticoid antagonist among active medications",
        steps=[
            labs_first(chart),
            *(stop(medicine, "on the day the new drug starts") for medicine in supplements),
            start(
                *options, detail="12.5 to 25 mg; check potassium and creatinine at 1 and 4 weeks"
            ),
        ],
        since=untreated_since(chart, DRUG.mra, onset(fact_of(weak))),
    )


@rule(
    "cv-hf-sglt2",
    "Heart failure without an SGLT2 inhibitor",
    tier=ROUTINE,
    source=Source(HEART_FAILURE_GUIDELINE, Checked.PARTLY, f"{_POCKET_GUIDE}/25"),
    severity=0.6,
)
def sglt2_inhibitor_missing(chart: Snapshot, *, egfr_from: float = 20) -> Answer:
    """An SGLT2 inhibitor prevents admissions for heart failure, with or without diabetes.

    Fires in heart failure of any ejection fraction on no SGLT2 inhibitor, with an eGFR of
    {egfr_from} or more (25 for dapagliflozin). Not with type 1 diabetes, past ketoacidosis,
    dialysis or recurrent genital infection; deferred in pregnancy, kidney injury or foot ulcer.
    """
    failure = chart.has(CODE.heart_failure)
    if not failure or chart.taking(DRUG.sglt2_inhibitor):
        return CLEAR
    egfr = chart.latest(LAB.egfr)
    if egfr and egfr.below(egfr_from):
        raise Excluded(f"Latest {egfr}, too low to start one")
    check_sglt2_inhibitor(chart)
    options = [DRUG.empagliflozin] + ([] if egfr and egfr.below(25) else [DRUG.dapagliflozin])
    loop = chart.taking(DRUG.loop_diuretic)
    return fired(
        "Heart failure, on no SGLT2 inhibitor",
        evidence=[failure, egfr],
        searched="Looked for an SGLT2 inhibitor among active medications",
        steps=[
            labs_first(chart),
            start(*options, detail="10 mg daily, with sick-day advice"),
            assess(f"Review the dose of {loop}, which may need to fall") if loop else None,
        ],
        since=untreated_since(chart, DRUG.sglt2_inhibitor, onset(failure)),
    )
