"""A message's segments, in which a field that is absent reads as empty."""

import logging
from collections.abc import Iterator

import hl7  # type: ignore[import-untyped]

from engine.facts import Concept
from sync.fhir.systems import short_name

logging.getLogger("hl7").setLevel(logging.CRITICAL)

_SYSTEMS = {"LN": "loinc", "LOINC": "loinc", "SCT": "snomed", "SNM": "snomed", "SNM3": "snomed"}
_SYSTEMS |= {"C4": "cpt", "CPT": "cpt", "CPT4": "cpt", "I10": "icd10", "I10C": "icd10"}
_NO_HIGHLIGHTS = {"H": "", "N": ""}


class Value:
    """One repetition of a field. Components and subcomponents count from 1, as HL7's do."""

    def __init__(self, message: hl7.Message, parts: object = "") -> None:
        self._message, self._parts = message, parts

    def __call__(self, component: int = 1, subcomponent: int = 1) -> str:
        text = self._parts
        for number in component, subcomponent:
            pieces = text if isinstance(text, list) else [text]
            text = pieces[number - 1] if number <= len(pieces) else ""
        return self._unescape(str(text)).strip()

    @property
    def text(self) -> str:
        """The whole of it, because senders forget to escape "10^3/uL" and "H&P"."""
        return self._unescape(str(self._parts)).rstrip()

    def _unescape(self, text: str) -> str:
        # Two quotation marks are HL7's word for "no value".
        plain: str = "" if text == '""' else self._message.unescape(text, _NO_HIGHLIGHTS)
        return plain.replace("\r", "\n")

    def concept(self, owner: str) -> Concept:
        """Its code and its alternate. A local code means something only to its `owner`."""
        codes = [
            f"{_system(self(at + 2), owner)}:{self(at)}"
            for at in (1, 4)
            if self(at) and (self(at + 1) or self(at + 2))
        ]
        names = [" ".join(self(at).split()) for at in (2, 5, 9)]
        if not (codes or any(names)):
            names = [self()]
        return Concept((*dict.fromkeys(codes),), (*dict.fromkeys(filter(None, names)),))


def _system(name: str, owner: str) -> str:
    if name[:1].isdigit() and "." in name:
        return short_name(f"urn:oid:{name}")
    return _SYSTEMS.get(name.upper()) or " ".join(filter(None, (owner, name))) or "local"


class Segment:
    def __init__(self, message: hl7.Message, fields: hl7.Segment) -> None:
        self._message, self._fields = message, fields
        self.name = str(fields[0])

    def __len__(self) -> int:
        """The number of its last field."""
        return len(self._fields) - 1

    def __getitem__(self, field: int) -> Value:
        return next(iter(self.all(field)), Value(self._message))

    def all(self, field: int) -> list[Value]:
        repetitions = self._fields[field] if field < len(self._fields) else ()
        return [Value(self._message, each) for each in repetitions]

    @property
    def is_broken(self) -> bool:
        """Text may hold a line end, but what follows this one has fields of its own."""
        bar: str = self._message.separators[1]
        is_prose = (
            self.name == "OBX" and self[2]().upper() in ("TX", "FT") and "\n" in self.lines(5)
        )
        return not is_prose and str(self).partition("\n")[2].count(bar) > 1

    def lines(self, field: int) -> str:
        return "\n".join(each.text for each in self.all(field))

    def __str__(self) -> str:
        return str(self._fields)


def parse(lines: list[str]) -> Iterator[Segment]:
    bar = lines[0][3]
    delimiters = lines[0][4:].partition(bar)[0]
    if len({bar, *delimiters[:4], *"^~\\&"[len(delimiters) :]}) < 5:
        raise ValueError("Its header (MSH-2) uses one character for two delimiters")
    message = hl7.parse("\r".join(lines))
    return (Segment(message, each) for each in message)
