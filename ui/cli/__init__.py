"""The `praxis` command. With no subcommand it opens the window."""

import io
import sys
from multiprocessing import freeze_support
from pathlib import Path

import click

from app.workers import tune_collector
from ui.cli import (
    agents,
    audit,
    backups,
    checks,
    controls,
    decisions,
    ehr,
    evidence,
    guidance,
    huddle,
    lists,
    lookup,
    loops,
    matches,
    messages,
    models,
    notes,
    outbox,
    outreach,
    panel,
    people,
    practice,
    rules,
    runs,
    settings,
    start,
    terms,
    watching,
    workflows,
)
from ui.cli.console import Console, workspace_option


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="praxis-workstation", prog_name="Praxis")
@workspace_option
@click.pass_context
def praxis(context: click.Context, workspace: Path | None) -> None:
    """Shows which patients need attention now, why, and on what evidence.

    With no command, opens the window.
    """
    context.obj = workspace
    if context.invoked_subcommand is None:
        start.window(Console(workspace, as_json=False))


_REVIEWING = (
    start,
    panel,
    lookup,
    loops,
    decisions,
    matches,
    messages,
    huddle,
    outreach,
    practice,
    notes,
    ehr,
    outbox,
    evidence,
    rules,
    guidance,
    settings,
    checks,
    models,
    lists,
    terms,
    watching,
    workflows,
)
_GOVERNING = (agents, runs, controls, people, audit, backups)

for module in (*_REVIEWING, *_GOVERNING):
    for command in module.COMMANDS:
        praxis.add_command(command)


def main() -> None:
    freeze_support()  # In a frozen app, a child process starts here too.
    for stream in (sys.stdout, sys.stderr):
        # A redirected stream on Windows would otherwise use a code page that lacks many names.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    tune_collector()
    praxis()
