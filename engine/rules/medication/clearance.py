"""Kidney function as drug labels measure it."""

from collections.abc import Callable
from datetime import date
from itertools import takewhile

from msgspec import Struct

from engine.calculators.kidney import cockcroft_gault
from engine.dates import months, years
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import LAB

KIDNEY_TESTS_LAST, WEIGHTS_LAST = months(15), years(2)


class Clearance(Struct, frozen=True):
    """Cockcroft-Gault with actual weight, as the dosing trials used, in whole mL/min."""

    value: int
    creatinine: Reading
    weight: Reading

    @classmethod
    def of(cls, chart: Snapshot) -> Clearance:
        creatinine = chart.require(LAB.creatinine, KIDNEY_TESTS_LAST)
        weight = chart.require(LAB.weight, WEIGHTS_LAST)
        value = cockcroft_gault(creatinine.exact, chart.age, weight.exact, female=chart.female)
        return cls(round(value), creatinine, weight)

    def since(self, chart: Snapshot, holds: Callable[[float], bool]) -> date:
        """How far back the creatinine has given such a clearance, at this age and weight."""
        scale = self.value * self.creatinine.value
        return run_began(chart, self.creatinine, lambda value: value > 0 and holds(scale / value))

    def __str__(self) -> str:
        return f"creatinine clearance {self.value} mL/min (actual weight {self.weight.amount})"


def run_began(chart: Snapshot, latest: Reading, holds: Callable[[float], bool]) -> date:
    """The first day of the unbroken run of such values that ends with the latest."""
    run = takewhile(lambda each: holds(each.value), reversed(chart.series(latest.analyte)))
    return min((each.day for each in run), default=latest.day)


def low_egfr(chart: Snapshot, limit: float) -> Reading | None:
    """The latest eGFR if it is below the limit, however old. A better one must be recent."""
    egfr = chart.latest(LAB.egfr)
    if egfr and egfr.below(limit):
        return egfr
    chart.require(LAB.egfr, KIDNEY_TESTS_LAST)
    return None


def low_since(chart: Snapshot, egfr: Reading, limit: float) -> date:
    return run_began(chart, egfr, lambda value: value < limit)
