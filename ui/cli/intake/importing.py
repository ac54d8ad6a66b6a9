"""The command that brings files in."""

from pathlib import Path

import click
import msgspec

from app.intake import importing
from ui.cli.console import INCOMPLETE, Console, command
from ui.wording import imports as wording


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


COMMANDS = [import_]
