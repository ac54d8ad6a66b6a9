"""The list of messages, and what can be done with the one that is showing."""

from functools import partial

from app.care import messages
from app.care.messages import Item
from engine.access import Permission
from engine.findings.verdicts import Tier
from ui.window.dialogs.source import open_source
from ui.window.kit import icons
from ui.window.kit.controls import keyed
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, Scroller, column, divider, empty_state, panel, row
from ui.window.pages.base import ListPage
from ui.window.pages.messages.dialogs import AddDialog, CorrectDialog
from ui.window.pages.messages.letter import letter
from ui.window.session import Deed, Session
from ui.window.workflows import DraftsDialog
from ui.wording import messages as wording


class MessagesPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Messages")
        self._waiting = True
        self._select: str | None = None
        # None from a key press until the list has moved on, so that no message is skipped unseen.
        self.shown: Item | None = None
        self.list = RowList("Messages", _look, lines=2)
        self._letter = Scroller()
        self._mark = keyed(self, "Mark as read", "M", self._toggle_read, "primary")
        self._switch = keyed(self, "Show done", "D", self._toggle_list)
        may_correct = session.workspace.may(Permission.APPROVE)
        # What can be done with the message that is showing, in the order of the buttons.
        self.actions_row = row(
            self._mark,
            keyed(self, "Reply…", "R", self._reply),
            keyed(self, "Correct…", "C", self._correct) if may_correct else None,
            STRETCH,
            keyed(self, "Open the card", "O", self._open_card),
            margins=(28, 10, 28, 12),
        )
        detail = panel(column(self._letter, divider(), self.actions_row, gap=0))
        above = row(keyed(self, "Add…", "N", self._add), self._switch, STRETCH)
        self.lay_out(self.list, detail, above=above)
        self.list.chosen.connect(self._show_current)

    def reload(self) -> None:
        listed = partial(messages.listed, self.session.workspace, waiting=self._waiting)
        self.session.bridge.query(self, listed, self._show)

    def _show(self, items: list[Item]) -> None:
        flagged = sum(each.triaged.urgency >= Tier.URGENT for each in items)
        to_read = f"{len(items):,} to read" + (f", {flagged:,} flagged" if flagged else "")
        self.subtitle.setText(to_read if self._waiting else "Dealt with in the last 30 days")
        self._switch.setText("Show done" if self._waiting else "Show unread")
        self.list.show_items(items, self._select)
        self._select = None
        title = "No message is waiting" if self._waiting else "None has been dealt with lately"
        advice = "Messages arrive with each import. Add one that came by phone or another way."
        self.show_empty(None if items else empty_state("inbox", title, advice))
        self._show_current()

    def _show_current(self) -> None:
        item = self.list.current
        if item and item != self.shown:
            show = partial(open_source, self, self.session, item.patient.id)
            self._letter.show_content(letter(item, show))
            self._mark.setText("Mark as read" if item.triaged.is_waiting else "Mark as unread")
            if is_barred := self._is_for_a_clinician(item):
                self._mark.setText("A clinician must read this")
            self._mark.setEnabled(not is_barred)
        self.shown = item

    def _is_for_a_clinician(self, item: Item) -> bool:
        return item.triaged.is_waiting and not messages.may_clear(self.session.workspace, item)

    def _toggle_list(self) -> None:
        self._waiting, self.shown = not self._waiting, None
        self.list.show_items([])
        self.reload()

    def _toggle_read(self) -> None:
        if (item := self.shown) is None or self._is_for_a_clinician(item):
            return
        self.shown, read = None, item.triaged.is_waiting
        mark = partial(messages.mark, self.session.workspace, item.triaged.id)
        deed = Deed("marking", item.patient, item.triaged.id, partial(mark, read=not read))
        said = f"Marked {item.patient.name}’s message as {'read' if read else 'unread'}"
        self.session.bridge.mutate(partial(mark, read=read), lambda _: self.session.say(said, deed))

    def _reply(self) -> None:
        if item := self.shown:
            DraftsDialog(self, self.session, item.patient, "reply", item.triaged.id).open()

    def _correct(self) -> None:
        if self.shown:
            CorrectDialog(self, self.session, self.shown).open()

    def _open_card(self) -> None:
        if self.shown:
            self.session.open_patient(self.shown.patient.id)

    def _add(self) -> None:
        AddDialog(self, self.session, self._added).open()

    def _added(self, item: Item) -> None:
        self._waiting, self._select = True, item.triaged.id
        self.session.consult()


def _look(item: Item) -> Look:
    triaged = item.triaged
    text = triaged.message.text[:400]
    is_flagged = triaged.urgency > Tier.ROUTINE
    gist = f"{wording.headline(triaged.triage)}  ·  {text}" if is_flagged else text
    badge = icons.TIERS[triaged.urgency] if is_flagged else None
    return Look(triaged.id, item.patient.name, gist, badge)
