"""Two records side by side, for a person to say whether they are of one patient."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLayout

from app.intake import matching
from app.intake.matching import Match, Side, Standing
from app.workspace import Workspace
from engine.access import Permission
from engine.facts import Patient
from engine.intake.identity import Pair
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    badge,
    bullet,
    caption,
    column,
    divider,
    empty_state,
    label,
    panel,
    row,
)
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Deed, Session
from ui.wording import matches as wording

_DOUBLE_PRESS_MS = 700
_BADGES = {
    Standing.WAITING: Badge("Same person?", "circle-question-mark", "urgent"),
    Standing.MERGED: Badge("Merged", "circle-check", "good"),
    Standing.APART: Badge("Kept apart", "split", "muted"),
    Standing.MATCHED: Badge("Matched", "link", "muted"),
}
_SAME, _DIFFERS = Badge("Same", "check", "good"), Badge("Differs", "equal-not", "urgent")
_CONSEQUENCES = {
    Standing.WAITING: "Until you decide they are two charts, and each is checked without the "
    "other’s medications and results.",
    Standing.MERGED: "Undoing gives each record its own chart again.",
    Standing.APART: "They stay two charts, whatever later files say.",
    Standing.MATCHED: "If they are two people, separate them.",
}


class MatchesPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Matches")
        self.list = RowList("Patient matches", _look)
        self._detail = Scroller()
        # A key acts only on the pair that is drawn, and a double press cannot merge the next one.
        self._drawn: Match | None = None
        self._pause = QTimer(self, singleShot=True, interval=_DOUBLE_PRESS_MS)
        self._acts: dict[str, Callable[[], None]] = {
            "M": lambda: self._rule(matching.merge, "merge"),
            "R": lambda: self._rule(matching.merge, "merge", swap=True),
            "D": lambda: self._rule(matching.separate, "separation"),
            "B": lambda: self._rule(matching.undo, ""),
        }
        self._buttons = {
            key: Button("", partial(self._press, key), key, "primary" * (key == "M"))
            for key in self._acts
        }
        for key, name in ("M", "Merge these records"), ("D", "Keep these records apart"):
            bind(self, key, partial(self._press, key), name)
        for key in "RB":
            bind(self, key, partial(self._press, key))
        bar = row(*self._buttons.values(), STRETCH, margins=(28, 10, 28, 12))
        self.lay_out(self.list, panel(column(self._detail, divider(), bar, gap=0)))
        self.list.chosen.connect(self._load_current)

    def reload(self) -> None:
        workspace = self.session.workspace
        self.session.bridge.query(self, partial(matching.matches, workspace), self._show)

    def _show(self, found: list[Match]) -> None:
        waiting = sum(each.standing is Standing.WAITING for each in found)
        self.subtitle.setText(f"{waiting:,} to decide  ·  {len(found) - waiting:,} settled")
        self.list.show_items(found)
        advice = (
            "When two sources seem to describe one person and no identifier settles it, the pair "
            "waits here. Praxis never merges on a name and a birth date alone."
        )
        self.show_empty(None if found else empty_state("circle-check", "Nobody to match", advice))
        self._load_current()

    def _load_current(self) -> None:
        self._drawn = None
        if match := self.list.current:
            read = partial(matching.compare, self.session.workspace, match.pair)
            self.session.bridge.query(self._detail, read, partial(self._draw, match))

    def _draw(self, match: Match, sides: tuple[Side, Side]) -> None:
        heading = column(
            row(badge(_BADGES[match.standing]), STRETCH),
            label(match.kept.name, Type.HEADLINE),
            label(f"{wording.standing(match)}."),
            label(_CONSEQUENCES[match.standing], tone="muted"),
            gap=5,
        )
        content = column(heading, _table(*sides), STRETCH, gap=20, margins=(28, 20, 28, 20))
        self._detail.show_content(panel(content))
        offers = _offers(match) if self.session.workspace.may(Permission.COORDINATE) else {}
        for key, button in self._buttons.items():
            button.rename(offers.get(key, ""), key)
            button.setVisible(key in offers)
        self._drawn = match

    def _press(self, key: str) -> None:
        if self._drawn and self._buttons[key].isVisible() and not self._pause.isActive():
            self._pause.start()
            self._acts[key]()

    def _rule(
        self, rule: Callable[[Workspace, Pair], Patient], kind: str, swap: bool = False
    ) -> None:
        match, self._drawn = self._drawn, None
        assert match
        session, pair = self.session, (match.other.id, match.kept.id) if swap else match.pair

        def ruled(patient: Patient) -> None:
            take_back = partial(matching.undo, session.workspace, pair)
            deed = Deed(kind, patient, " ".join(pair), take_back) if kind else None
            session.say(f"Saved the {kind} for {patient.name}" if kind else "Undone", deed)

        session.bridge.mutate(partial(rule, session.workspace, pair), ruled)


def _offers(match: Match) -> dict[str, str]:
    if match.standing is Standing.WAITING and match.is_between_charts:
        return {"M": "Merge into the left", "R": "Merge into the right", "D": "Different people"}
    if match.standing is Standing.WAITING:
        return {"M": "Same person: merge", "D": "Different people"}
    return {"D": "Separate them"} if match.standing is Standing.MATCHED else {"B": "Undo this"}


def _look(match: Match) -> Look:
    other = match.other.name * (match.other.name.casefold() != match.kept.name.casefold())
    details = (f"Born {match.kept.when}", other and f"also {other}")
    # A pair that has been decided is a new row, so that the selection moves on to the next.
    key = match.pair, match.standing
    return Look(key, match.kept.name, "  ·  ".join(filter(None, details)), _BADGES[match.standing])


def _table(kept: Side, other: Side) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(24)
    grid.setVerticalSpacing(8)
    for place, side in enumerate((kept, other), 1):
        grid.addWidget(caption(wording.origin(side)), 0, place)
        grid.setColumnStretch(place, 1)
    top = Qt.AlignmentFlag.AlignTop
    for number, line in enumerate(wording.lines(kept, other), 1):
        grid.addWidget(divider(), 2 * number - 1, 0, 1, 4)
        grid.addWidget(label(line.label, tone="muted", wrap=False), 2 * number, 0, top)
        for place, text in enumerate((line.kept, line.other), 1):
            kind = Type.STRONG if line.agrees is False else Type.BODY
            cell = label(text, kind) if text else label("Not stated", tone="muted")
            grid.addWidget(cell, 2 * number, place)
            cell.setAlignment(top)
        if line.agrees is not None:
            word, icon, tone = _SAME if line.agrees else _DIFFERS
            grid.addLayout(bullet(icon, tone, label(word, wrap=False)), 2 * number, 3)
    return grid
