"""Code sets: the ways that one diagnosis, procedure, vaccine or test can be recorded."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache

import msgspec
from msgspec import Struct

from engine.facts import Concept
from engine.terminology.catalogue import Catalogue, read_tables
from engine.terminology.marks import MAPPED

_SYSTEMS = ("icd10", "icd9", "snomed", "loinc", "cpt", "hcpcs", "cvx")
_HIERARCHICAL = ("icd10:", "icd9:")

# Words that mention a thing without saying that this patient has or had it.
_HEDGED = re.compile(
    r"\b(?:no|not|non|negative for|denie[sd]|declined?|refus\w+|family|fhx?|maternal|paternal"
    r"|mother|father|sister|brother|risk (?:of|for)|at risk|rule out|r/o|ruled out|suspected"
    r"|possible|probable|education|counsel\w+|discuss\w+|referral|due|planned"
    r"|recommended|scheduled|ordered)\b(?!-insulin|-?proliferative|-st)"
)


class CodeSet(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """ICD codes cover everything beneath them; other systems are listed code by code."""

    key: str
    name: str
    icd10: tuple[str, ...] = ()
    icd9: tuple[str, ...] = ()
    snomed: tuple[str, ...] = ()
    loinc: tuple[str, ...] = ()
    cpt: tuple[str, ...] = ()
    hcpcs: tuple[str, ...] = ()
    cvx: tuple[str, ...] = ()
    includes: tuple[str, ...] = ()
    # Patterns over lower-case names, for records whose codes are local, absent or not listed.
    words: str = ""
    unless: str = ""
    # Codes seldom say this much, so the words count even beside a code for something broader.
    finer_than_codes: bool = False
    # The code to put on an order for it.
    order: str = ""
    # Other sets that would do as well, such as another kind of screening test.
    alternatives: tuple[str, ...] = ()

    @property
    def own_code(self) -> str:
        """Puts something that a person has entered or mapped into this set."""
        return f"praxis:{self.key}"


CODE = Catalogue(
    {
        key: msgspec.convert(table | {"key": key}, CodeSet)
        for key, table in read_tables("codes").items()
    }
)


def _index() -> tuple[dict[str, set[CodeSet]], dict[CodeSet, set[CodeSet]]]:
    by_code, included_by = defaultdict(set), defaultdict(set)
    for codes in CODE:
        for system in _SYSTEMS:
            for code in getattr(codes, system):
                by_code[_plain(f"{system}:{code}")].add(codes)
        by_code[codes.own_code].add(codes)
        for part in codes.includes:
            included_by[CODE[part]].add(codes)
    return dict(by_code), dict(included_by)


def _plain(code: str) -> str:
    if code.startswith(_HIERARCHICAL):
        system, _, number = code.partition(":")
        return f"{system}:{number.replace('.', '').upper()}"
    return f"cvx:{code[4:].lstrip('0')}" if code.startswith("cvx:") else code


_BY_CODE, _INCLUDED_BY = _index()
_FINER = [codes for codes in CODE if codes.finer_than_codes]


@lru_cache(maxsize=16384)
def sets_of(what: Concept) -> frozenset[CodeSet]:
    """Every set that the concept belongs to."""
    found = {codes for code in what.codes for codes in _by_code(_plain(code))}
    if MAPPED not in what.codes:
        # An ICD code that matched nothing says it is something else, whatever its name.
        coded = found or any(code.startswith(_HIERARCHICAL) for code in what.codes)
        among = _FINER if coded else CODE
        found |= {codes for name in what.names for codes in _by_words(name[:200].lower(), among)}
    unseen = list(found)
    while unseen:
        wider = _INCLUDED_BY.get(unseen.pop(), set()) - found
        found |= wider
        unseen += wider
    return frozenset(found)


def _by_code(code: str) -> list[CodeSet]:
    shortest = code.index(":") + 2 if code.startswith(_HIERARCHICAL) else len(code)
    prefixes = (code[:length] for length in range(shortest, min(len(code), 40) + 1))
    return [codes for prefix in prefixes for codes in _BY_CODE.get(prefix, ())]


def _by_words(name: str, among: Iterable[CodeSet]) -> list[CodeSet]:
    if _HEDGED.search(name):
        return []
    # "Screening for depression" is that test, but is not that diagnosis.
    is_screening = re.search(r"\bscreen(?:ing)? for\b", name)
    return [
        codes
        for codes in among
        if codes.words
        and not (is_screening and (codes.icd10 or not (codes.loinc or codes.cpt or codes.order)))
        and _worded(codes).search(name)
        and not (codes.unless and re.search(codes.unless, name))
    ]


@cache
def _worded(codes: CodeSet) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{codes.words})\b")
