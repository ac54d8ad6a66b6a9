"""Dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache

from engine.dates import UNDATED, Moment, years
from sync.tables.layout import DateOrder
from sync.values import parse_moment

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "edt": -4, "est": -5, "cdt": -5, "cst": -6}
_ZONES |= {"mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_TIME = re.compile(
    r"(?:t|,? +(?:at )?)(?P<hour>\d\d?)(?=:| ?[ap]\.?m| ?[ap]$)(?::(?P<minute>\d\d))?"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?(?:(?P<half>[ap])\.?m?\.?)?"
    rf" ?(?P<zone>{'|'.join(_ZONES)})? ?(?P<offset>[-+]\d\d(?::?\d\d)?)?$"
)
_DECORATION = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th)\b|\bof\b"
)
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)(?!\d)")
_MILITARY = re.compile(r"^(\d+[-/.]\d+[-/.]\d+) ([0-2]\d)([0-5]\d)$")
# A time and the end of its slot, as in "14:00-14:20", which must not be read as a zone.
_SLOT = re.compile(r"(\d\d?:\d\d)( ?[ap]\.?m?\.?)? ?(?:[-–]|to) ?(\d\d?):\d\d( ?[ap]\.?m?\.?)?")
_SERIAL = re.compile(r"\d{4,5}(?:[.,]\d+)?")
_COMPACT = re.compile(r"((?:18|19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?([-+]\d{4})?)?")
_EXCEL_EPOCH = datetime(1899, 12, 30)
_LONGEST = 60


class NeedsOrder(ValueError):
    """It reads as two different days."""


def order_shown(texts: Iterable[str]) -> DateOrder:
    """The order that these dates prove, if they prove one and not the other."""
    pairs = [(int(m[1]), int(m[2])) for text in texts if (m := _YEAR_LAST.match(text))]
    day_first = any(b <= 12 < a <= 31 for a, b in pairs)
    month_first = any(a <= 12 < b <= 31 for a, b in pairs)
    if day_first == month_first:
        return ""
    return "day-first" if day_first else "month-first"


def order_of_past(texts: Iterable[str], today: date) -> DateOrder:
    """The order in which none of these dates is after tomorrow, if only one order does that."""
    possible: set[DateOrder] = {"month-first", "day-first"}
    tomorrow = today + timedelta(1)
    for text in filter(_YEAR_LAST.match, texts):
        with suppress(ValueError, OverflowError):
            read = {order: parse(text, order, years(2).after(today)).day for order in possible}
            possible = {order for order, day in read.items() if day <= tomorrow}
    return possible.pop() if len(possible) == 1 else ""


def order_declared(header: str) -> DateOrder:
    """From a header such as "DOB (dd/mm/yyyy)"."""
    if found := re.search(r"\b(?:(dd?\W?mm?)|mm?\W?dd?)\W?yy", header.lower()):
        return "day-first" if found[1] else "month-first"
    return ""


def parse(text: str, order: DateOrder, latest: date) -> Moment:
    """A two-digit year is the last such year up to `latest`. Raises ValueError."""
    text = _DECORATION.sub("", " ".join(text[:_LONGEST].lower().split()))
    if re.fullmatch(r"(?:19|20)\d\d", text):
        return parse_moment(text)
    if re.fullmatch(r"[0/.: -]+", text):
        return UNDATED
    if _SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86_400)
        text = str(_EXCEL_EPOCH + timedelta(seconds=seconds))
    elif compact := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second, offset = compact.groups("")
        text = f"{year}-{month}-{day}" + f" {hour}:{minute}:{second or '00'}{offset}" * bool(hour)
    text = _MILITARY.sub(r"\1 \2:\3", text)
    if time := _TIME.search(text):
        return parse_moment(_day(text[: time.start()], order, latest) + _clock(time))
    return parse_moment(_day(text, order, latest))


@lru_cache(maxsize=8192)
def at_time(day: Moment, text: str) -> Moment:
    """The time may be "9:30 AM", "0930", "9:30-9:50", or Excel's fraction of a day."""
    text = text[:_LONGEST].lower()
    if slot := _SLOT.fullmatch(text):
        start, half, end_hour, end_half = slot.groups("")
        is_same_half = int(start[:-3]) % 12 <= int(end_hour) % 12
        text = start + (half or end_half * is_same_half)
    elif re.fullmatch(r"0?[.,]\d+", text):
        text = str(timedelta(minutes=round(float(text.replace(",", ".")) * 1440)))
    elif re.fullmatch(r"\d{3,4}", text):
        text = f"{text[:-2]}:{text[-2:]}"
    time = _TIME.search(f" {text}")
    if not time:
        raise ValueError(text)
    return parse_moment(day.iso + _clock(time))


def _day(text: str, order: DateOrder, latest: date) -> str:
    """As much of an ISO date as is given."""
    parts = re.findall(r"\d+|[^\W\d]+", text)
    if words := [part for part in parts if not part.isdigit()]:
        [month] = (str(n) for n, name in enumerate(_MONTHS, 1) if _abbreviates(words, name))
        numbers = [part for part in parts if part.isdigit()]
        year, *day = numbers if numbers and len(numbers[0]) == 4 else numbers[::-1]
        parts = [year, month, *day]
    elif len(parts) == 2:
        parts.sort(key=len, reverse=True)
    elif len(parts) == 3 and len(parts[0]) <= 2:
        parts = [parts[2], *_month_and_day(parts[0], parts[1], order)]
    year, *rest = parts
    if len(year) == 2 and len(rest) == 2:
        full = latest.year - (latest.year - int(year)) % 100
        is_later = (full, *map(int, rest)) > (latest.year, latest.month, latest.day)
        year = str(full - 100 * is_later)
    if len(year) != 4 or len(rest) not in (1, 2):
        raise ValueError(text)
    return "-".join([year, *(each.zfill(2) for each in rest)])


def _abbreviates(words: list[str], month: str) -> bool:
    return len(words) == 1 and len(words[0]) >= 3 and month.startswith(words[0])


def _month_and_day(first: str, second: str, order: DateOrder) -> tuple[str, str]:
    a, b = int(first), int(second)
    if not order and a != b and 0 < a <= 12 and 0 < b <= 12:
        raise NeedsOrder
    return (second, first) if order == "day-first" or (not order and a > 12) else (first, second)


def _clock(time: re.Match[str]) -> str:
    hour = int(time["hour"])
    if time["half"] and hour <= 12:
        hour = hour % 12 + 12 * (time["half"] == "p")
    clock = f"T{hour:02}:{time['minute'] or '00'}:{time['second'] or '00'}"
    zone = time["offset"] or (f"{_ZONES[time['zone']]:+03}:00" if time["zone"] else "")
    # Spreadsheets and databases write midnight for a date that has no time.
    return clock + zone if zone or clock != "T00:00:00" else ""
