"""Approvals that a person carries to the EHR: as text, on paper, or in a Bundle."""

from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from app import ehr, exporting
from app.errors import Refused
from app.pushing import rechecking, rereading
from app.pushing.settling import named
from app.workspace import Workspace
from engine.access import Permission
from engine.cards import chart_notes
from engine.cards.writes import UNSENT, Delivery, Route
from engine.facts import Patient
from engine.views.printouts import Printout
from store.cards import outbox
from store.cards.outbox import Item
from sync.errors import Unanswered
from sync.fhir.envelopes import transaction

_FILED_LATE = "The chart changed after this was approved, so ask a clinician to look at it again"


class Sheet(NamedTuple):
    patient: Patient
    text: str
    # Why it could not be checked against the EHR, if it could not.
    caveat: str = ""

    @property
    def printout(self) -> Printout:
        return chart_notes.printout(self.text, self.patient)


def take_to_file(workspace: Workspace, id: str) -> Sheet:
    """What is unsent of this item's approval. Praxis will now not send it, lest it go in twice."""
    workspace.require(Permission.COORDINATE)
    caveat = _reread(workspace, id)
    with workspace.writing() as db:
        unsent = _unsent(workspace, id)
        first = unsent[0]
        # A person is the way round a stopped EHR connection, but not round any other stop.
        if why := rechecking.switches(workspace, first.patient.id, through="")(unsent):
            raise Refused(why)
        if rechecking.still_stands(workspace, first):
            outbox.stop(db, unsent, Delivery.TO_FILE, caveat)
            workspace.audit("exported an approval to file", first.patient.id, first.approval)
            writes, day = [each.write for each in unsent], first.approved_at.date()
            return Sheet(first.patient, chart_notes.as_text(writes, first.patient, day), caveat)
        why = named(db, first.write.id).detail
    raise Refused(why)  # Only now, so that its return is kept.


def filed(workspace: Workspace, id: str) -> str:
    """A person's word that they put all that was unsent of this item's approval in the EHR.

    What has been done is recorded whatever has changed since, so this returns a warning instead.
    """
    workspace.require(Permission.COORDINATE)
    warning = _reread(workspace, id)
    with workspace.writing() as db:
        first, *_ = unsent = _unsent(workspace, id)
        if rechecking.has_changed(workspace, first):
            warning = _FILED_LATE
        detail = ". ".join(filter(None, (f"Filed by {workspace.user}", warning)))
        outbox.stop(db, unsent, Delivery.FILED, detail)
        workspace.audit("filed an approval by hand", first.patient.id, first.approval)
    return warning


def _reread(workspace: Workspace, id: str) -> str:
    """Says why not, if it cannot. That stops nothing, as paper is the way round an outage."""
    with workspace.reading():
        unsent = _unsent(workspace, id)
    if not ehr.address(workspace) or (patient := unsent[0].patient).synthetic:
        return ""
    from sync.fhir.server import Server  # HTTP takes a while to load.

    try:
        if not (why := rechecking.switches(workspace, patient.id, "ehr")(unsent)):
            with ehr.client(workspace) as client:
                is_found = rereading.reread(workspace, Server(client), patient)
            why = "" if is_found else rereading.STRANGER
    except (Unanswered, Refused) as error:
        why = str(error)
    return why and f"It was not checked against the EHR's latest records. {why}"


def _unsent(workspace: Workspace, id: str) -> list[Item]:
    whole = outbox.of_approval(workspace.db, named(workspace.db, id).approval)
    if not (unsent := [each for each in whole if can_be_filed(each)]):
        raise Refused("Nothing of that approval is waiting to be filed")
    return unsent


def can_be_filed(item: Item) -> bool:
    return item.state in UNSENT and item.write.route is not Route.STATUS


def export(workspace: Workspace, path: Path) -> list[Item]:
    """Saves what is queued as one transaction Bundle, and returns where each item now stands.

    Overtaken approvals are returned instead. If that is all of them, no file is made.
    """
    workspace.require(Permission.COORDINATE)
    if path.exists():
        raise Refused(
            f"{path} exists, and may hold approvals that were never filed; choose another"
        )
    with workspace.sending(), workspace.writing() as db:
        queued = outbox.in_state(db, Delivery.QUEUED)
        if not queued:
            raise Refused("There is nothing to export")
        approvals = [list(group) for _, group in groupby(queued, lambda item: item.approval)]
        stops = [rechecking.switches(workspace, a[0].patient.id, through="")(a) for a in approvals]
        if all(stops):
            raise Refused(stops[0])
        leaving: list[Item] = []
        for approval, stop in zip(approvals, stops, strict=True):
            # One that is returned can take a later reply with it.
            is_queued = named(db, approval[0].write.id).state is Delivery.QUEUED
            if is_queued and not stop and rechecking.still_stands(workspace, approval[0]):
                leaving += approval
        if leaving:
            outbox.stop(db, leaving, Delivery.EXPORTED, path.name)
            bundle = transaction((each.write, each.patient) for each in leaving)
            exporting.save(workspace, path, bundle, "an approval", (e.patient.id for e in leaving))
        return [named(db, each.write.id) for each in queued]
