"""The gaps on the left, and for the chosen one its list; beneath them, what has been approved."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget

from app.outreach import choosing, sending
from app.outreach.choosing import Opening
from app.outreach.sending import Stored
from engine.outreach.gaps import GAPS, Privacy
from engine.text import count
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import Scroller
from ui.window.pages.base import ListPage
from ui.window.pages.outreach.approved import PRINT, approved
from ui.window.pages.outreach.checklist import Checklist
from ui.window.session import Session
from ui.wording import outreach as wording

_SENSITIVE, _APPROVED = Badge("Sensitive", "lock", "muted"), Badge("Approved", "check", "good")
_TO_PRINT = Badge("To print", "printer", "accent")


class OutreachPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Outreach")
        self.list: RowList[Opening | Stored] = RowList("Gaps and approved lists", _look)
        self.checklist, self._approved = Checklist(session, self.open), Scroller()
        self._wanted: str | int | None = None
        self._detail = QStackedWidget()
        self._detail.addWidget(self.checklist)
        self._detail.addWidget(self._approved)
        self.lay_out(self.list, self._detail)
        self.list.chosen.connect(self._show_current)
        for keys, act, name in self.checklist.commands():
            bind(self, keys, self._while_choosing(act), name)
        bind(self, "P", self._print, "Print this approved outreach")

    def _print(self) -> None:
        for button in self._approved.findChildren(Button):
            if button.isVisible() and button.text() == PRINT:
                button.click()

    def _while_choosing(self, act: Callable[[], object]) -> Callable[[], object]:
        return lambda: self.checklist.isVisible() and act()

    def open(self, subject: str | int) -> None:
        """A gap's id, or an approved list's number."""
        self._wanted = subject
        self.reload()

    def reload(self) -> None:
        workspace = self.session.workspace
        self.session.bridge.query(
            self, lambda: (choosing.openings(workspace), sending.history(workspace)), self._show
        )

    def _show(self, loaded: tuple[list[Opening], list[Stored]]) -> None:
        openings, history = loaded
        due = sum(each.due for each in openings)
        self.subtitle.setText(f"{count(due, 'routine gap')} that a reminder could close")
        waiting = [each for each in history if each.is_waiting]
        done = [each for each in history if not each.is_waiting]
        before, wanted, self._wanted = self.list.current, self._wanted, None
        self.list.show_items([*waiting, *openings, *done], wanted)
        if self.list.current == before:
            self._show_current()

    def _show_current(self) -> None:
        current = self.list.current
        if isinstance(current, Opening):
            self.checklist.show_gap(current.gap)
            self._detail.setCurrentWidget(self.checklist)
        elif current:
            self._approved.show_content(approved(self, self.session, current))
            self._detail.setCurrentWidget(self._approved)


def _look(each: Opening | Stored) -> Look:
    if isinstance(each, Stored):
        state = _TO_PRINT if each.is_waiting else _APPROVED if each.contacts else None
        return Look(each.id, GAPS[each.batch.gap].title, wording.batch(each), state)
    is_sensitive = each.gap.privacy is not Privacy.USUAL
    due = f"{each.due:,} can be reminded" if each.due else "Nobody to contact"
    return Look(each.gap.id, each.gap.title, due, _SENSITIVE if is_sensitive else None)
