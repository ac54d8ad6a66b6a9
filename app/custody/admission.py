"""Who has unlocked a workspace. The header gives a key, and the database gives the account."""

import secrets
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from app.errors import NotAdmitted, Refused
from engine.access import OWNERS_ROLES, Account, Role
from store import config, database
from store.custody import accounts, attempts, backups, header, unlocking
from store.custody.header import RECOVERY
from store.custody.spool import Spool

# Every open workspace shares this lock, so that a restore can tell that it is in use.
IN_USE = "use.lock"
FOUNDED = "founded"
KEYHOLDER = "The holder of the recovery key"

# With no id, an account is for one sitting and is not looked up.
PRAXIS = Account("", "Praxis", OWNERS_ROLES)

_LONGEST_NAME = 120  # bytes


def make_folder(folder: Path) -> None:
    if folder.is_file():
        raise Refused(f"{folder} is a file, but a workspace is a folder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def found(db: Database, folder: Path, now: datetime) -> None:
    """Gives a new workspace its owner, from the header that was written first."""
    with database.reading(db):
        if accounts.owner(db):
            return
    with database.writing(db):
        first = next(iter(header.slots(folder)), None)
        id = first.holder if first else unlocking.new_holder()
        name = first.name if first else unlocking.login_name()
        accounts.put(db, Account(id, name, OWNERS_ROLES, owner=True))
        accounts.set_lock(db, id, first.lock if first else None)
        config.put(db, FOUNDED, now)
        begin_series(db)


def begin_series(db: Database) -> None:
    config.put(db, backups.SERIES, secrets.token_hex(3))


def as_owner(db: Database) -> Account:
    with database.reading(db):
        return next(each for each in accounts.everyone(db) if each.owner)


def by_slot(
    folder: Path, entry: unlocking.Entry, now: datetime, keyholder: str = KEYHOLDER
) -> Callable[[Database], Account]:
    """Admits whoever holds the lock that was opened, if the database says that it still counts."""

    def admit(db: Database) -> Account:
        with database.reading(db):
            current, opened = accounts.slots(db), {slot.lock for slot in entry.slots}
            holder = next((slot.holder for slot in current if slot.lock in opened), "")
            account = accounts.get(db, holder)
        header.settle(folder, current)
        if not holder:
            attempts.fail(folder, entry.slots[0].holder, entry.slots[0].name, now)
            raise NotAdmitted("That no longer opens this workspace")
        attempts.forgive(folder, holder)
        if holder == RECOVERY or not account:
            return Account("", keyholder, frozenset({Role.EMERGENCY}))
        return account

    return admit


def in_seat(id: str, admit: Callable[[Database], Account]) -> Callable[[Database], Account]:
    """In training, whoever is admitted takes the account that they last chose to practice as."""

    def seated(db: Database) -> Account:
        owner = admit(db)
        with database.reading(db):
            chosen = accounts.get(db, id)
        return chosen if chosen and not chosen.removed else owner

    return seated


def audit_failures(folder: Path, spool: Spool) -> None:
    kept = attempts.Attempts.read(folder)
    for failure in kept.unaudited:
        action = "failed to sign in" + " repeatedly" * bool(failure.wait)
        wrong = "passphrase" if failure.name else "recovery key"
        spool.add(failure.at, failure.name or "Someone", action, "", f"Wrong {wrong}")
    if kept.unaudited:
        attempts.Attempts(kept.latest).save(folder)


def tidy_name(name: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise Refused("A name is needed, because it goes on everything that the person does")
    if len(name.encode()) > _LONGEST_NAME or not name.isprintable():
        raise Refused("That name is too long, or holds characters that cannot be shown")
    return name


def free_name(db: Database, name: str, holder: str = "") -> str:
    name = tidy_name(name)
    others = (each.name for each in accounts.everyone(db) if each.id != holder)
    if any(unlocking.same_name(name, each) for each in (*others, PRAXIS.name, KEYHOLDER)):
        raise Refused(f"The name {name} is taken")
    return name
