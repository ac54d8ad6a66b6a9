"""Visits, past and booked."""

import re
from functools import lru_cache

from msgspec import field

from engine import facts
from engine.facts import NOTHING, AnyFact, Setting
from sync.fhir.elements import (
    NO_PERIOD,
    UNCODED,
    Coded,
    Coding,
    Context,
    Element,
    Identifier,
    Participant,
    Period,
    Reference,
    Resource,
    concepts,
    named,
)
from sync.fhir.following import minutes_between, our_action, utc_offset

# HL7's encounter classes, then the words that EHRs with their own classes use.
_SETTINGS = [
    (re.compile(r"\b(?:emer|emergency)\b"), Setting.EMERGENCY),
    (re.compile(r"^(?:imp|acute|nonac|obsenc|ss) (?!visit)|\binpatient\b"), Setting.INPATIENT),
    (re.compile(r"\b(?:vr|virtual|tele\w+|video)\b"), Setting.REMOTE),
    (re.compile(r"\b(?:hh|home)\b"), Setting.HOME),
]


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
