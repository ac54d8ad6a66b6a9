"""Levothyroxine and its TSH."""

from datetime import date

from engine.dates import days, months, spell
from engine.findings.steps import increase, lower, order
from engine.medicines import Change, Medicine
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Aim,
    Answer,
    Checked,
    Concern,
    Snapshot,
    Source,
    fired,
    rule,
)
from engine.rules.circumstances import exclude, exclude_history, pregnancy
from engine.rules.medication.lapses import lapse, order_test, tested_since
from engine.terminology import CODE, DRUG, LAB


@rule(
    "med-levothyroxine",
    "TSH overdue or out of range on levothyroxine",
    tier=ROUTINE,
    aim=Aim.SAFETY,
    source=Source(
        "2014 American Thyroid Association hypothyroidism guideline",
        Checked.PARTLY,
        "https://mdedge-cache.qa01.mdedge.com/familymedicine/article/63420/"
        "endocrinology/how-often-should-you-follow-patient-newly-diagnosed",
    ),
)
def levothyroxine_tsh(
    chart: Snapshot,
    *,
    low: float = 0.1,
    high: float = 10,
    every_months: float = 12,
    recheck_weeks: float = 8,
) -> Answer:
    """Too much levothyroxine risks atrial fibrillation and fractures; too little leaves them ill.

    Fires on a TSH below {low} or above {high} with no dose change since, with no TSH in
    {every_months} months, or with none by {recheck_weeks} weeks after a change. A TSH in the first
    4 weeks after a change is too early to count. Not in central hypothyroidism. Thyroid cancer
    excuses only a low TSH, since those patients still need it measured and kept down.
    """
    medicine = chart.taking(DRUG.levothyroxine)
    if not medicine:
        return CLEAR
    concern = (
        _unchecked_change(chart, medicine, recheck_weeks, every_months)
        or lapse(chart, medicine, [LAB.tsh], months(every_months), part="overdue")
        or _tsh_out_of_range(chart, medicine, low, high)
    )
    if concern:
        exclude(chart, CODE.central_hypothyroidism)
        if pregnancy(chart):
            concern.tier = SOON
    return concern


def _settled_from(chart: Snapshot) -> tuple[Change, date] | None:
    """The last change of dose, and the first day on which a TSH reflects it."""
    changes = chart.changes(DRUG.levothyroxine)
    return (changes[-1], days(28).after(changes[-1].day)) if changes else None


def _unchecked_change(
    chart: Snapshot, medicine: Medicine, recheck_weeks: float, every_months: float
) -> Concern | None:
    if not (last := _settled_from(chart)):
        return CLEAR
    change, settled = last
    due = days(7 * recheck_weeks).after(change.day)
    is_recent = change.day >= months(every_months).before(chart.today)
    if due > chart.today or not is_recent or tested_since(chart, LAB.tsh, settled):
        return CLEAR
    return fired(
        f"TSH not rechecked after {change} on {spell(change.day)}",
        evidence=[change, medicine, chart.latest(LAB.tsh)],
        steps=[order_test(LAB.tsh)],
        part="overdue",
        since=due,
        searched=f"Looked for TSH since {spell(settled)}",
    )


def _tsh_out_of_range(
    chart: Snapshot, medicine: Medicine, low: float, high: float
) -> Concern | None:
    tsh, last = chart.latest(LAB.tsh), _settled_from(chart)
    if not tsh or (last and tsh.day < last[1]) or not (tsh.below(low) or tsh.above(high)):
        return CLEAR
    is_low = tsh.below(low)
    if is_low:
        exclude_history(chart, CODE.thyroid_malignancy)
    step = "by 12.5 to 25 mcg"
    change = (
        lower(medicine, step) if is_low else increase(medicine, f"{step}, if it is being taken")
    )
    return fired(
        f"{tsh} on {tsh.when}, with no change to levothyroxine since",
        evidence=[tsh, medicine],
        steps=[
            order(LAB.tsh, "now: the last was drawn in hospital")
            if tsh.acute
            else order(LAB.tsh, "6 weeks after the change", after_days=42),
            None if tsh.acute else change,
        ],
        part="range",
        tier=SOON,
        trend=tsh,
        since=tsh.day,
    )
