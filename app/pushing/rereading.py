"""Find an approval's patient in the EHR, and bring their chart up to date."""

from typing import TYPE_CHECKING

from sqlite_utils import Database

from app import pulling
from app.cards import reviewing
from app.errors import Refused
from app.intake import admitting, charting
from app.workspace import Workspace
from engine.facts import Patient
from store.intake import charts, people

if TYPE_CHECKING:
    from sync.fhir.server import Server

STRANGER = "The EHR has no patient with this birth date and name or identifier"
_UNMATCHED = "Someone has said that the EHR's record is of another person. Review that match"


def address_of(workspace: Workspace, server: Server, patient: Patient) -> str | None:
    with workspace.reading() as db:
        records = people.records_of(db, people.lead_of(db, patient.id)) or [patient]
    return next(filter(None, map(server.address_of, records)), None)


def reread(workspace: Workspace, server: Server, patient: Patient) -> str | None:
    """Returns their address on the server, or None if it does not have them."""
    if not (address := address_of(workspace, server, patient)):
        return None
    pulling.pull_patient(workspace, theirs := address.partition("/")[2])
    with workspace.writing() as db:
        if not (workspace.synthetic or _is_one_chart(db, patient.id, theirs)):
            # The EHR knows them by another id, and identifier, name and birth date all agree.
            merge = {people.lead_of(db, patient.id): theirs}
            charting.rebuild(db, admitting.admit(workspace, (), merge))
            if not _is_one_chart(db, patient.id, theirs):
                raise Refused(_UNMATCHED)
            workspace.audit("matched a patient by identifier", theirs, patient.id)
            reviewing.refresh(workspace, people.lead_of(db, theirs))
        now = charts.patient(db, people.lead_of(db, patient.id)) or patient
    # The EHR may have merged them into another record.
    return address if now.id in (patient.id, theirs) else address_of(workspace, server, now)


def _is_one_chart(db: Database, id: str, other: str) -> bool:
    return people.lead_of(db, id) == people.lead_of(db, other)
