"""An unlocked workspace and the person who unlocked it: what every use case is handed."""

import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Self

import platformdirs
from msgspec.structs import replace
from sqlite_utils import Database

from app.custody import admission
from app.errors import Forbidden, Refused, SignedOut, StoreError
from engine.access import Account, Permission, Role, refusal
from engine.cards.writes import Delivery
from engine.dates import AsOf
from store import config, database, training
from store.cards import outbox
from store.custody import accounts, audit, backups, header, unlocking
from store.custody.spool import Spool
from store.errors import Busy

Clock = Callable[[], datetime]

# All that someone without charts can read, whatever a use case may forget to require.
_ADMINISTRATIVE = {"accounts", "agents", "audit", "config", "json_each", "locks", "sqlite_master"}
# A screen reloads after every change, which is not another look.
_SAME_LOOK = timedelta(minutes=5)


def system_clock() -> datetime:
    return datetime.now().astimezone()


def home() -> Path:
    # Not the roaming profile, which Windows copies to a server.
    return platformdirs.user_data_path("Praxis", appauthor=False, roaming=False)


def default_folder() -> Path:
    return home() / "workspace"


def exists(folder: Path) -> bool:
    return (folder / header.FILE).exists()


def expect(folder: Path, passphrase: str, user: str | None) -> None:
    """Makes `Workspace.open` quicker, if there is other work to do before it."""
    unlocking.expect(folder, user, passphrase)


class Workspace:
    """Safe to share between threads: each gets a connection of its own."""

    def __init__(
        self,
        folder: Path,
        key: bytes,
        synthetic: bool,
        clock: Clock,
        admit: Callable[[Database], Account] = admission.as_owner,
    ) -> None:
        self.folder, self.synthetic, self.wall_clock = folder, synthetic, clock
        # It keeps its own time, and reaches only its own simulated EHR.
        self.is_training = synthetic and training.has_course(folder)
        self.now: Clock = self._training_time if self.is_training else clock
        # The demo is acting out its past, when later records had yet to be written.
        self.is_rehearsing = False
        self._key = key
        self._connections: dict[int, Database] = {}
        self._spool = Spool(folder, key, self.now)
        self._looks: dict[tuple[str, str], datetime] = {}
        self._held = ExitStack()
        # Until someone is admitted, Praxis acts for itself.
        self.account = admission.PRAXIS
        try:
            self._held.enter_context(database.among_others(folder / admission.IN_USE))
            database.migrate(
                self.db, lambda: backups.take(folder, key, clock(), before_update=True)
            )
            admission.found(self.db, folder, clock())
            self._notice_crash()
            self.account = admit(self.db)
            self._confine(self.db)
        except BaseException:
            self.close()
            raise

    @classmethod
    def open(
        cls,
        folder: Path,
        passphrase: str | None = None,
        *,
        user: str | None = None,
        via: str = "",
        synthetic: bool = False,
        clock: Clock = system_clock,
    ) -> Self:
        """As `user`, or else its owner. Creates it on first use. May raise `NeedsPassphrase`."""
        admission.make_folder(folder)
        with unlocking.door(folder):
            if found := unlocking.existing(folder):
                entry = unlocking.by_passphrase(folder, user, passphrase, clock())
                synthetic = found.synthetic
            else:
                name = admission.tidy_name(user or unlocking.login_name())
                entry = unlocking.create(folder, name, passphrase, synthetic=synthetic)
            admit = admission.by_slot(folder, entry, clock())
            if synthetic and not user and training.has_course(folder):
                admit = admission.in_seat(training.course(folder).seat, admit)
            workspace = cls(folder, entry.key, synthetic, clock, admit)
            with ExitStack() as failing:
                failing.push(workspace)
                admission.audit_failures(folder, workspace._spool)
                workspace.audit_soon("signed in", detail=via)
                failing.pop_all()
        return workspace

    def _training_time(self) -> datetime:
        return training.course(self.folder).time_at(self.wall_clock())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._connections and self.account is not admission.PRAXIS:
            with suppress(StoreError, SignedOut):  # The spool keeps them for the next writer.
                self.catch_up()
        self._spool.close()
        while self._connections:
            self._connections.popitem()[1].close()
        self._held.close()

    @property
    def db(self) -> Database:
        thread = threading.get_ident()
        if thread not in self._connections:
            self._connections[thread] = self._confine(database.connect(self.folder, self._key))
        return self._connections[thread]

    @contextmanager
    def reading(self) -> Iterator[Database]:
        outermost = not self.db.conn.in_transaction
        with database.reading(self.db) as db:
            if outermost:
                self._check_standing(db)
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        outermost, moved = not self.db.conn.in_transaction, []
        with database.writing(self.db) as db:
            if outermost:
                self._check_standing(db)
                moved = self._spool.copy_into(db)
            yield db
        with suppress(StoreError):  # The write has been made, and must not be reported as failed.
            self._spool.drop(moved)

    @contextmanager
    def sending(self, *, wait: bool = True) -> Iterator[None]:
        """The sole right to send approvals, or to change where they go."""
        with database.alone(self.folder / "send.lock", wait=wait):
            with self.unconfined(), self.writing() as db:
                outbox.doubt_interrupted(db)
            yield

    @contextmanager
    def changing_keys(self) -> Iterator[tuple[Database, bytes]]:
        """A write to accounts and locks, with the key to wrap.

        The header holds both the old slots and the new while the database commits, so whichever
        way a crash falls, those that count are there.
        """
        with unlocking.door(self.folder):
            with self.writing() as db:
                yield db, self._key
                if slots := accounts.slots(db):
                    header.write(self.folder, *header.slots(self.folder), *slots)
            header.settle(self.folder, slots)

    def _notice_crash(self) -> None:
        with self.reading() as db:
            unfinished = outbox.in_state(db, Delivery.SENDING)
        if unfinished:
            with suppress(Busy), self.sending(wait=False):
                pass

    @property
    def user(self) -> str:
        return self.account.name

    def may(self, permission: Permission) -> bool:
        return self.account.may(permission)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(refusal(permission))

    def _check_standing(self, db: Database) -> None:
        """Removing someone, or changing their roles, ends the sittings that they have open."""
        if self.account.id:
            now = accounts.get(db, self.account.id)
            if not now or now.roles != self.account.roles:
                raise SignedOut
            self.account = now

    def _confine(self, db: Database) -> Database:
        if not self.may(Permission.CHARTS):
            database.confine(db, _ADMINISTRATIVE)
        return db

    @contextmanager
    def unconfined(self) -> Iterator[None]:
        """For an administrator's work that passes through patients' tables but shows none."""
        if not self.may(Permission.CHARTS):
            database.confine(self.db, None)
        try:
            yield
        finally:
            self._confine(self.db)

    def name_owner(self, name: str) -> None:
        """Changes the name of the person who is signed in."""
        if Role.EMERGENCY in self.account.roles:
            raise Refused("Emergency access has no account to rename")
        with self.changing_keys() as (db, _):
            renamed = replace(self.account, name=admission.free_name(db, name, self.account.id))
            accounts.put(db, renamed)
            audit.append(db, self.now(), renamed.name, "changed their name", "", f"Was {self.user}")
        self.account = renamed

    def audit(self, action: str, patient: str = "", detail: str = "") -> None:
        """Commits with the write that it tells of."""
        with self.writing() as db:
            audit.append(db, self.now(), self.user, action, patient, detail)

    def audit_soon(self, action: str, patient: str = "", detail: str = "") -> None:
        """Never waits for a writer. The entry joins the chain with the next write."""
        self._spool.add(self.now(), self.user, action, patient, detail)

    def viewed(self, what: str, patient: str = "") -> None:
        """Allows and audits a look at patients' records."""
        self.require(Permission.CHARTS)
        now, before = self.now(), self._looks.get((what, patient))
        if before is None or abs(now - before) >= _SAME_LOOK:
            self.audit_soon("viewed", patient, what)
            self._looks[what, patient] = now

    def catch_up(self) -> None:
        """Brings the audit chain up to date, unless someone is writing."""
        if not self.db.conn.in_transaction and self._spool.waiting():
            with suppress(Busy), database.impatient(self.db), self.writing():
                pass

    @property
    def pinned(self) -> date | None:
        with self.reading() as db:
            return config.get(db, "pinned", date)

    @property
    def as_of(self) -> AsOf:
        """The end of the pinned day, or else of today, in this computer's time zone."""
        day = (pinned := self.pinned) or self.now().date()
        ends = datetime.combine(day + timedelta(1), time()).timestamp()
        return AsOf(day, ends, is_now=not (pinned or self.is_rehearsing))
