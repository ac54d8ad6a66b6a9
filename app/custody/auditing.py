"""Reading the audit log, and accounting for one patient's record."""

from datetime import date
from typing import NamedTuple

from msgspec import Struct

from app import exporting
from app.custody.audit_kinds import Kind, fit_for, kind_of
from app.workspace import Workspace
from engine.access import Permission
from store.custody import audit
from store.custody.audit import Entry
from store.intake import charts

__all__ = ["Entry", "Kind"]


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


def spreadsheet(workspace: Workspace, wanted: Filter) -> bytes:
    """Oldest first, with each entry's seal, so that a copy kept elsewhere can vouch for the log."""
    rows = (
        (e.number, e.at, e.actor, e.action, name, e.patient, e.detail, e.seal)
        for e, _, name in reversed(lines(workspace, wanted))
    )
    header = ("Entry", "Time", "Person", "Action", "Patient", "Patient id", "Detail", "Seal")
    return exporting.spreadsheet(header, rows)
