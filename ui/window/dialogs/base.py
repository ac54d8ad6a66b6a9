"""The frame that every dialog shares."""

from collections.abc import Callable, Iterable
from datetime import date

from PySide6.QtCore import QDate, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QDateEdit, QDialog, QLayout, QRadioButton, QWidget

from ui.window.bridge import Bridge
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import STRETCH, Item, Scroller, column, divider, label, panel, row
from ui.window.kit.theme import Type

# A property of the main window, true while it is locked.
HELD_BACK = "held back"


class Dialog(QDialog):
    """Enter presses the main button, and Escape cancels."""

    def __init__(self, parent: QWidget, title: str, subtitle: str = "", width: int = 560) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Praxis")  # Titles show in the task bar, so they name no patient.
        self.setAccessibleName(title)
        self.setMinimumWidth(width)
        self.finished.connect(self.deleteLater)
        self.is_open, self._is_saving = True, False
        self.main: Button | None = None
        self.complaint = label(tone="critical")
        self.complaint.hide()
        below = label(subtitle, tone="muted") if subtitle else None
        self._heading = column(label(title, Type.HEADLINE), below, gap=3, margins=(24, 20, 24, 14))

    def lay_out(
        self, body: Item, action: str = "", act: Callable[[], object] | None = None, *others: Item
    ) -> None:
        self.main = Button(action or "Close", act or self.accept, "Enter", "primary")
        cancel = Button("Cancel", self.reject) if action else None
        buttons = row(*others, STRETCH, cancel, self.main, margins=(24, 12, 24, 14))
        inside = column(body, self.complaint, gap=12, margins=(24, 0, 24, 16))
        whole = column(self._heading, inside, divider(), buttons, gap=0)
        whole.setStretch(1, 1)
        self.setLayout(whole)
        # Otherwise the first button would take the focus, and with it Enter.
        if not any(box.focusPolicy() & Qt.FocusPolicy.TabFocus for box in self._inputs()):
            self.setFocus()

    def _inputs(self) -> list[QWidget]:
        return [each for each in self.findChildren(QWidget) if not isinstance(each, Button)]

    def open(self) -> None:
        if (window := self.parentWidget()) and window.property(HELD_BACK):
            return
        # Qt would measure wrapped text at a narrower width, and leave room to spare.
        width = max(self.minimumWidth(), self.sizeHint().width())
        if self.hasHeightForWidth():
            self.resize(width, self.heightForWidth(width))
        super().open()

    def scrolling(self, content: QLayout) -> Scroller:
        """As tall as its content, or as the window allows."""
        body, window = Scroller(), self.parentWidget()
        body.show_content(panel(content))
        body.setParent(self)  # Only to measure it: borders come from the window's style.
        body.ensurePolished()
        needed = content.totalHeightForWidth(self.minimumWidth() - 60)
        body.setParent(None)
        body.setFixedHeight(min(needed + 4, window.height() - 280) if window else needed)
        return body

    def confirm(self) -> None:
        if self.is_open and self.main:
            self.main.click()

    def submit[T](
        self,
        bridge: Bridge,
        save: Callable[[], T],
        then: Callable[[T], object],
        online: bool = False,
    ) -> None:
        """Saves once, however often it is pressed. It stays open to say why if that is refused."""

        def saved(result: T) -> None:
            if self.is_open:
                self.accept()
            then(result)

        def refused(error: Exception) -> None:
            self._is_saving = False
            (self.complain if self.is_open else bridge.failed.emit)(str(error))

        if not self._is_saving:
            self._is_saving = True
            bridge.mutate(save, saved, refused, online=online)

    def complain(self, problem: object) -> None:
        if self.is_open:
            self.complaint.setText(str(problem))
            self.complaint.show()

    def done(self, result: int) -> None:
        self.is_open = False
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            focused = self.focusWidget()
            (focused.click if isinstance(focused, Button) else self.confirm)()


class DateField(QDateEdit):
    def __init__(self, name: str, day: date, after: date | None = None) -> None:
        super().__init__()
        if after:
            self.setMinimumDate(QDate(after.year, after.month, after.day).addDays(1))
        self.setDisplayFormat("d MMM yyyy")
        self.setAccessibleName(name)
        self.setFixedWidth(130)
        self.day = day

    @property
    def day(self) -> date:
        shown = self.date()
        return date(shown.year(), shown.month(), shown.day())

    @day.setter
    def day(self, day: date) -> None:
        self.setDate(QDate(day.year, day.month, day.day))


class Options(QButtonGroup):
    """Radio buttons that are also chosen by typing their number."""

    def __init__(self, dialog: Dialog, names: Iterable[str]) -> None:
        super().__init__(dialog)
        for position, name in enumerate(names):
            option = QRadioButton(f"{position + 1}   {name}")
            self.addButton(option, position)
            bind(dialog, str(position + 1), option.click)
