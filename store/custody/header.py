"""`workspace.json`: who can unlock the workspace. It holds no key that works by itself.

The database is the authority. The header is a copy that can be read before unlocking, and a slot
that the database does not know admits nobody.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from store.custody import files, keys
from store.errors import StoreError, TooNew

FILE = "workspace.json"
# The holder of the slot that the recovery key opens. Every other holder is an account.
RECOVERY = "recovery"

_FORMAT = 1


class Slot(Struct, frozen=True):
    holder: str
    name: str
    lock: keys.Lock
    owner: bool = False


class _Versioned(Struct, frozen=True, kw_only=True):
    format: int = _FORMAT


class Header(_Versioned, frozen=True):
    slots: tuple[Slot, ...]

    @property
    def synthetic(self) -> bool:
        return any(isinstance(slot.lock, keys.Unprotected) for slot in self.slots)


def decode(content: bytes, source: Path) -> Header:
    try:
        if msgspec.json.decode(content, type=_Versioned).format > _FORMAT:
            raise TooNew
        return msgspec.json.decode(content, type=Header)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise StoreError(f"{source} is damaged; restore from a backup") from error


def read(folder: Path) -> Header | None:
    try:
        return decode((folder / FILE).read_bytes(), folder / FILE)
    except FileNotFoundError:
        return None


def slots(folder: Path) -> tuple[Slot, ...]:
    found = read(folder)
    return found.slots if found else ()


def write(folder: Path, *new: Slot) -> None:
    with files.replacing(folder / FILE) as file:
        file.write(msgspec.json.encode(Header(tuple(dict.fromkeys(new)))))


def settle(folder: Path, current: tuple[Slot, ...]) -> None:
    """Leaves only the current slots, and any that names a key the keyring would not give up."""
    before, locks = slots(folder), {slot.lock for slot in current}
    lingering = [
        slot
        for slot in before
        if isinstance(slot.lock, keys.InKeyring) and slot.lock not in locks
        if not keys.forget(slot.lock)
    ]
    if current and before != (*current, *lingering):
        write(folder, *current, *lingering)
