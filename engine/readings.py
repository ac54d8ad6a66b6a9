"""Results as numbers that rules can compare: in one unit, believable, and in order."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from engine.dates import Moment, Precision
from engine.facts import Result
from engine.findings.verdicts import Unknown
from engine.terminology import Analyte

_CRITICAL_FLAGS = {"HH", "LL", "AA"}
_MONTH, _TIME = Precision.MONTH, Precision.TIME


class Reading(Struct, frozen=True, gc=False):
    """A usable result. `acute` means that it was taken in an emergency department or hospital.

    Compare with the methods, not with `value`: they know that "<60" cannot say "below 30".
    """

    analyte: Analyte
    value: float
    comparator: str
    when: Moment
    day: date
    acute: bool
    result: Result
    # How it was worked out, when it was not itself measured.
    derived: str = ""

    def below(self, limit: float) -> bool:
        return self._under(limit, inclusive=False) if self.comparator else self.value < limit

    def at_most(self, limit: float) -> bool:
        return self._under(limit, inclusive=True) if self.comparator else self.value <= limit

    def above(self, limit: float) -> bool:
        return not self.at_most(limit)

    def at_least(self, limit: float) -> bool:
        return not self.below(limit)

    def _under(self, limit: float, inclusive: bool) -> bool:
        at_limit = self.value == limit
        if self.comparator[0] == "<":
            if self.value < limit or (at_limit and (inclusive or self.comparator == "<")):
                return True
        elif self.value > limit or (at_limit and (not inclusive or self.comparator == ">")):
            return False
        raise Unknown(f"The result of {self.when}, {self}, cannot be compared with {limit:g}")

    @property
    def exact(self) -> float:
        """The value for arithmetic, which a result such as ">60" does not have."""
        if self.comparator:
            raise Unknown(f"The result of {self.when}, {self}, is not an exact number")
        return self.value

    @property
    def lab_range(self) -> tuple[float | None, float | None]:
        """The laboratory's own limits, in this reading's unit."""
        result, standardize = self.result, self.analyte.standardize
        if self.derived:
            return None, None
        return (
            None if result.low is None else standardize(result.low, result.unit),
            None if result.high is None else standardize(result.high, result.unit),
        )

    @property
    def normal(self) -> tuple[float, float] | None:
        low, high = self.lab_range
        return self.analyte.normal if low is None or high is None else (low, high)

    @property
    def critical_flag(self) -> str:
        """ "HH" or "LL" if the laboratory itself called this critical."""
        flags = self.result.flags and _CRITICAL_FLAGS.intersection(self.result.flags)
        if not flags or self.derived:
            return ""
        if flags == {"AA"}:
            return "LL" if self.normal and self.value < sum(self.normal) / 2 else "HH"
        return max(flags)

    @property
    def number(self) -> str:
        return self.comparator + self.analyte.spell(self.value)

    @property
    def amount(self) -> str:
        unit = self.analyte.unit
        return f"{self.number}{'' if unit in ('', '%', '/min') else ' '}{unit}"

    def __str__(self) -> str:
        """Without the unit, as clinicians say it, except for a percentage."""
        return f"{self.analyte.name} {self.number}{'%' * (self.analyte.unit == '%')}"


class Unusable(Struct, frozen=True):
    """A result that is there but cannot be trusted as a number."""

    result: Result
    why: str


def is_flagged_critical(result: Result) -> bool:
    return not _CRITICAL_FLAGS.isdisjoint(result.flags)


def interpret(analyte: Analyte, result: Result, acute: bool) -> Reading | Unusable:
    value, when = result.value, result.when
    if value is None and analyte.answers:
        said = (*result.answer.codes, *map(str.lower, result.answer.names))
        value = next((analyte.answers[each] for each in said if each in analyte.answers), None)
    if value is None:
        fault = f"is not a number ({str(result.answer)[:40]})" if result.answer else "has no value"
    elif (standard := analyte.standardize(value, result.unit)) is None:
        fault = f"has an unfamiliar unit ({result.unit[:20]})" if result.unit else "has no unit"
    elif not analyte.plausible[0] <= standard <= analyte.plausible[1] and not (
        result.comparator.startswith("<") and 0 <= standard < analyte.plausible[0]
    ):
        fault = f"is not possible ({value:g} {result.unit}".rstrip() + ")"
    elif when.precision < _MONTH:
        fault = f"({value:g}) cannot be placed in time"
    else:
        return Reading(analyte, standard, result.comparator, when, when.day, acute, result)
    return Unusable(result, f"The {analyte.name} result of {when} {fault}")


def without_replaced(results: Sequence[Result]) -> Sequence[Result]:
    """Of results for one moment, a correction replaces a final, and a final a preliminary."""
    if not [result for result in results if result.corrected or result.preliminary]:
        return results
    best: dict[float, int] = {}
    for result in results:
        best[result.when.instant] = max(best.get(result.when.instant, -1), _standing(result))
    return [result for result in results if _standing(result) == best[result.when.instant]]


def _standing(result: Result) -> int:
    return result.corrected - result.preliminary


def is_later(this: Moment, other: Moment) -> bool:
    """Whether `this` is surely after `other`. On one day, only two clock times can tell."""
    if this.precision is _TIME and other.precision is _TIME:
        return this.instant > other.instant
    return this.day > other.last_day
