"""The bar across every page of training: what day it is, who you are, and how to change both."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame

from app.training import course
from app.training.course import Course, Part
from ui.window.frame.workbench import Workbench
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import label, row
from ui.window.kit.theme import Type
from ui.wording import training as wording

_ROOM_FOR_KEYS = 1050


class TrainingBar(QFrame):
    def __init__(self, bench: Workbench, leave: Callable[[], object]) -> None:
        super().__init__()
        self.setObjectName("training")
        self._session, self._workspace = bench.session, bench.session.workspace
        self._part, self._is_moving = Part.of(self._workspace), False
        other, reopen = next(p for p in Part if p is not self._part), self._session.training_asked
        self._standing = label(kind=Type.SMALL)
        self._buttons: dict[Button, tuple[str, str]] = {}
        for words, key, name, act in (
            ("Next day", "F6", "Move on to the next day", partial(self._advance, 1)),
            ("Next week", "F7", "Move on a week", partial(self._advance, 7)),
            (f"Be the {other}", "F8", f"Be the {other}", partial(reopen.emit, other, False)),
            ("Reset", "", "Reset the training", partial(reopen.emit, None, True)),
            ("Leave", "", "Leave training", leave),
        ):
            bind(bench, key, act, name)
            self._buttons[Button(words, act, look="link")] = words, key
        title = label("TRAINING", Type.STRONG, wrap=False)
        title.setToolTip("None of these people exist, and nothing leaves this computer")
        self.setLayout(row(title, 6, self._standing, *self._buttons, gap=4, margins=(20, 4, 14, 4)))
        self._session.bridge.changed.connect(self._reload)
        self._reload()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for button, (words, key) in self._buttons.items():
            button.setText(f"{words} ({key})" if key and self.width() > _ROOM_FOR_KEYS else words)

    def _reload(self) -> None:
        self._session.bridge.query(self, partial(course.standing, self._workspace), self._show)

    def _show(self, now: Course) -> None:
        self._standing.setText(wording.standing(now, self._part))

    def _advance(self, days: int) -> None:
        """A second press while the clock is moving would skip a morning unseen."""

        def arrived(now: Course) -> None:
            self._is_moving = False
            self._session.deeds.clear()  # They have been sent, and cannot be undone.
            self._session.say(f"It is the morning of day {now.day}")

        def stopped(error: Exception) -> None:
            self._is_moving = False
            self._session.bridge.failed.emit(str(error) or "The clock stopped early")

        if not self._is_moving:
            self._is_moving = True
            moving = partial(course.advance, self._workspace, days)
            self._session.bridge.labor(moving, arrived, stopped)
