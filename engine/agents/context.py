"""The packet that an agent starts from: the least it needs, from the five memories."""

from collections.abc import Iterator, Sequence
from datetime import date

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engine.agents.case import Case
from engine.agents.manifests import Manifest
from engine.dates import months
from engine.digests import digest
from engine.findings.evidence import cite
from engine.findings.verdicts import Evidence, Finding, Tier
from engine.rules.circumstances import unanswered_messages
from engine.snapshot import Snapshot
from engine.terminology import DRUG, LAB, DrugClass
from engine.text import count

_CHARACTERS_A_TOKEN = 4


class Change(Struct, frozen=True):
    finding: str
    tier: Tier
    headline: str
    caveats: tuple[str, ...]


class ContextPacket(Struct, frozen=True):
    """It tells an agent where to look. Only an exact read through a tool can be cited."""

    context_id: str
    patient_id: str
    workflow_id: str
    trigger: str
    as_of: date
    state_version: str
    # Clinical memory
    relevant_change: tuple[Change, ...]
    longitudinal_window: tuple[Evidence, ...]
    # Evidence memory
    evidence_citations: tuple[Evidence, ...]
    # Knowledge memory
    guideline_versions: tuple[str, ...]
    # Workflow memory
    prior_outcomes: tuple[str, ...]
    # Preference memory
    preferences: tuple[str, ...]
    missing_or_conflicting_data: tuple[str, ...]
    allowed_tools: tuple[str, ...]
    risk_level: str
    token_budget: int
    expires_at: date
    left_out: tuple[str, ...] = ()

    @property
    def tokens(self) -> int:
        """An estimate. A model's own tokenizer has the last word."""
        return -(-len(msgspec.json.encode(self)) // _CHARACTERS_A_TOKEN)

    @property
    def grounds(self) -> str:
        facts = (self.relevant_change, self.longitudinal_window, self.evidence_citations)
        return digest([self.patient_id, *facts, self.guideline_versions, self.prior_outcomes])


# What gives way to the budget, least needed first, and what to call each item.
_EXPENDABLE = {
    "preferences": "preference",
    "longitudinal_window": "older result or medication",
    "prior_outcomes": "earlier decision",
    "guideline_versions": "guidance section",
    "missing_or_conflicting_data": "note on missing data",
    "evidence_citations": "citation",
    "relevant_change": "lesser finding",
}


def build(case: Case, agent: Manifest, findings: Sequence[Finding]) -> ContextPacket:
    card, chart = case.card, case.chart
    rules, keys = {each.rule for each in findings}, {each.key for each in findings}
    cited = [*(e for each in findings for e in each.evidence), *cite(unanswered_messages(chart))]
    views = (f"{view.advice} ({view.because})" for each in card.conflicts for view in each.views)
    packet = ContextPacket(
        context_id="0" * 16,
        patient_id=card.patient,
        workflow_id=case.workflow,
        trigger=case.trigger,
        as_of=chart.today,
        state_version=card.state_version,
        relevant_change=tuple(Change(f.key, f.tier, f.headline, f.caveats) for f in findings),
        longitudinal_window=window(chart, agent),
        evidence_citations=tuple(dict.fromkeys(cited)),
        guideline_versions=tuple(
            f"{each.id}@{each.version}" for each in case.guidance if rules.intersection(each.rules)
        ),
        prior_outcomes=tuple(f"{each.key}: {each}" for each in case.rulings if each.key in keys),
        preferences=tuple(
            f"{verb} goes to the {role}" for verb, role in case.preferences.routing.items()
        ),
        missing_or_conflicting_data=(*views, *card.missing),
        allowed_tools=agent.tools,
        risk_level=str(card.tier),
        token_budget=agent.token_budget,
        expires_at=card.expires_at,
    )
    fitted = next(each for each in _ever_smaller(packet) if each.tokens <= agent.token_budget)
    return replace(fitted, context_id=digest([agent.ref, fitted]))


def drugs_of(agent: Manifest) -> DrugClass | None:
    """None for every drug."""
    if "all" in agent.context.drugs:
        return None
    names = (name for key in agent.context.drugs for name in DRUG[key].ingredients)
    return DrugClass("", "", frozenset(names))


def window(chart: Snapshot, agent: Manifest) -> tuple[Evidence, ...]:
    """Active drugs, then results from the newest back, so that the oldest are cut first."""
    span, drugs = months(agent.context.months), drugs_of(agent)
    readings = [each for key in agent.context.analytes for each in chart.recent(LAB[key], span)]
    readings.sort(key=lambda reading: reading.when, reverse=True)
    medicines = (each for each in chart.active_medicines if drugs is None or each.is_a(drugs))
    return cite([*medicines, *readings])


def related(chart: Snapshot, agent: Manifest) -> tuple[Evidence, ...]:
    """The facts whose change makes an agent's reasoning stale, even if the card stays the same."""
    return (*window(chart, agent), *cite(unanswered_messages(chart)))


def _ever_smaller(packet: ContextPacket) -> Iterator[ContextPacket]:
    """Ends with one that holds nothing expendable, which fits the least budget allowed."""
    yield packet
    for field, noun in _EXPENDABLE.items():
        items, said = getattr(packet, field), packet.left_out
        kept = len(items)
        while kept:
            kept = kept * 7 // 8
            note = count(len(items) - kept, noun)
            packet = replace(packet, left_out=(*said, note), **{field: items[:kept]})
            yield packet
    yield replace(packet, allowed_tools=(), patient_id=packet.patient_id[:200], trigger="")
