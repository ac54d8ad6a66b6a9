"""Where a sentence names a test, a vaccine or a drug, in the rules' own terminology."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from engine.extraction.stance import cue
from engine.terminology import CODE, LAB, Analyte, CodeSet
from engine.terminology.formulary import CLASS_WORDS, LEADING_ONLY, TERMS

# Those that are often done elsewhere, and that settle or change what a rule asks for.
_PROCEDURES = (
    "colonoscopy sigmoidoscopy ct_colonography stool_dna_test stool_blood_test upper_endoscopy "
    "total_colectomy mammogram breast_biopsy cervical_cytology hpv_test colposcopy cervix_removed "
    "low_dose_chest_ct aortic_ultrasound bone_density hepatitis_c_test hiv_test chlamydia_test "
    "retinal_exam foot_exam liver_fibrosis_test coronary_stent coronary_bypass appendage_occlusion"
)
# A code set's words are made for the names of records. Prose has a few more.
_IN_PROSE = {
    "colonoscopy": "c-?scope",
    "stool_blood_test": "(?-i:FIT)(?!-?DNA)|fit test",
    "cervical_cytology": "pap",
    "retinal_exam": "dilated fundus exam",
}
_WANTED = [*(CODE[key] for key in _PROCEDURES.split()), *(each for each in CODE if each.cvx)]
MEASURES = (LAB.ejection_fraction, LAB.a1c, LAB.ldl)

_DISEASE = re.compile(
    r"(?i)influenza|flu$|covid|sars|zoster|shingles|rsv|resp|tetanus|hep\b|hepa|hbv"
)
_VACCINE = cue(r"vaccin\w+|vax|immuni[sz]\w+|shots?|boosters?|jab")
_THEN_VACCINE = re.compile(rf"(?i)(?:-19)?(?:(?:,? and |, | ?[&/] ?)[\w-]+)* {_VACCINE.pattern}")
_ILLNESS = re.compile(
    r"(?i)\W*(?:19\W*)?(?:infection|illness|test|swab|pcr|titer|surface|positive)"
)
_WORD = re.compile(r"[A-Za-z]+|\d+")
_LONGEST_DRUG = 4


class Named(NamedTuple):
    start: int
    end: int
    what: CodeSet | Analyte


class NamedDrug(NamedTuple):
    start: int
    end: int
    name: str


def grouped[N: (Named, NamedDrug)](
    names: Iterable[N], text: str, joined: re.Pattern[str]
) -> list[list[N]]:
    """Names with only `joined` between them are a list, and share whatever is said of it."""
    groups: list[list[N]] = []
    for each in names:
        if groups and joined.fullmatch(text, groups[-1][-1].end, each.start):
            groups[-1].append(each)
        else:
            groups.append([each])
    return groups


@cache
def _names() -> dict[CodeSet | Analyte, re.Pattern[str]]:
    words = {
        each: "|".join(filter(None, [each.words, _IN_PROSE.get(each.key)])) for each in _WANTED
    }
    return {
        # A gap in a pattern must not run on into the next item of a list.
        **{each: cue(pattern.replace(".{", "[^;]{")) for each, pattern in words.items()},
        **{each: cue("|".join(map(re.escape, (*each.names, each.name)))) for each in MEASURES},
    }


@cache
def _any_name() -> re.Pattern[str]:
    return cue("|".join(f"(?:{name.pattern})" for name in _names().values()))


@lru_cache(maxsize=2048)  # Notes repeat one another.
def tests_in(text: str, heading: str = "") -> Sequence[Named]:
    """In order. Of names that overlap, the longest counts."""
    if not _any_name().search(text):
        return []
    found = [
        Named(*match.span(), what)
        for what, name in _names().items()
        for match in name.finditer(text)
        if isinstance(what, Analyte) or _is_meant(what, match, heading)
    ]
    kept: list[Named] = []
    for each in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or each.start >= kept[-1].end:
            kept.append(each)
    return kept


def _is_meant(codes: CodeSet, match: re.Match[str], heading: str) -> bool:
    text = match.string
    nearby = text[max(0, match.start() - 12) : match.end() + 12].lower()
    if codes.unless and re.search(rf"\b(?:{codes.unless})", nearby):
        return False
    speaks_of_vaccines = _VACCINE.search(f"{heading} {text}")
    if codes.cvx and _DISEASE.match(match[0]):
        is_listed = _VACCINE.search(heading + text[: match.end()])
        is_named = is_listed or _THEN_VACCINE.match(text, match.end())
        return bool(is_named) and not _ILLNESS.match(text, match.end())
    return not (codes is CODE.hpv_test and speaks_of_vaccines)


def drugs_in(text: str) -> Iterator[NamedDrug]:
    """Drugs by their generic names, and classes as they were written."""
    words = list(_WORD.finditer(text))
    lowered, end = tuple(word[0].lower() for word in words), 0
    for at, word in enumerate(words):
        for size in range(min(_LONGEST_DRUG, len(words) - at), 0, -1):
            if word.start() >= end and (name := _drug(lowered[at : at + size])):
                end = words[at + size - 1].end()
                yield NamedDrug(word.start(), end, name)


def _drug(phrase: tuple[str, ...]) -> str:
    if phrase in TERMS and phrase not in LEADING_ONLY:
        return "/".join(TERMS[phrase].ingredients)
    singular = (*phrase[:-1], phrase[-1].removesuffix("s"))
    return " ".join(phrase) if phrase in CLASS_WORDS or singular in CLASS_WORDS else ""
