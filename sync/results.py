"""Habits of laboratories that are the same in every format."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from engine.facts import Concept, Result
from engine.terminology.analytes import analyte_of, is_loinc
from engine.terminology.unrecognized import analytes_in, is_otherwise
from sync.values import parse_amount

_CRITICAL = r"crit\w*|panic|alert|c|cc|aa"
_FLAGS = {
    "HH": rf"hh|ch|hc|ph|h!+|(?:{_CRITICAL}) hi(?:gh)?|hi(?:gh)? (?:{_CRITICAL})|>>|↑↑+",
    "LL": rf"ll|cl|lc|pl|l!+|(?:{_CRITICAL}) low?|low? (?:{_CRITICAL})|<<|↓↓+",
    "AA": rf"{_CRITICAL}|!+|(?!.*\bno[nt]?\b).*\b(?:critical|panic)\b.*",
    "H": r"h|hi|high|above.*|elevated|>|↑",
    "L": r"l|lo|low|below.*|<|↓",
    "A": r"a|abn|abnormal|y|yes|true|\*",
    "N": r"n|normal|wnl",
    "POS": r"pos|positive",
    "NEG": r"neg|negative",
}
_FLAG_FIRST = re.compile(r"^(HH|LL|H|L) ([<>]?[\d.]+)$")
_IN_WORDS = {"greater than": ">", "more than": ">", "less than": "<"}
_COMPARISON = re.compile(f"^(?:{'|'.join(_IN_WORDS)})", re.IGNORECASE)
# "37 C" is not critical.
_LIKE_A_UNIT = re.compile(r"(?!.*(?:crit|panic)).*[\d/°].*|c|cc|[cp]l|ph|y", re.IGNORECASE)
# "6.8 hemolyzed" is a potassium, and "2 tubes clotted" is not.
_REMARK = re.compile(
    r"[(\[*]|(?:(?:slight|moderate|gross|non)\w*\W)?(?:hemoly|lipemi|icteri"
    r"|verif|confirm|repeat|recheck|fasting|random|calc|see )",
    re.IGNORECASE,
)
# The rest of a date, a titer, a range or "2+".
_NO_AMOUNT = re.compile(r"(?:[-+/:]\w*|to) ?\d|[+^]")
_PRESSURE_PANELS = {"loinc:85354-9", "loinc:55284-4", "loinc:35094-2", "loinc:18684-1"}
_PRESSURE_AS_TEXT = re.compile(r"\s*(\d{2,3})\s*/\s*(\d{2,3})\s*(?:mm ?hg)?\s*", re.IGNORECASE)
_SYSTOLIC = Concept(("loinc:8480-6",), ("Systolic blood pressure",))
_DIASTOLIC = Concept(("loinc:8462-4",), ("Diastolic blood pressure",))
_NOT_BLOOD = re.compile(r"urine|csf|spinal|fluid|stool", re.IGNORECASE)
_BLOOD = re.compile(r"serum|plasma|blood|gfr", re.IGNORECASE)
_OF_URINE = re.compile(
    r"\burin(?:e|alysis)\b|^ua\b[ ,]*(?:w|reflex|micro|compl|dip)", re.IGNORECASE
)
_OF_BOTH = re.compile(r"serum|plasma|blood|[bc]mp|cbc|metab|clearance| and |[+&;]", re.IGNORECASE)


class Amount(NamedTuple):
    comparator: str = ""
    value: float | None = None
    unit: str = ""
    flag: str = ""
    remark: str = ""


@lru_cache(maxsize=16384)
def amount_in(text: str, stated_unit: str = "") -> Amount:
    """From text such as ">60", "6.4 hemolyzed" or "6.8 mmol/L (critical)". Its own unit wins."""
    text = _FLAG_FIRST.sub(r"\2 \1", " ".join(text.split()))
    found = parse_amount(_COMPARISON.sub(lambda words: _IN_WORDS[words[0].lower()], text))
    if not found or _NO_AMOUNT.match(found[2]):
        return Amount(unit=stated_unit)
    comparator, value, rest, flag = found
    words = rest.split()
    starts = (" ".join(words[:end]) for end in range(len(words), 0, -1))
    unit = next((each for each in starts if analytes_in(each.rstrip(","))), "")
    rest = rest.removeprefix(unit).strip()
    if not _LIKE_A_UNIT.fullmatch(rest) and (worded := flag_of(rest)):
        flag, rest = worded, ""
    elif not unit and re.match(r"[^\s(*]+/" if stated_unit else r"[^(*]", rest):
        unit, rest = rest, ""
    elif rest and not (unit or _REMARK.match(rest)):
        return Amount(unit=stated_unit)
    return Amount(comparator, value, unit.rstrip(",") or stated_unit, flag, rest)


@lru_cache(maxsize=1024)
def flag_of(text: str) -> str:
    """HL7's interpretation code, from a laboratory's own or from words such as "Critical High"."""
    words = " ".join(re.findall(r"[a-z!<>↑↓]+|^\*$", text[:60].lower()))
    return next((flag for flag, form in _FLAGS.items() if re.fullmatch(form, words)), "")


def flags_of(words: Iterable[str]) -> tuple[str, ...]:
    """With HL7's other codes, such as "DET", as they are."""
    flags = {flag_of(word) or (word.upper() if len(word) <= 3 else "") for word in words}
    return tuple(sorted(flags - {""}))


def with_specimen(what: Concept, specimen: str, panel: str = "") -> Concept:
    """So that a test named only "Glucose" is not taken for blood when it was urine.

    With no specimen stated, the panel's name tells, unless the test's own code or name does.
    """
    is_of_urine = not specimen.strip() and _OF_URINE.search(panel) and not _OF_BOTH.search(panel)
    if is_of_urine and not (_BLOOD.search(what.name) or any(map(is_loinc, what.codes))):
        specimen = "urine"
    found = _NOT_BLOOD.search(specimen)
    if not found or not what.names or found[0].lower() in what.names[0].lower():
        return what
    if (analyte := analyte_of(what)) and not is_otherwise(analyte, found[0]):
        return what  # An albumin/creatinine ratio is always of urine.
    return Concept(what.codes, tuple(f"{found[0]} {name}" for name in what.names))


def split_pressure(result: Result) -> tuple[Result, ...]:
    """A blood pressure sent as the text "196/104"."""
    numbers = _PRESSURE_AS_TEXT.fullmatch(str(result.answer))
    is_pressure = str(result.what).lower() in ("blood pressure", "bp")
    if not numbers or not (is_pressure or _PRESSURE_PANELS.intersection(result.what.codes)):
        return ()
    return tuple(
        Result(result.source, result.when, what, float(number), visit=result.visit)
        for what, number in zip((_SYSTOLIC, _DIASTOLIC), numbers.groups(), strict=True)
    )
