"""Positive stool tests."""

from engine.dates import days, months
from engine.facts import Fact, Problem, Procedure, Result
from engine.findings.steps import call, refer
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Snapshot,
    Source,
    Unknown,
    fired,
    rule,
)
from engine.rules.circumstances import (
    exclude_history,
    exclude_hospice,
    exclude_limited_life_expectancy,
)
from engine.rules.prevention.due import dated
from engine.rules.prevention.reports import exclude_booked, nothing_to_check, since, tests
from engine.rules.results import is_positive
from engine.terminology import CODE
from engine.terminology.units import plain_unit

# The usual cutoffs of a quantitative FIT, for a laboratory that gives none.
_FIT_CUTOFFS = {"ng/ml": 100, "ug/g": 20}


def _is_positive(test: Fact) -> bool | None:
    if not isinstance(test, Result):
        return is_positive(test)
    return is_positive(test, test.high or _FIT_CUTOFFS.get(plain_unit(test.unit)))


def unanswered_positive(chart: Snapshot) -> Fact | None:
    """The first positive stool test that no colonoscopy has followed."""
    positives = list(filter(_is_positive, tests(chart, CODE.stool_test)))
    # A diagnosis is carried from visit to visit, so only its first mention dates the test.
    if not positives and chart.had(CODE.blood_in_stool_test):
        positives += chart.coded(CODE.blood_in_stool_test, Problem)[:1]
    for test in positives:
        if not since(chart, test.when.day, CODE.colonoscopy, CODE.colorectal_cancer):
            return test
    return None


@rule(
    "fu-positive-stool-test",
    "Positive stool test without colonoscopy",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        "VA directive on colonoscopy after a positive stool test",
        Checked.PARTLY,
        "https://www.hsrd.research.va.gov/meetings/2008/display_abstract.cfm?RecordID=229",
    ),
    severity=0.7,
)
def positive_stool_test(
    chart: Snapshot, *, wait_days: float = 60, urgent_after_days: float = 180
) -> Answer:
    """A positive stool test can mean cancer, and the stage worsens as colonoscopy is delayed.

    Fires when a positive FIT, guaiac or stool DNA test has had no colonoscopy in {wait_days} days,
    and is urgent after {urgent_after_days}. A negative repeat does not close it. Not with terminal
    illness, after total colectomy, or once the colonoscopy is booked.
    """
    test = unanswered_positive(chart)
    if not test:
        return _negative(chart)
    deadline = days(wait_days).after(test.when.day)
    if deadline >= chart.today:
        return CLEAR
    exclude_hospice(chart)
    if chart.known_age:
        exclude_limited_life_expectancy(chart)
    exclude_history(chart, CODE.total_colectomy)
    exclude_booked(chart, CODE.colonoscopy)
    late = test.when and days(urgent_after_days).after(test.when.last_day) < chart.today
    return fired(
        f"Stool test was positive {dated(test.when)}, with no colonoscopy since",
        evidence=[test, chart.done(CODE.colonoscopy)],
        steps=[
            call(
                "explain the result, and ask whether they had a colonoscopy elsewhere",
                when="today" if late else "this week",
            ),
            refer(CODE.colonoscopy, "diagnostic; do not repeat the stool test"),
        ],
        tier=URGENT if late else SOON,
        since=deadline,
        searched=f"Looked for a colonoscopy since {test.when}",
    )


def _negative(chart: Snapshot) -> Answer:
    """Clear needs the latest test to have a result that could be read."""
    done = tests(chart, CODE.stool_test)
    if not done:
        return nothing_to_check(chart, "stool test result")
    last = done[-1]
    earliest = months(1).before(last.when.day)
    read = any(_is_positive(test) is not None for test in done if test.when.day >= earliest)
    if not read and not since(chart, last.when.day, CODE.colonoscopy):
        fault = "is not on record" if isinstance(last, Procedure) else "could not be read"
        raise Unknown(f"The result of the stool test of {last.when} {fault}")
    return CLEAR
