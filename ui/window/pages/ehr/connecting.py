"""The dialogs that sign in to an EHR. Each shows only what the chosen way of signing in needs."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QWidget

from app import ehr
from app.errors import Cancelled
from app.progress import Progress
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, Choice, Fold, field, secret
from ui.window.kit.parts import STRETCH, Item, caption, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording.pulls import SIGN_INS

_ADVICE = {
    "smart": "Register Praxis with the EHR as a standalone app for clinicians, with the redirect "
    "address below. Your browser will open so that you can sign in.",
    "backend": "Register Praxis with the EHR as a backend service, with its public key. Nobody has "
    "to sign in, and Bulk export usually needs this.",
    "token": "Paste a token that the EHR's administrator gave you. It is kept encrypted.",
    "none": "For a server on this computer or a private network that asks for no sign-in.",
}


def headed(title: str, *items: Item) -> QWidget:
    return panel(column(caption(title), *items, gap=4))


class _Signing(Dialog):
    """Stays open while the EHR or the browser is awaited. Closing it gives up."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        title: str,
        subtitle: str,
        then: Callable[[], object],
    ) -> None:
        super().__init__(parent, title, subtitle, width=600)
        self.session, self._then, self._is_waiting = session, then, False
        self.waiting = label(tone="accent")
        self.waiting.hide()
        session.courier.moved.connect(self._show_stage)

    def attempt(self, work: Callable[[Progress], str]) -> None:
        if not self._is_waiting:
            self.complaint.hide()
            self._is_waiting = self.session.courier.send(work, self._worked, self._failed)
            if not self._is_waiting:
                self.complain("A pull or a test is under way. Wait for it, or cancel it")

    def _show_stage(self) -> None:
        self.waiting.setText(f"{self.session.courier.stage}…")
        self.waiting.setVisible(self._is_waiting and bool(self.session.courier.stage))

    def _worked(self, warning: str) -> None:
        self._is_waiting = False
        if self.is_open:
            self.accept()
        self.session.say(warning or "Connected")
        self._then()

    def _failed(self, error: Exception) -> None:
        self._is_waiting = False
        if not isinstance(error, Cancelled):
            self.complain(error)

    def reject(self) -> None:
        if self._is_waiting:
            self.session.courier.cancel()
        super().reject()


class ConnectDialog(_Signing):
    def __init__(
        self, parent: QWidget, session: Session, now: ehr.Summary | None, then: Callable[[], object]
    ) -> None:
        subtitle = "Praxis reads from this FHIR R4 server, and sends approvals to it alone."
        super().__init__(parent, session, "Connect an EHR", subtitle, then)
        now = self._now = now or ehr.Summary()
        self.address = field("FHIR base address", now.url, "https://ehr.example.org/fhir")
        self.vendor = Choice("Vendor", {"": "Ask the server"} | ehr.vendors())
        self.vendor.setCurrentIndex(self.vendor.findData(now.profile) if now.url else 0)
        self.auth = Choice("Sign-in", SIGN_INS)
        self.auth.setCurrentIndex(self.auth.findData(now.auth))
        self.client_id, self.token = field("Client ID", now.client_id), secret("Token")
        self.client_secret = secret("Client secret", "Only if the EHR issued one")
        self.scopes = field("Scopes", now.scopes, "What Praxis reads and writes")
        self.port = field("Redirect port", str(now.port))
        hint = "The one already trusted" if now.authority else "Path of a PEM file, if private"
        self.authority = field("Certificate authority", hint=hint)
        self.test_server = QCheckBox("This is a test server, which may be sent synthetic patients")
        self.test_server.setChecked(now.test_server)
        self._advice, self._redirect = label(kind=Type.SMALL, tone="muted"), label(wrap=False)
        copy = Button("Copy", lambda: _copy(session, self._redirect.text()), look="link")
        key = Button("Copy the public key (JWKS)", partial(copy_keys, session), look="link")
        self._needed_by = {
            panel(row(self._redirect, copy, STRETCH)): ("smart",),
            panel(row(key, STRETCH)): ("backend",),
            headed("Client ID", self.client_id): ("smart", "backend"),
            headed("Token", self.token): ("token",),
        }
        rare = column(
            row(headed("Client secret", self.client_secret), headed("Redirect port", self.port)),
            row(headed("Scopes", self.scopes), headed("Certificate authority", self.authority)),
            self.test_server,
        )
        body = column(
            headed("FHIR base address", self.address),
            row(headed("Vendor", self.vendor), headed("Sign-in", self.auth)),
            self._advice,
            *self._needed_by,
            Fold("More", lambda: rare),
            self.waiting,
            STRETCH,
            gap=10,
        )
        self._rare = rare
        self.lay_out(body, "Connect", self._connect)
        self.auth.currentIndexChanged.connect(self._adapt)
        self.port.textChanged.connect(self._adapt)
        self._adapt()

    def _adapt(self) -> None:
        auth = self.auth.currentData()
        self._advice.setText(_ADVICE[auth])
        self._redirect.setText(ehr.redirect_address(self.port.text().strip()))
        for part, ways in self._needed_by.items():
            part.setVisible(auth in ways)

    def _connect(self) -> None:
        workspace, auth, file = (
            self.session.workspace,
            self.auth.currentData(),
            self.authority.text(),
        )
        connect = partial(
            ehr.connect,
            workspace,
            self.address.text().strip(),
            auth,
            self.test_server.isChecked(),
            secret=(self.token if auth == "token" else self.client_secret).text(),
            profile=self.vendor.currentData(),
            client_id=self.client_id.text().strip(),
            scopes=self.scopes.text().strip(),
            port=self.port.text().strip(),
        )
        is_same = self.address.text().strip().rstrip("/") == self._now.url
        trusted = self._now.authority if is_same else ""
        self.attempt(
            lambda progress: connect(
                progress=progress,
                authority=ehr.authority_in(Path(file.strip())) if file.strip() else trusted,
            )
        )


class SignInDialog(_Signing):
    def __init__(
        self, parent: QWidget, session: Session, now: ehr.Summary, then: Callable[[], object]
    ) -> None:
        super().__init__(parent, session, "Sign in again", now.url, then)
        self.token = secret("Token")
        asks = {
            "smart": "Your browser will open so that you can sign in.",
            "backend": "Praxis will present its key again, and find out what it is now granted.",
        }
        ask = label(asks[now.auth]) if now.auth in asks else headed("New token", self.token)
        self.lay_out(column(ask, self.waiting), "Sign in", self._sign_in)

    def _sign_in(self) -> None:
        sign_in = partial(ehr.sign_in, self.session.workspace, self.token.text())
        self.attempt(lambda progress: sign_in(progress=progress))


def copy_keys(session: Session) -> None:
    keys = partial(ehr.public_keys, session.workspace)
    session.bridge.mutate(keys, lambda found: _copy(session, json.dumps(found, indent=2)))


def _copy(session: Session, text: str) -> None:
    QGuiApplication.clipboard().setText(text)
    session.say("Copied")
