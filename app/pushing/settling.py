"""See what is in the outbox, say whose it is, and settle what only a person can."""

from itertools import groupby

from msgspec import Struct
from sqlite_utils import Database

from app.custody import accounts
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.writes import Delivery, Route
from store.cards import decisions, outbox, shared
from store.cards.outbox import Item
from sync.fhir.written import shared_in

_RANKS = {state: rank for rank, state in enumerate(Delivery)}
_UNPROVEN = (Delivery.UNKNOWN, Delivery.REJECTED, Delivery.EXPORTED)


class Batch(Struct, frozen=True):
    """The items that were approved together."""

    items: tuple[Item, ...]

    @property
    def by_need(self) -> list[Item]:
        """Whatever most needs a person first."""
        return sorted(self.items, key=lambda item: _RANKS[item.state])

    @property
    def lead(self) -> Item:
        return self.by_need[0]


def batches(workspace: Workspace, limit: int = 200) -> list[Batch]:
    """All that are open, whatever needs a person first, and then the latest of the rest."""
    workspace.viewed("the outbox")
    with workspace.reading() as db:
        grouped = groupby(outbox.recent(db, limit), lambda item: item.approval)
        latest_first = [Batch(tuple(group)) for _, group in grouped][::-1]
    done = _RANKS[Delivery.EXPORTED]
    return sorted(latest_first, key=lambda batch: min(_RANKS[batch.lead.state], done))


def items(workspace: Workspace, limit: int = 200) -> list[Item]:
    return [item for batch in batches(workspace, limit) for item in batch.items]


def named(db: Database, id: str) -> Item:
    if not (item := outbox.get(db, id)):
        raise Refused("There is no such item in the outbox")
    return item


def confirm(db: Database, item: Item, was: Delivery, detail: str) -> bool:
    """From now on, a further approval of the same findings is a new action."""
    if moved := outbox.move(db, item.write.id, [was], Delivery.CONFIRMED, detail):
        for each in outbox.of_approval(db, item.approval):
            if told := shared_in(each.write):
                shared.add(db, item.patient.id, told)
    return moved


def settle(workspace: Workspace, id: str, *, arrived: bool) -> None:
    """A person's word on a failed or doubtful write: it is in the EHR, or it should go again."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        item = named(db, id)
        can_be_sent = item.state is Delivery.TO_FILE and item.write.route is not Route.BY_HAND
        if not (item.state in _UNPROVEN or (can_be_sent and not arrived)):
            raise Refused("Only a failed, unknown or exported item can be settled")
        if arrived:
            confirm(db, item, item.state, f"Seen by {workspace.user}")
        elif item.decision is not None and decisions.is_undone(db, item.decision):
            why = "It never arrived, and its approval was withdrawn"
            outbox.move(db, id, [item.state], Delivery.CANCELLED, why)
        else:
            outbox.move(db, id, [item.state], Delivery.QUEUED)
        workspace.audit("settled a write", item.patient.id, f"{id}: {named(db, id).state}")


def dismiss(workspace: Workspace, id: str) -> None:
    """A clinician has seen that an approval came back. Its findings stay as they now are."""
    workspace.require(Permission.APPROVE)
    with workspace.writing() as db:
        item = named(db, id)
        if item.state is not Delivery.RETURNED:
            raise Refused("Only a returned item can be dismissed")
        for each in outbox.of_approval(db, item.approval):
            outbox.move(db, each.write.id, [Delivery.RETURNED], Delivery.CANCELLED, each.detail)
        workspace.audit("dismissed a returned approval", item.patient.id, item.approval)


def assign(workspace: Workspace, id: str, owner: str) -> None:
    """Makes a colleague answerable for the whole approval that this item is part of."""
    workspace.require(Permission.COORDINATE)
    names = {each.name.casefold(): each.name for each in accounts.colleagues(workspace)}
    if not (name := names.get(owner.casefold())):
        raise Refused(f"The owner must be one of {', '.join(names.values())}")
    with workspace.writing() as db:
        item = named(db, id)
        outbox.assign(db, item.approval, name)
        workspace.audit("assigned an approval", item.patient.id, f"{item.approval} to {name}")
