"""Accepting, correcting or dismissing a fact that was found in a document."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app import evidence
from app.care import noting
from engine.extraction.mentions import Kind
from engine.extraction.proposals import Proposal
from engine.facts import Patient
from engine.terminology import LAB
from engine.views.printouts import naming
from ui.window.dialogs.base import Dialog
from ui.window.dialogs.source import open_source
from ui.window.documents.sheet import Sheet
from ui.window.kit.controls import field
from ui.window.kit.parts import caption, column, label, row
from ui.window.session import Deed, Session


class Verdicts:
    """For the patient whose card was on screen when the button was drawn."""

    def __init__(self, parent: QWidget, session: Session, patient: Patient) -> None:
        self.parent, self.session, self.patient = parent, session, patient
        self._whose = session.workspace, patient.id

    def open(self, proposal: Proposal) -> None:
        open_source(self.parent, self.session, self.patient.id, proposal.source, proposal.spans)

    def accept(self, proposal: Proposal) -> None:
        self.session.bridge.mutate(partial(evidence.accept, *self._whose, proposal.id), self.noted)

    def edit(self, proposal: Proposal) -> None:
        dialog = AcceptDialog(self, proposal)
        dialog.open()
        read = partial(evidence.cited, *self._whose, proposal.source, proposal.spans)
        self.session.bridge.query("source", read, dialog.show_cited)

    def noted(self, entry: noting.Entry) -> None:
        deed = Deed(
            "note", self.patient, entry.id, partial(noting.withdraw, *self._whose, entry.id)
        )
        self.session.say(f"Accepted for {self.patient.name}", deed)

    def dismiss(self, proposal: Proposal) -> None:
        dismiss = partial(evidence.dismiss, *self._whose, proposal.id)
        deed = Deed("dismissal", self.patient, proposal.id, partial(dismiss, undo=True))
        self.session.bridge.mutate(dismiss, lambda _: self.session.say("Dismissed", deed))

    def restore(self, proposal: Proposal) -> None:
        self.session.bridge.mutate(partial(evidence.dismiss, *self._whose, proposal.id, undo=True))


class AcceptDialog(Dialog):
    def __init__(self, verdicts: Verdicts, proposal: Proposal) -> None:
        super().__init__(verdicts.parent, proposal.subject, naming(verdicts.patient), 680)
        self._verdicts, self._id = verdicts, proposal.id
        self.sheet = Sheet()
        self.sheet.text.setMinimumHeight(min(260, verdicts.parent.window().height() - 380))
        self.when = field("When", proposal.when.iso, "2024-03-15, 2024-03 or 2024")
        self.detail = field(_detail(proposal), proposal.detail)
        asked = [self.when] * (proposal.kind is not Kind.INTOLERANCE)
        asked += [self.detail] * proposal.has_detail
        fields = row(
            *(column(caption(each.accessibleName()), each, gap=4) for each in asked), gap=12
        )
        doubt = label(f"{proposal.doubt}.", tone="urgent") if proposal.doubt else None
        self.lay_out(column(self.sheet, 4, doubt, fields), "Accept", self._save)
        asked[0].setFocus()
        asked[0].selectAll()

    def show_cited(self, cited: evidence.Cited | None) -> None:
        if self.is_open and cited:
            self.sheet.show_document(cited.document, cited.spans)

    def _save(self) -> None:
        session, patient = self._verdicts.session, self._verdicts.patient
        edits = self.when.text(), self.detail.text()
        save = partial(evidence.accept, session.workspace, patient.id, self._id, *edits)
        self.submit(session.bridge, save, self._verdicts.noted)


def _detail(proposal: Proposal) -> str:
    if proposal.kind is Kind.MEASURED:
        return f"Result ({LAB[proposal.what].unit})"
    return "Reaction" if proposal.kind is Kind.INTOLERANCE else "Result"
