"""What the window and the command line both say about outreach."""

from app.outreach.approving import Approved
from app.outreach.choosing import Listing
from app.outreach.sending import Stored
from engine.dates import spell
from engine.outreach.eligibility import Channel, Recipient
from engine.outreach.mailing import other_language
from engine.text import count

_UNITS = {Channel.LETTER: "letter", Channel.CALL: "call", Channel.PORTAL: "portal message"}


def contacts(number: int, channel: Channel) -> str:
    return count(number, _UNITS[channel])


def reach(recipient: Recipient) -> str:
    if barred := recipient.barred:
        return barred.why
    through = recipient.through and f"Ask for {recipient.through}"
    return "  ·  ".join(filter(None, [recipient.reach, through, other_language(recipient.patient)]))


def never(listing: Listing) -> str:
    return f"Never on any list: {listing.never:,} who have died, have left or are in hospice care."


def approved(done: Approved, channel: Channel) -> str:
    return f"Approved {contacts(done.contacts, channel)}{dropped(len(done.dropped))}"


def dropped(number: int) -> str:
    return f". {number:,} dropped on a fresh look at the chart" * bool(number)


def batch(stored: Stored) -> str:
    made = stored.batch
    said = contacts(stored.contacts, made.channel) if stored.contacts else "Canceled"
    when = f"approved by {made.by} on {spell(made.at.date())}"
    return f"{said}, {when}{', not yet printed' * stored.is_waiting}"
