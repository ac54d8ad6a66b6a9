"""What someone should know of without going to look: uses of the recovery key, changes to who
has access, a clock that was put back, and backups that are not being taken."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from app.custody import backups, recovery
from app.custody.audit_kinds import fit_for
from app.workspace import Workspace
from engine.access import Permission
from store.custody import accounts, audit, spool

_NOTABLE = (
    spool.LOST,
    "took emergency access",
    "reset the owner's passphrase",
    "restored a backup",
    "replaced the recovery key",
    "handed over the workspace",
    "reset a passphrase",
    "added a person",
    "changed a person's roles",
    "removed a person",
    "changed their name",
    "changed the backup folder",
    "changed the idle lock",
    "watched a folder",
    "connected an EHR",
    "connected a test server",
    "allowed a model server",
)
_GUESSING = "failed to sign in repeatedly"
_DRIFT = timedelta(hours=1)


class Notice(NamedTuple):
    # Only an event can be dismissed. The others last until they are put right.
    kind: Literal["event", "backup", "recovery"]
    text: str
    number: int = 0


def current(workspace: Workspace) -> list[Notice]:
    found = _events(workspace) if workspace.may(Permission.AUDIT) else []
    if _heeds_the_clock(workspace):
        found = sorted([*found, *_clock(workspace)], key=lambda notice: notice.number)
    if trouble := backups.trouble(workspace):
        found.append(Notice("backup", trouble))
    if workspace.account.owner and recovery.is_lacking(workspace):
        found.append(Notice("recovery", recovery.LACKING))
    return found


def dismiss(workspace: Workspace, through: int) -> None:
    """For this person alone, so that nobody can dismiss a notice on another's behalf."""
    if not _heeds_the_clock(workspace):
        workspace.require(Permission.AUDIT)
    with workspace.writing() as db:
        accounts.mark_noticed(db, workspace.account.id, through)
        workspace.audit("dismissed notices", detail=f"Through entry {through}")


def _events(workspace: Workspace) -> list[Notice]:
    with workspace.reading() as db:
        seen = accounts.noticed(db, workspace.account.id)
        entries = audit.select(db, actions=(*_NOTABLE, _GUESSING), after=seen)
    return [
        Notice("event", _told(fit_for(workspace, entry)), entry.number)
        for entry in reversed(entries)
        if entry.actor != workspace.user or entry.action == _GUESSING
    ]


def _heeds_the_clock(workspace: Workspace) -> bool:
    return workspace.may(Permission.COORDINATE) or workspace.may(Permission.AUDIT)


def _clock(workspace: Workspace) -> list[Notice]:
    with workspace.reading() as db:
        seen = accounts.noticed(db, workspace.account.id)
        ahead = audit.last_later_than(db, workspace.now() + _DRIFT, seen or 0)
    if not ahead or workspace.synthetic:
        return []
    return [Notice("event", _clock_is_behind(ahead), ahead.number)]


def _clock_is_behind(ahead: audit.Entry) -> str:
    """A review cannot rely on what is dated after today, so cards would vanish."""
    at = datetime.fromisoformat(ahead.at)
    return (
        f"This computer's clock has gone back since {at.day} {at:%b %Y at %H:%M}. "
        "Check its date: cards may be missing until it is right"
    )


def _told(entry: audit.Entry) -> str:
    at = datetime.fromisoformat(entry.at)
    who = entry.actor.removesuffix(" (emergency access)")
    told = f"{who} {entry.action} on {at.day} {at:%b at %H:%M}"
    return f"{told} ({entry.detail})" if entry.detail else told
