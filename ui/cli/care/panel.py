"""Commands that list the panel and read one patient's chart."""

from collections.abc import Iterable
from pathlib import Path

import click
from msgspec.structs import asdict, replace

from app.cards import reviewing
from app.care import overview, panel, patients
from app.care.overview import Overview
from app.loops.overview import in_a_line
from engine.dates import spell
from engine.findings.verdicts import Evidence
from engine.text import count
from engine.views.panel import Facet, Order, Query
from engine.views.plots import Plot
from engine.views.summaries import Summary
from ui.cli import exports
from ui.cli.cards.showing import Fields, listing
from ui.cli.console import Console, command

_RECENT = 20


@command("panel")
@click.argument("words", nargs=-1)
@click.option("--condition", help="An active diagnosis, such as diabetes.")
@click.option("--gap", help="An open finding, by its rule's id or title.")
@click.option("--drug", help="An active drug or class, such as metformin or statin.")
@click.option("--clinician", help="Part of their usual clinician's name.")
@click.option("--sort", type=click.Choice([each.value for each in Order]))
@click.option("--reverse", is_flag=True, help="Sort the other way.")
@click.option("--list", "saved", metavar="NAME", help="Start from this saved list.")
@click.option("--save", metavar="NAME", help="Save the search, filters and order as a list.")
@exports.csv_option
def panel_(
    console: Console,
    words: tuple[str, ...],
    sort: str | None,
    reverse: bool,
    saved: str | None,
    save: str | None,
    csv: Path | None,
    **filters: str | None,
) -> None:
    """List patients. WORDS are parts of a name, record number or birth date."""
    workspace = console.workspace
    query = Query() if saved is None else panel.saved_list(workspace, saved)
    query = replace(
        query,
        words=" ".join([query.words, *words]).strip(),
        filters=query.filters | {Facet(name): text for name, text in filters.items() if text},
        order=Order(sort or query.order),
        reverse=reverse or (query.reverse and not sort),
    )
    reviewing.refresh(workspace, progress=console.progress)
    everyone = panel.load(workspace)
    rows, unsure = everyone.select(query)
    if save is not None:
        console.warn(f"Saved the list “{panel.save_list(workspace, save, query)}”")
    if csv:
        content = panel.spreadsheet(workspace, rows)
        exports.save(console, csv, content, "the panel", [row.id for row in rows])
    else:
        for row in rows:
            console.say(*_row(row))
    doubt = f" For {len(unsure):,} more, the record cannot say." if unsure else ""
    console.warn(f"{len(rows):,} of {count(len(everyone.rows), 'patient')}.{doubt}")


def _row(row: Summary) -> tuple[str, Fields]:
    age = "" if row.age is None else row.age
    text = f"{row.mrn or row.id:<12} {row.name:<26} {age:>3}  {row.status:<10}  {row.headline}"
    same = ("name", "mrn", "age", "sex", "phone", "clinician", "outcome", "headline", "problems")
    more = ("conditions", "drugs", "gaps", "unknown", "last_visit")
    return text.rstrip(), {
        "patient": row.id,
        "born": row.born.iso,
        "status": row.status,
        "tier": None if row.tier is None else str(row.tier),
        **{name: getattr(row, name) for name in (*same, *more)},
        "open": {rule: str(tier) for rule, tier in row.open.items()},
        "latest": {key: {"value": v.number, "day": v.day} for key, v in row.latest.items()},
    }


@command("saved-lists")
@click.option("--delete", metavar="NAME", help="Delete this list. No patient is affected.")
def saved_lists(console: Console, delete: str | None) -> None:
    """Show the panel's saved lists."""
    if delete is not None:
        panel.forget_list(console.workspace, delete)
    for name, query in panel.saved_lists(console.workspace).items():
        terms = [query.words, *(f"{facet} {text}" for facet, text in query.filters.items())]
        said = ", ".join(filter(None, [*terms, f"by {query.order}"]))
        console.say(f"{name}: {said}", {"name": name, "query": query})


@command("patient")
@click.argument("patient")
@click.option("--all", "everything", is_flag=True, help="Print the whole timeline.")
def patient(console: Console, patient: str, everything: bool) -> None:
    """Show a patient's problems, drugs, trends, decisions, open loops and timeline."""
    workspace = console.workspace
    found = overview.of_patient(workspace, patients.identify(workspace, patient))
    console.say(_in_words(found, None if everything else _RECENT), _fields(found))


def _in_words(found: Overview, most: int | None) -> str:
    def cited(evidence: Iterable[Evidence]) -> Iterable[str]:
        return (f"{each.says} ({each.when}) [{each.source}]" for each in evidence)

    who, shown = found.patient, found.timeline[:most]
    decisions = (
        " ".join([f"{spell(act.at.date())}: {act.what}. {act.about}.", *act.steps, *act.details])
        for act in found.decisions
    )
    sections = [
        f"{who.name} ({who.id}{', synthetic' * who.synthetic}), born {who.when}",
        listing("Missing from the record, or partly unread", found.lacking),
        listing("Problems", cited(found.problems)),
        listing("Drugs", cited(found.drugs)),
        listing("Allergies", cited(found.allergies)),
        listing("Notes and documents", cited(found.documents)),
        listing("Trends", map(_trend, found.trends)),
        listing("Decisions", decisions),
        listing("Open loops", map(in_a_line, found.loops)),
        listing(
            f"Timeline ({len(shown):,} of {len(found.timeline):,})",
            (f"{each.when!s:>11}  {each.text}  {each.flag}" for each in shown),
        ),
    ]
    return "\n".join(filter(None, sections))


def _trend(plot: Plot) -> str:
    values = " → ".join(point.label for point in plot.points[-5:])
    return f"{plot.name}: {values} {plot.unit} (last on {spell(plot.flagged.day)})"


def _fields(found: Overview) -> Fields:
    lists = ("problems", "past_problems", "drugs", "allergies", "documents")
    return {
        "patient": found.patient.id,
        "name": found.patient.name,
        "loops": [{"id": row.loop.id, "says": in_a_line(row)} for row in found.loops],
        "lacking": found.lacking,
        **{name: [asdict(each) for each in getattr(found, name)] for name in lists},
        "trends": found.trends,
        "decisions": found.decisions,
        "timeline": [asdict(each) | {"when": each.when.iso} for each in found.timeline],
    }


COMMANDS = [panel_, saved_lists, patient]
