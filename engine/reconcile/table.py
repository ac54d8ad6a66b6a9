"""The proposals under discussion, and what has become of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from engine.findings.rule import Aim
from engine.findings.rulebook import RuleBook
from engine.findings.steps import DOWN, UP, Step, Verb, assess
from engine.findings.verdicts import Deferral, Finding
from engine.snapshot import Snapshot
from engine.terminology import DRUG


class View(Struct, frozen=True):
    advice: str
    because: str


class Conflict(Struct, frozen=True):
    """What the chart cannot settle. `step` asks the clinician to, in place of either view."""

    step: Step
    views: tuple[View, ...]


@dataclass(eq=False)
class Proposal:
    finding: Finding
    aim: Aim
    # None once it has been withdrawn.
    step: Step | None

    @property
    def view(self) -> View:
        return View(str(self.step), self.finding.headline)


class Table:
    def __init__(
        self,
        chart: Snapshot,
        book: RuleBook,
        findings: Sequence[Finding],
        in_hand: Sequence[Finding],
    ) -> None:
        self.chart, self.book, self.findings = chart, book, findings
        self.proposals = {
            finding.key: [Proposal(finding, self.aim(finding), step) for step in finding.actions]
            for finding in findings
        }
        # By finding, where its own would mislead.
        self.headlines: dict[str, str] = {}
        self.deferrals: list[Deferral] = []
        self.conflicts: list[Conflict] = []
        self._in_hand = in_hand
        self._deferred: set[str] = set()
        self._held_back: frozenset[str] = frozenset()

    def aim(self, finding: Finding) -> Aim:
        return self.book.rules[finding.rule].aim

    def steps(self, *verbs: Verb, of: Finding | None = None) -> Iterator[tuple[Proposal, Step]]:
        for proposals in [self.proposals[of.key]] if of else self.proposals.values():
            for proposal in proposals:
                if proposal.step and proposal.step.verb in verbs:
                    yield proposal, proposal.step

    def bars(self, against: Finding) -> Iterator[tuple[frozenset[str], str, str]]:
        """The drugs that other findings rule out for now, each with why and until when."""
        for finding in (*self.findings, *self._in_hand):
            for step in finding.steps if finding is not against else ():
                if step.verb is Verb.AVOID:
                    yield ingredients(step), finding.headline, step.detail
                elif step.verb in DOWN and finding in self._in_hand:
                    yield ingredients(step), finding.headline, "that is resolved"

    def defer(self, proposal: Proposal, reason: str, until: str) -> None:
        if (step := proposal.step) and not ingredients(step) & self._held_back:
            self.deferrals.append(Deferral(step.text, reason, until))
            self._held_back |= ingredients(step)
        proposal.step = None
        self._deferred.add(proposal.finding.key)

    def refer_to_clinician(self, question: str, *sides: Proposal | View) -> None:
        views = tuple(side if isinstance(side, View) else side.view for side in sides)
        conflict = Conflict(assess(question), tuple(dict.fromkeys(views)))
        if all(conflict.step != each.step for each in self.conflicts):
            self.conflicts.append(conflict)
        for side in sides:
            if isinstance(side, Proposal):
                side.step = conflict.step

    def surviving(self) -> list[Finding]:
        """With their steps as they now stand. Advice for benefit goes when its drug is deferred."""
        kept = []
        for finding in self.findings:
            steps = tuple(each.step for each in self.proposals[finding.key] if each.step)
            emptied = finding.key in self._deferred and not any(s.verb in UP for s in steps)
            if not (emptied and self.aim(finding) is Aim.BENEFIT):
                steps = steps or (assess("Review this finding"),)
                headline = self.headlines.get(finding.key, finding.headline)
                kept.append(msgspec.structs.replace(finding, steps=steps, headline=headline))
        return kept


def ingredients(step: Step) -> frozenset[str]:
    return frozenset(name for key in step.targets for name in DRUG[key].ingredients)
