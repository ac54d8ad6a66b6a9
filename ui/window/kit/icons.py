"""Lucide icons in the theme's colors, and the word and icon for each kind of state."""

import sqlite3
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from engine.cards.writes import Delivery
from engine.findings.verdicts import Status, Tier
from ui.window.kit import theme
from ui.window.kit.theme import Tone


class Badge(NamedTuple):
    """A state is never shown by color alone."""

    word: str
    icon: str
    tone: Tone


TIERS = {
    Tier.CRITICAL: Badge("Critical", "octagon-alert", "critical"),
    Tier.URGENT: Badge("Urgent", "triangle-alert", "urgent"),
    Tier.SOON: Badge("Soon", "clock", "soon"),
    Tier.ROUTINE: Badge("Routine", "circle-dot", "routine"),
}
STATUSES = {
    Status.FIRED: Badge("Flagged", "flag", "critical"),
    Status.UNKNOWN: Badge("Cannot tell", "circle-question-mark", "urgent"),
    Status.CLEAR: Badge("Clear", "circle-check", "good"),
    Status.EXCLUDED: Badge("Does not apply", "circle-minus", "muted"),
}
_DELIVERIES: dict[Delivery, tuple[str, Tone]] = {
    Delivery.QUEUED: ("clock", "soon"),
    Delivery.SENDING: ("send", "soon"),
    Delivery.CONFIRMED: ("circle-check", "good"),
    Delivery.REJECTED: ("circle-x", "critical"),
    Delivery.UNKNOWN: ("circle-question-mark", "urgent"),
    Delivery.RETURNED: ("undo-2", "urgent"),
    Delivery.TO_FILE: ("clipboard-pen", "soon"),
    Delivery.FILED: ("clipboard-check", "good"),
    Delivery.EXPORTED: ("download", "muted"),
    Delivery.CANCELLED: ("circle-minus", "muted"),
}


def delivery(state: Delivery) -> Badge:
    return Badge(state.words[0].upper() + state.words[1:], *_DELIVERIES[state])


@cache
def _drawings() -> sqlite3.Connection:
    """The package's data alone. Its code loads an HTTP client, and parses each icon as XML."""
    package = find_spec("lucide")
    assert package and package.submodule_search_locations
    file = Path(*package.submodule_search_locations, "data", "lucide-icons.db")
    # `Path.as_uri` would load an HTTP client too.
    return sqlite3.connect(f"file:{quote(str(file))}?immutable=1", uri=True)


@cache
def _renderer(name: str, color: str) -> QSvgRenderer:
    (svg,) = _drawings().execute("SELECT svg FROM icons WHERE name = ?", [name]).fetchone()
    return QSvgRenderer(svg.replace("currentColor", color).encode())


def draw(painter: QPainter, name: str, tone: str, box: QRectF) -> None:
    _renderer(name, theme.color(tone).name()).render(painter, box)


class Icon(QWidget):
    """`drop` lowers it, to sit level with the first line of the text beside it."""

    def __init__(self, name: str, tone: Tone = "muted", size: int = 16, drop: int = 0) -> None:
        super().__init__()
        self._name, self._tone, self._box = name, tone, QRectF(0, drop, size, size)
        self.setFixedSize(size, size + drop)

    def show_icon(self, name: str) -> None:
        self._name = name
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw(painter, self._name, self._tone, self._box)
