"""The page that connects an EHR, and shows how far its data can be trusted."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from PySide6.QtWidgets import QLayout, QProgressBar, QWidget

from app import ehr, pulling
from app.errors import Cancelled
from app.pulling import Freshness, Verdict
from engine.access import Permission
from engine.intake.pulls import Check
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Icon
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    column,
    divider,
    empty_state,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Type
from ui.window.pages.base import Page
from ui.window.pages.ehr import views
from ui.window.pages.ehr.connecting import ConnectDialog, SignInDialog, copy_keys
from ui.window.pages.ehr.planning import PlanDialog
from ui.window.session import Session
from ui.wording import pulls as wording

_GUIDE = (
    "Ask whoever runs your EHR for its FHIR address and a client ID.\n"
    "Connect, see what the EHR allows, and then pull your patients."
)


class EhrPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "EHR")
        self._courier, self._workspace = session.courier, session.workspace
        self._shown: tuple[ehr.Summary | None, Freshness | None] = (None, None)
        self._checks: list[Check] = []
        self._drawn: object = None
        is_training = self._workspace.is_training
        self._may_change = self._workspace.may(Permission.ADMINISTER) and not is_training
        self._may_pull = self._workspace.may(Permission.COORDINATE) and (
            is_training or not self._workspace.synthetic
        )
        self._body, self._stage = Scroller(), label(wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        cancel = Button("Cancel", self._courier.cancel, look="link")
        self._working = panel(row(self._stage, self._bar, cancel, gap=16, margins=(28, 8, 28, 8)))
        self.setLayout(column(self._body, self._working, gap=0))
        self._courier.moved.connect(self._show_progress)
        bind(self, "T", self._test, "Test the connection")
        if self._may_pull:
            bind(self, "P", self._pull, "Pull now")
            bind(self, "", partial(self._pull, full=True), "Pull everything again")

    def reload(self) -> None:
        def read() -> tuple[ehr.Summary | None, Freshness | None]:
            return ehr.summary(self._workspace), pulling.freshness(self._workspace)

        def keep(found: tuple[ehr.Summary | None, Freshness | None]) -> None:
            self._shown = found
            self._draw()

        self._working.setVisible(bool(self._courier.stage))
        self.session.bridge.query(self, read, keep)

    def _show_progress(self) -> None:
        self._stage.setText(f"{self._courier.stage}…")
        self._bar.setValue(round(100 * self._courier.share))
        self._working.setVisible(bool(self._courier.stage))
        if self._courier.is_pulling:
            self._checks = []  # They would stay green beside a pull that fails.
            self._reload_if_shown()

    def _draw(self) -> None:
        """Only when something has changed, so that the keyboard's place is not lost."""
        drawn, self._drawn = self._drawn, (self._shown, self._checks, self._courier.is_pulling)
        if drawn == self._drawn:
            return
        now, state = self._shown
        if now and state:
            content = panel(self._connected(now, state))
        elif self._may_change:
            connect = Button("Connect an EHR…", self._connect, look="primary")
            content = empty_state("plug", "No EHR is connected", _GUIDE, connect)
        else:
            content = empty_state(
                "plug", "No EHR is connected", "An administrator can connect one."
            )
        if self._body.isAncestorOf(self.window().focusWidget() or self):
            self.setFocus()
        self._body.show_content(content, in_place=True)

    def _connected(self, now: ehr.Summary, state: Freshness) -> QLayout:
        where = f"{ehr.vendors()[now.profile]} at {urlsplit(now.url).netloc}"
        heading = row(
            column(label("EHR", Type.TITLE), label(where, Type.SMALL, "muted"), gap=3),
            Button("Test connection", self._test, "T"),
            Button("Pull now", self._pull, "P", "primary") if self._may_pull else None,
        )
        left = column(
            self._standing(state),
            section("What the EHR gave", views.coverage(state)),
            STRETCH,
            gap=16,
        )
        tested = section("Connection test", views.findings(self._checks)) if self._checks else None
        right = panel(column(*self._settings(now, state), tested, STRETCH, gap=16))
        right.setFixedWidth(380)
        both = row(left, divider(upright=True), right, gap=24)
        whole = column(heading, both, gap=16, margins=(28, 14, 28, 16))
        whole.setStretch(1, 1)
        return whole

    def _standing(self, state: Freshness) -> QWidget:
        icon, tone = views.VERDICTS[state.verdict]
        headline, account = wording.headline(state), wording.account(state)
        if self._courier.is_pulling:
            icon, tone, headline = "refresh-cw", "accent", "Pulling"
        elif state.verdict is Verdict.NEVER:
            account = "Test the connection, choose what to pull, and then pull."
            if self._workspace.synthetic:
                account = "The demo workspace is not protected, so it pulls nothing."
        is_locked_out = state.latest and state.latest.needs_sign_in and self._may_change
        words = column(label(headline, Type.HEADLINE), label(account, tone="muted"), gap=3)
        again = Button("Sign in again…", self._sign_in) if is_locked_out else None
        return panel(row(Icon(icon, tone, 22), words, again, gap=12, margins=14, top=True), "well")

    def _settings(self, now: ehr.Summary, state: Freshness) -> list[QLayout | None]:
        def links(acts: dict[str, Callable[[], object] | None]) -> QLayout | None:
            made = [Button(words, act, look="link") for words, act in acts.items() if act]
            return row(*made, STRETCH, gap=4) if self._may_change else None

        changes = links(
            {
                "Change…": self._connect,
                "Sign in again…": self._sign_in if now.auth != "none" else None,
                "Copy key": partial(copy_keys, self.session) if now.auth == "backend" else None,
                "Disconnect…": self._disconnect,
            }
        )
        plan = links({"Choose…": lambda: PlanDialog(self, self.session, state.plan).open()})
        sign_in = label(wording.SIGN_INS[now.auth], tone="muted")
        return [
            section("Connection", label(now.url), sign_in, changes, gap=2),
            section("What is pulled", label(wording.planned(state.plan)), plan, gap=2),
        ]

    def _connect(self) -> None:
        ConnectDialog(self, self.session, self._shown[0], self._test).open()

    def _sign_in(self) -> None:
        now, state = self._shown
        was_failing = state and state.verdict is Verdict.FAILED and self._may_pull
        if now and now.auth == "none":
            self._connect()
        elif now:
            SignInDialog(self, self.session, now, self._pull if was_failing else self._test).open()

    def _disconnect(self) -> None:
        def left(warning: str) -> None:
            self.session.say(warning or "No EHR is connected")

        def leave() -> None:
            self._courier.cancel()
            self._checks = []
            disconnect = partial(ehr.disconnect, self._workspace)
            dialog.submit(self.session.bridge, disconnect, left, online=True)

        dialog = Dialog(self, "Disconnect the EHR?")
        advice = (
            "Its tokens are forgotten. What was pulled stays, and approvals wait in the outbox."
        )
        dialog.lay_out(label(advice), "Disconnect", leave)
        dialog.open()

    def _test(self) -> None:
        def show(checks: list[Check]) -> None:
            self._checks = checks

        self._checks = []
        self._courier.send(partial(ehr.try_out, self._workspace), show, self._complain)

    def _pull(self, full: bool = False) -> None:
        say = self.session.say
        self._courier.pull(lambda tally: say(wording.pulled(tally)), self._complain, full=full)

    def _complain(self, error: Exception) -> None:
        if not isinstance(error, Cancelled):
            self.session.bridge.failed.emit(str(error))
