"""A patient's messages, each with what the lexicon, the models, the chart and people make of it."""

from msgspec import Struct

from engine.dates import days
from engine.facts import Message, Visit
from engine.findings.evidence import Citable
from engine.findings.verdicts import Tier
from engine.readings import is_later
from engine.rules.circumstances import unanswered_messages
from engine.snapshot import Snapshot
from engine.triage import context
from engine.triage.notes import Correction, Mark, Note, Opinion, message_id
from engine.triage.reading import Triage, read

# How long a message that has been dealt with stays in the inbox.
_KEPT = days(30)


class Triaged(Struct, frozen=True):
    id: str
    message: Message
    triage: Triage
    # A reply or a visit has followed it.
    answered: bool
    seen_since: bool
    mark: Mark | None
    correction: Correction | None
    beside: tuple[context.Beside, ...]

    @property
    def urgency(self) -> Tier:
        corrected = self.correction.urgency if self.correction else None
        return self.triage.urgency if corrected is None else corrected

    @property
    def is_waiting(self) -> bool:
        """For a person to read it. A reply may be automatic, and a visit only a blood draw."""
        if self.mark:
            return not self.mark.read
        if self.urgency is Tier.CRITICAL:
            return True
        return not (self.seen_since if self.urgency is Tier.URGENT else self.answered)


def unsettled(chart: Snapshot) -> list[tuple[Triaged, list[Citable]]]:
    """Those with no visit since, or still to be read, each with the facts that made it graver."""
    found = (_triaged(chart, each) for each in reversed(_live(chart)))
    return [(each, grounds) for each, grounds in found if each.is_waiting or not each.seen_since]


def _live(chart: Snapshot) -> list[Message]:
    since = _KEPT.before(chart.today)
    written = (each for each in chart.every(Message) if each.from_patient)
    return [each for each in written if each.when.day >= since or not _is_seen_since(chart, each)]


def inbox(chart: Snapshot) -> list[Triaged]:
    """All that wait for a person, and those lately dealt with."""
    since = _KEPT.before(chart.today)
    found = (_triaged(chart, each)[0] for each in _live(chart))
    return [
        each
        for each in found
        if each.is_waiting
        or each.message.when.day >= since
        or any(note and note.at.date() >= since for note in (each.mark, each.correction))
    ]


def _triaged(chart: Snapshot, message: Message) -> tuple[Triaged, list[Citable]]:
    id = message_id(chart.patient.id, message)
    sent = message.when.day if message.when else chart.today
    notes = [each for each in chart.message_notes if each.message == id]
    triage = read(message.text)
    # Every opinion, because a newer model cannot take back what an older one raised.
    for opinion in (each for each in notes if isinstance(each, Opinion)):
        triage = triage.with_opinion(message.text, opinion)
    known = context.circumstances(chart, sent) if triage.reasons else {}
    triage = triage.given(known)
    grounds = {key: known[key] for each in triage.reasons for key in each.concepts if key in known}
    correction = _latest(notes, Correction)
    triaged = Triaged(
        id=id,
        message=message,
        triage=triage,
        answered=message not in unanswered_messages(chart),
        seen_since=_is_seen_since(chart, message),
        mark=_latest(notes, Mark),
        correction=correction if correction and correction.urgency is not None else None,
        beside=context.beside(chart, triage, sent, grounds),
    )
    return triaged, list(grounds.values())


def _is_seen_since(chart: Snapshot, message: Message) -> bool:
    return bool(message.when) and any(is_later(v.when, message.when) for v in chart.every(Visit))


def _latest[N: Note](notes: list[Note], kind: type[N]) -> N | None:
    return next((each for each in reversed(notes) if isinstance(each, kind)), None)
