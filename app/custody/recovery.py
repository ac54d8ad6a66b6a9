"""The recovery key: making one, and the two ways in that it gives."""

from pathlib import Path

from app.custody import accounts, admission
from app.errors import Refused
from app.workspace import Clock, Workspace, exists, system_clock
from engine.access import Account
from store import config
from store.custody import accounts as stored
from store.custody import attempts, keys, unlocking
from store.custody.header import RECOVERY

LACKING = "There is no recovery key, so a lost passphrase would lose this workspace and its backups"

_DECLINED = "recovery key declined by"


def has_key(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        return any(slot.holder == RECOVERY for slot in stored.slots(db))


def is_lacking(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        holders = {slot.holder for slot in stored.slots(db)}
    return bool(holders) and RECOVERY not in holders and not workspace.synthetic


def should_offer(workspace: Workspace) -> bool:
    """To each owner, until they make one or `decline`. A notice goes on reminding them."""
    with workspace.reading() as db:
        declined = config.get(db, _DECLINED, str) == workspace.account.id
    return workspace.account.owner and not declined and is_lacking(workspace)


def decline(workspace: Workspace) -> None:
    accounts.require_owner(workspace)
    with workspace.writing() as db:
        config.put(db, _DECLINED, workspace.account.id)
        workspace.audit("put off making a recovery key")


def new_key(workspace: Workspace, passphrase: str | None) -> str:
    """In place of any other. It is not kept, so this is the only time that it can be shown."""
    accounts.require_owner(workspace)
    words = keys.new_recovery_key()
    with workspace.changing_keys() as (db, key):
        accounts.prove(workspace, passphrase)
        replaced = has_key(workspace)
        stored.set_lock(db, RECOVERY, keys.wrap(key, keys.as_issued(words)))
        workspace.audit("replaced the recovery key" if replaced else "made a recovery key")
    return words


def reset_owner(
    folder: Path, recovery_key: str, passphrase: str, clock: Clock = system_clock
) -> Account:
    """For an owner who has forgotten their passphrase or lost their keyring."""
    accounts.check_passphrase(passphrase)
    with (
        _open(folder, recovery_key, admission.KEYHOLDER, clock) as workspace,
        workspace.changing_keys() as (db, key),
    ):
        owner = admission.as_owner(db)
        accounts.lock_with(db, owner.id, key, passphrase)
        workspace.audit("reset the owner's passphrase", detail=owner.name)
        attempts.forgive(folder, owner.id)
    return owner


def emergency(
    folder: Path, recovery_key: str, name: str, reason: str, clock: Clock = system_clock
) -> Workspace:
    """Charts can be read and nothing decided, until the workspace is locked or closed."""
    name = admission.tidy_name(name)
    if not reason.strip():
        raise Refused("Emergency access needs a reason")
    workspace = _open(folder, recovery_key, f"{name} (emergency access)", clock)
    try:
        workspace.audit_soon("took emergency access", detail=" ".join(reason.split()))
        workspace.catch_up()
    except BaseException:
        workspace.close()
        raise
    return workspace


def _open(folder: Path, recovery_key: str, name: str, clock: Clock) -> Workspace:
    if not exists(folder):
        raise Refused(f"There is no workspace in {folder}")
    with unlocking.door(folder):
        found = unlocking.existing(folder)
        entry = unlocking.by_recovery_key(folder, recovery_key, clock())
        admit = admission.by_slot(folder, entry, clock(), name)
        return Workspace(folder, entry.key, bool(found and found.synthetic), clock, admit)
