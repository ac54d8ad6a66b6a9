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
from sync.fhir.contacts import NO_CONTACT, Address, Contact, Kin, Name, best, home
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
from sync.fhir.following import decided, minutes_between, our_action, utc_offset
from sync.fhir.systems import SYNTHETIC_TAG
from sync.values import SEXES

# HL7's encounter classes, then the words that EHRs with their own classes use.
_SETTINGS = [
    (re.compile(r"\b(?:emer|emergency)\b"), Setting.EMERGENCY),
    (re.compile(r"^(?:imp|acute|nonac|obsenc|ss) (?!visit)|\binpatient\b"), Setting.INPATIENT),
    (re.compile(r"\b(?:vr|virtual|tele\w+|video)\b"), Setting.REMOTE),
    (re.compile(r"\b(?:hh|home)\b"), Setting.HOME),
]


class Extension(Element, frozen=True):
    url: str = ""
    value_code: str = ""
    value_boolean: bool = False
    value_coding: Coding | None = None
    extension: tuple[Extension, ...] = ()


class TaggedMeta(Meta, frozen=True):
    tag: tuple[Coding, ...] = ()


class Language(Element, frozen=True):
    language: Coded = UNCODED
    preferred: bool = False


class Link(Element, frozen=True):
    other: Reference = NO_REFERENCE
    type: str = ""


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
    address: tuple[Address, ...] = ()
    communication: tuple[Language, ...] = ()
    contact: tuple[Kin, ...] = ()
    link: tuple[Link, ...] = ()
    extension: tuple[Extension, ...] = ()

    @property
    def state(self) -> str:
        return "completed" if self.deceased_boolean or self.deceased_date_time else ""

    def read(self, source: str, context: Context) -> tuple[facts.Patient]:
        born = context.moment(self.birth_date)
        names = sorted(self.name, key=lambda n: (n.use in ("old", "maiden"), n.use != "official"))
        kin = [each.person for each in self.contact if str(each.name)]
        successors = (each.other for each in self.link if each.type == "replaced-by")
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
            phone=best(self.telecom, "phone", "sms"),
            race=self._race(),
            clinician=self.general_practitioner[0].display if self.general_practitioner else "",
            synthetic=any(
                (tag.system, tag.code) == (SYNTHETIC_TAG["system"], SYNTHETIC_TAG["code"])
                for tag in tags
            ),
            identifiers=tuple(str(each) for each in self.identifier if each.value),
            address=home(self.address),
            email=best(self.telecom, "email"),
            language=self._language(),
            opted_out=any(e.value_boolean and NO_CONTACT.search(e.url) for e in self.extension),
            proxy=max(kin, key=lambda person: person.acts_for, default=None),
            replaced_by=context.target(next(successors, NO_REFERENCE), "Patient"),
        )
        return (patient,)

    def _language(self) -> str:
        first = max(self.communication, key=lambda each: each.preferred, default=Language())
        return first.language.concept.name or min(first.language.codes)

    def _sex(self) -> Sex:
        """Formulas and screening follow sex at birth, where the record gives it."""
        at_birth = (e.value_code for e in self.extension if e.url.endswith("us-core-birthsex"))
        stated = (word.strip().lower() for word in (*at_birth, self.gender))
        return next((SEXES[word] for word in stated if word in SEXES), Sex.UNKNOWN)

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
            setting_of(self.class_.code, self.class_.display),
            context.moment(self.period.end),
            self.state in ("arrived", "triaged", "in-progress", "onleave") and not self.period.end,
            concepts(self.reason_code),
            self.hospitalization.discharge_disposition.concept,
        )
        return (visit,)


@lru_cache(maxsize=256)
def setting_of(code: str | int, display: str) -> Setting:
    words = f"{code} {display}".lower()
    return next((setting for known, setting in _SETTINGS if known.search(words)), Setting.OFFICE)


class Participant(Element, frozen=True):
    actor: Reference = NO_REFERENCE


class Appointment(Resource, frozen=True):
    kind = "Appointment"
    needs_patient = False

    identifier: tuple[Identifier, ...] = ()
    start: str = ""
    end: str = ""
    minutes_duration: int = 0
    reason_code: tuple[Coded, ...] = ()
    reason_reference: tuple[Reference, ...] = ()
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
        reasons = (named(each.display) for each in self.reason_reference)
        appointment = facts.Appointment(
            source,
            when,
            what,
            booked,
            self._clinician(context),
            self.minutes_duration or minutes_between(when, context.moment(self.end)),
            utc_offset(self.start, when),
            (*concepts(self.reason_code), *filter(None, reasons)),
            self.state in ("arrived", "checked-in", "fulfilled"),
            our_action(self.identifier),
        )
        return (appointment,)

    def _clinician(self, context: Context) -> str:
        """An actor with a name and no address is taken for one, after any that surely is."""
        actors = [(context.target(p.actor, ""), p.actor.display) for p in self.participant]
        names = [name for target, name in actors if target.startswith("Practitioner")]
        names += [name for target, name in actors if not target]
        return next(filter(None, names), "")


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
