"""What a rule is, and how its answer becomes a verdict."""

from collections.abc import Callable, Sequence
from datetime import date
from enum import Enum, StrEnum
from functools import cache
from inspect import cleandoc

from msgspec import Struct

from engine.findings.concerns import Concern, upset_an_absence
from engine.findings.evidence import cite
from engine.findings.verdicts import (
    Deferral,
    Deferred,
    Excluded,
    Finding,
    Status,
    Tier,
    Unknown,
    Verdict,
)
from engine.snapshot import Snapshot

FAULTY = "A fault in Praxis stopped a check"
# Looking up an enum member is slow enough to matter when it is done for every rule and patient.
_CLEAR, _EXCLUDED, _UNKNOWN = Status.CLEAR, Status.EXCLUDED, Status.UNKNOWN


class Specialty(StrEnum):
    """Named after the folders that hold the rules."""

    overrides = "Safety overrides"
    diabetes = "Diabetes & Metabolic"
    cardiovascular = "Cardiovascular"
    kidney = "Kidney"
    medication = "Medication Safety"
    prevention = "Preventive Care"


class Aim(Enum):
    """What a rule is for, in order of precedence when two disagree."""

    CONTRAINDICATION = 3  # A drug is doing harm.
    SAFETY = 2  # A value or a lapse is dangerous now.
    BENEFIT = 1  # Prevention, targets and drug starts, which hospice care turns off.


class Checked(StrEnum):
    """Where the rule's main threshold was seen. No clinician has reviewed any rule."""

    PRIMARY = "Checked against a primary source"
    SECONDARY = "Checked against a secondary source"
    PARTLY = "Partly checked"
    NO = "Not checked against its source"
    POLICY = "A practice default, with no outside source"


class Source(Struct, frozen=True):
    name: str
    checked: Checked = Checked.NO
    # The page on which it was seen, which may be anyone's account of it.
    url: str = ""

    @property
    def link(self) -> str:
        """For a clinician to follow: the publisher's own page, or none."""
        return self.url if self.checked is Checked.PRIMARY else ""


Answer = Concern | Sequence[Concern] | None


class Rule(Struct, frozen=True):
    id: str
    title: str
    tier: Tier
    aim: Aim
    source: Source
    severity: float
    version: int
    any_age: bool
    check: Callable[..., Answer]
    # Its tunable numbers: the function's keyword defaults, with the practice's changes.
    thresholds: dict[str, float]
    # The rules that find a milder form of the same thing, so that deciding this decides them.
    subsumes: tuple[str, ...] = ()
    # How many tiers the practice has turned it up, or down if negative. `tier` includes this.
    turned: int = 0

    @property
    def specialty(self) -> Specialty:
        return Specialty[self.check.__module__.split(".")[2]]

    @property
    def is_about_harm(self) -> bool:
        return self.aim is Aim.CONTRAINDICATION

    @property
    def why(self) -> str:
        """The first paragraph of the docstring: why this matters to the patient."""
        return self._paragraphs()[0]

    @property
    def logic(self) -> str:
        """The rest of the docstring: exactly when it fires."""
        return " ".join(self._paragraphs()[1:])

    def _paragraphs(self) -> list[str]:
        return _paragraphs(self.check.__doc__ or "", *self.thresholds.items())

    def judge(self, chart: Snapshot, news_from: date, *, explain: bool = False) -> Verdict:
        """`news_from` divides new findings from backlog. `explain` cites quiet answers too."""
        doubts = chart.doubts = []
        chart.seen, chart.deferred = [], []
        try:
            answer = self.check(chart, **self.thresholds)
            if answer and (findings := self._findings(answer, chart, news_from)):
                evidence = tuple(dict.fromkeys(e for each in findings for e in each.evidence))
                headline, deferrals = findings[0].headline, self._deferrals(chart)
                return Verdict(self.id, Status.FIRED, headline, evidence, findings, deferrals)
            status, reason = (_UNKNOWN, doubts[0]) if doubts else (_CLEAR, "")
        except Excluded as exclusion:
            status, reason = _EXCLUDED, str(exclusion)
            if isinstance(exclusion, Deferred):
                chart.deferred.append(exclusion.with_traceback(None))
        except Unknown as gap:
            status, reason = _UNKNOWN, doubts[0] if doubts else str(gap)
        except (ArithmeticError, LookupError, TypeError, ValueError) as bug:
            # One rule's fault on one strange chart must not hide every other finding in the panel.
            status, reason = _UNKNOWN, f"{FAULTY} ({self.title}: {type(bug).__name__})"
        if not (explain or chart.deferred):
            return Verdict(self.id, status, reason)
        seen = cite(chart.seen) if explain else ()
        return Verdict(self.id, status, reason, seen, (), self._deferrals(chart))

    def _findings(
        self, answer: Concern | Sequence[Concern], chart: Snapshot, news_from: date
    ) -> tuple[Finding, ...]:
        doubts = tuple(dict.fromkeys(chart.doubts))
        findings = []
        for concern in [answer] if isinstance(answer, Concern) else answer:
            own = doubts
            if (unshown := concern.why_unshown(chart)) and unshown not in doubts:
                chart.doubt(unshown)
                own += (unshown,)
            if concern.certain or not (concern.searched and upset_an_absence(own)):
                findings.append(concern.finding(self, chart, news_from, own))
        return tuple(findings)

    def _deferrals(self, chart: Snapshot) -> tuple[Deferral, ...]:
        found = (Deferral(d.advice or self.title, str(d), d.until) for d in chart.deferred)
        return tuple(dict.fromkeys(found))


@cache
def _paragraphs(docstring: str, *thresholds: tuple[str, float]) -> list[str]:
    text = cleandoc(docstring).format_map({name: f"{value:g}" for name, value in thresholds})
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]
