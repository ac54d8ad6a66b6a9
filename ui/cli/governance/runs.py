"""Commands that show the agents' runs, and steer them."""

from collections.abc import Iterator

import click
import msgspec

from app.care import patients
from app.runtime import history, starting, steering, working
from app.runtime.history import Listed
from engine.agents.context import ContextPacket
from engine.agents.contracts import Contribution
from engine.agents.runs import DecisionRecord, Trigger
from engine.agents.story import Chapter
from engine.dates import spell
from ui.cli.cards import showing as formats
from ui.cli.console import Console, ListsByDefault, command


@command("list")
@click.argument("patient", required=False)
@click.option("--held", is_flag=True, help="Only those that wait for a person's review.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True)
def list_(console: Console, patient: str | None, held: bool, limit: int) -> None:
    """List the runs that need a person, and then the newest."""
    id = patients.identify(console.workspace, patient) if patient else None
    for each in history.listed(console.workspace, id, limit):
        if each.needs_review or not held:
            console.say(*_summary(each))


@command("show")
@click.argument("id")
@click.option(
    "--agents", "in_full", is_flag=True, help="Add each agent's packet, calls and claims."
)
def show(console: Console, id: str, in_full: bool) -> None:
    """Tell a run's story, with its card's other runs and what a person then decided."""
    account = history.account(console.workspace, id)
    session = history.session(console.workspace, account.listed.run.candidate)
    record, (heading, fields) = account.record, _summary(account.listed)
    siblings = (f"{each.id}  {each.workflow}  {each.status.words}" for each in session.runs)
    sections = [
        heading,
        *map(_chapter, account.chapters),
        formats.listing("What it says", _reasoning(record) if record else ()),
        formats.listing(f"Runs on card {session.candidate}", [*siblings, session.outcome]),
    ]
    fields |= {
        "started_at": account.listed.started_at,
        "story": account.chapters,
        "control": record and record.control,
        "reasoning": record and record.reasoning,
        "review": account.review,
        "session": {"runs": [each.id for each in session.runs], "outcome": session.outcome},
    }
    if in_full:
        turns = _turns(record) if record else []
        sections += (section for turn in turns for section in _turn(*turn))
        fields["agents"] = [msgspec.structs.asdict(c) | {"packet": p} for c, p in turns]
    console.say("\n".join(filter(None, sections)), fields)


@command("request")
@click.argument("patient")
def request(console: Console, patient: str) -> None:
    """Have the specialists assess a patient's card now."""
    run = starting.start(console.workspace, patients.identify(console.workspace, patient))
    _carry_out(console, run.id)


@command("pause")
@click.argument("id")
def pause(console: Console, id: str) -> None:
    """Pause a run. It keeps what its agents have already said."""
    steering.pause(console.workspace, id)
    _say_state(console, id)


@command("resume")
@click.argument("id")
def resume(console: Console, id: str) -> None:
    """Go on with a paused run."""
    steering.resume(console.workspace, id)
    _carry_out(console, id)


@command("cancel")
@click.argument("id")
def cancel(console: Console, id: str) -> None:
    """End a run, publishing nothing. Its card stays."""
    steering.cancel(console.workspace, id)
    _say_state(console, id)


@command("retry")
@click.argument("id")
def retry(console: Console, id: str) -> None:
    """Make a new run in place of one that has ended, on the chart as it is now."""
    _carry_out(console, steering.retry(console.workspace, id).id)


@command("review")
@click.argument("id")
@click.argument("choice", type=click.Choice(["approve", "reject"]))
@click.option("--note", default="", help="Kept with the run.")
def review(console: Console, id: str, choice: str, note: str) -> None:
    """Settle a held run. Approving shows its grounded claims on the card, and sends nothing."""
    approve = choice == "approve"
    steering.review(console.workspace, id, approve=approve, note=note)
    said = "Its grounded claims are on the card" if approve else "Rejected; the card is unchanged"
    console.say(said, {"id": id, "approved": approve})


def _carry_out(console: Console, id: str) -> None:
    working.work(console.workspace, Trigger.SCHEDULE, console.progress)
    _say_state(console, id)


def _say_state(console: Console, id: str) -> None:
    console.say(*_summary(history.account(console.workspace, id).listed))


def _summary(listed: Listed) -> tuple[str, formats.Fields]:
    run = listed.run
    text = f"{run.id}  {listed.state:<12}  {listed.patient.name}: {run.workflow}"
    return f"{text}{run.paused and f' ({run.paused})'}", {
        "id": run.id,
        "patient": run.patient,
        "card": run.candidate,
        "workflow": run.workflow,
        "status": run.status,
        "paused": run.paused,
        "needs_review": listed.needs_review,
    }


def _chapter(chapter: Chapter) -> str:
    at = chapter.at and chapter.at.astimezone()
    when = f", {spell(at.date())} at {at:%H:%M}" if at else ""
    return formats.listing(chapter.title + when, chapter.lines)


def _reasoning(record: DecisionRecord) -> Iterator[str]:
    """Each grounded claim with its sources, which is what a reviewer is asked to approve."""
    reasoning = record.reasoning
    passages = {each.locator: each.text for each in reasoning.passages}
    if asked := reasoning.assessment.priority:
        yield f"It asks for the tier to be {asked.tier}."
    for claim in dict.fromkeys(reasoning.assessment.every_claim):
        yield f"{reasoning.authors[claim.text]}: {claim.text}"
        yield from (f"  [{locator}] {passages[locator]}" for locator in claim.cites)


def _turns(record: DecisionRecord) -> list[tuple[Contribution, ContextPacket | None]]:
    packets = {each.context_id: each for each in record.heard.packets}
    return [(each, packets.get(each.context_id)) for each in record.heard.contributions]


def _turn(said: Contribution, packet: ContextPacket | None) -> Iterator[str]:
    faults = {each.claim: f" (NOT GROUNDED: {each.why})" for each in said.problems}
    given = msgspec.structs.asdict(packet) if packet else {}
    parts = {
        "was given": (f"{k}: {msgspec.json.encode(v).decode()}" for k, v in given.items()),
        "called": (f"{c.tool:<20} {c.parameters_hash}  {c.refused}" for c in said.calls),
        "read": (f"[{each.locator}] {each.text}" for each in said.passages),
        "said": (each.text + faults.get(each, "") for each in said.assessment.every_claim),
    }
    return (formats.listing(f"{said.agent} {verb}", lines) for verb, lines in parts.items())


COMMANDS = [
    ListsByDefault(
        "runs",
        [list_, show, request, pause, resume, cancel, retry, review],
        help="What the agents did, and what they are doing.",
    )
]
