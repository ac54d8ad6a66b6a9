"""Parts of a chart that several workflows set out in the same way."""

import re
from collections.abc import Iterator

from engine.chart import KINDS
from engine.dates import months, spell
from engine.facts import Allergy, Appointment, Concept, Fact, Order, Prescription, Problem
from engine.findings.evidence import describe
from engine.findings.verdicts import Finding, Tier
from engine.medicines import Medicine
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import LAB, Analyte, CodeSet
from engine.terminology.codes import sets_of
from engine.terminology.orders import asked_for
from engine.text import excerpt
from engine.workflows.paper import Line, Mark, line
from engine.workflows.workflow import Request

_SEMANTIC_TAG = re.compile(
    r" \((?:disorder|finding|situation|procedure|person|substance|organism|regime/therapy"
    r"|morphologic abnormality|environment|record artifact)\)"
)


def untagged(text: object) -> str:
    """Without the word that SNOMED CT puts after each of its names."""
    return _SEMANTIC_TAG.sub("", str(text))


def none_recorded(request: Request, kind: type[Fact], what: str) -> Line:
    """An empty list is only a "none" if the list could be read."""
    if request.chart.chart.is_missing_some(kind):
        return request.absent(f"The {KINDS[kind.__name__]} could not be read", mark=Mark.UNSURE)
    return request.absent(f"No {what} recorded")


def found(finding: Finding, detail: str = "") -> Line:
    mark = Mark.ALERT if finding.tier >= Tier.URGENT else Mark.NONE
    return Line(
        f"{str(finding.tier).capitalize()}: {finding.headline}", finding.evidence, detail, mark
    )


def active_problems(chart: Snapshot) -> tuple[list[Problem], list[Problem]]:
    """Each once, oldest first: the illnesses, and then the circumstances that are listed too."""
    once: dict[str, Problem] = {}
    for each in filter(chart.continues, chart.every(Problem)):
        once.setdefault(str(each.what).casefold(), each)
    illnesses = [each for each in once.values() if not _is_circumstance(each)]
    return illnesses, [each for each in once.values() if each not in illnesses]


def _is_circumstance(problem: Problem) -> bool:
    name = str(problem.what)
    is_tagged = name.endswith(("(finding)", "(situation)", "(person)"))
    return is_tagged and not (sets_of(problem.what) or name.startswith(("History of", "Chronic")))


def medicines(request: Request) -> list[Line]:
    chart = request.chart
    chart.every(Prescription)  # So that an unreadable list leaves its doubt.
    listed = [medicine(request, each) for each in chart.active_medicines]
    return listed or [none_recorded(request, Prescription, "active medications")]


def medicine(request: Request, taken: Medicine) -> Line:
    chart = request.chart
    order, recently = taken.prescription, months(3).before(chart.today)
    changes = (c for c in chart.all_changes if c.medicine == taken and c.day >= recently)
    notes = [
        excerpt(order.sig).removesuffix("."),
        *(f"{each.move.capitalize()} on {spell(each.day)}" for each in changes),
        f"Ordered {order.when}; confirm that it is still taken" * taken.may_be_stale(chart.today),
    ]
    held = ", on hold" * (order.source in request.held)
    return line(f"{order.what}{held}", taken, detail=". ".join(filter(None, notes)))


def allergies(request: Request) -> list[Line]:
    listed = [
        line(untagged(each.what), each, detail=untagged(", ".join(map(str, each.reactions))))
        for each in request.chart.every(Allergy)
    ]
    return listed or [none_recorded(request, Allergy, "allergies")]


def level(reading: Reading) -> str:
    """ "high" or "low" against the laboratory's range or the usual one, or else nothing."""
    low, high = reading.normal or (reading.value, reading.value)
    if reading.value > high and "<" not in reading.comparator:
        return "high"
    return "low" if reading.value < low and ">" not in reading.comparator else ""


def result(chart: Snapshot, reading: Reading, *, compared: bool = True) -> Line:
    """With the one before it. A systolic pressure brings its diastolic."""
    before = chart.previous(reading) if compared else None
    (now, cited), (then, also) = _valued(chart, reading), _valued(chart, before or reading)
    name = "blood pressure" if len(cited) > 1 else reading.analyte.name
    notes = [level(reading).capitalize(), before and f"Was {then} on {before.when}"]
    detail = ". ".join(each for each in notes if isinstance(each, str) and each)
    return line(f"{name} {now} on {reading.when}", *cited, *also, detail=detail)


def _valued(chart: Snapshot, reading: Reading) -> tuple[str, list[Reading]]:
    diastolics = chart.series(LAB.diastolic) if reading.analyte is LAB.systolic else []
    if other := next((each for each in diastolics if each.when == reading.when), None):
        return f"{reading.number}/{other.number}", [reading, other]
    return reading.amount, [reading]


def last_done(chart: Snapshot, test: Analyte | CodeSet) -> tuple[Fact, Line] | None:
    """A panel is as recent as the latest of its results."""
    analytes = [test] if isinstance(test, Analyte) else [a for a in LAB if a.panel == test.key]
    readings = [reading for each in analytes if (reading := chart.latest(each))]
    if readings and isinstance(test, Analyte):
        return readings[0].result, result(chart, readings[0])
    if readings:
        last = max(readings, key=lambda each: each.day)
        same_day = [each for each in readings if each.day == last.day]
        values = ", ".join(map(str, same_day))
        return last.result, line(f"{test.name} on {last.when}", *same_day, detail=values)
    if isinstance(test, CodeSet) and (done := chart.done(test)):
        return done, line(f"{untagged(describe(done))}, {done.when}", done)
    return None


def open_order(chart: Snapshot, key: str) -> Order | None:
    since = months(12).before(chart.today)
    waiting = (each for each in reversed(chart.every(Order)) if each.open)
    return next((o for o in waiting if o.when.day >= since and key in _asks_for(o)), None)


def _asks_for(order: Order) -> frozenset[str]:
    """Elsewhere the word "referral" means that a thing has not happened, so code sets shun it."""
    names = tuple(name.casefold().replace("referral", "") for name in order.what.names)
    return asked_for(order.what) | asked_for(Concept((), names))


def booked(chart: Snapshot) -> Iterator[Appointment]:
    return (each for each in chart.every(Appointment) if each.when.day >= chart.today)
