"""Commands that rank the panel, and say how far its data can be trusted."""

from datetime import date

import click

from app.cards import queue, reviewing
from app.intake import importing
from app.runtime import rounds
from engine.cards.handoffs import Tray
from engine.text import count
from ui.cli.cards import showing as formats
from ui.cli.console import Console, Day, command
from ui.wording import cards as wording


@command("problems")
@click.option("--dismiss", is_flag=True, help="Accept the data as it is, and clear the list.")
def problems(console: Console, dismiss: bool) -> None:
    """List what imports could not read."""
    if dismiss:
        dismissed = importing.dismiss_problems(console.workspace)
        console.say(f"Dismissed {count(dismissed, 'problem')}", {"dismissed": dismissed})
        return
    for problem in queue.status(console.workspace).problems:
        console.say(str(problem), problem)


@command("review")
@click.option("--as-of", type=Day(), help="Pin the workspace to the end of this day.")
def review(console: Console, as_of: date | None) -> None:
    """Score the panel. Without --as-of, as of today."""
    funnel = rounds.review(console.workspace, as_of, console.progress)
    warn_of_limits(console)
    console.say(wording.funnel(funnel), funnel)


@command("queue")
@click.option("--all", "everything", is_flag=True, help="Add waiting, backlog and routine cards.")
def queue_(console: Console, everything: bool) -> None:
    """List Today's cards, most pressing first."""
    reviewing.refresh(console.workspace, progress=console.progress)
    warn_of_limits(console)
    for tray in Tray if everything else [Tray.TODAY]:
        for row in queue.tray(console.workspace, tray):
            console.say(*formats.row(row, tray))


def warn_of_limits(console: Console) -> None:
    for notice in wording.notices(queue.status(console.workspace)):
        console.warn(notice.text)


COMMANDS = [problems, review, queue_]
