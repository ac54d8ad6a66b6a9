"""Runs errands to the EHR, one at a time, while the rest of the window carries on."""

import threading
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app import pulling
from app.errors import Cancelled
from app.progress import Progress
from app.workspace import Workspace
from ui.window.bridge import Bridge, OnError

# SQLite's waiting writers look this often, so a gap this long lets a decision in.
_SECONDS_TO_YIELD = 0.11
# Another program may be waiting too, and the window cannot tell.
_SECONDS_BETWEEN_YIELDS = 2


class Courier(QObject):
    # It began, ended or moved on.
    moved = Signal()
    # A pull ended, and may have changed some charts.
    pulled = Signal()
    _progressed = Signal(str, float)

    def __init__(self, workspace: Workspace, bridge: Bridge) -> None:
        super().__init__()
        self._workspace, self._bridge = workspace, bridge
        self._stop = threading.Event()
        # Empty while there is no errand.
        self.stage, self.share = "", 0.0
        self.is_pulling = False
        self._progressed.connect(self._note)
        bridge.closed.connect(self.cancel)

    def send[T](
        self, work: Callable[[Progress], T], then: Callable[[T], object], otherwise: OnError
    ) -> bool:
        """False if another errand is under way."""
        if self.stage:
            return False
        shown, yielded = ("", 0.0), time.monotonic()

        def progress(stage: str, share: float) -> None:
            nonlocal shown, yielded
            if self._stop.is_set():
                raise Cancelled
            if shown != (shown := (stage, share)):
                self._progressed.emit(stage, share)
                is_time = time.monotonic() - yielded > _SECONDS_BETWEEN_YIELDS
                if self.is_pulling and (is_time or not self._bridge.is_idle):
                    time.sleep(_SECONDS_TO_YIELD)
                    yielded = time.monotonic()

        def end[R](tell: Callable[[R], object], result: R) -> None:
            self.is_pulling = False
            self._note("", 0)
            tell(result)

        self._stop.clear()
        self._note("Reaching the EHR", 0)
        self._bridge.errand(partial(work, progress), partial(end, then), partial(end, otherwise))
        return True

    def pull(
        self,
        then: Callable[[pulling.Tally], object] = lambda _: None,
        otherwise: OnError = lambda _: None,
        *,
        full: bool = False,
    ) -> None:
        """A failure is also in the status, so a scheduled pull need not interrupt anyone."""

        def end[R](tell: Callable[[R], object], result: R) -> None:
            self.pulled.emit()
            tell(result)

        if not self.stage:
            self.is_pulling = True
            work = partial(pulling.pull, self._workspace, None, full=full)
            self.send(work, partial(end, then), partial(end, otherwise))

    def pull_if_due(self) -> None:
        """It asks a moment later, so that the asking does not make the window look busy."""

        def ask() -> None:
            due = partial(pulling.is_due, self._workspace)
            self._bridge.query("pull due", due, lambda is_due: self.pull() if is_due else None)

        QTimer.singleShot(0, self, ask)

    def cancel(self) -> None:
        self._stop.set()

    def _note(self, stage: str, share: float) -> None:
        self.stage, self.share = stage, share
        self.moved.emit()
