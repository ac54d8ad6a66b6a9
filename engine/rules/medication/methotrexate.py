"""Low-dose methotrexate."""

import re

from engine.dates import months
from engine.findings.steps import Step, call, hold, order, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    CRITICAL,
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
    rule,
)
from engine.rules.medication.clearance import low_egfr, low_since
from engine.rules.medication.lapses import lapse
from engine.rules.medication.sources import PINCER
from engine.rules.medication.therapy import began, is_given_for
from engine.terminology import CODE, DRUG, LAB, dosing

_WEEKLY = re.compile(r"\bweekly\b|\b(?:once|per|day|every|each) (?:a )?week\b|\bq ?w(?:ee)?k")
_SPLIT = re.compile(r"\b(?:[23]|two|three) doses\b|\b(?:one|1) day\b|\bsplit\b|\bdivided\b")
# A weekly dose is split into three at most.
_MOST_DOSES_A_WEEK = 3


@rule(
    "med-methotrexate-labs",
    "Methotrexate monitoring overdue",
    tier=SOON,
    aim=Aim.SAFETY,
    source=PINCER,
    version=2,
)
def methotrexate_labs(chart: Snapshot, *, every_months: float = 3) -> Answer:
    """Methotrexate can suppress the marrow and scar the liver before there is any symptom.

    Fires after {every_months} months on it with no blood count or no liver tests in that time.
    Tests recorded as done elsewhere count.
    """
    methotrexate = chart.taking(DRUG.methotrexate)
    if not methotrexate:
        return CLEAR
    every, tests = months(every_months), [LAB.hemoglobin, LAB.alt]
    kidneys = order(CODE.basic_metabolic_panel)
    return lapse(chart, methotrexate, tests, every, kidneys, once_taken_for=every)


@rule(
    "med-methotrexate-danger",
    "Dangerous methotrexate order",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "ISMP medication safety best practices; FDA methotrexate label",
        Checked.PARTLY,
        "https://sentinelinitiative.org/studies/drugs/methotrexate-oral",
    ),
    severity=0.9,
)
def methotrexate_danger(chart: Snapshot, *, egfr_below: float = 30) -> Answer:
    """Methotrexate taken daily, with trimethoprim or in kidney failure can destroy the marrow.

    Critical when it is written for more than three doses a week. Urgent with trimethoprim, or at an
    eGFR below {egfr_below}. Not for a weekly dose split over a day, or a cancer regimen.
    """
    methotrexate = chart.taking(DRUG.methotrexate)
    if not methotrexate:
        return CLEAR
    cancer = CODE.methotrexate_cancer
    if is_given_for(methotrexate, cancer) or (
        not methotrexate.prescription.reasons and chart.has(cancer)
    ):
        raise Excluded("Part of a cancer regimen")
    return each(
        chart,
        lambda: _too_often(chart, methotrexate),
        lambda: _with_trimethoprim(chart, methotrexate),
        lambda: _in_kidney_failure(chart, methotrexate, egfr_below),
    )


def _check_for_toxicity() -> list[Step]:
    return [
        call("no more methotrexate; ask about mouth sores, fever and bleeding", when="now"),
        order(CODE.blood_count, "today"),
        order(CODE.basic_metabolic_panel, "today"),
    ]


def _too_often(chart: Snapshot, methotrexate: Medicine) -> Concern | None:
    sig, rate = (
        methotrexate.prescription.sig.lower(),
        dosing.doses_per_day(methotrexate.prescription),
    )
    weekly = _WEEKLY.search(sig)
    if rate is None and not weekly:
        raise Unknown("How often methotrexate is taken could not be read")
    if rate is None or round(7 * rate, 3) <= _MOST_DOSES_A_WEEK or (weekly and _SPLIT.search(sig)):
        return CLEAR
    written = "daily" if rate >= 1 else "several days a week"
    return fired(
        f"Methotrexate is ordered {written}, "
        f"{'though its directions say weekly' if weekly else 'not weekly'}",
        evidence=[methotrexate],
        steps=[
            *_check_for_toxicity(),
            hold(methotrexate, "until the order is rewritten as weekly"),
        ],
        part="daily",
        tier=URGENT if weekly else CRITICAL,
        severity=1,
    )


def _with_trimethoprim(chart: Snapshot, methotrexate: Medicine) -> Concern | None:
    trimethoprim = chart.taking(DRUG.trimethoprim)
    if not trimethoprim:
        return CLEAR
    return fired(
        f"Taking {trimethoprim} with methotrexate",
        evidence=[trimethoprim, methotrexate],
        steps=[
            *_check_for_toxicity(),
            stop(trimethoprim, "choose another antibiotic"),
            hold(methotrexate, "until the blood count is back"),
        ],
        part="trimethoprim",
        since=began(chart, trimethoprim, methotrexate),
    )


def _in_kidney_failure(chart: Snapshot, methotrexate: Medicine, limit: float) -> Concern | None:
    egfr = low_egfr(chart, limit)
    if not egfr:
        return CLEAR
    return fired(
        f"On methotrexate with {egfr} on {egfr.when}",
        evidence=[methotrexate, egfr],
        steps=[*_check_for_toxicity(), hold(methotrexate, "until its prescriber has reviewed it")],
        part="kidneys",
        trend=egfr,
        since=max(began(chart, methotrexate), low_since(chart, egfr, limit)),
    )
