"""What was lost with JSON that cannot be read, or that a server says it left out."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from engine.chart import KINDS, LOSABLE
from engine.intake.records import Fault
from sync.fhir.elements import UNCODED, Coded, Context, Element, Reference
from sync.fhir.resources import KIND_OF_TYPE

UNKNOWN_KINDS = ("?",)

_TRACE_OF_A_RECORD = re.compile(r'[{}"\0]')
_TYPE = re.compile(r'"resourceType"\s*:\s*"(\w+)"')
_SUBJECT = re.compile(r'"(?:subject|patient)"\s*:\s*\{[^{}]{0,300}?"reference"\s*:\s*"([^"]+)"')
_TYPE_AND_ID = re.compile(r'"resourceType"\s*:\s*"(\w+)"\s*,\s*"id"\s*:\s*"([^"]+)"')
_LEFT_OUT = ("suppressed", "incomplete", "forbidden", "security", "too-costly", "timeout")
# Some servers say so only in words, under a code that they also use for "no results".
_SAYS_LEFT_OUT = re.compile(
    r"withh[eo]ld|suppressed|redacted|truncated|not authori[sz]ed|be incomplete"
    r"|not contain the entire record",
    re.IGNORECASE,
)
_MOST_TO_SEARCH = 32 << 20


def kinds_of(types: Iterable[str]) -> tuple[str, ...]:
    """The kinds of fact that these types of resource carry."""
    return tuple(sorted({KIND_OF_TYPE.get(name, "") for name in types} & LOSABLE))


def kinds_named_in(text: str, but: str = "") -> tuple[str, ...]:
    words = set(re.findall("[a-z]+", text.lower()))
    return kinds_of(name for name in KIND_OF_TYPE if name.lower() in words and name != but)


def presume(fault: Fault, kinds: Iterable[str]) -> Fault:
    """Takes a loss that shows no type for one of the kinds that were around it."""
    return replace(fault, kinds=tuple(kinds)) if fault.kinds == UNKNOWN_KINDS else fault


def salvage(wreck: bytes, file: str, line: int, why: str, context: Context | None = None) -> Fault:
    """A fault with the patient, kinds and record that the wreck held, as far as it shows."""
    text = wreck[:_MOST_TO_SEARCH].decode(errors="replace")
    types, named = _TYPE.findall(text), _TYPE_AND_ID.findall(text)
    links = _SUBJECT.findall(text) or [id for name, id in named if name == "Patient"]
    subjects = {(context or Context({})).target(Reference(link), "Patient") for link in links}
    subject = subjects.pop() if len(subjects) == 1 else ""
    if "Bundle" in types:
        if subject and "Patient" in types:
            return Fault(file, line, why, subject, tuple(KINDS))
        return Fault(file, line, why, "", kinds_of(types))
    if not types and _TRACE_OF_A_RECORD.search(text):
        return Fault(file, line, why, subject, tuple(KINDS) if subject else UNKNOWN_KINDS)
    # Lines that have run together may be two patients', though only one is named.
    if sum(KIND_OF_TYPE.get(name) in LOSABLE for name in types) > len(links):
        subject = ""
    source = "/".join(named[0]) if named and len(types) == 1 else ""
    return Fault(file, line, why, subject, kinds_of(types), source)


class Issue(Element, frozen=True):
    severity: str = ""
    code: str = ""
    details: Coded = UNCODED
    diagnostics: str = ""

    @property
    def words(self) -> str:
        return self.diagnostics or self.details.concept.name or self.code or self.severity

    @property
    def is_omission(self) -> bool:
        is_coded = self.severity in ("error", "fatal") or self.code in _LEFT_OUT
        return is_coded or bool(_SAYS_LEFT_OUT.search(f"{self.words} {self.details.concept.name}"))


class OperationOutcome(Element, frozen=True, tag_field="resourceType", tag=True):
    issue: tuple[Issue, ...] = ()

    @property
    def omission(self) -> str:
        """What the server says it failed or refused to send. Most issues are only remarks."""
        return "; ".join(each.words for each in self.issue if each.is_omission)
