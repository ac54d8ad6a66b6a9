"""Patients, and the practice's contacts with them."""

import re
from functools import lru_cache
from typing import Any
from zlib import crc32

import msgspec
from msgspec import field

from engine import facts
from engine.dates import UNDATED, Moment
from engine.facts import NOTHING, AnyFact, Concept, Setting, Sex
from sync.fhir.elements import (
    NO_PERIOD,
    NO_REFERENCE,
    UNCODED,
    Coded,
    Coding,
    Context,
    Element,
    Identifier,
    Meta,
    Period,
    Reference,
    Resource,
    concepts,
    named,
    status_word,
)
from sync.fhir.systems import SYNTHETIC_TAG

_SEXES = {"female": Sex.FEMALE, "f": Sex.FEMALE, "male": Sex.MALE, "m": Sex.MALE}
# HL7's encounter classes, then the words that EHRs with their own classes use.
_SETTINGS = [
    (re.compile(r"\b(?:emer|emergency)\b"), Setting.EMERGENCY),
    (re.compile(r"^(?:imp|acute|nonac|obsenc|ss) (?!visit)|\binpatient\b"), Setting.INPATIENT),
    (re.compile(r"\b(?:vr|virtual|tele\w+|video)\b"), Setting.REMOTE),
    (re.compile(r"\b(?:hh|home)\b"), Setting.HOME),
]


class Name(Element, frozen=True):
    use: str = ""
    text: str = ""
    family: str = ""
    given: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = " ".join((*self.given, self.family))
        return " ".join((parts if self.family else self.text or parts).split())


class Contact(Element, frozen=True):
    system: str = ""
    value: str = ""
    use: str = ""
    rank: int = 99


class Extension(Element, frozen=True):
    url: str = ""
    value_code: str = ""
    value_coding: Coding | None = None
    extension: tuple[Extension, ...] = ()


class TaggedMeta(Meta, frozen=True):
    tag: tuple[Coding, ...] = ()


class Patient(Resource, frozen=True):
    kind = "Patient"

    meta: TaggedMeta | None = None
    identifier: tuple[Identifier, ...] = ()
    name: tuple[Name, ...] = ()
    telecom: tuple[Contact, ...] = ()
    gender: str = ""
    birth_date: str = ""
    deceased_boolean: bool = False
    deceased_date_time: str = ""
    active: bool = True
    general_practitioner: tuple[Reference, ...] = ()
    extension: tuple[Extension, ...] = ()

    @property
    def state(self) -> str:
        return "completed" if self.deceased_boolean or self.deceased_date_time else ""

    def read(self, source: str, context: Context) -> tuple[facts.Patient]:
        born = context.moment(self.birth_date)
        names = sorted(self.name, key=lambda n: (n.use in ("old", "maiden"), n.use != "official"))
        phones = [c for c in self.telecom if c.system in ("phone", "sms") and c.use != "old"]
        numbers = [i for i in self.identifier if i.type.codes & {"mr", "mrn"} or "mrn" in i.system]
        tags = self.meta.tag if self.meta else ()
        patient = facts.Patient(
            source,
            born,
            NOTHING,
            id=source.removeprefix("Patient/"),
            name=next(filter(None, map(str, names)), "Name not recorded"),
            sex=self._sex(),
            died=self._died(born, context),
            active=self.active,
            mrn=str(numbers[0].value) if numbers else "",
            phone=min(phones, key=lambda phone: phone.rank).value if phones else "",
            race=self._race(),
            clinician=self.general_practitioner[0].display if self.general_practitioner else "",
            synthetic=any(
                (tag.system, tag.code) == (SYNTHETIC_TAG["system"], SYNTHETIC_TAG["code"])
                for tag in tags
            ),
            identifiers=tuple(str(each) for each in self.identifier if each.value),
        )
        return (patient,)

    def _sex(self) -> Sex:
        """Formulas and screening follow sex at birth, where the record gives it."""
        at_birth = (e.value_code for e in self.extension if e.url.endswith("us-core-birthsex"))
        stated = (word.strip().lower() for word in (*at_birth, self.gender))
        return next((_SEXES[word] for word in stated if word in _SEXES), Sex.UNKNOWN)

    def _race(self) -> Concept:
        races = (part for e in self.extension if e.url.endswith("-race") for part in e.extension)
        return Coded(tuple(part.value_coding for part in races if part.value_coding)).concept

    def _died(self, born: Moment, context: Context) -> Moment | None:
        # Some EHRs give the living a placeholder death date from before they were born.
        # One that cannot be read counts as no death: overlooking the living is the worse mistake.
        died = context.moment(self.deceased_date_time)
        if died and died.last_day >= born.day:
            return died
        return UNDATED if self.deceased_boolean else None


class Hospitalization(Element, frozen=True):
    discharge_disposition: Coded = UNCODED


class Encounter(Resource, frozen=True):
    kind = "Visit"

    class_: Coding = field(default=Coding(), name="class")
    type: tuple[Coded, ...] = ()
    service_type: Coded = UNCODED
    period: Period = NO_PERIOD
    reason_code: tuple[Coded, ...] = ()
    hospitalization: Hospitalization = Hospitalization()

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state in ("planned", "cancelled", "entered-in-error"):
            return ()
        visit = facts.Visit(
            source,
            context.moment(self.period.start, self.period.end),
            (self.type[0].concept if self.type else NOTHING).merged(self.service_type.concept),
            _setting(self.class_),
            context.moment(self.period.end),
            self.state in ("arrived", "triaged", "in-progress", "onleave") and not self.period.end,
            concepts(self.reason_code),
            self.hospitalization.discharge_disposition.concept,
        )
        return (visit,)


@lru_cache(maxsize=256)
def _setting(encounter_class: Coding) -> Setting:
    words = f"{encounter_class.code} {encounter_class.display}".lower()
    return next((setting for known, setting in _SETTINGS if known.search(words)), Setting.OFFICE)


class Participant(Element, frozen=True):
    actor: Reference = NO_REFERENCE


class Appointment(Resource, frozen=True):
    kind = "Appointment"
    needs_patient = False

    start: str = ""
    created: str = ""
    description: str = ""
    appointment_type: Coded = UNCODED
    service_type: tuple[Coded, ...] = ()
    participant: tuple[Participant, ...] = ()

    @property
    def written(self) -> str:
        return self.created

    def about(self, context: Context) -> str:
        actors = (context.target(each.actor, "Practitioner") for each in self.participant)
        return next((actor for actor in actors if actor.startswith("Patient")), "")

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state not in ("booked", "pending", "arrived", "checked-in", "fulfilled"):
            return ()
        kinds = concepts((*self.service_type, self.appointment_type))
        what = named(self.description).merged(*kinds)
        when, booked = context.moment(self.start), context.moment(self.created)
        return (facts.Appointment(source, when, what, booked),)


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

    @property
    def written(self) -> str:
        return self.date

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if {self.state, status_word(self.doc_status)} & {"superseded", "entered-in-error"}:
            return ()
        when = context.moment(self.date, self.context.period.start)
        what = named(self.description).merged(self.type.concept)
        words = msgspec.json.encode(self.content, order="deterministic")
        return (facts.Document(source, when, what, f"{crc32(words):08x}"),)
