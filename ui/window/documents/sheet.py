"""A document as plain text, with the cited words marked."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from app.evidence import Document
from engine.extraction.documents import Span
from ui.window.kit import theme
from ui.window.kit.parts import bullet, column, label, panel, row
from ui.window.kit.theme import Type
from ui.wording import documents as wording


class _Text(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        self.setAccessibleName("The document")
        self.setFont(theme.font(Type.BODY))
        self.document().setDocumentMargin(10)

    def mark(self, text: str, spans: Sequence[Span]) -> None:
        self.setPlainText(text)
        marks = []
        for span in spans:
            # Qt counts in UTF-16, where an emoji is two.
            start, end = (len(text[:offset].encode("utf-16-le")) // 2 for offset in span)
            cursor = QTextCursor(self.document())
            cursor.setPosition(start)
            self.setTextCursor(cursor)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            mark = QTextEdit.ExtraSelection()
            mark.cursor = cursor
            mark.format.setBackground(theme.color("marked"))
            marks.append(mark)
        self.setExtraSelections(marks)
        self.centerCursor()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """It has no size until it is shown, and so nothing to center the passage in."""
        super().resizeEvent(event)
        self.centerCursor()


class Sheet(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text = _Text()
        self._title = label(kind=Type.STRONG)
        self._date = label(tone="muted", wrap=False)
        self._why = label()
        warning = column(bullet("file-x", "urgent", self._why), margins=(12, 9, 12, 9))
        self._unread = panel(warning, "caution")
        self.setLayout(column(row(self._title, self._date), self._unread, self.text))

    def show_document(self, document: Document, spans: Sequence[Span], caution: str = "") -> None:
        self._title.setText(document.title)
        self._date.setText(str(document.date))
        self._why.setText(caution or wording.state(document))
        self._unread.setVisible(bool(self._why.text()))
        self.text.setPlaceholderText("" if document.text else "Open this one in the EHR.")
        self.text.mark(document.text, spans)

    @property
    def marked(self) -> list[str]:
        cursors = (each.cursor for each in self.text.extraSelections())
        return [each.selectedText().replace("\u2029", "\n") for each in cursors]
