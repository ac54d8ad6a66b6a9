"""Blood pressure that treatment has made too low."""

import re
from contextlib import suppress
from functools import partial

from engine.dates import days, months
from engine.facts import Fact, Message
from engine.findings.steps import assess, avoid, call, lower, order
from engine.medicines import Change, Medicine
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    PRACTICE_POLICY,
    URGENT,
    Aim,
    Answer,
    Deferred,
    Excluded,
    Snapshot,
    fired,
    graded,
    rule,
)
from engine.rules.history import mentions, seen_for
from engine.rules.phrases import after, likely_cause
from engine.terminology import CODE, DRUG, LAB, CodeSet
from engine.text import listed

_WINDOW = days(14)
_ORTHOSTATIC_FALL = 20
_STANDING = re.compile(r"(?<!long[- ])\bstanding\b(?! order)", re.IGNORECASE)

# Those that most often cause it and do least else for the patient come first.
_FIRST_TO_LOWER = (
    DRUG.alpha_blocker,
    DRUG.vasodilator,
    DRUG.dihydropyridine,
    DRUG.thiazide,
    DRUG.central_alpha_agonist,
    DRUG.ras_inhibitor,
    DRUG.antihypertensive,
)


def defer_in_orthostasis(chart: Snapshot, advice: str = "") -> None:
    defer = partial(Deferred, until="orthostasis has resolved", advice=advice)
    if chart.has(CODE.orthostatic_hypotension):
        raise defer("Has orthostatic hypotension")
    year = chart.recent(LAB.systolic, months(12))
    noted = [each for each in year if each.result.note and _STANDING.search(each.result.note)]
    coded = chart.recent(LAB.standing_systolic, months(12))
    if standing := max(reversed(noted + coded), key=lambda each: each.day, default=None):
        chart.seen.append(standing)
        seated = [each.value for each in year if each.day == standing.day and each not in noted]
        if standing.below(100) or (seated and standing.at_most(seated[-1] - _ORTHOSTATIC_FALL)):
            raise defer(f"Orthostasis: {standing} on {standing.when}")


def _lowest(chart: Snapshot, limit: float) -> Reading | None:
    """The lower of the seated and standing pressures that still stand below the limit."""
    low = partial(Reading.below, limit=limit)
    standing = None
    if chart.series(LAB.standing_systolic):
        with suppress(Excluded):
            standing = chart.unresolved(LAB.standing_systolic, low)
    if standing and standing.day < _WINDOW.before(chart.today):
        # It is seldom repeated, so once it is old any later pressure closes it.
        latest = chart.latest(LAB.systolic)
        standing = None if latest and latest.day > standing.day else standing
    if not standing:
        return chart.unresolved(LAB.systolic, low)
    with suppress(Excluded):
        if (seated := chart.unresolved(LAB.systolic, low)) and seated.value < standing.value:
            return seated
    return standing


def _reports_of(chart: Snapshot, complaint: CodeSet, low: Reading) -> list[Fact]:
    cutoff = _WINDOW.before(chart.today)
    messages = [m for m in chart.every(Message) if m.from_patient and m.when.day >= cutoff]
    return [
        *seen_for(chart, complaint, _WINDOW),
        *(message for message in messages if mentions(message.text, complaint)),
        *([low.result] if low.day >= cutoff and mentions(low.result.note, complaint) else ()),
    ]


def _first_to_lower(taken: list[Medicine], cause: Change | None) -> Medicine:
    suspects = [each for each in taken if cause and cause.is_of(each.drug.ingredients)] or taken
    return next(each for drugs in _FIRST_TO_LOWER for each in suspects if each.is_a(drugs))


@rule(
    "cv-hypotension-on-therapy",
    "Low blood pressure on treatment",
    tier=URGENT,
    aim=Aim.SAFETY,
    source=PRACTICE_POLICY,
)
def hypotension_on_therapy(
    chart: Snapshot, *, systolic: float = 90, with_symptoms: float = 100
) -> Answer:
    """Pressure this low on treatment leads to falls, fainting and kidney injury.

    Fires on a blood pressure drug when the latest outpatient systolic pressure, seated or
    standing, is below {systolic}, or below {with_symptoms} with dizziness, fainting or a fall in
    the last 14 days. Not when there are no symptoms and it is within a personal limit. After 14
    days without a repeat it becomes "soon".
    """
    low = _lowest(chart, with_symptoms)
    if not low or not (taken := chart.all_taking(DRUG.antihypertensive)):
        return CLEAR
    falls = _reports_of(chart, CODE.fall, low)
    symptoms = falls or _reports_of(chart, CODE.dizziness, low)
    if not (symptoms and low.day >= _WINDOW.before(chart.today)):
        if not (low := _lowest(chart, systolic)):
            return CLEAR
        personal = chart.goal(LAB.systolic)
        if personal and personal.low is not None and low.at_least(personal.low):
            raise Excluded(f"No symptoms, and within the personal limit of {personal.low:g}")
    cause = likely_cause(chart, low, DRUG.antihypertensive)
    complaint = ", with a fall" if falls else ", with dizziness or fainting" if symptoms else ""
    return fired(
        f"{low} on {low.when}{after(cause, low) or f' while taking {listed(taken)}'}{complaint}",
        evidence=[low, *symptoms[-1:], chart.previous(low), *taken],
        steps=[
            call("ask about dizziness, falls, fluid intake, fever and bleeding"),
            lower(_first_to_lower(taken, cause), "if the reading is confirmed"),
            assess("Check the pressure seated and standing"),
            order(CODE.basic_metabolic_panel),
            avoid(
                DRUG.antihypertensive, until="systolic pressure is 100 or more, with no symptoms"
            ),
        ],
        trend=low,
        severity=graded(low.value, 95, 75),
        since=low.day,
        urgent_for=_WINDOW,
    )
