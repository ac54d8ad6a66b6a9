"""What is behind a citation: a document as text, or a record in words and as it came."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app import evidence
from app.care.patients import SourceRecord, source_record
from app.evidence import Cited
from engine.extraction.documents import Span
from engine.text import count
from ui.window.dialogs.base import Dialog
from ui.window.documents.sheet import Sheet
from ui.window.kit import theme
from ui.window.kit.controls import Button
from ui.window.kit.parts import caption, column, label, row
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import documents as wording

_MOST_FACTS = 8
# An attachment can run to megabytes on one line, which would stall the text box.
_LONGEST_LINE, _MOST_LINES = 2000, 3000
_PLUMBING = {"resourceType", "id", "meta", "system", "extension", "div", "data", "reference"}


def open_source(
    parent: QWidget, session: Session, patient: str, source: str, spans: Sequence[Span] = ()
) -> None:
    """A note, report or message opens as text, with `spans` marked. Anything else, as fields."""

    def read() -> tuple[Cited | None, SourceRecord]:
        whose = session.workspace, patient
        return evidence.cited(*whose, source, spans), source_record(*whose, source)

    def show(found: tuple[Cited | None, SourceRecord]) -> None:
        cited, record = found
        (DocumentDialog(parent, cited, record) if cited else SourceDialog(parent, record)).open()

    session.bridge.query("source", read, show)


class DocumentDialog(Dialog):
    def __init__(self, parent: QWidget, cited: Cited, record: SourceRecord) -> None:
        is_accepted = record.source != cited.document.source
        accepted = f"Accepted as: {record.facts[-1][0]}" if is_accepted else ""
        super().__init__(parent, "Source document", accepted, 720)
        self.sheet = Sheet()
        self.sheet.text.setMinimumHeight(min(400, parent.window().height() - 300))
        caution = wording.SUPERSEDED if cited.superseded else ""
        self.sheet.show_document(cited.document, cited.spans, caution)

        def show_record() -> None:
            self.accept()
            SourceDialog(parent, record).open()

        self.lay_out(
            self.sheet, "", None, None if is_accepted else Button("Show the record", show_record)
        )


class SourceDialog(Dialog):
    def __init__(self, parent: QWidget, record: SourceRecord) -> None:
        came_as = f"Received as {record.format}  ·  " * bool(record.fields)
        kept = f"{came_as}{count(record.versions, 'version')} kept"
        super().__init__(parent, "Source record", kept, 680)
        self._record, self._is_original = record, False
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("The record")
        self.text.setMinimumHeight(min(300, parent.window().height() - 320))
        self.text.setTabStopDistance(170)
        self.switch = Button("Show as received", self._switch)
        read = [
            row(label(says, Type.STRONG), label(when, tone="muted", wrap=False))
            for says, when in record.facts[:_MOST_FACTS]
        ]
        body = column(caption("What Praxis read"), *read, 8, caption("The record"), self.text)
        self.lay_out(body, "", None, self.switch)
        self._show()

    def _switch(self) -> None:
        self._is_original = not self._is_original
        self.switch.setText("Show in words" if self._is_original else "Show as received")
        self._show()

    def _show(self) -> None:
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPixelSize(12)
        self.text.setFont(fixed if self._is_original else theme.font(Type.BODY))
        lines = self._record.content.split("\n") if self._is_original else _fields(self._record)
        shown = (line[:_LONGEST_LINE] + "…" * (len(line) > _LONGEST_LINE) for line in lines)
        self.text.setPlainText("\n".join(islice(shown, _MOST_LINES)))


def _fields(record: SourceRecord) -> Iterator[str]:
    if record.format != "FHIR":
        for name, text in record.fields:
            yield from f"{name}\t{text}".replace("\n", "\n\t").split("\n")
        return
    for name, value in json.loads(record.content).items():
        if name not in _PLUMBING and (words := _in_words(value)):
            yield f"{re.sub('(?=[A-Z])', ' ', name).capitalize()}\t{words}"


def _in_words(value: object) -> str:
    match value:
        case {"coding": list(codings), "text": str(text)} if codings:
            return text
        case {"display": str(display)}:
            return display
        case {"value": number, "unit": str(unit), **rest}:
            return f"{rest.get('comparator', '')}{number} {unit}"
        case dict():
            return _in_words([item for name, item in value.items() if name not in _PLUMBING])
        case list():
            return ", ".join(dict.fromkeys(filter(None, map(_in_words, value))))
        case _:
            return "" if value is None else str(value)
