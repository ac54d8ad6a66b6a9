"""A patient's chart as things that happened, newest first."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from engine import facts
from engine.dates import Moment
from engine.findings.evidence import cite
from engine.medicines import Move
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import LAB
from engine.text import sentence


class Topic(StrEnum):
    VISITS = "visits"
    RESULTS = "results"
    DRUGS = "drugs"
    PROBLEMS = "problems"
    CARE = "care"
    WRITINGS = "messages and documents"
    DECISIONS = "decisions"


class Event(Struct, frozen=True):
    when: Moment
    topic: Topic
    text: str
    # The record behind it, if there is one.
    source: str = ""
    # "High" or "Low", for a result outside its reference range.
    flag: str = ""


_TOPICS: dict[type[facts.Fact], tuple[Topic, str]] = {
    facts.Visit: (Topic.VISITS, ""),
    facts.Appointment: (Topic.VISITS, ""),
    facts.Problem: (Topic.PROBLEMS, "Diagnosis: "),
    facts.Allergy: (Topic.PROBLEMS, ""),
    facts.Report: (Topic.RESULTS, ""),
    facts.Order: (Topic.CARE, ""),
    facts.Procedure: (Topic.CARE, ""),
    facts.Vaccination: (Topic.CARE, "Vaccine: "),
    facts.Message: (Topic.WRITINGS, ""),
    facts.Document: (Topic.WRITINGS, "Document: "),
}
_LAB_FLAGS = {"H": "High", "HH": "High", "L": "Low", "LL": "Low", "A": "Abnormal", "AA": "Abnormal"}


def events(chart: Snapshot) -> Iterator[Event]:
    """In no order."""
    for kind, (topic, lead) in _TOPICS.items():
        for fact in chart.every(kind):
            is_doubted = isinstance(fact, facts.Problem) and not fact.confirmed
            words = lead + cite([fact])[0].says + " (unconfirmed)" * is_doubted
            yield Event(fact.when, topic, words, fact.source)
    yield from _results(chart)
    yield from _drugs(chart)


def _results(chart: Snapshot) -> Iterator[Event]:
    """As the rules read them where they can, and otherwise as reported."""
    readings = [reading for analyte in LAB for reading in chart.series(analyte)]
    understood = {id(each.result) for each in readings}
    for reading in readings:
        said = cite([reading])[0]
        yield Event(reading.when, Topic.RESULTS, said.says, said.source, _flag(reading))
    for result in chart.every(facts.Result):
        if id(result) not in understood:
            flag = next(filter(None, map(_LAB_FLAGS.get, result.flags)), "")
            yield Event(result.when, Topic.RESULTS, cite([result])[0].says, result.source, flag)


def _flag(reading: Reading) -> str:
    if not reading.normal:
        return ""
    low, high = reading.normal
    if reading.value > high and not reading.comparator.startswith("<"):
        return "High"
    return "Low" if reading.value < low and not reading.comparator.startswith(">") else ""


def _drugs(chart: Snapshot) -> Iterator[Event]:
    moves = defaultdict(list)
    for change in chart.all_changes:
        source = change.medicine.prescription.source
        if change.move is Move.STOPPED:
            yield Event(Moment.on(change.day), Topic.DRUGS, f"Stopped: {change.ingredient}", source)
        else:
            moves[source].append(change.move)
    for order in (each.prescription for each in chart.medicines):
        move = sentence(next(iter(moves[order.source]), "prescribed"))
        yield Event(order.when, Topic.DRUGS, f"{move}: {cite([order])[0].says}", order.source)
