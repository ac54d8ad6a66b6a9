"""Labels and layouts. Every label is plain text, whatever a record put in it."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ui.window.kit import theme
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
            if isinstance(item, QLabel) and item.font().pixelSize() == Type.SMALL.value[0]:
                item.setContentsMargins(0, 1, 0, 0)  # Onto the baseline of the body text.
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
