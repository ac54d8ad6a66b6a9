"""Drugs and doses that failing kidneys cannot clear."""

import re

from engine.findings.steps import assess, avoid, call, lower, order, start, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Snapshot,
    Source,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import dialysis
from engine.rules.medication.clearance import Clearance, low_egfr, low_since
from engine.rules.medication.sources import PINCER
from engine.rules.medication.therapy import (
    began,
    exclude_if_noted,
    for_each,
    is_new,
    stop_nsaid,
    withdraw,
)
from engine.rules.phrases import movement
from engine.terminology import CODE, DRUG, dosing
from engine.text import listed

_METFORMIN_TABLE = "https://pmc.ncbi.nlm.nih.gov/articles/PMC5533243/table/t3"
_INCRETINS = DRUG.glp1_agonist | DRUG.dpp4_inhibitor
_NSAIDS_AND_ASPIRIN = DRUG.nsaid | DRUG.aspirin
_GABAPENTINOIDS = DRUG.gabapentin | DRUG.pregabalin
# The most a day, in mg, at a clearance below each key.
_DAILY_LIMITS = {
    DRUG.gabapentin: {15: 300, 30: 700, 60: 1400},
    DRUG.pregabalin: {15: 75, 30: 150, 60: 300},
}
_AVOIDED_BY_EGFR = DRUG.baclofen | DRUG.glyburide
_HARMS = {
    DRUG.nitrofurantoin: "it fails to reach the urine and builds up; choose another antibiotic",
    DRUG.spironolactone | DRUG.amiloride | DRUG.triamterene: "it risks a high potassium",
    DRUG.duloxetine: "it builds up",
    DRUG.baclofen: "it builds up and causes confusion",
    DRUG.glyburide: "it causes prolonged low sugars",
}
_AVOIDED = (
    _AVOIDED_BY_EGFR
    | DRUG.nitrofurantoin
    | DRUG.spironolactone
    | DRUG.amiloride
    | DRUG.triamterene
    | DRUG.duloxetine
)
_PER_NEPHROLOGY = re.compile(r"\b(?:per|(?:directed|approved|prescribed) by) (?:nephrolog|renal\b)")


@rule(
    "med-metformin-egfr-30",
    "Metformin in kidney failure",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source("FDA metformin label, revised 2016", Checked.SECONDARY, _METFORMIN_TABLE),
    version=2,
)
def metformin_in_kidney_failure(chart: Snapshot, *, egfr_below: float = 30) -> Answer:
    """Metformin builds up when the kidneys fail, and can cause lactic acidosis.

    Fires on metformin with a latest eGFR below {egfr_below}. A better eGFR counts for 15 months.
    """
    metformin = chart.taking(DRUG.metformin)
    if not metformin or not (egfr := low_egfr(chart, egfr_below)):
        return CLEAR
    needs_replacing = chart.has(CODE.diabetes) and not chart.taking(_INCRETINS)
    return fired(
        f"On metformin with {movement(chart, egfr)}",
        evidence=[metformin, egfr, chart.previous(egfr)],
        steps=[
            call("no more metformin; ask about nausea, weakness and fast breathing"),
            stop(metformin),
            start(DRUG.linagliptin, DRUG.semaglutide, DRUG.dulaglutide, detail="if sugars need it")
            if needs_replacing
            else None,
            avoid(DRUG.metformin, until="eGFR is stable at 45 or more"),
        ],
        trend=egfr,
        severity=graded(egfr.value, egfr_below, 15),
        since=max(began(chart, metformin), low_since(chart, egfr, egfr_below)),
    )


@rule(
    "med-metformin-egfr-45",
    "Metformin with reduced kidney function",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=Source("FDA metformin label, 2016; KDIGO 2022", Checked.PARTLY, _METFORMIN_TABLE),
)
def metformin_with_reduced_function(
    chart: Snapshot, *, egfr_below: float = 45, daily_mg: float = 1000, new_days: float = 90
) -> Answer:
    """At this kidney function metformin should not be started, and its dose is usually halved.

    Fires with a latest eGFR from 30 to below {egfr_below}, on more than {daily_mg} mg a day or on
    metformin begun in the last {new_days} days. The cap is a convention, and is not in the label.
    """
    metformin = chart.taking(DRUG.metformin)
    if not metformin or not (egfr := low_egfr(chart, egfr_below)) or egfr.below(30):
        return CLEAR
    cap = f"{daily_mg:,g} mg a day"
    if is_new(chart, metformin, within_days=new_days):
        problem = "Metformin newly started"
        step = stop(metformin, f"it is not started below {egfr_below:g}; if kept, at most {cap}")
    elif (dose := metformin.daily_dose(DRUG.metformin)) > daily_mg:
        problem, step = f"Metformin {dose:,g} mg a day", lower(metformin, f"to {cap}")
    else:
        return CLEAR
    return fired(
        f"{problem} with {egfr} on {egfr.when}",
        evidence=[metformin, egfr],
        steps=[step, avoid(DRUG.metformin, until=f"eGFR is stable at {egfr_below:g} or more")],
        trend=egfr,
        since=max(began(chart, metformin), low_since(chart, egfr, egfr_below)),
    )


@rule(
    "med-gabapentinoid-renal",
    "Gabapentinoid dose too high for the kidneys",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "FDA gabapentin and pregabalin labels",
        Checked.PARTLY,
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC7265598/table/table1-2049463720912496",
    ),
)
def gabapentinoid_dose(chart: Snapshot) -> Answer:
    """Only the kidneys clear this drug, and an excess causes drowsiness, confusion and falls.

    Fires above 1,400, 700 or 300 mg a day of gabapentin, or 300, 150 or 75 mg of pregabalin, at a
    creatinine clearance below 60, 30 or 15. Dialysis counts as below 15.
    """
    taken = chart.all_taking(_GABAPENTINOIDS)
    return for_each(chart, taken, lambda medicine: _above_limit(chart, medicine))


def _above_limit(chart: Snapshot, medicine: Medicine) -> Concern | None:
    drug = DRUG.gabapentin if medicine.is_a(DRUG.gabapentin) else DRUG.pregabalin
    limits = _DAILY_LIMITS[drug]
    written = dosing.daily_dose(medicine.prescription, medicine.drug, drug.name)
    if written and written <= limits[15]:
        return CLEAR
    clearance, on_dialysis = Clearance.of(chart), dialysis(chart)
    bands = [band for band in limits if on_dialysis or clearance.value < band]
    if not bands or (dose := medicine.daily_dose(drug)) <= limits[bands[0]]:
        return CLEAR
    too_high_below = max(band for band in limits if dose > limits[band])
    return fired(
        f"{drug.name} {dose:,g} mg a day {'on dialysis' if on_dialysis else f'with {clearance}'}",
        evidence=[medicine, on_dialysis, clearance.creatinine, clearance.weight],
        steps=[lower(medicine, f"taper to at most {limits[bands[0]]:,} mg a day")],
        part=drug.name,
        since=max(began(chart, medicine), clearance.since(chart, lambda c: c < too_high_below)),
    )


@rule(
    "med-renal-avoid",
    "Drug to avoid in kidney disease",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "AGS Beers Criteria 2023; FDA labels",
        Checked.PARTLY,
        "https://formweb.com/master/showpage.php?dir=iredell&whichpage=153",
    ),
    severity=0.6,
)
def drug_to_avoid(
    chart: Snapshot, *, clearance_below: float = 30, egfr_below: float = 60
) -> Answer:
    """At this kidney function the drug is more likely to harm than to help.

    Fires on nitrofurantoin, spironolactone, amiloride, triamterene or duloxetine at a creatinine
    clearance below {clearance_below}, and on baclofen or glyburide at an eGFR below {egfr_below}.
    Urgent for baclofen below 30. Not if the order says that nephrology directs it.
    """
    taken = chart.all_taking(_AVOIDED)
    return for_each(chart, taken, lambda m: _to_avoid(chart, m, clearance_below, egfr_below))


def _to_avoid(
    chart: Snapshot, medicine: Medicine, clearance_below: float, egfr_below: float
) -> Concern | None:
    if medicine.is_a(_AVOIDED_BY_EGFR):
        if not (egfr := low_egfr(chart, egfr_below)):
            return CLEAR
        function, values = f"{egfr} on {egfr.when}", [egfr]
        since = low_since(chart, egfr, egfr_below)
    else:
        clearance = Clearance.of(chart)
        if clearance.value >= clearance_below:
            return CLEAR
        function, values = str(clearance), [clearance.creatinine, clearance.weight]
        since = clearance.since(chart, lambda value: value < clearance_below)
    exclude_if_noted(_PER_NEPHROLOGY, "Directed by nephrology", medicine)
    urgent = medicine.is_a(DRUG.baclofen) and values[0].value < 30
    harm = next(harm for drugs, harm in _HARMS.items() if medicine.is_a(drugs))
    return fired(
        f"On {medicine} with {function}",
        evidence=[medicine, *values],
        steps=[
            call("ask about drowsiness and confusion") if urgent else None,
            withdraw(medicine, harm),
            assess(f"Decide whether {medicine} needs a substitute"),
        ],
        part=str(medicine),
        tier=URGENT if urgent else SOON,
        since=max(began(chart, medicine), since),
    )


@rule(
    "med-nsaid-ckd",
    "NSAID in kidney disease",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=PINCER,
    severity=0.6,
    version=2,
)
def nsaid_in_kidney_disease(
    chart: Snapshot, *, egfr_below: float = 45, urgent_below: float = 30
) -> Answer:
    """NSAIDs cut blood flow to kidneys that have little in reserve.

    Fires on an NSAID with a latest eGFR below {egfr_below}, and urgently below {urgent_below}.
    Gels, finished courses and aspirin up to 325 mg a day do not count.
    """
    nsaids = list(filter(_is_given_for_pain, chart.all_taking(_NSAIDS_AND_ASPIRIN)))
    if not nsaids or not (egfr := low_egfr(chart, egfr_below)):
        return CLEAR
    urgent = egfr.value < urgent_below or (egfr.value, egfr.comparator) == (urgent_below, "<")
    return [
        fired(
            f"On {nsaid} with {egfr} on {egfr.when}",
            evidence=[nsaid, egfr],
            steps=[
                call(
                    f"no more {nsaid} or other NSAIDs, including those bought over the counter",
                    when="today" if urgent else "this week",
                ),
                stop_nsaid(nsaid),
            ],
            part=str(nsaid),
            tier=URGENT if urgent else SOON,
            trend=egfr,
            since=max(began(chart, nsaid), low_since(chart, egfr, egfr_below)),
        )
        for nsaid in nsaids
    ]


def _is_given_for_pain(medicine: Medicine) -> bool:
    aspirin_mg = dosing.daily_dose(medicine.prescription, medicine.drug, "aspirin") or 0
    return medicine.is_a(DRUG.nsaid) or aspirin_mg > 325


@rule(
    "med-triple-whammy",
    "NSAID with a RAS inhibitor and a diuretic",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "SMASH prescribing safety indicators; bpacnz 2018",
        Checked.SECONDARY,
        "https://bpac.org.nz/2018/triple-whammy.aspx",
    ),
)
def triple_whammy(chart: Snapshot) -> Answer:
    """Together these three take away each of the kidney's defenses against acute injury.

    Fires when an NSAID, a RAS inhibitor and a diuretic are all active. Gels do not count.
    """
    nsaids = chart.all_taking(DRUG.nsaid)
    if not nsaids or not (ras := chart.taking(DRUG.ras_inhibitor)):
        return CLEAR
    diuretic = ras if ras.is_a(DRUG.diuretic) else chart.taking(DRUG.diuretic)
    if not diuretic:
        return CLEAR
    return [
        fired(
            f"Taking {nsaid} with {listed([ras, diuretic])}",
            evidence=[nsaid, ras, diuretic],
            steps=[stop_nsaid(nsaid), order(CODE.basic_metabolic_panel)],
            part=str(nsaid),
            since=began(chart, nsaid, ras, diuretic),
        )
        for nsaid in nsaids
    ]
