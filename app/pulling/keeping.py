"""Commit what was pulled, and keep each chart's coverage true."""

from collections.abc import Collection, Sequence
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from app.intake import charting, importing
from app.workspace import Workspace
from engine.facts import Patient
from engine.intake.pulls import CATEGORIES, Gap, Holding, Shortfall, Update
from engine.intake.records import Parcel, Record, Removal
from store.intake import people, pulls

_SOMEONE_ELSE = Shortfall(Gap.PARTIAL, "The EHR's id is that of a different person here")


class Tally(Struct):
    patients: int = 0
    added: int = 0
    changed: int = 0
    deleted: int = 0
    # Whose charts may have changed.
    touched: set[str] = set()
    # Why the EHR may have patients whom it did not list.
    unlisted: str = ""

    @property
    def failure(self) -> str:
        return self.unlisted and f"The list of patients is incomplete. {self.unlisted}"


def keep(
    workspace: Workspace,
    updates: Sequence[Update],
    at: datetime,
    tally: Tally,
    *,
    remember: bool = True,
) -> None:
    """One transaction. `at` is when the EHR was asked."""
    ids = [each.pulled.id for each in updates]
    with workspace.writing() as db:
        before, parcel = pulls.doubts(db, ids), Parcel(merges=_merges(db, updates))
        for update in updates:
            pulled = update.pulled
            pulled.read_at = at
            if _is_someone_else(db, update):
                pulled.holdings, pulled.since = {"Patient": Holding({}, _SOMEONE_ELSE)}, None
                pulled.is_unread = True
            elif _is_absorbed(db, update, parcel):
                # Their chart lives on in the other's, with its decisions, so nothing is deleted.
                parcel.records += (_stamped(record, at) for record in update.records)
                pulls.remove(db, pulled.id)
                continue
            else:
                parcel.records += (_stamped(record, at) for record in update.records)
                parcel.removals += (Removal(each, 0, pulled.source) for each in update.gone)
            if pulled.source in update.gone:
                pulls.remove(db, pulled.id)
            elif remember:
                pulls.save(db, pulled)
        _import(workspace, parcel, ids, tally)
        after = pulls.doubts(db, ids)
        doubts_changed = {id for id in ids if before.get(id) != after.get(id)}
        charting.rebuild(db, doubts_changed)
        tally.touched |= doubts_changed


def settle(workspace: Workspace, patients: Collection[str], tally: Tally) -> None:
    """Patients who were kept before the first record of some type came are covered for it now."""
    with workspace.writing():
        _import(workspace, Parcel(), patients, tally)


def kinds_given(db: Database) -> set[str]:
    """An EHR that has no results for a whole panel is more likely to be keeping them back."""
    return {CATEGORIES[type].kind for type in pulls.counts(db)} - {""}


def _is_someone_else(db: Database, update: Update) -> bool:
    known = people.record(db, update.pulled.id)
    sent = (fact for record in update.records for fact in record.facts if type(fact) is Patient)
    return known is not None and any(map(known.is_surely_not, sent))


def _merges(db: Database, updates: Sequence[Update]) -> dict[str, str]:
    """Either chart may be the one that says so."""
    merges = {old: each.pulled.id for each in updates if each.records for old in each.replaces}
    merges |= {each.pulled.id: each.merged_into for each in updates if each.merged_into}
    here = {each.pulled.id for each in updates}
    return {old: new for old, new in merges.items() if old in here or people.record(db, old)}


def _is_absorbed(db: Database, update: Update, parcel: Parcel) -> bool:
    """Merged into another, and no longer to be pulled under their own id."""
    pulled = update.pulled
    is_merged = pulled.id in parcel.merges or bool(people.leads_of(db, [pulled.id]) - {pulled.id})
    return (
        is_merged
        and (pulled.has_left or pulled.is_unread)
        and bool(update.merged_into or update.gone)
    )


def _stamped(record: Record, at: datetime) -> Record:
    """Of two versions that the server does not date, the one that it sent later is the newer."""
    exported = max(at.timestamp(), record.stamp.exported)
    return replace(record, stamp=replace(record.stamp, exported=exported))


def _import(workspace: Workspace, parcel: Parcel, patients: Collection[str], tally: Tally) -> None:
    covered = kinds_given(workspace.db)
    behind = pulls.cover(workspace.db, patients, covered)
    parcel.covers = {f"Patient/{id}": covered for id in behind}
    if parcel.records or parcel.removals or parcel.merges or behind:
        result = importing.import_parcels(workspace, "The EHR", [parcel])
        tally.added += result.added
        tally.changed += max(0, result.changed - len(parcel.removals))
        tally.deleted += len(parcel.removals)
        subjects = [each.subject for each in parcel.records] + [r.subject for r in parcel.removals]
        tally.touched |= {*behind, *parcel.merges, *(s.removeprefix("Patient/") for s in subjects)}
