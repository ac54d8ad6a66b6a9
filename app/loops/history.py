"""Looking back at the follow-through agents' runs."""

from typing import NamedTuple

from app.cards.replaying import Replay, loop_run
from app.workspace import Workspace
from engine.agents.story import Chapter
from engine.loops.runs import Run, Turn
from engine.text import sentence
from store.cards import loops

MOST = 200


class Listed(NamedTuple):
    number: int
    run: Run


def listed(workspace: Workspace, loop: str | None = None) -> list[Listed]:
    """One loop's, or the latest of them all, newest first."""
    workspace.viewed("the follow-through runs")
    with workspace.reading() as db:
        found = [*loops.runs(db, loop)][::-1] if loop else loops.latest_runs(db, MOST)
    return [Listed(*each) for each in found]


def replay(listed: Listed) -> Replay:
    return loop_run(listed.run)


def story(run: Run) -> list[Chapter]:
    names = {each.id: f"{each.name}, version {each.version}" for each in run.inputs.agents}
    standing = run.standing
    return [
        *(Chapter(names[t.agent], _told(t), is_trouble=bool(t.stopped)) for t in run.turns),
        Chapter(f"The state machine: {standing.state}", (standing.says,)),
    ]


def _told(turn: Turn) -> tuple[str, ...]:
    calls = (each.tool.replace("_", " ") + " (refused)" * bool(each.refused) for each in turn.calls)
    called = f"Called {', '.join(calls)}" if turn.calls else ""
    found = [f"{sentence(each.shows)}: {each.says}" for each in turn.signs] or ["Found nothing"]
    return tuple(filter(None, (turn.stopped, called, *found)))
