"""Labels, buttons and layouts. Every label is plain text, whatever a record put in it."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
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
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ui.window.kit import icons, theme
from ui.window.kit.icons import Badge, Icon
from ui.window.kit.theme import Tone, Type

Margins = int | tuple[int, int, int, int]
# In a layout, STRETCH takes up the spare room, a number is a gap, and None is left out.
Item = QWidget | QLayout | int | None
STRETCH = -1


def label(text: str = "", kind: Type = Type.BODY, tone: Tone = "text", wrap: bool = True) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setFont(theme.font(kind))
    if tone != "text":
        made.setProperty("tone", tone)
    if wrap:
        made.setWordWrap(True)
        made.setMinimumWidth(1)  # One long word must not widen the window.
    return made


def caption(text: str) -> QLabel:
    return label(text.upper(), Type.CAPTION, "muted", wrap=False)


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


def column(*items: Item, gap: int = 8, margins: Margins = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, gap, margins)
    return layout


def row(*items: Item, gap: int = 8, margins: Margins = 0, top: bool = False) -> QHBoxLayout:
    """Text and nested layouts share the width. `top` aligns the rest with their first line."""
    layout = QHBoxLayout()
    _fill(layout, items, gap, margins)
    shares = STRETCH not in items
    for index, item in enumerate(each for each in items if each is not None):
        if isinstance(item, QLayout) or (isinstance(item, QLabel) and item.wordWrap()):
            layout.setStretch(index, shares)
        elif top and isinstance(item, QWidget):
            layout.setAlignment(item, Qt.AlignmentFlag.AlignTop)
    return layout


def _fill(layout: QBoxLayout, items: tuple[Item, ...], gap: int, margins: Margins) -> None:
    layout.setSpacing(gap)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        append(layout, item)


def append(layout: QBoxLayout, item: Item) -> None:
    if isinstance(item, QWidget):
        layout.addWidget(item)
    elif isinstance(item, QLayout):
        layout.addLayout(item)
    elif item == STRETCH:
        layout.addStretch(1)
    elif item is not None:
        layout.addSpacing(item)


def panel(layout: QLayout, look: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(look)
    frame.setLayout(layout)
    return frame


def divider(*, upright: bool = False) -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    (line.setFixedWidth if upright else line.setFixedHeight)(1)
    return line


def badge(state: Badge) -> QFrame:
    word = label(state.word, Type.STRONG, state.tone, wrap=False)
    return panel(row(Icon(state.icon, state.tone), word, gap=6))


def bullet(icon: str, tone: Tone, *lines: Item) -> QHBoxLayout:
    return row(Icon(icon, tone, 15, drop=1), column(*lines, gap=2), gap=10, top=True)


def section(title: str, *items: Item, gap: int = 6) -> QLayout | None:
    """Nothing at all if there is nothing to put in it."""
    present = [item for item in items if item is not None]
    return column(caption(title), column(*present, gap=gap), gap=6) if present else None


def empty_state(icon: str, title: str, advice: str, *actions: Item) -> QFrame:
    words = [label(title, Type.HEADLINE), label(advice, tone="muted")]
    for each in words:
        each.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    picture = row(STRETCH, Icon(icon, "muted", 36), STRETCH)
    buttons = row(STRETCH, *actions, STRETCH)
    return panel(column(STRETCH, picture, 4, *words, 8, buttons, STRETCH, margins=48))


class Scroller(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._holder = column(gap=0)
        self._content: QWidget | None = None
        self.setWidget(panel(self._holder))

    def show_content(self, content: QWidget, *, in_place: bool = False) -> None:
        """`in_place` keeps the scroll position, for a newer copy of the same thing."""
        bar = self.verticalScrollBar()
        position = bar.value() if in_place else 0
        # Later, not now: the old content may be in the middle of handling the click that led here.
        # It keeps its parent until then, because a widget that moves is styled all over again.
        if self._content:
            if self._content.isAncestorOf(self.window().focusWidget() or self):
                self._hand_back_focus()
            self._content.hide()
            self._content.deleteLater()
        self._content = content
        self._holder.addWidget(content)
        content.show()
        if position:  # The bar has no range until the new content has been measured.
            self.measure()
        bar.setValue(position)

    def _hand_back_focus(self) -> None:
        """Qt would pass it to whatever is next, which may be outside the page and its keys."""
        holder = self.parentWidget()
        while holder and not holder.focusProxy() and holder.focusPolicy() is Qt.FocusPolicy.NoFocus:
            holder = holder.parentWidget()
        if holder:
            holder.setFocus()

    def measure(self) -> None:
        """Makes room for the content now, rather than a paint or two later."""
        QApplication.sendEvent(self, QEvent(QEvent.Type.LayoutRequest))

    def turn_page(self, direction: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + direction * (bar.pageStep() - 60))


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
