"""A draft on screen. Each line opens the records that it rests on."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QMenu, QWidget

from engine.extraction.documents import Span
from engine.text import excerpt
from engine.workflows.paper import Line, Mark, Paper
from ui.window.kit.controls import Pressable
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, Item, bullet, column, label, panel, row, section
from ui.window.kit.theme import Tone, Type

# Takes a record's name and, for a quotation, where it stands in the document.
OpenSource = Callable[[str, Sequence[Span]], object]

_LOOKS: dict[Mark, tuple[str, Tone]] = {
    Mark.NONE: ("dot", "muted"),
    Mark.ALERT: ("triangle-alert", "critical"),
    Mark.YES: ("circle-check", "good"),
    Mark.OPEN: ("circle", "accent"),
    Mark.TAKING: ("pill", "muted"),
    Mark.NO: ("circle-x", "critical"),
    Mark.WAIT: ("clock", "soon"),
    Mark.UNSURE: ("circle-question-mark", "urgent"),
    Mark.QUOTE: ("quote", "accent"),
}
_GENERATED: tuple[str, Tone] = ("sparkles", "urgent")
# A longer detail goes beneath its line.
_ONE_LINE = 105


def sheet(paper: Paper, open_source: OpenSource) -> QWidget:
    lead = (_line(each, open_source, Type.STRONG) for each in paper.lead)
    sections = (
        section(part.title, *(_line(each, open_source) for each in part.lines), gap=0)
        for part in paper.parts
    )
    closing = label(paper.closing, Type.STRONG) if paper.closing else None
    body = (column(*lead, byline(paper), gap=0), cautions(paper.cautions), *sections, closing)
    return panel(column(*body, STRETCH, gap=14, margins=(0, 0, 10, 0)))


def grounds(paper: Paper, open_source: OpenSource) -> Item:
    """For a message, whose words are in the editor: only the records behind them."""
    cited = dict.fromkeys(e for each in paper.lines for e in each.evidence)
    lines = (_line(Line(e.says, (e,), e.when), open_source) for e in cited)
    return section("It rests on", *lines, gap=0)


def byline(paper: Paper) -> QLayout | None:
    if not paper.model:
        return None
    said = f"A model wrote the opening ({paper.model}). Its numbers, dates and drugs were checked."
    line = bullet("sparkles", "urgent", label(said, Type.SMALL, "urgent"))
    line.setContentsMargins(5, 4, 0, 0)
    return line


def cautions(texts: Sequence[str]) -> QWidget | None:
    lines = (bullet("info", "urgent", label(each)) for each in texts)
    return panel(column(*lines, gap=4, margins=(12, 9, 12, 9)), "caution") if texts else None


def _line(said: Line, open_source: OpenSource, kind: Type = Type.BODY) -> QWidget:
    icon, tone = _GENERATED if said.generated else _LOOKS[said.mark]
    if said.detail and len(str(said)) <= _ONE_LINE:
        words: QLayout = row(
            label(said.text, kind, wrap=False), label(said.detail, tone="muted"), gap=12
        )
    else:
        below = label(said.detail, tone="muted") if said.detail else None
        words = column(label(said.text, kind), below, gap=1)
    line = row(Icon(icon, tone, 15, 1), words, gap=10, margins=(4, 3, 4, 3), top=True)
    made: QWidget = Pressable(
        f"Open the sources: {said.text}", line, lambda: _open(made, said, open_source)
    )
    return made


def _open(widget: QWidget, said: Line, open_source: OpenSource) -> None:
    if len({each.source for each in said.evidence}) == 1:
        open_source(said.evidence[0].source, [said.span] if said.span else [])
        return
    menu = QMenu(widget)
    menu.aboutToHide.connect(menu.deleteLater)
    for each in said.evidence:
        name = f"{excerpt(each.says, 70)}  ·  {each.when}".replace("&", "&&")
        menu.addAction(name, partial(open_source, each.source, []))
    menu.popup(widget.mapToGlobal(widget.rect().bottomLeft()))
