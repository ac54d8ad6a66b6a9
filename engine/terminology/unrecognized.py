"""What the terminology cannot place, and the measurements that an unplaced name mentions."""

import re
from enum import StrEnum
from functools import cache, lru_cache
from hashlib import sha256

import msgspec
from msgspec import Struct

from engine.facts import Allergy, Concept, Fact, Prescription, Problem, Result
from engine.terminology.analytes import LAB, Analyte, analyte_of, is_loinc
from engine.terminology.codes import sets_of
from engine.terminology.drugs import allergens, identify
from engine.terminology.marks import MAPPED


class Kind(StrEnum):
    MEDICATION = "medication"
    ALLERGY = "allergy"
    RESULT = "result"
    DIAGNOSIS = "diagnosis"


KIND_OF: dict[type[Fact], Kind] = {
    Prescription: Kind.MEDICATION,
    Allergy: Kind.ALLERGY,
    Result: Kind.RESULT,
    Problem: Kind.DIAGNOSIS,
}

# None at all, and none to drugs, foods or the environment.
_NO_KNOWN_ALLERGY = {f"snomed:{code}" for code in (716186003, 409137002, 429625007, 428607008)}


class Term(Struct, frozen=True):
    key: str
    kind: Kind
    what: Concept


def key_of(kind: Kind, what: Concept) -> str:
    """From codes and names together, because EHRs file unrelated things under one local code."""
    names = {" ".join(name.casefold().split()) for name in what.names}
    identity = msgspec.json.encode([kind, sorted(set(what.codes)), sorted(names)])
    return sha256(identity).hexdigest()[:12]


@lru_cache(maxsize=16384)
def is_unrecognized(kind: Kind, what: Concept) -> bool:
    """A record with neither code nor name is not a term: there is nothing to know it again by."""
    if not what or MAPPED in what.codes:
        return False
    match kind:
        case Kind.MEDICATION:
            return not identify(what).recognised
        case Kind.ALLERGY:
            # Words that name no drug are a food or a pollen, unless the code says it is a drug.
            unexplained = not what.names or _has_code(what, "rxnorm:")
            known = allergens(what) or sets_of(what) or _NO_KNOWN_ALLERGY & set(what.codes)
            return unexplained and not known
        case Kind.RESULT:
            if analyte_of(what) or any(map(is_loinc, what.codes)):
                return False
            return bool(named_analytes(what)) or not sets_of(what)
        case Kind.DIAGNOSIS:
            return not (_has_code(what, "icd10:", "icd9:", "snomed:") or sets_of(what))


def is_bare(kind: Kind, what: Concept) -> bool:
    """Only a code, and not one that we know. It could be anything."""
    return not what.names and is_unrecognized(kind, what)


def may_hide_something(what: Concept) -> bool:
    """True of every concept that can leave a doubt, so that the rest need no second look."""
    return not what.names or is_unrecognized(Kind.RESULT, what)


def matters(fact: Fact) -> bool:
    """Stopped drugs, and results that are only prose, are not worth a person's time."""
    if isinstance(fact, Result):
        return fact.value is not None or bool(fact.answer.codes or named_analytes(fact.what))
    return not isinstance(fact, Prescription) or fact.active


def analytes_in(unit: str) -> list[Analyte]:
    return [each for each in LAB if unit and each.standardize(1, unit) is not None]


def _has_code(what: Concept, *systems: str) -> bool:
    return any(code.startswith(systems) for code in what.codes)


# Words that make it another specimen or quantity, unless the analyte's own names have them.
_OTHERWISE = re.compile(
    r"\b(?:urine|csf|stool|fecal|fluid|saliva|sweat|dialysate|wound|clearance|ratio|ionized|free"
    r"|pleural|ascites|peritoneal|synovial"
    r"|corpuscular|volume|antibody|birth|fetal|fundal|ideal|percentile|goal|target|intake|dose)\b"
)


def _plain(name: str) -> str:
    spaced = " ".join(re.findall(r"[a-z0-9]+", name[:200].lower()))
    return re.sub(r"\b(?:ur|urinary|ua)\b", "urine", spaced)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    # Two letters are easily something else: "vitamin K", "CA 125", "24 hr", "mg/dL".
    short = rf"(?<!vitamin )(?<!vit )(?<!\d )\b{name}\b(?! (?:\d|[dm]?l\b|g\b))"
    return re.compile(short if len(name) <= 2 else rf"\b{name}\b")


_NAMES = {each: [_plain(name) for name in (each.name, *each.names)] for each in LAB}
_OWN_WORDS = {each: set(_OTHERWISE.findall(" ".join(names))) for each, names in _NAMES.items()}


def is_otherwise(analyte: Analyte, name: str) -> bool:
    """Whether the name says that it is of another specimen or quantity."""
    return not _OWN_WORDS[analyte].issuperset(_OTHERWISE.findall(_plain(name)))


@lru_cache(maxsize=8192)
def named_analytes(what: Concept) -> tuple[Analyte, ...]:
    """Those whose name is inside one of these names. "Hemoglobin A1c" holds no hemoglobin."""
    found: list[Analyte] = []
    for name in map(_plain, what.names):
        spans = [
            (each, set(range(*match.span())))
            for each, names in _NAMES.items()
            for own in names
            if own in name
            for match in _pattern(own).finditer(name)
        ]
        found += (
            each
            for each, span in spans
            if not any(span < longer for _, longer in spans) and not is_otherwise(each, name)
        )
    return tuple(dict.fromkeys(found))
