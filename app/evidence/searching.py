"""Search one patient's documents, by their words and, with an embedder, by their meaning."""

from contextlib import suppress

from msgspec import Struct

from app import models
from app.evidence import indexing
from app.workspace import Workspace
from engine.extraction.documents import PASSAGE_LENGTH, Document, Passage
from engine.extraction.searching import fused, search_terms
from engine.inference import Embedder, ModelFailed, Vector
from store.care import passages

_DEPTH = 30
# Something is always nearest. Below this it is not an answer.
LEAST_LIKENESS = 0.25


class Found(Struct, frozen=True):
    passages: list[Passage]
    # All that were searched, oldest first, with those that could not be read.
    documents: tuple[Document, ...]
    by_meaning: bool = False
    # Whether any passage has one of the words. If not, those given are only close in meaning.
    has_words: bool = False
    # False only without `wait`, while the patient's latest documents have yet to be read.
    ready: bool = True


def search(workspace: Workspace, patient: str, query: str, limit: int = 10) -> list[Passage]:
    """The best passages first. A patient who has not been indexed yet is indexed now."""
    return find(workspace, patient, query, limit).passages


def find(
    workspace: Workspace, patient: str, query: str, limit: int = 10, *, wait: bool = True
) -> Found:
    """Without `wait` it indexes nothing, and goes by words until every passage is embedded."""
    workspace.viewed("their documents", patient)
    embedder, words, depth = models.serving().embedder, search_terms(query), max(limit, _DEPTH)
    if wait:
        indexing.shelved(workspace, patient)
    elif indexing.current_shelf(workspace, patient) is None:
        return Found([], (), ready=False)
    meaning = None
    if embedder and words:
        with suppress(ModelFailed):
            meaning = _meaning(workspace, patient, query, embedder, wait)
    with workspace.reading() as db:
        shelf = passages.shelf(db, patient)
        assert shelf
        rankings = [passages.with_words(db, shelf, words, depth)]
        if embedder and meaning:
            near = passages.nearest(db, shelf, embedder.id, meaning, LEAST_LIKENESS, depth)
            rankings.append(near)
        best = passages.passages(db, shelf, fused(*rankings)[:limit])
    return Found([*best.values()], shelf.documents, bool(meaning), bool(rankings[0]))


def _meaning(
    workspace: Workspace, patient: str, query: str, embedder: Embedder, wait: bool
) -> Vector | None:
    while wait and indexing.embed_some(workspace, patient, embedder):
        pass
    with workspace.reading() as db:
        shelf = passages.shelf(db, patient)
        if not shelf or passages.unembedded(db, shelf, embedder.id, 1):
            return None
    return embedder.embed([query[:PASSAGE_LENGTH]])[0]
