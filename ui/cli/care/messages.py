"""Commands that triage patients' messages and work through the inbox."""

import sys
from pathlib import Path

import click

from app.cards import reviewing
from app.care import messages, patients, triaging
from engine.findings.verdicts import Tier
from engine.intake.records import Fault
from engine.triage.reading import Triage, leading
from ui.cli.console import INCOMPLETE, Console, command
from ui.wording import messages as wording


@command("triage")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def triage(console: Console, file: Path) -> int:
    """Triage a file of JSON lines, each with an id and a text. Needs no workspace."""
    status = 0
    for each in triaging.triage_file(file, console.progress):
        if isinstance(each, Fault):
            console.warn(str(each))
            status = INCOMPLETE
        else:
            line, found = each
            words = f"{line.id}  {found.urgency!s:<8}  {wording.headline(found)}"
            console.say(words, {"id": line.id, **_fields(found)})
    return status


@command("list")
@click.option("--done", is_flag=True, help="List those lately dealt with instead.")
def list_(console: Console, done: bool) -> None:
    """List the messages that wait for a person, most pressing first."""
    reviewing.refresh(console.workspace, progress=console.progress)
    for each in messages.listed(console.workspace, waiting=not done):
        _say(console, each)


@command("add")
@click.argument("patient")
@click.argument("text")
@click.option("--call", is_flag=True, help="It was typed from a phone call, not pasted.")
def add(console: Console, patient: str, text: str, call: bool) -> None:
    """Add a message that did not come through the EHR. With - for TEXT, reads standard input."""
    workspace = console.workspace
    id = patients.identify(workspace, patient)
    written = sys.stdin.buffer.read().decode(errors="replace") if text == "-" else text
    added = messages.add(workspace, id, written, "call" if call else "pasted")
    messages.screen(workspace, console.progress)
    _say(console, messages.find(workspace, added.triaged.id))


@command("mark")
@click.argument("message")
@click.option("--unread", is_flag=True, help="Put it back among those that wait.")
def mark(console: Console, message: str, unread: bool) -> None:
    """Record that you have read a message."""
    _say(console, messages.mark(console.workspace, message, read=not unread))


@command("correct")
@click.argument("message")
@click.argument("urgency", type=click.Choice([*map(str, reversed(Tier)), "undo"]))
@click.option("--why", default="", help="Needed to lower a critical or urgent message.")
def correct(console: Console, message: str, urgency: str, why: str) -> None:
    """Set a message's urgency yourself. Nothing else can lower it."""
    tier = None if urgency == "undo" else Tier[urgency.upper()]
    _say(console, messages.correct(console.workspace, message, tier, why))


def _say(console: Console, item: messages.Item) -> None:
    triaged, message = item.triaged, item.triaged.message
    heading = f"{triaged.id}  {triaged.urgency!s:<8}  {item.patient.name}, {message.when}"
    lines = [
        f"{wording.headline(triaged.triage)}. {wording.state(triaged)}",
        wording.correction(triaged),
        f"“{' '.join(message.text.split())}”",
        *(each.text for each in triaged.beside),
    ]
    fields = {
        "id": triaged.id,
        "patient": item.patient.id,
        "source": message.source,
        "sent": str(message.when),
        "text": message.text,
        **_fields(triaged.triage),
        "urgency": str(triaged.urgency),
        "waiting": triaged.is_waiting,
        "corrected": triaged.correction is not None,
        "chart": triaged.beside,
    }
    console.say("\n    ".join([heading, *filter(None, lines)]), fields)


def _fields(found: Triage) -> dict[str, object]:
    mentions = [
        {
            "name": each.name,
            "words": each.words,
            "span": [each.start, each.end],
            "standing": each.standing,
            "whose": each.whose or None,
            "by_model": each.by_model,
        }
        for each in found.mentions
    ]
    return {
        "urgency": str(found.urgency),
        "symptoms": found.symptoms,
        "specialists": found.specialists,
        "models": found.models,
        "reasons": [each.name for each in leading(found.reasons)],
        "intents": found.intents,
        "timing": found.timing,
        "unreadable": found.unreadable,
        "mentions": mentions,
    }


_INBOX = [list_, add, mark, correct]
COMMANDS = [triage, click.Group("messages", _INBOX, help="Read and correct patients' messages.")]
