"""The `praxis` command. With no subcommand it opens the window.

A new command is a function in one of these folders, and a line in `catalog`.
"""

import io
import sys
from multiprocessing import freeze_support
from pathlib import Path

import click

from app import crashes
from app.workers import tune_collector
from ui.cli.catalog import Catalog

workspace_option = click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    help="The workspace folder. Defaults to PRAXIS_WORKSPACE, or else this user's own.",
)


@click.group(
    cls=Catalog,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="praxis-workstation", prog_name="Praxis")
@workspace_option
@click.pass_context
def praxis(context: click.Context, workspace: Path | None) -> None:
    """Shows which patients need attention now, why, and on what evidence.

    With no command, opens the window.
    """
    context.obj = workspace
    if context.invoked_subcommand is None:
        from ui.cli.console import Console
        from ui.window import launch

        console = Console(workspace, as_json=False)
        launch.run(console.folder, console.owners_passphrase)


def main() -> None:
    crashes.leave_no_traces()
    crashes.catch_all(lambda apology: click.echo(f"Error: {apology}", err=True))
    freeze_support()  # In a frozen app, a child process starts here too.
    for stream in (sys.stdout, sys.stderr):
        # A redirected stream on Windows would otherwise use a code page that lacks many names.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    tune_collector()
    praxis()
