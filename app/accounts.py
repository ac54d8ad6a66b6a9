"""The people who may open this workspace."""

from app.workspace import Workspace
from engine.access import Account, Permission


def colleagues(workspace: Workspace) -> list[Account]:
    """Everyone whom work on a patient can be given to, the person asking among them."""
    return [each for each in [workspace.account] if each.may(Permission.COORDINATE)]
