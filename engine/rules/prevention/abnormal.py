"""Abnormal laboratory results that nobody repeated or referred."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial

from engine.dates import days
from engine.facts import Problem, Result
from engine.findings.steps import Step, assess, avoid, call, hold, order, refer
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    each,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude, exclude_history, exclude_hospice
from engine.rules.prevention.reports import nothing_to_check, referred, since
from engine.rules.specimens import is_clumped
from engine.terminology import CODE, DRUG, LAB, Analyte
from engine.terminology.units import plain_unit

_COUNT = re.compile(r"([<>]?)\s*=?\s*(\d+)(?:\s*(?:-|to)\s*(\d+))?")
_COUNTLESS = re.compile(r"tntc|too numerous|innumerable|packed|loaded|full field|gross")
_FEW = re.compile(r"none|neg|rare|occ|few|absent|not seen|normal")
_USUAL_ALT_LIMIT = 40
_AFFECT_PLATELETS = DRUG.antithrombotic | DRUG.nsaid


@rule(
    "fu-other-abnormal",
    "Abnormal result without follow-up",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "VA electronic trigger for hematuria; practice policy for the rest",
        Checked.PARTLY,
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC5373770",
    ),
    severity=0.55,
)
def other_abnormal(
    chart: Snapshot,
    *,
    red_cells: float = 50,
    red_cell_days: float = 60,
    psa: float = 4,
    psa_days: float = 90,
    alt_times: float = 3,
    urgent_alt_times: float = 10,
    alt_days: float = 14,
    calcium: float = 11,
    urgent_calcium: float = 12,
    calcium_days: float = 14,
    platelets: float = 50,
) -> Answer:
    """An abnormal result that is seen once and then forgotten is how diagnoses are delayed.

    Fires with no normal repeat or referral after: over {red_cells} red cells per field in urine
    ({red_cell_days} days); PSA over {psa} ({psa_days} days); ALT over {alt_times} times its upper
    limit ({alt_days} days); or calcium of {calcium} or more ({calcium_days} days). It is urgent,
    with no wait, for ALT over {urgent_alt_times} times, calcium of {urgent_calcium} or more, or
    platelets below {platelets}. A repeat that is still abnormal does not close it, but changes the
    step to a work-up. Not when infection, menses or a known disease explains the result, except
    that nothing excuses the urgent ALT and calcium values.
    """
    parts = []
    if chart.coded(CODE.urine_red_cells, Result):
        parts.append(partial(_hematuria, chart, red_cells, red_cell_days))
    if chart.results_of(LAB.psa):
        parts.append(partial(_psa, chart, psa, psa_days))
    if chart.results_of(LAB.alt):
        parts.append(partial(_alt, chart, alt_times, urgent_alt_times, alt_days))
    if chart.results_of(LAB.calcium):
        parts.append(partial(_calcium, chart, calcium, urgent_calcium, calcium_days))
    if chart.results_of(LAB.platelets):
        parts.append(partial(_platelets, chart, platelets))
    return (
        each(chart, *parts)
        if parts
        else nothing_to_check(chart, "urine microscopy, PSA, ALT, calcium or platelet result")
    )


def _hematuria(chart: Snapshot, limit: float, wait_days: float) -> Concern | None:
    run: list[Result] = []
    for result in reversed(chart.coded(CODE.urine_red_cells, Result)):
        chart.seen.append(result)
        if not _has_red_cells(result, limit):
            break
        run.insert(0, result)
    if not run or (deadline := days(wait_days).after(run[0].when.day)) >= chart.today:
        return CLEAR
    first, last = run[0], run[-1]
    if referred(chart, first.when.day, CODE.urology):
        return CLEAR
    for cause in chart.coded(CODE.passing_cause_of_hematuria, Problem):
        if abs(cause.when.day - last.when.day).days <= 14:
            chart.seen.append(cause)
            raise Excluded(f"Explained by {cause.what}")
    exclude(chart, CODE.lasting_cause_of_hematuria)
    exclude_hospice(chart)
    return fired(
        f"Over {limit:g} red cells per field in urine on {last.when}, with no "
        f"{'repeat or referral' if last is first else f'referral since {first.when}'}",
        evidence=[last, first],
        steps=[refer(CODE.urology, "for blood in the urine"), order(CODE.urine_red_cells)],
        part="hematuria",
        since=deadline,
        searched=f"Looked for a clear repeat, cystoscopy or urology referral since {first.when}",
    )


def _has_red_cells(result: Result, limit: float) -> bool:
    """Counts come as numbers, as ranges such as "51-100", and as words."""
    said = str(result.answer).lower()
    if result.value is not None and plain_unit(result.unit) not in ("/ul", "/ml", "10*6/l"):
        return result.value > limit or (result.value == limit and result.comparator == ">")
    if result.answer and (count := _COUNT.match(said)) and "+" not in said:
        sign, least = count[1], int(count[2])
        return sign != "<" and (least > limit or (least == limit and bool(sign or count[3])))
    if _COUNTLESS.search(said) or _FEW.search(said):
        return bool(_COUNTLESS.search(said))
    raise Unknown(f"The urine red cell count of {result.when} could not be read")


def _psa(chart: Snapshot, limit: float, wait_days: float) -> Concern | None:
    run = _run(chart, LAB.psa, lambda psa: psa.above(limit))
    if not _has_waited(chart, run, wait_days) or referred(chart, run[0].day, CODE.urology):
        return CLEAR
    exclude_history(chart, CODE.prostate_cancer)
    exclude_hospice(chart)
    step = refer(CODE.urology, "for a raised PSA") if run[1:] else order(LAB.psa, "to confirm it")
    return _unanswered(run, wait_days, "a urology referral", step)


def _alt(chart: Snapshot, times: float, urgent_times: float, wait_days: float) -> Concern | None:
    run = _run(chart, LAB.alt, lambda alt: alt.above(times * _upper_limit(alt)))
    if not run:
        return CLEAR
    last = run[-1]
    if last.above(urgent_times * _upper_limit(last)):
        return _alarming(
            last,
            "ask about jaundice, confusion, vomiting, acetaminophen, alcohol and new drugs",
            assess("Review every drug and supplement for liver injury"),
            order(CODE.liver_panel, "within 48 hours"),
            order(LAB.inr, "with the liver panel"),
            severity=0.85,
        )
    if not _has_waited(chart, run, wait_days) or any(
        referred(chart, run[0].day, service) for service in (CODE.hepatology, CODE.gastroenterology)
    ):
        return CLEAR
    exclude(chart, CODE.chronic_liver_disease)
    exclude_hospice(chart)
    return _unanswered(
        run,
        wait_days,
        "a liver referral",
        assess("Review alcohol, drugs and supplements, and test for hepatitis B and C"),
        refer(CODE.hepatology, "for a raised ALT") if run[1:] else order(CODE.liver_panel),
    )


def _upper_limit(alt: Reading) -> float:
    return alt.lab_range[1] or _USUAL_ALT_LIMIT


def _calcium(chart: Snapshot, limit: float, urgent: float, wait_days: float) -> Concern | None:
    run = _run(chart, LAB.calcium, lambda calcium: calcium.at_least(limit))
    if not run:
        return CLEAR
    last, hormone = run[-1], order(CODE.parathyroid_hormone_test, "with calcium and albumin")
    if last.at_least(urgent):
        return _alarming(
            last,
            "ask about confusion, vomiting, thirst and calcium or vitamin D supplements",
            *(hold(drug, "until calcium is normal") for drug in chart.all_taking(DRUG.thiazide)),
            order(CODE.basic_metabolic_panel, "within 48 hours"),
            hormone,
            severity=graded(last.value, urgent, 14),
        )
    if not _has_waited(chart, run, wait_days) or since(
        chart, run[0].day, CODE.parathyroid_hormone_test
    ):
        return CLEAR
    exclude(chart, CODE.cause_of_high_calcium)
    exclude_hospice(chart)
    review = assess("Review calcium and vitamin D supplements, thiazides and lithium")
    repeat = order(CODE.basic_metabolic_panel)
    return _unanswered(run, wait_days, "a parathyroid hormone level", review, repeat, hormone)


def _platelets(chart: Snapshot, limit: float) -> Concern | None:
    run = _run(chart, LAB.platelets, lambda count: count.below(limit))
    if not run or (run[1:] and referred(chart, run[0].day, CODE.hematology)):
        return CLEAR
    last = run[-1]
    exclude(chart, CODE.cause_of_low_platelets)
    if treatment := chart.taking(DRUG.chemotherapy):
        raise Excluded(f"Takes {treatment}")
    repeat = "in a citrate tube; the last sample clumped" if is_clumped(last) else "with a smear"
    return _alarming(
        last,
        "ask about bleeding, bruising, fever and new drugs",
        assess("Review antithrombotics and NSAIDs") if chart.taking(_AFFECT_PLATELETS) else None,
        order(CODE.blood_count, f"within 48 hours, {repeat}"),
        refer(CODE.hematology, "for low platelets") if run[1:] else None,
        avoid(_AFFECT_PLATELETS, until=f"platelets are {limit:g} or more"),
        severity=graded(last.value, limit, 10),
    )


def _run(chart: Snapshot, analyte: Analyte, abnormal: Callable[[Reading], bool]) -> list[Reading]:
    """The abnormal outpatient values since the last normal one, one for each day, oldest first."""
    last = chart.unresolved(analyte, abnormal)
    if not last:
        return []
    run = [last]
    for reading in reversed(chart.series(analyte)):
        if reading.day < run[0].day and not reading.acute:
            if not abnormal(reading):
                break
            run.insert(0, reading)
    return run


def _has_waited(chart: Snapshot, run: list[Reading], wait_days: float) -> bool:
    return bool(run) and _deadline(run, wait_days) < chart.today


def _deadline(run: list[Reading], wait_days: float) -> date:
    return days(wait_days).after(run[0].day)


def _unanswered(run: list[Reading], wait_days: float, work_up: str, *steps: Step) -> Concern:
    first, last = run[0], run[-1]
    history = f"high since {first.when}, with no work-up" if run[1:] else "with no repeat since"
    return fired(
        f"{last} on {last.when}, {history}",
        evidence=[last, first],
        steps=steps,
        part=last.analyte.key,
        trend=last,
        since=_deadline(run, wait_days),
        searched=f"Looked for a normal repeat or {work_up} since {first.when}",
    )


def _alarming(last: Reading, ask: str, *steps: Step | None, severity: float) -> Concern:
    return fired(
        f"{last} on {last.when}, with no safer value since",
        evidence=[last],
        steps=[call(ask), *steps],
        part=last.analyte.key,
        tier=URGENT,
        severity=severity,
        trend=last,
        since=last.day,
        urgent_for=days(14),
    )
