"""A whole review: the rules on everyone, and then the agents on the few."""

from datetime import date

from msgspec.structs import replace

from app.cards import reviewing
from app.cards.reviewing import Funnel
from app.care import messages
from app.loops import following
from app.progress import Progress, quietly
from app.runtime import starting, working
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.runs import Trigger
from store import runs


def review(workspace: Workspace, as_of: date | None = None, progress: Progress = quietly) -> Funnel:
    """At someone's request. Pins the workspace to `as_of`, or returns it to the present."""
    workspace.require(Permission.COORDINATE)
    gate = reviewing.review(workspace, as_of, progress)
    following.follow(workspace, progress)
    messages.screen(workspace, progress)
    reasoned = working.work(workspace, Trigger.REQUEST, progress)
    with workspace.reading():
        # Counted again, because an agent may have raised a card.
        funnel = reviewing.funnel(workspace, gate.scored, gate.published)
        return replace(funnel, strong=len(starting.strong_candidates(workspace)), reasoned=reasoned)


def funnel(workspace: Workspace) -> Funnel:
    """As things stand. `reasoned` counts the strong candidates whose reasoning is up to date."""
    with workspace.reading() as db:
        strong = starting.strong_candidates(workspace)
        attached = {each.candidate for held in runs.attachments(db).values() for each in held}
        reasoned = sum(row.card.id in attached for row in strong)
        return replace(reviewing.funnel(workspace), strong=len(strong), reasoned=reasoned)
