"""Commands that find a patient, and show the grounds for their card."""

import click
import msgspec

from app.cards import queue, reviewing
from app.care import patients
from app.runtime import history
from ui.cli.cards import showing as formats
from ui.cli.cards.queue import warn_of_limits
from ui.cli.console import Console, command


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
    warn_of_limits(console)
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


COMMANDS = [explain, find, source]
