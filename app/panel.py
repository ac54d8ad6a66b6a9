"""The whole panel, a row each."""

from app.workspace import Workspace
from engine.access import Permission
from engine.summaries import Summary
from store import outcomes


def rows(workspace: Workspace) -> list[Summary]:
    """As of the latest review, with the dead and the transferred among them."""
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        return outcomes.summaries(db)
