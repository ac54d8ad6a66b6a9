"""The part of a card that offers what the patient's documents say and their chart does not."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLayout, QWidget

from app.evidence import Document, Extraction
from engine.extraction.proposals import Proposal
from engine.text import excerpt
from ui.window.documents.accepting import Verdicts
from ui.window.kit.controls import Button, Fold, Pressable
from ui.window.kit.icons import Icon
from ui.window.kit.parts import Item, bullet, column, label, panel, row, section
from ui.window.kit.theme import Type
from ui.wording import documents as wording

_MOST_IN_VIEW = 3


class _Once(Button):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """By the second click, the next offer may have moved up under the pointer."""


def _in_view(found: Extraction) -> list[Proposal]:
    return [each for each in found.proposed if each.bears_on][:_MOST_IN_VIEW]


def bearing(found: Extraction | None, verdicts: Verdicts) -> Item:
    """Those that could change this card's findings, which stand until one is accepted."""
    offers = (_offer(each, verdicts) for each in (_in_view(found) if found else ()))
    return section("Found in the documents", *offers)


def remaining(found: Extraction | None, verdicts: Verdicts) -> Item:
    """The other offers, and how much of the documents they were drawn from."""
    if found is None:
        return section("Documents", _small("Not read yet"))
    if not (found.covered or found.unread):
        return None
    others = [each for each in (*found.proposed, *found.unresolved) if each not in _in_view(found)]
    more, dismissed = others[_MOST_IN_VIEW:], found.dismissed

    def offers(proposals: list[Proposal]) -> QLayout:
        return column(*(_offer(each, verdicts) for each in proposals), gap=6)

    return section(
        "Also in the documents" if others else "Documents",
        offers(others[:_MOST_IN_VIEW]) if others else None,
        Fold(f"More ({len(more)})", partial(offers, more)) if more else None,
        *map(_unread, found.unread[-_MOST_IN_VIEW:]),
        _small(f"{wording.coverage(found)}. {wording.LOOKED_FOR}"),
        Fold("Dismissed", partial(_dismissed, found, verdicts)) if dismissed else None,
    )


def _small(text: str) -> QWidget:
    return label(text, Type.SMALL, "muted")


def _unread(document: Document) -> QLayout:
    named = label(f"{document.title}, {document.date}")
    return bullet("file-x", "urgent", named, _small(wording.state(document)))


def _offer(proposal: Proposal, verdicts: Verdicts) -> QWidget:
    def button(name: str, act: Callable[[Proposal], object], look: str = "link") -> Button:
        made = _Once(name, partial(act, proposal), look=look)
        made.setAccessibleName(f"{name.rstrip('…')}: {proposal}")
        return made

    if proposal.doubt:
        icon, says = Icon("circle-question-mark", "urgent", 15, 1), proposal.doubt
        buttons = [button("Complete…", verdicts.edit)]
    else:
        icon, says = Icon("file-search", "accent", 15, 1), wording.suggests(proposal)
        buttons = [button("Accept", verdicts.accept, ""), button("Edit…", verdicts.edit)]
    words = column(
        label(str(proposal), Type.STRONG),
        label(f"“{excerpt(proposal.quote, 400)}”"),
        _small(f"{says}  ·  {wording.origin(proposal)}"),
        gap=2,
    )
    line = row(icon, words, gap=10, margins=(8, 4, 4, 4), top=True)
    quoted = Pressable(f"Open the document: {proposal}", line, partial(verdicts.open, proposal))
    buttons.append(button("Dismiss", verdicts.dismiss))
    return panel(row(column(quoted), *buttons, gap=4, margins=(4, 4, 10, 4)), "well")


def _dismissed(found: Extraction, verdicts: Verdicts) -> QLayout:
    lines = (
        row(label(str(each)), Button("Restore", partial(verdicts.restore, each), look="link"))
        for each in found.dismissed
    )
    return column(*lines, gap=2)
