"""Diabetes and prediabetes that the results show and nobody has followed up."""

from operator import attrgetter

from engine.dates import days, months
from engine.findings.steps import assess, order, record, refer
from engine.readings import Reading
from engine.rules import CLEAR, ROUTINE, SOON, Answer, Excluded, Snapshot, fired, rule
from engine.rules.circumstances import exclude, exclude_pregnancy, onset
from engine.rules.diabetes import sources
from engine.terminology import CODE, LAB


def _tests(chart: Snapshot) -> list[Reading]:
    """Oldest first. A glucose counts only when it is known to be fasting."""
    both = [*chart.series(LAB.a1c), *chart.series(LAB.fasting_glucose)]
    return sorted(both, key=attrgetter("when"))


def _reaches(test: Reading, a1c: float, glucose: float) -> bool:
    return test.at_least(a1c if test.analyte is LAB.a1c else glucose)


@rule("dm-undiagnosed", "Undiagnosed diabetes", tier=SOON, source=sources.DIAGNOSIS)
def undiagnosed_diabetes(chart: Snapshot, *, a1c: float = 6.5, glucose: float = 126) -> Answer:
    """Diabetes that is not on the problem list gets no treatment and no screening.

    Fires with no diagnosis of diabetes on two results in 24 months with an A1c of {a1c}% or more
    or a fasting glucose of {glucose} mg/dL or more, or on one that has gone 90 days without a
    repeat. Hospital values, and glucose not known to be fasting, do not count. Not in pregnancy.
    """
    if chart.has(CODE.diabetes):
        return CLEAR
    tests = _tests(chart)
    raised = [test for test in tests if _reaches(test, a1c, glucose)]
    if not raised:
        return CLEAR
    # One result filed twice is still one result.
    high = list({(test.day, test.analyte): test for test in raised if not test.acute}.values())
    if not high:
        raise Excluded("Measured in hospital or an emergency department")
    last, cutoff = high[-1], months(24).before(chart.today)
    recent = [test for test in high if test.day >= cutoff]
    if len(recent) > 1:
        headline = f"{last} on {last.when} and {recent[-2]} on {recent[-2].when}"
        steps = [
            assess("Confirm diabetes and tell the patient"),
            record("Add diabetes to the problem list"),
        ]
        since = recent[1].day
    else:
        since = days(90).after(last.day)
        if since > chart.today or any(t.day > last.day and not t.acute for t in tests):
            chart.seen += tests[-2:]
            return CLEAR
        headline = f"{last} on {last.when}, never repeated"
        steps = [order(last.analyte, "to confirm diabetes")]
    exclude_pregnancy(chart)
    return fired(
        f"{headline}, with no diagnosis of diabetes",
        evidence=[last, *reversed(recent[-4:])],
        searched="Looked for an active diagnosis of diabetes",
        steps=steps,
        trend=last,
        since=since,
    )


@rule(
    "dm-prediabetes-follow-up",
    "Prediabetes not retested",
    tier=ROUTINE,
    source=sources.PREDIABETES,
    severity=0.25,
)
def prediabetes_follow_up(
    chart: Snapshot, *, a1c: float = 5.7, glucose: float = 100, every_months: float = 12
) -> Answer:
    """Prediabetes can turn into diabetes unnoticed, and a prevention program lowers the risk.

    Fires when the last outpatient test showed an A1c from {a1c} to 6.4% or a fasting glucose from
    {glucose} to 125 mg/dL, and neither has been measured in {every_months} months. A diagnosis of
    prediabetes counts too, as the result behind it may be missing. Not in diabetes or pregnancy.
    """
    interval = months(every_months)
    if chart.latest(LAB.a1c, interval) or chart.latest(LAB.fasting_glucose, interval):
        return CLEAR
    tests = [test for test in _tests(chart) if not test.acute]
    last_draw = [test for test in tests if test.day == tests[-1].day]
    raised = next((test for test in last_draw if _reaches(test, a1c, glucose)), None)
    diagnosis = chart.has(CODE.prediabetes)
    if raised:
        headline, due = f"{raised} on {raised.when}, not retested", interval.after(raised.day)
    elif diagnosis:
        last = f"since {tests[-1].when}" if tests else "on record"
        headline = f"Prediabetes with no A1c or fasting glucose {last}"
        due = interval.after(max([onset(diagnosis), *(test.day for test in last_draw)]))
    if not (raised or diagnosis) or due > chart.today:
        return CLEAR
    exclude(chart, CODE.diabetes)
    if any(_reaches(test, 6.5, 126) for test in last_draw):
        raise Excluded("The last result was in the range of diabetes")
    exclude_pregnancy(chart)
    enrolled = chart.had(CODE.diabetes_prevention_program)
    return fired(
        headline,
        evidence=[raised, diagnosis, *last_draw],
        searched=f"Looked for an A1c or fasting glucose in the last {interval}",
        back_to=interval.before(chart.today),
        steps=[order(LAB.a1c), None if enrolled else refer(CODE.diabetes_prevention_program)],
        trend=raised,
        since=due,
    )
