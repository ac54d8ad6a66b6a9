"""Reading the audit log, and accounting for one patient's record."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from app import exporting
from app.workspace import Workspace
from engine.access import Permission
from store.custody import audit
from store.custody.audit import Entry
from store.intake import charts

__all__ = ["Entry"]


class Kind(StrEnum):
    VIEWS = "views"
    DECISIONS = "decisions"
    EXPORTS = "exports"
    SETTINGS = "settings"
    SIGN_INS = "sign-ins"
    PEOPLE = "people"
    BACKUPS = "backups"
    OTHER = "other"


# An action is of the first kind that has words from it.
_WORDS = {
    Kind.EXPORTS: ("exported", "printed", "copied", "sending"),
    Kind.VIEWS: ("viewed", "agent read"),
    Kind.SIGN_INS: ("signed in", "sign in", "emergency access", "locked the window"),
    Kind.PEOPLE: ("a person", "passphrase", "recovery key", "their name", "the workspace"),
    Kind.BACKUPS: ("backup", "back up"),
    Kind.SETTINGS: (
        *("changed", "policy", "mapped", "mapping", "connected", "kill switch", "pinned"),
        *("registered", "revoked", "loaded", "watch", "sharing", "model server"),
    ),
    Kind.DECISIONS: (
        *("approved", "rejected", "snoozed", "decision", "accepted", "a fact", "an entry"),
        *("corrected", "closed", "handed", "settled"),
    ),
}


class Filter(Struct, frozen=True):
    kind: Kind | None = None
    person: str | None = None
    patient: str | None = None
    since: date | None = None
    until: date | None = None


class Line(NamedTuple):
    entry: Entry
    kind: Kind
    patient_name: str


def kind_of(action: str) -> Kind:
    found = (kind for kind, words in _WORDS.items() if any(each in action for each in words))
    return next(found, Kind.OTHER)


def lines(workspace: Workspace, wanted: Filter, limit: int | None = None) -> list[Line]:
    """Newest first."""
    workspace.require(Permission.AUDIT)
    if wanted.patient or workspace.may(Permission.CHARTS):
        workspace.viewed("the audit log", wanted.patient or "")
    workspace.catch_up()
    with workspace.reading() as db:
        found = audit.select(
            db,
            actions=wanted.kind and [a for a in audit.actions(db) if kind_of(a) is wanted.kind],
            actor=wanted.person,
            patient=wanted.patient,
            since=wanted.since,
            until=wanted.until,
            limit=limit,
        )
        entries = [fit_for(workspace, each) for each in found]
        named = {id: charts.patient(db, id) for id in {e.patient for e in entries} if id}
    names = {id: patient.name if patient else id for id, patient in named.items()}
    return [Line(each, kind_of(each.action), names.get(each.patient, "")) for each in entries]


def people(workspace: Workspace) -> list[str]:
    workspace.require(Permission.AUDIT)
    with workspace.reading() as db:
        return audit.actors(db)


def fit_for(workspace: Workspace, entry: Entry) -> Entry:
    """Without charts, one sees who did what and when, and nothing that could name a patient."""
    if workspace.may(Permission.CHARTS):
        return entry
    harmless = kind_of(entry.action) in (Kind.PEOPLE, Kind.BACKUPS) and not entry.patient
    harmless |= entry.action in ("signed in", "changed the idle lock")
    return replace(entry, patient="", detail=entry.detail if harmless else "")


def spreadsheet(workspace: Workspace, wanted: Filter) -> bytes:
    """Oldest first, with each entry's seal, so that a copy kept elsewhere can vouch for the log."""
    rows = (
        (e.number, e.at, e.actor, e.action, name, e.patient, e.detail, e.seal)
        for e, _, name in reversed(lines(workspace, wanted))
    )
    header = ("Entry", "Time", "Person", "Action", "Patient", "Patient id", "Detail", "Seal")
    return exporting.spreadsheet(header, rows)
