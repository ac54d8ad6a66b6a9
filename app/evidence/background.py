"""Work through the panel's documents in short turns, starting with whoever matters most."""

from time import monotonic

from msgspec import Struct

from app import models
from app.evidence import indexing
from app.workspace import Workspace
from engine.cards.ranking import Worklist
from engine.inference import Embedder, ModelFailed
from store.cards import outcomes
from store.care import passages

_SECONDS_A_TURN = 0.15


class Turn(Struct, frozen=True):
    # Those whose documents can now be searched, or searched better.
    advanced: set[str]
    more: bool
    # Whom it did not reach, in order, and whether their documents have at least been read.
    left: dict[str, bool] = {}


def take_turn(
    workspace: Workspace, first: str | None = None, left: dict[str, bool] | None = None
) -> Turn:
    """`first` is the patient on screen. Everyone else is read before anyone else is embedded.

    With what the last turn `left`, it does not go through the whole panel to see who is waiting.
    """
    embedder = models.serving().embedder
    left = dict(left or _backlog(workspace, embedder))
    ends, advanced = monotonic() + _SECONDS_A_TURN, set[str]()
    waiting = bool(left)
    for patient in [first] if first in left else [*left]:
        if not left[patient]:
            indexing.shelved(workspace, patient)
        elif embedder:
            try:
                if not _embed(workspace, patient, embedder, ends):
                    break
            except ModelFailed:
                return Turn(advanced, more=False)
        advanced.add(patient)
        # The patient on screen is embedded next, and the others when all have been read.
        if left.pop(patient) is False and embedder and patient == first:
            left[patient] = True
        if monotonic() > ends:
            break
    return Turn(advanced, waiting, left)


def _backlog(workspace: Workspace, embedder: Embedder | None) -> dict[str, bool]:
    with workspace.reading() as db:
        backlog = passages.backlog(db, indexing.version(workspace), embedder.id if embedder else "")
        places = {
            patient.id: (worklist, -card.tier, -card.score)
            for worklist in (Worklist if backlog else ())
            for patient, card in outcomes.cards(db, worklist)
        }
    ordered = sorted(backlog, key=lambda id: (backlog[id], id not in places, places.get(id)))
    return {id: backlog[id] for id in ordered}


def _embed(workspace: Workspace, patient: str, embedder: Embedder, ends: float) -> bool:
    """Says whether it finished in time."""
    while indexing.embed_some(workspace, patient, embedder):
        if monotonic() > ends:
            return False
    with workspace.writing() as db:
        shelf = indexing.current_shelf(workspace, patient)
        if shelf and not passages.unembedded(db, shelf, embedder.id, 1):
            passages.note_embedded(db, shelf, embedder.id)
    return True
