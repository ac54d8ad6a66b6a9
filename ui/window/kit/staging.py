"""Long content, built a little at a time so that the first screenful is painted at once."""

from collections.abc import Iterable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QFrame, QLayout

from ui.window.kit.parts import STRETCH, Item, Scroller, append, column

# Beyond this, parts wait until someone scrolls toward them.
_SCREENS_AHEAD = 10


class Staged(QFrame):
    """A column for `scroller`. Each of `parts` is asked for only when its turn comes."""

    def __init__(
        self,
        scroller: Scroller,
        parts: Iterable[Item],
        gap: int,
        margins: tuple[int, int, int, int],
        *,
        in_place: bool = False,
    ) -> None:
        super().__init__(scroller.widget())
        self._scroller, self._parts, self._gap = scroller, filter(None, parts), gap
        self._sides, self._height = margins[0] + margins[2], 0
        self._sheets = column(STRETCH, gap=gap, margins=margins)
        self.setLayout(self._sheets)
        self.is_painted = self._is_whole = False
        self._next_turn = QTimer(self, singleShot=True)
        self._next_turn.timeout.connect(self._go_on)
        self._build(self._scrolled * in_place + scroller.viewport().height())
        scroller.show_content(self, in_place=in_place)

    @property
    def is_building(self) -> bool:
        return self._next_turn.isActive()

    @property
    def _scrolled(self) -> int:
        return self._scroller.verticalScrollBar().value()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.is_painted = True
        if not self._is_whole:
            self._next_turn.start()

    def _go_on(self) -> None:
        screen = self._scroller.viewport().height()
        if self.isVisible() and self._height < self._scrolled + _SCREENS_AHEAD * screen:
            self._build(screen // 2)  # A key that is pressed meanwhile must wait.
            self._scroller.measure()
            if not self._is_whole:
                self._next_turn.start()

    def _build(self, wanted: int) -> None:
        """On a sheet that is not yet shown, so that the rest is not laid out after each part."""
        sheet, layout = QFrame(self), column(gap=self._gap)
        sheet.setLayout(layout)
        width, height = self._scroller.viewport().width() - self._sides, 0
        for part in self._parts:
            append(layout, part)
            if (height := _height_of(layout, width)) > wanted:
                break
        else:
            self._is_whole = True
        if layout.count():
            self._height += height
            self._sheets.insertWidget(self._sheets.count() - 1, sheet)
            sheet.show()


def _height_of(layout: QLayout, width: int) -> int:
    wraps = layout.hasHeightForWidth()
    return layout.heightForWidth(width) if wraps else layout.sizeHint().height()
