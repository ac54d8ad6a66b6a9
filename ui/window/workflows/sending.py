"""Seeing exactly what a reply will write, and approving it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.cards import deciding
from app.care import replying
from app.care.replying import Reply
from app.care.workflows import Drafted
from engine.facts import Patient
from engine.views.printouts import naming
from ui.window.dialogs.approval import show_write
from ui.window.dialogs.base import Dialog
from ui.window.kit.parts import STRETCH, Scroller, column, label, panel
from ui.window.session import Deed, Session


class SendDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        drafted: Drafted,
        words: str,
        then: Callable[[], object],
    ) -> None:
        super().__init__(parent, "Approve this reply", naming(drafted.patient), width=680)
        self._session, self._then = session, then
        self.reply: Reply | None = None
        self._route, self._write = label("Preparing…", tone="muted"), Scroller()
        self._write.setMinimumHeight(240)
        self.lay_out(column(self._route, self._write, gap=10), "Approve", self._approve)
        self._write.setFocus()
        workspace = session.workspace
        session.bridge.query(
            "reply",
            partial(replying.prepare, workspace, drafted, words),
            self._show,
            self.complain,
        )

    def _show(self, reply: Reply) -> None:
        if self.is_open:
            self.reply = reply
            self._route.setText(f"{reply.route} Nothing on the patient's card is closed by it.")
            self._write.show_content(panel(column(*map(show_write, reply.writes), STRETCH)))

    def _approve(self) -> None:
        if reply := self.reply:  # What has not been shown cannot be approved.
            save = partial(replying.approve, self._session.workspace, reply)
            self.submit(self._session.bridge, save, partial(self._approved, reply.draft.patient))

    def _approved(self, patient: Patient, id: int) -> None:
        self._then()
        deed = Deed("reply", patient, id, partial(deciding.take_back, self._session.workspace, id))
        self._session.say(f"Reply approved for {patient.name}", deed)
