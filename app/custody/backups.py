"""Taking backups, by hand or when one is due, and knowing whether they work."""

import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from sqlite_utils import Database

from app.custody import admission
from app.errors import EXPECTED, Refused, StoreError
from app.workspace import Workspace, system_clock
from engine.access import Permission
from store import config, database
from store.custody import accounts, backups
from store.custody.backups import SUFFIX, Backup
from store.errors import Busy
from store.packing import pack

__all__ = ["SUFFIX", "Backup"]

_EVERY = timedelta(hours=20)  # Under a day, so that it does not slip later each morning.
_FIRST_OR_AGAIN = timedelta(hours=1)
_OVERDUE = timedelta(days=4)  # Longer than a long weekend.


class Record(Struct, frozen=True):
    succeeded: datetime | None = None
    tried: datetime | None = None
    problem: str = ""
    # A digest of where that try was to go, and of what was to open it.
    terms: bytes = b""


class Status(Struct, frozen=True):
    folder: Path
    beside_workspace: bool
    trouble: str
    kept: list[Backup]


def record(db: Database) -> Record:
    return config.get(db, "backup", Record) or Record()


def status(workspace: Workspace) -> Status:
    workspace.require(Permission.ADMINISTER)
    with workspace.reading() as db:
        folder, series = backups.folder(db, workspace.folder), _series(db)
    own = backups.own_folder(workspace.folder)
    kept = [each for place in {folder, own} for each in backups.listed(place, series)]
    kept.sort(key=lambda backup: backup.at, reverse=True)
    gone = "" if folder == own or folder.is_dir() else f"The backup folder {folder} is not there"
    return Status(folder, folder == own, trouble(workspace) or gone, kept)


def trouble(workspace: Workspace) -> str:
    """Asks no disk but the workspace's own, so it is quick enough for every command."""
    with workspace.reading() as db:
        last = record(db)
        age = workspace.now() - (last.succeeded or _founded(db))
    if last.problem:
        return f"The last backup failed. {last.problem}"
    if age > _OVERDUE and not workspace.synthetic:
        return f"There has been no backup for {age.days} days"
    return ""


def choose_folder(workspace: Workspace, folder: Path | None) -> None:
    """None goes back to the workspace's own."""
    workspace.require(Permission.ADMINISTER)
    if folder:
        folder = folder.resolve()
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise Refused(f"Backups cannot be written to {folder}: {error.strerror}") from error
    with workspace.writing() as db:
        config.put(db, backups.FOLDER, folder and str(folder))
        workspace.audit("changed the backup folder", detail=str(folder or "The workspace's own"))


def take(workspace: Workspace) -> Backup:
    workspace.require(Permission.ADMINISTER)
    workspace.catch_up()
    now = workspace.now()
    with workspace.reading() as db:
        terms = _terms(db)  # Beforehand, so that a change meanwhile makes another backup due.
    try:
        made = backups.take(workspace.folder, workspace._key, now)
        for old in backups.surplus(backups.listed(made.path.parent, made.series), now):
            old.path.unlink(missing_ok=True)
    except EXPECTED as error:
        with suppress(StoreError), workspace.writing() as db:  # If not, it will be overdue.
            config.put(db, "backup", Record(record(db).succeeded, now, str(error), terms))
            workspace.audit("failed to back up", detail=str(error))
        raise
    with workspace.writing() as db:
        config.put(db, "backup", Record(now, now, "", terms))
        workspace.audit("took a backup", detail=str(made.path))
    return made


def is_due(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        last = record(db)
        # Either way, because a clock that has been put back must not put backups off.
        since = abs(workspace.now() - (last.tried or _founded(db)))
        has_begun = last.tried or config.get(db, backups.FOLDER, str)
        is_outdated = bool(has_begun) and last.terms != _terms(db)
    wait = _EVERY if last.succeeded and not last.problem else _FIRST_OR_AGAIN
    return not workspace.synthetic and (is_outdated or since >= wait)


def start_if_due(workspace: Workspace) -> None:
    """Starts another Praxis to `take_over`. It is not waited for, and may outlive this one."""
    if is_due(workspace):
        module = () if getattr(sys, "frozen", False) else ("-P", "-m", "ui")
        helper = [sys.executable, *module, "backup", "automatic", f"--workspace={workspace.folder}"]
        quiet = subprocess.DEVNULL
        child = subprocess.Popen(
            helper,
            stdin=subprocess.PIPE,
            stdout=quiet,
            stderr=quiet,
            # Closing the terminal must not end it. Each system ignores the other's setting.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        # Through a pipe, because arguments and the environment can be read by other programs.
        threading.Thread(target=child.wait, daemon=True).start()
        if child.stdin:
            with child.stdin as pipe:
                pipe.write(workspace._key)


def take_over(folder: Path, key: bytes) -> None:
    if not (folder / database.FILE).exists():
        raise Refused(f"There is no workspace in {folder}")
    with (
        suppress(Busy),
        database.alone(folder / "automatic.lock", wait=False),
        Workspace(folder, key, False, system_clock, lambda _: admission.PRAXIS) as workspace,
    ):
        if is_due(workspace):
            take(workspace)


def _terms(db: Database) -> bytes:
    locks = [slot.lock for slot in backups.opening(accounts.slots(db))]
    return sha256(pack([config.get(db, backups.FOLDER, str), locks])).digest()


def _series(db: Database) -> str:
    return config.get(db, backups.SERIES, str) or ""


def _founded(db: Database) -> datetime:
    return config.get(db, admission.FOUNDED, datetime) or system_clock()
