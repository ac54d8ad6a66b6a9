"""A specialist's task. It can add to the findings, doubt them or raise them, and nothing else."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta

from engine.agents.contracts import Assessment, InvalidOutput, Position, Raise, Stance
from engine.agents.models import prompts
from engine.agents.models.tasks import (
    TIER_2_TOKENS,
    Cited,
    Sources,
    Strict,
    Task,
    decoded,
    one_of,
    optional,
    several,
    table,
)
from engine.findings.verdicts import Tier

_MOST_CLAIMS, _MOST_DOUBTS = 4, 2


class _Doubt(Strict, frozen=True):
    finding: str
    because: Cited


class _Escalation(Strict, frozen=True):
    because: Cited
    to: str


class _Answer(Strict, frozen=True):
    claims: Annotated[tuple[Cited, ...], Meta(max_length=_MOST_CLAIMS)]
    doubts: Annotated[tuple[_Doubt, ...], Meta(max_length=_MOST_DOUBTS)]
    escalate: _Escalation | None


def task(
    role: str,
    tier: Tier,
    findings: Mapping[str, str],
    texts: Mapping[str, str],
    tokens: int = TIER_2_TOKENS,
    feedback: str = "",
) -> Task[Assessment]:
    """`findings` are headlines by key. Whichever it does not doubt, it supports."""
    keys = {f"F{number}": key for number, key in enumerate(findings, 1)}
    higher = {str(each): each for each in Tier if each > tier}
    sources = Sources(
        prompts.SPECIALIST,
        texts,
        min(tokens, TIER_2_TOKENS),
        role=role,
        findings={id: findings[key] for id, key in keys.items()},
        urgency=str(tier),
        correct=feedback,
    )
    said = sources.statement
    schema = table(
        claims=several(said, _MOST_CLAIMS),
        doubts=several(table(finding=one_of(*keys), because=said), _MOST_DOUBTS),
        escalate=optional(table(because=said, to=one_of(*higher))) if higher else {"type": "null"},
    )

    def read(text: str) -> Assessment:
        answer = decoded(text, _Answer)
        doubts = {each.finding: sources.claim(each.because) for each in answer.doubts}
        if not doubts.keys() <= keys.keys():
            raise InvalidOutput("A doubt names a finding that was not given")
        if (asked := answer.escalate) and asked.to not in higher:
            raise InvalidOutput("An escalation must be to a higher urgency")
        return Assessment(
            claims=tuple(dict.fromkeys(map(sources.claim, answer.claims))),
            positions=tuple(
                Position(key, Stance.DOUBTS if id in doubts else Stance.SUPPORTS, doubts.get(id))
                for id, key in keys.items()
            ),
            priority=Raise(higher[asked.to], sources.claim(asked.because)) if asked else None,
        )

    return sources.task(schema, read)
