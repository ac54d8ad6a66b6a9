"""Which servers a workspace's records may go to.

Anyone at the computer can change its library of models, so this is kept in the workspace.
"""

from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from models.server import Server
from store import config

CONSENT = (
    "Parts of patients' records, with their names and messages, will be sent to this server. "
    "The practice runs it, or has an agreement that covers this."
)


def is_approved(workspace: Workspace | None, server: Server) -> bool:
    if not workspace:
        return False
    with workspace.reading() as db:
        return bool(config.get(db, _key(server), bool))


def approve(workspace: Workspace, server: Server, *, consent: bool) -> None:
    """It takes a clinician, because whoever runs the server can read what is sent."""
    workspace.require(Permission.TUNE)
    if not consent:
        raise Refused(f"{server.url} needs your consent. {CONSENT}")
    with workspace.writing() as db:
        config.put(db, _key(server), True)
        workspace.audit("allowed a model server", detail=f"{server.model} at {server.url}")


def withdraw(workspace: Workspace, server: Server) -> None:
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        config.put(db, _key(server), None)
        workspace.audit("barred a model server", detail=f"{server.model} at {server.url}")


def _key(server: Server) -> str:
    """By address, because a name can be given to another server."""
    return f"model server {server.url} {server.model}"
