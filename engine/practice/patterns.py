"""The Practice Improvement agent: from the practice's totals to the patterns worth acting on."""

from collections.abc import Iterator
from enum import StrEnum
from math import sqrt

from msgspec import Struct

from engine.dates import spell
from engine.findings.verdicts import Tier
from engine.practice.figures import Figures, Rate, Tally, percent
from engine.practice.measures import MEASURES
from engine.text import count

AGENT = "practice-improvement"

_MOST = 6
# With fewer patients than this, a rate is mostly chance.
_ENOUGH = 20
_FALL, _APART, _MUCH_UNKNOWN = 0.05, 0.15, 0.2
# Standard errors. Dozens of groups are compared, so the usual two would find something every time.
_BEYOND_CHANCE = 3


class Lead(StrEnum):
    """Where to act on a pattern."""

    TODAY = "today"
    LOOPS = "loops"
    HAZARD = "hazard"
    RULE = "rule"
    OUTREACH = "outreach"
    MEASURE = "measure"


class Pattern(Struct, frozen=True):
    headline: str
    grounds: str
    lead: Lead
    # The rule, gap or measure that the lead is to.
    subject: str = ""


def patterns(figures: Figures) -> list[Pattern]:
    """Safety first, then noise, then quality."""
    rates = figures.rates
    found = [
        *_waits(figures),
        *_hazard(figures),
        *_noise(figures),
        *(each for rate in rates for each in _fall(rate)),
        *(each for rate in rates for each in _disparity(rate)),
        *(each for rate in rates for each in _blind_spot(rate)),
    ]
    opening = list(_opening(figures))
    return [*found[: _MOST - len(opening)], *opening]


def _waits(figures: Figures) -> Iterator[Pattern]:
    for pace in figures.pace:
        if pace.tier >= Tier.URGENT and pace.longest_wait > 1:
            grounds = f"{pace.waiting} open, the oldest for {count(pace.longest_wait, 'day')}."
            yield Pattern(f"{pace.tier} cards are waiting".capitalize(), grounds, Lead.TODAY)
    closure = figures.closure
    if closure.overdue >= 3 and closure.overdue * 4 >= closure.open:
        grounds = f"{closure.overdue} of {closure.open} open loops are past their date."
        yield Pattern("Approved work is not getting done", grounds, Lead.LOOPS)


def _hazard(figures: Figures) -> Iterator[Pattern]:
    worst = max(figures.hazards, key=lambda each: each.patients, default=None)
    if worst and worst.patients >= 3:
        grounds = f"The commonest prescribing hazard, in {count(worst.patients, 'patient')}."
        yield Pattern(worst.title, grounds, Lead.HAZARD, worst.rule)


def _noise(figures: Figures) -> Iterator[Pattern]:
    for rule in [each for each in figures.acceptance if each.is_noisy][:2]:
        yield Pattern(f"“{rule.title}” is noisy", f"{rule}.", Lead.RULE, rule.rule)


def _fall(rate: Rate) -> Iterator[Pattern]:
    change = rate.change(6)
    if not change or MEASURES[rate.measure].is_seasonal:
        return
    day, by = change
    then = rate.trend[day]
    if by <= -_FALL and min(then.known, rate.now.known) * -by >= 5:
        grounds = f"From {percent(then.share)} on {spell(day)} to {_with_counts(rate.now)}."
        yield Pattern(f"{rate.title} is falling", grounds, Lead.MEASURE, rate.measure)


def _disparity(rate: Rate) -> Iterator[Pattern]:
    """At most one a measure, since groups overlap."""
    for groups in rate.groups.values():
        for name, group in groups.items():
            rest = Tally(rate.now.met - group.met, rate.now.missed - group.missed)
            if _lags(group, rest):
                grounds = f"{_with_counts(group)}, against {percent(rest.share)} for the rest."
                yield Pattern(f"{rate.title} lags: {name}", grounds, Lead.MEASURE, rate.measure)
                return


def _lags(group: Tally, rest: Tally) -> bool:
    if min(group.known, rest.known) < _ENOUGH:
        return False
    behind = rest.met / rest.known - group.met / group.known
    pooled = (group.met + rest.met) / (group.known + rest.known)
    error = sqrt(pooled * (1 - pooled) * (1 / group.known + 1 / rest.known))
    return behind >= max(_APART, _BEYOND_CHANCE * error)


def _blind_spot(rate: Rate) -> Iterator[Pattern]:
    now = rate.now
    if now.total >= _ENOUGH and now.unknown >= _MUCH_UNKNOWN * now.total:
        grounds = f"{now.unknown:,} of {now.total:,} have no recent result, or an unreadable chart."
        yield Pattern(f"{rate.title} is often unknown", grounds, Lead.MEASURE, rate.measure)


def _opening(figures: Figures) -> Iterator[Pattern]:
    reachable = (rate for rate in figures.rates if MEASURES[rate.measure].gap)
    rate = max(reachable, key=lambda each: each.now.missed, default=None)
    if rate and rate.now.missed >= _ENOUGH:
        grounds = f"{count(rate.now.missed, 'patient')} are due, the most of any measure."
        gap = MEASURES[rate.measure].gap
        yield Pattern(f"{rate.title} is the largest gap", grounds, Lead.OUTREACH, gap)


def _with_counts(tally: Tally) -> str:
    return f"{percent(tally.share)} ({tally.met:,} of {tally.known:,})"
