"""From a name and a passphrase, or the recovery key, to the workspace's key."""

import getpass
import secrets
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from store import database
from store.custody import attempts, header, keys, spool
from store.custody.header import RECOVERY, Header, Slot
from store.errors import NotAdmitted, StoreError, WrongPassphrase


class Entry(NamedTuple):
    """The key, and the slots that gave it: two, if a change to them was cut short."""

    key: bytes
    slots: tuple[Slot, ...]


def door(folder: Path) -> AbstractContextManager[None]:
    """Held to sign in or change the header, so that guesses cannot be made side by side."""
    return database.alone(folder / "open.lock")


def existing(folder: Path) -> Header | None:
    """None only if there is nothing of a workspace there."""
    found, data = header.read(folder), folder / database.FILE
    if found and data.exists():
        # An empty file is a first start that was cut short, unless someone has since signed in.
        if not data.stat().st_size and (folder / spool.FILE).exists():
            raise StoreError(f"{data} is empty; restore it from a backup")
        return found
    if found or (data.exists() and data.stat().st_size):
        lost = data if found else folder / header.FILE
        raise StoreError(f"{lost} is missing; restore it from a backup")
    return None


def create(folder: Path, name: str, passphrase: str | None, *, synthetic: bool) -> Entry:
    """A new key: behind the passphrase if there is one, otherwise in the keyring."""
    key = keys.new_key()
    lock: keys.Lock
    if synthetic:
        lock = keys.Unprotected(key)
    else:
        lock = keys.wrap(key, passphrase) if passphrase else keys.keep(key)
    slot = Slot(new_holder(), name, lock, owner=True)
    (folder / database.FILE).touch(mode=0o600)
    header.write(folder, slot)
    return Entry(key, (slot,))


def new_holder() -> str:
    return secrets.token_hex(8)


def login_name() -> str:
    try:
        return getpass.getuser()
    except ImportError, KeyError, OSError:  # Which one depends on the system and the Python.
        return "Workspace owner"


def same_name(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()


def _slots_of(folder: Path, name: str | None) -> list[Slot]:
    """With no name, the owner's."""
    return [
        slot
        for slot in header.slots(folder)
        if slot.holder != RECOVERY and (same_name(slot.name, name) if name else slot.owner)
    ]


def expect(folder: Path, name: str | None, passphrase: str) -> None:
    """Begins the slow part of `by_passphrase`, which will also report anything that is amiss."""
    with suppress(OSError, StoreError):
        for slot in _slots_of(folder, name):
            if isinstance(slot.lock, keys.Wrapped):
                keys.begin_unlocking(slot.lock, passphrase)


def by_passphrase(folder: Path, name: str | None, passphrase: str | None, now: datetime) -> Entry:
    theirs = _slots_of(folder, name)
    if not theirs:
        raise NotAdmitted(f"Nobody called {name or 'the owner'} can open this workspace")
    if passphrase:  # It may be about to replace a key in the keyring, which is then not asked.
        theirs = [slot for slot in theirs if isinstance(slot.lock, keys.Wrapped)] or theirs
    attempts.throttle(folder, theirs[0].holder, now)
    if entry := try_slots(theirs, passphrase):
        return entry
    attempts.fail(folder, theirs[0].holder, theirs[0].name, now)
    raise WrongPassphrase


def by_recovery_key(folder: Path, typed: str, now: datetime) -> Entry:
    """Not throttled: the key is too long to guess, and an emergency cannot wait."""
    slots = [slot for slot in header.slots(folder) if slot.holder == RECOVERY]
    if not slots:
        raise NotAdmitted("No recovery key has been made for this workspace")
    if entry := try_slots(slots, keys.as_issued(typed) or "-"):
        return entry
    attempts.fail(folder, RECOVERY, "", now)
    raise NotAdmitted("That is not this workspace's recovery key")


def try_slots(slots: Iterable[Slot], secret: str | None) -> Entry | None:
    opened = {slot: key for slot in slots if (key := keys.unlock(slot.lock, secret))}
    return Entry(next(iter(opened.values())), tuple(opened)) if opened else None
