"""Habits of laboratories that are the same in every format."""

import re
from collections.abc import Iterable

from engine.facts import Concept, Result

_FLAG_WORDS = {
    "critical-high": "HH",
    "critically-high": "HH",
    "panic-high": "HH",
    "critical-low": "LL",
    "critically-low": "LL",
    "panic-low": "LL",
    "critical": "AA",
    "critical-abnormal": "AA",
    "panic": "AA",
    "high": "H",
    "low": "L",
    "abnormal": "A",
    "normal": "N",
    "positive": "POS",
    "negative": "NEG",
}
_PRESSURE_PANELS = {"loinc:85354-9", "loinc:55284-4", "loinc:35094-2", "loinc:18684-1"}
_PRESSURE_AS_TEXT = re.compile(r"\s*(\d{2,3})\s*/\s*(\d{2,3})\s*(?:mm ?hg)?\s*", re.IGNORECASE)
_SYSTOLIC = Concept(("loinc:8480-6",), ("Systolic blood pressure",))
_DIASTOLIC = Concept(("loinc:8462-4",), ("Diastolic blood pressure",))
_NOT_BLOOD = re.compile(r"urine|csf|spinal|fluid|stool", re.IGNORECASE)


def flags_of(words: Iterable[str]) -> tuple[str, ...]:
    """HL7's interpretation codes, from those codes or from words such as "Critical High"."""
    plain = ("-".join(word.lower().split()) for word in words)
    flags = {_FLAG_WORDS.get(word, word.upper() if len(word) <= 3 else "") for word in plain}
    return tuple(sorted(flags - {""}))


def with_specimen(what: Concept, specimen: str) -> Concept:
    """So that a test named only "Glucose" is not taken for blood when it was urine."""
    found = _NOT_BLOOD.search(specimen)
    if not found or not what.names or found[0].lower() in what.names[0].lower():
        return what
    return Concept(what.codes, tuple(f"{found[0]} {name}" for name in what.names))


def split_pressure(result: Result) -> tuple[Result, ...]:
    """A blood pressure sent as the text "196/104"."""
    numbers = _PRESSURE_AS_TEXT.fullmatch(str(result.answer))
    is_pressure = str(result.what).lower() in ("blood pressure", "bp")
    if not numbers or not (is_pressure or _PRESSURE_PANELS.intersection(result.what.codes)):
        return ()
    return tuple(
        Result(result.source, result.when, what, float(number), visit=result.visit)
        for what, number in zip((_SYSTOLIC, _DIASTOLIC), numbers.groups(), strict=True)
    )
