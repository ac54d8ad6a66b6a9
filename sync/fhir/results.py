"""Observations and reports."""

import re
from functools import lru_cache
from typing import Any

from engine import facts
from engine.dates import Moment
from engine.facts import NOTHING, AnyFact, Concept
from sync.fhir.elements import (
    NO_PERIOD,
    NO_REFERENCE,
    UNCODED,
    Annotation,
    Coded,
    Context,
    Element,
    Period,
    Quantity,
    Reference,
    Resource,
    concepts,
    contained,
    named,
    status_word,
)
from sync.results import flags_of, split_pressure, with_specimen
from sync.values import parse_amount, parse_comparator, parse_range

_VOID = ("entered-in-error", "cancelled", "registered")
_CIRCUMSTANCE = re.compile(r"\b(?:home|standing)\b", re.IGNORECASE)


class Range(Element, frozen=True):
    low: Quantity = Quantity()
    high: Quantity = Quantity()
    type: Coded = UNCODED
    text: str = ""


@lru_cache(maxsize=1024)
def _normal_limits(ranges: tuple[Range, ...], unit: str) -> tuple[float | None, float | None]:
    normal = next((each for each in ranges if each.type.codes <= {"", "normal"}), Range())
    low, high = normal.low, normal.high
    if low.value is None and high.value is None:
        return parse_range(normal.text)
    units = {low.best_unit.lower(), high.best_unit.lower()}
    return (low.number, high.number) if units <= {unit.lower(), ""} else (None, None)


class Observation(Resource, frozen=True):
    """Also stands for each of its own components, which have the same value fields."""

    kind = "Result"

    code: Coded = UNCODED
    encounter: Reference = NO_REFERENCE
    specimen: Reference = NO_REFERENCE
    device: Reference = NO_REFERENCE
    method: Coded = UNCODED
    performer: tuple[Reference, ...] = ()
    effective_date_time: str = ""
    effective_instant: str = ""
    effective_period: Period = NO_PERIOD
    issued: str = ""
    value_quantity: Quantity | None = None
    value_integer: float | str = ""
    value_string: float | str = ""
    value_date_time: str = ""
    value_boolean: bool | None = None
    value_range: Range | None = None
    value_codeable_concept: Coded = UNCODED
    interpretation: tuple[Coded, ...] = ()
    reference_range: tuple[Range, ...] = ()
    note: tuple[Annotation, ...] = ()
    component: tuple[Observation, ...] = ()

    @property
    def released(self) -> str:
        return self.issued

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        visit = context.target(self.encounter, "Encounter")
        return self.results(source, _effective(self, context), visit)

    def results(self, source: str, when: Moment, visit: str) -> tuple[facts.Result, ...]:
        if (state := self.state) in _VOID:
            return ()
        own = self._result(self, source, when, visit, state)
        if own.value is None and own.answer and (pressure := split_pressure(own)):
            return pressure
        if not self.component:
            return (own,)
        parts = tuple(self._result(part, source, when, visit, state) for part in self.component)
        return (own, *parts) if own.value is not None or own.answer else parts

    def _result(
        self, part: Observation, source: str, when: Moment, visit: str, state: str
    ) -> facts.Result:
        comparator, value, unit, flag, answer = part._value()
        ranges, what = part.reference_range, part.code.concept
        low, high = _normal_limits(ranges, unit) if ranges else (None, None)
        remarks: tuple[Annotation | Coded, ...] = self.note + part.interpretation
        if self.component or self.performer or self.method is not UNCODED:
            remarks += self._circumstances()
        return facts.Result(
            source,
            when,
            with_specimen(what, self.specimen.display) if self.specimen.display else what,
            value,
            unit,
            comparator and parse_comparator(comparator),
            answer,
            visit,
            _flags(part.interpretation, flag) if flag or part.interpretation else (),
            low,
            high,
            " ".join(filter(None, (each.text for each in remarks))) if remarks else "",
            state == "preliminary",
            state in ("corrected", "amended"),
            self.device.reference or self.device.display,
        )

    def _circumstances(self) -> tuple[Annotation, ...]:
        """Where and how it was taken, which a panel says once for all its parts."""
        said = _CIRCUMSTANCE.findall(" ".join(self.code.concept.names + self.method.concept.names))
        if self.subject.reference and self.subject.reference in (
            p.reference for p in self.performer
        ):
            said.append("Self-measured")
        return tuple(map(Annotation, dict.fromkeys(said)))

    def _value(self) -> tuple[str, float | None, str, str, Concept]:
        """The comparator, number, unit, flag and answer, whichever field they came in."""
        quantity = self.value_quantity
        if quantity and isinstance(quantity.value, float):
            return quantity.comparator, quantity.value, quantity.best_unit, "", NOTHING
        answer = self.value_codeable_concept.concept or named(self._as_text())
        amount = answer.names and not self.value_date_time and parse_amount(answer.names[0])
        if not amount:
            return "", None, "", "", answer
        comparator, value, unit, flag = amount
        if quantity:
            comparator, unit = comparator or quantity.comparator, unit or quantity.best_unit
        return comparator, value, unit, flag, answer

    def _as_text(self) -> str:
        if self.value_boolean is not None:
            return "Yes" if self.value_boolean else "No"
        if limits := self.value_range:
            return f"{limits.low.value or ''} - {limits.high.value or ''}".strip()
        in_quantity = self.value_quantity.value if self.value_quantity else None
        given = (in_quantity or "", self.value_integer, self.value_string, self.value_date_time)
        return next((str(each).removesuffix(".0") for each in given if each != ""), "")


def _effective(resource: Observation | DiagnosticReport, context: Context) -> Moment:
    period = resource.effective_period
    taken = resource.effective_date_time or resource.effective_instant
    return context.moment(taken, period.start, period.end, resource.issued)


@lru_cache(maxsize=256)
def _flags(interpretations: tuple[Coded, ...], extra: str) -> tuple[str, ...]:
    said = [
        word
        for each in interpretations
        for word in (*each.codes, *map(status_word, each.concept.names))
    ]
    return flags_of((*said, extra))


class DiagnosticReport(Resource, frozen=True):
    kind = "Report"

    code: Coded = UNCODED
    encounter: Reference = NO_REFERENCE
    effective_date_time: str = ""
    effective_instant: str = ""
    effective_period: Period = NO_PERIOD
    issued: str = ""
    conclusion: str = ""
    conclusion_code: tuple[Coded, ...] = ()
    contained: tuple[dict[str, Any], ...] = ()

    @property
    def released(self) -> str:
        return self.issued

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state in _VOID:
            return ()
        when, visit = _effective(self, context), context.target(self.encounter, "Encounter")
        conclusion = named(self.conclusion).merged(*concepts(self.conclusion_code))
        inside = (
            result
            for each in contained(self.contained, Observation)
            for result in each.results(source, _effective(each, context) or when, visit)
        )
        return (facts.Report(source, when, self.code.concept, conclusion), *inside)
