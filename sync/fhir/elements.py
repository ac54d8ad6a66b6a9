"""FHIR's shared data types. Only the fields that Praxis reads are declared; the rest are skipped.

This is more forgiving than the standard, because real EHRs are.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from engine.dates import UNDATED, Moment
from engine.facts import NOTHING, AnyFact, Concept
from sync.fhir.systems import short_name
from sync.values import parse_amount, parse_moment

_REFERENCE = re.compile(r"(?:^|/)([A-Z][A-Za-z]+/[^/]+)(?:/_history/[^/]*)?/?$")
_BY_IDENTIFIER = re.compile(r"(\w+)\?identifier=([^&]*)")
_NO_VALUE = re.compile("data-absent-reason|NullFlavor")


class Element(Struct, frozen=True, gc=False, rename="camel"):
    pass


class Coding(Element, frozen=True):
    system: str = ""
    code: str | int = ""
    display: str = ""


class Coded(Element, frozen=True):
    coding: tuple[Coding, ...] = ()
    text: str = ""

    @property
    def concept(self) -> Concept:
        return NOTHING if self is UNCODED else _concept(self)

    @property
    def codes(self) -> frozenset[str]:
        """For statuses and categories, whose system does not matter and is often missing."""
        return _codes(self)


UNCODED = Coded()


def _tidy(text: str) -> str:
    """Fixed-width systems pad their fields, some with NULs."""
    return " ".join(text.replace("\0", " ").split())


@lru_cache(maxsize=1024)
def status_word(text: str) -> str:
    """As FHIR spells it, from such as "Entered in Error"."""
    return re.sub("[ _]", "-", _tidy(text).lower()).replace("canceled", "cancelled")


@lru_cache(maxsize=1024)
def _codes(coded: Coded) -> frozenset[str]:
    said = [str(each.code or each.display) for each in coded.coding if each.code or each.display]
    return frozenset(map(status_word, said or [coded.text]))


@lru_cache(maxsize=16384)
def _concept(coded: Coded) -> Concept:
    real = [each for each in coded.coding if not _NO_VALUE.search(each.system)]
    codes = (f"{short_name(c.system)}:{_tidy(str(c.code))}" for c in real if c.code != "")
    names = map(_tidy, (coded.text, *(each.display for each in real)))
    return Concept(tuple(dict.fromkeys(codes)), tuple(filter(None, dict.fromkeys(names))))


def concepts(items: Sequence[Coded]) -> tuple[Concept, ...]:
    return tuple(filter(None, map(_concept, items))) if items else ()


def named(text: str) -> Concept:
    return Concept((), (name,)) if (name := text and _tidy(text)) else NOTHING


class Identifier(Element, frozen=True):
    system: str = ""
    value: str | int = ""
    type: Coded = UNCODED

    def __str__(self) -> str:
        return f"{self.system}|{self.value}"


class Reference(Element, frozen=True):
    reference: str = ""
    type: str = ""
    identifier: Identifier | None = None
    display: str = ""


NO_REFERENCE = Reference()


class Period(Element, frozen=True):
    start: str = ""
    end: str = ""


NO_PERIOD = Period()


class Participant(Element, frozen=True):
    actor: Reference = NO_REFERENCE


class Quantity(Element, frozen=True):
    value: float | str | None = None
    comparator: str = ""
    unit: str = ""
    system: str = ""
    code: str = ""

    @property
    def best_unit(self) -> str:
        """The UCUM code, unless it only says "no unit" while the text says more."""
        is_ucum = "unitsofmeasure" in self.system and self.code not in ("", "1")
        return self.code if is_ucum and self.code[0] != "{" else self.unit or self.code

    @property
    def number(self) -> float | None:
        amount = parse_amount(self.value) if isinstance(self.value, str) else None
        return amount[1] if amount else self.value if isinstance(self.value, float) else None


class Annotation(Element, frozen=True):
    text: str = ""


class Meta(Element, frozen=True):
    last_updated: str = ""
    version_id: str | int = ""


class Context:
    """What a resource needs from around it: its Bundle's addresses, and somewhere to complain."""

    def __init__(self, addresses: dict[str, str]) -> None:
        self.addresses = addresses
        self.bad_dates: list[str] = []

    def moment(self, *choices: str) -> Moment:
        """The first time that is given. One that cannot be read is reported, not guessed."""
        for text in choices:
            if text:
                try:
                    if (moment := parse_moment(text)) is not UNDATED:
                        return moment
                except ValueError, OverflowError:
                    self.bad_dates.append(text)
                    break
        return UNDATED

    def target(self, link: Reference, expected: str) -> str:
        """A reference of any style as "Type/id", or as "Type?system|value" if it has no id."""
        address = link.reference
        if not address:
            return f"{link.type or expected}?{link.identifier}" if link.identifier else ""
        return self.addresses.get(address) or _plain_target(address, link.type or expected)


@lru_cache(maxsize=4096)
def _plain_target(address: str, expected: str) -> str:
    address = address.strip()
    if found := _BY_IDENTIFIER.search(address):
        return f"{found[1]}?{unquote(found[2])}"
    if found := _REFERENCE.search(address):
        return found[1]
    return f"{expected}/{address.removeprefix('urn:uuid:')}"


class Resource(Element, frozen=True, kw_only=True, tag_field="resourceType", tag=True):
    # The kind of fact that this type of resource carries.
    kind: ClassVar[str]
    # Some types are also used between staff, about no patient.
    needs_patient: ClassVar[bool] = True

    id: str | int = ""
    meta: Meta | None = None
    status: str = ""
    subject: Reference = NO_REFERENCE

    def about(self, context: Context) -> str:
        return context.target(self.subject, "Patient")

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        """Nothing, if the record was voided or describes something that did not happen."""
        raise NotImplementedError

    @property
    def state(self) -> str:
        """The status word that says how far along its life the record is."""
        return status_word(self.status)

    @property
    def released(self) -> str:
        """When this version of a result was issued."""
        return ""

    @property
    def written(self) -> str:
        """When it was entered. Never a clinical date, which a correction may move back."""
        return ""


def contained[R: Resource](resources: Iterable[dict[str, Any]], wanted: type[R]) -> list[R]:
    of_type = (each for each in resources if each.get("resourceType") == wanted.__name__)
    return [msgspec.convert(each, wanted, strict=False) for each in of_type]
