"""Searching, filtering and sorting the panel's rows."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from engine.facts import Concept
from engine.findings.rulebook import all_rules
from engine.terminology import CODE, DRUG
from engine.terminology.drugs import identify
from engine.text import plain, sentence
from engine.views.searching import search_words, searchable
from engine.views.summaries import Summary


class Facet(StrEnum):
    CONDITION = "condition"
    GAP = "gap"
    DRUG = "drug"
    CLINICIAN = "clinician"


class Order(StrEnum):
    PRIORITY = "priority"
    NAME = "name"
    AGE = "age"
    MRN = "mrn"
    GAPS = "gaps"
    BP = "bp"
    A1C = "a1c"
    LDL = "ldl"
    EGFR = "egfr"
    LAST_VISIT = "last-visit"
    CLINICIAN = "clinician"


class Query(Struct, frozen=True):
    words: str = ""
    filters: dict[Facet, str] = {}
    order: Order = Order.PRIORITY
    reverse: bool = False


class Selection(NamedTuple):
    rows: list[Summary]
    # Those who might belong in it too, but whose record cannot say.
    unsure: list[Summary]


# None where the record cannot say.
type _Test = Callable[[Summary], bool | None]


def _measured(analyte: str, sign: int = -1) -> Callable[[Summary], float | None]:
    return lambda row: sign * row.latest[analyte].value if analyte in row.latest else None


# Each puts first what a person looks for first. None, for no value, goes last either way.
_KEYS: dict[Order, Callable[[Summary], Any]] = {
    Order.PRIORITY: lambda row: (
        None if row.gone else (1 if row.tier is None else -row.tier, -row.score, row.outcome)
    ),
    Order.NAME: lambda row: plain(row.name.rpartition(" ")[2]),
    Order.AGE: lambda row: None if row.age is None else row.born.day,
    Order.MRN: lambda row: (len(row.mrn), row.mrn) if row.mrn else None,
    Order.GAPS: lambda row: -len(row.gaps),
    Order.BP: _measured("systolic"),
    Order.A1C: _measured("a1c"),
    Order.LDL: _measured("ldl"),
    Order.EGFR: _measured("egfr", 1),
    Order.LAST_VISIT: lambda row: row.last_visit,
    Order.CLINICIAN: lambda row: row.clinician.casefold() or None,
}


class Panel:
    """Each order is worked out once, so that typing only has to scan."""

    def __init__(self, rows: Iterable[Summary]) -> None:
        self.rows = sorted(rows, key=lambda row: (row.name, row.id))
        self._text = {r.id: searchable(r.name, r.mrn, r.id, r.born) for r in self.rows}
        self._orders: dict[tuple[Order, bool], list[Summary]] = {}
        self.select(Query())  # Here, where it is loaded, rather than where it is first shown.

    def select(self, query: Query) -> Selection:
        rows, text = self._ordered(query.order, query.reverse), self._text
        for word in search_words(query.words):
            rows = [row for row in rows if word in text[row.id]]
        doubted: set[str] = set()
        for facet, wanted in query.filters.items():
            test = _TESTS[facet](plain(wanted).strip())
            answers = [(row, test(row)) for row in rows]
            rows = [row for row, answer in answers if answer is not False]
            doubted.update(row.id for row, answer in answers if answer is None)
        if not doubted:
            return Selection(rows, [])
        unsure = [row for row in rows if row.id in doubted and not row.gone]
        return Selection([row for row in rows if row.id not in doubted], unsure)

    def _ordered(self, order: Order, reverse: bool) -> list[Summary]:
        if (order, reverse) not in self._orders:
            keyed = [(_KEYS[order](row), row) for row in self.rows]
            known = sorted(
                (p for p in keyed if p[0] is not None), key=lambda p: p[0], reverse=reverse
            )
            blank = [row for key, row in keyed if key is None]
            self._orders[order, reverse] = [row for _, row in known] + blank
        return self._orders[order, reverse]

    @cached_property
    def choices(self) -> dict[Facet, list[str]]:
        """What each filter could be set to and find somebody."""
        rows = self.rows
        conditions = {key for row in rows for key in row.conditions}
        gaps, drugs = {r for row in rows for r in row.open}, {d for row in rows for d in row.drugs}
        found = {
            Facet.CONDITION: [
                *(CODE[key].name for key in conditions),
                *{name for row in rows for name in row.other_problems},
            ],
            Facet.GAP: [rule.title for rule in all_rules() if rule.id in gaps],
            Facet.DRUG: [*drugs, *(c.name for c in DRUG if not drugs.isdisjoint(c.ingredients))],
            Facet.CLINICIAN: [*{row.clinician for row in rows if row.clinician}],
        }
        return {facet: _tidy(names) for facet, names in found.items()}


def _tidy(names: Iterable[str]) -> list[str]:
    return [sentence(name) for _, name in sorted({plain(name): name for name in names}.items())]


def _is_called(wanted: str, key: str, name: str) -> bool:
    return wanted in (key, key.replace("_", " "), plain(name))


def _mentioning(wanted: str) -> Callable[[Iterable[str]], bool]:
    """From the start of a word, so that "statin" does not find nystatin."""
    mentions = cache(lambda text: re.search(rf"(?<!\w){re.escape(wanted)}", plain(text)))
    return lambda texts: any(map(mentions, texts))


def _has_condition(wanted: str) -> _Test:
    keys = {each.key for each in CODE if _is_called(wanted, each.key, each.name)}
    mentioned = _mentioning(wanted)

    def test(row: Summary) -> bool | None:
        if keys:
            has = not keys.isdisjoint(row.conditions) or wanted in map(
                str.lower, row.other_problems
            )
        else:
            has = mentioned((*row.problems, *(CODE[key].name for key in row.conditions)))
        return has or (None if row.problems_unsure else False)

    return test


def _has_gap(wanted: str) -> _Test:
    mentioned = _mentioning(wanted)
    rules = {r.id for r in all_rules() if _is_called(wanted, r.id, r.title)} or {
        rule.id for rule in all_rules() if mentioned([rule.id, rule.title])
    }
    return lambda row: (
        not rules.isdisjoint(row.open) or (False if rules.isdisjoint(row.unknown) else None)
    )


def _takes(wanted: str) -> _Test:
    """A class, a drug by any of its names, or else the start of a word in a drug's name."""
    classes = (each.ingredients for each in DRUG if _is_called(wanted, each.key, each.name))
    members: set[str] = set().union(*classes)
    parts, mentioned = identify(Concept((), (wanted,))).ingredients, _mentioning(wanted)

    def test(row: Summary) -> bool | None:
        if members:
            takes = not members.isdisjoint(row.drugs)
        else:
            takes = bool(parts and parts.issubset(row.drugs)) or mentioned(row.drugs)
        return takes or (None if row.drugs_unsure else False)

    return test


def _sees(wanted: str) -> _Test:
    mentioned = _mentioning(wanted)
    return lambda row: mentioned([row.clinician])


_TESTS = {
    Facet.CONDITION: _has_condition,
    Facet.GAP: _has_gap,
    Facet.DRUG: _takes,
    Facet.CLINICIAN: _sees,
}
