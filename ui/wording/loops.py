"""How loops are put, in the window and on the command line."""

from datetime import date

from app.loops.overview import Row
from engine.dates import spell
from engine.facts import Patient
from engine.loops.dossier import Shows
from engine.loops.states import Next, Party
from engine.text import count, sentence

FOUND = (
    Shows.DONE,
    Shows.PROGRESS,
    Shows.PRELIMINARY,
    Shows.PRESCRIBED,
    Shows.BOOKED,
    Shows.LAPSED,
    Shows.IN_HOSPITAL,
    Shows.CONFLICT,
    Shows.PAPER,
)
NO_WORDING = "The practice has approved no emergency wording. Get a clinician on the line now."


def waiting(row: Row, today: date) -> str:
    standing = row.standing
    if standing.waiting_on is Party.NOBODY:
        return f"On {spell(standing.since)}"
    days = (today - standing.since).days
    since = f"{spell(standing.since)} ({count(days, 'day')})" if days > 0 else "today"
    return f"{sentence(standing.waiting_on)}, since {since}"


def next_step(row: Row) -> str:
    standing = row.standing
    if standing.next is not Next.NOTHING:
        return sentence(standing.next)
    return f"Nothing until {spell(standing.until)}" if standing.until else ""


def reaching(patient: Patient, today: date) -> str:
    """What someone about to pick up the phone must know."""
    helper, is_english = patient.proxy, patient.language.casefold().startswith("en")
    parts = [
        f"Patient’s phone {patient.phone}" if patient.phone else "No phone number",
        "" if is_english or not patient.language else f"prefers {patient.language}",
        "opted out of reminders" * patient.opted_out,
        "consents could not be read" * patient.wishes_unread,
    ]
    if helper and (helper.acts_for or (helper.may_be_told(today) and not patient.wishes_unread)):
        role = "acts for the patient" if helper.acts_for else "may be told"
        parts.append(f"{helper} {role}{helper.phone and ': '}{helper.phone}")
    return "  ·  ".join(filter(None, parts))
