"""The main window, and the way from a closed workspace to an open one."""

from pathlib import Path

from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QWidget

from app import demo, reviewing
from app import workspace as workspaces
from app.errors import Cancelled, NeedsPassphrase, NotAdmitted
from app.progress import Progress
from app.workspace import Workspace
from ui.window import welcome
from ui.window.bridge import Bridge
from ui.window.kit.parts import STRETCH, Button, row
from ui.window.session import Session
from ui.window.workbench import Workbench


class Shell(QMainWindow):
    def __init__(self, folder: Path, passphrase: str | None = None) -> None:
        super().__init__()
        self._folder, self._passphrase = folder, passphrase
        self.bridge = Bridge()
        self.workbench: Workbench | None = None
        self.setWindowTitle("Praxis")
        self.setMinimumSize(1100, 600)
        self.resize(1366, 768)

    def start(self) -> None:
        self._close_workspace()
        if workspaces.exists(self._folder):
            self._open("", self._passphrase)
        else:
            self._show(welcome.first_choice(self.open_demo, self._set_up))

    def open_demo(self, patients: int = demo.PATIENTS, seed: int = demo.SEED) -> None:
        self._wait("Preparing the demo", "A synthetic practice, read just as yours would be.")
        self.bridge.labor(
            lambda progress: demo.open_demo(demo.folder(), patients, seed, progress),
            self.enter,
            self._show_trouble,
        )

    def _set_up(self) -> None:
        self._ask(new=True, needs_passphrase=False)

    def _ask(self, *, new: bool, needs_passphrase: bool, name: str = "", problem: str = "") -> None:
        self._show(
            welcome.Form(
                lambda name, passphrase: self._open(name, passphrase or self._passphrase),
                new=new,
                needs_passphrase=needs_passphrase,
                name=name,
                problem=problem,
                other=Button("Try the demo instead", self.open_demo, look="link"),
            )
        )

    def _open(self, name: str, passphrase: str | None) -> None:
        def unlock(progress: Progress) -> Workspace:
            workspace = Workspace.open(self._folder, passphrase)
            try:
                if name:
                    workspace.name_owner(name)
                reviewing.refresh(workspace, progress=progress)
            except BaseException:
                workspace.close()
                raise
            return workspace

        def opened(workspace: Workspace) -> None:
            workbench = self.enter(workspace)
            if name:
                workbench.ask_import()

        def refused(error: Exception) -> None:
            if isinstance(error, NeedsPassphrase):
                self._ask(new=error.new, needs_passphrase=True, name=name)
            elif isinstance(error, NotAdmitted):
                self._ask(new=False, needs_passphrase=True, problem=f"{error}.")
            else:
                self._show_trouble(error)

        self._wait("Opening your workspace", "Checking every patient against today's date.")
        self.bridge.labor(unlock, opened, refused)

    def enter(self, workspace: Workspace) -> Workbench:
        self.workbench = Workbench(Session(workspace, self.bridge), self.start)
        self.setWindowTitle("Praxis (synthetic demo)" if workspace.synthetic else "Praxis")
        self._show(self.workbench)
        return self.workbench

    def _wait(self, title: str, subtitle: str) -> None:
        self._show(welcome.waiting(self.bridge, title, subtitle))

    def _show_trouble(self, error: Exception) -> None:
        title = "Stopped" if isinstance(error, Cancelled) else "That did not open"
        again = Button("Start again", self.start, look="primary")
        self._show(welcome.Screen(title, str(error) or "Nothing was changed.", row(again, STRETCH)))

    def _show(self, screen: QWidget) -> None:
        self.setCentralWidget(screen)
        screen.show()
        screen.setFocus()

    def _close_workspace(self) -> None:
        """The bridge goes with it, so that no late answer reaches a screen that has gone."""
        bench = self.workbench
        self.bridge.close(bench.session.workspace.close if bench else lambda: None)
        self.bridge, self.workbench = Bridge(), None
        self.setWindowTitle("Praxis")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._close_workspace()
