"""The practice's emergency wording. A clinician approves each version, and a person gives it."""

from app.errors import Refused
from app.runtime import directory
from app.workspace import Workspace
from engine.access import Permission
from engine.loops import wording
from engine.loops.wording import EmergencyWording
from store import config

_KEY = "emergency wording"


def versions(workspace: Workspace) -> list[EmergencyWording]:
    with workspace.reading() as db:
        return config.get(db, _KEY, list[EmergencyWording]) or []


def current(workspace: Workspace) -> EmergencyWording | None:
    return next(reversed(versions(workspace)), None)


def approve(workspace: Workspace, text: str) -> EmergencyWording:
    workspace.require(Permission.APPROVE)
    text = " ".join(text.split())
    if not text or len(text) > wording.LONGEST:
        raise Refused(f"The wording needs from 1 to {wording.LONGEST} characters")
    with workspace.writing() as db:
        if why := wording.breach(text, directory.find(workspace, "engagement")):
            raise Refused(why)
        earlier = versions(workspace)
        new = EmergencyWording(len(earlier) + 1, text, workspace.user, workspace.now())
        config.put(db, _KEY, [*earlier, new])
        workspace.audit("approved the emergency wording", detail=f"version {new.version}")
    return new
