"""Commands that remind many patients of one routine gap."""

from collections.abc import Iterable
from pathlib import Path

import click

from app import exporting
from app.care import noting, patients
from app.errors import Refused
from app.outreach import approving, choosing, sending
from engine.outreach.eligibility import Channel, Recipient
from engine.outreach.gaps import GAPS
from engine.outreach.mailing import CALL_COLUMNS
from ui.cli import exports
from ui.cli.console import Console, ListsByDefault, command
from ui.wording import outreach as wording

_by = click.option(
    "--by", "channel", type=click.Choice(Channel, case_sensitive=False), required=True
)
_list_id = click.argument("list_id", metavar="LIST", type=click.IntRange(1, 2**31))


@command("list")
def list_(console: Console) -> None:
    """List the gaps, with how many patients are due for each."""
    for each in choosing.openings(console.workspace):
        gap = each.gap
        fields = {"gap": gap.id, "title": gap.title, "due": each.due}
        console.say(f"{gap.id:<18} {each.due:>6,}  {gap.title}", fields)


@command("check")
@click.argument("gap")
@_by
def check(console: Console, gap: str, channel: Channel) -> None:
    """Show the words, who would get them, and who is left out and why. Nothing is kept."""
    shown = choosing.listing(console.workspace, gap, channel)
    console.warn("\n\n".join([*shown.paragraphs, wording.never(shown), ""]).rstrip(" "))
    for each in (*shown.included, *shown.left_out):
        fields = {
            "patient": each.patient.id,
            "name": each.patient.name,
            "included": not each.barred,
            "reach": each.reach,
            "left_out": each.barred and each.barred.bar,
            "why": each.barred and each.barred.why,
        }
        console.say(_line(each), fields)


def _line(each: Recipient) -> str:
    state = f"Left out ({each.barred.bar.lower()})" if each.barred else "Included"
    return f"{state}: {each.patient.name} ({each.patient.id}). {wording.reach(each)}"


def _warn_of(console: Console, dropped: Iterable[Recipient]) -> None:
    for each in dropped:
        console.warn(_line(each))


@command("approve")
@click.argument("gap")
@_by
@click.option("--without", multiple=True, help="Leave this patient out. Repeatable.")
def approve(console: Console, gap: str, channel: Channel, without: tuple[str, ...]) -> None:
    """Approve the list that `check` shows. Portal messages then wait in the outbox."""
    workspace = console.workspace
    unticked = {patients.identify(workspace, each) for each in without}
    shown = choosing.listing(workspace, gap, channel)
    done = approving.approve(workspace, shown, unticked, console.progress)
    _warn_of(console, done.dropped)
    then = "push" if channel is Channel.PORTAL else f"outreach save {done.batch} --pdf FILE"
    fields = {"list": done.batch, "contacts": done.contacts, "dropped": len(done.dropped)}
    console.say(f"{wording.approved(done, channel)}. Next: praxis {then}", fields)


@command("save")
@_list_id
@exports.pdf_option
@exports.csv_option
def save(console: Console, list_id: int, pdf: Path | None, csv: Path | None) -> None:
    """Save an approved list's letters or its call list, after checking each chart again."""
    if not (pdf or csv):
        raise click.UsageError("Give --pdf or --csv")
    if csv and sending.find(console.workspace, list_id).batch.channel is not Channel.CALL:
        raise Refused("Only a call list can be saved as CSV")
    mailing = sending.mailing(console.workspace, list_id, console.progress)
    _warn_of(console, mailing.dropped)
    if pdf:
        exports.save_pdf(console, pdf, mailing.as_printouts(), "outreach", mailing.patients)
    if csv:
        content = exporting.spreadsheet(CALL_COLUMNS, mailing.call_rows())
        exports.save(console, csv, content, "outreach", mailing.patients)
    sending.note_issued(console.workspace, list_id, mailing)
    fields = {"list": list_id, "patients": mailing.patients}
    console.say(wording.contacts(len(mailing.patients), mailing.channel), fields)


@command("history")
def history(console: Console) -> None:
    """List what has been approved, newest first."""
    for each in sending.history(console.workspace):
        made = each.batch
        fields = {"list": each.id, "gap": made.gap, "channel": made.channel, "by": made.by}
        counts = {"at": made.at, "contacts": each.contacts, "issued": each.is_issued}
        console.say(f"{each.id}  {GAPS[made.gap].title}: {wording.batch(each)}", fields | counts)


@command("cancel")
@_list_id
def cancel(console: Console, list_id: int) -> None:
    """Take back a list that has not been printed, or the messages that have not been sent."""
    number = sending.cancel(console.workspace, list_id)
    console.say(f"Canceled {number:,}", {"list": list_id, "canceled": number})


@command("opt-out")
@click.argument("patient")
def opt_out(console: Console, patient: str) -> None:
    """Record that a patient wants no reminders. Withdrawing the entry opts them in again."""
    id = patients.identify(console.workspace, patient)
    entry = noting.opt_out(console.workspace, id)
    console.say(f"Opted out, as entry {entry.id}", {"patient": id, "id": entry.id})


@command("letterhead")
@click.option("--name", required=True, help="The practice's name.")
@click.option("--address", multiple=True, help="One line. Repeatable.")
@click.option("--phone", required=True, help="The number that patients should call.")
def letterhead(console: Console, name: str, address: tuple[str, ...], phone: str) -> None:
    """Set the practice's name, address and phone number."""
    choosing.set_letterhead(console.workspace, name, address, phone)
    head = choosing.letterhead(console.workspace)
    console.say("\n".join([head.name, *head.address, head.phone]), head)


COMMANDS = [
    ListsByDefault(
        "outreach",
        [list_, check, approve, save, history, cancel, opt_out, letterhead],
        help="Remind patients of a routine gap, by letter, call or portal.",
    )
]
