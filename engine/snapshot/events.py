"""Questions about diagnoses, procedures and other things that happened."""

from collections.abc import Sequence
from datetime import date

from engine.dates import Span
from engine.facts import (
    Allergy,
    Fact,
    Problem,
    Procedure,
    Report,
    Result,
    Visit,
)
from engine.intake.extents import is_a_procedure
from engine.snapshot.inquiry import Inquiry, why_misdated
from engine.terminology import CodeSet
from engine.terminology.unrecognized import Kind


class Events(Inquiry):
    def every[F: Fact](self, kind: type[F]) -> Sequence[F]:
        """All facts of one kind, oldest first."""
        self._doubt_if_unread(kind)
        if kind is Allergy and Allergy in self._bare:
            self._doubt_unrecognized(Kind.ALLERGY, self._bare[Allergy])
        return self._by_kind.get(kind, ())

    def coded[F: Fact](self, codes: CodeSet, kind: type[F]) -> list[F]:
        """The facts of one kind that are in a code set, oldest first."""
        self._doubt_if_unread(kind)
        self._doubt_if_part_is_lacking(codes)
        return [fact for fact in self._by_meaning.get(codes, ()) if type(fact) is kind]

    def has(self, codes: CodeSet) -> Problem | None:
        """The earliest such diagnosis that is still active."""
        for fact in self._by_meaning.get(codes, ()):
            if type(fact) is Problem and fact.confirmed and self.continues(fact):
                return self._saw(fact)
        self._doubt_if_unread(Problem)
        if self._ahead:
            self.doubts += map(why_misdated, self._misdated_as(codes, Problem))
        if Problem in self._bare:
            self._doubt_unrecognized(Kind.DIAGNOSIS, self._bare[Problem])
        return None

    def had(self, codes: CodeSet, within: Span | None = None) -> Fact | None:
        """The latest such diagnosis (resolved or not), procedure or visit."""
        return self._last(codes, within, Problem, Procedure, Visit, carriers=2 if codes.cpt else 1)

    def done(self, codes: CodeSet, within: Span | None = None) -> Fact | None:
        """The latest such test or procedure, however it was recorded."""
        return self._last(codes, within, Procedure, Report, Result, carriers=3)

    def _last(
        self, codes: CodeSet, within: Span | None, *kinds: type[Fact], carriers: int
    ) -> Fact | None:
        facts: Sequence[Fact] = self._by_meaning.get(codes, ())
        cutoff = within.before(self.today) if within and facts else date.min
        for fact in reversed(facts):
            if type(fact) not in kinds or not _took_place(fact):
                continue
            if fact.when.day >= cutoff:
                return self._saw(fact)
            if fact.when.last_day >= cutoff:
                self.doubt(f"The date of the {codes.name} is not exact enough ({fact.when})")
        if Result in kinds and "Procedure" in self.chart.lacks_parts and is_a_procedure(codes):
            kinds = (Procedure,)
        self._doubt_if_unread(*kinds[:carriers])
        return None


def _took_place(fact: Fact) -> bool:
    if isinstance(fact, Result):
        return fact.value is not None or bool(fact.answer)
    return not isinstance(fact, Problem) or fact.confirmed
