"""What a clinician knows that the EHR does not say, as facts that the rules can read.

Entries are kept apart from the imported chart, so that no import can lose or overwrite them.
"""

from collections.abc import Sequence
from datetime import date
from math import isfinite

from msgspec.structs import replace

from engine.chart import Chart
from engine.dates import Moment
from engine.facts import (
    NOTHING,
    Allergy,
    AnyFact,
    Concept,
    Goal,
    Order,
    Prescription,
    Problem,
    Procedure,
    Report,
    Result,
    Vaccination,
)
from engine.findings.steps import Step
from engine.findings.verdicts import Tier
from engine.terminology import CODE, LAB, Analyte, CodeSet
from engine.terminology.drugs import allergens, identify

PREFIX = "Entry/"


class BadEntry(ValueError):
    pass


def recordable() -> list[Analyte | CodeSet]:
    """The tests, procedures and vaccines that can be recorded as done elsewhere."""
    return [*(codes for codes in CODE if codes.order or codes.cvx or codes.cpt), *LAB]


def done_elsewhere(what: Analyte | CodeSet, when: Moment, result: str = "") -> tuple[AnyFact, ...]:
    if isinstance(what, Analyte):
        concept = Concept((f"loinc:{what.loinc[0]}",), (what.name,))
        return (Result("", when, concept, _plausible(what, result), what.unit),)
    concept, said = _concept(what), Concept((), (result,)) if result else NOTHING
    if what.cvx:
        return (Vaccination("", when, concept),)
    # Both, because a rule may ask what was done, or what it showed.
    return (Procedure("", when, concept, outcome=said), Report("", when, concept, said))


def intolerance(drug: str, day: date, reaction: str = "") -> tuple[AnyFact, ...]:
    what = Concept((), (drug.strip(),))
    if not allergens(what):
        raise BadEntry(f"“{drug}” is not a drug or class that Praxis knows; try its generic name")
    return (Allergy("", Moment.on(day), what, (Concept((), (reaction,)),) if reaction else ()),)


def stopped(drug: str, when: Moment) -> tuple[Prescription]:
    return (Prescription("", when, Concept((), (drug,)), active=False, ends=when),)


def ends(stop: Prescription, order: Prescription) -> bool:
    """Whether a stop ends an order: one for that very drug, not renewed or confirmed since."""
    drug = identify(stop.what).ingredients
    is_earlier = order.active and max(order.when, order.affirmed).day < stop.when.day
    return is_earlier and bool(drug) and drug == identify(order.what).ingredients


def goal(analyte: Analyte, day: date, low: str = "", high: str = "") -> tuple[AnyFact, ...]:
    bottom, top = (_plausible(analyte, limit) if limit else None for limit in (low, high))
    if (bottom is None and top is None) or (
        bottom is not None and top is not None and bottom >= top
    ):
        raise BadEntry("A goal needs an upper limit, a lower limit, or a lower one and a higher")
    limits = [
        f"{word} {limit:g}" for word, limit in (("at least", bottom), ("at most", top)) if limit
    ]
    name = f"Personal goal: {analyte.name} {' and '.join(limits)} {analyte.unit}".rstrip()
    return (Goal("", Moment.on(day), Concept((), (name,)), analyte.key, bottom, top),)


def status(state: CodeSet, day: date) -> tuple[AnyFact, ...]:
    """Such as hospice care, or having left the practice."""
    return (Problem("", Moment.on(day), _concept(state)),)


def approved_order(step: Step, tier: Tier, action: str, day: date, due: date) -> Order:
    key = step.targets[0]
    codes = (step.code,) if key in LAB else (step.code, CODE[key].own_code)
    what = Concept(tuple(filter(None, codes)), ((LAB[key] if key in LAB else CODE[key]).name,))
    when, by = Moment.on(day), Moment.on(due)
    return Order(f"{PREFIX}{action}", when, what, True, by, str(tier), True, action)


def with_entries(chart: Chart, entries: Sequence[AnyFact]) -> Chart:
    """The EHR's copy of an order that was approved here says only whether it is still open."""
    if not entries:
        return chart
    copies = {fact.action: fact for fact in chart.facts if isinstance(fact, Order) and fact.action}
    ours = [
        replace(fact, open=copies[fact.action].open)
        if isinstance(fact, Order) and fact.action in copies
        else fact
        for fact in entries
        if not isinstance(fact, Prescription)
    ]
    actions = {fact.action for fact in ours if isinstance(fact, Order)}
    stops = [fact for fact in entries if isinstance(fact, Prescription)]
    theirs = (
        _unless_stopped(fact, stops) if isinstance(fact, Prescription) else fact
        for fact in chart.facts
        if not (isinstance(fact, Order) and fact.action in actions)
    )
    gaps = chart.lacks, chart.damaged, chart.lacks_parts, chart.extents
    return Chart.of(chart.patient, [*theirs, *ours], *gaps)


def _unless_stopped(order: Prescription, stops: Sequence[Prescription]) -> Prescription:
    days = [stop.when for stop in stops if ends(stop, order)]
    return (
        replace(order, active=False, ends=min(filter(None, [*days, order.ends]))) if days else order
    )


def _concept(codes: CodeSet) -> Concept:
    return Concept((codes.own_code,), (codes.name,))


def _plausible(analyte: Analyte, text: str) -> float:
    low, high = analyte.plausible
    try:
        value = float(text.strip().removesuffix(analyte.unit))
    except ValueError:
        value = float("nan")
    if not (isfinite(value) and low <= value <= high):
        unit = f" {analyte.unit}".rstrip()
        raise BadEntry(f"Give {analyte.name} as a number from {low:g} to {high:g}{unit}")
    return value
