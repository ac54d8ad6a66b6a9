"""Glucose control: too high or unmeasured."""

from datetime import date

from engine.dates import days, months, spell
from engine.facts import Fact, Message, Visit
from engine.findings.steps import assess, call, order
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    PRACTICE_POLICY,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Concern,
    Deferred,
    Excluded,
    Snapshot,
    Unknown,
    each,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import (
    exclude,
    exclude_dialysis,
    exclude_pregnancy,
    onset,
    pregnancy,
)
from engine.rules.diabetes import sources
from engine.rules.diabetes.choices import intensify, more_insulin
from engine.rules.diabetes.kinds import a1c_goal
from engine.rules.diabetes.lows import serious_lows
from engine.rules.history import latest_run
from engine.rules.phrases import movement
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed

_GRACE = days(30)


@rule("dm-a1c-overdue", "A1c overdue", tier=ROUTINE, source=sources.SCHEDULE, severity=0.4)
def a1c_overdue(chart: Snapshot, *, stable_months: float = 6, unstable_months: float = 3) -> Answer:
    """Without a recent A1c, nobody knows whether the diabetes is controlled.

    Fires in diabetes with no A1c in {stable_months} months, or in {unstable_months} if the last
    was above goal or therapy has changed since, with 30 days' grace. Not when A1c is unreliable:
    hemoglobinopathy, dialysis, or a transfusion in the last 3 months.
    """
    diabetes = chart.has(CODE.diabetes)
    if not diabetes or chart.latest(LAB.a1c, months(unstable_months) + _GRACE):
        return CLEAR
    last = chart.latest(LAB.a1c)
    interval = months(stable_months)
    if last and last.day >= (interval + _GRACE).before(chart.today):
        at_goal = last.at_most(a1c_goal(chart))
        if at_goal and not chart.changes(DRUG.glucose_lowering, since=last.day):
            return CLEAR
        interval = months(unstable_months)
    exclude(chart, CODE.hemoglobinopathy)
    exclude_dialysis(chart)
    if chart.had(CODE.transfusion, within=months(3)):
        raise Excluded("A transfusion in the last 3 months makes A1c unreliable")
    return fired(
        f"A1c is overdue: the last was {last.amount} on {last.when}"
        if last
        else "Diabetes with no A1c on record",
        evidence=[diabetes, last],
        searched=f"Looked for an A1c in the last {interval + _GRACE}",
        back_to=(interval + _GRACE).before(chart.today),
        steps=[order(LAB.a1c)],
        trend=last,
        since=(interval + _GRACE).after(last.day) if last else onset(diabetes),
    )


@rule(
    "dm-a1c-very-high",
    "Very high A1c or glucose",
    tier=URGENT,
    aim=Aim.SAFETY,
    source=sources.ADA,
    version=2,
    subsumes=("dm-a1c-above-goal", "dm-a1c-rising"),
)
def very_high_a1c(
    chart: Snapshot, *, a1c_above: float = 10, in_pregnancy: float = 6.5, glucose: float = 300
) -> Answer:
    """Glucose this high often means too little insulin, and can tip into a crisis.

    Fires on an A1c above {a1c_above}% ({in_pregnancy}% or more in pregnancy), or a glucose from
    {glucose} to 400 mg/dL, with no visit, message or change of therapy since. Unrepeated, it
    becomes "soon" after 90 days for an A1c and 14 for a glucose.
    """

    def high_a1c() -> Concern | None:
        a1c = chart.latest(LAB.a1c)
        if not a1c or a1c.below(in_pregnancy):
            return CLEAR
        pregnant = pregnancy(chart)
        if not (pregnant or a1c.above(a1c_above)):
            return CLEAR
        concern = _unanswered(chart, a1c, 90, graded(a1c.value, a1c_above, 14))
        if pregnant:
            concern.headline = f"{movement(chart, a1c)}, in pregnancy"
            concern.evidence = [*concern.evidence, pregnant]
            concern.steps = [
                call("ask about vomiting, thirst and glucose readings"),
                assess("Check ketones, and agree on treatment with obstetrics this week"),
            ]
            concern.why = "High glucose in pregnancy raises the risk of malformation and loss."
        return concern

    def high_glucose() -> Concern | None:
        value = chart.unresolved(LAB.glucose, lambda reading: reading.at_least(glucose))
        if not value or value.value > 400:  # Above this it is a critical value.
            return CLEAR
        return _unanswered(chart, value, 14, graded(value.value, glucose, 450))

    return each(chart, high_a1c, high_glucose)


def _unanswered(chart: Snapshot, reading: Reading, urgent_days: int, severity: float) -> Concern:
    exclude_if_acted_on(chart, reading.day)
    if contact := _contact_since(chart, reading):
        chart.seen.append(contact)
        raise Excluded(f"In contact since, on {contact.when}")
    return fired(
        f"{movement(chart, reading)}, with no contact since",
        evidence=[reading, chart.previous(reading), *chart.all_taking(DRUG.glucose_lowering)],
        steps=[
            call("ask about weight loss, thirst, frequent urination and vomiting"),
            assess("See this week and check ketones"),
            more_insulin(chart, "if there is weight loss, ketosis or thirst"),
        ],
        part=reading.analyte.key,
        trend=reading,
        severity=severity,
        since=reading.day,
        urgent_for=days(urgent_days),
    )


def exclude_if_acted_on(chart: Snapshot, since: date) -> None:
    if changes := chart.changes(DRUG.glucose_lowering, since=since):
        raise Excluded(f"Acted on: {changes[-1]} on {spell(changes[-1].day)}")


def _contact_since(chart: Snapshot, reading: Reading) -> Fact | None:
    contacts = (*chart.every(Visit), *(m for m in chart.every(Message) if not m.from_patient))
    return next((contact for contact in contacts if contact.when.day > reading.day), None)


@rule("dm-a1c-above-goal", "A1c above goal", tier=ROUTINE, source=sources.GOALS)
def a1c_above_goal(
    chart: Snapshot, *, margin: float = 0.5, soon_above: float = 9, very_high: float = 10
) -> Answer:
    """Each year above goal adds to the risk of eye, kidney and nerve damage.

    Fires in diabetes when an A1c from the last 6 months is {margin} points or more above goal: a
    personal one, or else 7%, or 8% with frailty or dementia. It is "soon" above {soon_above}%.
    Above {very_high}% it is left to the urgent rule until there has been contact, and then fires
    here, so that it is not lost while treatment stays the same. Not in pregnancy, nor within 90
    days of a change of therapy or a serious low, nor when therapy has changed since the test.
    """
    diabetes = chart.has(CODE.diabetes)
    if not diabetes:
        return CLEAR
    a1c, goal = chart.require(LAB.a1c, within=months(6)), a1c_goal(chart)
    if a1c.below(round(goal + margin, 6)):
        return CLEAR
    if a1c.above(very_high) and not _contact_since(chart, a1c):
        raise Excluded("Left to the rule for a very high A1c")
    exclude_pregnancy(chart)
    exclude_if_acted_on(chart, min(a1c.day, days(90).before(chart.today)))
    if lows := serious_lows(chart):
        chart.seen += lows
        raise Deferred(
            "A serious low in the last 90 days",
            until="there has been none for 90 days",
            advice=f"Intensify treatment for {a1c}",
        )
    soon = a1c.above(soon_above)
    level = soon_above if soon else goal
    run = latest_run(chart, LAB.a1c, lambda value: value > level)
    medicines = chart.all_taking(DRUG.glucose_lowering)
    return fired(
        f"{a1c} on {a1c.when}, above the goal of {goal:g}%"
        + (f", on {listed(medicines)}" if medicines else ""),
        evidence=[a1c, chart.previous(a1c), diabetes, chart.goal(LAB.a1c), *medicines],
        steps=[
            assess("Ask about missed doses, side effects and cost"),
            *intensify(chart, a1c.value - goal),
            order(LAB.a1c, "in 3 months", after_days=90),
        ],
        tier=SOON if soon else ROUTINE,
        severity=graded(a1c.value - goal, margin, 4) - 0.1,
        trend=a1c,
        since=(run[-1] if run else a1c).day,
    )


@rule("dm-a1c-rising", "A1c rising", tier=SOON, source=PRACTICE_POLICY)
def a1c_rising(chart: Snapshot, *, points: float = 1) -> Answer:
    """A quick rise usually has a cause: missed doses, a steroid, or failing insulin production.

    Fires in diabetes when an A1c from the last 6 months is above goal and up {points} point or
    more on any from the 12 months before it. Not when therapy has changed since, nor when it has
    already come down half a point from its peak.
    """
    diabetes = chart.has(CODE.diabetes)
    if not diabetes:
        return CLEAR
    a1c = chart.require(LAB.a1c, within=months(6))
    if a1c.at_most(a1c_goal(chart)):
        return CLEAR
    cutoff = months(12).before(a1c.day)
    year = [each for each in chart.series(LAB.a1c) if cutoff <= each.day < a1c.day]
    if not year:
        raise Unknown(f"No A1c in the year before {a1c.when} to compare with")
    lowest = min(reversed(year), key=lambda each: each.value)
    limit = round(lowest.value + points, 6)
    risen = [each for each in (*year, a1c) if each.day > lowest.day and each.value >= limit]
    if a1c.below(limit) or round(max(each.value for each in risen) - a1c.value, 6) >= 0.5:
        return CLEAR
    exclude_if_acted_on(chart, a1c.day)
    steroid = chart.prescribed(DRUG.corticosteroid, within=months(6))
    steroid = steroid if steroid and steroid.drug.systemic else None
    return fired(
        f"{a1c} on {a1c.when}, up from {lowest.amount} on {lowest.when}",
        evidence=[a1c, lowest, diabetes, steroid],
        steps=[assess("Look for a cause: missed doses, steroids, illness or weight loss")],
        trend=a1c,
        since=risen[0].day,
    )
