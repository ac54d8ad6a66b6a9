"""Has documents read in the background, and gives way to whoever is working."""

from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app import evidence
from app.workspace import Workspace
from engine.access import Permission
from ui.window.bridge import Bridge

# Milliseconds: between turns, and after someone has opened a card or changed something.
_REST, _GIVING_WAY = 60, 1500


class Librarian(QObject):
    # A patient whose documents have just been read, or embedded.
    advanced = Signal(str)

    def __init__(self, workspace: Workspace, bridge: Bridge) -> None:
        super().__init__()
        self._workspace, self._bridge = workspace, bridge
        self._first: str | None = None
        self._is_working = self._is_awaited = False
        # Whom the last turn did not reach. Any change may add to them, or take some away.
        self._left: dict[str, bool] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._take_turn)
        bridge.changed.connect(self._start_over)
        # A timer that is still running cannot safely be collected by another thread.
        bridge.closed.connect(self._timer.stop)
        self.give_way()

    @property
    def is_behind(self) -> bool:
        return self._is_working or self._timer.isActive()

    def attend(self, patient: str, *, at_once: bool) -> None:
        """Puts a patient first."""
        self._first = patient
        self.give_way()
        if at_once:
            self._left = self._left | {patient: False}
            self._is_awaited = True
            self._take_turn()

    def _start_over(self) -> None:
        self._left = {}
        self.give_way()

    def give_way(self) -> None:
        self._timer.start(_GIVING_WAY)

    def _take_turn(self) -> None:
        if not self._is_working and self._workspace.may(Permission.CHARTS):
            self._is_working, self._is_awaited = True, False
            turn = partial(evidence.take_turn, self._workspace, self._first, self._left)
            self._bridge.index(turn, partial(self._ended, self._left), self._failed)

    def _ended(self, began_with: dict[str, bool], turn: evidence.Turn) -> None:
        self._is_working = False
        if self._left is began_with:
            self._left = turn.left
        if self._first in turn.advanced:
            self.advanced.emit(self._first)
        elif self._is_awaited:
            self._take_turn()
        if turn.more and not self._timer.isActive():
            self._timer.start(_REST)

    def _failed(self, error: Exception) -> None:
        self._is_working, self._left = False, {}
        self._bridge.failed.emit(f"Documents could not be read. {error}")
