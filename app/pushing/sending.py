"""Deliver approvals. `sending` is committed before a request leaves, so no doubt is ever lost."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from app import ehr
from app.cards import routing
from app.errors import Refused
from app.progress import Progress, quietly
from app.pushing import rechecking, rereading
from app.pushing.settling import confirm
from app.workspace import Workspace
from engine.access import Permission
from engine.cards import sharing
from engine.cards.writes import Delivery, Route
from store.cards import outbox, shared
from store.cards.outbox import Item
from store.intake import people
from sync.errors import Declined, Unanswered, Unreachable
from sync.fhir import written
from sync.fhir.abilities import Abilities
from sync.fhir.envelopes import envelope, provenance

if TYPE_CHECKING:
    from sync.fhir.receipts import Receipt
    from sync.fhir.server import Server

_SYNTHETIC = "A synthetic patient is sent only to a server connected as a test server"
_OTHER_ROUTE = "The EHR that is now connected would not take it as it was approved"
_ELSEWHERE = "The EHR already holds this action, from an earlier approval or another workstation"


def push(
    workspace: Workspace, progress: Progress = quietly, older_than: timedelta = timedelta()
) -> list[Item]:
    """Tries everything that is queued or in doubt, and returns where each of those now stands."""
    workspace.require(Permission.COORDINATE)
    with workspace.sending():
        connection = ehr.connection(workspace)
        if connection is None:
            raise Refused("No EHR is connected. Connect one, or file the approvals by hand")
        with workspace.reading() as db:
            due = outbox.in_state(db, Delivery.UNKNOWN, Delivery.QUEUED)
        if older_than:
            # Either way, because a clock that has been put back must not hold approvals up.
            due = [item for item in due if abs(workspace.now() - item.approved_at) >= older_than]
        if due:
            from sync.fhir.server import Server  # HTTP takes a while to load.

            with ehr.client(workspace) as client:
                _visit(workspace, Server(client), connection.test_server, due, progress)
        with workspace.reading() as db:
            return [now for item in due if (now := outbox.get(db, item.write.id))]


def _visit(
    workspace: Workspace, server: Server, is_test: bool, due: Sequence[Item], progress: Progress
) -> None:
    """A question that the server will not answer holds up only the approval that it is about."""
    try:
        routing.learn(workspace, server.statement())
    except Declined:
        pass  # What it said last time stands.
    except Unanswered as error:
        _move(workspace, due, Delivery.QUEUED, str(error))
        return
    courier = _Courier(workspace, server, routing.abilities(workspace), is_test)
    approvals = [list(group) for _, group in groupby(due, lambda item: item.approval)]
    for done, approval in enumerate(approvals):
        progress("Sending approvals", done / len(approvals))
        try:
            courier.carry(approval)
        except Unreachable as error:
            rest = [item for each in approvals[done:] for item in each]
            _move(workspace, rest, Delivery.QUEUED, str(error))
            return
        except (Unanswered, Refused) as error:
            _move(workspace, approval, Delivery.QUEUED, str(error))


def _move(workspace: Workspace, items: Sequence[Item], state: Delivery, why: str) -> None:
    """Moves only those that are still queued."""
    with workspace.writing() as db:
        for item in items:
            outbox.move(db, item.write.id, [Delivery.QUEUED], state, why)


@dataclass
class _Courier:
    workspace: Workspace
    server: Server
    abilities: Abilities
    is_test: bool

    def carry(self, approval: Sequence[Item]) -> None:
        workspace, patient = self.workspace, approval[0].patient
        if patient.synthetic and not self.is_test:
            return _move(workspace, approval, Delivery.REJECTED, _SYNTHETIC)
        for item in approval:
            if item.state is Delivery.UNKNOWN:
                self._look_for(item)
        if not (queued := self._still_queued(approval)):
            return None
        why_stopped = rechecking.switches(workspace, patient.id, "ehr")
        if why := why_stopped(queued):
            return _move(workspace, queued, Delivery.QUEUED, why)
        if misfits := [each for each in queued if not written.fits(each.write, self.abilities)]:
            return self._turn_back(misfits)
        if not (address := rereading.reread(workspace, self.server, patient)):
            return _move(workspace, queued, Delivery.REJECTED, rereading.STRANGER)
        if not (self._still_queued(queued) and rechecking.still_stands(workspace, queued[0])):
            return None
        # The note is first because it claims the findings: whoever loses that sends nothing else.
        for item in sorted(queued, key=lambda each: each.write.route is not Route.NOTE):
            if why := why_stopped([item]):
                return _move(workspace, queued, Delivery.QUEUED, why)
            if self._still_queued([item]):
                self._send(item, address)
        return None

    def _still_queued(self, items: Sequence[Item]) -> list[Item]:
        with self.workspace.reading() as db:
            now = (outbox.get(db, each.write.id) for each in items)
            return [each for each in now if each and each.state is Delivery.QUEUED]

    def _look_for(self, item: Item) -> None:
        """An empty search proves nothing: the server may be slow to index, or hide what it has."""
        try:
            patient = rereading.address_of(self.workspace, self.server, item.patient)
            found = patient and self.server.find(item.write, patient)
        except Unreachable:
            raise
        except Unanswered:
            return
        with self.workspace.writing() as db:
            if found and confirm(db, item, Delivery.UNKNOWN, found):
                self.workspace.audit("found in the EHR", item.patient.id, item.write.id)

    def _turn_back(self, misfits: Sequence[Item]) -> None:
        """Another route would have other words, which nobody has approved."""
        with self.workspace.writing() as db:
            whole = outbox.of_approval(db, misfits[0].approval)
            if misfits[0].write.route is Route.STATUS:
                outbox.stop(db, misfits, Delivery.CANCELLED, _OTHER_ROUTE)
            elif any(each.state.may_have_arrived for each in whole):
                # Approving it afresh would repeat the part that has gone.
                _move(self.workspace, misfits, Delivery.REJECTED, _OTHER_ROUTE)
            else:
                rechecking.give_back(self.workspace, misfits[0], _OTHER_ROUTE)

    def _send(self, item: Item, address: str) -> None:
        workspace, write, patient = self.workspace, item.write, item.patient.id
        if why := self._obstacle(item, address):
            _move(workspace, [item], Delivery.REJECTED, why)
            return
        with workspace.writing() as db:
            own = {each.write.id for each in outbox.of_approval(db, item.approval)}
            known = shared.of_patient(db, people.lead_of(db, patient))
            names = sharing.names(write.claims, address, [e for e in known if e.id not in own])
            request = envelope(write, address, names, self.abilities)
            if not outbox.move(
                db, write.id, [Delivery.QUEUED], Delivery.SENDING, sent=request.body
            ):
                return
            workspace.audit("began sending", patient, f"{write.id} to {self.server.base}")
        receipt = self.server.send(request)
        if receipt.matched and self.abilities.conditional:
            receipt = self._whose(item, names, receipt)
        elif receipt.is_bare and "Provenance" in self.abilities.creates:
            receipt = self._attribute(item, receipt)
        with workspace.writing() as db:
            if receipt.state is Delivery.CONFIRMED:
                confirm(db, item, Delivery.SENDING, receipt.detail)
            else:
                outbox.move(db, write.id, [Delivery.SENDING], receipt.state, receipt.detail)
            workspace.audit("finished sending", patient, f"{write.id}: {receipt.state}")
        if receipt.unbundle:
            self.abilities = replace(self.abilities, transactions=False)
            self._send(item, address)
        elif receipt.state is Delivery.UNKNOWN and receipt.is_heard:
            self._look_for(item)
        elif receipt.state is Delivery.QUEUED and receipt.matched:
            self._yield(item)
        elif receipt.state is Delivery.QUEUED:
            raise Unreachable(receipt.detail)

    def _obstacle(self, item: Item, address: str) -> str:
        if (visit := written.encounter_of(item.write)) and not self.server.has_visit(
            visit, address
        ):
            return "The EHR does not have that visit for this patient"
        if (slot := written.slot_of(item.write)) and not self.server.is_free(slot):
            return "That time has been taken"
        return ""

    def _attribute(self, item: Item, receipt: Receipt) -> Receipt:
        """Tried once. The write has arrived whatever becomes of this."""
        if not receipt.detail:
            return receipt
        if self.server.send(provenance(item.write, receipt.detail)).state is Delivery.CONFIRMED:
            return receipt
        return receipt._replace(detail=f"{receipt.detail}, without Provenance")

    def _whose(self, item: Item, names: Sequence[str], receipt: Receipt) -> Receipt:
        """The server already had something of that name: this very write, or a rival's."""
        try:
            claimants = self.server.claimants(item.write, names)
        except Unanswered:
            claimants = set()
        if item.write.id in claimants:
            return receipt._replace(state=Delivery.CONFIRMED)
        if claimants:
            return receipt._replace(state=Delivery.QUEUED, detail="")
        if receipt.state is Delivery.REJECTED:
            return receipt
        why = "The EHR answered that it already has this, but did not show it"
        return receipt._replace(state=Delivery.UNKNOWN, detail=why)

    def _yield(self, item: Item) -> None:
        """Another approval got there first."""
        if item.write.route is not Route.NOTE:
            _move(self.workspace, [item], Delivery.CANCELLED, _ELSEWHERE)
            return
        rereading.reread(self.workspace, self.server, item.patient)
        if rechecking.still_stands(self.workspace, item):
            rechecking.give_back(self.workspace, item, _ELSEWHERE)
