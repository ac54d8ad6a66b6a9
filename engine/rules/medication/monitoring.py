"""Drugs with little room between too little and too much."""

import re
from functools import partial

from engine.dates import days, months, spell
from engine.findings.steps import Role, Step, assess, call, hold, lower, order
from engine.medicines import Medicine, Move
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    each,
    fired,
    rule,
)
from engine.rules.history import turned
from engine.rules.medication.lapses import KIDNEY_TESTS, lapse, tested_since
from engine.rules.medication.sources import pincer_and
from engine.rules.medication.therapy import began, likely_dose, stop_nsaid
from engine.terminology import CODE, DRUG, LAB

_RAISE_LITHIUM = DRUG.nsaid | DRUG.thiazide | DRUG.loop_diuretic | DRUG.ras_inhibitor
_TROUGH = "12 hours after a dose"
_DRAWN_EARLY = re.compile(
    r"(?<![\d-])(?<!\d\.)(?<!least )(?<!than )(?<!within )(?<![<>] )(?<![<>])"
    r"[0-5](?:\.\d+)? ?(?:h|hrs?|hours?) (?:after|post)"
)


@rule(
    "med-lithium",
    "Lithium level needed",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=pincer_and("AGS Beers Criteria 2023"),
    severity=0.6,
)
def lithium_level(chart: Snapshot, *, every_months: float = 3, new_days: float = 90) -> Answer:
    """Lithium turns toxic just above its working level, and common drugs push it there.

    Fires after {every_months} months on lithium with no level in that time. Fires urgently when an
    NSAID, thiazide, loop diuretic or RAS inhibitor was added in the last {new_days} days with no
    level two days or more later.
    """
    lithium = chart.taking(DRUG.lithium)
    if not lithium:
        return CLEAR
    every = months(every_months)

    def overdue() -> Concern | None:
        also = _with_lithium_level(chart)
        tests = [LAB.lithium]
        return lapse(
            chart, lithium, tests, every, *also, once_taken_for=every, detail=_TROUGH, part="level"
        )

    others = chart.all_taking(_RAISE_LITHIUM)
    return each(chart, *(partial(_added, chart, lithium, m, new_days) for m in others), overdue)


def _with_lithium_level(chart: Snapshot) -> list[Step]:
    """The metabolic panel brings creatinine and calcium."""
    year_ago = months(12).before(chart.today)
    has_tsh = any(result.when.day >= year_ago for result in chart.results_of(LAB.tsh))
    return [order(CODE.basic_metabolic_panel), *(() if has_tsh else [order(LAB.tsh)])]


def _added(chart: Snapshot, lithium: Medicine, other: Medicine, new_days: float) -> Concern | None:
    start = began(chart, other)
    if (chart.today - start).days > new_days or start < began(chart, lithium):
        return CLEAR
    if tested_since(chart, LAB.lithium, days(2).after(start)):
        return CLEAR
    return fired(
        f"{other} added to lithium on {spell(start)}, and no level since",
        evidence=[other, lithium, chart.latest(LAB.lithium)],
        steps=[
            call("ask about tremor, unsteadiness, vomiting and confusion"),
            stop_nsaid(other) if other.is_a(DRUG.nsaid) else None,
            order(LAB.lithium, f"{_TROUGH}, within a week of the new drug"),
            *_with_lithium_level(chart),
        ],
        part=str(other),
        tier=URGENT,
        since=start,
        searched=f"Looked for a lithium level since {other} was started",
        back_to=start,
    )


@rule(
    "med-amiodarone-labs",
    "Amiodarone monitoring overdue",
    tier=ROUTINE,
    source=pincer_and("FDA amiodarone label"),
)
def amiodarone_labs(chart: Snapshot, *, every_months: float = 6) -> Answer:
    """Amiodarone can quietly injure the thyroid, liver and lungs.

    Fires after {every_months} months on it with no TSH or no ALT in that time.
    """
    amiodarone = chart.taking(DRUG.amiodarone)
    if not amiodarone:
        return CLEAR
    every, ask = months(every_months), assess("Ask about cough and dyspnea", owner=Role.NURSE)
    return lapse(chart, amiodarone, [LAB.tsh, LAB.alt], every, ask, once_taken_for=every)


@rule(
    "med-digoxin",
    "Digoxin level, dose or monitoring",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "2023 atrial fibrillation guideline; AGS Beers Criteria 2023",
        Checked.PARTLY,
        "http://www.virginiageriatrics.org/consult/medications/not8.html",
    ),
)
def digoxin_safety(
    chart: Snapshot, *, level_from: float = 1.2, urgent_from: float = 2, daily_mg: float = 0.125
) -> Answer:
    """Higher digoxin levels add deaths but no benefit, and weak kidneys or low potassium add more.

    Fires on a latest level from {level_from} ng/mL up to the critical 2.5 (urgently from
    {urgent_from}), unless it was drawn within 6 hours of a dose or the dose has since been cut; on
    more than {daily_mg} mg a day from age 65; or with no potassium or no creatinine in 12 months.
    """
    digoxin = chart.taking(DRUG.digoxin)
    if not digoxin:
        return CLEAR
    return each(
        chart,
        lambda: _digoxin_level(chart, digoxin, level_from, urgent_from),
        lambda: _digoxin_dose(chart, digoxin, daily_mg),
        lambda: lapse(chart, digoxin, KIDNEY_TESTS, months(12), part="labs"),
    )


def _digoxin_level(
    chart: Snapshot, digoxin: Medicine, level_from: float, urgent_from: float
) -> Concern | None:
    level = chart.unresolved(LAB.digoxin, lambda reading: reading.at_least(level_from))
    if not level or level.value >= 2.5:
        return CLEAR
    if _DRAWN_EARLY.search(level.result.note.lower()):
        raise Excluded("The level was drawn within 6 hours of a dose")
    if any(c.move is not Move.RAISED for c in chart.changes(DRUG.digoxin, since=level.day)):
        raise Excluded("The dose has changed since")
    urgent = level.value >= urgent_from
    return fired(
        f"{level} on {level.when}, above the aim of 0.5 to 0.9",
        evidence=[level, digoxin],
        steps=[
            call("ask about nausea, vision, confusion and a slow pulse") if urgent else None,
            hold(digoxin, "until the level falls, then resume a lower dose")
            if urgent
            else lower(digoxin, "if the level was drawn 6 hours or more after a dose"),
            order(CODE.basic_metabolic_panel),
            order(LAB.digoxin, "just before a dose, a week after the change", after_days=7),
        ],
        part="level",
        tier=URGENT if urgent else SOON,
        trend=level,
        since=level.day,
        urgent_for=days(14),
    )


def _digoxin_dose(chart: Snapshot, digoxin: Medicine, daily_mg: float) -> Concern | None:
    if chart.age < 65 or (dose := likely_dose(chart, digoxin, DRUG.digoxin)) <= daily_mg:
        return CLEAR
    return fired(
        f"Digoxin {dose:.3g} mg a day at 65 or older",
        evidence=[digoxin, chart.patient],
        steps=[lower(digoxin, f"to {daily_mg:g} mg a day or less")],
        part="dose",
        since=max(began(chart, digoxin), turned(chart, 65)),
    )
