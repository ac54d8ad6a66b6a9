"""How documents, and the facts proposed from them, are put into words."""

from collections.abc import Sequence

from app.evidence import Document, Extraction, Found
from engine.extraction.mentions import Kind
from engine.extraction.proposals import Proposal
from engine.text import count

_SUGGESTS = {
    Kind.DONE: "This note suggests it was done",
    Kind.MEASURED: "This note gives a result",
    Kind.INTOLERANCE: "This note suggests an intolerance",
    Kind.STOPPED: "This note suggests it was stopped",
}
SUPERSEDED = "This document has since been changed or withdrawn. These are the words accepted."
LOOKED_FOR = (
    "Praxis looks for screening tests, vaccines, a few procedures, ejection fraction, A1c, LDL, "
    "intolerances and stopped drugs. It can miss them."
)


def suggests(proposal: Proposal) -> str:
    return _SUGGESTS[proposal.kind]


def origin(proposal: Proposal) -> str:
    return f"{proposal.title}, {proposal.written}"


def state(document: Document) -> str:
    if not document.unread:
        return ""
    return f"{'Partly read' if document.text else 'Not read'}. {document.unread}."


def coverage(found: Extraction) -> str:
    return _covered(found.covered, len(found.unread))


def searched(documents: Sequence[Document]) -> str:
    unread = sum(bool(each.unread) for each in documents)
    return _covered(len(documents) - unread, unread)


def how(found: Found) -> str:
    if found.passages and not found.has_words:
        return "No passage has these words; these are the closest in meaning"
    outcome = "Searched" if found.passages else "Found nothing"
    return f"{outcome} by words {'and meaning' if found.by_meaning else 'alone'}"


def _covered(whole: int, unread: int) -> str:
    if not unread:
        return f"{count(whole, 'document')} read" if whole else "No notes, reports or messages"
    return f"{whole} of {count(whole + unread, 'document')} read in full"
