"""Registering an outside agent, and the one sight of its credential."""

from functools import partial

from PySide6.QtWidgets import QApplication, QWidget

from app.runtime import credentials
from app.runtime.credentials import Access
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, Choice, field
from ui.window.kit.parts import column, label, row
from ui.window.kit.theme import Type
from ui.window.session import Session

_ABOUT = (
    "It will be able to read patients' records through MCP, and whatever it reads goes wherever "
    "that program sends it. It can never approve anything."
)


class RegisterDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Register an outside agent", _ABOUT)
        self._session, self._parent = session, parent
        self.name = field("Name", hint="Name, as cards will show it")
        self.id = field("Short name", hint="Short name: lower-case letters, digits and dashes")
        scopes = {Access.READ: "May read cards", Access.RUN: "May read cards and start runs"}
        self.access = Choice("Scope", scopes)
        again = label("Using a short name again replaces its credential.", Type.SMALL, "muted")
        self.lay_out(column(self.name, self.id, self.access, again), "Register", self._save)

    def _save(self) -> None:
        given = self.id.text().strip(), self.name.text().strip(), Access(self.access.currentData())
        register = partial(credentials.register, self._session.workspace, *given)
        parent, name = self._parent, given[1] or given[0]
        self.submit(
            self._session.bridge,
            register,
            lambda token: CredentialDialog(parent, name, token).open(),
        )


class CredentialDialog(Dialog):
    def __init__(self, parent: QWidget, name: str, token: str) -> None:
        advice = "Copy it now. Praxis does not keep it, and cannot show it again."
        super().__init__(parent, f"The credential for {name}", advice, width=620)
        self.token = field("Credential", token)
        self.token.setReadOnly(True)
        self._copy = Button("Copy", self._to_clipboard)
        use = label(
            "The agent passes it to “praxis mcp” as PRAXIS_AGENT_TOKEN.", Type.SMALL, "muted"
        )
        self.lay_out(column(row(self.token, self._copy), use))
        self._copy.setFocus()  # So that a second Enter copies it, rather than losing it.

    def _to_clipboard(self) -> None:
        QApplication.clipboard().setText(self.token.text())
        self._copy.setText("Copied")
        self.token.setFocus()
