"""An unlocked workspace: what every use case is handed."""

import getpass
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Self

import platformdirs
from sqlite_utils import Database

from app.errors import Forbidden, Refused, StoreError
from engine.access import OWNER, Account, Permission, Role, refusal
from engine.dates import AsOf
from engine.writes import Delivery
from store import audit, config, database, keys, outbox
from store.errors import Busy

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now().astimezone()


def home() -> Path:
    # Not the roaming profile, which Windows copies to a server.
    return platformdirs.user_data_path("Praxis", appauthor=False, roaming=False)


def default_folder() -> Path:
    return home() / "workspace"


def exists(folder: Path) -> bool:
    return (folder / keys.HEADER).exists()


def _sign_in_name() -> str:
    try:
        return getpass.getuser()
    except ImportError, KeyError, OSError:  # Which one depends on the system and the Python.
        return "Workspace owner"


class Workspace:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(self, folder: Path, key: bytes, synthetic: bool, clock: Clock) -> None:
        self.folder, self.synthetic, self.now = folder, synthetic, clock
        self._key = key
        self._connections: dict[int, Database] = {}
        try:
            database.migrate(self.db)
            self._notice_crash()
        except BaseException:
            self.close()
            raise

    @classmethod
    def open(
        cls,
        folder: Path,
        passphrase: str | None = None,
        *,
        synthetic: bool = False,
        clock: Clock = system_clock,
    ) -> Self:
        """Creates the workspace on first use. Raises `NeedsPassphrase` if it has to have one."""
        if folder.is_file():
            raise Refused(f"{folder} is a file, but a workspace is a folder")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        data = folder / database.FILE
        # Alone, so that two first starts cannot each encrypt with a key of their own.
        with database.alone(folder / "open.lock"):
            lock = keys.read_lock(folder)
            if lock and data.exists():
                key, synthetic = keys.unlock(lock, passphrase), isinstance(lock, keys.Unprotected)
            elif lock or (data.exists() and data.stat().st_size):
                lost = data if lock else folder / keys.HEADER
                raise StoreError(f"{lost} is missing; restore it from a backup")
            else:
                data.touch(mode=0o600)
                key = keys.create(folder, passphrase, synthetic=synthetic)
            return cls(folder, key, synthetic, clock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    @property
    def db(self) -> Database:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = database.connect(self.folder, self._key)
        return self._connections[thread]

    def reading(self) -> AbstractContextManager[Database]:
        return database.reading(self.db)

    def writing(self) -> AbstractContextManager[Database]:
        return database.writing(self.db)

    @contextmanager
    def sending(self, *, wait: bool = True) -> Iterator[None]:
        """The sole right to send approvals, or to change where they go."""
        with database.alone(self.folder / "send.lock", wait=wait):
            with self.writing() as db:
                outbox.doubt_interrupted(db)
            yield

    def _notice_crash(self) -> None:
        with self.reading() as db:
            unfinished = outbox.in_state(db, Delivery.SENDING)
        if unfinished:
            with suppress(Busy), self.sending(wait=False):
                pass

    @property
    def user(self) -> str:
        """The name on decisions: the owner's, or until that is given, their sign-in name."""
        with self.reading() as db:
            return config.get(db, "owner", str) or _sign_in_name()

    @property
    def account(self) -> Account:
        return Account(OWNER, self.user, frozenset({Role.CLINICIAN, Role.ADMINISTRATOR}))

    def may(self, permission: Permission) -> bool:
        return self.account.may(permission)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(refusal(permission))

    def viewed(self, what: str, patient: str = "") -> None:
        """Allows and audits a look at patients' records."""
        self.require(Permission.CHARTS)

    def name_owner(self, name: str) -> None:
        if not name.strip():
            raise Refused("A name is needed, because it goes on everything you approve")
        with self.writing() as db:
            config.put(db, "owner", " ".join(name.split()))
            self.audit("named the owner")

    def audit(self, action: str, patient: str = "", detail: str = "") -> None:
        with self.writing() as db:
            audit.append(db, self.now(), self.user, action, patient, detail)

    @property
    def pinned(self) -> date | None:
        with self.reading() as db:
            return config.get(db, "pinned", date)

    @property
    def as_of(self) -> AsOf:
        """The end of the pinned day, or else of today, in this computer's time zone."""
        day = self.pinned or self.now().date()
        return AsOf(day, datetime.combine(day + timedelta(1), time()).timestamp())
