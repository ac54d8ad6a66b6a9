"""Commands that list open loops and work them."""

from datetime import date
from pathlib import Path

import click

from app.care import patients
from app.errors import Refused
from app.loops import emergencies, following, history, overview, working
from app.loops.overview import Row
from app.loops.working import Prepared
from engine.access import Permission
from engine.dates import spell
from engine.loops.acts import Did
from engine.loops.dossier import Shows
from engine.loops.states import State
from engine.loops.wording import PROPOSED_EMERGENCY_WORDING
from engine.text import count
from ui.cli import exports
from ui.cli.cards import showing as formats
from ui.cli.console import Console, Day, ListsByDefault, command
from ui.wording import loops as wording

_SCRIPTS = {Shows.SCRIPT: "To ask the pharmacy", Shows.CAREGIVER_PROMPT: "To say to the caregiver"}


@command("list")
@click.argument("patient", required=False)
@click.option("--ended", is_flag=True, help="Those closed or ended in the last 90 days instead.")
def list_(console: Console, patient: str | None, ended: bool) -> None:
    """List the open loops, the most pressing first."""
    workspace = console.workspace
    id = patients.identify(workspace, patient) if patient else None
    following.catch_up(workspace, console.progress)
    rows = [r for r in overview.listed(workspace, is_open=not ended) if id in (None, r.patient.id)]
    for row in rows:
        console.say(*_summary(row))
    if not rows:
        console.warn("No loop has ended lately" if ended else "No loop is open")


@command("show")
@click.argument("id")
def show(console: Console, id: str) -> None:
    """Show what a loop is waiting for, what has been found, and its history."""
    following.catch_up(console.workspace, console.progress)
    opened = overview.opened(console.workspace, id)
    row, (heading, fields) = opened.row, _summary(opened.row)
    instructions = opened.wording.text if opened.wording else wording.NO_WORDING
    is_emergency = row.standing.state is State.EMERGENCY
    about = [
        f"Why: {row.loop.why}",
        f"Due: {spell(opened.due)}",
        f"Waiting on: {wording.waiting(row, opened.today)}" * row.standing.state.is_open,
        f"Reach: {wording.reaching(row.patient, opened.today)}",
        row.standing.question,
        *(each.says for each in opened.showing(Shows.BRIEF, Shows.CAUTION, Shows.UNREAD)),
        *opened.stopped,
    ]
    sections = [
        heading,
        formats.listing("Say now", [instructions] * is_emergency),
        formats.listing("About", filter(None, about)),
        formats.listing("Found", (each.says for each in opened.showing(*wording.FOUND))),
        *(
            formats.listing(title, sign.says.splitlines())
            for shows, title in _SCRIPTS.items()
            for sign in opened.showing(shows)
        ),
        formats.listing(
            "History",
            (
                ". ".join((f"{spell(each.at.date())}  {each.title}", *each.lines))
                for each in opened.history
                if each.at
            ),
        ),
    ]
    more = {"signs": opened.signs, "stopped": opened.stopped, "history": opened.history}
    if is_emergency:
        fields["wording"] = opened.wording
    console.say("\n".join(filter(None, sections)), fields | more)


@command("record")
@click.argument("id")
@click.argument("what", type=click.Choice([str(each) for each in working.RECORDABLE]))
@click.option("--note", default="", help="Kept in the loop's history.")
@click.option("--on", "day", type=Day(), help="For booked-elsewhere and postponed.")
def record(console: Console, id: str, what: str, note: str, day: date | None) -> None:
    """Record a call, the pharmacy's answer or a clinician's decision."""
    row = working.record(console.workspace, id, Did(what), note, day)
    console.say(*_summary(row))
    if row.standing.state is State.EMERGENCY:
        approved = emergencies.current(console.workspace)
        console.warn(f"Say now: {approved.text}" if approved else wording.NO_WORDING)


@command("remind")
@click.argument("id")
@click.option("--text", help="In place of the prepared words.")
@click.option(
    "--approve", is_flag=True, help="Put it in the outbox. Without this it is only shown."
)
def remind(console: Console, id: str, text: str | None, approve: bool) -> None:
    """Show the reminder that is prepared for a loop, or approve it."""
    console.workspace.require(Permission.COORDINATE)
    following.catch_up(console.workspace, console.progress)
    prepared = working.reminder(console.workspace, id, text)
    if approve:
        console.say(*_summary(working.approve(console.workspace, prepared)))
    else:
        _preview(console, prepared, "--approve")


@command("slots")
@click.argument("id")
def slots(console: Console, id: str) -> None:
    """List the earliest free times for a visit or a referral."""
    offers = working.offers(console.workspace, id)
    for each in offers:
        start = each.slot and each.slot.starts(console.workspace.now().tzinfo)
        console.say(f"{each.source}  {each.says}", {"slot": each.source, "start": start})
    if not offers:
        opened = overview.opened(console.workspace, id)
        why = (
            *opened.stopped,
            *(each.says for each in opened.showing(Shows.CAUTION, Shows.BOOKED)),
        )
        raise Refused(". ".join(("No time is on offer", *why)))


@command("book")
@click.argument("id")
@click.argument("slot")
@click.option("--agreed", help="Who agreed to this time, and how. Without it nothing is booked.")
def book(console: Console, id: str, slot: str, agreed: str | None) -> None:
    """Book one of those times, on the patient's agreement."""
    working.offers(console.workspace, id)
    prepared = working.booking(console.workspace, id, slot)
    if agreed is None:
        _preview(console, prepared, "--agreed")
    else:
        console.say(*_summary(working.approve(console.workspace, prepared, agreed)))


@command("undo")
@click.argument("id")
def undo(console: Console, id: str) -> None:
    """Take back the last thing recorded on a loop, unless it has been sent."""
    console.say(*_summary(working.undo(console.workspace, id)))


@command("report")
@exports.pdf_option
def report(console: Console, pdf: Path | None) -> None:
    """The weekly exception report."""
    workspace = console.workspace
    following.catch_up(workspace, console.progress)
    found = overview.exceptions(workspace)
    for section, rows in found.items():
        for row in rows:
            text, fields = _summary(row)
            console.say(text, fields | {"section": section})
    console.warn(f"{count(sum(map(len, found.values())), 'exception')}")
    if pdf:
        ids = {row.patient.id for rows in found.values() for row in rows}
        sheet = overview.report(found, workspace.now().date())
        exports.save_pdf(console, pdf, [sheet], "the exception report", ids)


@command("wording")
@click.option("--approve", "text", help="Approve these words as the next version.")
def emergency_wording(console: Console, text: str | None) -> None:
    """Show each version of the practice's emergency wording, or approve another."""
    if text is not None:
        emergencies.approve(console.workspace, text)
    versions = emergencies.versions(console.workspace)
    for each in versions:
        console.say(f"{each.version}  {each.by}, {spell(each.at.date())}: {each.text}", each)
    if not versions:
        console.warn(f"None has been approved. A proposal: {PROPOSED_EMERGENCY_WORDING}")


@command("runs")
@click.argument("id")
def runs(console: Console, id: str) -> None:
    """Show what each agent called and found in a loop's runs, the latest first."""
    working.find(console.workspace, id)
    for number, run in history.listed(console.workspace, id):
        at, story = run.inputs.dossier.now, history.story(run)
        told = (formats.listing(each.title, each.lines) for each in story)
        fields = {"run": number, "at": at, "turns": run.turns, "standing": run.standing}
        console.say("\n".join((f"Run {number}, {spell(at.date())} at {at:%H:%M}", *told)), fields)


def _preview(console: Console, prepared: Prepared, option: str) -> None:
    for write in prepared.writes:
        fields = {"title": write.title, "text": write.text, "route": write.route}
        console.say(f"{write.title}\n{write.text}", fields)
    console.warn(f"{prepared.route} Nothing is queued without {option}.")


def _summary(row: Row) -> tuple[str, formats.Fields]:
    loop, standing = row.loop, row.standing
    said = ". ".join(filter(None, (loop.title, standing.says, wording.next_step(row))))
    return f"{loop.id}  {standing.state:<9}  {row.patient.name}: {said}", {
        "id": loop.id,
        "patient": row.patient.id,
        "kind": loop.kind,
        "title": loop.title,
        "tier": str(loop.tier),
        "due": loop.due,
        "state": standing.state,
        "level": standing.state.level,
        "says": standing.says,
        "waiting_on": standing.waiting_on,
        "since": standing.since,
        "next": standing.next,
        "until": standing.until,
        "question": standing.question,
    }


COMMANDS = [
    ListsByDefault(
        "loops",
        [list_, show, record, remind, slots, book, undo, runs, report, emergency_wording],
        help="What was approved and is not yet done.",
    )
]
