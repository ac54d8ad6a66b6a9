"""The inbox: list, add, mark and correct patients' messages, and have the models read them."""

from typing import Literal

from app import models
from app.cards import reviewing
from app.errors import Refused
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine import entries
from engine.access import Permission
from engine.dates import Moment
from engine.facts import Concept, Message
from engine.findings.verdicts import Tier
from engine.inference import ModelFailed
from engine.triage.notes import Correction, Mark, Note, message_id
from engine.triage.suspicion import Screener
from store.care import entries as entered
from store.care import messages
from store.care.messages import Item
from store.intake import charts
from sync.values import parse_moment

__all__ = ["Item", "add", "correct", "find", "listed", "mark", "screen"]

Origin = Literal["pasted", "call"]
_ORIGINS = {"pasted": "Pasted in", "call": "Typed from a call"}


def listed(workspace: Workspace, *, waiting: bool = True) -> list[Item]:
    workspace.viewed("the messages")
    with workspace.reading() as db:
        return messages.items(db, waiting=waiting)


def find(workspace: Workspace, id: str) -> Item:
    with workspace.reading() as db:
        if found := messages.item(db, id):
            return found
    raise Refused("The inbox has no such message. It may have been amended since it was listed")


def add(workspace: Workspace, patient: str, text: str, origin: Origin) -> Item:
    """It is an entry in the chart, so the rules and the agents read it like any other."""
    workspace.require(Permission.COORDINATE)
    if not text.strip():
        raise Refused("The message has no text")
    with workspace.writing() as db:
        if charts.patient(db, patient) is None:
            raise Refused("There is no such patient in this workspace")
        number, now, pinned = entered.next_id(db), workspace.now(), workspace.pinned
        when = Moment.on(pinned) if pinned else parse_moment(now.isoformat(timespec="seconds"))
        how = Concept((), (_ORIGINS[origin],))
        message = Message(f"{entries.PREFIX}{number}", when, how, text.strip(), from_patient=True)
        entered.add(db, patient, entered.Entry(number, workspace.user, now, (message,)))
        workspace.audit("added a message", patient, str(number))
        reviewing.refresh(workspace, patient)
        if added := messages.item(db, message_id(patient, message)):
            return added
        raise Refused("This patient is recorded as having died, so no message can be added")


def mark(workspace: Workspace, id: str, *, read: bool = True) -> Item:
    """An emergency's card stays until it is decided, or the message is corrected."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing():
        if read and not may_clear(workspace, find(workspace, id)):
            raise Refused("Only a clinician may mark a flagged message read")
        note = Mark(id, workspace.user, workspace.now(), read)
        return _note(workspace, note, f"marked a message {'read' if read else 'unread'}")


def may_clear(workspace: Workspace, item: Item) -> bool:
    is_flagged = item.triaged.urgency >= Tier.URGENT
    return workspace.may(Permission.APPROVE if is_flagged else Permission.COORDINATE)


def correct(workspace: Workspace, id: str, urgency: Tier | None, why: str = "") -> Item:
    """With no urgency, takes an earlier correction back."""
    workspace.require(Permission.APPROVE)
    with workspace.writing():
        before = find(workspace, id).triaged.urgency
        if urgency is not None and urgency < before >= Tier.URGENT and not why.strip():
            raise Refused(f"Say why this is not {before}")
        note = Correction(id, workspace.user, workspace.now(), urgency, why.strip())
        return _note(workspace, note, "corrected a message's urgency")


def _note(workspace: Workspace, note: Note, action: str) -> Item:
    with workspace.writing() as db:
        before = find(workspace, note.message)
        messages.add_note(db, before.patient.id, note)
        workspace.audit(action, before.patient.id, note.message)
        reviewing.refresh(workspace, before.patient.id)
        return messages.item(db, note.message) or before


def screen(workspace: Workspace, progress: Progress = quietly) -> int:
    """Has the models read each waiting message that they have not, newest first, and counts them.

    Each is saved as it is read. If a model fails, the rest wait for the next time.
    """
    models.adopt_shipped(progress)
    screener = Screener.of(models.serving())
    if screener is None:
        return 0
    due = [each for each in listed(workspace) if each.triaged.triage.models != screener.models]
    due.sort(key=lambda each: each.triaged.message.when.instant, reverse=True)
    for done, each in enumerate(due):
        progress("Reading messages", done / len(due))
        try:
            opinion = screener.opinion(each.triaged.id, each.triaged.message.text)
        except ModelFailed:
            return done
        with workspace.writing() as db:
            messages.add_note(db, each.patient.id, opinion)
            reviewing.refresh(workspace, each.patient.id)
    return len(due)
