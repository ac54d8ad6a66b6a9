"""Hypoglycemia: when it has happened, when it is likely, and being ready for it."""

from engine.dates import days, months, spell, years
from engine.facts import Fact
from engine.findings.steps import Step, assess, avoid, call, lower, order, record, start, stop
from engine.medicines import Medicine, Move
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Excluded,
    Snapshot,
    Unknown,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude, frailty
from engine.rules.diabetes import sources
from engine.rules.history import latest_run, seen_for
from engine.rules.starting import allergy_to, exclude_allergy
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed

_WINDOW = days(90)
_INSULIN_OR_SULFONYLUREA = DRUG.insulin | DRUG.sulfonylurea


def serious_lows(chart: Snapshot, below: float = 54) -> list[Reading | Fact]:
    """Values below the limit, and diagnoses and visits for hypoglycemia, in the last 90 days."""
    values = [each for each in chart.recent(LAB.glucose, _WINDOW) if each.below(below)]
    return [*values, *seen_for(chart, CODE.hypoglycemia, _WINDOW)]


@rule(
    "dm-hypoglycemia", "Hypoglycemia on treatment", tier=URGENT, aim=Aim.SAFETY, source=sources.LOWS
)
def hypoglycemia(chart: Snapshot, *, low: float = 70, serious: float = 54) -> Answer:
    """One low blunts the warning signs of the next, which may cause a fall, a crash or a seizure.

    Fires on insulin, a sulfonylurea or a glinide when the last 90 days hold an outpatient glucose
    below {low} mg/dL on two days, any glucose below {serious}, or a visit or diagnosis for
    hypoglycemia. Not when one of these drugs has been lowered or stopped since the last low.
    """
    medicines = chart.all_taking(DRUG.hypoglycemic)
    if not medicines:
        return CLEAR
    values = chart.recent(LAB.glucose, _WINDOW)
    mild = [each for each in values if not each.acute and each.below(low)]
    severe = serious_lows(chart, serious)
    low_days = {each.day for each in mild}
    if not severe and len(low_days) < 2:
        if not values:
            raise Unknown(f"No glucose result in the last {_WINDOW}")
        return CLEAR
    lows = sorted([*mild, *severe], key=lambda each: each.when, reverse=True)
    last = lows[0].when.day
    _exclude_if_reduced(chart, lows[0])
    worst = min((e for e in lows if isinstance(e, Reading)), key=lambda e: e.value, default=None)
    said = f"{worst} on {worst.when}" if worst else f"hypoglycemia on {lows[0].when}"
    occasions = len({each.when.day for each in lows})
    return fired(
        f"{said}{f', with lows on {occasions} days' * (occasions > 1)}, on {listed(medicines)}",
        evidence=[worst, *lows[:5], *medicines],
        steps=[
            call("ask about lows, missed meals, alcohol, driving and warning signs"),
            *(
                lower(each, "by 10 to 20%" if each.is_a(DRUG.insulin) else "by half or more")
                for each in medicines
            ),
            assess("Offer continuous glucose monitoring"),
            _glucagon_if_needed(chart),
            avoid(DRUG.hypoglycemic, until="there has been no low for 90 days"),
        ],
        trend=worst,
        severity=0.9 if severe else 0.6,
        since=last,
        urgent_for=_WINDOW,
    )


def _exclude_if_reduced(chart: Snapshot, event: Reading | Fact) -> None:
    for change in chart.changes(DRUG.hypoglycemic, since=event.when.day):
        if change.move in (Move.LOWERED, Move.STOPPED):
            chart.seen += [event, change]
            raise Excluded(f"Acted on: {change} on {spell(change.day)}")


def _start_glucagon() -> Step:
    return start(DRUG.glucagon, detail="nasal or ready to inject; teach the household to use it")


def _glucagon_if_needed(chart: Snapshot) -> Step | None:
    has_some = chart.prescribed(DRUG.glucagon_rescue, within=years(2))
    barred = chart.has(CODE.insulinoma_or_pheochromocytoma)
    return (
        None if has_some or barred or allergy_to(chart, DRUG.glucagon_rescue) else _start_glucagon()
    )


@rule(
    "dm-glucagon-missing",
    "Insulin without glucagon",
    tier=ROUTINE,
    source=sources.GLUCAGON,
    severity=0.3,
)
def glucagon_missing(chart: Snapshot, *, every_months: float = 24) -> Answer:
    """In a severe low the patient cannot swallow sugar, but the household can give glucagon.

    Fires on insulin with no order for glucagon in {every_months} months, by when a kit has expired.
    Not with an insulinoma or pheochromocytoma.
    """
    insulin = chart.taking(DRUG.insulin)
    if not insulin or chart.prescribed(DRUG.glucagon_rescue, within=months(every_months)):
        return CLEAR
    exclude(chart, CODE.insulinoma_or_pheochromocytoma)
    exclude_allergy(chart, DRUG.glucagon_rescue)
    orders = [each for each in chart.medicines if each.is_a(DRUG.glucagon_rescue)]
    cutoff = months(every_months).before(chart.today)
    if any(each.prescription.when.last_day >= cutoff for each in orders):
        raise Unknown("The date of the glucagon order is not exact enough")
    last = orders[-1].prescription if orders else None
    return fired(
        f"On {insulin} with no glucagon {f'ordered since {last.when}' if last else 'on record'}",
        evidence=[insulin, last],
        searched=f"Looked for a glucagon order in the last {months(every_months)}",
        steps=[_start_glucagon()],
    )


@rule(
    "dm-overtreatment-older",
    "Diabetes overtreated in an older adult",
    tier=SOON,
    aim=Aim.SAFETY,
    source=sources.OVERTREATMENT,
    version=2,
)
def overtreatment(chart: Snapshot, *, a1c_below: float = 7, age: float = 75) -> Answer:
    """At this age, tight control with insulin or a sulfonylurea brings more hypoglycemia than
    benefit.

    Fires from age {age}, or from 65 with dementia or frailty, on insulin or a sulfonylurea, with
    an A1c below {a1c_below}% in the last 6 months. In type 1 diabetes the goal is relaxed and
    insulin is never stopped. Not when treatment has been reduced since that A1c.
    """
    medicines = chart.all_taking(_INSULIN_OR_SULFONYLUREA) if chart.age >= 65 else []
    if not medicines:
        return CLEAR
    frail = frailty(chart) if chart.age < age else None
    if chart.age < age and not frail:
        return CLEAR
    a1c = chart.require(LAB.a1c, within=months(6))
    if not a1c.below(a1c_below):
        return CLEAR
    _exclude_if_reduced(chart, a1c)
    type_1 = chart.has(CODE.type_1_diabetes)
    run = latest_run(chart, LAB.a1c, lambda value: value < a1c_below)
    starts = [c.day for c in chart.changes(_INSULIN_OR_SULFONYLUREA) if c.move is Move.STARTED]
    return fired(
        f"{a1c} on {listed(medicines)} at age {chart.age}",
        evidence=[a1c, *medicines, frail, type_1, chart.patient],
        steps=[
            *_less_of(medicines, type_1=bool(type_1)),
            assess("Ask about lows and falls"),
            record("Record a relaxed A1c goal"),
            order(LAB.a1c, "in 3 months", after_days=90),
        ],
        trend=a1c,
        severity=graded(a1c.value, a1c_below, 5.5),
        since=max([(run[-1] if run else a1c).day, *starts[-1:]]),
    )


def _less_of(medicines: list[Medicine], *, type_1: bool) -> list[Step]:
    tablets = [medicine for medicine in medicines if medicine.is_a(DRUG.sulfonylurea)]
    return [stop(medicine, "or halve the dose") for medicine in tablets] or [
        lower(medicines[0], "never stop it in type 1" if type_1 else "by 10 to 20%")
    ]
