"""What a person types in, picks from or presses, and the keys that do the same."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QShortcut,
)
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from ui.window.kit import icons, theme
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, caption, column, panel, row
from ui.window.kit.theme import Type


def field(name: str, text: str = "", hint: str = "") -> QLineEdit:
    made = QLineEdit(text, placeholderText=hint)
    made.setAccessibleName(name)
    made.setCursorPosition(0)
    return made


def secret(name: str, hint: str = "") -> QLineEdit:
    made = field(name, hint=hint)
    made.setEchoMode(QLineEdit.EchoMode.Password)
    return made


class Choice(QComboBox):
    """One of several, each a key and its words."""

    def __init__(self, name: str, options: Mapping[Any, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        for key, words in options.items():
            self.addItem(words, str(key))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.isEnabled():
            with QPainter(self) as painter:
                arrow = QRectF(self.width() - 24, self.height() / 2 - 7, 14, 14)
                icons.draw(painter, "chevron-down", "muted", arrow)


class Button(QPushButton):
    """`key` is only drawn; whoever owns the button binds it."""

    def __init__(self, text: str, act: Callable[[], object], key: str = "", look: str = "") -> None:
        super().__init__(text.replace("&", "&&"), autoDefault=False)
        self.key = key
        self.setProperty("look", look)
        self.setProperty("keyed", bool(key))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(lambda: act())

    def rename(self, text: str, key: str) -> None:
        self.key = key
        self.setText(text)
        self.updateGeometry()

    @property
    def _key_width(self) -> int:
        return max(18, QFontMetrics(theme.font(Type.CAPTION)).horizontalAdvance(self.key) + 10)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self._key_width + 4 if self.key else 0, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.key:
            return
        primary = self.property("look") == "primary" and self.isEnabled()
        ink = "on_accent" if primary else "muted"
        cap = QRectF(self.width() - self._key_width - 8, self.height() / 2 - 9, self._key_width, 18)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color(ink, 0.2 if primary else 0.12))
            painter.drawRoundedRect(cap, 4, 4)
            painter.setPen(theme.color(ink, 1 if self.isEnabled() else 0.4))
            painter.setFont(theme.font(Type.CAPTION))
            painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self.key)


class Pressable(QFrame):
    """Any layout that can be clicked, or tabbed to and pressed."""

    def __init__(
        self, name: str, layout: QLayout, act: Callable[[], object], look: str = "pressable"
    ) -> None:
        super().__init__()
        self._act = act
        self.setObjectName(look)
        self.setAccessibleName(name)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.rect().contains(
            event.position().toPoint()
        ):
            self._act()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._act()
        else:
            super().keyPressEvent(event)


class Fold(QWidget):
    """A heading whose content is built only when someone opens it."""

    def __init__(self, title: str, build: Callable[[], QLayout]) -> None:
        super().__init__()
        self._build = build
        self._content: QWidget | None = None
        self._arrow = Icon("chevron-right", size=14)
        heading = row(self._arrow, caption(title), STRETCH, gap=4, margins=(0, 3, 0, 3))
        self._layout = column(Pressable(title, heading, self.toggle), gap=6)
        self.setLayout(self._layout)

    def toggle(self) -> None:
        opening = self._content is None or self._content.isHidden()
        if self._content is None:
            self._content = panel(self._build())
            self._layout.addWidget(self._content)
        self._content.setVisible(opening)
        self._arrow.show_icon("chevron-down" if opening else "chevron-right")


def bind(
    widget: QWidget, keys: str, act: Callable[[], object], name: str = "", *, repeat: bool = False
) -> None:
    """While focus is inside `widget`. Holding a key down decides nothing twice.

    A `name` lists it in the command palette and the shortcut sheet, and then `keys` may be empty.
    """
    shortcut = QShortcut(QKeySequence(keys), widget, autoRepeat=repeat)
    shortcut.setObjectName(name)
    shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    shortcut.activated.connect(act)


def keyed(
    widget: QWidget, text: str, key: str, act: Callable[[], object], look: str = ""
) -> Button:
    """A button whose key works while focus is inside `widget`."""
    bind(widget, key, act, text)
    return Button(text, act, key, look)
