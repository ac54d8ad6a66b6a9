"""The people who may open a workspace.

Whoever sets a passphrase can sign in with it. So giving clinical access, or a new passphrase to
someone who has it, takes an administrator who is also a clinician.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from sqlite_utils import Database

from app.custody import admission
from app.errors import Forbidden, Refused
from app.workspace import Workspace
from engine.access import ASSIGNABLE, OWNERS_ROLES, Account, Permission, Role
from store import config
from store.custody import accounts, attempts, header, keys, unlocking
from store.custody.header import RECOVERY

SHORTEST_PASSPHRASE = 10
IDLE_MINUTES = range(1, 61)
KEY_UNCHANGED = (
    "The workspace's key does not change. If they copied its folder, they could read that copy, "
    "and any later copy or backup that they obtain."
)

_USUAL_IDLE_MINUTES = 10


class Name(NamedTuple):
    """What the sign-in screen can know."""

    name: str
    has_passphrase: bool


def names(folder: Path) -> list[Name]:
    """The owner first."""
    slots = sorted(header.slots(folder), key=lambda slot: (not slot.owner, slot.name.casefold()))
    wrapped = {slot.holder for slot in slots if isinstance(slot.lock, keys.Wrapped)}
    people = {slot.holder: slot.name for slot in slots if slot.holder != RECOVERY}
    return [Name(name, holder in wrapped) for holder, name in people.items()]


def colleagues(workspace: Workspace) -> list[Account]:
    """Everyone whom work on a patient can be given to, the person asking among them."""
    return [each for each in everyone(workspace) if each.may(Permission.COORDINATE)]


def everyone(workspace: Workspace) -> list[Account]:
    with workspace.reading() as db:
        return [each for each in accounts.everyone(db) if not each.removed]


def add(workspace: Workspace, name: str, roles: Iterable[Role], passphrase: str) -> Account:
    """The name of someone who was removed brings them back."""
    workspace.require(Permission.ADMINISTER)
    with workspace.changing_keys() as (db, key):
        if any(isinstance(slot.lock, keys.InKeyring) for slot in header.slots(workspace.folder)):
            raise Refused(
                "The key is in this computer's keyring, where anyone at it could use it. "
                "Set your own passphrase first, with the keyring unlocked"
            )
        gone = (each for each in accounts.everyone(db) if each.removed)
        former = next((each.id for each in gone if unlocking.same_name(each.name, name)), None)
        id = former or unlocking.new_holder()
        account = Account(id, admission.free_name(db, name, id), _checked(roles))
        _require_reach(workspace, account)
        accounts.put(db, account)
        lock_with(db, id, key, passphrase)
        workspace.audit("added a person", detail=f"{account.name}: {account.standing}")
        accounts.mark_noticed(db, id)
    return account


def set_roles(
    workspace: Workspace, name: str, roles: Iterable[Role], passphrase: str | None = None
) -> Account:
    workspace.require(Permission.ADMINISTER)
    with workspace.changing_keys() as (db, key):
        before = _other(workspace, name)
        after = replace(before, roles=_checked(roles))
        if after.roles - before.roles - {Role.ADMINISTRATOR}:
            _require_reach(workspace, after)
        if needs_new_passphrase(before, after.roles):
            if not passphrase:
                raise Refused(f"To be given charts, {before.name} must choose a new passphrase")
            lock_with(db, after.id, key, passphrase)
        accounts.put(db, after)
        workspace.audit("changed a person's roles", detail=f"{after.name}: {after.standing}")
    return after


def needs_new_passphrase(account: Account, roles: Iterable[Role]) -> bool:
    """The old one may have been chosen by an administrator who has no charts."""
    after = replace(account, roles=frozenset(roles))
    return after.may(Permission.CHARTS) and not account.may(Permission.CHARTS)


def remove(workspace: Workspace, name: str) -> Account:
    workspace.require(Permission.ADMINISTER)
    with workspace.changing_keys() as (db, _):
        account = _other(workspace, name)
        accounts.put(db, replace(account, roles=frozenset(), removed=True))
        accounts.set_lock(db, account.id, None)
        workspace.audit("removed a person", detail=account.name)
    return account


def reset_passphrase(workspace: Workspace, name: str, passphrase: str) -> Account:
    workspace.require(Permission.ADMINISTER)
    with workspace.changing_keys() as (db, key):
        account = _other(workspace, name)
        _require_reach(workspace, account)
        lock_with(db, account.id, key, passphrase)
        workspace.audit("reset a passphrase", detail=account.name)
        attempts.forgive(workspace.folder, account.id)
    return account


def change_passphrase(workspace: Workspace, current: str | None, new: str) -> None:
    """One's own. It takes the key out of the keyring, if it was there."""
    if workspace.synthetic and workspace.account.owner:
        raise Refused("The demo holds nobody's data, so its owner has no passphrase")
    with workspace.changing_keys() as (db, key):
        prove(workspace, current)
        lock_with(db, workspace.account.id, key, new)
        workspace.audit("changed their passphrase")


def hand_over(workspace: Workspace, name: str, current: str | None) -> Account:
    """Makes another clinician the owner. The last owner's recovery key stops working."""
    require_owner(workspace)
    if workspace.synthetic:
        raise Refused("The demo cannot be handed over")
    with workspace.changing_keys() as (db, _):
        prove(workspace, current)
        heir = _other(workspace, name)
        if not heir.may(Permission.APPROVE):
            raise Refused("The owner must be a clinician")
        accounts.put(db, replace(workspace.account, owner=False))
        accounts.put(db, heir := replace(heir, roles=OWNERS_ROLES, owner=True))
        accounts.set_lock(db, RECOVERY, None)
        workspace.audit("handed over the workspace", detail=heir.name)
    return heir


def idle_minutes(workspace: Workspace) -> int:
    with workspace.reading() as db:
        return config.get(db, "idle minutes", int) or _USUAL_IDLE_MINUTES


def set_idle_minutes(workspace: Workspace, minutes: int) -> None:
    workspace.require(Permission.ADMINISTER)
    if minutes not in IDLE_MINUTES:
        raise Refused(f"The window locks after {IDLE_MINUTES[0]} to {IDLE_MINUTES[-1]} minutes")
    with workspace.writing() as db:
        config.put(db, "idle minutes", minutes)
        workspace.audit("changed the idle lock", detail=f"{minutes} minutes")


def check_passphrase(passphrase: str) -> None:
    if len(passphrase.strip()) < SHORTEST_PASSPHRASE:
        raise Refused(f"A passphrase has at least {SHORTEST_PASSPHRASE} characters")


def lock_with(db: Database, holder: str, key: bytes, passphrase: str) -> None:
    check_passphrase(passphrase)
    accounts.set_lock(db, holder, keys.wrap(key, passphrase))


def prove(workspace: Workspace, passphrase: str | None) -> None:
    """So that a passer-by at an unlocked window cannot make their access last."""
    if not workspace.account.id:
        raise Refused("Emergency access has no passphrase")
    unlocking.by_passphrase(workspace.folder, workspace.user, passphrase, workspace.now())
    attempts.forgive(workspace.folder, workspace.account.id)


def require_owner(workspace: Workspace) -> None:
    if not workspace.account.owner:
        raise Forbidden("Only the workspace's owner may do that")


def within_reach(by: Account, account: Account) -> bool:
    return by.may(Permission.APPROVE) or not account.may(Permission.CHARTS)


def _require_reach(workspace: Workspace, account: Account) -> None:
    if not within_reach(workspace.account, account):
        raise Forbidden("Only an administrator who is also a clinician may give access to charts")


def _checked(roles: Iterable[Role]) -> frozenset[Role]:
    chosen = frozenset(roles)
    if not chosen or not chosen <= set(ASSIGNABLE):
        raise Refused("A person is a clinician, a nurse or coordinator, or an administrator")
    return chosen - {Role.NURSE} if Role.CLINICIAN in chosen else chosen


def find(workspace: Workspace, name: str) -> Account:
    for account in everyone(workspace):
        if unlocking.same_name(account.name, name):
            return account
    raise Refused(f"Nobody here is called {name}")


def _other(workspace: Workspace, name: str) -> Account:
    account = find(workspace, name)
    if account.id == workspace.account.id:
        raise Refused("That cannot be done to your own account")
    if account.owner:
        raise Refused(f"{account.name} owns this workspace, and must hand it over first")
    return account
