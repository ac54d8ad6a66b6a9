"""Keeping warfarin in range."""

import re

from engine.dates import days, months, spell
from engine.facts import Problem
from engine.findings.steps import call, hold, increase, lower, order, stop
from engine.medicines import Medicine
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
    fired,
    rule,
)
from engine.rules.medication.lapses import lapse, tested_since
from engine.rules.medication.sources import INTERACTIONS
from engine.rules.medication.therapy import GIVEN_IN_COURSES, began, exclude_if_noted
from engine.terminology import CODE, DRUG, LAB

_AT_A_CLINIC = re.compile(rf"\b(?:{CODE.anticoagulation_clinic.words})\b")
_MITRAL = re.compile(r"\b(?:mitral|mvr)\b", re.I)
_HOLD_FROM = 4.5
_URGENT_FOR = days(42)


@rule(
    "med-warfarin-inr",
    "INR overdue or out of range",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "CHEST 2012 antithrombotic guideline; 2023 atrial fibrillation guideline",
        Checked.PARTLY,
        "https://pubmed.ncbi.nlm.nih.gov/30368762/",
    ),
    severity=0.7,
    version=2,
)
def warfarin_inr(
    chart: Snapshot,
    *,
    every_weeks: float = 6,
    stable_weeks: float = 12,
    repeat_days: float = 14,
    urgent_from: float = 4,
    urgent_below: float = 1.5,
) -> Answer:
    """Outside its narrow range, warfarin either causes bleeding or fails to prevent clots.

    Fires with no INR in {every_weeks} weeks ({stable_weeks} if the last three were in range over
    8 weeks or more), or an INR out of range with no repeat in {repeat_days} days. The range is the
    personal goal, 2.5 to 3.5 for a mechanical mitral valve, or else 2 to 3. An outpatient INR of
    {urgent_from} or more, or below {urgent_below} after the first week, is urgent at once and for 6
    weeks, unless the dose was then changed. Not if an anticoagulation clinic manages it.
    """
    warfarin = chart.taking(DRUG.warfarin)
    if not warfarin:
        return CLEAR
    start, (low, high) = began(chart, warfarin), _goal(chart)
    inrs = [inr for inr in chart.series(LAB.inr) if inr.day > start][-3:]
    in_range = [inr.value >= low and inr.value <= high and not inr.comparator for inr in inrs]
    concern = None
    if inrs and (inrs[-1].below(low) or inrs[-1].above(high)):
        inr = inrs[-1]
        settled = (inr.day - start).days > 7
        extreme = inr.at_least(urgent_from) or (settled and inr.below(urgent_below))
        urgent = extreme and not inr.acute and not chart.changes(DRUG.warfarin, since=inr.day)
        if urgent or (chart.today - inr.day).days > repeat_days:
            concern = _out_of_range(chart, warfarin, inr, (low, high), urgent, repeat_days)
    else:
        stable = in_range == [True] * 3 and (inrs[-1].day - inrs[0].day).days >= 56
        every = days(7 * (stable_weeks if stable else every_weeks))
        concern = lapse(chart, warfarin, [LAB.inr], every, once_taken_for=days(7), part="overdue")
    if concern:
        _exclude_clinic(chart, warfarin)
    return concern


def _goal(chart: Snapshot) -> tuple[float, float]:
    low, high = (2.5, 3.5) if _has_mechanical_mitral_valve(chart) else (2, 3)
    personal = chart.goal(LAB.inr)
    return (personal.low or low, personal.high or high) if personal else (low, high)


def _has_mechanical_mitral_valve(chart: Snapshot) -> bool:
    """ICD has one code for every position, so the wording must say which."""
    valves = (valve for valve in chart.coded(CODE.mechanical_valve, Problem) if valve.confirmed)
    return bool(chart.had(CODE.mechanical_mitral_valve)) or any(
        _MITRAL.search(name) for valve in valves for name in valve.what.names
    )


def _exclude_clinic(chart: Snapshot, warfarin: Medicine) -> None:
    reason, clinic = "Managed by an anticoagulation clinic", CODE.anticoagulation_clinic
    exclude_if_noted(_AT_A_CLINIC, reason, warfarin)
    if chart.has(clinic) or chart.had(clinic, within=months(6)):
        raise Excluded(reason)


def _out_of_range(
    chart: Snapshot,
    warfarin: Medicine,
    inr: Reading,
    goal: tuple[float, float],
    urgent: bool,
    repeat_days: float,
) -> Concern:
    is_high = inr.above(goal[1])
    fresh = (chart.today - inr.day).days <= repeat_days
    adjust = lower if is_high else increase
    if not fresh:
        change = adjust(warfarin, "only if the repeat agrees")
    elif inr.value >= _HOLD_FROM:
        change = hold(warfarin, "until the INR is back near its range")
    else:
        change = adjust(warfarin, "unless missed or extra doses explain it")
    ask = "bleeding, extra doses and new drugs" if is_high else "missed doses and signs of a clot"
    return fired(
        f"{inr} on {inr.when}, {'above' if is_high else 'below'} the goal of "
        f"{goal[0]:.1f} to {goal[1]:.1f}, and not repeated",
        evidence=[inr, warfarin, chart.goal(LAB.inr)],
        steps=[
            call(f"ask about {ask}", when="today" if urgent else "this week"),
            change,
            order(LAB.inr, "within 3 days" if fresh or urgent else ""),
        ],
        part="range",
        tier=URGENT if urgent else SOON,
        trend=inr,
        since=inr.day if urgent else days(repeat_days).after(inr.day),
        urgent_for=_URGENT_FOR if urgent else None,
    )


@rule(
    "med-warfarin-interaction",
    "New drug that interacts with warfarin",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source("FDA warfarin label; AGS Beers Criteria 2023", Checked.PARTLY, INTERACTIONS),
    severity=0.7,
)
def warfarin_interaction(chart: Snapshot, *, new_days: float = 14) -> Answer:
    """This drug can move the INR far out of range within days.

    Fires on warfarin when sulfamethoxazole, metronidazole, fluconazole, ciprofloxacin,
    clarithromycin, erythromycin, amiodarone or rifampin was begun in the last {new_days} days, with
    no INR two days or more later. A finished course counts, because its effect outlasts it.
    """
    warfarin = chart.taking(DRUG.warfarin)
    if not warfarin:
        return CLEAR
    cutoff = days(new_days).before(chart.today)
    finished = (m for m in chart.medicines if m.last_day and cutoff <= m.day <= m.last_day)
    candidates = {
        str(medicine): medicine
        for medicine in (*finished, *chart.all_taking(DRUG.warfarin_interacting))
        if medicine.drug.systemic and medicine.is_a(DRUG.warfarin_interacting)
    }
    concerns = []
    for name, medicine in candidates.items():
        start = began(chart, medicine)
        if not medicine.prescription.when:
            chart.doubt(f"The order for {name} has no date")
        elif start >= cutoff and not tested_since(chart, LAB.inr, days(2).after(start)):
            replaceable = medicine.is_a(GIVEN_IN_COURSES) and medicine.is_active(chart.today)
            concerns.append(
                fired(
                    f"{name} started on {spell(start)} with warfarin, and no INR since",
                    evidence=[medicine, warfarin, chart.latest(LAB.inr)],
                    steps=[
                        call("ask about bleeding, and arrange the INR"),
                        stop(medicine, "if another drug will do") if replaceable else None,
                        order(LAB.inr, f"3 to 5 days after {name} was started"),
                    ],
                    part=name,
                    since=start,
                    searched=f"Looked for an INR since {name} was started",
                    certain=True,
                )
            )
    return concerns
