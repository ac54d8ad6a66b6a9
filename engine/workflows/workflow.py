"""What a workflow is, and what it is handed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from engine.agents.models.prompts import Prompt
from engine.cards.assess import Assessment
from engine.cards.outcomes import STALE, DecisionCandidate
from engine.dates import spell
from engine.extraction.documents import Document, Passage
from engine.findings.rulebook import RuleBook, not_our_patient
from engine.findings.steps import Step
from engine.findings.verdicts import Evidence, Finding
from engine.snapshot import Snapshot
from engine.workflows.paper import Line, Mark, Paper


class Searched(NamedTuple):
    """The passages nearest to a question, best first, and all the documents that were searched."""

    passages: Sequence[Passage] = ()
    documents: Sequence[Document] = ()
    by_meaning: bool = False


class Unsuitable(Exception):
    """The workflow cannot do what was asked. The message says why, to the person who asked."""


@dataclass(frozen=True)
class Request:
    assessed: Assessment
    book: RuleBook
    # The question, the choice or the message that this draft is about.
    about: str = ""
    # What a clinician has lately approved for this patient.
    approved: Sequence[Step] = ()
    search: Callable[[str], Searched] = lambda question: Searched()
    # The sources of the drugs that are on hold.
    held: Sequence[str] = ()

    @property
    def chart(self) -> Snapshot:
        return self.assessed.snapshot

    @property
    def pressing(self) -> tuple[Finding, ...]:
        """What the card is about, most important first."""
        outcome = self.assessed.outcome
        return outcome.findings if isinstance(outcome, DecisionCandidate) else ()

    @property
    def open(self) -> tuple[Finding, ...]:
        outcome = self.assessed.outcome
        return (*self.pressing, *outcome.also_due) if isinstance(outcome, DecisionCandidate) else ()

    @property
    def in_hand(self) -> tuple[Finding, ...]:
        return tuple(each.finding for each in self.assessed.outcome.set_aside)

    def absent(self, text: str, detail: str = "", mark: Mark = Mark.NONE) -> Line:
        chart = self.chart
        searched = Evidence(chart.patient.source, "The whole chart", f"to {spell(chart.today)}")
        return Line(text, (searched,), detail, mark)


@dataclass(frozen=True)
class Workflow:
    title: str
    purpose: str
    position: int
    make: Callable[[Request], Paper]
    # What it must be told, and the answers to choose from if it is not free text.
    asks: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    # With these a qualified model may write the lead; `agent` names the manifest that governs it.
    prompt: Prompt | None = None
    agent: str = ""
    for_patient: bool = False
    # It is a message, which a clinician can edit and approve for the EHR.
    is_message: bool = False

    def draft(self, request: Request) -> Paper:
        chart = request.chart
        gone = not_our_patient(chart)
        if chart.has_died:
            raise Unsuitable(f"{gone}. Praxis drafts nothing from this chart")
        if self.choices and request.about and request.about not in self.choices:
            raise Unsuitable(f"Choose one of {', '.join(self.choices)}")
        chart.doubts, chart.seen, chart.deferred = [], [], []
        paper = self.make(request)
        stale = [STALE] if STALE in request.assessed.outcome.missing else []
        cautions = dict.fromkeys(filter(None, [gone, *paper.cautions, *stale, *chart.doubts]))
        return replace(paper, cautions=tuple(cautions))
