"""One patient's documents, to page through or search."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from app import evidence
from app.evidence import Document, Passage
from engine.facts import Patient
from engine.views.printouts import naming
from ui.window.dialogs.base import Dialog
from ui.window.documents.sheet import Sheet
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import column, empty_state, label, panel, row
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import documents as wording

_MOST_PASSAGES = 20


def _look(item: Document | Passage) -> Look:
    title = f"{item.date}  ·  {item.title}" if item.date else item.title
    if isinstance(item, Passage):
        return Look((item.source, item.span), title, item.text)
    word = "Partly read" if item.text else "Not read"
    badge = Badge(word, "file-x", "urgent") if item.unread else None
    return Look(item.source, title, item.text or item.unread, badge)


class DocumentsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, patient: Patient) -> None:
        super().__init__(
            parent, "Documents", naming(patient), min(1080, parent.window().width() - 60)
        )
        self._session, self._patient = session, patient.id
        self._documents: dict[str, Document] = {}
        self.list: RowList[Document | Passage] = RowList("Documents", _look, lines=2)
        self.box = SearchBox("Search notes, reports and messages", self.list, self._search)
        self.sheet, self._status = Sheet(), label(kind=Type.SMALL, tone="muted", wrap=False)
        self._waiting = empty_state("hourglass", "Reading the documents", "This takes a moment.")
        self._nothing = empty_state("search-x", "Nothing found", "Try another word for it.")
        self._none = empty_state(
            "files", "No documents", "None came from the EHR for this patient."
        )
        self._right = QStackedWidget()
        for each in (self._waiting, self.sheet, self._nothing, self._none):
            self._right.addWidget(each)
        self._right.setMinimumHeight(min(480, parent.window().height() - 220))
        left = panel(column(self.box, self.list))
        left.setFixedWidth(400)
        self.lay_out(row(left, column(self._right), gap=16), "", None, self._status)
        self.list.chosen.connect(self._show_chosen)
        session.librarian.advanced.connect(self._refresh)
        session.librarian.attend(patient.id, at_once=True)
        self.box.setFocus()
        self._search()

    def _refresh(self, patient: str) -> None:
        self._search(top=False)

    def _search(self, top: bool = True) -> None:
        query = self.box.text().strip()
        find = partial(evidence.find, self._session.workspace, self._patient, wait=False)
        show = partial(self._show, query, top)
        self._session.bridge.query("documents", partial(find, query, _MOST_PASSAGES), show)

    def _show(self, query: str, top: bool, found: evidence.Found) -> None:
        if not self.is_open:
            return
        if not found.ready:
            self._session.librarian.attend(self._patient, at_once=True)
            return
        self._documents = {each.source: each for each in found.documents}
        self.list.show_items(found.passages if query else found.documents[::-1], top=top)
        said = [wording.searched(found.documents), query and wording.how(found)]
        self._status.setText("  ·  ".join(filter(None, said)))
        empty = self._nothing if found.documents else self._none
        self._right.setCurrentWidget(self.sheet if self.list.items else empty)

    def _show_chosen(self) -> None:
        if item := self.list.current:
            spans = [item.span] if isinstance(item, Passage) else []
            self.sheet.show_document(self._documents[item.source], spans)
