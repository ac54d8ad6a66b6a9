"""Takes what arrives in the watched folder while the window is open."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from app.intake import watching
from app.intake.importing import Imported
from app.intake.watching import Found
from engine.access import Permission
from engine.agents.runs import Trigger
from engine.text import count
from ui.window.session import Session

_SECONDS_BETWEEN_LOOKS = 10


class FolderWatcher(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._is_busy, self._complaint = session, False, ""
        self.watcher = watching.Watcher(session.workspace)
        timer = QTimer(self, interval=1000 * _SECONDS_BETWEEN_LOOKS)
        timer.timeout.connect(self.look)
        if not session.workspace.synthetic:
            timer.start()

    def look(self) -> None:
        """On a lane that nothing waits for, because a network folder can be slow to answer."""
        if not self._is_busy and self._session.workspace.may(Permission.COORDINATE):
            self._is_busy = True
            self._session.bridge.index(self.watcher.look, self._take, self._complain)

    def _take(self, found: Found) -> None:
        self._is_busy = found.is_news
        if found.is_news:
            self._session.bridge.labor(
                partial(self.watcher.take, found), self._tell, self._complain
            )

    def _tell(self, result: Imported | None) -> None:
        """Without a dialog, since nobody asked. Problems stay in the notice above every page."""
        self._is_busy, self._complaint = False, ""
        if result and result.files:
            self._session.consult(Trigger.CHANGE)
            trouble = "" if result.complete else f", with {count(len(result.problems), 'problem')}"
            self._session.say(
                f"Imported {count(result.files, 'file')} from the watched folder{trouble}"
            )

    def _complain(self, problem: Exception) -> None:
        """Looks are frequent, so a fault that lasts is told once."""
        self._is_busy, before, self._complaint = False, self._complaint, str(problem)
        if self._complaint not in ("", before):
            self._session.bridge.failed.emit(f"The watched folder was not imported. {problem}")
