"""What each agent of a run was given, and what it called."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLayout

from engine.agents.context import ContextPacket
from engine.agents.contracts import Contribution
from engine.agents.runs import DecisionRecord
from engine.dates import spell
from engine.text import count
from ui.window.card.citations import OpenSource, citations
from ui.window.kit.controls import Fold
from ui.window.kit.parts import Item, column, section
from ui.window.pages.governance.base import fact, named


def turns(record: DecisionRecord | None, names: dict[str, str], open_source: OpenSource) -> Item:
    """Versions in shadow are left out, as they are everywhere. `names` are by agent and version."""
    if record is None:
        return None
    packets = {each.context_id: each for each in record.heard.packets}
    folds = (
        Fold(
            names.get(each.agent, each.agent),
            partial(_turn, each, packets.get(each.context_id), open_source),
        )
        for each in record.heard.contributions
    )
    return section("What each agent was given and called", *folds, gap=2)


def _turn(said: Contribution, packet: ContextPacket | None, open_source: OpenSource) -> QLayout:
    made = Counter(each.tool.replace("_", " ") for each in said.calls if not each.refused)
    refused = (
        f"{each.tool.replace('_', ' ').capitalize()}: {each.refused}"
        for each in said.calls
        if each.refused
    )
    return column(
        *(_given(packet, open_source) if packet else ()),
        fact(
            "Called",
            ", ".join(f"{tool} ({count(n, 'time')})" for tool, n in made.items()) or "No tools",
        ),
        fact("Got no answer", _lines(list(refused))),
        fact("Read", _lines([each.text for each in said.passages])),
        gap=8,
        margins=(19, 0, 0, 10),
    )


def _given(packet: ContextPacket, open_source: OpenSource) -> list[Item]:
    records = list(dict.fromkeys((*packet.evidence_citations, *packet.longitudinal_window)))
    fold = Fold(
        count(len(records), "item"), lambda: column(*citations(records, open_source), gap=0)
    )
    size = f"About {packet.tokens:,} of {packet.token_budget:,} tokens, as of {spell(packet.as_of)}"
    return [
        fact("Findings", _lines([each.headline for each in packet.relevant_change])),
        named("Chart", column(fold)) if records else None,
        fact("Guidance", count(len(packet.guideline_versions), "section")),
        fact("Earlier decisions", _lines(packet.prior_outcomes)),
        fact("Preferences", _lines(packet.preferences)),
        fact("Told was missing", _lines(packet.missing_or_conflicting_data)),
        fact("Left out for length", _lines(packet.left_out)),
        fact("Size", size),
    ]


def _lines(lines: Sequence[str]) -> str:
    return "\n".join(dict.fromkeys(lines))
