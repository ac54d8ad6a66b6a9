"""Open the document behind a citation, at the words that were cited."""

from collections.abc import Sequence

from msgspec import Struct

from app.evidence import indexing
from app.workspace import Workspace
from engine.entries import PREFIX
from engine.extraction.documents import Document, Span
from engine.extraction.proposals import Proposal
from store.care import proposals


class Cited(Struct, frozen=True):
    document: Document
    spans: tuple[Span, ...] = ()
    # It has changed or been withdrawn since, so this holds only the words that were accepted.
    superseded: bool = False


def cited(
    workspace: Workspace, patient: str, source: str, spans: Sequence[Span] = ()
) -> Cited | None:
    """None for a record that is not prose. An accepted entry leads to its quotation."""
    workspace.viewed("their documents", patient)
    if source.startswith(PREFIX):
        with workspace.reading() as db:
            verdicts = proposals.verdicts(db, patient)
        accepted = next((each for each in verdicts if source == f"{PREFIX}{each.entry}"), None)
        return _quoted(workspace, patient, accepted.proposal) if accepted else None
    document = _document(workspace, patient, source)
    return Cited(document, tuple(spans)) if document else None


def _quoted(workspace: Workspace, patient: str, proposal: Proposal) -> Cited:
    document = _document(workspace, patient, proposal.source)
    if document and document.quote(proposal.spans) == proposal.quote:
        return Cited(document, proposal.spans)
    kept = Document(proposal.source, "", proposal.written, proposal.title, proposal.quote)
    return Cited(kept, ((0, len(proposal.quote)),), superseded=True)


def _document(workspace: Workspace, patient: str, source: str) -> Document | None:
    shelf = indexing.current_shelf(workspace, patient)
    held = shelf.documents if shelf else indexing.read_documents(workspace, patient, source)[1]
    return next((each for each in held if each.source == source), None)
