"""Commands for records that may be of one person."""

from collections.abc import Callable

import click

from app.intake import matching
from app.intake.matching import Standing
from app.workspace import Workspace
from engine.facts import Patient
from engine.intake.identity import Pair
from ui.cli.console import Console, ListsByDefault, command
from ui.wording import matches as wording

_pair = click.argument("pair", nargs=2, metavar="KEPT OTHER")


@command("list")
@click.option("--all", "everything", is_flag=True, help="Add those that are already settled.")
def list_(console: Console, everything: bool) -> None:
    """List the pairs of records that wait for someone to say if they are one person."""
    found = matching.matches(console.workspace)
    shown = [each for each in found if everything or each.standing is Standing.WAITING]
    if not shown:
        console.warn("No possible match is waiting")
    for match in shown:
        why, kept = wording.standing(match), match.kept
        fields = {"kept": kept.id, "other": match.other.id, "standing": match.standing, "why": why}
        console.say(f"{kept.id}  {match.other.id}  {kept.name}, born {kept.when}.  {why}", fields)


@command("show")
@_pair
def show(console: Console, pair: Pair) -> None:
    """Compare two records, line by line."""
    for line in wording.lines(*matching.compare(console.workspace, pair)):
        mark = {True: "=", False: "≠", None: "|"}[line.agrees]
        text = f"{line.label:<12} {line.kept or '—'}  {mark}  {line.other or '—'}"
        console.say(text, line._asdict())


def _ruling(
    name: str, rule: Callable[[Workspace, Pair], Patient], done: str, help: str
) -> click.Command:
    def run(console: Console, pair: Pair) -> None:
        patient = rule(console.workspace, pair)
        console.say(done.format(patient.name), {"patient": patient.id, "done": name})

    run.__doc__ = help
    return command(name)(_pair(run))


_COMMANDS = [
    list_,
    show,
    _ruling(
        "merge", matching.merge, "{} now has one chart", "Say that two records are one person."
    ),
    _ruling("separate", matching.separate, "{} is kept apart", "Say that they are two people."),
    _ruling("undo", matching.undo, "Undid the ruling on {}", "Take back a merge or a separation."),
]
COMMANDS = [ListsByDefault("matches", _COMMANDS, help="Settle who is who across sources.")]
