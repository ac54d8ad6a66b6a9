"""Which measurements a laboratory's own name for a test may mean. Never more than a guess."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from statistics import fmean

from engine.facts import Concept, Result
from engine.terminology.analytes import LAB, Analyte
from engine.terminology.unrecognized import (
    Kind,
    analytes_in,
    is_otherwise,
    is_unrecognized,
    named_analytes,
)

# A value as it was sent, if there is one, and its unit.
type Sent = tuple[float | None, str]

# How, where and on what it was measured, none of which changes what it is.
_ASIDE = re.compile(
    r"serum|ser|plasma|plas|pl|blood|bld|whole|wb|venous|capillary|level|lvl|total|tot|poc|poct"
    r"|in|or|by|of|w|with|calc\w*|direct|auto\w*|count|ct|random|lab|test|result|[spb]|\d+"
)
# Words that make it a different test, though it has the same name in it.
_ANOTHER = re.compile(
    r"\b(?:non|vldl|mch|mchc|kinase|ck|pre ?alb\w*|binding|receptor|ab|oxide|factor|index"
    r"|pco|distribution|immature|particles?|ion|glycated albumin|24 ?h\w*"
    r"|(?:hemoglobin|hgb?|hb) (?:a2|[acfs])(?! ?1))\b"
)
_LIKELY = 0.6


def likely(what: Concept, sent: Sequence[Sent] = ()) -> list[Analyte]:
    """The likeliest first, by the name, and then by whether its units and values would fit."""
    names = tuple(_shortened(name[:200]) for name in what.names)
    scores = dict.fromkeys(named_analytes(Concept((), names)), 1.0)
    for name in names:
        for analyte, score in _resembled(name):
            scores[analyte] = max(score, scores.get(analyte, 0))
    if not what.names:
        scores = {each: 1 for _, unit in sent for each in analytes_in(unit)}
    said = " ".join(names).lower()
    fits = {each: fit(each, sent) for each in scores if not _is_another(each, said)}
    return sorted(
        (each for each in fits if fits[each] > 0), key=lambda each: -scores[each] * fits[each]
    )


def could_be(result: Result) -> set[Analyte]:
    """The analytes whose latest value this may be: by its name or, lacking one, by its unit."""
    if result.what and not is_unrecognized(Kind.RESULT, result.what):
        return set()
    found = set(named_analytes(result.what))
    if not found and result.value is not None:
        found.update(_likely_for(result.what, result.value, result.unit))
    found |= {LAB[each.part_of] for each in found if each.part_of}
    return found | {LAB.egfr} if LAB.creatinine in found else found


@lru_cache(maxsize=16384)
def _likely_for(what: Concept, value: float, unit: str) -> list[Analyte]:
    """Without its shortest words, which are easily something else, as in "vitamin K"."""
    names = tuple(re.sub(r"\b[A-Za-z]{1,2}\b", "", name[:200]) for name in what.names)
    return likely(Concept(what.codes, names), [(value, unit)])


def _shortened(name: str) -> str:
    """Without LOINC's "[Mass/volume]", and with "low density lipoprotein" as "LDL"."""
    lipoprotein = r"(?i)\b(?:(v)ery )?([lh])(?:ow|igh)[- ]density lipoproteins?"
    return re.sub(lipoprotein, r"\1\2DL", re.sub(r"\[.*?\]", "", name))


def fit(analyte: Analyte, sent: Sequence[Sent]) -> float:
    """From 0, where the units or values rule it out, to 1, where all are usual for it."""
    return fmean(_fit(analyte, *each) for each in sent) if sent else 1


def _fit(analyte: Analyte, value: float | None, unit: str) -> float:
    if unit and analyte.standardize(1, unit) is None:
        # Another measurement's unit rules it out. One that nobody has may be a misspelling.
        return 0 if analytes_in(unit) else 0.3
    if value is None:
        return 0.9
    units = [unit] if unit else [analyte.unit, *analyte.convert]
    values = [each for u in units if (each := analyte.standardize(value, u)) is not None]
    if not any(analyte.plausible[0] <= each <= analyte.plausible[1] for each in values):
        return 0
    low, high = analyte.normal or analyte.plausible
    return 1 if any(low / 2 <= each <= high * 2 for each in values) else 0.8


def _is_another(analyte: Analyte, name: str) -> bool:
    own = " ".join((analyte.name, *analyte.names)).lower()
    return not set(_ANOTHER.findall(own)).issuperset(_ANOTHER.findall(name.replace("-", " ")))


@lru_cache(maxsize=4096)
def _resembled(name: str) -> list[tuple[Analyte, float]]:
    said = _words(name)
    scores = (
        (analyte, max(_likeness(said, known) for known in names))
        for analyte, names in _known().items()
        if said and not is_otherwise(analyte, name)
    )
    return [(analyte, score) for analyte, score in scores if score >= _LIKELY]


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name).lower()
    return [word for word in re.findall(r"[a-z0-9]+", spaced) if not _ASIDE.fullmatch(word)]


@cache
def _known() -> dict[Analyte, list[list[str]]]:
    return {
        each: [*filter(None, map(_words, (each.name, *each.names)))]
        for each in LAB
        if not each.answers
    }


def _likeness(said: list[str], known: list[str]) -> float:
    """How much of the known name was said, less a little for whatever else was."""
    heard = [max(_alike(word, each) for word in said) for each in known]
    explained = fmean(max(_alike(word, each) for each in known) for word in said)
    by_word = fmean(heard) * (0.6 + 0.4 * explained) if all(heard) else 0
    run_together = _alike("".join(said), "".join(known)) if len(known) > 1 else 0
    return max(by_word, run_together * (len("".join(said)) > len(known[0]) + 1))


@lru_cache(maxsize=65536)
def _alike(said: str, known: str) -> float:
    """The same word, cut short, stripped of letters, with a specimen's letter, or misspelled."""
    if said == known:
        return 1
    if len(said) < 3 or len(known) < 3:
        return 0
    if known.startswith(said):
        return 0.9 if len(said) > 3 else 0.7
    if known in (said[1:], said[:-1]) and (said[0] in "spb" or said[-1] in "spb"):
        return 0.7
    if said[0] != known[0]:
        return 0
    letters = iter(known)
    if all(letter in letters for letter in said) and not re.search("[aeiou]", said[1:]):
        return 0.75
    ratio = SequenceMatcher(None, said, known).ratio()
    return ratio * 0.95 if ratio >= 0.82 else 0
