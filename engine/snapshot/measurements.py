"""Questions about results and vital signs."""

from collections.abc import Callable
from functools import cached_property

from engine import trends
from engine.calculators.kidney import ckd_epi_2021
from engine.dates import Span, age_on
from engine.facts import (
    Result,
    Setting,
    Sex,
    Visit,
)
from engine.findings.verdicts import Excluded, Unknown
from engine.readings import Reading, Unusable, interpret, is_later, without_replaced
from engine.snapshot.inquiry import ADULT_AGE, Inquiry, why_misdated
from engine.terminology import LAB, Analyte
from engine.terminology.unrecognized import Kind


class Measurements(Inquiry):
    def series(self, analyte: Analyte) -> list[Reading]:
        """Every usable value, oldest first. An unusable one that may be newer leaves a doubt."""
        readings, unusable = self._series.get(analyte) or self._interpret(analyte)
        for each in unusable:
            when = each.result.when
            if not (readings and when and not is_later(when, readings[-1].when)):
                self.doubt(each.why)
                self.seen.append(each.result)
        if analyte in self._lookalikes:
            rivals = [
                each
                for each in reversed(self._lookalikes[analyte])
                if not (readings and each.when and is_later(readings[-1].when, each.when))
            ]
            self._doubt_unrecognized(Kind.RESULT, rivals[:1])
        self._doubt_if_unread(Result)
        self._doubt_if_part_is_lacking(analyte)
        return readings

    def latest(self, analyte: Analyte, within: Span | None = None) -> Reading | None:
        readings = self.series(analyte)
        if not readings:
            return None
        last = self._saw(readings[-1])
        return last if within is None or last.day >= within.before(self.today) else None

    def recent(self, analyte: Analyte, within: Span) -> list[Reading]:
        cutoff = within.before(self.today)
        return [reading for reading in self.series(analyte) if reading.day >= cutoff]

    def require(self, analyte: Analyte, within: Span) -> Reading:
        if reading := self.latest(analyte, within):
            return reading
        raise Unknown(f"No {analyte.name} result in the last {within}")

    def unresolved(self, analyte: Analyte, unsafe: Callable[[Reading], bool]) -> Reading | None:
        """The latest unsafe outpatient value that no safe value has followed.

        A hospital's value can close the matter but does not open it: the hospital has acted.
        """
        before = len(self.doubts)
        readings = self.series(analyte)
        if not readings:
            if len(self.doubts) > before:
                return None
            raise Excluded(f"No {analyte.name} result to check")
        self.seen.append(readings[-1])
        safe: Reading | None = None
        for reading in reversed(readings):
            if safe and is_later(safe.when, reading.when):
                break
            if not unsafe(reading):
                safe = safe or reading
            elif not reading.acute:
                return reading
        if unsafe(readings[-1]):
            raise Excluded("Measured in hospital or an emergency department")
        return None

    def baseline(self, reading: Reading) -> trends.Baseline | None:
        return trends.baseline(self.series(reading.analyte), reading)

    def previous(self, reading: Reading) -> Reading | None:
        return trends.previous(self.series(reading.analyte), reading)

    def _interpret(self, analyte: Analyte) -> tuple[list[Reading], list[Unusable]]:
        readings, unusable = [], []
        for result in without_replaced(self.results_of(analyte)):
            outcome = interpret(analyte, result, self.is_acute(result))
            if type(outcome) is Reading:
                readings.append(outcome)
            elif isinstance(outcome, Unusable):
                unusable.append(outcome)
        misdated = self._misdated_as(analyte, Result)
        unusable += (Unusable(each, why_misdated(each)) for each in misdated)
        if analyte is LAB.egfr:
            readings, unusable = self._with_calculated_egfr(readings, unusable)
        self._series[analyte] = readings, unusable
        return readings, unusable

    def results_of(self, analyte: Analyte) -> list[Result]:
        """As reported, usable or not."""
        return [fact for fact in self._by_meaning.get(analyte, ()) if type(fact) is Result]

    def _with_calculated_egfr(
        self, reported: list[Reading], unusable: list[Unusable]
    ) -> tuple[list[Reading], list[Unusable]]:
        """The laboratory's own number where it gave one; otherwise ours, from creatinine."""
        exact = {reading.day for reading in reported if not reading.comparator}
        ours = [reading for reading in self.calculated_egfr if reading.day not in exact]
        replaced = {reading.day for reading in ours}
        readings = ours + [reading for reading in reported if reading.day not in replaced]
        readings.sort(key=lambda reading: reading.when.instant)
        return readings, unusable + self._series[LAB.creatinine][1]

    @cached_property
    def calculated_egfr(self) -> list[Reading]:
        """Every creatinine as an eGFR by one equation, which is what trends must compare."""
        creatinines = (self._series.get(LAB.creatinine) or self._interpret(LAB.creatinine))[0]
        born, sex = self.patient.when, self.patient.sex
        if not born or sex is Sex.UNKNOWN:
            return []
        return [
            Reading(
                LAB.egfr,
                round(ckd_epi_2021(each.value, age, female=sex is Sex.FEMALE)),
                "",
                each.when,
                each.day,
                each.acute,
                each.result,
                f"calculated from {each}",
            )
            for each in creatinines
            if not each.comparator and (age := age_on(each.day, born.day)) >= ADULT_AGE
        ]

    @cached_property
    def _stays(self) -> dict[str, Visit]:
        acute = (Setting.EMERGENCY, Setting.INPATIENT)
        return {v.source: v for v in self._by_kind.get(Visit, ()) if v.setting in acute}

    def is_acute(self, result: Result) -> bool:
        if result.visit or not self._stays:
            return result.visit in self._stays
        return any(
            stay.when and is_later(result.when, stay.when) and is_later(stay.ended, result.when)
            for stay in self._stays.values()
        )
