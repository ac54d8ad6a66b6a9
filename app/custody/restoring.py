"""From a backup to a working workspace, on this computer or a new one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlite_utils import Database

from app.custody import accounts, admission
from app.errors import NotAdmitted, Refused
from app.progress import Progress, quietly
from app.workspace import Clock, system_clock
from engine.cards.writes import Delivery
from store import config, database
from store.cards import outbox
from store.custody import accounts as stored
from store.custody import attempts, audit, backups, files, header, keys, spool, unlocking
from store.custody.header import RECOVERY, Slot
from store.errors import NoKeyring, StoreError

# The header leaves first and arrives last, so that a crash never leaves what looks whole.
_FILES = (
    header.FILE,
    attempts.FILE,
    *(name + end for name in (spool.FILE, database.FILE) for end in ("-wal", "-shm", "")),
)
_DRIFT = timedelta(days=1)
_MAY_HAVE_GONE_SINCE = (Delivery.QUEUED, Delivery.SENDING, Delivery.REJECTED)


class Restored(NamedTuple):
    owner: str
    people: list[str]
    # Approvals that were waiting at the time of the backup, and are now held for checking.
    held: int
    # Where the workspace that was here has been put.
    set_aside: Path | None

    @property
    def advice(self) -> list[str]:
        said = [
            f"Restored. It opens for {', '.join(self.people)}; remove anyone who has left since.",
            "Work done after the backup is not in it. If a card that you had approved comes back, "
            "look in the EHR before approving it again.",
        ]
        if self.held:
            said.append(
                f"Whatever was waiting in the outbox ({self.held}) may have been sent since, "
                "so it is held until it has been checked."
            )
        if self.set_aside:
            said.append(f"The workspace that was here is now in {self.set_aside}.")
        return said


def is_occupied(folder: Path) -> bool:
    data = folder / database.FILE
    return (folder / header.FILE).exists() or (data.exists() and data.stat().st_size > 0)


def restore(
    backup: Path,
    folder: Path,
    secret: str,
    passphrase: str,
    *,
    replace: bool = False,
    progress: Progress = quietly,
    clock: Clock = system_clock,
) -> Restored:
    """`secret` opens the backup, and `passphrase` becomes the owner's. Nothing is ever deleted."""
    accounts.check_passphrase(passphrase)
    now = clock()
    backup = _newest_in(backup, now)
    key, (slot, *_) = _unlock(backup, secret)
    admission.make_folder(folder)
    with (
        unlocking.door(folder),
        database.alone(folder / admission.IN_USE, wait=False),
        backups.scratch(folder / "restore.new") as room,
    ):
        if is_occupied(folder) and not replace:
            raise Refused(f"{folder} already holds a workspace, which has not been touched")
        progress("Checking the backup", 0.1)
        with _unpacked(backup, room, key) as db:
            progress("Restoring", 0.7)
            database.migrate(db)
            with database.writing(db):
                if slot.holder == RECOVERY:  # It may be newer than the backup's own.
                    stored.set_lock(db, RECOVERY, slot.lock)
                restored = _revive(db, key, passphrase, backup, now)
                header.write(room, *stored.slots(db))
        aside = _set_aside(folder, now)
        for name in (database.FILE, header.FILE):
            files.move(room / name, folder / name)
    return restored._replace(set_aside=aside)


def rehearse(backup: Path, secret: str) -> int:
    """Opens and checks a backup, which stays encrypted. Returns how many audit entries it holds."""
    backup = _newest_in(backup, system_clock())
    with (
        TemporaryDirectory() as room,
        _unpacked(backup, Path(room), _unlock(backup, secret).key) as db,
        database.reading(db),
    ):
        if broken := audit.first_break(db):
            raise Refused(f"The backup opens, but its audit entry {broken} is missing or changed")
        return audit.last(db)[0]


def has_recovery_key(backup: Path) -> bool:
    backup = _newest_in(backup, system_clock())
    return any(slot.holder == RECOVERY for slot in _slots_for(backup))


def _newest_in(place: Path, now: datetime) -> Path:
    if not place.is_dir():
        return place
    found = backups.listed(place)
    if len({each.series for each in found}) > 1:
        raise Refused(f"{place} holds the backups of several workspaces; name one file")
    if not found:
        raise Refused(f"{place} holds no backups")
    if found[0].at > now + _DRIFT and found[-1].at <= now:
        # One clock or the other was wrong, so the dates do not say which is the newest.
        raise Refused(f"{found[0].path} is dated in the future; check the clock, or name one file")
    return found[0].path


def _slots_for(backup: Path) -> list[Slot]:
    """A series shares one key, so what opens a later backup opens this one too."""
    opening = backups.header_of(backup)
    if opening.synthetic:
        raise Refused("That is a backup of the demo")
    slots, beside = list(opening.slots), backups.listed(backup.parent)
    for this in (each for each in beside if each.path == backup):
        for later in (each for each in beside if each.series == this.series and each.at > this.at):
            with suppress(StoreError):  # Damage to that one may be why this one is wanted.
                slots += backups.header_of(later.path).slots
    return list(dict.fromkeys(slots))


def _unlock(backup: Path, secret: str) -> unlocking.Entry:
    slots = _slots_for(backup)
    for slot in slots:
        typed = keys.as_issued(secret) if slot.holder == RECOVERY else secret
        with suppress(NoKeyring):
            if entry := unlocking.try_slots([slot], typed or "-"):
                return entry
    if any(slot.holder == RECOVERY for slot in slots):
        raise NotAdmitted(
            "That is not the recovery key of this backup, or of a later one beside it"
        )
    if any(isinstance(slot.lock, keys.Wrapped) for slot in slots):
        raise NotAdmitted("This backup has no recovery key; give the passphrase of its owner")
    raise NotAdmitted("This backup has no recovery key, and its key is not in this keyring")


@contextmanager
def _unpacked(backup: Path, room: Path, key: bytes) -> Iterator[Database]:
    backups.unpack(backup, room)
    with closing(database.connect(room, key)) as db:
        with database.reading(db):
            backups.check(db)
        yield db


def _revive(db: Database, key: bytes, passphrase: str, backup: Path, now: datetime) -> Restored:
    owner = admission.as_owner(db)
    accounts.lock_with(db, owner.id, key, passphrase)
    held = outbox.in_state(db, *_MAY_HAVE_GONE_SINCE)
    why = "Restored from a backup; it may have been sent or withdrawn after that was taken"
    for item in held:
        outbox.move(db, item.write.id, _MAY_HAVE_GONE_SINCE, Delivery.UNKNOWN, why)
    admission.begin_series(db)  # So that this copy never rotates away the original's backups.
    config.put(db, "backup", None)
    config.put(db, admission.FOUNDED, now)
    audit.append(db, now, admission.KEYHOLDER, "restored a backup", "", backup.name)
    names = [each.name for each in stored.everyone(db) if not each.removed]
    return Restored(owner.name, names, len(held), None)


def _set_aside(folder: Path, now: datetime) -> Path | None:
    if not is_occupied(folder):
        for name in _FILES:  # What is left of a workspace that has gone, under another key.
            (folder / name).unlink(missing_ok=True)
        return None
    aside = folder / f"replaced-{now:%Y%m%d-%H%M%S}"
    aside.mkdir(mode=0o700)
    for name in _FILES:
        if (folder / name).exists():
            files.move(folder / name, aside / name)
    return aside
