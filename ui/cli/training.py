"""Training. These commands use only the training workspace, whatever other is named."""

from pathlib import Path
from textwrap import indent

import click

from app.care import patients
from app.errors import Refused
from app.training import course, debrief, records, scenarios
from app.training.course import Part
from app.workspace import Workspace
from ui.cli import exports
from ui.cli.console import Console, command
from ui.wording import training as wording


def _enter(console: Console, part: Part | None = None, *, afresh: bool = False) -> Workspace:
    opened = course.enter(course.folder(), part, console.progress, afresh=afresh)
    console.workspace = click.get_current_context().with_resource(opened)
    return opened


def _say_standing(console: Console) -> None:
    now, part = course.standing(console.workspace), Part.of(console.workspace)
    fields = {"day": now.day, "date": now.today, "part": part, "ehr_down": now.is_ehr_down}
    console.say(wording.standing(now, part), fields)


@click.group(invoke_without_command=True)
@click.pass_context
def training(context: click.Context) -> None:
    """Practice on named scenarios, with a clock to move and a simulated EHR.

    With no command, opens the window on them.
    """
    if context.invoked_subcommand is None:
        from ui.window import launch  # Qt is slow to load.

        console = Console(context.obj, as_json=False)
        launch.run(console.folder, console.owners_passphrase, training=True)


@command("list")
def list_(console: Console) -> None:
    """List the scenarios, and how far each has got."""
    for case in debrief.cases(_enter(console)):
        if each := case.scenario:
            fields = {"id": each.id, "title": each.title, "patient": each.patient}
            console.say(
                f"{each.id:<22}{case.stage:<13}{case.title}", fields | {"stage": case.stage}
            )


@command("show")
@click.argument("scenario")
def show(console: Console, scenario: str) -> None:
    """Show a scenario's briefing."""
    each = scenarios.named(scenario)
    tasks = f"As the nurse: {each.nurse}\nAs the physician: {each.physician}"
    fields = {name: getattr(each, name) for name in ("id", "title", "patient", "briefing", *Part)}
    console.say(f"{each.title}: {each.name} ({each.patient})\n{each.briefing}\n\n{tasks}", fields)


@command("status")
def status(console: Console) -> None:
    """Say what day it is, and whose part you have."""
    _enter(console)
    _say_standing(console)


@command("as")
@click.argument("part", type=click.Choice(Part, case_sensitive=False))
def as_(console: Console, part: Part) -> None:
    """Take the nurse's part, or the physician's."""
    _enter(console, part)
    _say_standing(console)


@command("do")
@click.argument("words", nargs=-1, required=True, type=click.UNPROCESSED)
def do(console: Console, words: tuple[str, ...]) -> int:
    """Run another command in training, such as `queue` or `decide CARD approve`."""
    if words[0] in ("training", "restore") or any(w.startswith("--workspace") for w in words):
        raise Refused("That would reach outside the training workspace")
    folder, praxis = _enter(console).folder, click.get_current_context().find_root().command
    line = ["--workspace", str(folder), *words, *["--json"] * console.as_json]
    return int(praxis.main(line, "praxis", standalone_mode=False) or 0)


do.context_settings["ignore_unknown_options"] = True


@command("advance")
@click.option("--days", type=click.IntRange(1, course.MOST_DAYS), default=1, help="Defaults to 1.")
def advance(console: Console, days: int) -> None:
    """Move the clock on. Approvals are sent, and results arrive."""
    course.advance(_enter(console), days, console.progress)
    _say_standing(console)


@command("ehr")
@click.argument("patient", required=False)
def ehr(console: Console, patient: str | None) -> None:
    """List the simulated EHR's charts, or what one of them holds."""
    workspace = _enter(console)
    if not patient:
        for folder in records.folders(workspace):
            sent = f"  {folder.from_praxis} from Praxis" * bool(folder.from_praxis)
            console.say(f"{folder.patient:<5}{folder.name}{sent}", folder)
        return
    for line in records.chart(workspace, patients.identify(workspace, patient)):
        about = ", ".join(filter(None, [line.status, "from Praxis" * line.from_praxis]))
        words = " ".join(line.words.split())
        console.say(f"{line.day}  {line.kind:<13}{words}{f' ({about})' * bool(about)}", line)


@command("outage")
@click.argument("change", type=click.Choice(["begin", "end"]))
def outage(console: Console, change: str) -> None:
    """Take the simulated EHR down, or bring it back."""
    course.set_outage(_enter(console), change == "begin")
    _say_standing(console)


@command("debrief")
@exports.pdf_option
def debrief_(console: Console, pdf: Path | None) -> None:
    """Show what you did in each scenario, what followed, and what it teaches."""
    workspace = _enter(console)
    started = [each for each in debrief.cases(workspace) if each.did]
    for case in started:
        parts = (
            f"{t}\n{indent('\n'.join(lines), '  ')}" for t, lines in case.parts.items() if lines
        )
        fields = {
            name: getattr(case, name) for name in ("patient", "stage", "did", "followed", "now")
        }
        taught = case.scenario
        fields |= {"id": taught and taught.id, "points": taught.points if taught else ()}
        console.say(f"{case.title}\n{indent('\n'.join(parts), '  ')}\n", fields)
    console.warn(scenarios.CAVEAT if started else "No scenario has been started")
    if pdf:
        exports.save_pdf(console, pdf, [debrief.printout(workspace)], "the debrief")


@command("reset")
def reset(console: Console) -> None:
    """Throw away everything done in training, and start again today."""
    _enter(console, afresh=True)
    _say_standing(console)


for each in (list_, show, status, as_, do, advance, ehr, outage, debrief_, reset):
    training.add_command(each)

COMMANDS = [training]
