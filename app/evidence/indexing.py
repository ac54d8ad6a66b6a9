"""Keep each patient's documents read and embedded, a little at a time and never during import."""

from hashlib import sha256

from app.errors import Refused
from app.workspace import Workspace
from engine.extraction.documents import Document, distinct_passages
from engine.extraction.extractor import extract
from engine.facts import Document as Note
from engine.facts import Message, Report
from engine.inference import Embedder
from engine.terminology.catalogue import data_version
from store.care import passages, proposals
from store.care.passages import Shelf
from store.intake import charts, records
from sync import documents

# Raise it when documents would now be read differently, and every one is read again.
_VERSION = "1"
# Few enough that a message waiting to be triaged is not kept from the model for long.
_BATCH = 16


def version(workspace: Workspace) -> str:
    """What is found depends on the terminology, and on any day that the workspace is pinned to."""
    return f"{_VERSION} {data_version()} {workspace.pinned}"


def current_shelf(workspace: Workspace, patient: str) -> Shelf | None:
    """The patient's documents, unless their records have changed since they were read."""
    with workspace.reading() as db:
        stamp, shelf = passages.stamp(db, patient, version(workspace)), passages.shelf(db, patient)
    if stamp is None:
        raise Refused("There is no such patient in this workspace")
    return shelf if shelf and shelf.stamp == stamp else None


def shelved(workspace: Workspace, patient: str) -> Shelf:
    """The patient's documents, read now if need be. No lock is held while files are parsed."""
    while (shelf := current_shelf(workspace, patient)) is None:
        stamp, found = read_documents(workspace, patient)
        pieces, mentions = distinct_passages(found), extract(found)
        with workspace.writing() as db:
            if stamp == passages.stamp(db, patient, version(workspace)):
                passages.shelve(db, patient, stamp, found, pieces)
                proposals.save_mentions(db, patient, mentions)
    return shelf


def read_documents(
    workspace: Workspace, patient: str, only: str = ""
) -> tuple[str, list[Document]]:
    """From the records as they now stand, with the stamp that those have."""
    with workspace.reading() as db:
        stamp, earlier = (
            passages.stamp(db, patient, version(workspace)),
            passages.shelf(db, patient),
        )
        (state,) = charts.states(db, patient)
        until = workspace.as_of if workspace.pinned else None
        facts = {
            fact.source: fact
            for fact in charts.load(db, state.state_version).facts
            if isinstance(fact, Note | Report | Message) and only in ("", fact.source)
            if not until or until.includes(fact.when)
        }
        contents = records.contents(db, charts.names_of(db, patient), facts)
    known = {each.revision: each for each in earlier.documents} if earlier else {}
    found = []
    for source, fact in facts.items():
        revision = sha256(f"{_VERSION} {source} ".encode() + contents[source]).hexdigest()[:16]
        document = known.get(revision) or Document(
            source, revision, fact.when, _title(fact), *documents.read(contents[source])
        )
        if document.text or document.unread:
            found.append(document)
    return str(stamp), found


def _title(fact: Note | Report | Message) -> str:
    if isinstance(fact, Message):
        return f"Message {'from' if fact.from_patient else 'to'} the patient"
    return fact.what.name[:120] or ("Report" if isinstance(fact, Report) else "Note")


def embed_some(workspace: Workspace, patient: str, embedder: Embedder) -> bool:
    """Says whether there was anything left to embed. Raises `ModelFailed`."""
    with workspace.reading() as db:
        shelf = current_shelf(workspace, patient)
        waiting = passages.unembedded(db, shelf, embedder.id, _BATCH) if shelf else {}
    if shelf and waiting:
        vectors = embedder.embed([passage.text for passage in waiting.values()])
        with workspace.writing() as db:
            if shelf.stamp == passages.stamp(db, patient, version(workspace)):
                passages.save_vectors(db, embedder.id, zip(waiting, vectors, strict=True))
    return bool(waiting)
