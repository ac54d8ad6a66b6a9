"""Times what a person does in an open window, by pressing its keys.

Each time runs from the key press until the answer is painted. A card is shown when all of it that
is in view is painted and the keys act on it. A decision is saved when it is on the disk and the
window has said so. A freeze is the longest that a 2 ms timer on the window's thread was kept
waiting. Background work runs as it would for anyone.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from app import models
from app.care import patients
from app.workspace import Workspace
from benchmarks.window.figures import Figure, Spent, milliseconds, percentile, seconds
from ui.window.dialogs.base import Dialog
from ui.window.settling import settle
from ui.window.shell import Shell

_CARDS, _DECISIONS, _NAMES = 60, 40, 8

# Long enough for a round of the window's upkeep, which is once a minute.
_IDLE_SECONDS = 62
_PAUSE_SECONDS = 0.1


def _rest(length: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * length), loop, loop.quit)
    loop.exec()


def _until(is_done: Callable[[], object]) -> Spent:
    while not is_done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.sendPostedEvents()  # Which paints whatever has changed.
    return Spent.so_far()


class _Paints(QObject):
    """The same turn of the event loop can go on to other work, so a paint is timed as it ends."""

    def __init__(self, window: QWidget, is_shown: Callable[[], object]) -> None:
        super().__init__()
        self._is_shown, self._at = is_shown, None
        window.installEventFilter(self)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if self._at or event.type() is not QEvent.Type.UpdateRequest:
            return False
        window.event(event)
        self._at = Spent.so_far() if self._is_shown() else None
        return True

    def first(self) -> Spent:
        _until(lambda: self._at)
        return self._at


def _shows_a_card(page) -> bool:
    return not page.list.items or (page.view.card and page.view.body.is_painted)


class Sitting:
    def __init__(self, workspace: Workspace) -> None:
        self.shell = Shell(workspace.folder)
        self.shell.show()
        self.bench = self.shell.enter(workspace)
        self._failures: list[str] = []
        self.shell.bridge.failed.connect(self._failures.append)
        settle(self.shell)

    def close(self) -> None:
        self.shell.close()
        if self._failures:
            raise SystemExit(f"These times are void, because the window said: {self._failures[0]}")

    def _press(self, key: Qt.Key | str) -> Spent:
        _rest(_PAUSE_SECONDS)
        began = Spent.so_far()
        QTest.keyClick((self._dialog or self.shell).focusWidget(), key)
        return began

    @property
    def _dialog(self):
        dialogs = self.shell.findChildren(Dialog, options=Qt.FindChildOption.FindDirectChildrenOnly)
        return next((each for each in dialogs if each.is_open), None)

    def _go(self, name: str):
        self.shell.activateWindow()
        self.bench.go(name)
        settle(self.shell)
        return self.bench.pages[name]

    def _lists(self):
        """Today's cards are the longest, so they come first."""
        return map(self._go, ("Today", "Backlog", "Routine"))

    def cards(self) -> Iterator[Figure]:
        def step(page) -> tuple[Spent, Spent]:
            began = self._press("j")
            in_view = _Paints(self.shell, partial(_shows_a_card, page)).first()
            return in_view.less(began), _until(lambda: not page.view.body.is_building).less(began)

        steps = (step(page) for page in self._lists() for _ in page.list.items[1:])
        taken = [*islice(steps, _CARDS)]
        yield from _slowest("Next card", [each[0] for each in taken])
        yield from _slowest("Next card, with all that is out of view", [e[1] for e in taken], None)

    def decisions(self) -> Iterator[Figure]:
        def approve(page) -> tuple[Spent, Spent, Spent]:
            deeds = self.bench.session.deeds
            count, began = len(deeds), self._press("a")
            opened = _until(lambda: self._dialog.approval).less(began)
            began = self._press(Qt.Key.Key_Return)
            saved = _until(lambda: len(deeds) > count).less(began)
            moved_on = _until(partial(_shows_a_card, page)).less(began)
            self.shell.activateWindow()
            settle(self.shell)
            return opened, saved, moved_on

        def all_in_turn() -> Iterator[tuple[Spent, Spent, Spent]]:
            for page in self._lists():
                for position in reversed(range(len(page.list.items))):
                    page.list.select(position)
                    settle(self.shell)
                    if not page.list.current.is_call:
                        yield approve(page)

        made = [*islice(all_in_turn(), _DECISIONS)]
        names = "Approval shown", "Decision saved", "Decision saved and the next card shown"
        for name, spent in zip(names, zip(*made, strict=True), strict=False):
            yield from _slowest(name, spent, 50 if name == "Decision saved" else None)

    def searches(self) -> Iterator[Figure]:
        """A letter at a time, through some of the panel's own names and record numbers."""
        found = patients.search(self.bench.session.workspace, "a", _NAMES)
        words = [word for each in found for word in (each.name.split()[-1][:6], each.mrn[-4:])]

        def typing(box, is_answered: Callable[[], object]) -> Iterator[Spent]:
            for word in words:
                box.clear()
                for letter in filter(str.isascii, word):
                    began = self._press(letter)
                    yield _until(is_answered).less(began)

        yield from _slowest("Search in Panel", [*typing(self._go("Panel").search, lambda: True)])
        self.bench.open_palette()
        typed = [*typing(self._dialog.box, lambda: self.shell.bridge.is_idle)]
        self._dialog.reject()
        yield from _slowest("Search in the palette", typed)

    @contextmanager
    def _watching(self) -> Iterator[list[Spent]]:
        beats = [Spent.so_far()]
        heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        heart.timeout.connect(lambda: beats.append(Spent.so_far()))
        heart.start()
        yield beats
        heart.stop()
        beats.append(Spent.so_far())

    def _freeze(self, name: str, act: Callable[[], object], is_done) -> Iterator[Figure]:
        with self._watching() as beats:
            act()
            ended = _until(is_done)
            _rest(3 * _PAUSE_SECONDS)  # What is built after the first paint can freeze it too.
        gaps = [after.less(before) for before, after in pairwise(beats)]
        yield seconds(name, ended.less(beats[0]))
        yield milliseconds(f"{name}: longest freeze", percentile(gaps, 1), 100)

    def pages(self) -> Iterator[Figure]:
        """Each for the first time, so loading its code counts."""
        for name in [n for n in self.bench.navigation.entries if n not in self.bench.pages]:
            go = partial(self.bench.go, name)
            yield from self._freeze(f"Open {name}", go, lambda: self.shell.bridge.is_idle)

    def _is_quiet(self) -> bool:
        bridge, courier = self.shell.bridge, self.bench.session.courier
        return bridge.is_idle and not (bridge.is_consulting or courier.stage)

    def importing(self, files: Path) -> Iterator[Figure]:
        act = partial(self.bench.import_paths, [files])
        yield from self._freeze(f"Import, {_what_follows()}", act, self._is_quiet)

    def pulling(self) -> Iterator[Figure]:
        def fail(error: Exception) -> None:
            raise SystemExit(f"The pull failed: {error}")

        act = partial(self.bench.session.courier.pull, otherwise=fail)
        yield from self._freeze(f"Pull, {_what_follows()}", act, self._is_quiet)

    def idle(self) -> Iterator[Figure]:
        """On Today, once every document has been read."""
        self._go("Today")
        while self.bench.session.librarian.is_behind:
            _rest(1)
        before = Spent.so_far()
        _rest(_IDLE_SECONDS)
        spent = Spent.so_far().less(before)
        yield Figure("Idle, share of one core", round(100 * spent.cpu / spent.wall, 2), "%", 1)


def _what_follows() -> str:
    return "review, models and agents" if models.serving().reader else "review and agents"


def _slowest(work: str, spent, target: float | None = 50) -> Iterator[Figure]:
    if spent:
        yield milliseconds(f"{work}, 95th percentile", percentile(spent, 0.95), target)
