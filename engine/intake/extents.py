"""What a list of events can show to be absent: which tests or vaccines, over which months.

A list of this year's A1c results says nothing of potassium, or of last year. What it holds is
believed like any record, but what it leaves out counts only within its extent.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import lru_cache

from msgspec import Struct

from engine.dates import days, spell, years
from engine.facts import Concept, Result
from engine.terminology import LAB, Analyte, CodeSet
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of

LABORATORY = "Laboratory"

# A list seldom has a row on its last day, and the next one takes a while to come.
_SLACK = days(60)
# As far back as "never" has to be shown.
_LIFETIME = years(10)
_KIDNEY = frozenset((LAB.creatinine.key, LAB.egfr.key))


class Extent(Struct, frozen=True, array_like=True, order=True):
    """With no `subjects`, the list is of every test, vaccine or procedure."""

    kind: str
    first: date
    last: date
    subjects: tuple[str, ...] = ()

    def __str__(self) -> str:
        """As one word, to be kept among the kinds that a source covers."""
        return ":".join((self.kind, str(self.first), str(self.last), *self.subjects))

    @classmethod
    def parse(cls, word: str) -> Extent:
        kind, first, last, *subjects = word.split(":")
        return cls(kind, date.fromisoformat(first), date.fromisoformat(last), tuple(subjects))

    def includes(self, subject: Analyte | CodeSet) -> bool:
        return subject.key in self.subjects if self.subjects else self.kind == kind_of(subject)


def kind_of(subject: Analyte | CodeSet) -> str:
    if isinstance(subject, Analyte):
        return LABORATORY
    if subject.cvx or "vaccine" in subject.name:
        return "Vaccination"
    return LABORATORY if subject.loinc and not is_a_procedure(subject) else "Procedure"


def is_a_procedure(codes: CodeSet) -> bool:
    """CPT numbers laboratory tests from 80000."""
    return bool(codes.cpt) and not any(code.startswith("8") for code in codes.cpt)


@lru_cache(maxsize=4096)
def subjects_of(what: Concept) -> frozenset[str]:
    """The keys of all that a list which holds this is a list of."""
    analyte = analyte_of(what)
    if analyte is None:
        return frozenset(each.key for each in sets_of(what))
    keys = frozenset(filter(None, (analyte.key, analyte.panel, analyte.part_of)))
    return keys | _KIDNEY if keys & _KIDNEY else keys


def of_feed(results: Iterable[Result]) -> set[Extent]:
    """A laboratory's results are a list of each test that they hold, from its first onward."""
    tests = [
        (each.when.day, subjects_of(each.what))
        for each in results
        if each.when and analyte_of(each.what)
    ]
    first = {subjects: day for day, subjects in sorted(tests, key=lambda t: t[0], reverse=True)}
    last = max((day for day, _ in tests), default=date.min)
    return {Extent(LABORATORY, day, last, tuple(sorted(keys))) for keys, day in first.items()}


def why_unshown(
    extents: Sequence[Extent], subject: Analyte | CodeSet, back_to: date, today: date
) -> str:
    """Nothing, if these lists would hold any such record made since `back_to`."""
    if all(each.kind != kind_of(subject) for each in extents):
        return ""
    spans = _joined(each for each in extents if each.includes(subject))
    if not spans:
        return f"No imported list covers {subject.name}"
    first, last = next((each for each in reversed(spans) if each[0] <= today), spans[0])
    if _SLACK.after(last) < today:
        return f"The imported lists cover {subject.name} only until {spell(last)}"
    if first > max(back_to, _LIFETIME.before(today)):
        return f"The imported lists cover {subject.name} only since {spell(first)}"
    return ""


def _joined(extents: Iterable[Extent]) -> list[tuple[date, date]]:
    spans: list[tuple[date, date]] = []
    for first, last in sorted((each.first, each.last) for each in extents):
        if spans and first <= _SLACK.after(spans[-1][1]):
            spans[-1] = spans[-1][0], max(last, spans[-1][1])
        else:
            spans.append((first, last))
    return spans
