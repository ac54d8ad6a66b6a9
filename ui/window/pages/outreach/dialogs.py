"""Approving a list, and setting the letterhead."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.outreach import approving, choosing
from app.outreach.approving import Approved
from app.outreach.choosing import Listing
from engine.outreach.eligibility import QUIET_DAYS, Channel
from engine.outreach.mailing import Letterhead
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import field
from ui.window.kit.parts import column, label, panel, section
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import outreach as wording

_TO_THE_EHR = "They go through the outbox to the EHR, as messages for staff to release."
_TO_PAPER = "You can then print them, or save them as a file."


class ApproveDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        listing: Listing,
        without: set[str],
        then: Callable[[int], object],
    ) -> None:
        number = sum(each.patient.id not in without for each in listing.included)
        title = f"Approve {wording.contacts(number, listing.channel)}"
        super().__init__(parent, title, listing.gap.title)
        self._session, self._channel, self._then = session, listing.channel, then
        route = _TO_THE_EHR if listing.channel is Channel.PORTAL else _TO_PAPER
        terms = (
            f"{route} Each chart is checked again now, and once more before anything leaves. "
            f"Nobody is reminded of this again for {QUIET_DAYS} days."
        )
        words = panel(column(*map(label, listing.paragraphs), margins=14), "well")
        self._status = label(kind=Type.SMALL, tone="muted", wrap=False)
        save = partial(approving.approve, session.workspace, listing, without)

        def approve() -> None:
            self._status.setText("Checking each chart again…")
            self.submit(session.bridge, save, self._approved)

        body = column(words, label(terms, tone="muted"), gap=12)
        self.lay_out(body, "Approve", approve, self._status)

    def complain(self, problem: object) -> None:
        if self.is_open:
            self._status.clear()
        super().complain(problem)

    def _approved(self, done: Approved) -> None:
        self._session.say(wording.approved(done, self._channel))
        self._then(done.batch)


class LetterheadDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, now: Letterhead) -> None:
        super().__init__(parent, "Letterhead", "Patients see this on letters and in messages.", 460)
        self._session = session
        self.name, self.phone = field("Practice name", now.name), field("Phone", now.phone)
        self.address = QPlainTextEdit(tabChangesFocus=True)
        self.address.setPlainText("\n".join(now.address))
        self.address.setAccessibleName("Address")
        self.address.setFixedHeight(84)
        boxes = (self.name, self.phone, self.address)
        fields = (section(box.accessibleName(), box) for box in boxes)
        self.lay_out(column(*fields, gap=12), "Save", self._save)
        self.name.setFocus()

    def _save(self) -> None:
        typed = self.name.text(), self.address.toPlainText().splitlines(), self.phone.text()
        save = partial(choosing.set_letterhead, self._session.workspace, *typed)
        self.submit(self._session.bridge, save, lambda _: self._session.say("Letterhead saved"))
