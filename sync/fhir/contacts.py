"""How to reach a patient, who else may be told, and who has asked to be left alone."""

import re
from collections.abc import Sequence

from engine import facts
from engine.facts import NOTHING, AnyFact, Proxy
from sync.fhir.elements import (
    NO_PERIOD,
    NO_REFERENCE,
    UNCODED,
    Coded,
    Coding,
    Context,
    Element,
    Period,
    Reference,
    Resource,
    concepts,
)

# R4 has no field for "do not contact", so EHRs say it in a Consent or an extension of their own.
NO_CONTACT = re.compile(r"(?:do-?_?not|no)-?_?(?:contact|call)|opt(?:ed)?-?_?out", re.IGNORECASE)
_ABOUT_CONTACT = re.compile(r"hmarkt|contact|outreach|remind|market|communicat", re.IGNORECASE)
_ACTS_FOR = re.compile(r"guard|powatt|power of attorney|proxy", re.IGNORECASE)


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


def best(contacts: Sequence[Contact], *systems: str) -> str:
    usable = (each for each in contacts if each.system in systems and each.use != "old")
    return min(usable, key=lambda each: each.rank, default=Contact()).value


class Address(Element, frozen=True):
    use: str = ""
    text: str = ""
    line: tuple[str, ...] = ()
    city: str = ""
    state: str = ""
    postal_code: str = ""
    period: Period = NO_PERIOD

    @property
    def lines(self) -> tuple[str, ...]:
        """As on an envelope. A town without a street is no address."""
        if not self.line:
            return tuple(filter(None, map(str.strip, self.text.splitlines())))
        town = ", ".join(filter(None, (self.city, f"{self.state} {self.postal_code}".strip())))
        return tuple(filter(None, (*self.line, town)))


def home(addresses: Sequence[Address]) -> tuple[str, ...]:
    current = (each for each in addresses if each.use != "old" and each.lines)
    nearest = min(current, key=lambda a: (bool(a.period.end), a.use != "home"), default=Address())
    return nearest.lines


class Kin(Element, frozen=True):
    relationship: tuple[Coded, ...] = ()
    name: Name = Name()
    telecom: tuple[Contact, ...] = ()

    @property
    def person(self) -> Proxy:
        roles = concepts(self.relationship)
        return Proxy(
            str(self.name),
            next((role.name for role in roles if role.name), ""),
            best(self.telecom, "phone", "sms"),
            any(_ACTS_FOR.search(word) for role in roles for word in (*role.codes, *role.names)),
        )


class RelatedPerson(Resource, frozen=True):
    kind = "Relative"

    active: bool = True
    patient: Reference = NO_REFERENCE
    relationship: tuple[Coded, ...] = ()
    name: tuple[Name, ...] = ()
    telecom: tuple[Contact, ...] = ()
    period: Period = NO_PERIOD

    def about(self, context: Context) -> str:
        return context.target(self.patient, "Patient")

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if not (self.active and self.name):
            return ()
        person = Kin(self.relationship, self.name[0], self.telecom).person
        return (facts.Relative(source, context.moment(self.period.start), NOTHING, person),)


class Actor(Element, frozen=True):
    reference: Reference = NO_REFERENCE


class Provision(Element, frozen=True):
    type: str = ""
    period: Period = NO_PERIOD
    actor: tuple[Actor, ...] = ()
    purpose: tuple[Coding, ...] = ()


class Consent(Resource, frozen=True):
    kind = "Consent"
    needs_patient = False

    patient: Reference = NO_REFERENCE
    scope: Coded = UNCODED
    category: tuple[Coded, ...] = ()
    date_time: str = ""
    policy_rule: Coded = UNCODED
    provision: Provision = Provision()

    def about(self, context: Context) -> str:
        return context.target(self.patient, "Patient")

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        # Advance directives, research and treatment use the same resource.
        if self.state != "active" or self.scope.codes & {"adr", "research", "treatment"}:
            return ()
        rule, links = self.provision, [each.reference for each in self.provision.actor]
        refuses = rule.type == "deny" if rule.type else "optout" in self.policy_rule.codes
        what = NOTHING.merged(*concepts((*self.category, Coded(rule.purpose))))
        is_about_contact = _ABOUT_CONTACT.search(" ".join((*what.codes, *what.names)))
        people = [context.target(each, "RelatedPerson") for each in links]
        people += [each.display.casefold() for each in links]
        if refuses and is_about_contact and not any("RelatedPerson" in each for each in people):
            people = []
        elif not any(people) and (rule.purpose or not refuses):
            return ()
        when, ends = context.moment(self.date_time), context.moment(rule.period.end)
        return (facts.Consent(source, when, what, not refuses, tuple(filter(None, people)), ends),)
