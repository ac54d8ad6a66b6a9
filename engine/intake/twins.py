"""One event that several sources report counts once.

A source is trusted to mean its own repeats: two equal results that one witness gives are two
results, and each can be the twin of only one from another witness.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from engine.dates import Moment, Precision
from engine.facts import (
    Allergy,
    AnyFact,
    Appointment,
    Concept,
    Fact,
    Order,
    Prescription,
    Problem,
    Procedure,
    Report,
    Result,
    Vaccination,
    Visit,
)
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of
from engine.terminology.drugs import identify
from engine.terminology.units import plain_unit

_SHARED = (Result, Prescription, Problem, Allergy, Vaccination, Procedure, Report, Visit, Order)
_HOUR = 3600


def without_twins(witnesses: Sequence[Sequence[AnyFact]]) -> list[AnyFact]:
    """Each fact keeps the source of the first witness to give it, and gains what others add."""
    if len(witnesses) == 1:
        return list(witnesses[0])
    kept: list[AnyFact] = []
    places: dict[object, list[int]] = defaultdict(list)
    visits: dict[str, str] = {}
    for facts in witnesses:
        earlier, taken = len(kept), set[int]()
        # The best dated choose first, so that a vague one cannot take another's twin.
        for fact in sorted(facts, key=lambda each: (-each.when.precision, each.when, each.source)):
            keys = _keys(fact)
            rivals = {at for key in keys for at in places[key] if at < earlier} - taken
            twins = [at for at in sorted(rivals) if _are_twins(kept[at], fact)]
            if twins:
                at = min(twins, key=lambda at: abs(kept[at].when.instant - fact.when.instant))
                taken.add(at)
                kept[at] = _combined(kept[at], fact)
                if isinstance(fact, Visit):
                    visits[fact.source] = kept[at].source
            else:
                for key in keys:
                    places[key].append(len(kept))
                kept.append(fact)
    return [
        replace(fact, visit=visits[fact.visit])
        if isinstance(fact, Result | Problem) and fact.visit in visits
        else fact
        for fact in kept
    ]


def without_copy(facts: Sequence[AnyFact], mistaken: Result, corrected: Result) -> list[AnyFact]:
    """One witness's facts, less its copy of a result that another witness has since corrected."""
    kept, keys = list(facts), set(_keys(mistaken))
    for fact in facts:
        is_rival = type(fact) is Result and not fact.corrected and keys & set(_keys(fact))
        if is_rival and _are_twins(fact, mistaken) and not _are_twins(fact, corrected):
            kept.remove(fact)
            break
    return kept


def _keys(fact: Fact) -> list[object]:
    """Facts that share none of these are about different things."""
    if not isinstance(fact, (*_SHARED, Appointment)):
        return []
    what = fact.what
    meanings: list[object] = [*what.codes, *(name.casefold() for name in what.names[:1])]
    match fact:
        case Result() if analyte := analyte_of(what):
            meanings = [analyte.part_of or analyte.key]
        case Prescription() if (drug := identify(what, fact.route)).recognised:
            meanings = [(drug.ingredients, drug.systemic)]
        case Vaccination():  # A registry's "influenza, unspecified" is the clinic's exact product.
            meanings += sets_of(what)
        case Visit() | Appointment():
            meanings = [None]
    return [(type(fact), each) for each in meanings]


def _are_twins(a: Fact, b: Fact) -> bool:
    is_undated = not (a.when and b.when)
    if not (is_undated or isinstance(a, Allergy) or may_coincide(a.when, b.when)):
        return False
    match a, b:
        case Allergy(), Allergy():
            return True
        case Result() as ours, Result() as theirs:
            return bool(a.when) == bool(b.when) and _agree(ours, theirs)
        case Prescription(), Prescription():
            return _is_one_regimen(a, b) and (a.active == b.active or not is_undated)
        case Problem(), Problem():
            return a.confirmed == b.confirmed and (a.active == b.active or not is_undated)
        case Visit(), Visit() if a.setting != b.setting:
            return False
    return not is_undated


def may_coincide(a: Moment, b: Moment) -> bool:
    vague, exact = sorted((a, b), key=lambda moment: moment.precision)
    if vague.precision is Precision.TIME:
        return abs(a.instant - b.instant) < 60
    if vague.day <= exact.day <= vague.last_day:
        return True
    # An American evening is already tomorrow in UTC.
    is_day_and_time = (vague.precision, exact.precision) == (Precision.DAY, Precision.TIME)
    return is_day_and_time and 12 * _HOUR <= exact.instant - vague.instant < 20 * _HOUR


def _agree(a: Result, b: Result) -> bool:
    if a.value is None or b.value is None:
        return a.value == b.value and _overlap(a.answer, b.answer)
    if a.comparator != b.comparator:
        return False
    analyte = analyte_of(a.what)
    if plain_unit(a.unit) == plain_unit(b.unit) or not (analyte or (a.unit and b.unit)):
        return round_alike(a.value, b.value)
    if analyte is None:
        return a.value == b.value
    ours, theirs = analyte.standardize(a.value, a.unit), analyte.standardize(b.value, b.unit)
    if ours is None or theirs is None:
        return a.value == b.value
    return abs(ours - theirs) <= max(0.5 * 10**-analyte.decimals, abs(ours) / 100)


def round_alike(a: float, b: float) -> bool:
    """One source may have rounded, but 7.0 is not 7.4 rounded."""
    digits = max(min(_decimals(a), _decimals(b)), 1)
    return abs(a - b) <= 0.5 * 0.1**digits + 1e-9


def _decimals(value: float) -> int:
    return len(f"{value:.6f}".rstrip("0").partition(".")[2])


def _overlap(a: Concept, b: Concept) -> bool:
    return not set(a.codes).isdisjoint(b.codes) or a.name.casefold() == b.name.casefold()


def _is_one_regimen(a: Prescription, b: Prescription) -> bool:
    strengths = (identify(each.what, each.route).strengths or None for each in (a, b))
    said = [(*strengths,), (a.doses_per_day, b.doses_per_day)]
    if a.dose_unit == b.dose_unit:
        said.append((a.dose, b.dose))
    return all(None in pair or pair[0] == pair[1] for pair in said)


def _combined(first: AnyFact, twin: AnyFact) -> AnyFact:
    changes: dict[str, Any] = {"what": first.what.merged(twin.what)}
    if twin.when.precision > first.when.precision:
        changes["when"] = twin.when
    blanks: tuple[str, ...] = ()
    match first, twin:
        case Result(), Result():
            changes["flags"] = (*sorted({*first.flags, *twin.flags}),)
            changes["preliminary"] = first.preliminary and twin.preliminary
            changes["corrected"] = first.corrected or twin.corrected
            blanks = ("note", "visit")
            if not _is_usable(first) and _is_usable(twin):
                changes |= {name: getattr(twin, name) for name in ("value", "unit", "low", "high")}
            elif plain_unit(first.unit) == plain_unit(twin.unit):
                blanks += ("low", "high")
        case Prescription(), Prescription():
            # A drug's names are read together, and two spellings of one could read as two drugs.
            changes["what"] = first.what
            changes["affirmed"] = max(first.affirmed, twin.affirmed)
            blanks = ("ends", "sig", "doses_per_day")
            if first.dose is None:
                changes |= {"dose": twin.dose, "dose_unit": twin.dose_unit}
        case Allergy(), Allergy():
            changes["severe"] = first.severe or twin.severe
            blanks = ("reactions",)
        case Report(), Report():
            changes["conclusion"] = first.conclusion.merged(twin.conclusion)
        case Visit(), Visit():
            blanks = ("reasons", "disposition", "ended")
    changes |= {name: getattr(twin, name) for name in blanks if not getattr(first, name)}
    return replace(first, **changes)


def _is_usable(result: Result) -> bool:
    analyte = analyte_of(result.what)
    return not analyte or analyte.standardize(result.value or 0, result.unit) is not None
