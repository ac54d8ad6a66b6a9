"""Check the workspace for damage, and its audit log for tampering."""

from msgspec import Struct

from app.workspace import Workspace
from engine.access import Permission
from store import database
from store.custody import audit
from store.errors import Damaged


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str = ""


def verify(workspace: Workspace) -> list[Check]:
    workspace.require(Permission.AUDIT)
    workspace.catch_up()
    with workspace.unconfined(), workspace.reading() as db:
        if damage := database.damage(db):
            return [Check("database", False, str(Damaged(damage[0])))]
        broken, (last, seal) = audit.first_break(db), audit.last(db)
    whole = f"Through entry {last}, sealed {seal[:16]}"
    detail = f"Entry {broken} is missing or has been changed" if broken else whole
    return [Check("database", True), Check("audit chain", not broken, detail)]
