"""Failed sign-ins. They happen while the database is locked, so they are kept beside it."""

from datetime import datetime
from math import ceil
from pathlib import Path

import msgspec
from msgspec import Struct

from store.custody import files
from store.errors import NotAdmitted

FILE = "attempts.json"

_FREE_TRIES = 5
_FIRST_WAIT, _LONGEST_WAIT = 15, 15 * 60  # seconds
_MOST_KEPT = 1000


class Failure(Struct, frozen=True):
    name: str
    at: datetime
    # How many in a row this makes.
    streak: int

    @property
    def wait(self) -> int:
        doublings = self.streak - _FREE_TRIES
        return min(_FIRST_WAIT << min(doublings, 10), _LONGEST_WAIT) if doublings >= 0 else 0


class Attempts(Struct):
    # For each holder who has not signed in since.
    latest: dict[str, Failure] = {}
    unaudited: list[Failure] = []

    @classmethod
    def read(cls, folder: Path) -> Attempts:
        try:
            return msgspec.json.decode((folder / FILE).read_bytes(), type=cls)
        except FileNotFoundError, msgspec.DecodeError, UnicodeError:
            return cls()  # Whoever can damage the file could as well delete it.

    def save(self, folder: Path) -> None:
        with files.replacing(folder / FILE) as file:
            file.write(msgspec.json.encode(self))


def throttle(folder: Path, holder: str, now: datetime) -> None:
    attempts = Attempts.read(folder)
    if not (last := attempts.latest.get(holder)):
        return
    if now < last.at:  # The clock was put back, which must not lock anyone out for that long.
        last = attempts.latest[holder] = Failure(last.name, now, last.streak)
        attempts.save(folder)
    if (left := ceil(last.wait - (now - last.at).total_seconds())) > 0:
        span = f"{ceil(left / 60)} minutes" if left > 90 else f"{left} seconds"
        raise NotAdmitted(f"Too many wrong passphrases; try again in {span}")


def fail(folder: Path, holder: str, name: str, now: datetime) -> None:
    attempts = Attempts.read(folder)
    last = attempts.latest.get(holder)
    attempts.latest[holder] = Failure(name, now, last.streak + 1 if last else 1)
    attempts.unaudited = [*attempts.unaudited, attempts.latest[holder]][-_MOST_KEPT:]
    attempts.save(folder)


def forgive(folder: Path, holder: str) -> None:
    attempts = Attempts.read(folder)
    if attempts.latest.pop(holder, None):
        attempts.save(folder)
