"""A bar of shares, and a line through the months."""

from collections.abc import Sequence
from math import ceil, floor

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QLinearGradient, QPainter, QPainterPath, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.dates import Moment, Precision
from engine.practice.figures import Rate, Tally, percent
from ui.window.kit import theme
from ui.window.kit.theme import Type

_ALIGN = Qt.AlignmentFlag
# The least range of an axis, so that a wobble of a point does not look like a cliff.
_LEAST_RANGE = 20


class Bar(QWidget):
    """Each part is a count and the name of its color."""

    def __init__(self, *parts: tuple[int, str], whole: int = 0) -> None:
        super().__init__()
        self._parts, self._whole = parts, whole or sum(count for count, _ in parts)
        self.setFixedHeight(6)

    def paintEvent(self, event: QPaintEvent) -> None:
        outline, left = QPainterPath(), 0.0
        outline.addRoundedRect(QRectF(self.rect()), 3, 3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            painter.fillRect(self.rect(), theme.color("line"))
            for count, color in self._parts if self._whole else ():
                width = self.width() * count / self._whole
                painter.fillRect(QRectF(left, 0, width, self.height()), theme.color(color))
                left += width


def shares(tally: Tally) -> Bar:
    return Bar((tally.met, "accent"), (tally.missed, "edge"), (tally.unknown, "urgent"))


class Trend(QWidget):
    """A month with nobody known breaks the line. Without `axes` it is a sparkline."""

    def __init__(self, rate: Rate, *, axes: bool = False) -> None:
        super().__init__()
        self._axes = axes
        self._names = [*(str(Moment.on(day, Precision.MONTH)) for day in rate.trend), "Now"]
        self._shares = [each.share for each in (*rate.trend.values(), rate.now)]
        told = zip(self._names, map(percent, self._shares), strict=True)
        self.setAccessibleName(f"Trend: {', '.join(map(' '.join, told))}")
        self.setFixedHeight(150 if axes else 34)

    def paintEvent(self, event: QPaintEvent) -> None:
        known = [100 * each for each in self._shares if each is not None]
        if len(self._shares) < 2 or not known:
            return
        low, high = _limits(known)
        box = QRectF(self.rect()).adjusted(*((44, 10, -20, -26) if self._axes else (3, 4, -4, -3)))
        step = box.width() / (len(self._shares) - 1)
        runs: list[list[QPointF]] = [[]]
        for number, share in enumerate(self._shares):
            if share is None:
                runs.append([])
            else:
                rise = box.height() * (100 * share - low) / (high - low)
                runs[-1].append(QPointF(box.left() + number * step, box.bottom() - rise))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._axes:
                self._draw_axes(painter, box, low, high, step)
            for run in filter(None, runs):
                _draw_run(painter, run, box, dots=run if self._axes else run[-1:])

    def _draw_axes(self, painter: QPainter, box: QRectF, low: int, high: int, step: float) -> None:
        painter.setFont(theme.font(Type.SMALL, figures=True))
        for value in (low, (low + high) / 2, high):
            y = box.bottom() - box.height() * (value - low) / (high - low)
            painter.setPen(theme.color("line"))
            painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
            painter.setPen(theme.color("muted"))
            painter.drawText(QRectF(0, y - 8, 36, 16), _ALIGN.AlignRight, f"{value:g}%")
        for number, name in enumerate(self._names):
            under = QRectF(box.left() + (number - 0.5) * step, box.bottom() + 8, step, 16)
            painter.drawText(under, _ALIGN.AlignHCenter, name[:3])


def _limits(values: Sequence[float]) -> tuple[int, int]:
    spare = max(0, _LEAST_RANGE - (max(values) - min(values))) / 2
    low, high = floor((min(values) - spare) / 10) * 10, ceil((max(values) + spare) / 10) * 10
    return max(0, min(low, 100 - _LEAST_RANGE)), min(100, max(high, _LEAST_RANGE))


def _draw_run(painter: QPainter, run: list[QPointF], box: QRectF, dots: list[QPointF]) -> None:
    wash = QLinearGradient(box.topLeft(), box.bottomLeft())
    wash.setColorAt(0, theme.color("accent", 0.2))
    wash.setColorAt(1, theme.color("accent", 0))
    feet = [QPointF(each.x(), box.bottom()) for each in (run[-1], run[0])]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(wash)
    painter.drawPolygon(QPolygonF([*run, *feet]))
    painter.setPen(QPen(theme.color("accent"), 1.6, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline(QPolygonF(run))
    painter.setBrush(theme.color("accent"))
    for each in dots:
        painter.drawEllipse(each, 1.8, 1.8)
