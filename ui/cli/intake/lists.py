"""Commands that show and settle how a CSV or Excel list is read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from app.tables import ADVICE, Field, ListOf, mapping
from app.tables.found import Found
from app.tables.mapping import Preview
from engine.dates import spell
from engine.text import count
from ui.cli.console import INCOMPLETE, Console, ListsByDefault, command
from ui.cli.intake.importing import report_import
from ui.wording import lists as wording

_MOST_PROBLEMS = 20
_HELP = {
    "dates": "Which comes first in 01/02/2024.",
    "decimal": "The decimal mark.",
    "century": "For a two-digit birth year that could be either.",
    "missing": "What becomes of a row that a newer list lacks.",
    "covers": "For whom the list is complete.",
    "history": "Whether it holds every test, vaccine or procedure, from the beginning.",
}


def _answers[F: Callable[..., Any]](run: F) -> F:
    options = [
        click.argument("file", type=click.Path(exists=True, path_type=Path)),
        click.option("--sheet", help="Only this sheet of a workbook."),
        click.option("--kind", type=click.Choice([*map(str, ListOf)]), help="What it lists."),
        click.option(
            "--column",
            "columns",
            multiple=True,
            metavar="HEADER=FIELD",
            help="What a column holds. `praxis lists preview` names the fields.",
        ),
        *(
            click.option(f"--{name}", type=click.Choice([*filter(None, answers)]), help=_HELP[name])
            for name, (_, answers) in wording.QUESTIONS.items()
        ),
    ]
    for option in reversed(options):
        run = option(run)
    return run


def _answered(
    console: Console,
    file: Path,
    sheet: str | None,
    kind: str | None,
    columns: tuple[str, ...],
    **answers: str | None,
) -> list[Found]:
    everything = mapping.find(console.workspace, [file])
    tables = [each for each in everything if sheet in (None, each.table.sheet.name)]
    if not tables or ((kind or columns) and len({each.table.shape for each in tables}) > 1):
        titles = "; ".join(each.title for each in everything)
        raise click.UsageError(f"Choose one file, and one --sheet. There are: {titles}")
    given = {name: answer for name, answer in answers.items() if answer}
    return [_with(each.answered(**given), kind, columns) for each in tables]


def _with(found: Found, kind: str | None, columns: tuple[str, ...]) -> Found:
    found = found.as_list_of(ListOf(kind)) if kind else found
    for header, _, field in (each.rpartition("=") for each in columns):
        if not header or field not in Field:
            raise click.UsageError(f"Give --column HEADER=FIELD, from: {', '.join(found.choices)}")
        found = found.with_column(found.column_called(header), Field(field))
    return found


@command("preview")
@_answers
def preview(console: Console, /, **options: Any) -> int:
    """Show how a list would be read. Nothing is imported or remembered."""
    status = 0
    for found in _answered(console, **options):
        seen = mapping.preview(console.workspace, found)
        console.say(_words(found, seen), _fields(found, seen))
        status = INCOMPLETE if seen.asks or seen.problems else status
    return status


def _words(found: Found, seen: Preview) -> str:
    table, kind = found.table, found.layout.kind
    origin = "remembered" if found.is_remembered else "guessed"
    lines = [
        f"{found.title}: {count(len(table.rows), 'row')} of {kind or 'an unknown kind'} ({origin})"
    ]
    width = min(max(map(len, table.labels)), 32)
    for at, (label, field) in enumerate(zip(table.labels, found.fields, strict=True)):
        examples = " | ".join(" ".join(each.split())[:24] for each in table.column(at, 50)[:3])
        lines.append(f"  {label:<{width}}  {field:<12}  {examples}".rstrip())
    lines += [""] * bool(seen.samples)
    for sample in seen.samples:
        if sample.patient:
            said = f"{wording.person(sample.patient)}: {wording.reading(sample)}"
            lines.append(f"  Line {sample.line}  {said}")
    lines += map(str, seen.problems[:_MOST_PROBLEMS])
    if more := seen.problems[_MOST_PROBLEMS:]:
        lines.append(f"…and {len(more):,} more")
    if seen.asks:
        lines.append(f"{seen.question}. {ADVICE[seen.asks]}")
    if seen.asks == "columns":
        lines.append(f"Fields: {', '.join(found.choices)}")
    return "\n".join(lines) + "\n"


def _fields(found: Found, seen: Preview) -> dict[str, object]:
    samples = [
        {
            "line": each.line,
            "patient": each.patient and wording.person(each.patient),
            "read_as": each.patient and wording.reading(each),
            "problem": each.problem,
        }
        for each in seen.samples
    ]
    return asdict(found.layout) | {
        "file": str(found.file.path),
        "sheet": found.table.sheet.name,
        "key": found.table.shape,
        "rows": len(found.table.rows),
        "remembered": found.is_remembered,
        "columns": dict(zip(found.table.labels, found.fields, strict=True)),
        "fields": found.choices,
        "samples": samples,
        "problems": seen.problems,
        "question": seen.question,
        "asks": seen.asks,
    }


@command("map")
@_answers
def map_(console: Console, /, **options: Any) -> int:
    """Say how a list is read, and import it. Lists with the same headers are then read alike."""
    mapped = [each for each in _answered(console, **options) if each.layout.kind]
    result = mapping.import_as(console.workspace, [options["file"]], mapped, console.progress)
    report_import(console, result)
    return 0 if result.complete else INCOMPLETE


@command("list")
def list_(console: Console) -> None:
    """List the remembered mappings."""
    remembered = mapping.remembered(console.workspace)
    if not remembered:
        console.warn("No mapping is remembered")
    for key, each in remembered.items():
        when = f"{each.by}, {spell(each.at.date())}"
        line = f"{key}  {each.layout.kind:<12}  {', '.join(each.headers)}  ({when})"
        about = {"key": key, "headers": each.headers, "by": each.by, "at": each.at}
        console.say(line, asdict(each.layout) | about)


@command("forget")
@click.argument("key")
def forget(console: Console, key: str) -> None:
    """Forget a mapping. What was imported by it stays."""
    mapping.forget(console.workspace, key)
    console.say("Forgotten", {"forgot": key})


COMMANDS = [
    ListsByDefault(
        "lists", [list_, preview, map_, forget], help="Map the columns of CSV and Excel lists."
    )
]
