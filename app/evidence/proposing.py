"""Facts that a patient's documents hold and their chart lacks, for a clinician to settle."""

from msgspec import Struct
from msgspec.structs import replace

from app.cards import reviewing
from app.care import noting
from app.errors import Refused
from app.evidence import indexing
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.assess import Assessment
from engine.cards.outcomes import DecisionCandidate
from engine.extraction.documents import Document
from engine.extraction.mentions import Kind
from engine.extraction.proposals import Proposal, proposals, settles
from store.care import proposals as stored
from store.care.proposals import Verdict


class Extraction(Struct, frozen=True):
    """Those that bear on the patient's card come first."""

    proposed: list[Proposal]
    unresolved: list[Proposal]
    dismissed: list[Proposal]
    # How many documents were read whole, and the others, without their text.
    covered: int
    unread: list[Document]


def extraction(workspace: Workspace, patient: str) -> Extraction:
    workspace.viewed("their documents", patient)
    while (found := so_far(workspace, patient)) is None:
        indexing.shelved(workspace, patient)
    return found


def so_far(workspace: Workspace, patient: str, now: Assessment | None = None) -> Extraction | None:
    """None until the patient's latest documents have been read. It never writes or waits."""
    with workspace.reading() as db:
        if (shelf := indexing.current_shelf(workspace, patient)) is None:
            return None
        now = now or reviewing.assessment(workspace, patient)[1]
        found = proposals(stored.mentions(db, patient), shelf.documents, now.snapshot, shelf.stamp)
        latest = {each.proposal.key: each for each in stored.verdicts(db, patient)}
        standing = {entry.id for entry in noting.listed(workspace, patient)}
    dismissed = {key for key, verdict in latest.items() if verdict.dismissed}
    settled = dismissed | {key for key, verdict in latest.items() if verdict.entry in standing}
    waiting = [_placed(each, now) for each in found if each.key not in settled]
    waiting.sort(key=lambda each: not each.bears_on)
    return Extraction(
        [each for each in waiting if not each.doubt],
        [each for each in waiting if each.doubt],
        [each for each in found if each.key in dismissed],
        sum(not each.unread for each in shelf.documents),
        [replace(each, text="") for each in shelf.documents if each.unread],
    )


def _placed(proposal: Proposal, now: Assessment) -> Proposal:
    if not isinstance(card := now.outcome, DecisionCandidate):
        return proposal
    headlines = (
        finding.headline
        for finding in (*card.findings, *card.also_due)
        if settles(proposal, [finding.part, *(key for s in finding.steps for key in s.targets)])
    )
    return replace(proposal, bears_on=tuple(headlines))


def accept(
    workspace: Workspace, patient: str, id: str, when: str | None = None, detail: str | None = None
) -> noting.Entry:
    """Confirms it as an entry, with the date or the result corrected if one is given."""
    workspace.require(Permission.APPROVE)
    indexing.shelved(workspace, patient)
    with workspace.writing() as db:
        proposal = _current(workspace, patient, id)
        if proposal.doubt and when is None and detail is None:
            raise Refused(f"{proposal.doubt}, so check it and give the date or the result")
        when = proposal.when.iso if when is None else when
        detail = proposal.detail if detail is None else detail.strip()
        match proposal.kind:
            case Kind.DONE | Kind.MEASURED:
                entry = noting.done_elsewhere(workspace, patient, proposal.what, when, detail)
            case Kind.INTOLERANCE:
                entry = noting.intolerance(workspace, patient, proposal.what, detail)
            case Kind.STOPPED:
                entry = noting.stopped(workspace, patient, proposal.what, when)
        stored.add(db, patient, Verdict(proposal, entry.by, entry.at, entry=entry.id))
        workspace.audit("accepted a fact from a document", patient, f"{entry.id} {proposal.source}")
    return entry


def dismiss(workspace: Workspace, patient: str, id: str, *, undo: bool = False) -> Proposal:
    """It stays gone, even when a later note repeats it."""
    workspace.require(Permission.APPROVE)
    indexing.shelved(workspace, patient)
    with workspace.writing() as db:
        proposal = _current(workspace, patient, id, dismissed=undo)
        stored.add(db, patient, Verdict(proposal, workspace.user, workspace.now(), not undo))
        did = "restored" if undo else "dismissed"
        workspace.audit(f"{did} a fact from a document", patient, proposal.source)
    return proposal


def _current(workspace: Workspace, patient: str, id: str, *, dismissed: bool = False) -> Proposal:
    """Works the proposal out again. Any change to the patient's records gives it another id."""
    if found := so_far(workspace, patient):
        for each in found.dismissed if dismissed else (*found.proposed, *found.unresolved):
            if each.id == id:
                return each
    raise Refused("That was settled already, or the document or chart has changed. Look again")
