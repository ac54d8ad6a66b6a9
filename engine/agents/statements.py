"""Reading the checkable things out of a sentence: quantities, dates, drugs and directions."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from engine.terminology import LAB
from engine.terminology.drug_names import terms_in

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r"(?P<year>(?:19|20)\d\d)\b"
_DATES = [
    re.compile(rf"\b{pattern}")
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)-{_DAY}",
        rf"(?P<month>\d\d?)/{_DAY}/{_YEAR}",
        rf"(?<=on )(?P<month>\d\d?)/{_DAY}(?! (?:mg|tab|of))",
        rf"(?<![\d.]){_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"{_MONTH} {_DAY}(?!\.\d)(?:,? {_YEAR})?",
        rf"{_MONTH},? {_YEAR}",
        rf"(?:(?<=\bin )|(?<=since )|(?<=last )){_MONTH}",
        rf"(?:(?<=\bin )|(?<=since )){_YEAR}",
    )
]
_SMALL = (
    "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety hundred"
_SPELLED = {word: value for value, word in enumerate(_SMALL.split(), 2)} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_ANY_SPELLED = "|".join(_SPELLED)
# Each unit as it may be written. For the ions that Praxis reads, mEq/L and mmol/L are the same.
_UNITS = {
    "mmol/l": "mmol/l|meq/l",
    "ml/min": "ml/min",
    "/min": "/min|bpm",
    "mmhg": r"mm ?\[?hg",
    "%": "%|percent",
    "mg": "mg|milligrams?",
    "mcg": "mcg|[uμ]g|micrograms?",
    "g": "g|grams?",
    "lb": "lbs?|pounds?",
    "kg": "kg|kilos?|kilograms?",
    **{name: f"{name}s?" for name in ("unit", "ml", "cm", "hour", "day", "week", "month", "year")},
}
_CONCENTRATION = r"[a-zμ]{1,4}/(?:d?l|ml|g|mol|mmol|kg|m2)"
_NUMBER = re.compile(
    r"(?P<sign>[<>≤≥])?=? ?"
    r"(?P<number>\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)?|(?<![a-z])\.\d+"
    rf"|\b(?:{_ANY_SPELLED})(?:[- ](?:one|{_ANY_SPELLED}))?\b|\bone(?= (?:day|week|month|year)))"
    rf"(?:[- ]?(?P<unit>{_CONCENTRATION}|{'|'.join(_UNITS.values())})(?![a-z]))?"
)
# Digits that are part of a unit or a name.
_NOT_NUMBERS = re.compile(
    r"1\.73 ?(?:sq )?m2?|[x×] ?10\^?9|(?<=/m)2|\b(?:sglt|glp|dpp|covid|phq|cyp)-?\d\w*|\b[bdt]\d\b"
)
_PRESSURE = re.compile(r"\b((?:pressure|bp)\b[a-z :]{0,16}?)(\d{2,3})/(\d{2,3})(?: ?mm ?hg)?")
_LINK = re.compile(
    r"(?: (?:is|was|of|at|now|level|value|result|reading|reached|measured|came back|has|been|about"
    r"|still|high|low|up|down|(?:rose|risen|fell|fallen|dropped|increased|decreased)|to|from"
    r"|above|below|over|under|on|\0+))* ?[:=(]? ?"
)
_ITS_DATE = re.compile(r"[^,;)\0]{0,24}\b(?:on|in) \0|,? \(?\0")
# "On 1 Jan, potassium was", or "potassium on 1 Jan was".
_DATE_FIRST = re.compile(r"(?:(?:^|[.;] )on (\0+),? [^\0,;]*|on (\0+),? (?:it )?was )$")
_BOUND = {
    "<": re.compile(r"(?:[<≤]=?|below|under|less than) ?$"),
    ">": re.compile(r"(?:[>≥]=?|above|over|more than) ?$"),
}


class Day(NamedTuple):
    """Zero for a part that was not given."""

    written: str
    parts: tuple[int, int, int]

    def fits(self, full: Day) -> bool:
        return all(mine in (0, theirs) for mine, theirs in zip(self.parts, full.parts, strict=True))


class Quantity(NamedTuple):
    written: str
    value: float
    unit: str
    # "<" or ">", and whether that was a sign, as in a result beyond what the lab can measure.
    bound: str
    is_censored: bool
    day: Day | None
    # The analyte or drugs that it is plainly the value or dose of.
    of: frozenset[str]
    # The analytes and drugs that were last named before it.
    after: frozenset[str]

    @property
    def units(self) -> set[str]:
        """Its own, or else those that go without saying."""
        implied = (LAB[key].unit for key in self.after if key in LAB)
        return {self.unit} if self.unit else {_unit(_plain(each)) for each in implied}

    def rounds(self, exact: Quantity) -> bool:
        """Whole numbers are rounded only when large: 6.4 is not "6"."""
        decimals = len(self.written.partition(".")[2])
        slack = 0.5 * 10**-decimals if decimals or self.value >= 20 else 0
        return abs(exact.value - self.value) <= slack + 1e-9


class Statement:
    def __init__(self, text: str) -> None:
        # The verb, that is, so that "33 may be" holds no date.
        self.text = _plain(re.sub(r"\bmay\b(?!,? \d)", "might", text))
        rest = _PRESSURE.sub(r"\1systolic \2 mmhg \1diastolic \3 mmhg", self.text)
        rest = _NOT_NUMBERS.sub(" ", rest)
        self._days: dict[int, Day] = {}
        for pattern in _DATES:
            self._days |= {found.start(): _day(found) for found in pattern.finditer(rest)}
            rest = pattern.sub(lambda found: "\0" * len(found[0]), rest)
        self.days = list(self._days.values())
        self.drugs = drugs_in(self.text)
        self.analytes = _analytes_in(rest)
        self.quantities = list(self._quantities(rest))

    def names(self, name: str) -> bool:
        is_written = re.search(rf"\b{re.escape(name)}\b", self.text)
        return name in self.drugs or name in self.analytes or bool(is_written)

    def has_day(self, day: Day) -> bool:
        return any(map(day.fits, self.days))

    def _quantities(self, text: str) -> Iterator[Quantity]:
        # The digits in "A1c" and "B12" are no numbers.
        nameless = _analyte_names().sub(lambda found: "_" * len(found[0]), text)
        numbers = list(_NUMBER.finditer(nameless))
        ends = [0, *(each.end() for each in numbers)]
        starts = [*(each.start("number") for each in numbers), len(text)]
        analytes = drugs = frozenset[str]()
        for index, found in enumerate(numbers):
            before, after = text[ends[index] : starts[index]], text[found.end() : starts[index + 1]]
            analytes, drugs = _analytes_in(before) or analytes, drugs_in(before) or drugs
            unit = "year" if re.search(r"\baged? $", before) else _unit(found["unit"] or "")
            is_dose = unit in ("mg", "mcg", "g", "unit")
            of = (is_dose and _dosed(before, after)) or _measured(before, after)
            yield Quantity(
                written=found["number"],
                value=_value(found["number"]),
                unit=unit,
                bound=next((sign for sign, words in _BOUND.items() if words.search(before)), ""),
                is_censored=bool(found["sign"]),
                day=self._day_of(text, ends[index], found, starts[index + 1]),
                of=of,
                after=analytes | drugs | of,
            )

    def _day_of(self, text: str, start: int, number: re.Match[str], end: int) -> Day | None:
        if leads := _DATE_FIRST.search(text, start, number.start("number")):
            return self._days.get(max(leads.start(1), leads.start(2)))
        follows = _ITS_DATE.match(text, number.end(), end)
        return self._days.get(follows.end() - 1) if follows else None


def drugs_in(text: str) -> frozenset[str]:
    """Denied or not: "not warfarin" is as much about warfarin."""
    affirmed = re.sub(r"\b(?:no|not|without)\b", "and", text, flags=re.IGNORECASE)
    return frozenset(name for term in terms_in(affirmed) for name in term.ingredients)


def _plain(text: str) -> str:
    """Without the invisible characters and the variant forms that could hide a word."""
    spaced = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return "".join(each for each in spaced if unicodedata.category(each) not in ("Cf", "Cc"))


def _day(found: re.Match[str]) -> Day:
    parts = found.groupdict()
    month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else parts.get("month", 0)
    return Day(found[0], (int(parts.get("year") or 0), int(month), int(parts.get("day") or 0)))


def _value(written: str) -> float:
    if not written[0].isalpha():
        return float(written.replace(",", ""))
    first, *rest = (_SPELLED.get(word, 1) for word in re.split("[- ]", written))
    return 100 * first if rest == [100] else first + sum(rest)


def _unit(written: str) -> str:
    written = written.partition("/1.73")[0]
    return next((unit for unit, forms in _UNITS.items() if re.fullmatch(forms, written)), written)


def _dosed(before: str, after: str) -> frozenset[str]:
    """The drug in "lisinopril 20 mg", or in "20 mg of lisinopril"."""
    preceding = drugs_in(re.split(r"[,;]|\b(?:and|with|plus)\b", before)[-1])
    following = drugs_in(" ".join(after.removeprefix(" of").split()[:1]))
    nearest = (following or preceding) if after.startswith(" of ") else (preceding or following)
    return nearest or drugs_in(before)


def _measured(before: str, after: str) -> frozenset[str]:
    """The analyte in "potassium was 6.2", or in "a 6.2 potassium"."""
    names = _analyte_names()
    linked = [
        each
        for each in names.finditer(before)
        if _LINK.fullmatch(before.rstrip("<>≤≥="), each.end())
    ]
    follows = names.match(after, 1) if re.search(r"\ban? $", before) else None
    return frozenset(_keys()[each[0]] for each in (*linked, follows) if each)


def _analytes_in(text: str) -> frozenset[str]:
    return frozenset(_keys()[name] for name in _analyte_names().findall(text))


@cache
def _keys() -> dict[str, str]:
    named = ((name.casefold(), each.key) for each in LAB for name in (each.name, *each.names))
    return {name: key for name, key in named if name not in ("mg", "hr", "ca", "li", "ht")}


@cache
def _analyte_names() -> re.Pattern[str]:
    longest_first = sorted(_keys(), key=len, reverse=True)
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, longest_first))})(?![a-z])")
