"""One day's visits, and the sheet that the team carries."""

from datetime import date

from msgspec import Struct

from engine.dates import spell
from engine.findings.steps import Role
from engine.findings.verdicts import Tier
from engine.huddle.agenda import Agenda, Booking, Item
from engine.text import count, excerpt
from engine.views.printouts import Cell, Printout, Style, Table, Text

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
NOTHING_FOUND = "Nothing open was found"


class Huddle(Struct, frozen=True):
    day: date
    # The one whose visits these are, or nobody for everyone's.
    clinician: str
    bookings: tuple[Booking, ...]
    # Everyone with a visit that day.
    clinicians: tuple[str, ...]
    # The day on which the charts were read.
    as_of: date
    cautions: tuple[str, ...]

    @property
    def heading(self) -> str:
        return f"{_WEEKDAYS[self.day.weekday()]} {spell(self.day)}"

    @property
    def summary(self) -> str:
        charts = f"charts as of {spell(self.as_of)}" * (self.as_of != self.day)
        said = [self.heading, self.clinician, count(len(self.bookings), "visit"), charts]
        return "  ·  ".join(filter(None, said))

    @property
    def patients(self) -> list[str]:
        return list(dict.fromkeys(each.patient.id for each in self.bookings))

    def as_printout(self) -> Printout:
        columns = {"Time": 0.75, "Patient": 2.75, "To do": 6.5}
        table = Table(columns, [self._row(each) for each in self.bookings])
        cautions = [Text(each, Style.ALERT) for each in self.cautions]
        return Printout("Huddle", self.summary, [*cautions, table])

    def _row(self, booking: Booking) -> list[Cell]:
        agenda = booking.agenda
        small = [booking.particulars, excerpt(booking.reason, 80)]
        small += [] if self.clinician else [booking.clinician]
        who = [Text(booking.patient.name, Style.STRONG)]
        who += [Text(each, Style.SMALL) for each in small if each]
        items = [text for role in Role for each in agenda.of(role) for text in _item(each)]
        notes = [Text(". ".join(said), Style.SMALL)] if (said := remarks(agenda)) else []
        return [booking.time, who, [*items, *notes]]


def remarks(agenda: Agenda) -> list[str]:
    """What the items alone would not tell."""
    said = agenda.status, NOTHING_FOUND * agenda.is_quiet, agenda.incomplete, agenda.left_over
    return list(filter(None, said))


def _item(item: Item) -> list[Text]:
    style = Style.ALERT if item.tier >= Tier.URGENT else Style.BODY
    lead = f"{item.whose}, {item.tier}:" if item.tier > Tier.ROUTINE else f"{item.whose}:"
    action = [Text(item.action, Style.SMALL, marker=" ")] if item.action else []
    return [Text(item.text, style, lead, "☐"), *action]
