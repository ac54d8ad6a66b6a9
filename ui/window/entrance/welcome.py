"""The screens before a workspace is open: the first choice, setting up, unlocking and waiting."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from app.errors import Refused
from ui.window.bridge import Bridge
from ui.window.frame.working import Working
from ui.window.kit.controls import Button, Pressable
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, Item, column, label, panel, row
from ui.window.kit.theme import Type


class Screen(QWidget):
    def __init__(self, title: str, subtitle: str, *items: Item, width: int = 420) -> None:
        super().__init__()
        brand = row(
            Icon("activity", "accent", 22), label("Praxis", Type.HEADLINE, wrap=False), STRETCH
        )
        words = column(label(title, Type.DISPLAY), label(subtitle, tone="muted"), gap=8)
        content = panel(column(brand, 10, words, 10, *items, gap=12))
        content.setFixedWidth(width)
        self.setLayout(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, 60))


def first_choice(
    demo: Callable[[], object],
    own: Callable[[], object],
    restore: Callable[[], object],
    train: Callable[[], object],
) -> Screen:
    choices = [
        _choice(
            "flask-conical",
            "Try the demo",
            "A synthetic practice of 1,200 patients, already ranked. No account or network needed.",
            demo,
        ),
        _choice(
            "folder-input",
            "Import my panel",
            "Start from your EHR's export. It is encrypted, and stays on this computer.",
            own,
        ),
        _choice(
            "graduation-cap",
            "Train",
            "Practice on named scenarios, with a clock to move and a simulated EHR.",
            train,
        ),
    ]
    caution = "The clinical content is not clinically validated, and needs your practice's review."
    screen = Screen(
        "Who needs you today, and why",
        "Praxis reads your panel, finds the few who need attention, and shows you the evidence.",
        row(*choices, gap=16),
        row(label(caution, Type.SMALL, "muted"), Button("Restore a backup", restore, look="link")),
        width=780,
    )
    screen.setFocusProxy(choices[0])
    return screen


def _choice(icon: str, title: str, text: str, act: Callable[[], object]) -> Pressable:
    words = [label(title, Type.HEADLINE), label(text, tone="muted")]
    return Pressable(
        title, column(Icon(icon, "accent", 26), 6, *words, STRETCH, margins=22), act, "choice"
    )


def waiting(bridge: Bridge, title: str, subtitle: str) -> Screen:
    working = Working(bridge)
    if layout := working.layout():
        layout.setContentsMargins(0, 0, 0, 0)
    return Screen(title, subtitle, working)


class Form(Screen):
    """Enter moves to the first empty or submits. `submit` may raise `Refused`."""

    def __init__(
        self,
        title: str,
        subtitle: str,
        items: Sequence[Item],
        submit: Callable[[], object],
        *others: Item,
        action: str = "Continue",
    ) -> None:
        self._submit = submit
        self._go = Button(action, self._confirm, "Enter", "primary")
        self._problem = label(tone="critical")
        super().__init__(
            title, subtitle, *items, row(self._go, STRETCH, *others, gap=2), self._problem
        )
        self._fields = self.findChildren(QLineEdit)
        self.setFocusProxy(next(iter(self._fields), self._go))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            focused = self.focusWidget()
            (focused if isinstance(focused, Button) else self._go).click()

    def _confirm(self) -> None:
        if empty := next((e for e in self._fields if e.isVisible() and not e.text().strip()), None):
            empty.setFocus()
        else:
            self.attempt(self._submit)

    def attempt(self, act: Callable[[], object]) -> None:
        try:
            act()
        except Refused as problem:
            self.complain(problem)

    def run[T](self, bridge: Bridge, work: Callable[[], T], then: Callable[[T], object]) -> None:
        """As a query, because unlocking must not wait for an import behind the lock screen."""

        def refused(error: Exception) -> None:
            self.setEnabled(True)
            self._go.rename(action, "Enter")
            self.complain(error)
            (focused or self).setFocus()

        focused, action = self.focusWidget(), self._go.text()
        self._go.rename("Checking…", "")
        self.complain("")
        self.setEnabled(False)
        bridge.query(self, work, then, refused)

    def complain(self, problem: object) -> None:
        self._problem.setText(f"{problem}." if problem else "")
