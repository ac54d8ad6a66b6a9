"""Potassium and creatinine on RAS inhibitors and diuretics."""

from datetime import date

from engine.dates import days, months, spell
from engine.findings.steps import assess, avoid, call, hold, lower, order, stop
from engine.medicines import Change, Move
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude_dialysis
from engine.rules.medication.clearance import low_egfr
from engine.rules.medication.lapses import KIDNEY_TESTS, lapse, tested_since
from engine.rules.medication.sources import BEERS, INTERACTIONS, pincer_and
from engine.rules.medication.therapy import among, began, by_age, stop_nsaid
from engine.rules.phrases import after
from engine.terminology import CODE, DRUG, LAB, DrugClass
from engine.text import listed

_CCJM_ADVICE = (
    "https://www.ccjm.org/highwire/markup/809/expansion?width=1000&height=500&iframe=true"
    "&postprocessors=highwire_tables%2Chighwire_reclass%2Chighwire_figures%2Chighwire_math"
    "%2Chighwire_inline_linked_media%2Chighwire_embed"
)
_RAISE_POTASSIUM = DRUG.ras_inhibitor | DRUG.mra
_MONITORED = DRUG.ras_inhibitor | DRUG.diuretic
_FOLLOWED_FOR = days(90)


def _increases(chart: Snapshot, drugs: DrugClass, since: date) -> list[Change]:
    """Starts and increases of drugs that are still taken, oldest first."""
    return [
        change
        for change in chart.changes(drugs, since)
        if change.move in (Move.STARTED, Move.RAISED)
        and any(change.is_of(each.drug.ingredients) for each in chart.all_taking(drugs))
    ]


@rule(
    "med-rasi-start-labs",
    "No labs after starting a RAS inhibitor or MRA",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source("KDIGO 2024 CKD guideline; 2022 AHA/ACC/HFSA heart failure guideline"),
)
def labs_after_start(chart: Snapshot, *, within_days: float = 28, mra_days: float = 10) -> Answer:
    """A dangerous rise in potassium or creatinine comes in the first weeks, with no symptoms.

    Fires when a RAS inhibitor was started or raised {within_days} to 90 days ago, or a
    mineralocorticoid antagonist {mra_days} to 90, with no potassium or no creatinine since.
    A plain renewal does not count. Not on dialysis, where the unit checks both.
    """
    newest, cutoff = chart.taking(_RAISE_POTASSIUM), _FOLLOWED_FOR.before(chart.today)
    if not newest or newest.day < cutoff:
        return CLEAR
    for change in _increases(chart, _RAISE_POTASSIUM, cutoff):
        due = days(mra_days if change.medicine.is_a(DRUG.mra) else within_days).after(change.day)
        if due > chart.today:
            continue
        next_day = days(1).after(change.day)
        if missing := [t for t in KIDNEY_TESTS if not tested_since(chart, t, next_day)]:
            exclude_dialysis(chart)
            tests = listed((test.name for test in missing), "or")
            return fired(
                f"No {tests} since {change} on {spell(change.day)}",
                evidence=[change, *map(chart.latest, KIDNEY_TESTS)],
                steps=[order(CODE.basic_metabolic_panel)],
                since=due,
                searched=f"Looked for {tests} after {spell(change.day)}",
                sought=missing,
            )
    return CLEAR


@rule(
    "med-rasi-creatinine-rise",
    "Creatinine rise on a RAS inhibitor",
    tier=URGENT,
    aim=Aim.SAFETY,
    source=Source("KDIGO 2024 CKD guideline", Checked.SECONDARY, _CCJM_ADVICE),
)
def creatinine_rise(chart: Snapshot, *, percent: float = 30, within_days: float = 28) -> Answer:
    """A small rise is expected, but one this large suggests dehydration or renal artery disease.

    Fires when creatinine rises more than {percent}% within {within_days} days of a start or
    increase, and is still that high when last measured, up to 90 days on. Not on dialysis.
    """
    medicine = chart.taking(DRUG.ras_inhibitor)
    if not medicine:
        return CLEAR

    def rise(reading: Reading) -> tuple[Change, Reading] | None:
        return _rise(chart, reading, 1 + percent / 100, within_days)

    creatinine = chart.unresolved(LAB.creatinine, lambda reading: bool(rise(reading)))
    if not creatinine or not (found := rise(creatinine)):
        return CLEAR
    exclude_dialysis(chart)
    change, before = found
    times, nsaids = creatinine.value / before.value, chart.all_taking(DRUG.nsaid)
    can_step_back = change.move is Move.RAISED and times < 1.5
    return fired(
        f"{creatinine}, up {times - 1:.0%} from {before.number}{after(change, creatinine)}",
        evidence=[creatinine, before, change, *nsaids],
        steps=[
            call("ask about fluid intake, vomiting, diarrhea and NSAIDs"),
            *map(stop_nsaid, nsaids),
            lower(change.medicine, "to the earlier dose")
            if can_step_back
            else hold(change.medicine, "until creatinine recovers"),
            assess("Assess volume, and consider renal artery disease"),
            order(CODE.basic_metabolic_panel, "within a week"),
            avoid(_RAISE_POTASSIUM, until="creatinine is near baseline"),
        ],
        trend=creatinine,
        severity=graded(times, 1.3, 2),
        since=creatinine.day,
        urgent_for=days(14),
    )


def _rise(
    chart: Snapshot, reading: Reading, times: float, within_days: float
) -> tuple[Change, Reading] | None:
    """The change that this creatinine stands too far above, and the value before that change."""
    series = chart.series(LAB.creatinine)
    for change in reversed(
        _increases(chart, DRUG.ras_inhibitor, _FOLLOWED_FOR.before(reading.day))
    ):
        early = [each for each in series if 0 < (each.day - change.day).days <= within_days]
        earlier = [each for each in series if 0 <= (change.day - each.day).days <= 365]
        if not early or reading.day <= change.day:
            continue
        if earlier:
            limit = round(earlier[-1].exact * times, 6)
            if reading.above(limit) and any(each.above(limit) for each in early):
                return change, earlier[-1]
        elif change.day >= _FOLLOWED_FOR.before(chart.today):
            chart.doubt(f"No creatinine from the year before {change} to compare with")
    return None


@rule(
    "med-rasi-diuretic-labs",
    "Potassium and creatinine overdue",
    tier=ROUTINE,
    source=pincer_and("widened to all adults, RAS inhibitors and diuretics"),
)
def routine_labs(chart: Snapshot, *, every_months: float = 15, mra_months: float = 6) -> Answer:
    """These drugs can shift potassium and kidney function without any symptom.

    Fires on a RAS inhibitor or diuretic with no potassium or no creatinine in {every_months}
    months, or {mra_months} on a mineralocorticoid antagonist. Not on dialysis.
    """
    taken = chart.all_taking(_MONITORED)
    if not taken:
        return CLEAR
    mras = among(taken, DRUG.mra)
    every = months(mra_months if mras else every_months)
    if all(tested_since(chart, test, every.before(chart.today)) for test in KIDNEY_TESTS):
        return CLEAR
    exclude_dialysis(chart)
    return lapse(chart, by_age(chart, mras or taken)[0], KIDNEY_TESTS, every)


@rule(
    "med-trimethoprim-potassium",
    "Trimethoprim with a drug that raises potassium",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source(BEERS.name, Checked.PARTLY, INTERACTIONS),
    severity=0.6,
)
def trimethoprim_and_potassium(
    chart: Snapshot, *, from_age: float = 65, egfr_below: float = 60
) -> Answer:
    """Trimethoprim holds potassium back, and with this drug can raise it dangerously within days.

    Fires on trimethoprim with a RAS inhibitor or mineralocorticoid antagonist, from age {from_age}
    or at an eGFR below {egfr_below}. Not once potassium is 5.0 or less after three days on both,
    since that check is all the rule asks for.
    """
    trimethoprim = chart.taking(DRUG.trimethoprim)
    if not trimethoprim or not (others := chart.all_taking(_RAISE_POTASSIUM)):
        return CLEAR
    is_older = (chart.known_age or 0) >= from_age
    egfr = None if is_older else low_egfr(chart, egfr_below)
    if not egfr and chart.age < from_age:
        return CLEAR
    since, potassium = began(chart, trimethoprim, *others), chart.latest(LAB.potassium)
    is_dated = bool(trimethoprim.prescription.when)
    if is_dated and potassium and (potassium.day - since).days >= 3 and potassium.at_most(5):
        raise Excluded(f"Checked on both drugs: {potassium} on {potassium.when}")
    return fired(
        f"Taking {trimethoprim} with {listed(others)}, "
        f"{f'and {egfr}' if egfr else f'at {from_age:g} or older'}",
        evidence=[trimethoprim, *others, egfr or chart.patient, potassium],
        steps=[
            call("ask about weakness and palpitations"),
            stop(trimethoprim, "if another antibiotic will do"),
            order(CODE.basic_metabolic_panel, "3 to 5 days into the course"),
        ],
        since=since,
    )
