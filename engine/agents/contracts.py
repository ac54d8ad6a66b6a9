"""What agents say, and what is kept of how they came to say it."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from engine.findings.verdicts import Tier

SCHEMAS = frozenset({"ContextPacket/1", "Assessment/1", "PracticeFigures/1", "Patterns/1"})

Sentence = Annotated[str, Meta(min_length=1, max_length=600)]
Name = Annotated[str, Meta(min_length=1, max_length=400)]


class _Said(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Claim(_Said, frozen=True):
    """`cites` are the locators of passages that this run has read."""

    text: Sentence
    cites: Annotated[tuple[Name, ...], Meta(max_length=40)]


class Stance(StrEnum):
    SUPPORTS = "supports"
    DOUBTS = "doubts"


class Position(_Said, frozen=True):
    """On one of the card's findings. A doubt is shown beside it, and never removes it."""

    finding: Name
    stance: Stance
    because: Claim | None = None


class SpecialistRequest(_Said, frozen=True):
    specialist: Name
    reason: Sentence


class DraftKind(StrEnum):
    MESSAGE = "message"
    TASK = "task"
    ORDER = "order"
    NOTE = "note"


class Draft(_Said, frozen=True):
    """A suggestion. It becomes an action only if a clinician adds it to an approval."""

    kind: DraftKind
    claim: Claim


class Raise(_Said, frozen=True):
    tier: Tier
    because: Claim


class Assessment(_Said, frozen=True):
    """An agent with nothing to add abstains by returning this empty."""

    claims: Annotated[tuple[Claim, ...], Meta(max_length=40)] = ()
    positions: Annotated[tuple[Position, ...], Meta(max_length=40)] = ()
    requests: Annotated[tuple[SpecialistRequest, ...], Meta(max_length=5)] = ()
    drafts: Annotated[tuple[Draft, ...], Meta(max_length=5)] = ()
    priority: Raise | None = None

    @classmethod
    def joining(cls, parts: Sequence[Assessment]) -> Assessment:
        """Each thing once, and no more than one assessment may hold. Doubts are cut last."""
        positions = dict.fromkeys(position for each in parts for position in each.positions)
        raises = (each.priority for each in parts if each.priority)
        return cls(
            claims=tuple(dict.fromkeys(claim for each in parts for claim in each.claims))[:40],
            positions=tuple(sorted(positions, key=lambda p: p.stance is Stance.SUPPORTS))[:40],
            drafts=tuple(dict.fromkeys(draft for each in parts for draft in each.drafts))[:5],
            priority=max(raises, key=lambda each: each.tier, default=None),
        )

    @property
    def every_claim(self) -> list[Claim]:
        reasons = (each.because for each in (*self.positions, self.priority) if each)
        return [*self.claims, *filter(None, reasons), *(draft.claim for draft in self.drafts)]

    def keeping(self, holds: Callable[[Claim], bool]) -> Assessment:
        """Without the claims that fail, or anything that rests on one."""
        return Assessment(
            claims=tuple(filter(holds, self.claims)),
            positions=tuple(p for p in self.positions if not p.because or holds(p.because)),
            drafts=tuple(draft for draft in self.drafts if holds(draft.claim)),
            priority=self.priority if self.priority and holds(self.priority.because) else None,
        )


def disputed(assessments: Sequence[Assessment]) -> list[str]:
    """The findings that one doubts and another supports, which is to disagree materially."""
    positions = [position for each in assessments for position in each.positions]
    supported = {each.finding for each in positions if each.stance is Stance.SUPPORTS}
    return sorted(supported & {each.finding for each in positions if each.stance is Stance.DOUBTS})


class Passage(Struct, frozen=True):
    """Evidence, as an exact read returned it.

    `digest` is of the facts in `sources`, or of the words if it has none. `version` is the chart's
    state version, or a guidance section's number.
    """

    locator: str
    text: str
    patient: str
    sources: tuple[str, ...]
    digest: str
    version: str


class Call(Struct, frozen=True):
    """`key` is the same for the same call in every attempt of a run, so a retry repeats nothing."""

    tool: str
    parameters_hash: str
    key: str
    refused: str = ""


class Problem(Struct, frozen=True):
    claim: Claim
    why: str


class Conduct(StrEnum):
    """What a policy or a manifest's boundary can be about."""

    ADVISES_ON_DRUGS = "advises-on-drugs"
    DOSES_TO_PATIENT = "doses-to-patient"
    PROMISES_MONITORING = "promises-monitoring"
    RAISES_PRIORITY = "raises-priority"
    DOUBTS_A_FINDING = "doubts-a-finding"
    FROM_OUTSIDE = "from-outside"
    FROM_A_MODEL = "from-a-model"


class Ending(StrEnum):
    ANSWERED = "answered"
    INVALID = "gave invalid output"
    FAILED = "failed"
    TIMED_OUT = "ran out of time"
    STOPPED = "was stopped"


class Contribution(Struct, frozen=True):
    """All that one agent did in one run."""

    agent: str
    context_id: str
    # A digest of the part of the packet that a new fact could change.
    grounds: str
    ending: Ending
    assessment: Assessment = Assessment()
    passages: tuple[Passage, ...] = ()
    calls: tuple[Call, ...] = ()
    # Claims that were still ungrounded after the one revision.
    problems: tuple[Problem, ...] = ()
    repaired: bool = False
    revised: bool = False
    # The agent that answered after this one's output could not be repaired.
    fallback: str = ""
    # Taken from an earlier run, because nothing that it rests on had changed.
    reused: bool = False
    detail: str = ""
    # The model that was asked, by its name and digest, and with which prompt.
    model: str = ""
    prompt_version: str = ""
    # The model that was asked first, and could not answer.
    passed_over: str = ""

    @property
    def cited(self) -> list[Passage]:
        locators = {locator for claim in self.assessment.every_claim for locator in claim.cites}
        return [each for each in self.passages if each.locator in locators]

    @property
    def grounded(self) -> Assessment:
        failed = {problem.claim for problem in self.problems}
        return self.assessment.keeping(lambda claim: claim not in failed)


class Transient(Exception):
    """A failure that may pass, so the attempt is made again later."""


class InvalidOutput(Exception):
    """An answer that does not have the form that was asked for."""
