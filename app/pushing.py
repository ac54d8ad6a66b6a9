"""Deliver approvals to the EHR. Nothing is resent blindly: what may have arrived is looked for."""

import os
from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from app import deciding, ehr, reviewing
from app.errors import Refused
from app.progress import Progress, quietly
from app.runtime import cases, controls
from app.workspace import Workspace
from engine.agents.switches import Use
from engine.agents.tools import EXECUTION
from engine.writes import Delivery
from store import decisions, outbox
from store.outbox import Item
from sync.fhir.drafts import synthetic_address, transaction

if TYPE_CHECKING:
    from sync.connection import Connection
    from sync.fhir.server import Server

__all__ = ["Item", "export", "items", "push", "settle"]


def items(workspace: Workspace, limit: int = 500) -> list[Item]:
    with workspace.reading() as db:
        return outbox.recent(db, limit)


def push(
    workspace: Workspace, progress: Progress = quietly, older_than: timedelta = timedelta()
) -> list[Item]:
    """Tries everything that is queued or in doubt, and returns where each of those now stands."""
    with workspace.sending():
        connection = ehr.connection(workspace)
        if connection is None:
            raise Refused("No EHR is connected. Connect one, or export the approvals as a Bundle")
        with workspace.reading() as db:
            doubtful = outbox.in_state(db, Delivery.UNKNOWN)
            queued = outbox.in_state(db, Delivery.QUEUED)
        if older_than:
            queued = [item for item in queued if workspace.now() - item.approved_at >= older_than]
        if doubtful or queued:
            _visit(workspace, connection, doubtful, queued, progress)
        return _as_they_stand(workspace, [*doubtful, *queued])


def _visit(
    workspace: Workspace,
    connection: Connection,
    doubtful: Sequence[Item],
    queued: Sequence[Item],
    progress: Progress,
) -> None:
    """A question that the server will not answer holds up only the approval that it is about."""
    from sync.fhir.server import Unanswered, Unreachable, connect  # HTTP takes a while to load.

    with connect(connection) as server:
        for item in doubtful:
            try:
                _look_for(workspace, server, item)
            except Unreachable:
                break
            except Unanswered:
                continue
        approvals = _by_decision(queued)
        for done, approval in enumerate(approvals):
            progress("Sending approvals", done / len(approvals))
            try:
                if approval[0].patient.synthetic and not connection.test_server:
                    why = "A synthetic patient is sent only to a server connected as a test server"
                    _move_all(workspace, approval, Delivery.REJECTED, why)
                elif why := _why_stopped(workspace, approval):
                    _move_all(workspace, approval, Delivery.QUEUED, why)
                elif _still_holds(workspace, approval):
                    _deliver(workspace, server, approval)
            except Unreachable as error:
                waiting = [item for each in approvals[done:] for item in each]
                _move_all(workspace, waiting, Delivery.QUEUED, str(error))
                return
            except Unanswered as error:
                _move_all(workspace, approval, Delivery.QUEUED, str(error))


def _as_they_stand(workspace: Workspace, earlier: Sequence[Item]) -> list[Item]:
    with workspace.reading() as db:
        return [now for item in earlier if (now := outbox.get(db, item.write.id))]


def _by_decision(queued: Sequence[Item]) -> list[list[Item]]:
    return [list(group) for _, group in groupby(queued, lambda item: item.decision)]


def _look_for(workspace: Workspace, server: Server, item: Item) -> None:
    # An empty search proves nothing: the server may be slow to index, or drop identifiers.
    if address := server.find(item.write):
        with workspace.writing() as db:
            if outbox.move(db, item.write.id, [Delivery.UNKNOWN], Delivery.CONFIRMED, address):
                workspace.audit("found in the EHR", item.patient.id, item.write.id)


def _why_stopped(workspace: Workspace, items: Sequence[Item], through: str = "ehr") -> str:
    """An approval waits whole if a kill switch stops any of it."""
    if not controls.switches(workspace):
        return ""
    among = cases.cohorts(reviewing.assessment(workspace, items[0].patient.id)[1].snapshot)
    uses = (Use(among, tool=EXECUTION[i.write.resource_type], integration=through) for i in items)
    return next(filter(None, (controls.why_stopped(workspace, use) for use in uses)), "")


def _still_holds(workspace: Workspace, approval: Sequence[Item]) -> bool:
    """An approval that newer facts have overtaken goes back to the clinician instead."""
    with workspace.writing() as db:
        id = approval[0].decision
        if not any(item.state is Delivery.QUEUED for item in outbox.of_decision(db, id)):
            return False
        decision = decisions.get(db, id)
        keys = [ruling.key for ruling in decision.rulings]
        if deciding.is_overtaken(workspace, decision.patient, keys, decision.inputs):
            deciding.withdraw(workspace, id, "Not sent: the chart changed after it was approved")
            return False
        return True


def _deliver(workspace: Workspace, server: Server, approval: Sequence[Item]) -> None:
    from sync.fhir.server import Unreachable

    patient = approval[0].patient
    address = server.address_of(patient)
    if address is None:
        why = "The EHR has no patient with this birth date and name or identifier"
        _move_all(workspace, approval, Delivery.REJECTED, why)
        return
    for item in approval:
        if why := _why_stopped(workspace, [item]):
            _move_all(workspace, approval, Delivery.QUEUED, why)
            return
        id, payload = item.write.id, transaction([item.write], {patient.source: address})
        # Committed first, so that a crash from here on leaves it in doubt rather than queued.
        with workspace.writing() as db:
            if not outbox.move(db, id, [Delivery.QUEUED], Delivery.SENDING, sent=payload):
                continue
            workspace.audit("began sending", patient.id, f"{id} to {server.base}")
        state, detail = server.send(payload)
        with workspace.writing() as db:
            outbox.move(db, id, [Delivery.SENDING], state, detail)
            workspace.audit("finished sending", patient.id, f"{id}: {state}")
        if state is Delivery.QUEUED:
            raise Unreachable(detail)


def _move_all(workspace: Workspace, queued: Sequence[Item], state: Delivery, why: str) -> None:
    with workspace.writing() as db:
        for item in queued:
            outbox.move(db, item.write.id, [Delivery.QUEUED], state, why)


def settle(workspace: Workspace, id: str, *, arrived: bool) -> None:
    """A person's word on a failed or doubtful write: it is in the EHR, or it should go again."""
    with workspace.writing() as db:
        item = outbox.get(db, id)
        if item is None or not (item.state.needs_a_person or item.state is Delivery.EXPORTED):
            raise Refused("Only a failed, unknown or exported item can be settled")
        if arrived:
            state, why = Delivery.CONFIRMED, f"Seen by {workspace.user}"
        elif decisions.is_undone(db, item.decision):
            state, why = Delivery.CANCELLED, "It never arrived, and its approval was withdrawn"
        else:
            state, why = Delivery.QUEUED, ""
        outbox.move(db, id, [item.state], state, why)
        workspace.audit("settled a write", item.patient.id, f"{id}: {state}")


def export(workspace: Workspace, path: Path) -> list[Item]:
    """Saves what is queued as one transaction Bundle, and returns where each item now stands.

    Overtaken approvals are cancelled instead. If that is all of them, no file is made.
    """
    if path.exists():
        raise Refused(
            f"{path} exists, and may hold approvals that were never filed; choose another"
        )
    with workspace.sending(), workspace.writing() as db:
        queued = outbox.in_state(db, Delivery.QUEUED)
        if not queued:
            raise Refused("There is nothing to export")
        # A file is the way round a stopped EHR connection, but not round any other stop.
        stops = [(each, _why_stopped(workspace, each, through="")) for each in _by_decision(queued)]
        if all(why for _, why in stops):
            raise Refused(stops[0][1])
        holding = [each for each, why in stops if not why and _still_holds(workspace, each)]
        for approval in holding:
            _move_all(workspace, approval, Delivery.EXPORTED, path.name)
            workspace.audit("exported an approval", approval[0].patient.id, path.name)
        if holding:
            _save(path, [item for approval in holding for item in approval])
        return _as_they_stand(workspace, queued)


def _save(path: Path, exported: Sequence[Item]) -> None:
    patients = (item.patient for item in exported)
    addresses = {each.source: synthetic_address(each) for each in patients if each.synthetic}
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(transaction((item.write for item in exported), addresses))
        file.flush()
        os.fsync(file.fileno())
