"""Patients."""

from engine import facts
from engine.dates import UNDATED, Moment
from engine.facts import NOTHING, Concept, Sex
from sync.fhir.contacts import NO_CONTACT, Address, Contact, Kin, Name, best, home
from sync.fhir.elements import (
    NO_REFERENCE,
    UNCODED,
    Coded,
    Coding,
    Context,
    Element,
    Identifier,
    Meta,
    Reference,
    Resource,
)
from sync.fhir.systems import SYNTHETIC_TAG
from sync.values import SEXES


class Extension(Element, frozen=True):
    url: str = ""
    value_code: str = ""
    value_string: str = ""
    value_boolean: bool = False
    value_coding: Coding | None = None
    extension: tuple[Extension, ...] = ()

    @property
    def is_yes(self) -> bool:
        word = self.value_coding.code if self.value_coding else self.value_code or self.value_string
        return self.value_boolean or str(word).lower() in ("y", "yes", "true")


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
        kin = filter(None, (each.person(context) for each in self.contact))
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
            opted_out=any(e.is_yes and NO_CONTACT.search(e.url) for e in self.extension),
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
