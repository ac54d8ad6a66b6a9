"""Which form each step of a loop opens."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from app.loops import working
from app.loops.overview import Opened
from engine.loops.acts import PHARMACY_FORM, Did
from engine.loops.dossier import Shows, Sign
from engine.loops.goals import Kind
from ui.window.dialogs.note import NoteDialog
from ui.window.kit.parts import Item, column, label
from ui.window.pages.loops import dialogs
from ui.window.pages.loops.detail import emergency_wording
from ui.window.session import Session

if TYPE_CHECKING:
    from ui.window.pages.loops.page import LoopsPage

_CALL = (Did.REACHED, Did.NOT_REACHED, Did.BOOKED_ELSEWHERE, Did.SEEN, Did.DECLINED, Did.EMERGENCY)
_DECISIONS = (Did.CARRY_ON, Did.POSTPONED, Did.DROPPED)
_ON_A_HOLD = (Did.RESTARTED, Did.POSTPONED, Did.DISCONTINUED)


class Forms:
    def __init__(self, page: LoopsPage) -> None:
        self._page, self._session = page, page.session

    def call(self, opened: Opened) -> None:
        self._form(opened, "Record a call", _CALL)

    def emergency(self, opened: Opened) -> None:
        self._form(opened, "Record an emergency", [Did.EMERGENCY], emergency_wording(opened))

    def give_wording(self, opened: Opened) -> None:
        self._form(opened, "Emergency instructions", [Did.GAVE_WORDING], emergency_wording(opened))

    def call_pharmacy(self, opened: Opened) -> None:
        self._form(opened, "Call the pharmacy", PHARMACY_FORM, _script(opened, Shows.SCRIPT))

    def call_caregiver(self, opened: Opened) -> None:
        prompt = _script(opened, Shows.CAREGIVER_PROMPT)
        self._form(opened, "Call the caregiver", [Did.ASKED_CAREGIVER, Did.EMERGENCY], prompt)

    def try_again(self, opened: Opened) -> None:
        self._form(opened, "Try again", [Did.TRY_AGAIN, Did.DROPPED])

    def decide(self, opened: Opened) -> None:
        standing, is_held = opened.row.standing, opened.row.loop.kind is Kind.RESTART
        unwritten = label("This changes nothing in the EHR.", tone="muted")
        above = column(label(standing.question or standing.says), unwritten, gap=4)
        self._form(opened, opened.row.loop.title, _ON_A_HOLD if is_held else _DECISIONS, above)

    def confirm(self, opened: Opened) -> None:
        (self.note_result if opened.row.loop.kind is Kind.TEST else self.call)(opened)

    def note_result(self, opened: Opened) -> None:
        NoteDialog(
            self._page, self._session, opened.row.patient, about=opened.row.loop.targets[0]
        ).open()

    def remind(self, opened: Opened) -> None:
        dialog = partial(dialogs.ReminderDialog, *self._about(opened))
        prepare = partial(working.reminder, self._session.workspace, opened.row.loop.id)
        self._session.bridge.query("reminder", prepare, lambda prepared: dialog(prepared).open())

    def book(self, opened: Opened) -> None:
        def offer(offers: list[Sign]) -> None:
            if not self._is_showing(opened):
                return
            if offers:
                instead = partial(self.call, opened)
                dialogs.BookingDialog(*self._about(opened), offers, instead).open()
            else:
                none = "No free time for this is listed. Arrange one by phone, and record it."
                self._form(opened, "Book a time", _CALL, label(none))

        ask = partial(working.offers, self._session.workspace, opened.row.loop.id)
        self._page.shown = None
        self._session.bridge.mutate(ask, offer, online=True)

    def _is_showing(self, opened: Opened) -> bool:
        row = self._page.list.current
        return self._page.isVisible() and row is not None and row.loop == opened.row.loop

    def _form(self, opened: Opened, title: str, choices: Sequence[Did], above: Item = None) -> None:
        dialogs.RecordDialog(*self._about(opened), title, choices, above).open()

    def _about(self, opened: Opened) -> tuple[QWidget, Session, Opened, dialogs.Done]:
        return self._page, self._session, opened, self._page.recorded


def _script(opened: Opened, shows: Shows) -> Item:
    return next((dialogs.script("Say", each.says) for each in opened.showing(shows)), None)
