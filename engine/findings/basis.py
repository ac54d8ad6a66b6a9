"""What a finding rests on, in a form that outlasts a second source's telling of it.

Another source may name the same record differently, round its value or date it more exactly.
"""

from collections.abc import Sequence
from datetime import date

from engine.facts import Message, Order, Prescription, Problem, Result
from engine.findings.evidence import Citable, fact_of
from engine.findings.verdicts import Basis
from engine.intake.twins import may_coincide, round_alike
from engine.readings import Reading
from engine.terminology.drugs import identify


def basis_of(item: Citable) -> Basis:
    if isinstance(item, Reading):
        return Basis(f"{item.analyte.key}{item.comparator}", item.when, item.value)
    match fact := fact_of(item):
        case Result():
            said = fact.answer.name.casefold() if fact.value is None else fact.comparator
            return Basis(f"Result {said}", fact.when, fact.value)
        case Prescription():
            drug = " ".join(sorted(identify(fact.what, fact.route).ingredients))
            return Basis(drug or str(fact.what), fact.when, source=fact.source, lasts=True)
        case Message() | Order():  # Two can be written in one day, and each needs an answer.
            return Basis(fact.source, fact.when, source=fact.source)
    kind = type(fact).__name__
    return Basis(kind, fact.when, source=fact.source, lasts=isinstance(fact, Problem))


def is_news(now: Sequence[Basis], then: Sequence[Basis], decided: date = date.min) -> bool:
    """Whether it rests on anything that was not known on the day it was `decided`."""
    return not all(any(_is_known(each, old, decided) for old in then) for each in now)


def _is_known(now: Basis, then: Basis, decided: date) -> bool:
    if now.source and now.source == then.source:
        return True
    if now.what != then.what:
        return False
    if now.value is not None and then.value is not None and not round_alike(now.value, then.value):
        return False
    # Sources seldom agree on when a drug or a diagnosis began.
    was_already_so = now.lasts and now.when.day < decided
    return was_already_so or now.when == then.when or may_coincide(now.when, then.when)
