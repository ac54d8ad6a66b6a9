"""The score's five bars."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from engine.cards.ranking import Score
from ui.window.kit import theme
from ui.window.kit.theme import Type

_GAP = 16


class ScoreBars(QWidget):
    def __init__(self, score: Score) -> None:
        super().__init__()
        self._factors = score.factors
        self.setFixedHeight(46)
        parts = (f"{each.name} {each.points:.0f} of {each.most:g}" for each in score.factors)
        self.setAccessibleName(f"Score {score.total}: {', '.join(parts)}")

    def paintEvent(self, event: QPaintEvent) -> None:
        width = (self.width() + _GAP) / len(self._factors) - _GAP
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(Type.SMALL, figures=True))
            for position, factor in enumerate(self._factors):
                left = position * (width + _GAP)
                painter.setPen(theme.color("text"))
                painter.drawText(QRectF(left, 0, width + _GAP, 16), factor.name)
                painter.setPen(theme.color("muted"))
                painter.drawText(
                    QRectF(left, 30, width, 16), f"{factor.points:.0f} of {factor.most:g}"
                )
                painter.setPen(Qt.PenStyle.NoPen)
                for tone, share in (("line", 1), ("accent", factor.points / (factor.most or 1))):
                    painter.setBrush(theme.color(tone))
                    painter.drawRoundedRect(QRectF(left, 20, width * share, 6), 3, 3)
