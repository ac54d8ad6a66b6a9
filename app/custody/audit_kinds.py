"""What kind of thing an audit entry tells of, and how much of it a person may see."""

from enum import StrEnum

from msgspec.structs import replace

from app.workspace import Workspace
from engine.access import Permission
from store.custody.audit import Entry


class Kind(StrEnum):
    VIEWS = "views"
    DECISIONS = "decisions"
    EXPORTS = "exports"
    SETTINGS = "settings"
    SIGN_INS = "sign-ins"
    PEOPLE = "people"
    BACKUPS = "backups"
    OTHER = "other"


# An action is of the first kind that has words from it.
_WORDS = {
    Kind.EXPORTS: ("exported", "printed", "copied", "sending"),
    Kind.VIEWS: ("viewed", "agent read"),
    Kind.SIGN_INS: ("signed in", "sign in", "emergency access", "locked the window"),
    Kind.PEOPLE: ("a person", "passphrase", "recovery key", "their name", "the workspace"),
    Kind.BACKUPS: ("backup", "back up"),
    Kind.SETTINGS: (
        *("changed", "policy", "mapped", "mapping", "connected", "kill switch", "pinned"),
        *("registered", "revoked", "loaded", "watch", "sharing", "model server"),
    ),
    Kind.DECISIONS: (
        *("approved", "rejected", "snoozed", "decision", "accepted", "a fact", "an entry"),
        *("corrected", "closed", "handed", "settled"),
    ),
}


def kind_of(action: str) -> Kind:
    found = (kind for kind, words in _WORDS.items() if any(each in action for each in words))
    return next(found, Kind.OTHER)


def fit_for(workspace: Workspace, entry: Entry) -> Entry:
    """Without charts, one sees who did what and when, and nothing that could name a patient."""
    if workspace.may(Permission.CHARTS):
        return entry
    harmless = kind_of(entry.action) in (Kind.PEOPLE, Kind.BACKUPS) and not entry.patient
    harmless |= entry.action in ("signed in", "changed the idle lock")
    return replace(entry, patient="", detail=entry.detail if harmless else "")
