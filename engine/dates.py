"""Times as records give them, and the spans that rules look back over."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta, tzinfo
from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

from engine.text import count

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Precision(IntEnum):
    NONE = 0
    YEAR = 1
    MONTH = 2
    DAY = 3
    TIME = 4


_DAY = Precision.DAY


class Moment(Struct, frozen=True, array_like=True, order=True, gc=False):
    """A recorded time. `instant` orders moments; `day` is the date where it was written.

    A partial date such as "2020" holds the first day that it could mean.
    """

    instant: float
    day: date
    precision: Precision

    @classmethod
    def on(cls, day: date, precision: Precision = Precision.DAY) -> Moment:
        # Noon UTC falls on the same date across the Americas and Europe.
        return cls((day - date(1970, 1, 1)).days * 86_400 + 43_200, day, precision)

    @property
    def last_day(self) -> date:
        """The latest day that this could mean."""
        if self.precision >= _DAY:
            return self.day
        if self.precision is Precision.MONTH:
            return self.day.replace(day=monthrange(self.day.year, self.day.month)[1])
        return self.day.replace(month=12, day=31) if self else date.max

    @property
    def without_time(self) -> Moment:
        return Moment.on(self.day) if self.precision > _DAY else self

    @property
    def iso(self) -> str:
        """As much of "2026-03-12" as is known."""
        return self.day.isoformat()[: (0, 4, 7, 10, 10)[self.precision]]

    def on_the_wall(self, zone: tzinfo | None = None) -> datetime:
        """As a clock in that zone shows it, or else this computer's."""
        # Windows refuses timestamps before 1970, and knows no zone rules for them.
        time = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=self.instant)
        known = max(time, datetime(1971, 1, 1, tzinfo=UTC))
        return time.astimezone(zone or known.astimezone().tzinfo)

    def __bool__(self) -> bool:
        return self.precision > 0

    def __str__(self) -> str:
        if self.precision >= _DAY:
            return spell(self.day)
        if self.precision is Precision.MONTH:
            return f"{_MONTHS[self.day.month - 1]} {self.day.year}"
        return str(self.day.year) if self else "an unknown date"


UNDATED = Moment.on(date.min, Precision.NONE)


class AsOf(Struct, frozen=True):
    """The day of a review, and the instant up to which facts count: usually that day's end."""

    day: date
    ends: float
    # Not a day in the past or the future, but today.
    is_now: bool = False

    def includes(self, moment: Moment) -> bool:
        # Either test admits it: an evening result stamped in UTC already carries tomorrow's date.
        return moment.day <= self.day or moment.instant < self.ends


class Span(Struct, frozen=True):
    """A length of calendar time."""

    months: int = 0
    days: int = 0

    def before(self, day: date) -> date:
        return _shift(day, -self.months, -self.days)

    def after(self, day: date) -> date:
        return _shift(day, self.months, self.days)

    def __add__(self, other: Span) -> Span:
        return Span(self.months + other.months, self.days + other.days)

    def __str__(self) -> str:
        in_years = self.months > 12 and self.months % 12 == 0
        long = count(self.months // 12, "year") if in_years else count(self.months, "month")
        parts = [long] * bool(self.months) + [count(self.days, "day")] * bool(self.days)
        return " and ".join(parts) or "0 days"


def days(number: float) -> Span:
    return Span(0, int(number))


def months(number: float) -> Span:
    return Span(int(number), 0)


def years(number: float) -> Span:
    return Span(int(12 * number), 0)


def age_on(day: date, born: date) -> int:
    return day.year - born.year - ((day.month, day.day) < (born.month, born.day))


def spell(day: date) -> str:
    """A date as "12 Mar 2026", whatever the computer's locale."""
    return f"{day.day} {_MONTHS[day.month - 1]} {day.year}"


@lru_cache(maxsize=4096)
def _shift(day: date, by_months: int, by_days: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + by_months, 12)
    try:
        shifted = date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
        return shifted + timedelta(by_days)
    except ValueError, OverflowError:  # Records use years 1 and 9999 for "always" and "never".
        return date.min if by_months + by_days < 0 else date.max
