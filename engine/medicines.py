"""Prescriptions as drugs: what is being taken, and when it was started, changed or stopped."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from engine.dates import Moment, months
from engine.facts import Concept, Prescription
from engine.findings.verdicts import Dose, Unknown
from engine.terminology import DrugClass, dosing
from engine.terminology.drugs import Drug, Per, identify

_STALE_AFTER = months(15)
_BREAK_IN_THERAPY = timedelta(90)


class Medicine(Struct, frozen=True, gc=False):
    prescription: Prescription
    drug: Drug
    last_day: date | None

    @classmethod
    def of(cls, prescription: Prescription) -> Medicine:
        drug = identify(prescription.what, prescription.route, prescription.sig)
        return cls(prescription, drug, dosing.last_day(prescription))

    @classmethod
    def proposed(cls, ingredients: frozenset[str], today: date, number: int) -> Medicine:
        what = Concept((), ("/".join(sorted(ingredients)),))
        order = Prescription(f"Proposal/{number}", Moment.on(today), what)
        return cls(order, Drug(ingredients, recognised=True), None)

    def stopped(self, today: date) -> Medicine:
        if not self.is_active(today):
            return self
        return Medicine(replace(self.prescription, active=False), self.drug, today - timedelta(1))

    @property
    def day(self) -> date:
        return self.prescription.when.day

    @property
    def is_proposed(self) -> bool:
        return self.prescription.source.startswith("Proposal/")

    def is_a(self, drugs: DrugClass) -> bool:
        return not self.drug.ingredients.isdisjoint(drugs.ingredients)

    def is_active(self, today: date) -> bool:
        return self.prescription.active and (self.last_day is None or self.last_day >= today)

    def may_be_stale(self, today: date) -> bool:
        heard = max(self.prescription.when, self.prescription.affirmed)
        return bool(heard) and heard.day < _STALE_AFTER.before(today)

    def daily_dose(self, drugs: DrugClass) -> float:
        """Milligrams a day of the ingredient that belongs to `drugs`."""
        ingredient = min(self.drug.ingredients & drugs.ingredients)
        dose = dosing.daily_dose(self.prescription, self.drug, ingredient)
        if dose is None:
            raise Unknown(f"The daily dose of {ingredient} could not be read")
        return dose

    @property
    def doses(self) -> Iterator[Dose]:
        for name in sorted(self.drug.ingredients):
            strength = self.drug.strength(name)
            tablet = strength.mg if strength and strength.per is Per.UNIT else None
            yield Dose(name, dosing.daily_dose(self.prescription, self.drug, name), tablet)

    def __str__(self) -> str:
        return "/".join(sorted(self.drug.ingredients)) or str(self.prescription.what)


class Move(StrEnum):
    STARTED = "started"
    RAISED = "raised"
    LOWERED = "lowered"
    STOPPED = "stopped"


class Change(Struct, frozen=True):
    """The ingredients of a combination that change together make one change."""

    day: date
    ingredients: frozenset[str]
    move: Move
    medicine: Medicine

    @property
    def ingredient(self) -> str:
        return "/".join(sorted(self.ingredients))

    def is_of(self, ingredients: Iterable[str]) -> bool:
        return not self.ingredients.isdisjoint(ingredients)

    def __str__(self) -> str:
        return f"{self.ingredient} was {self.move}"


def changes(medicines: Iterable[Medicine], today: date) -> list[Change]:
    """Starts, dose changes and stops, oldest first. A plain renewal is not a change."""
    histories: dict[str, list[Medicine]] = defaultdict(list)
    for medicine in medicines:
        if medicine.drug.systemic and medicine.prescription.when:
            for ingredient in medicine.drug.ingredients:
                histories[ingredient].append(medicine)
    found: dict[tuple[date, Move, str], Change] = {}
    for ingredient, history in histories.items():
        for day, move, medicine in _moves(ingredient, history, today):
            key = day, move, medicine.prescription.source
            others = found[key].ingredients if key in found else frozenset()
            found[key] = Change(day, others | {ingredient}, move, medicine)
    return sorted(found.values(), key=lambda change: (change.day, change.ingredient))


def _moves(
    ingredient: str, history: list[Medicine], today: date
) -> Iterator[tuple[date, Move, Medicine]]:
    for before, medicine in zip([None, *history], history, strict=False):
        if before is None or (
            before.last_day and medicine.day - before.last_day > _BREAK_IN_THERAPY
        ):
            yield medicine.day, Move.STARTED, medicine
        elif move := _dose_move(ingredient, before, medicine):
            yield medicine.day, move, medicine
    last = history[-1]
    if last.last_day and last.last_day < today and not any(m.is_active(today) for m in history):
        yield last.last_day, Move.STOPPED, last


def _dose_move(ingredient: str, before: Medicine, after: Medicine) -> Move | None:
    old, new = (dosing.daily_dose(m.prescription, m.drug, ingredient) for m in (before, after))
    if old is None or new is None:  # Without directions, a new tablet strength is the best sign.
        was, now = before.drug.strength(ingredient), after.drug.strength(ingredient)
        old, new = (was.mg, now.mg) if was and now and was.per is now.per else (None, None)
    if old is None or new is None or old == new:
        return None
    return Move.RAISED if new > old else Move.LOWERED
