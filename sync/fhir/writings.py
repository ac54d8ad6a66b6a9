"""Messages and documents."""

from typing import Any
from zlib import crc32

import msgspec

from engine import facts
from engine.facts import AnyFact
from sync.fhir.elements import (
    NO_PERIOD,
    NO_REFERENCE,
    UNCODED,
    Coded,
    Context,
    Element,
    Period,
    Reference,
    Resource,
    named,
    status_word,
)
from sync.fhir.following import decided


class Payload(Element, frozen=True):
    content_string: str = ""


class Communication(Resource, frozen=True):
    kind = "Message"
    needs_patient = False

    sent: str = ""
    received: str = ""
    topic: Coded = UNCODED
    sender: Reference = NO_REFERENCE
    recipient: tuple[Reference, ...] = ()
    payload: tuple[Payload, ...] = ()
    in_response_to: tuple[Reference, ...] = ()

    @property
    def written(self) -> str:
        return self.sent or self.received

    def about(self, context: Context) -> str:
        sender = context.target(self.sender, "Practitioner")
        return context.target(self.subject, "Patient") or (sender if "Patient" in sender else "")

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state in ("preparation", "not-done", "stopped", "entered-in-error"):
            return ()
        sender = context.target(self.sender, "Practitioner")
        to_patient = any(context.target(r, "").startswith("Patient") for r in self.recipient)
        message = facts.Message(
            source,
            context.moment(self.sent, self.received),
            self.topic.concept,
            "\n".join(filter(None, (each.content_string for each in self.payload))),
            # With no sender it may be the patient's, and an unread message is the greater risk.
            sender.startswith(("Patient", "RelatedPerson")) if sender else not to_patient,
            tuple(context.target(each, "Communication") for each in self.in_response_to),
        )
        return (message,)


class DocumentContext(Element, frozen=True):
    period: Period = NO_PERIOD


class DocumentReference(Resource, frozen=True):
    kind = "Document"
    needs_patient = False

    type: Coded = UNCODED
    date: str = ""
    description: str = ""
    doc_status: str = ""
    context: DocumentContext = DocumentContext()
    content: Any = None
    extension: Any = None

    @property
    def written(self) -> str:
        return self.date

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        states = {self.state, status_word(self.doc_status)}
        told = decided(source, self.extension, void="entered-in-error" in states)
        if states & {"superseded", "entered-in-error"}:
            return told
        when = context.moment(self.date, self.context.period.start)
        what = named(self.description).merged(self.type.concept)
        words = msgspec.json.encode(self.content, order="deterministic")
        return (facts.Document(source, when, what, f"{crc32(words):08x}"), *told)
