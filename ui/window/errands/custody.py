"""Notices about the workspace's safety, and the upkeep behind them."""

from functools import partial

from PySide6.QtCore import QTimer, Signal

from app.custody import accounts, backups, notices
from app.errors import SignedOut
from engine.access import Permission, Role
from ui.window.frame.feedback import Notices, Remedy
from ui.window.session import Session

_UPKEEP_SECONDS = 30
_MOST_EVENTS = 3


class Custody(Notices[str]):
    signed_out = Signal()
    idle_minutes = Signal(int)

    def __init__(self, session: Session) -> None:
        remedies: dict[str, Remedy] = {
            "event": ("Dismiss", self._dismiss),
            "recovery": ("Make one", partial(session.go, "People")),
        }
        if session.workspace.may(Permission.ADMINISTER):
            remedies["backup"] = "Open Backup", partial(session.go, "Backup")
        super().__init__(remedies)
        self._workspace, self._bridge = session.workspace, session.bridge
        self._through = 0
        timer = QTimer(self, interval=1000 * _UPKEEP_SECONDS)
        timer.timeout.connect(self.keep_up)
        timer.start()
        self._bridge.changed.connect(self.reload)
        self.reload()

    def keep_up(self) -> None:
        def work() -> None:
            self._workspace.catch_up()
            backups.start_if_due(self._workspace)

        self._bridge.query("custody", work, lambda _: self.reload(), self._fail)

    def reload(self) -> None:
        def read() -> tuple[list[notices.Notice], int]:
            return notices.current(self._workspace), accounts.idle_minutes(self._workspace)

        self._bridge.query(self, read, lambda found: self._show(*found), self._fail)

    def _show(self, found: list[notices.Notice], minutes: int) -> None:
        self.idle_minutes.emit(minutes)
        # The oldest few, and only they are dismissed, so that a flood cannot bury one.
        events = [each for each in found if each.kind == "event"][:_MOST_EVENTS]
        self._through = events[-1].number if events else 0
        shown: list[tuple[str, str]] = [(n.kind, f"{n.text}.") for n in found if n.kind != "event"]
        if events:
            shown.insert(0, ("event", "\n".join(f"{n.text}." for n in events)))
        if Role.EMERGENCY in self._workspace.account.roles:
            text = "Emergency access. You can only read, and each chart that you open is recorded."
            shown.insert(0, ("emergency", text))
        self.show_notices(shown)

    def _dismiss(self) -> None:
        self._bridge.mutate(partial(notices.dismiss, self._workspace, self._through))

    def _fail(self, error: Exception) -> None:
        if isinstance(error, SignedOut):
            self.signed_out.emit()
        else:
            self._bridge.failed.emit(str(error))
