"""What the window and the command line both say about the practice's figures."""

from engine.dates import Moment, Precision
from engine.practice.figures import Closure, Figures, Pace, Rate, Tally, percent
from engine.text import count

# In points a year. A steeper rise more often means that the export holds only each latest test.
_BELIEVABLE_RISE = 25


def change(rate: Rate) -> str:
    if not (year := rate.change(12)):
        return ""
    points = round(year[1] * 100)
    if points > _BELIEVABLE_RISE:
        return "Older tests may not be on record"
    way = f"{'Up' if points > 0 else 'Down'} {count(abs(points), 'point')}" if points else "Level"
    return f"{way} since {Moment.on(year[0], Precision.MONTH)}"


def bounds(tally: Tally) -> str:
    if not tally.unknown:
        return ""
    low, high = (percent(met / tally.total) for met in (tally.met, tally.total - tally.missed))
    return f"Counting the {tally.unknown:,} unknown, the true rate is from {low} to {high}."


def hazards(figures: Figures) -> str:
    unchecked = f" {figures.unchecked:,} could not be fully checked." * bool(figures.unchecked)
    return f"{count(figures.at_hazard, 'patient')} with at least one.{unchecked}"


def _days(number: float) -> str:
    return f"{number:g} day{'s' * (number != 1)}"


def decided(pace: Pace) -> str:
    if pace.median is None:
        return "None decided"
    return f"{pace.same_day:,} of {pace.decided:,} the same day; median {_days(pace.median)}"


def waiting(pace: Pace) -> str:
    oldest = f", up to {_days(pace.longest_wait)}" * bool(pace.longest_wait)
    return f"{pace.waiting:,} waiting{oldest}" if pace.waiting else ""


def closure(loops: Closure) -> str:
    if not loops.total:
        return "No approval has opened a loop yet."
    took = ", ".join(f"{_days(days)} for a {kind}" for kind, days in loops.median_days.items())
    return (
        f"{loops.closed:,} of {loops.total:,} closed, and {loops.ended_otherwise:,} ended undone. "
        f"{loops.open:,} open, {loops.overdue:,} of them overdue."
        f"{f' Median time to close: {took}.' * bool(took)}"
    )
