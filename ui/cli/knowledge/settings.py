"""Commands that show and change the practice's settings."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from app import settings
from app.errors import Refused
from app.settings import Move, Preview
from engine.findings.verdicts import Tier
from engine.settings import tuning
from ui.cli.console import Console, command
from ui.wording import settings as wording


def _wanted(run: Callable[..., None]) -> Callable[..., None]:
    pack = click.option(
        "--file",
        "pack",
        type=click.Path(dir_okay=False, path_type=Path),
        help="A TOML file of settings. Pairs on the command line override it.",
    )
    return click.argument("pairs", nargs=-1, metavar="[KEY=VALUE]...")(pack(run))


@command("show")
@click.argument("prefix", default="")
@click.option("--all", "everything", is_flag=True, help="Add every rule's tier and thresholds.")
def show(console: Console, prefix: str, everything: bool) -> None:
    """List the general settings and whatever was changed, or all keys that start with PREFIX."""
    values = settings.current(console.workspace)
    found = [setting for key, setting in tuning.catalogue().items() if key.startswith(prefix)]
    if not found:
        raise Refused(f"No setting starts with {prefix}")
    for setting in found:
        value = values[setting.key]
        if everything or prefix or not setting.rule or value != setting.default:
            pair = f"{setting.key} = {wording.value(setting, value)}"
            fields = {
                "key": setting.key,
                "value": _plain(value),
                "default": _plain(setting.default),
            }
            about = {"label": setting.title, "allowed": setting.allowed}
            console.say(f"{pair:<44} {setting.title}; {setting.allowed}", fields | about)


@command("preview")
@_wanted
def preview(console: Console, pairs: tuple[str, ...], pack: Path | None) -> None:
    """Show what a change would do to Today. A VALUE of "default" undoes an earlier change."""
    found = _preview(console, pairs, pack)
    console.say(_in_words(found), _fields(found))


@command("apply")
@_wanted
@click.option("--note", default="", help="Why, for the history.")
@click.option("--yes", is_flag=True, help="Do not ask, even at a terminal.")
def apply(
    console: Console, pairs: tuple[str, ...], pack: Path | None, note: str, yes: bool
) -> None:
    """Show what a change does to Today, and save it as a new version."""
    found = _preview(console, pairs, pack)
    if console.as_json:
        console.warn(_in_words(found))
    else:
        console.say(_in_words(found), None)
    if not yes and sys.stdin and sys.stdin.isatty():
        click.confirm("Apply this?", abort=True, err=True)
    version = settings.apply(console.workspace, found, note, console.progress)
    console.say(f"Saved as version {version}.", {"version": version} | _fields(found))


@command("history")
def history(console: Console) -> None:
    """List every version, newest first, with who changed what."""
    revisions = settings.history(console.workspace)
    if not revisions:
        console.warn("Every setting is at its default, and none has ever been changed.")
    for each in revisions:
        version = each.version
        lines = [f"Version {version.number}: {wording.who_and_when(each)}", version.note]
        fields = {"version": version.number, "at": version.at, "by": version.by}
        console.say(
            "\n  ".join(filter(None, [*lines, *map(str, each.changes)])),
            fields | {"note": version.note, "changes": list(map(_change, each.changes))},
        )


def _preview(console: Console, pairs: tuple[str, ...], pack: Path | None) -> Preview:
    if not (pairs or pack) or not all("=" in pair for pair in pairs):
        raise click.UsageError("Give KEY=VALUE pairs, such as weights.severity=40, or --file")
    wanted = settings.read_pack(pack) if pack else {}
    wanted |= {key.strip(): value for key, _, value in (pair.partition("=") for pair in pairs)}
    return settings.preview(console.workspace, wanted, console.progress)


def _in_words(found: Preview) -> str:
    sizes = (f"{str(n).capitalize()} {a:,} → {b:,}" for n, (a, b) in found.sizes.items())
    lines = [*map(str, found.changes), ", ".join(sizes)]
    for title, moves in wording.moves(found):
        lines += [title, *(f"  {m.patient.name} ({wording.move(m)}): {m.headline}" for m in moves)]
    return "\n".join(lines if wording.moves(found) else [*lines, wording.nobody_moves(found)])


def _fields(found: Preview) -> dict[str, Any]:
    return {
        "changes": list(map(_change, found.changes)),
        "lists": {str(name): {"before": a, "after": b} for name, (a, b) in found.sizes.items()},
        "entering": list(map(_move, found.entering)),
        "leaving": list(map(_move, found.leaving)),
        "retiered": list(map(_move, found.retiered)),
        "reordered": found.reordered,
    }


def _move(move: Move) -> dict[str, object]:
    before, after = (
        card and {"tier": str(card.tier), "list": str(card.worklist)}
        for card in (move.before, move.after)
    )
    who = {"patient": move.patient.id, "name": move.patient.name, "headline": move.headline}
    return {**who, "before": before, "after": after}


def _change(change: tuning.Change) -> dict[str, object]:
    before, after = _plain(change.before), _plain(change.after)
    return {"key": change.setting.key, "before": before, "after": after}


def _plain(value: tuning.Value) -> object:
    return str(value) if isinstance(value, Tier) else value


COMMANDS = [
    click.Group(
        "settings",
        [show, preview, apply, history],
        help="Show and change thresholds, tiers, score weights and the size of Today.",
    )
]
