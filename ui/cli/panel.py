"""Commands that bring the panel in, rank it and explain it."""

from datetime import date
from pathlib import Path

import click
import msgspec

from app import importing, patients, queue, reviewing
from app.runtime import history, rounds
from engine.dates import count
from engine.handoffs import Tray
from ui import wording
from ui.cli import formats
from ui.cli.console import INCOMPLETE, Console, Day, command


@command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
def import_(console: Console, paths: tuple[Path, ...]) -> int:
    """Import FHIR, C-CDA, HL7 and spreadsheet files, folders and archives."""
    result = importing.import_paths(console.workspace, paths, console.progress)
    report_import(console, result)
    return 0 if result.complete else INCOMPLETE


def report_import(console: Console, result: importing.Imported) -> None:
    for line in (*result.notes, *map(str, result.problems)):
        console.warn(line)
    fields = msgspec.structs.asdict(result) | {"complete": result.complete}
    console.say(wording.imported(result), fields)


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
    _warn_of_limits(console)
    console.say(wording.funnel(funnel), funnel)


@command("queue")
@click.option("--all", "everything", is_flag=True, help="Add waiting, backlog and routine cards.")
def queue_(console: Console, everything: bool) -> None:
    """List Today's cards, most pressing first."""
    reviewing.refresh(console.workspace, progress=console.progress)
    _warn_of_limits(console)
    for tray in Tray if everything else [Tray.TODAY]:
        for row in queue.tray(console.workspace, tray):
            console.say(*formats.row(row, tray))


@command("explain")
@click.argument("patient", required=False)
@click.option("--all", "everyone", is_flag=True, help="Explain every patient.")
def explain(console: Console, patient: str | None, everyone: bool) -> None:
    """Say why a patient is flagged, or why not. PATIENT is an id, record number or name."""
    if bool(patient) == everyone:
        raise click.UsageError("Name one patient, or give --all")
    workspace = console.workspace
    id = patients.identify(workspace, patient) if patient else None
    workspace.viewed("an explanation", id or "")
    # Which list a card is on depends on everyone else's.
    reviewing.refresh(workspace, progress=console.progress)
    trays = queue.tray_of_each(workspace)
    _warn_of_limits(console)
    for inputs, found in reviewing.assessments(workspace, id, explain=True):
        said = history.remarks(workspace, inputs, found)
        if console.as_json:
            console.say("", formats.explanation_fields(found, said, trays))
        else:
            console.say(formats.explanation(found, said, every_rule=not everyone), None)


@command("find")
@click.argument("words", nargs=-1)
def find(console: Console, words: tuple[str, ...]) -> None:
    """Search for patients by name, record number or birth date."""
    for each in patients.search(console.workspace, " ".join(words)):
        fields = {"patient": each.id, "name": each.name, "born": str(each.when), "mrn": each.mrn}
        console.say("  ".join(fields.values()), fields)


@command("source")
@click.argument("patient")
@click.argument("record")
def source(console: Console, patient: str, record: str) -> None:
    """Print a cited record, such as Observation/17, as it was received."""
    id = patients.identify(console.workspace, patient)
    found = patients.source_record(console.workspace, id, record)
    if found.format == "FHIR":
        console.say(found.content, msgspec.json.decode(found.content))
    else:
        fields = {"format": found.format, "text": found.content, "fields": dict(found.fields)}
        console.say(found.content, fields)


def _warn_of_limits(console: Console) -> None:
    for notice in wording.notices(queue.status(console.workspace)):
        console.warn(notice.text)


COMMANDS = [import_, problems, review, queue_, explain, find, source]
