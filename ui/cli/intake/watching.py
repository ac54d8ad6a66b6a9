"""Commands for the watched folder."""

import time
from pathlib import Path

import click

from app.errors import Refused
from app.intake import watching
from engine.access import Permission
from ui.cli.console import INCOMPLETE, Console, ListsByDefault, command
from ui.cli.intake.importing import report_import

_NO_FOLDER = "No folder is watched. Choose one with: praxis watch set FOLDER"


@command("list")
def list_(console: Console) -> None:
    """List the files that were lately taken from the watched folder."""
    folder = watching.folder(console.workspace)
    console.warn(f"Watching {folder}" if folder else _NO_FOLDER)
    for arrival in watching.arrivals(console.workspace):
        taken, problems = arrival.taken, arrival.problems
        outcome = "; ".join(each.message for each in problems) or taken.remark or "Imported"
        fields = taken._asdict() | {"problems": problems}
        console.say(f"{taken.at:%Y-%m-%d %H:%M}  {taken.path}  {outcome}", fields)


@command("set")
@click.argument("folder", type=click.Path(path_type=Path))
def set_(console: Console, folder: Path) -> None:
    """Choose the folder. Its files are taken while the window or `praxis watch run` is open."""
    watching.watch(console.workspace, folder)
    watched = str(watching.folder(console.workspace))
    console.say(f"Watching {watched}", {"folder": watched})


@command("stop")
def stop(console: Console) -> None:
    """Stop watching. What was imported stays."""
    watching.watch(console.workspace, None)
    console.say("No folder is watched", {"folder": None})


@command("run")
@click.option("--once", is_flag=True, help="Take what is there, and exit.")
@click.option(
    "--settle",
    type=click.FloatRange(0.1, 3600),
    default=watching.SETTLE_SECONDS,
    show_default=True,
    help="Seconds for which a file must stay unchanged.",
)
def run(console: Console, once: bool, settle: float) -> int:
    """Import and review each file that appears, until interrupted."""
    console.workspace.require(Permission.COORDINATE)
    if watching.folder(console.workspace) is None:
        raise Refused(_NO_FOLDER)
    watcher = watching.Watcher(console.workspace, settle)
    watcher.look()
    while True:
        time.sleep(settle)
        found = watcher.look()
        result = watcher.take(found, console.progress) if found.is_news else None
        problems = [*filter(None, [found.outage]), *found.locked]
        if once or found.is_news:
            for problem in problems:
                console.warn(str(problem))
        if result:
            report_import(console, result)
        if once:
            if found.unsettled:
                console.warn(f"Still being written, and left for next time: {found.unsettled}")
            elif not (result or problems):
                console.warn("Nothing new")
            return INCOMPLETE if problems or (result and not result.complete) else 0


COMMANDS = [ListsByDefault("watch", [list_, set_, stop, run], help="Import from a watched folder.")]
