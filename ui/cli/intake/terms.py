"""Commands for the drugs, results and diagnoses that Praxis does not recognize."""

from pathlib import Path

import click

from app.intake import terms
from engine.text import count
from ui.cli.console import Console, command
from ui.wording import terms as wording


@command("list")
def list_(console: Console) -> None:
    """List unrecognized terms, the most frequent first, and then those already mapped."""
    entries = terms.entries(console.workspace)
    if not entries:
        console.warn("Nothing is unrecognized")
    for entry in entries:
        term, seen, mapping = entry.term, entry.seen, entry.mapping
        suggested = [] if mapping else terms.suggestions(console.workspace, entry).options
        suggestions = [each.name for each in suggested]
        line = f"{term.key}  {count(seen.patients, 'patient'):>14}  {term.kind:<10}  {term.what}"
        if mapping:
            line += f"  →  {mapping.meaning}"
        elif suggestions:
            line += f"  (perhaps {', '.join(suggestions[:3])})"
        fields = {
            "key": term.key,
            "kind": term.kind,
            "codes": term.what.codes,
            "names": term.what.names,
            "patients": seen.patients,
            "records": seen.records,
            "units": [unit for unit in seen.units if unit],
            "suggestions": suggestions,
            "mapped_to": mapping and str(mapping.meaning),
            "mapped_by": mapping and mapping.by,
            "mapped_at": mapping and mapping.at,
        }
        console.say(line, fields)


@command("map")
@click.argument("key")
@click.argument("names", nargs=-1)
@click.option("--unit", default="", help="The unit to assume for a result that is sent with none.")
@click.option("--none", is_flag=True, help="It is none of the things that Praxis checks.")
def map_(console: Console, key: str, names: tuple[str, ...], unit: str, none: bool) -> None:
    """Say what a term is: its ingredients, a measurement, a test or a diagnosis.

    KEY comes from `praxis terms list`. The mapping holds for every patient and later imports.
    """
    if bool(names) == none:
        raise click.UsageError("Name what it is, or give --none")
    _report(console, terms.map_term(console.workspace, key, names, unit, console.progress))


@command("unmap")
@click.argument("key")
def unmap(console: Console, key: str) -> None:
    """Withdraw a mapping, so that the term is unrecognized again."""
    _report(console, terms.unmap_term(console.workspace, key, console.progress))


@command("load-rxterms")
@click.argument("file", type=click.Path(path_type=Path))
def load_rxterms(console: Console, file: Path) -> None:
    """Name drugs that arrive as a bare code, from NLM's RxTerms release (.zip or .txt)."""
    loaded = terms.load_rxterms(console.workspace, file, console.progress)
    console.say(wording.loaded(loaded), loaded)


def _report(console: Console, change: terms.Changed) -> None:
    meaning = change.meaning and str(change.meaning)
    fields = {"key": change.term.key, "mapped_to": meaning, "patients": change.patients}
    console.say(wording.changed(change), fields)


COMMANDS = [
    click.Group("terms", [list_, map_, unmap, load_rxterms], help="Map what is not recognized.")
]
