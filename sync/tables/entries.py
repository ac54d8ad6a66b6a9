"""What rows give: the facts of one record, and what makes it the same record next time."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from engine.facts import AnyFact, Concept, Result
from sync.tables.statuses import Status


class Entry(NamedTuple):
    """Its facts have no source yet."""

    facts: tuple[AnyFact, ...]
    status: Status
    # What tells it from another with the same name and time.
    detail: str = ""
    # The columns that it was read from, if not the whole row.
    columns: tuple[int, ...] = ()

    @property
    def identity(self) -> tuple[object, ...]:
        first = self.facts[0]
        return _label(first.what), first.when.instant, self.detail


@lru_cache(maxsize=4096)
def _label(what: Concept) -> str:
    """A standard code if there is one. A local code may stand for several things."""
    standard = (code for code in what.codes if not code.startswith("local:"))
    return next(standard, "") or " ".join(str(what).casefold().split())


def standing(rivals: Iterable[Entry]) -> list[Entry]:
    """Of one list's entries with one identity, those that count, in an order that is theirs."""
    once = {(each.status is Status.VOID, repr(each.facts)): each for each in rivals}
    entries = [once[key] for key in sorted(once)]
    if not isinstance(entries[0].facts[0], Result):
        return entries
    withdrawn = [_values(each) for each in entries if each.status is Status.VOID]
    live = [e for e in entries if e.status is not Status.VOID and _values(e) not in withdrawn]
    live = [each for each in live if each.status is not Status.TENTATIVE] or live
    corrected = [each for each in live if each.status is Status.CORRECTED]
    # With two results that day, nothing says which of them was corrected.
    return corrected if len(corrected) == 1 and len(live) == 2 else live or entries[:1]


def _values(entry: Entry) -> list[object]:
    return [(each.value, each.answer) for each in entry.facts if isinstance(each, Result)]
