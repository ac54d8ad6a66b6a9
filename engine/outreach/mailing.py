"""What an approved list becomes on paper."""

from datetime import date

from msgspec import Struct

from engine.dates import spell
from engine.facts import Patient
from engine.outreach.eligibility import Channel, Recipient
from engine.outreach.gaps import Gap, Privacy
from engine.text import count
from engine.views.printouts import Block, Cell, Envelope, Printout, Style, Table, Text

CALL_COLUMNS = ("Patient", "Born", "MRN", "Phone", "Ask for", "Language", "Due for")
_NO_MESSAGE = "Check the name and birth date first. In a voicemail, ask only for a call back."
_ALONE = "Speak only with the patient, and ask whether they can talk in private."


class Letterhead(Struct, frozen=True):
    name: str = ""
    address: tuple[str, ...] = ()
    phone: str = ""


def wording(gap: Gap, channel: Channel, letterhead: Letterhead) -> list[str]:
    """The paragraphs that every patient on the list reads or hears."""
    due, call, *rest = gap.paragraphs(letterhead.phone)
    if channel is Channel.CALL:
        return [due, "Can we set that up for you now?", rest[0]]
    return [due, call, *rest]


class Mailing(Struct, frozen=True):
    gap: Gap
    channel: Channel
    letterhead: Letterhead
    paragraphs: tuple[str, ...]
    day: date
    recipients: tuple[Recipient, ...]
    # Those who were approved, but may not be contacted now.
    dropped: tuple[Recipient, ...]

    @property
    def patients(self) -> list[str]:
        return [each.patient.id for each in self.recipients]

    def as_printouts(self) -> list[Printout]:
        if self.channel is Channel.CALL:
            return [self._call_list()]
        return [self._letter(each.patient) for each in self.recipients]

    def call_rows(self) -> list[tuple[str, ...]]:
        rows = ((each, each.patient) for each in self.recipients)
        return [
            (p.name, p.when.iso, p.mrn, each.reach, each.through or p.name, p.language, self._topic)
            for each, p in rows
        ]

    @property
    def _topic(self) -> str:
        is_private = self.gap.privacy is not Privacy.USUAL
        return f"{self.gap.title}{' (tell only the patient)' * is_private}"

    def _letter(self, patient: Patient) -> Printout:
        head = self.letterhead
        said = [spell(self.day), f"Dear {patient.name},", *self.paragraphs]
        blocks = [*map(Text, said), Text(f"Sincerely,\nYour care team at {head.name}")]
        envelope = Envelope(
            [head.name, *head.address, head.phone], [patient.name, *patient.address]
        )
        return Printout("Reminder", patient.name, blocks, large=True, envelope=envelope)

    def _call_list(self) -> Printout:
        care = [_NO_MESSAGE, *[_ALONE] * (self.gap.privacy is not Privacy.USUAL)]
        columns = {"Patient": 3.2, "Phone": 2.4, "Outcome": 4.4}
        blocks: list[Block] = [
            Text(f"“{' '.join(self.paragraphs)}”", lead="Say:"),
            Text(" ".join(care), lead="Take care:"),
            Table(columns, [_call(each) for each in self.recipients]),
        ]
        about = f"{count(len(self.recipients), 'patient')}  ·  checked {spell(self.day)}"
        return Printout(f"Call list: {self.gap.title}", about, blocks)


def _call(recipient: Recipient) -> list[Cell]:
    patient = recipient.patient
    born = f"Born {patient.when}{f'  ·  MRN {patient.mrn}' * bool(patient.mrn)}"
    notes = [recipient.through and f"Ask for {recipient.through}", other_language(patient)]
    return [
        [Text(patient.name, Style.STRONG), Text(born, Style.SMALL)],
        [Text(recipient.reach), *(Text(each, Style.SMALL) for each in notes if each)],
        [Text("☐ Booked   ☐ Done elsewhere   ☐ Declined\n☐ No answer   ☐ Opts out", Style.SMALL)],
    ]


def other_language(patient: Patient) -> str:
    """Reminders are only in English, so whoever sends them should know."""
    is_english = patient.language.casefold().partition("-")[0].partition(" ")[0] in _ENGLISH
    return "" if is_english else f"Prefers {patient.language}"


_ENGLISH = ("", "en", "eng", "english")
