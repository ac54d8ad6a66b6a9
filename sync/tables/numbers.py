"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Iterable

from sync.tables.layout import DecimalMark

# A number in a value or a range, but not one in a unit such as "10^9/L" or "/1.73 m2".
_NUMBER = re.compile(
    r"(?<![\w/^*.,])(?:\d{1,3}(?:[ '’]\d{3})+(?![\d^*])(?:[.,]\d+)?|\d*(?:[.,]\d+)+|\d+)"
    r"(?:[eE][-+]\d\d?)?"
)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d+)?(?:[eE].*)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?(?:[eE].*)?")
_LONGEST = 60


class NeedsMark(ValueError):
    """It reads as two numbers, one a thousand times the other."""


def marks_shown(texts: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks that these values prove to be in use."""
    numbers = (_NUMBER.match(text[:_LONGEST].lstrip("<>=≤≥-+ ")) for text in texts)
    marks = (_marks(_ungrouped(number[0])) for number in numbers if number)
    return {possible[0] for possible in marks if len(possible) == 1}


def standardize(text: str, mark: DecimalMark) -> str:
    """The same text, with decimal points and no thousands separators."""

    def rewrite(found: re.Match[str]) -> str:
        number = _ungrouped(found[0])
        possible = _marks(number)
        if not possible:
            return number
        if _EITHER.fullmatch(number) and not mark:
            raise NeedsMark
        if (mark if mark in possible else possible[0]) == "comma":
            number = number.replace(".", "").replace(",", ".")
        number = number.replace(",", "")
        return f"{float(number):.12f}".rstrip("0").rstrip(".") if "e" in number.lower() else number

    return _NUMBER.sub(rewrite, text) if len(text) <= _LONGEST else text


def as_label(text: str) -> str:
    """An identifier or a code that a spreadsheet took for a number, and dressed as one."""
    if re.fullmatch(r"[1-9]\d{0,2}(?:[, '’]\d{3})+|\d+[.,]00?", text):
        return re.sub(r"[.,]00?$|\D", "", text)
    found = re.fullmatch(r"(\d)[.,](\d+)E\+(\d\d?)", text, re.IGNORECASE)
    return found[1] + found[2] if found and len(found[2]) == int(found[3]) else text


def _ungrouped(number: str) -> str:
    return re.sub(r"[ '’]", "", number)


def _marks(number: str) -> list[DecimalMark]:
    forms: dict[DecimalMark, re.Pattern[str]] = {"point": _WITH_POINT, "comma": _WITH_COMMA}
    return [mark for mark, form in forms.items() if form.fullmatch(number)]
