"""Adding and approving the practice's own server, and removing a model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from app.models import approving, managing
from app.models.overview import Card, Server
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import field
from ui.window.kit.parts import column, label, panel, section
from ui.window.session import Session
from ui.wording import models as wording


class ServerDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, added: Callable[[str], object]) -> None:
        purpose = "An OpenAI-compatible server, for second opinions when specialists disagree."
        super().__init__(parent, "Add your own server", purpose)
        self._session, self._added = session, added
        self.name = field("Name", "practice-server")
        self.url = field("Address", hint="https://models.example.org/v1")
        self.model = field("Model", hint="As the server names it")
        self.key = field("Key", hint="If it needs one. Kept in the system keyring.")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        boxes = (self.name, self.url, self.model, self.key)
        fields = (section(box.accessibleName(), box) for box in boxes)
        self.lay_out(column(*fields, gap=12), "Add", self._save)
        self.url.setFocus()

    def _save(self) -> None:
        name = self.name.text().strip()
        given = name, self.url.text(), self.model.text(), self.key.text()
        add = partial(managing.add_server, *given)
        self.submit(self._session.bridge, add, lambda _: self._added(name))


class ApproveDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, server: Server) -> None:
        super().__init__(parent, "Send this workspace's records there?", server.url)
        self._session, self._server = session, server
        self.consent = QCheckBox("I agree, for the practice")
        warning = panel(column(label(approving.CONSENT), self.consent, margins=12), "caution")
        self.lay_out(warning, "Approve", self._save)

    def _save(self) -> None:
        if not self.consent.isChecked():
            return self.complain("A server cannot be approved without your agreement.")
        session = self._session
        approve = partial(approving.approve, session.workspace, self._server, consent=True)
        return self.submit(session.bridge, approve, lambda _: session.say("Approved the server"))


class RemoveDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, card: Card) -> None:
        super().__init__(parent, f"Remove {card.name}?", width=460)
        lost = "Its address and key are forgotten." if card.server else "Its file is deleted."
        effects = [wording.DUTIES[role].without for role in card.assigned]
        remove = partial(managing.remove, card.name)
        self.lay_out(
            label(" ".join([lost, "This applies to every workspace.", *effects])),
            "Remove",
            lambda: self.submit(
                session.bridge, remove, lambda _: session.say(f"Removed {card.name}")
            ),
        )
