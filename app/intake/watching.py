"""Import what appears in a folder. Its files are only ever read."""

import os
from collections.abc import Callable
from hashlib import file_digest
from pathlib import Path
from time import monotonic

from msgspec import Struct
from sqlite_utils import Database

from app.cards import reviewing
from app.errors import Refused
from app.intake import importing
from app.intake.importing import Imported
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.intake.records import Fault
from store.intake import imports, watched
from store.intake.watched import Shape, Taken
from sync import files

# A file is left alone until it has stayed the same for this long.
SETTLE_SECONDS = 5.0

_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".download", ".tmp", ".temp")
_UNREACHABLE = "The watched folder cannot be opened, so nothing is arriving from it"
_MOST_LISTED, _RETRY_SECONDS = 500, 60


class Arrival(Struct, frozen=True):
    taken: Taken
    # Those that are still open.
    problems: list[Fault]


def folder(workspace: Workspace) -> Path | None:
    with workspace.reading() as db:
        return watched.folder(db)


def watch(workspace: Workspace, path: Path | None) -> None:
    """With no path, stops watching."""
    workspace.require(Permission.ADMINISTER)
    if path:
        importing.refuse_if_demo(workspace)
        path = path.expanduser().resolve()
        if not path.is_dir():
            raise Refused(f"{path} is not a folder")
        if workspace.folder.resolve().is_relative_to(path) or Path.home().is_relative_to(path):
            raise Refused("Choose a folder that holds nothing but the files to import")
    with workspace.writing() as db:
        if workspace.may(Permission.CHARTS):  # Otherwise the next look does it.
            imports.close_faults(db, _outages(db))
        watched.set_folder(db, path)
        workspace.audit("watched a folder" if path else "stopped watching", detail=str(path or ""))


def arrivals(workspace: Workspace) -> list[Arrival]:
    """The latest first."""
    workspace.viewed("the watched folder")
    with workspace.reading() as db:
        faults = imports.open_faults(db)
        return [
            Arrival(
                each,
                [f for f in faults if each.path == f.file or f.file.startswith(f"{each.path}/")],
            )
            for each in watched.latest(db, _MOST_LISTED)
        ]


def _outages(db: Database) -> list[Fault]:
    return [fault for fault in imports.open_faults(db) if fault.message == _UNREACHABLE]


class Found(Struct):
    """What one look found to do."""

    ready: dict[Path, Shape]
    outage: Fault | None = None
    # There are files to take, or the folder has gone or come back.
    is_news: bool = False
    unsettled: int = 0
    # Filled in when they are taken: those of them that would not open.
    locked: list[Fault] = []


class Watcher:
    """Looking is cheap and writes nothing, so it can be done every few seconds."""

    def __init__(
        self,
        workspace: Workspace,
        settle: float = SETTLE_SECONDS,
        timer: Callable[[], float] = monotonic,
    ) -> None:
        self._workspace, self._settle, self._timer = workspace, settle, timer
        # By our own clock, since a file server's may be wrong, and a copy keeps its old date.
        self._since: dict[tuple[Path, Shape], float] = {}

    def look(self) -> Found:
        with self._workspace.reading() as db:
            place, known, was_gone = watched.folder(db), watched.shapes(db), bool(_outages(db))
        if place is None:
            return Found({}, is_news=was_gone)
        if not (place.is_dir() and os.access(place, os.R_OK)):
            return Found({}, Fault(files.name_of(place), None, _UNREACHABLE), not was_gone)
        now = self._timer()
        shapes = ((path, _shape(path)) for path in files.walk(place) if not _is_unfinished(path))
        self._since = {
            (path, shape): self._since.get((path, shape), now)
            for path, shape in shapes
            if shape and shape.size and shape != known.get(files.name_of(path))
        }
        ready = dict(key for key, since in self._since.items() if now - since >= self._settle)
        return Found(ready, None, was_gone or bool(ready), len(self._since) - len(ready))

    def take(self, found: Found, progress: Progress = quietly) -> Imported | None:
        """The import, and the note that these files were taken, commit together."""
        workspace = self._workspace
        workspace.require(Permission.COORDINATE)
        digests = {path: _digest(path, shape) for path, shape in sorted(found.ready.items())}
        with workspace.writing() as db:
            imports.close_faults(db, _outages(db))
            imports.add_faults(db, [found.outage] if found.outage else [], imports.count(db))
            fresh = []
            for path, digest in digests.items():
                name = files.name_of(path)
                if isinstance(digest, Fault):
                    found.locked.append(digest)
                    self._since[path, found.ready[path]] = self._timer() + _RETRY_SECONDS
                elif digest:
                    imports.close_faults(db, [_locked(path)])
                    earlier = watched.holder(db, digest)
                    remark = f"The same as {Path(earlier).name}, which was taken" if earlier else ""
                    watched.note(
                        db, Taken(name, workspace.now(), remark), found.ready[path], digest
                    )
                    fresh += [path] * (earlier is None)
            imports.add_faults(db, found.locked, imports.count(db))
            if not fresh:
                return None
            with files.gather(fresh) as opened:
                result = importing.import_files(workspace, opened, progress)
            watched.remark(db, result.skipped.items())
            reviewing.refresh(workspace, progress=progress)
        return result


def _is_unfinished(path: Path) -> bool:
    return path.suffix.lower() in _UNFINISHED or path.name.startswith("~$")


def _shape(path: Path) -> Shape | None:
    try:
        stat = path.stat()
    except OSError:  # It was moved while we looked.
        return None
    return Shape(stat.st_size, stat.st_mtime_ns)


def _digest(path: Path, shape: Shape) -> bytes | Fault | None:
    """None if it has changed again. Windows refuses to open a file that is still being written."""
    try:
        with path.open("rb") as stream:
            digest = file_digest(stream, "sha256").digest()
    except OSError:
        return _locked(path) if path.exists() else None
    return digest if _shape(path) == shape else None


def _locked(path: Path) -> Fault:
    why = "It is in use, or Praxis may not read it. It will be tried again"
    return Fault(files.name_of(path), None, why)
