"""What every page is given: the open workspace, the bridge to it, and a way to say things."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from app.cards import queue
from app.care import messages
from app.loops import following
from app.progress import Progress
from app.runtime import working
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.runs import Trigger
from engine.facts import Patient
from ui.window.bridge import Bridge
from ui.window.documents.librarian import Librarian
from ui.window.errands.courier import Courier


class Deed(NamedTuple):
    """Something done in this sitting that can be taken back."""

    # Such as "approval", "snooze", "handoff" or "note".
    kind: str
    patient: Patient
    id: str | int
    take_back: Callable[[], object]

    def __str__(self) -> str:
        return f"the {self.kind} for {self.patient.name}"


class Session(QObject):
    # A passing message, and whether it offers to undo what it tells of.
    said = Signal(str, bool)
    status_changed = Signal()
    # A page's name, and what to open there.
    went = Signal(str, object)
    back_asked = Signal()
    import_asked = Signal()
    lock_asked = Signal()
    # The part to take in training, if not the last one, and whether to start afresh.
    training_asked = Signal(object, bool)

    def __init__(self, workspace: Workspace, bridge: Bridge) -> None:
        super().__init__()
        self.workspace, self.bridge = workspace, bridge
        self.status: queue.Status | None = None
        self.librarian = Librarian(workspace, bridge)
        self.courier = Courier(workspace, bridge)
        self.courier.pulled.connect(lambda: self.consult(Trigger.CHANGE))
        self.deeds: list[Deed] = []
        self._complaint = ""
        bridge.changed.connect(self.reload)

    def reload(self) -> None:
        if self.workspace.may(Permission.CHARTS):
            self.bridge.query("status", lambda: queue.status(self.workspace), self._keep)

    def _keep(self, status: queue.Status) -> None:
        before = self.status.pulls if self.status else None
        if self.courier.is_pulling and before and before.as_of:
            status = replace(status, pulls=before)  # The last word stands until this pull ends.
        self.status = status
        self.status_changed.emit()

    def go(self, page: str, subject: object = None) -> None:
        """Shows a page. A `subject` is handed to the page's `open`."""
        self.went.emit(page, subject)

    def open_patient(self, patient: str) -> None:
        self.go("Patient", patient)

    def say(self, text: str, deed: Deed | None = None) -> None:
        if deed:
            self.deeds.append(deed)
        self.said.emit(text, deed is not None)

    def consult(self, trigger: Trigger = Trigger.SCHEDULE) -> None:
        """Has the models read new messages, and then the agents take up whatever is due."""

        def work(progress: Progress) -> int:
            read = messages.screen(self.workspace, progress)
            read += following.follow(self.workspace)
            return read + working.work(self.workspace, trigger, progress)

        if self.workspace.may(Permission.COORDINATE):
            self.bridge.consult(work, lambda _: self._complain(""), self._complain)

    def _complain(self, problem: object) -> None:
        """Passes are frequent, so a fault that lasts is told once."""
        before, self._complaint = self._complaint, str(problem)
        if self._complaint not in ("", before):
            self.bridge.failed.emit(f"The specialists could not run. {problem}")
