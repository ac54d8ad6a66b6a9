"""Commands about the practice as a whole."""

from datetime import date
from pathlib import Path

import click
import msgspec

from app.errors import Refused
from app.practice import decisions, overview, reporting
from engine.access import Permission
from engine.dates import spell
from engine.practice.figures import Tally, percent
from engine.practice.measures import MEASURES
from ui.cli import exports
from ui.cli.console import Console, Day, ListsByDefault, command
from ui.wording import practice as wording


def _say(console: Console, kind: str, text: str, value: msgspec.Struct, **more: object) -> None:
    console.say(text, {"kind": kind} | msgspec.structs.asdict(value) | more)


def _rated(name: str, tally: Tally) -> str:
    return f"{name:<34}{percent(tally.share):>5}  {tally}"


@command("list")
def list_(console: Console) -> None:
    """Show the patterns worth acting on, and every figure. Small counts are not hidden."""
    found = overview.complete(console.workspace, console.progress)
    figures = found.figures
    if found.stopped:
        console.warn(f"No patterns were looked for. {found.stopped}")
    if figures.is_stale:
        console.warn("No data has been imported recently, so these figures may be out of date")
    for pattern in found.patterns:
        _say(console, "pattern", f"* {pattern.headline}. {pattern.grounds}", pattern)
    for rate in figures.rates:
        said = ". ".join(filter(None, [_rated(rate.title, rate.now), wording.change(rate)]))
        _say(console, "rate", said, rate, share=rate.now.share)
    counts = {"kind": "hazards", "patients": figures.at_hazard, "unchecked": figures.unchecked}
    console.say(f"Hazardous prescribing: {wording.hazards(figures)}", counts)
    for hazard in figures.hazards:
        _say(console, "hazard", f"{hazard.patients:>6,}  {hazard.title} ({hazard.rule})", hazard)
    for pace in figures.pace:
        said = ". ".join(filter(None, [wording.decided(pace), wording.waiting(pace)]))
        _say(console, "pace", f"Time to review, {pace.tier}: {said}", pace, tier=str(pace.tier))
    _say(console, "closure", f"Loop closure: {wording.closure(figures.closure)}", figures.closure)
    for rule in figures.acceptance:
        said = f"{'Noisy: ' * rule.is_noisy}{rule.title} ({rule.rule}): {rule}"
        _say(console, "acceptance", said, rule, noisy=rule.is_noisy)


@command("show")
@click.argument("measure", type=click.Choice(list(MEASURES)))
def show(console: Console, measure: str) -> None:
    """Break one rate down by clinician, age, sex and month."""
    rates = overview.complete(console.workspace, console.progress).figures.rates
    rate = next(each for each in rates if each.measure == measure)
    console.warn(f"{MEASURES[measure].definition} {wording.bounds(rate.now)}")
    months = {spell(day): tally for day, tally in rate.trend.items()}
    for by, groups in ({"All": {rate.title: rate.now}} | rate.groups | {"Month": months}).items():
        for name, tally in groups.items():
            _say(console, by.lower(), _rated(name, tally), tally, name=name, share=tally.share)


@command("patients")
@click.argument("subject", metavar="MEASURE_OR_RULE")
def patients(console: Console, subject: str) -> None:
    """List those who miss a measure or are unknown on it, or who have a hazard."""
    overview.complete(console.workspace, console.progress)
    for patient, mark in overview.behind(console.workspace, subject):
        fields = {"patient": patient.id, "name": patient.name, "mark": mark.name.lower()}
        console.say(f"{mark.name.capitalize():<8} {patient.name} ({patient.id})", fields)


@command("export")
@exports.pdf_option
@exports.csv_option
def export(console: Console, pdf: Path | None, csv: Path | None) -> None:
    """Save the figures, with small counts hidden."""
    if not (pdf or csv):
        raise click.UsageError("Give --pdf or --csv")
    console.workspace.require(Permission.COORDINATE)
    figures = overview.complete(console.workspace, console.progress).figures
    if not any(each.now.total for each in figures.rates):
        raise Refused("There are no patients to count")
    if pdf:
        exports.save_pdf(console, pdf, [reporting.as_printout(figures)], "the practice's figures")
    if csv:
        exports.save(console, csv, reporting.as_spreadsheet(figures), "the practice's figures")


@command("feedback")
@click.option("--since", type=Day(), help="Only decisions from this day on.")
@exports.csv_option
def feedback(console: Console, since: date | None, csv: Path | None) -> None:
    """List each decision on a finding: intervention, action, feedback, user, date, location."""
    found = decisions.feedback(console.workspace, since or date.min)
    if csv:
        content = reporting.feedback_spreadsheet(row for _, row in found)
        exports.save(console, csv, content, "decision-support feedback", (id for id, _ in found))
    for _, row in found:
        said = f"{row.date[:10]}  {row.intervention}: {row.action} by {row.user}. {row.feedback}"
        console.say(said.rstrip(), row._asdict())


COMMANDS = [
    ListsByDefault(
        "practice",
        [list_, show, patients, export, feedback],
        help="Rates, hazards, time to review, loop closure and acceptance by rule.",
    )
]
