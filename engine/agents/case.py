"""One patient on one state version: all that any agent of a run can ever reach."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from engine.agents.contracts import Passage
from engine.cards.memory import Ruling
from engine.cards.outcomes import DecisionCandidate
from engine.cards.preferences import Preferences
from engine.digests import digest
from engine.extraction.documents import Document, distinct_passages
from engine.extraction.documents import Passage as Quotation
from engine.facts import Document as Note
from engine.facts import Fact
from engine.findings.rulebook import RuleBook
from engine.findings.verdicts import Tier
from engine.knowledge.sections import Section
from engine.snapshot import Snapshot
from engine.triage.inbox import Triaged, unsettled


@dataclass
class Case:
    snapshot: Snapshot
    card: DecisionCandidate
    book: RuleBook
    rulings: Sequence[Ruling]
    guidance: Sequence[Section]
    preferences: Preferences
    workflow: str
    trigger: str
    # Reads the text of the patient's documents, which the chart does not hold.
    read_documents: Callable[[], Sequence[Document]] = tuple

    @property
    def chart(self) -> Snapshot:
        """A view with doubts of its own, so that agents can ask at the same time."""
        view = copy(self.snapshot)
        view.doubts, view.seen, view.deferred = [], [], []
        return view

    @cached_property
    def messages(self) -> list[Triaged]:
        """Those that are urgent or critical, with no visit since."""
        return [each for each, _ in unsettled(self.chart) if each.urgency >= Tier.URGENT]

    @cached_property
    def records(self) -> Records:
        return Records(self.snapshot)

    @cached_property
    def quotations(self) -> dict[str, Quotation]:
        """The passages of its notes, by locator. No other fact changes with its document."""
        notes = {each.source for each in self.chart.every(Note)}
        found = distinct_passages([each for each in self.read_documents() if each.source in notes])
        return {f"{each.source}#{each.span[0]}-{each.span[1]}": each for each in found}

    def passage(self, locator: str, text: str, sources: Iterable[str] = ()) -> Passage:
        named = tuple(dict.fromkeys(sources))
        mark = self.records.digest(named) if named else digest(text)
        return Passage(locator, text, self.card.patient, named, mark, self.card.state_version)


class Records:
    """A snapshot's facts by their source, to tell whether a passage is still true."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.patient = snapshot.patient.id
        self.by_source: dict[str, list[Fact]] = defaultdict(list)
        for fact in (snapshot.patient, *snapshot.chart.facts):
            if snapshot.as_of.includes(fact.when):
                self.by_source[fact.source].append(fact)

    def digest(self, sources: Sequence[str]) -> str:
        return digest([self.by_source.get(source) for source in sources])

    def is_fresh(self, passage: Passage) -> bool:
        return not passage.sources or self.digest(passage.sources) == passage.digest
