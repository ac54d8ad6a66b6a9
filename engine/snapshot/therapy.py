"""Questions about medicines."""

from collections.abc import Sequence
from copy import copy
from datetime import date
from functools import cached_property
from typing import Self

from engine import medicines
from engine.dates import Span
from engine.facts import Fact, Prescription
from engine.medicines import Change, Medicine, Move
from engine.snapshot.inquiry import Inquiry, why_misdated
from engine.terminology import DrugClass


class Therapy(Inquiry):
    @cached_property
    def medicines(self) -> list[Medicine]:
        """Every prescription, active or not, oldest first."""
        return [Medicine.of(each) for each in self._by_kind.get(Prescription, ())]

    @cached_property
    def active_medicines(self) -> list[Medicine]:
        """Newest first, with one entry for a drug that was renewed."""
        newest: dict[object, Medicine] = {}
        for each in reversed(self.medicines):
            if each.is_active(self.today):
                drug = each.drug
                newest.setdefault((drug.ingredients or each.prescription.what, drug.systemic), each)
        return list(newest.values())

    @cached_property
    def held_medicines(self) -> list[Medicine]:
        """Those whose latest prescription is on hold."""
        latest = {each.drug.ingredients: each for each in self.medicines if each.drug.systemic}
        return [each for each in latest.values() if each.prescription.on_hold]

    @cached_property
    def _taken(self) -> frozenset[str]:
        systemic = (each.drug for each in self.active_medicines if each.drug.systemic)
        return frozenset(name for drug in systemic for name in drug.ingredients)

    @cached_property
    def _planned(self) -> list[Medicine]:
        """Drugs that are new from a later day. A postdated renewal adds nothing."""
        orders = (Medicine.of(f) for f in self._ahead if type(f) is Prescription and f.active)
        return [
            each
            for each in orders
            if not each.drug.recognised
            or (each.drug.systemic and each.drug.ingredients - self._taken)
        ]

    @cached_property
    def misdated(self) -> list[Fact]:
        """What is dated in the future, and could change an answer."""
        others = (fact for fact in self._ahead if type(fact) is not Prescription)
        return [*others, *(each.prescription for each in self._planned)]

    @cached_property
    def _medicine_doubts(self) -> list[str]:
        return [
            f"The medication “{str(each.prescription.what)[:60]}” was not recognized"
            for each in self.active_medicines
            if not each.drug.recognised
        ]

    def all_taking(self, drugs: DrugClass) -> list[Medicine]:
        """Active, systemic medicines of a class, newest first."""
        if self._taken.isdisjoint(drugs.ingredients):
            self.doubts += self._medicine_doubts
            if self._ahead:
                self.doubts += (
                    why_misdated(m.prescription) for m in self._planned if m.is_a(drugs)
                )
            self._doubt_if_unread(Prescription)
            return []
        return [self._saw(m) for m in self.active_medicines if m.drug.systemic and m.is_a(drugs)]

    def taking(self, drugs: DrugClass) -> Medicine | None:
        found = self.all_taking(drugs)
        return found[0] if found else None

    def prescribed(self, drugs: DrugClass, within: Span) -> Medicine | None:
        """The latest order in the span, whether or not it is still active."""
        cutoff = within.before(self.today)
        for each in reversed(self.medicines):
            if each.day >= cutoff and each.is_a(drugs):
                return self._saw(each)
        self.doubts += self._medicine_doubts
        self._doubt_if_unread(Prescription)
        return None

    @cached_property
    def all_changes(self) -> list[Change]:
        return medicines.changes(self.medicines, self.today)

    def changes(self, drugs: DrugClass, since: date = date.min) -> list[Change]:
        """Starts, stops and dose changes on or after a day, oldest first."""
        self._doubt_if_unread(Prescription)
        return [c for c in self.all_changes if c.day >= since and c.is_of(drugs.ingredients)]

    def increases(self, drugs: DrugClass, since: date = date.min) -> list[Change]:
        """Starts and higher doses on or after a day, oldest first."""
        return [c for c in self.changes(drugs, since) if c.move in (Move.STARTED, Move.RAISED)]

    def supposing(
        self, started: Sequence[frozenset[str]] = (), stopped: frozenset[str] = frozenset()
    ) -> Self:
        """This chart, had these ingredients been started today and those stopped yesterday."""
        other = copy(self)
        for worked_out in ("active_medicines", "_taken", "all_changes"):
            vars(other).pop(worked_out, None)
        other.medicines = [
            *(m.stopped(self.today) if m.drug.ingredients & stopped else m for m in self.medicines),
            *(
                Medicine.proposed(ingredients, self.today, number)
                for number, ingredients in enumerate(started, len(self.medicines))
            ),
        ]
        return other
