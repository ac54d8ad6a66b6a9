"""The Chart and Trends tabs."""

from collections.abc import Sequence
from itertools import batched

from PySide6.QtWidgets import QLayout, QWidget

from app.care.overview import Act, Overview
from app.loops.overview import Row
from engine.dates import spell
from engine.findings.evidence import ALLERGY
from engine.findings.verdicts import Evidence
from engine.text import count, sentence
from ui.window.card.citations import OpenSource, citation
from ui.window.card.plot import TrendPlot
from ui.window.kit.controls import Fold
from ui.window.kit.parts import (
    STRETCH,
    Item,
    bullet,
    column,
    empty_state,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Type
from ui.window.pages.loops.badges import STATES

_MARGINS = (28, 16, 28, 24)
_IN_VIEW = 12


def chart(found: Overview, open_source: OpenSource) -> QWidget:
    def cited(each: Evidence) -> QWidget:
        directions = found.directions.get(each.source, "")
        name = each.says.removesuffix(f", {directions}").removeprefix(ALLERGY)
        below = label(directions, Type.SMALL, "muted") if directions else None
        held = label("On hold", Type.STRONG, "urgent") if each.source in found.held else None
        return citation(each, column(label(sentence(name)), held, below, gap=1), open_source)

    def listed(title: str, evidence: Sequence[Evidence], kind: str) -> Item:
        lines: list[Item] = [*map(cited, evidence[:_IN_VIEW])]
        lines.append(folded("More", evidence[_IN_VIEW:]))
        if kind in found.lacking:
            words = "This list may be incomplete" if evidence else "Not available"
            lines.append(bullet("circle-question-mark", "urgent", label(words)))
        elif not evidence:
            lines.append(label("None recorded", tone="muted"))
        return section(title, *lines, gap=2)

    def folded(title: str, evidence: Sequence[Evidence]) -> Item:
        def build() -> QLayout:
            return column(*map(cited, evidence), gap=2)

        return Fold(f"{title} ({len(evidence)})", build) if evidence else None

    record = [
        listed("Problems", found.problems, "diagnoses"),
        folded("Past problems", found.past_problems),
        listed("Drugs", found.drugs, "medications"),
        listed("Allergies and intolerances", found.allergies, "allergies"),
    ]
    decided: list[Item] = [*map(_act, found.decisions)] or [label("None yet", tone="muted")]
    work = [
        section("Open loops", *map(_loop, found.loops), gap=10),
        section("Earlier decisions", *decided, gap=12),
        listed("Notes and documents", found.documents, "documents"),
    ]
    halves = (column(*each, STRETCH, gap=18) for each in (record, work))
    return panel(row(*halves, gap=40, margins=_MARGINS))


def _loop(open_loop: Row) -> QLayout:
    state, standing = STATES[open_loop.standing.state], open_loop.standing
    said = label(f"{state.word}. {standing.question or standing.says}", Type.SMALL, "muted")
    return bullet(state.icon, state.tone, label(open_loop.loop.title, Type.STRONG), said)


def _act(act: Act) -> QLayout:
    when = label(spell(act.at.astimezone().date()), Type.SMALL, "muted", wrap=False)
    details = (label(each, Type.SMALL, "muted") for each in act.details)
    heading = row(label(act.what, Type.STRONG), when, top=True)
    title = count(len(act.steps), "step")
    steps = Fold(title, lambda: column(*map(label, act.steps), gap=4)) if act.steps else None
    return bullet("user-check", "accent", heading, label(act.about), *details, steps)


def trends(found: Overview, open_source: OpenSource) -> QWidget:
    if not found.trends:
        unread = "results" in found.lacking
        advice = "Results are missing or unread." if unread else "Nothing was measured twice."
        return empty_state("chart-line", "No trends to show", advice)
    plots = [
        TrendPlot(p, "urgent" if p.is_abnormal else "accent", open_source) for p in found.trends
    ]
    pairs = batched([*plots, *[QWidget()] * (len(plots) % 2)], 2, strict=True)
    return panel(column(*(row(*pair, gap=24) for pair in pairs), STRETCH, gap=20, margins=_MARGINS))
