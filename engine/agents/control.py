"""Policies, risk, and the one action that always follows from them."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import cache
from importlib.resources import files

import msgspec
import rtoml
from msgspec import Struct

from engine.agents.contracts import Assessment, Conduct, DraftKind, Stance
from engine.agents.manifests import Manifest, RiskClass, Role
from engine.agents.statements import drugs_in
from engine.findings.verdicts import Tier

HIGH_RISK = 70

_CHANGE = re.compile(
    r"\b(?:(?:re)?start|stop|(?:with)?hold|add|giv|prescrib|discontinu|(?:in|de)creas|rais|reduc"
    r"|lower|switch|replac|doubl|halv|skip|resum|taper|titrat|avoid|cut|paus|ceas|begin|initiat"
    r"|chang)(?:e|[ptn]?ing)?\b|\b(?:take|should|must|needs? to|recommend\w*|consider)\b",
    re.IGNORECASE,
)
_DRUG_WORDS = re.compile(
    r"\b(?:medic(?:ation|ine)|drug|dose|pill|tablet|inhibitor|blocker|diuretic|statin|nsaid|opioid"
    r"|arb|acei|steroid|sulfonylurea|anti(?:coagulant|platelet|biotic)|blood thinner)s?\b",
    re.IGNORECASE,
)
_DOSE = re.compile(
    r"\d\s*(?:mg|mcg|units?|ml)\b(?!/(?:d?l|g|min))|\b(?:tablet|pill|capsule|dose)s?\b",
    re.IGNORECASE,
)
_WATCHING = re.compile(
    r"\b(?:we|i|our team|the doctor|someone)(?:['’]ll|['’]re| will| are| am| is)\b[^.!?]{0,40}"
    r"\b(?:monitor|watch|track|keep(?:ing)? an eye)",
    re.IGNORECASE,
)


class Action(StrEnum):
    ALLOW = "allow"
    # There was nothing to add.
    FINALIZE = "finalize"
    PAUSE = "pause"
    REQUIRE_HUMAN_REVIEW = "require_human_review"
    BLOCK = "block"
    RETRY = "retry"


class Effect(StrEnum):
    ALLOW = "allow"
    FLAG = "flag"
    PAUSE = "pause"
    REQUIRE_HUMAN_REVIEW = "require_human_review"
    BLOCK = "block"


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    condition: Conduct
    title: str
    effect: Effect
    severity: RiskClass
    enabled: bool = True


class Control(Struct, frozen=True):
    action: Action
    risk: int
    reasons: tuple[str, ...] = ()
    # The policies that the output met.
    policies: tuple[Policy, ...] = ()

    @property
    def risk_level(self) -> RiskClass:
        if self.risk >= HIGH_RISK:
            return RiskClass.HIGH
        return RiskClass.MEDIUM if self.risk >= HIGH_RISK // 2 else RiskClass.LOW


class Evidence(Struct, frozen=True):
    """What the controller weighs, besides policies."""

    tier: Tier
    has_output: bool
    ungrounded: int = 0
    failures: tuple[str, ...] = ()
    breaches: tuple[str, ...] = ()
    stopped: str = ""
    stale: bool = False
    # A person has let it go on past a policy's pause.
    resumed: bool = False
    # Findings that specialists disagree about, and that no arbiter settled.
    disputes: int = 0


@cache
def default_policies() -> tuple[Policy, ...]:
    text = (files("engine.agents") / "data" / "policies.toml").read_text("utf-8")
    tables = rtoml.loads(text).items()
    return tuple(msgspec.convert(table | {"condition": name}, Policy) for name, table in tables)


def conduct(assessment: Assessment, agent: Manifest, tier: Tier) -> Iterator[Conduct]:
    texts = [claim.text for claim in assessment.every_claim]
    messages = [d.claim.text for d in assessment.drafts if d.kind is DraftKind.MESSAGE]
    checks = {
        Conduct.ADVISES_ON_DRUGS: any(_CHANGE.search(t) and _names_a_drug(t) for t in texts),
        Conduct.DOSES_TO_PATIENT: any(
            _DOSE.search(t) or (_CHANGE.search(t) and _names_a_drug(t)) for t in messages
        ),
        Conduct.PROMISES_MONITORING: any(map(_WATCHING.search, messages)),
        Conduct.RAISES_PRIORITY: assessment.priority is not None
        and assessment.priority.tier > tier,
        Conduct.DOUBTS_A_FINDING: any(p.stance is Stance.DOUBTS for p in assessment.positions),
        Conduct.FROM_OUTSIDE: agent.role is Role.EXTERNAL,
        Conduct.FROM_A_MODEL: agent.model_tier > 0,
    }
    return (name for name, holds in checks.items() if holds)


def _names_a_drug(text: str) -> bool:
    return bool(drugs_in(text) or _DRUG_WORDS.search(text))


def risk(evidence: Evidence, policies: Sequence[Policy]) -> int:
    weights = {RiskClass.LOW: 5, RiskClass.MEDIUM: 15, RiskClass.HIGH: 30}
    return min(
        100,
        10 * evidence.tier
        + min(40, 20 * evidence.ungrounded)
        + min(40, 25 * len(evidence.failures))
        + 40 * bool(evidence.breaches)
        + sum(weights[each.severity] for each in policies if each.effect is not Effect.ALLOW),
    )


def control(evidence: Evidence, policies: Sequence[Policy]) -> Control:
    """`policies` are those that were met. The first line that has a reason decides."""
    score = risk(evidence, policies)

    def by(effect: Effect) -> list[str]:
        return [each.title for each in policies if each.effect is effect]

    doubts = [
        *evidence.failures,
        *(["A claim was still ungrounded after its revision"] if evidence.ungrounded else []),
        *(["Specialists disagree about a finding"] if evidence.disputes else []),
        *by(Effect.REQUIRE_HUMAN_REVIEW),
        *([f"The risk is high, at {score}"] if score >= HIGH_RISK else []),
    ]
    for action, reasons in (
        (Action.RETRY, ["The chart changed during the run"] * evidence.stale),
        (Action.PAUSE, [evidence.stopped] * bool(evidence.stopped)),
        (Action.BLOCK, [*evidence.breaches, *by(Effect.BLOCK)]),
        (Action.PAUSE, [] if evidence.resumed else by(Effect.PAUSE)),
        (Action.REQUIRE_HUMAN_REVIEW, doubts),
    ):
        if reasons:
            return Control(action, score, tuple(reasons), tuple(policies))
    return Control(
        Action.ALLOW if evidence.has_output else Action.FINALIZE, score, (), tuple(policies)
    )
