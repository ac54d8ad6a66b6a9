"""The tests that headers name, in a list with a column for each."""

import re
from functools import lru_cache

from engine.facts import Concept
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import CODE, sets_of
from engine.terminology.unrecognized import analytes_in, named_analytes
from sync.tables.layout import Field
from sync.tables.vocabulary import plain, split_unit

_FILLER = re.compile(r"^(?:last|latest|most recent|recent) | (?:value|result)$", re.IGNORECASE)
_PRESSURE = re.compile(r"(?:(?:home|office|sitting|standing) )?(?:b/?p|blood pressure)\b.{0,12}")
_COMPANIONS = {
    Field.ITS_DATE: re.compile(r"date (?:of )?(.+)|(.+) (?:date|dt)", re.IGNORECASE),
    Field.ITS_UNIT: re.compile(r"(.+) (?:units?|uom)", re.IGNORECASE),
    Field.ITS_FLAG: re.compile(r"(.+) flag", re.IGNORECASE),
}


def _words(header: str) -> str:
    return re.sub(r"_|(?<=[a-z\d])(?=Date|Unit|Flag)", " ", header[:200]).strip()


@lru_cache(maxsize=4096)
def name_and_unit(header: str) -> tuple[str, str]:
    """From "Weight (kg)", "Last A1c %" or "ldl_mg_dl". "ALT (SGPT)" has no unit."""
    text = _words(header)
    name, unit = split_unit(text)
    if analytes_in(unit) or re.search(r"[%°]|/\w{1,4}$|^(?:sec|[CF])$", unit):
        return _FILLER.sub("", name), unit
    words = _FILLER.sub("", text).replace("%", " %").split()
    for cut in range(1, len(words)):
        name, unit = " ".join(words[:cut]).rstrip(","), "/".join(words[cut:])
        analyte = analyte_of(Concept((), (name,)))
        if analyte and analyte.standardize(1, unit) is not None:
            return name, unit
    return _FILLER.sub("", text), ""


def is_pressure(name: str) -> bool:
    return bool(_PRESSURE.fullmatch(name.lower()))


def is_test(header: str) -> bool:
    name, unit = name_and_unit(header)
    what = Concept((), (name,))
    return (
        is_pressure(name)
        or bool(unit or named_analytes(what))
        or CODE.smoking_status in sets_of(what)
    )


def companion(header: str) -> tuple[Field, str] | None:
    """What "A1c date" holds, and the key of the test that it is for."""
    for field, pattern in _COMPANIONS.items():
        if found := pattern.fullmatch(_words(split_unit(header)[0])):
            return field, key(next(filter(None, found.groups())))
    return None


def key(header: str) -> str:
    """A date for "BP" is that of the systolic and diastolic columns too."""
    name = plain(name_and_unit(header)[0])
    return "bp" if re.search(r"systolic|diastolic|^[sd]bp$|^bloodpressure$", name) else name
