"""The totals as they may be exported: no count from 1 to 10 is given, or can be worked out.

Totals are taken to be known, since measures share their denominators. So a small count is never
hidden alone, and what is hidden together adds up to a count that could itself be shown.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from engine.dates import spell
from engine.practice.figures import Figures, Tally, percent

SMALLEST = 11
HIDDEN = "hidden"
NOTE = (
    f"Counts from 1 to {SMALLEST - 1} are hidden, and so are others that would reveal them "
    "by subtraction."
)


class Cells(NamedTuple):
    """None is hidden."""

    total: int | None = None
    met: int | None = None
    missed: int | None = None
    unknown: int | None = None

    def as_row(self) -> list[int | str]:
        """The counts, then the share met of those known, and of all."""
        met, missed, total = self.met, self.missed, self.total
        of_known = HIDDEN if met is None or missed is None else percent(Tally(met, missed).share)
        of_all = HIDDEN if met is None else percent(met / total if total else None)
        return [*(HIDDEN if each is None else each for each in self), of_known, of_all]


def _is_safe(*counts: int) -> bool:
    return not any(0 < each < SMALLEST for each in counts)


def shown(count: int) -> int | str:
    return count if _is_safe(count) else HIDDEN


def disclose(tally: Tally) -> Cells:
    """Whole; or with the missed and the unknown hidden together; or only its total."""
    if _is_safe(tally.met, tally.missed, tally.unknown):
        return Cells(tally.total, tally.met, tally.missed, tally.unknown)
    if _can_fold(tally):
        return Cells(tally.total, tally.met)
    return Cells(tally.total if _is_safe(tally.total) else None)


def _can_fold(tally: Tally) -> bool:
    return _is_safe(tally.met, tally.total - tally.met)


def disclose_groups(groups: Mapping[str, Tally]) -> dict[str, Cells]:
    """For groups that add up to a row which is exported too."""
    if all(_is_safe(each.met, each.missed, each.unknown) for each in groups.values()):
        return {name: disclose(each) for name, each in groups.items()}
    hidden = {name: each for name, each in groups.items() if not _can_fold(each)}
    smallest_first = sorted(groups.keys() - hidden, key=lambda name: (groups[name].total, name))
    while smallest_first and not _can_fold(sum(hidden.values(), Tally())):
        name = smallest_first.pop(0)
        hidden[name] = groups[name]
    return {
        name: Cells() if name in hidden else Cells(each.total, each.met)
        for name, each in groups.items()
    }


type Row = list[int | str]


class Sheet(NamedTuple):
    title: str
    columns: tuple[str, ...]
    rows: list[Row]


_SHARES = ("Of known", "Of all")
_COUNTS = ("Eligible", "Met", "Missed", "Unknown", *_SHARES)


def sheets(figures: Figures) -> Iterator[Sheet]:
    """Those that have anything to say. The first is always the rates."""
    return (each for each in (*totals(figures), *_breakdowns(figures)) if each.rows)


def totals(figures: Figures) -> Iterator[Sheet]:
    rates, closure, lately = figures.rates, figures.closure, f"last {figures.window} days"
    yield Sheet(
        "Control and screening",
        ("Measure", *_COUNTS),
        [[each.title, *disclose(each.now).as_row()] for each in rates],
    )
    yield Sheet(
        "Hazardous prescribing",
        ("Hazard", "Patients"),
        # By name, since an order by size would say something of the hidden counts.
        [[h.title, shown(h.patients)] for h in sorted(figures.hazards, key=lambda h: h.title)],
    )
    yield Sheet(
        f"Time to review, {lately}",
        ("Tier", "Decided", "Median days"),
        [[str(p.tier).title(), *_median(p.decided, p.median)] for p in figures.pace if p.decided],
    )
    loops = disclose(Tally(closure.closed, closure.ended_otherwise, closure.open))
    yield Sheet(
        "Loop closure",
        ("Loops", "Opened", "Closed", "Ended undone", "Open"),
        [["All", *loops.as_row()[:4]]] * bool(closure.total),
    )
    by_title = sorted(figures.acceptance, key=lambda each: each.title)
    yield Sheet(
        f"Acceptance by rule, {lately}",
        ("Rule", "Decided", "Approved", "Rejected", "Snoozed"),
        [[each.title, *disclose(each.tally).as_row()[:4]] for each in by_title],
    )


def _breakdowns(figures: Figures) -> Iterator[Sheet]:
    for rate in figures.rates:
        groups = (row for each in rate.groups.values() for row in disclose_groups(each).items())
        months = ((spell(day), disclose(each)) for day, each in rate.trend.items() if each.total)
        rows: list[Row] = [[name, *c.as_row()] for name, c in (*groups, *months)]
        yield Sheet(rate.title, (rate.title, *_COUNTS), rows)


def _median(number: int, median: float | None) -> list[int | str]:
    return [number, f"{median:g}"] if _is_safe(number) else [HIDDEN, HIDDEN]
