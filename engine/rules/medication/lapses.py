"""Whether the tests that a drug needs have been done."""

from collections.abc import Sequence
from datetime import date

from engine.dates import Span, days
from engine.facts import Fact
from engine.findings.evidence import fact_of
from engine.findings.steps import Step, order
from engine.medicines import Medicine
from engine.readings import Reading
from engine.rules import CLEAR, Concern, Snapshot, fired
from engine.rules.medication.therapy import began
from engine.terminology import CODE, LAB, Analyte
from engine.text import listed

KIDNEY_TESTS = (LAB.potassium, LAB.creatinine)
_SHOWS_IT_WAS_DONE = {LAB.creatinine: [LAB.egfr], LAB.hemoglobin: [LAB.platelets, LAB.neutrophils]}
_AT_ONCE = days(0)


def last_test(chart: Snapshot, test: Analyte) -> Reading | Fact | None:
    """The latest value, or a later record that its panel was done, as it may be elsewhere."""
    found: tuple[Reading | Fact | None, ...] = (
        chart.latest(test),
        *map(chart.latest, _SHOWS_IT_WAS_DONE.get(test, ())),
        chart.done(CODE[test.panel]) if test.panel else None,
    )
    return max(found, key=_day_of)


def _day_of(test: Reading | Fact | None) -> date:
    return fact_of(test).when.day if test else date.min


def tested_since(chart: Snapshot, test: Analyte, day: date) -> bool:
    return _day_of(last_test(chart, test)) >= day


def order_test(test: Analyte, detail: str = "") -> Step:
    return order(CODE[test.panel] if test.panel else test, detail)


def lapse(
    chart: Snapshot,
    medicine: Medicine,
    tests: Sequence[Analyte],
    every: Span,
    *also: Step | None,
    once_taken_for: Span = _AT_ONCE,
    detail: str = "",
    part: str = "",
) -> Concern | None:
    """A finding for those of the tests that were not done in the last `every`."""
    cutoff = every.before(chart.today)
    late = {test: last for test in tests if _day_of(last := last_test(chart, test)) < cutoff}
    if not late:
        return CLEAR
    needed_from = once_taken_for.after(began(chart, medicine))
    if needed_from > chart.today:
        return CLEAR
    names = listed((test.name for test in late), "or")
    done = sorted(filter(None, late.values()), key=_day_of)
    last_done = f"since {fact_of(done[-1]).when}" if done else "on record"
    return fired(
        f"On {medicine} with no {names} {last_done}",
        evidence=[medicine, *done],
        steps=[*dict.fromkeys(order_test(test, detail) for test in late), *also],
        part=part,
        since=max(needed_from, every.after(min(map(_day_of, late.values())))),
        searched=f"Looked for {names} in the last {every}",
        sought=[*late],
        back_to=cutoff,
    )
