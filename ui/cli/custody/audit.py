"""The command that reads the audit log."""

from datetime import date
from pathlib import Path

import click
from msgspec.structs import asdict

from app.care import patients
from app.custody import auditing
from app.custody.auditing import Filter, Kind
from ui.cli.console import Console, Day, command
from ui.cli.exports import csv_option, save


@command("audit")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]))
@click.option("--person", help="Only what this person did.")
@click.option("--patient", help="Only what concerns this patient.")
@click.option("--since", type=Day())
@click.option("--until", type=Day())
@click.option("--limit", type=click.IntRange(0, 10**9), default=100, help="0 lists them all.")
@csv_option
def audit(
    console: Console,
    kind: str | None,
    person: str | None,
    patient: str | None,
    since: date | None,
    until: date | None,
    limit: int,
    csv: Path | None,
) -> None:
    """List who did what, newest first. A file holds every entry that matches."""
    workspace = console.workspace
    patient = patient and patients.identify(workspace, patient)
    wanted = Filter(Kind(kind) if kind else None, person, patient, since, until)
    if csv:
        content = auditing.spreadsheet(workspace, wanted)
        save(console, csv, content, "the audit log", [patient] if patient else [])
        return
    for entry, of_kind, name in auditing.lines(workspace, wanted, limit):
        when, did = entry.at[:19].replace("T", " "), f"{entry.actor} {entry.action}"
        words = "  ".join(filter(None, (f"{entry.number:>6}", when, did, entry.detail, name)))
        console.say(" ".join(words.splitlines()), asdict(entry) | {"kind": of_kind})


COMMANDS = [audit]
