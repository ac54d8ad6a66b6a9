"""The main window: which workspace is open in it, and whether it is locked.

What lies behind the sign-in screen is imported where it is needed, after `interior.load`.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from app import workspace as workspaces
from app.errors import EXPECTED, Cancelled, NeedsPassphrase, NotAdmitted, SignedOut
from app.progress import Progress
from app.workspace import Workspace
from engine.access import Permission
from ui.window.bridge import Bridge
from ui.window.entrance import interior, locking, welcome
from ui.window.entrance.flow import Entrance
from ui.window.kit import theme
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import STRETCH, row

if TYPE_CHECKING:
    from app.training.course import Part
    from ui.window.frame.workbench import Workbench


class Shell(QMainWindow):
    def __init__(self, folder: Path, passphrase: str | None = None) -> None:
        super().__init__()
        self.setStyleSheet(theme.style_sheet())
        self._folder, self._passphrase = folder, passphrase
        self.bridge = Bridge()
        self.workbench: Workbench | None = None
        # Whatever is shown in the workbench's place.
        self.cover: QWidget | None = None
        self._stack = QStackedWidget()
        self.watch = locking.IdleWatch(self)
        self.watch.idle.connect(self.lock)
        self.setCentralWidget(self._stack)
        self.setWindowTitle("Praxis")
        self.setMinimumSize(900, 480)
        self.resize(1366, 768)

    def start(self) -> None:
        self._close_workspace()
        entrance = self.entrance
        if not workspaces.exists(self._folder):
            own = partial(entrance.set_up, self._passphrase)
            self._show(
                welcome.first_choice(self.open_demo, own, entrance.restore, self.open_training)
            )
            return

        def ask(problem: str = "") -> None:
            other = Button("Try the demo", self.open_demo, look="link")
            entrance.sign_in("Unlock", "", other, problem=problem)

        def refused(error: Exception) -> None:
            if isinstance(error, NeedsPassphrase | NotAdmitted):
                ask(str(error) if isinstance(error, NotAdmitted) else "")
            else:
                self._show_trouble(error, Button("Cannot sign in?", entrance.offer_help))

        self._wait("Opening your workspace", "")
        opening = partial(Workspace.open, self._folder, self._passphrase, via="The window")
        self.bridge.query(self, opening, lambda opened: self._admit(opened, False), refused)

    def open_demo(self, patients: int | None = None, seed: int | None = None) -> None:
        def prepare(progress: Progress) -> Workspace:
            interior.load()
            from app import demo

            recipe = patients or demo.PATIENTS, demo.SEED if seed is None else seed
            return demo.open_demo(demo.folder(), *recipe, progress, consulting=False)

        self._wait("Preparing the demo", "A synthetic practice, read just as yours would be.")
        self.bridge.labor(prepare, self._welcome, self._show_trouble)

    def open_training(self, part: Part | None = None, afresh: bool = False) -> None:
        """A change of part keeps the page, so that both views of it can be compared."""
        page = self.workbench.shown if self.workbench and part else ""

        def prepare(progress: Progress) -> Workspace:
            interior.load()
            from app.training import course

            return course.enter(course.folder(), part, progress, afresh=afresh, wait=True)

        def ready(workspace: Workspace) -> None:
            bench = self._welcome(workspace)
            if page in bench.navigation.entries:
                bench.go(page)

        self._close_workspace()
        self._wait("Preparing training", "Synthetic patients, pulled from a simulated EHR.")
        self.bridge.labor(prepare, ready, self._show_trouble)

    def _welcome(self, workspace: Workspace) -> Workbench:
        bench = self.enter(workspace)
        from ui.window.training import tour

        tour.offer_once(bench)
        return bench

    @property
    def entrance(self) -> Entrance:
        return self._entrance(self._folder, self.start)

    def _entrance(self, folder: Path, home: Callable[[], object]) -> Entrance:
        return Entrance(folder, self.bridge, self._show, self._admit, home)

    def _admit(self, workspace: Workspace, is_new: bool) -> None:
        self._passphrase = None  # Or it would let anyone past the lock, by way of the demo.
        if (bench := self.workbench) and bench.session.workspace.account == workspace.account:
            self.bridge.query(self, workspace.close, lambda _: self._reveal(bench))
            return

        def check(progress: Progress) -> None:
            interior.load()
            from app.cards import reviewing

            if workspace.may(Permission.CHARTS):
                reviewing.refresh(workspace, None, progress)

        def ready(_: None) -> None:
            bench = self.enter(workspace)
            if is_new:
                bench.ask_import()

        def failed(error: Exception) -> None:
            self.bridge.mutate(workspace.close)
            self._show_trouble(error)

        self._close_workspace()
        checking = "Checking every patient against today's date."
        self._wait("Opening your workspace", checking * workspace.may(Permission.CHARTS))
        self.bridge.labor(check, ready, failed)

    def enter(self, workspace: Workspace) -> Workbench:
        interior.load()
        from ui.window.errands.custody import Custody
        from ui.window.frame.workbench import Workbench
        from ui.window.session import Session
        from ui.window.training import tour

        if self.workbench:
            self._close_workspace()
        session = Session(workspace, self.bridge)
        bench = self.workbench = Workbench(session, self.start)
        self.custody = Custody(session)
        self.custody.signed_out.connect(partial(self._sign_out, str(SignedOut())))
        self.custody.idle_minutes.connect(partial(setattr, self.watch, "minutes"))
        bench.strips.insertWidget(0, self.custody)
        session.lock_asked.connect(self.lock)
        # Queued, because the button that asks is about to be destroyed.
        session.training_asked.connect(self.open_training, Qt.ConnectionType.QueuedConnection)
        if workspace.is_training:
            from ui.window.training.bar import TrainingBar

            bench.strips.insertWidget(0, TrainingBar(bench, self.start))
        else:
            bind(bench, "", partial(session.training_asked.emit, None, False), "Start training")
        if workspace.may(Permission.CHARTS):
            bind(bench, "F4", partial(tour.begin, bench), "Take the tour")
        bind(bench, "Ctrl+L", self.lock, "Lock")
        bind(bench, "Ctrl+Shift+L", partial(self.lock, switching=True), "Switch person")
        self._stack.addWidget(bench)
        self._reveal(bench)
        return bench

    def _reveal(self, bench: Workbench) -> None:
        workspace = bench.session.workspace
        kind = "training" if workspace.is_training else "synthetic demo"
        self.setWindowTitle(f"Praxis ({kind})" if workspace.synthetic else "Praxis")
        self._show(bench)
        locking.bring_back(self, same_person=True)
        if not workspace.synthetic and workspaces.exists(workspace.folder):
            self.watch.start()

    def lock(self, *, switching: bool = False) -> None:
        """The workbench goes on out of sight, so that an import ends and nothing typed is lost."""
        if not (bench := self.workbench) or self.cover:
            return
        workspace = bench.session.workspace
        if not workspace.account.id:  # Emergency access does not outlast a lock.
            self._sign_out()
            return
        self.watch.stop()
        locking.hide_above(self)
        bench.toast.hide()
        self.setWindowTitle("Praxis")
        self._ask_who(workspace.folder, "" if switching else workspace.user)
        self.bridge.query(
            "lock", partial(workspace.audit_soon, "locked the window"), lambda _: None
        )

    def _sign_out(self, why: str = "") -> None:
        if bench := self.workbench:
            self._close_workspace()
            self._ask_who(bench.session.workspace.folder, "", why)

    def _ask_who(self, folder: Path, last: str, problem: str = "") -> None:
        home, restore = partial(self._ask_who, folder, last), partial(self._restore_in, folder)
        entrance = Entrance(folder, self.bridge, self._show, self._admit, home, restore)
        try:
            entrance.sign_in("Locked", last, problem=problem)
        except EXPECTED as error:  # The screen must be covered, even if the header is unreadable.
            self._show_trouble(error)

    def _restore_in(self, folder: Path) -> None:
        """A workspace cannot be replaced while it is open."""
        self._close_workspace()
        self._entrance(folder, partial(self._ask_who, folder, "")).restore()

    def _wait(self, title: str, subtitle: str) -> None:
        self._show(welcome.waiting(self.bridge, title, subtitle))

    def _show_trouble(self, error: Exception, remedy: Button | None = None) -> None:
        title = "Stopped" if isinstance(error, Cancelled) else "That did not open"
        again = row(Button("Start again", self.start, look="primary"), remedy, STRETCH)
        self._show(welcome.Screen(title, str(error) or "Nothing was changed.", again))

    def _show(self, screen: QWidget) -> None:
        before, self.cover = self.cover, None if screen is self.workbench else screen
        if self.cover:
            self._stack.addWidget(screen)
        self._stack.setCurrentWidget(screen)
        self._discard(before)
        screen.setFocus()

    def _discard(self, widget: QWidget | None) -> None:
        if widget:
            self._stack.removeWidget(widget)
            widget.hide()
            widget.deleteLater()

    def _close_workspace(self) -> None:
        """The bridge goes with it, so that no late answer reaches a screen that has gone."""
        bench = self.workbench
        self.watch.stop()
        locking.hide_above(self)
        locking.bring_back(self, same_person=False)
        self.bridge.close(bench.session.workspace.close if bench else lambda: None)
        self.bridge, self.workbench = Bridge(), None
        self._discard(bench)
        self.setWindowTitle("Praxis")

    def closeEvent(self, event: QCloseEvent) -> None:
        self._close_workspace()
