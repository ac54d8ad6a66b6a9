"""How to reach a patient, who else may be told, and who has asked to be left alone."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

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
_ACTS_FOR = re.compile(
    r"guard|powatt|attorney|proxy|conservator|surrogate|legal rep|\b(?:agent|[dhcm]*poa)\b",
    re.IGNORECASE,
)


def _is_current(detail: Contact | Address) -> bool:
    """As of when the record is read. A date may be only a year or a month."""
    end = detail.period.end[:10]
    return detail.use != "old" and end >= date.today().isoformat()[: len(end)]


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
    period: Period = NO_PERIOD


def best(contacts: Sequence[Contact], *systems: str) -> str:
    usable = (each for each in contacts if each.system in systems and _is_current(each))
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
    current = (each for each in addresses if _is_current(each) and each.lines)
    nearest = min(current, key=lambda a: (bool(a.period.end), a.use != "home"), default=Address())
    return nearest.lines


class Kin(Element, frozen=True):
    relationship: tuple[Coded, ...] = ()
    name: Name = Name()
    telecom: tuple[Contact, ...] = ()

    organization: Reference = NO_REFERENCE
    period: Period = NO_PERIOD

    def person(self, context: Context) -> Proxy | None:
        """A guardian counts even without a name, since they may open the mail."""
        roles, name = concepts(self.relationship), str(self.name)
        acts_for = any(_ACTS_FOR.search(word) for r in roles for word in (*r.codes, *r.names))
        if not (name or acts_for):
            return None
        return Proxy(
            name or self.organization.display or "Name not recorded",
            next((role.name for role in roles if role.name), ""),
            best(self.telecom, "phone", "sms"),
            acts_for,
            consent_ends=context.moment(self.period.end),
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
        name = next(iter(self.name), Name())
        person = Kin(self.relationship, name, self.telecom, period=self.period).person(context)
        if not (self.active and person):
            return ()
        return (facts.Relative(source, context.moment(self.period.start), NOTHING, person),)


class Actor(Element, frozen=True):
    reference: Reference = NO_REFERENCE


class Provision(Element, frozen=True):
    type: str = ""
    period: Period = NO_PERIOD
    actor: tuple[Actor, ...] = ()
    purpose: tuple[Coding, ...] = ()
    code: tuple[Coded, ...] = ()
    provision: tuple[Provision, ...] = ()

    def exceptions(self) -> Iterator[Provision]:
        for each in self.provision:
            yield each
            yield from each.exceptions()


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
        rules = (self.provision, *self.provision.exceptions())
        return tuple(filter(None, (self._wish(rule, source, context) for rule in rules)))

    def _wish(self, rule: Provision, source: str, context: Context) -> facts.Consent | None:
        what = NOTHING.merged(*concepts((*self.category, *rule.code, Coded(rule.purpose))))
        is_about_contact = _ABOUT_CONTACT.search(" ".join((*what.codes, *what.names)))
        # Advance directives, research and treatment use the same resource.
        if self.scope.codes & {"adr", "research", *(() if is_about_contact else ["treatment"])}:
            return None
        opts_out = any(code.startswith("optout") for code in self.policy_rule.codes)
        refuses = rule.type == "deny" if rule.type else opts_out
        if self.state == "rejected" and is_about_contact and not refuses:
            refuses = True  # They were asked, and said no.
        elif self.state != "active":
            return None
        links = [each.reference for each in rule.actor]
        people = [context.target(each, "RelatedPerson") for each in links]
        people += [each.display.casefold() for each in links]
        refuses_all = refuses and rule is self.provision and not rule.purpose
        if refuses and is_about_contact and not any("RelatedPerson" in each for each in people):
            people = []
        elif not (any(people) or refuses_all):
            return None
        when = context.moment(self.date_time)
        ends = context.moment(rule.period.end, self.provision.period.end)
        return facts.Consent(source, when, what, not refuses, tuple(filter(None, people)), ends)
