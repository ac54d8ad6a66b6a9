"""One user's models: their files, what the gate found, and which of them serves each role.

`library.json` is replaced whole, under a lock, and names a file only once that file is complete.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct, field

from models import files
from models.errors import LibraryError
from models.gate import Report
from models.roles import Kind, Role
from models.server import Server

# Where an installer puts the models that it brings. They are used there, and never written to.
SHIPPED = Path(__file__).with_name("shipped")
INDEX = "library.json"
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


class Entry(Struct):
    name: str
    kind: Kind
    digest: str
    origin: str
    license: str = ""
    # The file's size and when it was written.
    stamp: tuple[int, int] = (0, 0)
    server: Server | None = None
    # By tier, because roles of one kind and tier share a suite and a budget.
    reports: dict[int, Report] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return f"{self.name}@{self.digest[:12]}"

    @property
    def file_name(self) -> str:
        return f"{self.name}-{self.digest[:12]}.gguf"

    @property
    def roles(self) -> list[Role]:
        """Those that it could serve."""
        return [Role.ARBITER] if self.server else [role for role in Role if role.kind is self.kind]

    def report(self, role: Role) -> Report | None:
        report = self.reports.get(role.tier)
        return report if report and report.holds_for(role) else None


class Index(Struct):
    entries: dict[str, Entry] = field(default_factory=dict)
    assigned: dict[Role, str] = field(default_factory=dict)

    def entry(self, name: str) -> Entry:
        if name not in self.entries:
            raise LibraryError(f"There is no model named {name} on this computer")
        return self.entries[name]

    def drop(self, name: str) -> None:
        self.entries.pop(name, None)
        self.assigned = {role: held for role, held in self.assigned.items() if held != name}


def shipped() -> dict[str, Entry]:
    return _decode(SHIPPED / INDEX).entries


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._index = folder / INDEX

    def read(self) -> Index:
        if not self._index.exists():
            return self._with_shipped(Index())
        try:
            with self._lock():  # Windows cannot replace a file that is being read.
                return self._load()
        except OSError as error:
            raise LibraryError(f"{self._index} cannot be read: {error.strerror}") from error

    def path(self, entry: Entry) -> Path:
        return (SHIPPED if self.is_shipped(entry) else self.folder) / entry.file_name

    def is_shipped(self, entry: Entry) -> bool:
        return (SHIPPED / entry.file_name).exists() and not (self.folder / entry.file_name).exists()

    def intact(self, entry: Entry) -> bool:
        return bool(entry.server) or files.unchanged(self.path(entry), entry.digest, entry.stamp)

    def objection(self, entry: Entry, role: Role) -> str:
        """Why it may not serve in this role, if it may not."""
        if role not in entry.roles:
            return f"{entry.name} is the wrong kind of model to be the {role}"
        if not self.intact(entry):
            return f"The file of {entry.name} has changed or is missing. Get or add it again"
        if not (report := entry.report(role)):
            return f"{entry.name} has not been evaluated for Tier {role.tier} on this computer"
        return "" if report.passed else f"{entry.name} did not pass the gate for Tier {role.tier}"

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty folder in which to make a model's file. What a crash left there is cleared."""
        folder = self.folder / "incoming"
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.folder / "incoming.lock").acquire(timeout=0)
        except Timeout:
            raise LibraryError("Another model is being added. Try again when it is done") from None
        with held:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def check_name(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise LibraryError("A model's name is up to 80 letters, digits, dots and dashes")
        # Two names that differ only in case would share a file on Windows and macOS.
        for entry in self.read().entries.values():
            if entry.name.lower() == name.lower() and (entry.name != name or self.intact(entry)):
                raise LibraryError(f"There is already a model named {entry.name}")

    def add_file(self, name: str, staged: Path, kind: Kind, origin: str, license: str) -> None:
        with staged.open("r+b") as file:
            os.fsync(file.fileno())
        entry = Entry(name, kind, files.digest_of(staged), origin, license, files.stamp_of(staged))
        with self._changing() as index:
            staged.replace(self.folder / entry.file_name)
            index.drop(name)
            index.entries[name] = entry

    def add_server(self, name: str, server: Server) -> None:
        digest = hashlib.sha256(f"{server.url} {server.model}".encode()).hexdigest()
        with self._changing() as index:
            index.drop(name)
            index.entries[name] = Entry(name, Kind.WRITER, digest, server.url, server=server)

    def record(self, examined: Entry, role: Role, report: Report) -> None:
        with self._changing() as index:
            entry = index.entry(examined.name)
            if entry.digest != examined.digest:
                raise LibraryError(f"{entry.name} was replaced while it was being evaluated")
            entry.reports[role.tier] = report

    def assign(self, role: Role, name: str | None) -> None:
        with self._changing() as index:
            if name is None:
                index.assigned.pop(role, None)
            elif objection := self.objection(index.entry(name), role):
                raise LibraryError(objection)
            else:
                index.assigned[role] = name

    def remove(self, name: str) -> None:
        with self._changing() as index:
            index.drop(index.entry(name).name)

    @contextmanager
    def _changing(self) -> Iterator[Index]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._lock():
            index = self._load()
            before = {entry.file_name for entry in index.entries.values()}
            yield index
            for unused in before - {entry.file_name for entry in index.entries.values()}:
                (self.folder / unused).unlink(missing_ok=True)
            draft = self._index.with_suffix(".new")
            with draft.open("wb") as file:
                file.write(msgspec.json.format(msgspec.json.encode(index)))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._index)

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "library.lock")

    def _load(self) -> Index:
        return self._with_shipped(_decode(self._index))

    def _with_shipped(self, index: Index) -> Index:
        for name, brought in shipped().items():
            held = index.entries.get(name)
            if held and (held.server or (self.folder / held.file_name).exists()):
                continue
            if held and held.digest == brought.digest:
                brought.reports = held.reports
            with suppress(OSError):  # Installing gives the file a new time.
                brought.stamp = brought.stamp[0], files.stamp_of(self.path(brought))[1]
            index.entries[name] = brought
        return index


def _decode(path: Path) -> Index:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Index)
    except FileNotFoundError:
        return Index()
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LibraryError(
            f"{path} is damaged. Delete its folder, and get the models again"
        ) from error
