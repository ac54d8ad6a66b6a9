"""A trend: the values, the reference range, the patient's own baseline, and drug changes."""

from collections.abc import Callable
from datetime import date
from math import ceil, floor, log10

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from engine.dates import Moment, Precision, spell
from engine.text import sentence
from engine.views.plots import Mark, Plot, Point
from ui.window.kit import theme
from ui.window.kit.theme import Tone, Type

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_CENTER = Qt.AlignmentFlag.AlignCenter


class TrendPlot(QWidget):
    """Pointing at a value names it, and clicking it opens its record."""

    def __init__(self, plot: Plot, tone: Tone, open_source: Callable[[str], object]) -> None:
        super().__init__(mouseTracking=True)
        self._plot, self._tone, self._open_source = plot, tone, open_source
        self._pointed: Point | None = None
        values = [point.value for point in plot.points]
        # Enough of the reference range to show which side of it the values are on.
        low, high = plot.normal or (min(values), max(values))
        nearest = [min(max(value, low), high) for value in values]
        self._ticks = _ticks(min(*values, *nearest), max(*values, *nearest))
        days = [point.day for point in plot.points] + [mark.day for mark in plot.marks]
        self._first, self._last = min(days), max(days)
        self.setFixedHeight(164)
        recent = "; ".join(f"{each.label} on {spell(each.day)}" for each in plot.points[-5:])
        self.setAccessibleName(f"Trend of {plot.name}: {recent}")

    @property
    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(36, 40, -40, -20)

    def _x(self, day: date) -> float:
        share = (day - self._first).days / max(1, (self._last - self._first).days)
        return self._area.left() + 8 + share * (self._area.width() - 16)

    def _y(self, value: float) -> float:
        low, high = self._ticks[0], self._ticks[-1]
        share = (min(max(value, low), high) - low) / (high - low)
        return self._area.bottom() - share * self._area.height()

    def _at(self, point: Point) -> QPointF:
        return QPointF(self._x(point.day), self._y(point.value))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw_title(painter)
            self._draw_axes(painter)
            self._draw_marks(painter)
            self._draw_values(painter)

    def _draw_title(self, painter: QPainter) -> None:
        plot, line = self._plot, QRectF(0, 0, self.width(), 18)
        name = sentence(plot.name)
        _text(painter, line, _LEFT, name, "text", Type.STRONG)
        line.setLeft(painter.fontMetrics().horizontalAdvance(name) + 8)
        notes = [
            plot.unit,
            f"baseline {plot.baseline.label}" if plot.baseline else "",
            f"range {plot.normal[0]:.4g}–{plot.normal[1]:.4g}" if plot.normal else "",
        ]
        if self._pointed:
            notes = [f"{self._pointed.label} {plot.unit} on {spell(self._pointed.day)}"]
        fitting = QFontMetrics(theme.font(Type.SMALL)).elidedText(
            "  ·  ".join(filter(None, notes)), Qt.TextElideMode.ElideRight, int(line.width())
        )
        _text(painter, line, _LEFT, fitting, "muted", Type.SMALL)

    def _draw_axes(self, painter: QPainter) -> None:
        area, plot = self._area, self._plot
        if plot.normal:
            top, bottom = self._y(plot.normal[1]), self._y(plot.normal[0])
            painter.fillRect(
                QRectF(area.left(), top, area.width(), bottom - top), theme.color("good", 0.1)
            )
        for tick in self._ticks:
            self._across(painter, tick, QPen(theme.color("line"), 1))
            box = QRectF(0, self._y(tick) - 8, area.left() - 6, 16)
            _text(painter, box, _RIGHT, f"{tick:g}", "muted", Type.SMALL)
        if plot.baseline:
            dashed = QPen(theme.color("muted"), 1, Qt.PenStyle.DashLine)
            self._across(painter, plot.baseline.value, dashed)
        span = self._last - self._first
        steps = max(1, min(4, span.days, int(area.width() // 150)))
        precision = Precision.MONTH if span.days > 150 else Precision.DAY
        for day in (self._first + span * step / steps for step in range(steps + 1)):
            box = QRectF(self._x(day) - 45, area.bottom() + 4, 90, 16)
            _text(painter, box, _CENTER, str(Moment.on(day, precision)), "muted", Type.SMALL)

    def _across(self, painter: QPainter, value: float, pen: QPen) -> None:
        painter.setPen(pen)
        y = self._y(value)
        painter.drawLine(QPointF(self._area.left(), y), QPointF(self._area.right(), y))

    def _draw_marks(self, painter: QPainter) -> None:
        """Names as many as fit, those behind the finding first and then the newest."""
        painter.setFont(theme.font(Type.SMALL))
        named: list[QRectF] = []
        for mark in sorted(self._plot.marks, key=lambda m: (m.cited, m.day), reverse=True):
            box = self._label_box(painter, mark)
            if any(box.adjusted(-10, 0, 10, 0).intersects(other) for other in named):
                continue
            named.append(box)
            tone, x = "accent" if mark.cited else "muted", self._x(mark.day)
            painter.setPen(QPen(theme.color(tone, 0.6), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, box.top() + 3), QPointF(x, self._area.bottom()))
            _text(painter, box, _CENTER, f"{mark.drug} {mark.move}", tone, Type.SMALL)

    def _label_box(self, painter: QPainter, mark: Mark) -> QRectF:
        width = painter.fontMetrics().horizontalAdvance(f"{mark.drug} {mark.move}") + 10
        x = self._x(mark.day)
        return QRectF(x - width if x > width else x, self._area.top() - 18, width, 16)

    def _draw_values(self, painter: QPainter) -> None:
        plot = self._plot
        painter.setPen(QPen(theme.color("text", 0.75), 1.5))
        painter.drawPolyline([self._at(point) for point in plot.points])
        painter.setPen(QPen(theme.color("surface"), 1.5))
        for point in plot.points:
            flagged = point == plot.flagged
            radius = 5.5 if flagged or point == self._pointed else 3.5
            painter.setBrush(theme.color(self._tone if flagged else "text"))
            painter.drawEllipse(self._at(point), radius, radius)
        spot = self._at(plot.flagged)
        box = QRectF(spot.x() + 9, spot.y() - 9, 60, 18)
        _text(painter, box, _LEFT, plot.flagged.label, self._tone, Type.STRONG)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        def distance(point: Point) -> float:
            return (self._at(point) - event.position()).manhattanLength()

        nearest = min(self._plot.points, key=distance)
        self._pointed = nearest if distance(nearest) < 18 else None
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if self._pointed else Qt.CursorShape.ArrowCursor
        )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self._pointed:
            self._open_source(self._pointed.source)


def _text(
    painter: QPainter, box: QRectF, align: Qt.AlignmentFlag, text: str, tone: str, kind: Type
) -> None:
    painter.setFont(theme.font(kind, figures=align == _RIGHT))
    painter.setPen(theme.color(tone))
    painter.drawText(box, align, text)


def _ticks(low: float, high: float) -> list[float]:
    """Three to five round numbers that span the values with room, so that a steady one looks it."""
    room = max((high - low) * 0.08, abs(high) * 0.03) or 1
    low, high = max(0, low - room), high + room
    magnitude = 10 ** floor(log10((high - low) / 3))
    step = next(s * magnitude for s in (1, 2, 5, 10) if s * magnitude >= (high - low) / 3.5)
    return [round(n * step, 6) for n in range(floor(low / step), ceil(high / step) + 1)]
