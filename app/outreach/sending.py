"""Carry out an approved list. Each chart is read once more before anything leaves."""

from datetime import timedelta

from app.errors import Refused
from app.outreach import checking
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.writes import Delivery
from engine.outreach.eligibility import Channel
from engine.outreach.gaps import GAPS
from engine.outreach.mailing import Mailing
from store.cards import outbox
from store.care import outreach
from store.care.outreach import Stored

__all__ = [
    "Stored",
    "cancel",
    "find",
    "history",
    "is_current",
    "mailing",
    "note_issued",
    "why_not_now",
]

# The quiet time runs from the approval, so its letters must not go out long after.
_LASTS = timedelta(14)
_WAITING = (Delivery.QUEUED, Delivery.REJECTED)


def history(workspace: Workspace) -> list[Stored]:
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        return outreach.batches(db)


def is_current(workspace: Workspace, stored: Stored) -> bool:
    return workspace.now() - stored.batch.at <= _LASTS


def mailing(workspace: Workspace, id: int, progress: Progress = quietly) -> Mailing:
    """The letters or the call list, without anyone who may no longer be contacted."""
    workspace.require(Permission.COORDINATE)
    with workspace.reading() as db:
        stored = find(workspace, id)
        batch, gap = stored.batch, GAPS[stored.batch.gap]
        if batch.channel is Channel.PORTAL:
            raise Refused("Portal messages are sent from the outbox")
        if not is_current(workspace, stored):
            raise Refused(f"That list was approved over {_LASTS.days} days ago. Make a new one")
        checking.require_fresh_data(workspace)
        patients = outreach.contacts(db, id)
        checked = checking.check(workspace, gap, batch.channel, patients, id, progress)
        kept = tuple(each for each in checked if not each.barred)
        dropped = tuple(each for each in checked if each.barred)
        if not kept:
            raise Refused("Nobody on that list can be contacted now")
    words = batch.letterhead, batch.paragraphs
    return Mailing(gap, batch.channel, *words, workspace.now().date(), kept, dropped)


def note_issued(workspace: Workspace, id: int, made: Mailing) -> None:
    """It has been printed or saved. Anyone dropped the first time was never contacted."""
    with workspace.writing() as db:
        stored = find(workspace, id)
        if not stored.contacts:
            raise Refused("That list has been canceled")
        if not stored.is_issued:
            outreach.withdraw(db, id, (each.patient.id for each in made.dropped))
            outreach.mark_issued(db, id)


def why_not_now(workspace: Workspace, write: str, patient: str) -> str:
    """Why an item in the outbox, if it is outreach, must no longer be sent."""
    id = outreach.batch_of(workspace.db, write)
    if id is None:
        return ""
    gap = GAPS[find(workspace, id).batch.gap]
    checked = checking.check(workspace, gap, Channel.PORTAL, [patient], id)
    return next((each.barred.why for each in checked if each.barred), "")


def cancel(workspace: Workspace, id: int) -> int:
    """Takes back whatever has not left, and says how many contacts that was."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        if find(workspace, id).is_issued:
            raise Refused("That list has been printed or saved, so its patients count as contacted")
        unsent = [
            patient
            for patient, write in outreach.contacts(db, id).items()
            if not write
            or outbox.move(db, write, _WAITING, Delivery.CANCELLED, "Outreach canceled")
        ]
        if not unsent:
            raise Refused("Nothing on that list is still waiting")
        outreach.withdraw(db, id, unsent)
        for patient in unsent:
            workspace.audit("canceled outreach", patient, f"list {id}")
    return len(unsent)


def find(workspace: Workspace, id: int) -> Stored:
    with workspace.reading() as db:
        found = outreach.batches(db, id)
    if not found:
        raise Refused(f"There is no outreach list {id}")
    return found[0]
