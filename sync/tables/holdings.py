"""What a list of results, vaccines or procedures is a list of, judged by what it holds."""

from datetime import date
from functools import cache

from engine.dates import Moment, Precision, years
from engine.facts import Fact
from engine.intake.extents import LABORATORY, Extent, subjects_of
from engine.snapshot.inquiry import IN_PART

# With this many unrelated tests, it was not filtered by test.
_UNFILTERED = 10
_SEVERAL = 3


@cache
def _parts_of(subjects: frozenset[str]) -> set[str]:
    return {part for part, members in IN_PART.items() if subjects & members}


class Holdings:
    def __init__(self, kind: str) -> None:
        self.kind = LABORATORY if kind == "Result" else kind
        # Vital signs and social history, which a list of results may hold instead.
        self._parts: set[str] = set()
        self._subjects: set[frozenset[str]] = set()
        self._days: set[date] = set()

    def note(self, fact: Fact) -> None:
        subjects = subjects_of(fact.what)
        if self.kind == LABORATORY and (parts := _parts_of(subjects)):
            self._parts |= parts
        elif subjects:
            self._subjects.add(subjects)
            if fact.when:
                self._days.add(fact.when.day)

    def shown(self, patients: int | None = None) -> set[str]:
        """As kinds that a source covers. The span is rounded out to whole months.

        A whole practice of a few `patients` has had few tests, though they are not the same few.
        """
        if not self._days:
            return self._parts
        first = min(self._days).replace(day=1)
        last = Moment.on(max(self._days), Precision.MONTH).last_day
        enough = min(_UNFILTERED, max(_SEVERAL, patients / 2)) if patients else _UNFILTERED
        subjects = () if self._variety >= enough else sorted(set().union(*self._subjects))
        return {*self._parts, str(Extent(self.kind, first, last, tuple(subjects)))}

    @property
    def could_be_a_history(self) -> bool:
        """Of one person: several different things, over more than a year."""
        is_long = bool(self._days) and years(1).after(min(self._days)) < max(self._days)
        return is_long and self._variety >= (_SEVERAL if self.kind == LABORATORY else 2)

    @property
    def _variety(self) -> int:
        """The tests of one panel count once, as do the brands of one vaccine."""
        groups: list[frozenset[str]] = []
        for each in self._subjects:
            apart = [group for group in groups if group.isdisjoint(each)]
            groups = [*apart, each.union(*(group for group in groups if group not in apart))]
        return len(groups)
