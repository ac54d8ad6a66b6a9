"""An open workspace: the navigation, the pages, and what they all share."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app import ehr, pushing
from app.cards import reviewing
from app.intake import importing
from engine.access import Permission
from engine.agents.runs import Trigger
from engine.cards.writes import Delivery
from engine.views.panel import Query
from ui.window.dialogs.data import ReportDialog
from ui.window.errands.watcher import FolderWatcher
from ui.window.frame import destinations, layout
from ui.window.frame.commands import GO_TO, ShortcutSheet
from ui.window.frame.feedback import Notices, Toast
from ui.window.frame.navigation import Entry, Navigation
from ui.window.frame.palette import Palette
from ui.window.frame.working import Working
from ui.window.kit import theme
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import column, divider, panel, row
from ui.window.pages.queue import QueuePage
from ui.window.session import Deed, Session
from ui.wording import cards as wording
from ui.wording.cards import Topic

_ROOM_FOR_NAMES = 1180
_TIME_TO_UNDO = timedelta(minutes=2)
_UPKEEP_SECONDS, _NUDGE_SECONDS = 60, 7


def _switch_theme() -> None:
    theme.apply(not theme.is_dark())
    layout.keep("dark", theme.is_dark())


@runtime_checkable
class _Opens(Protocol):
    def open(self, subject: Any) -> None: ...


class Workbench(QWidget):
    def __init__(self, session: Session, leave_demo: Callable[[], object]) -> None:
        imports = session.workspace.may(Permission.COORDINATE) and not session.workspace.synthetic
        super().__init__(acceptDrops=imports)
        self.session, self._bridge, self._workspace = session, session.bridge, session.workspace
        self.pages: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._shown, self._came_from = "", ""
        self.navigation = Navigation(
            destinations.open_to(session),
            self.go,
            Entry("Go to, or do…", "search", self.open_palette, "Ctrl+K", quiet=True),
            Entry("Import", "folder-input", self.ask_import, "Ctrl+O") if imports else None,
            Entry("Light or dark", "sun-moon", _switch_theme),
            Entry("Keyboard shortcuts", "keyboard", self.open_shortcuts, "?"),
            Entry("Lock", "lock", session.lock_asked.emit, "Ctrl+L"),
        )
        self.navigation.user.setText(self._workspace.user)
        self.notices = Notices(
            {
                Topic.SYNTHETIC: ("Leave the demo", leave_demo),
                Topic.PINNED: ("Return to today", self._unpin),
                Topic.PROBLEMS: ("Show", self._show_problems),
                Topic.PULL: ("Details", partial(self.go, "EHR")),
                Topic.STALE: ("Import…", self.ask_import),
                Topic.MATCHES: ("Compare", partial(self.go, "Matches")),
                Topic.UNMATCHED: ("Import…", self.ask_import),
                Topic.OUTBOX: ("Open the outbox", partial(self.go, "Outbox")),
                Topic.STOPPED: (
                    "Open the kill switches",
                    partial(self.go, "Governance", "Kill switches"),
                ),
                Topic.HELD: ("Review", partial(self.go, "Governance", "Runs")),
            }
        )
        self.working = Working(self._bridge)
        self.strips = column(self.notices, gap=0)
        main = column(self.strips, self.working, self._stack, gap=0)
        main.setStretch(2, 1)
        self.setLayout(row(self.navigation, divider(upright=True), panel(main, "surface"), gap=0))
        self.toast = Toast(self, self.undo)
        self.folder_watcher = FolderWatcher(session, self)
        self._listen()
        self._bind_keys()
        self.go(next(iter(self.navigation.entries)))
        session.reload()
        session.courier.pull_if_due()
        self._bridge.when_idle(session.consult)  # So that the first card has Python to itself.

    def _listen(self) -> None:
        self.session.said.connect(self._say)
        self.session.status_changed.connect(self._show_status)
        self.session.courier.moved.connect(self._show_status)
        self._bridge.failed.connect(self._show_failure)
        self.session.went.connect(self.go)
        self.session.import_asked.connect(self.ask_import)
        self.session.back_asked.connect(lambda: self.go(self._came_from))
        for seconds, act in ((_UPKEEP_SECONDS, self.keep_up), (_NUDGE_SECONDS, self.nudge)):
            timer = QTimer(self, interval=1000 * seconds)
            timer.timeout.connect(act)
            timer.start()

    def _bind_keys(self) -> None:
        for name in self.navigation.entries:
            key = self.navigation.destinations[name].key
            bind(self, key, partial(self.go, name), f"{GO_TO}{name}")
        bind(self, "Ctrl+K", self.open_palette, "Command palette")
        for keys in ("?", "F1"):
            bind(self, keys, self.open_shortcuts, "Keyboard shortcuts")
        for keys in ("/", "Ctrl+F") if "Panel" in self.navigation.entries else ():
            bind(self, keys, partial(self.go, "Panel", Query()), "Find a patient")
        for keys in ("U", "Ctrl+Z"):
            bind(self, keys, self.undo, "Undo")
        bind(self, "Ctrl+PgDown", partial(self.navigation.step, 1), "Next page")
        bind(self, "Ctrl+PgUp", partial(self.navigation.step, -1), "Previous page")
        bind(self, "", _switch_theme, "Switch between light and dark")
        if self.acceptDrops():
            bind(self, "Ctrl+O", self.ask_import, "Import files")

    @property
    def shown(self) -> str:
        return self._shown

    def open_palette(self) -> None:
        Palette(self.pages[self._shown], self.session).open()

    def open_shortcuts(self) -> None:
        ShortcutSheet(self.pages[self._shown]).open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.navigation.narrow(self.width() < _ROOM_FOR_NAMES)

    def go(self, name: str, subject: object = None) -> None:
        if name not in self.navigation.destinations:
            self.toast.say(f"{name} is not open to your role")
            return
        if name not in self.pages:
            self.pages[name] = self.navigation.destinations[name].build(self.session)
            self._stack.addWidget(self.pages[name])
        page = self.pages[name]
        if name != self._shown:
            self._shown, self._came_from = name, self._shown
        self._stack.setCurrentWidget(page)
        self.navigation.mark(name)
        self.setFocusProxy(page)
        page.setFocus()
        if subject is not None and isinstance(page, _Opens):
            page.open(subject)

    def _show_status(self) -> None:
        if status := self.session.status:
            self.navigation.show_status(status, self.session.courier.is_pulling)
            told = Topic.SYNTHETIC if self._workspace.is_training else None  # By its own bar.
            self.notices.show_notices([n for n in wording.notices(status) if n.topic is not told])

    def _say(self, text: str, undoable: bool) -> None:
        self.toast.say(text, undoable=undoable)

    def _show_failure(self, text: str) -> None:
        self.toast.say(text, failure=True)

    def undo(self) -> None:
        """Only what was decided or noted in this sitting, newest first."""
        if not self.session.deeds:
            self.toast.say("There is nothing to undo")
            return
        deed = self.session.deeds.pop()
        self._bridge.mutate(
            deed.take_back,
            lambda _: self._undone(deed),
            lambda error: self._show_failure(f"Could not undo {deed}. {error}"),
        )

    def _undone(self, deed: Deed) -> None:
        if isinstance(page := self._stack.currentWidget(), QueuePage):
            page.return_to = deed.patient.id
        self.toast.say(f"Undid {deed}")

    def nudge(self) -> None:
        """Picks up runs that were waiting out a retry, or for more changes to a chart."""
        if self._bridge.is_idle and not self._bridge.is_consulting:
            self.session.consult()

    def keep_up(self) -> None:
        """Notices a new day or another program's import, pulls, and sends what is past undoing."""

        def send() -> list[pushing.Item]:
            connected = ehr.address(self._workspace)
            return pushing.push(self._workspace, older_than=_TIME_TO_UNDO) if connected else []

        def sent(items: list[pushing.Item]) -> None:
            if held := next((each for each in items if each.state is Delivery.CANCELLED), None):
                self._show_failure(f"{held.patient.name}. {held.detail}")

        self.session.courier.pull_if_due()
        if self._workspace.may(Permission.COORDINATE) and self._bridge.is_idle:
            self._refresh(Trigger.SCHEDULE)
            if self.session.status and any(
                state == "queued" for state in self.session.status.outbox
            ):
                self._bridge.mutate(send, sent, online=True)

    def _refresh(self, trigger: Trigger) -> None:
        refresh = partial(reviewing.refresh, self._workspace, None)
        self._bridge.labor(refresh, lambda _: self.session.consult(trigger))

    def _unpin(self) -> None:
        unpin = partial(reviewing.review, self._workspace, None)
        self._bridge.labor(unpin, lambda _: self.session.consult(Trigger.REQUEST))

    def ask_import(self) -> None:
        from ui.window.errands.importer import Importer  # Slow to load, and Today does without it.

        Importer(self, self.session).ask()

    def import_paths(self, paths: list[Path]) -> None:
        from ui.window.errands.importer import Importer

        Importer(self, self.session).take(paths)

    def _show_problems(self) -> None:
        def dismiss() -> None:
            dialog.accept()
            self._bridge.mutate(partial(importing.dismiss_problems, self._workspace))
            self._refresh(Trigger.CHANGE)

        advice = (
            "Checks that depend on what was lost answer “cannot tell”. To clear this, export the "
            "same files again and import them."
        )
        problems = self.session.status.problems if self.session.status else []
        accept = Button("Accept the data as it is", dismiss)
        dialog = ReportDialog(self, "What could not be read", advice, problems, accept)
        dialog.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.import_paths([Path(url.toLocalFile()) for url in event.mimeData().urls()])
