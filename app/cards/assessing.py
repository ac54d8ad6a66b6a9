"""The part of a review that needs no workspace. A helper process loads only this."""

from collections.abc import Iterable

from engine.cards.assess import Inputs, assess
from engine.digests import digest
from engine.findings.rulebook import RuleBook
from engine.settings import Settings
from engine.triage.inbox import Triaged, inbox
from store.cards import outcomes
from store.intake import charts

# So many patients make a job of weight 1.
BATCH = 25

_books: dict[str, RuleBook] = {}


def book_for(settings: Settings) -> RuleBook:
    if (key := digest(settings)) not in _books:
        _books[key] = RuleBook(settings)
    return _books[key]


def assess_all(
    settings: Settings, cases: Iterable[tuple[bytes, Inputs]]
) -> list[tuple[outcomes.Packed, list[Triaged]]]:
    book = book_for(settings)
    found = ((assess(charts.unpacked(chart), inputs, book), inputs) for chart, inputs in cases)
    return [(outcomes.Packed.of(each, inputs), inbox(each.snapshot)) for each, inputs in found]


def get_ready() -> None:
    book_for(Settings())
