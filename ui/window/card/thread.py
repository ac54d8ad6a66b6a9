"""What colleagues have said about a card, and the calls made to its patient."""

from collections.abc import Callable

from PySide6.QtWidgets import QLayout, QWidget

from app.care.patients import Card
from engine.cards.handoffs import Handoff, Kind
from engine.dates import spell
from ui.window.kit.controls import Button, Fold
from ui.window.kit.icons import Icon
from ui.window.kit.parts import Item, bullet, column, label, panel, row
from ui.window.kit.theme import Tone, Type

_IN_VIEW = 3
_ICONS = {
    Kind.ASK: "message-circle-question-mark",
    Kind.ESCALATE: "chevrons-up",
    Kind.DELEGATE: "forward",
    Kind.REPLY: "reply",
    Kind.CONTACT: "phone",
}


def phone(card: Card, log_call: Callable[[], object], tone: Tone = "critical") -> QWidget:
    number = label(card.patient.phone or "No phone number on record", Type.STRONG, wrap=False)
    button = Button("Log a call", log_call, "T", "link")
    return panel(row(Icon("phone", tone, 14), number, button, gap=6))


def thread(card: Card, log_call: Callable[[], object]) -> QWidget | None:
    """A critical card gives the phone number itself."""
    said, placing, owed = card.thread.handoffs, card.thread.placing, card.thread.chased
    if not said:
        return None
    earlier, recent = said[:-_IN_VIEW], said[-_IN_VIEW:]
    lines: list[Item] = [*map(_line, recent)]
    if earlier:
        lines.insert(0, Fold(f"Earlier ({len(earlier)})", lambda: column(*map(_line, earlier))))
    if owed and not card.is_critical:
        heading = row(label(placing.note, Type.STRONG), phone(card, log_call))
        lines[:0] = heading, label(f"Still to be told: {owed.grounds.headline}")
    elif placing.leads and said[-1].kind not in (Kind.ESCALATE, Kind.REPLY):
        lines.insert(0, label(placing.note, Type.STRONG))
    return panel(
        column(*lines, gap=5, margins=(12, 8, 12, 9)), "caution" if placing.leads else "well"
    )


def _line(handoff: Handoff) -> QLayout:
    at = handoff.at.astimezone()
    when = label(f"{spell(at.date())}, {at:%H:%M}", Type.SMALL, "muted", wrap=False)
    words = label(f"“{handoff.words}”") if handoff.words else None
    return bullet(_ICONS[handoff.kind], "muted", row(label(str(handoff)), when, top=True), words)
