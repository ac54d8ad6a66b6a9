"""Commands that search and read a patient's documents, and settle what is proposed from them."""

import click
from msgspec.structs import asdict

from app import evidence, models
from app.care import patients
from app.errors import Refused
from engine.extraction.proposals import Proposal
from ui.cli.console import INCOMPLETE, Console, command
from ui.wording import cards as wording
from ui.wording import documents as document_wording


@command("search")
@click.argument("patient")
@click.argument("words", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 200), default=10, show_default=True)
def search(console: Console, patient: str, words: tuple[str, ...], limit: int) -> int:
    """Find passages in one patient's notes, reports and messages."""
    id = patients.identify(console.workspace, patient)
    models.adopt_shipped(console.progress)
    found = evidence.find(console.workspace, id, " ".join(words), limit)
    for each in found.passages:
        said = f"{each.title}, {each.date}  ({each.source})\n{each.text}\n"
        console.say(said, asdict(each) | {"date": each.date.iso})
    console.warn(f"{document_wording.how(found)}. {document_wording.searched(found.documents)}.")
    return INCOMPLETE * any(each.unread for each in found.documents)


@command("list")
@click.argument("patient")
def list_(console: Console, patient: str) -> None:
    """List a patient's documents, and say which could not be read."""
    id = patients.identify(console.workspace, patient)
    for each in reversed(evidence.find(console.workspace, id, "").documents):
        said = f"{each.source}  {each.title}, {each.date}  {document_wording.state(each)}"
        console.say(said.rstrip(), _about(each))


@command("show")
@click.argument("patient")
@click.argument("source")
def show(console: Console, patient: str, source: str) -> int:
    """Print a document as text. SOURCE may also be an accepted entry, such as Entry/3."""
    id = patients.identify(console.workspace, patient)
    if (cited := evidence.cited(console.workspace, id, source)) is None:
        raise Refused(f"This patient has no document {source}")
    document, quote = cited.document, cited.document.quote(cited.spans)
    caution = document_wording.SUPERSEDED if cited.superseded else document_wording.state(document)
    lines = [f"{document.title}, {document.date}", caution, quote and f"Cited: “{quote}”"]
    said = "\n".join([*filter(None, lines), "", document.text])
    console.say(said, _about(document) | {"text": document.text, "spans": cited.spans})
    return INCOMPLETE * bool(document.unread)


def _about(document: evidence.Document) -> dict[str, object]:
    named = {"source": document.source, "title": document.title}
    return {**named, "date": document.date.iso, "unread": document.unread}


@command("extract")
@click.argument("patient")
@click.option("--dismissed", is_flag=True, help="List those that were dismissed instead.")
def extract(console: Console, patient: str, dismissed: bool) -> int:
    """List the facts in a patient's documents that their chart lacks."""
    found = evidence.extraction(console.workspace, patients.identify(console.workspace, patient))
    for each in found.dismissed if dismissed else (*found.proposed, *found.unresolved):
        _say(console, each)
    for unread in found.unread:
        console.warn(f"{unread.title}, {unread.date}: {unread.unread}.")
    console.warn(f"{document_wording.coverage(found)}. {document_wording.LOOKED_FOR}")
    return INCOMPLETE * bool(found.unread)


def _say(console: Console, proposal: Proposal) -> None:
    lines = [
        f"{proposal.id}  {proposal}",
        f"“{proposal.quote}” ({document_wording.origin(proposal)})",
        *([f"Unresolved. {proposal.doubt}."] if proposal.doubt else []),
        *(f"Bears on: {headline}" for headline in proposal.bears_on),
    ]
    dates = {"when": proposal.when.iso, "written": proposal.written.iso}
    console.say("\n    ".join(lines), asdict(proposal) | dates)


@command("accept")
@click.argument("patient")
@click.argument("id")
@click.option("--when", help="The date, if it needs giving or correcting: 2024-03-15 or 2024-03.")
@click.option("--result", help="The result or reaction, if it needs giving or correcting.")
def accept(console: Console, patient: str, id: str, when: str | None, result: str | None) -> None:
    """Confirm a fact from `extract`, so that the rules see it."""
    whose = patients.identify(console.workspace, patient)
    entry = evidence.accept(console.workspace, whose, id, when, result)
    says = wording.entry(entry)
    console.say(f"{entry.id}  {says}", {"id": entry.id, "says": says})


@command("dismiss")
@click.argument("patient")
@click.argument("id")
@click.option("--undo", is_flag=True, help="Bring back one that was dismissed.")
def dismiss(console: Console, patient: str, id: str, undo: bool) -> None:
    """Stop proposing a fact from `extract`."""
    whose = patients.identify(console.workspace, patient)
    proposal = evidence.dismiss(console.workspace, whose, id, undo=undo)
    said = f"{'Restored' if undo else 'Dismissed'}: {proposal}"
    console.say(said, {"id": id, "dismissed": not undo})


_DOCUMENTS = [search, list_, show, extract, accept, dismiss]
COMMANDS = [click.Group("documents", _DOCUMENTS, help="Read notes, reports and messages.")]
