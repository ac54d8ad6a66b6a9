"""Commands that take, check and restore backups."""

import sys
from pathlib import Path

import click

from app.custody import backups, recovery, restoring
from app.custody.backups import Backup
from app.errors import Refused
from ui.cli.console import FAILED, Console, ListsByDefault, command

_backup = click.argument("file", type=click.Path(exists=True, path_type=Path))


@click.group(cls=ListsByDefault)
def backup() -> None:
    """List, take and check backups."""


def _say(console: Console, made: Backup) -> None:
    fields = {"file": str(made.path), "at": made.at, "bytes": made.size}
    console.say(f"{made.at:%Y-%m-%d %H:%M}  {made.size / 1e6:>7,.1f} MB  {made.path}", fields)


@command("list")
def list_(console: Console) -> int:
    """List the backups, and fail if they are failing or overdue."""
    console.warns = False
    status = backups.status(console.workspace)
    for each in status.kept:
        _say(console, each)
    if status.trouble or not status.kept:
        console.warn(status.trouble or "There are no backups yet")
    return FAILED if status.trouble else 0


@command("now")
def now(console: Console) -> None:
    """Take a backup, verify it and remove those no longer needed."""
    console.warns = False
    _say(console, backups.take(console.workspace))
    if recovery.is_lacking(console.workspace):
        console.warn(f"{recovery.LACKING}. The owner can run `praxis recovery new-key`.")


@command("folder")
@click.argument("path", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--default", is_flag=True, help="Go back to the workspace's own folder.")
def folder(console: Console, path: Path | None, default: bool) -> None:
    """Show or choose where backups go. Choose another disk."""
    if path or default:
        backups.choose_folder(console.workspace, None if default else path)
    chosen = backups.status(console.workspace).folder
    console.say(str(chosen), {"folder": str(chosen)})


@command("check")
@_backup
def check(console: Console, file: Path) -> None:
    """Prove that a backup, or a folder's newest, opens with the recovery key and is whole."""
    entries = restoring.rehearse(file, console.secret_for(file))
    console.say(
        f"ok  It opens, and is whole through audit entry {entries:,}",
        {"ok": True, "entries": entries},
    )


@command("automatic")
def automatic(console: Console) -> None:
    """What Praxis runs by itself when a backup is due, with the key on standard input."""
    backups.take_over(console.folder, sys.stdin.buffer.read(32))


@command("restore")
@_backup
@click.option("--replace", is_flag=True, help="Set aside the workspace that is already there.")
def restore(console: Console, file: Path, replace: bool) -> None:
    """Make a workspace from a backup, or a folder's newest, with the recovery key."""
    if restoring.is_occupied(console.folder) and not replace:
        raise Refused(f"{console.folder} already holds a workspace; --replace sets it aside")
    key = console.secret_for(file)
    passphrase = console.new_passphrase("the owner", otherwise=console.passphrase)
    done = restoring.restore(
        file, console.folder, key, passphrase, replace=replace, progress=console.progress
    )
    aside = done.set_aside and str(done.set_aside)
    console.say("\n".join(done.advice), done._asdict() | {"set_aside": aside})


automatic.hidden = True
for each in (list_, now, folder, check, automatic):
    backup.add_command(each)

COMMANDS = [backup, restore]
