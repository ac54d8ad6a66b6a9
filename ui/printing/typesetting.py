"""Paragraphs and table rows, set as lines of type. Lengths are the same on every device."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QPainter, QTextLayout, QTextOption

from engine.views.printouts import Block, Cell, Style, Table, Text

# Fonts have whole sizes, so the unit is small: a quarter of a point.
POINT = 4
INCH = 72 * POINT

_INK, _GRAY, _RED, _BLUE, _FAINT = "#18212F", "#4A5568", "#A81826", "#23409F", "#C5CCD8"
# Size in points, whether it is bold, and color.
_LOOKS = {
    Style.BODY: (9, False, _INK),
    Style.STRONG: (9, True, _INK),
    Style.ALERT: (9, False, _RED),
    Style.SMALL: (7.75, False, _GRAY),
    Style.HEADING: (9.5, True, _BLUE),
}
_GUTTER, _PADDING = 9 * POINT, 4 * POINT
# These would reorder or hide the text around them.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Mark(NamedTuple):
    """One line of a paragraph or, with no paragraph, a rule across the page."""

    x: float
    y: float
    width: float
    height: float
    color: str = _FAINT
    paragraph: QTextLayout | None = None
    line: int = 0

    def moved(self, right: float, down: float) -> Self:
        return self._replace(x=self.x + right, y=self.y + down)

    def paint(self, painter: QPainter) -> None:
        if self.paragraph:
            painter.setPen(QColor(self.color))
            self.paragraph.lineAt(self.line).draw(painter, QPointF(self.x, self.y))
        else:
            painter.fillRect(QRectF(self.x, self.y, self.width, self.height), QColor(self.color))


class Strip(NamedTuple):
    """What stays together on a page, if any page can hold it."""

    marks: Sequence[Mark]
    space_above: float = 0
    keep_with_next: bool = False
    # The table's headings, to repeat if this begins a page.
    headings: Sequence[Mark] = ()


def bottom(marks: Sequence[Mark]) -> float:
    return max((each.y + each.height for each in marks), default=0)


def moved(marks: Sequence[Mark], right: float, down: float) -> list[Mark]:
    return [each.moved(right, down) for each in marks]


def rule(width: float, y: float) -> Mark:
    return Mark(0, y, width, POINT / 2)


def paragraph(text: Text, width: float, scale: float = 1) -> list[Mark]:
    if text.marker:
        indent = 12 * POINT * scale
        rest = paragraph(Text(text.words, text.style, text.lead), width - indent, scale)
        return [*paragraph(Text(text.marker, text.style), width, scale), *moved(rest, indent, 0)]
    points, is_bold, color = _LOOKS[text.style]
    layout = _layout(text, _font(round(points * POINT * scale), is_bold))
    marks: list[Mark] = []
    y = 0.0
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        height = line.height() * 1.12
        marks.append(Mark(0, y, line.naturalTextWidth(), height, color, layout, len(marks)))
        y += height
    layout.endLayout()
    return marks


def stack(texts: Sequence[Text], width: float, scale: float = 1, gap: float = 0) -> list[Mark]:
    marks: list[Mark] = []
    for text in texts:
        marks += moved(paragraph(text, width, scale), 0, bottom(marks) + gap if marks else 0)
    return marks


def strips(block: Block, width: float, scale: float) -> Iterator[Strip]:
    if isinstance(block, Table):
        yield from _table(block, width, scale)
    elif block.style is Style.HEADING:
        yield Strip(paragraph(block, width, scale), 10 * POINT * scale, keep_with_next=True)
    else:
        yield Strip(paragraph(block, width, scale), (2 if block.marker else 4) * POINT * scale**3)


def _table(table: Table, width: float, scale: float) -> Iterator[Strip]:
    share = (width + _GUTTER) / sum(table.columns.values())

    def row(cells: Sequence[Cell]) -> list[Mark]:
        marks, x = [], 0.0
        for cell, weight in zip(cells, table.columns.values(), strict=True):
            texts = [Text(cell)] if isinstance(cell, str) else cell
            marks += moved(stack(texts, weight * share - _GUTTER, scale, POINT), x, _PADDING)
            x += weight * share
        return [*marks, rule(width, bottom(marks) + _PADDING)]

    headings = []
    if table.has_headings:
        headings = row([[Text("", Style.SMALL, lead=name)] for name in table.columns])
        yield Strip(headings, 2 * POINT, keep_with_next=True)
    yield from (Strip(row(cells), headings=headings) for cells in table.rows)


def _font(size: int, is_bold: bool) -> QFont:
    font = QFont(["Inter", "Segoe UI", "Helvetica Neue", "Arial", "DejaVu Sans"])
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # So that the PDF can be searched for "fibrillation".
    font.setPixelSize(size)
    font.setBold(is_bold)
    return font


def _layout(text: Text, font: QFont) -> QTextLayout:
    words = " ".join(filter(None, [text.lead, text.words]))
    layout = QTextLayout(_CONTROL.sub(" ", words).replace("\n", "\u2028"), font)
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setUseDesignMetrics(True)
    layout.setTextOption(option)
    lead = QTextLayout.FormatRange()
    lead.start, lead.length = 0, len(text.lead.encode("utf-16-le")) // 2
    lead.format.setFontWeight(QFont.Weight.Bold)
    layout.setFormats([lead])
    return layout
