"""Commands that get ready for visits."""

from datetime import date
from pathlib import Path

import click

from app.care import huddle as huddles
from app.care import patients
from app.errors import Refused
from engine.huddle.agenda import Booking, Item
from engine.huddle.sheet import remarks
from ui.cli import exports
from ui.cli.console import Console, Day, command


@command("huddle")
@click.option("--day", type=Day(), help="Defaults to today, or the day that is pinned.")
@click.option("--clinician", default="", help="Only this clinician's visits.")
@exports.pdf_option
def huddle(console: Console, day: date | None, clinician: str, pdf: Path | None) -> None:
    """List a day's visits in order, with at most three things to do at each."""
    found = huddles.huddle(console.workspace, day, clinician)
    for line in (found.summary, *found.cautions):
        console.warn(line)
    if found.clinicians and not found.bookings:
        console.warn(f"That day's visits are with {', '.join(found.clinicians)}")
    if pdf and not found.bookings:
        raise Refused("There are no visits to print")
    if pdf:
        exports.save_pdf(console, pdf, [found.as_printout()], "the huddle", found.patients)
    for each in found.bookings:
        console.say(_in_words(each), _fields(each))


def _in_words(booking: Booking) -> str:
    heading = [booking.time, booking.patient.name, booking.clinician, booking.reason]
    lines = [*map(_item, booking.agenda.items), *remarks(booking.agenda)]
    return "\n       ".join(["  ".join(filter(None, heading)), *lines])


def _item(item: Item) -> str:
    return f"{item.whose}, {item.tier}: {item.text}{f'. {item.action}' * bool(item.action)}"


def _fields(booking: Booking) -> dict[str, object]:
    agenda = booking.agenda
    return {
        "patient": booking.patient.id,
        "name": booking.patient.name,
        "day": booking.day,
        "starts": booking.starts,
        "clinician": booking.appointment.clinician,
        "reason": booking.reason,
        "items": [
            {"tier": str(each.tier), "owner": each.owner, "text": each.text, "action": each.action}
            for each in agenda.items
        ],
        "more": agenda.more,
        "status": agenda.status,
        "missing": agenda.missing,
    }


@command("brief")
@click.argument("patient")
@exports.pdf_option
def brief(console: Console, patient: str, pdf: Path | None) -> None:
    """Show one patient's pre-visit brief. The PDF is one page, and says what it left off."""
    found = huddles.brief(console.workspace, patients.identify(console.workspace, patient))
    if pdf:
        from ui.printing import fits_one_page

        page = found.on_one_page(fits_one_page)
        exports.save_pdf(console, pdf, [page], "a pre-visit brief", [found.patient.id])
    paper = found.paper
    fields = {"patient": found.patient.id, "lead": paper.lead, "parts": paper.parts}
    console.say(paper.as_text(cited=False), fields)


COMMANDS = [huddle, brief]
