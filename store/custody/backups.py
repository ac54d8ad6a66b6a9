"""A backup is one file: a verified copy of the encrypted database, and a header that opens it."""

import re
import shutil
import zipfile
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
from sqlite_utils import Database

from store import config, database
from store.custody import accounts, files, header
from store.custody.header import RECOVERY, Header, Slot
from store.errors import StoreError

SUFFIX = ".praxis-backup"
# In the workspace's config: where backups go, and what tells its backups from another's there.
FOLDER, SERIES = "backup folder", "backup series"

_NEWEST, _DAYS, _WEEKS = 3, 7, 4
_STAMP = "%Y%m%dT%H%M%SZ"
_BEFORE_UPDATE = "-before-update"
_LARGEST_HEADER = 2**20


class Backup(NamedTuple):
    path: Path
    at: datetime
    size: int

    @property
    def before_update(self) -> bool:
        return self.path.stem.endswith(_BEFORE_UPDATE)

    @property
    def series(self) -> str:
        return self.path.name.split("-")[1]


def own_folder(workspace: Path) -> Path:
    return workspace / "backups"


def folder(db: Database, workspace: Path) -> Path:
    chosen = config.get(db, FOLDER, str)
    return Path(chosen) if chosen else own_folder(workspace)


def take(workspace: Path, key: bytes, now: datetime, *, before_update: bool = False) -> Backup:
    """Others may read and write meanwhile. Before an update it does not depend on another disk."""
    with (
        database.alone(workspace / "backup.lock"),
        scratch(workspace / "backup.new") as room,
        closing(database.connect(workspace, key)) as source,
    ):
        with closing(database.connect(room, key)) as copy, database.plain_errors():
            source.conn.backup(copy.conn)  # In one step, and so from one moment.
        with closing(database.connect(room, key)) as copy, database.reading(copy):
            check(copy)
            into = own_folder(workspace) if before_update else folder(copy, workspace)
            series = config.get(copy, SERIES, str)
            # An older format's tables are not this code's to read.
            slots = header.slots(workspace) if before_update else accounts.slots(copy)
        if into == own_folder(workspace):
            into.mkdir(mode=0o700, exist_ok=True)
        elif not into.is_dir():
            raise StoreError(f"The backup folder {into} is not there; is its drive connected?")
        name = f"praxis-{series}-{now.astimezone(UTC):{_STAMP}}{_BEFORE_UPDATE * before_update}"
        for abandoned in into.glob(f"praxis-{series}-*{SUFFIX}.new"):
            abandoned.unlink()
        path = into / f"{name}{SUFFIX}"
        _pack(path, Header(opening(slots)), room / database.FILE)
        return Backup(path, now, path.stat().st_size)


def opening(slots: tuple[Slot, ...]) -> tuple[Slot, ...]:
    """Passphrases are left out if they can be, or a removed person's would open old backups."""
    return (*([s for s in slots if s.holder == RECOVERY] or [s for s in slots if s.owner]),)


def check(db: Database) -> None:
    if damage := database.damage(db):
        raise StoreError(f"The database is damaged: {damage[0]}")


def _pack(path: Path, opening: Header, data: Path) -> None:
    with files.replacing(path) as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as archive:
            archive.writestr(header.FILE, msgspec.json.encode(opening))
            archive.write(data, database.FILE)
        with _reading(path), zipfile.ZipFile(file) as archive:
            if archive.testzip():
                raise zipfile.BadZipFile


def header_of(path: Path) -> Header:
    with _reading(path), zipfile.ZipFile(path) as archive, archive.open(header.FILE) as member:
        return header.decode(member.read(_LARGEST_HEADER), path)


def unpack(path: Path, into: Path) -> None:
    with _reading(path), zipfile.ZipFile(path) as archive:
        # Ciphertext does not compress, so one that would expand is none of ours.
        if archive.getinfo(database.FILE).compress_type != zipfile.ZIP_STORED:
            raise zipfile.BadZipFile
        with archive.open(database.FILE) as member, files.replacing(into / database.FILE) as file:
            shutil.copyfileobj(member, file)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, KeyError, EOFError, RuntimeError, UnicodeError) as error:
        raise StoreError(f"{path} is not a Praxis backup, or is damaged or cut short") from error


@contextmanager
def scratch(place: Path) -> Iterator[Path]:
    """An empty folder, in place of whatever a crash left there."""
    shutil.rmtree(place, ignore_errors=True)
    place.mkdir(mode=0o700)
    try:
        yield place
    finally:
        shutil.rmtree(place, ignore_errors=True)


def listed(place: Path, series: str = r"\w+") -> list[Backup]:
    """Newest first."""
    named = re.compile(rf"praxis-{series}-(\d{{8}}T\d{{6}}Z)({_BEFORE_UPDATE})?")
    found = [
        Backup(path, datetime.fromisoformat(match[1]).astimezone(), path.stat().st_size)
        for path in place.glob(f"*{SUFFIX}")
        if (match := named.fullmatch(path.stem))
    ]
    return sorted(found, key=lambda backup: backup.at, reverse=True)


def surplus(newest_first: list[Backup], now: datetime) -> list[Backup]:
    """Counted in days and weeks that have a backup, so that a wrong clock cannot expire them.

    Any dated after `now` are left out of the count, or they would crowd out the real ones.
    """
    rotating = [each for each in newest_first if each.at <= now and not each.before_update]

    def last_of_each(period: Callable[[datetime], Hashable]) -> list[Backup]:
        return list({period(each.at): each for each in reversed(rotating)}.values())

    kept = {
        *rotating[:_NEWEST],
        *last_of_each(datetime.date)[-_DAYS:],
        *last_of_each(lambda at: at.isocalendar()[:2])[-_WEEKS:],
    }
    return [each for each in rotating if each not in kept]
