"""Dates, numbers and sexes as records write them."""

import re
from datetime import date, datetime, tzinfo
from functools import lru_cache

from engine.dates import UNDATED, Moment, Precision
from engine.facts import Sex

SEXES = {"f": Sex.FEMALE, "female": Sex.FEMALE, "m": Sex.MALE, "male": Sex.MALE}

# Databases write 1899-12-30, 1900-01-01 or 9999-12-31 for a date that they lack.
_EARLIEST, _LATEST = date(1900, 1, 1), date(2900, 1, 1)
_PARTIAL_DATE = re.compile(r"(\d{4})(?:-(\d\d))?")
_TIMESTAMP = re.compile(
    r"(?P<year>\d{4})(?:(?P<month>\d\d)(?:(?P<day>\d\d)T?(?P<clock>\d{1,6})?(?:\.\d+)?)?)?"
    r"(?P<zone>Z|[-+]\d\d(?::?\d\d)?)?"
)
_NUMBER = r"[-+]?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+[.,]\d+|\.?\d+)"
_AMOUNT = re.compile(
    rf"(?P<comparator><=|>=|[<>≤≥])?\s*(?P<number>{_NUMBER})(?![\d.,]|\s*[-–/:]\s*\d)"
    r"\s*(?P<unit>.*?)(?:\s*\(?(?<![\w/^*])(?P<flag>HH|LL|H|L)\)?)?"
)
_RANGE = re.compile(rf"({_NUMBER})\s*(?:-|–|_|to)\s*({_NUMBER})")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_COMPARATORS = {sign: sign for sign in ("", "<", "<=", ">", ">=")} | {"≤": "<=", "≥": ">=", "=": ""}
_LONGEST_AMOUNT = 60


@lru_cache(maxsize=8192)
def parse_moment(text: str) -> Moment:
    """An ISO 8601 date, partial date or time. A time without a zone is this computer's."""
    text = text.strip()
    if len(text) > 10:
        time = datetime.fromisoformat(text.upper().replace(":59:60", ":59:59"))  # A leap second.
        if not _EARLIEST < (day := time.date()) < _LATEST:
            return UNDATED
        zoned = time if time.tzinfo else time.replace(tzinfo=_local_zone(time))
        return Moment(zoned.timestamp(), day, Precision.TIME)
    if partial := _PARTIAL_DATE.fullmatch(text):
        year, month = partial.groups()
        precision = Precision.MONTH if month else Precision.YEAR
        moment = Moment.on(date(int(year), int(month or 1), 1), precision)
    else:
        moment = Moment.on(date.fromisoformat(text))
    return moment if _EARLIEST < moment.day < _LATEST else UNDATED


@lru_cache(maxsize=8192)
def parse_timestamp(text: str, zone: str = "") -> Moment:
    """HL7's "20261129143000-0500", cut short anywhere. `zone` is for a time that has none."""
    found = _TIMESTAMP.fullmatch(text.strip())
    if not found or (found["zone"] and not found["day"] and len(text.strip()) < 9):
        return parse_moment(text)
    if not int(found["year"]):
        return UNDATED
    day = "-".join(filter(None, found.group("year", "month", "day")))
    clock = found["clock"] or ""
    # Systems pad a date with zeros, so midnight is not believed; nor is a time that lost a digit.
    if not clock.strip("0") or len(clock) % 2:
        return parse_moment(day)
    return parse_moment(f"{day.replace('-', '')}T{clock}{found['zone'] or zone}")


def zone_of(timestamp: str) -> str:
    """The zone of a sender's own time, unless it is this computer's, whose summer time is known."""
    found = _TIMESTAMP.fullmatch(timestamp.strip())
    if not found or not found["zone"]:
        return ""
    is_ours = parse_timestamp(timestamp) == parse_timestamp(found[0].removesuffix(found["zone"]))
    return "" if is_ours else found["zone"]


def _local_zone(time: datetime) -> tzinfo | None:
    # Windows knows no zone rules before 1970.
    return max(time, datetime(1971, 1, 1)).astimezone().tzinfo


def parse_amount(text: str) -> tuple[str, float, str, str] | None:
    """The comparator, number, unit and flag in text such as ">60" or "6.4 g/dL (LL)"."""
    found = _AMOUNT.fullmatch(text.strip()) if len(text) <= _LONGEST_AMOUNT else None
    if not found:
        return None
    comparator = parse_comparator(found["comparator"] or "")
    return comparator, _number(found["number"]), found["unit"], found["flag"] or ""


def parse_comparator(text: str) -> str:
    if (comparator := _COMPARATORS.get(text.strip())) is None:
        raise ValueError(f"“{text[:20]}” is not a comparator like < or >=")
    return comparator


def parse_range(text: str) -> tuple[float | None, float | None]:
    """The limits in a reference range such as "3.5-5.1" or "<0.04"."""
    text = text.strip("[]() \t\n")
    if found := _RANGE.match(text[:_LONGEST_AMOUNT]):
        return _number(found[1]), _number(found[2])
    comparator, limit, _, _ = parse_amount(text) or ("", None, "", "")
    return (limit if ">" in comparator else None), (limit if "<" in comparator else None)


def _number(text: str) -> float:
    return float(text.replace(",", "" if _THOUSANDS.fullmatch(text) else "."))
