"""What a row names, from its name and code columns."""

import re
from functools import lru_cache

from engine.facts import NOTHING, Concept
from engine.terminology.analytes import is_loinc
from sync.fhir.systems import ADDRESSES, short_name
from sync.tables.layout import CODE_SYSTEMS, Field, ListOf
from sync.tables.numbers import as_label
from sync.tables.rows import Row
from sync.tables.vocabulary import plain

_ICD10 = r"[A-TV-Z]\d[0-9AB](?:\.?[0-9A-Z]{1,4})?|U0\d\.?\d"
# By the digits before its check digit, which mark a concept.
_SNOMED = r"[1-9]\d{2,14}[01]0\d"
_FORMS = {
    ListOf.PROBLEMS: {"icd10": _ICD10, "icd9": r"\d{3}\.\d\d?", "snomed": _SNOMED},
    ListOf.ALLERGIES: {"snomed": _SNOMED},
    ListOf.PROCEDURES: {"cpt": r"\d{5}", "hcpcs": r"[GQS]\d{4}", "snomed": _SNOMED},
    ListOf.VISITS: {"cpt": r"\d{5}", "hcpcs": r"G\d{4}", "snomed": _SNOMED},
}
# Any number could be an RxNorm or CVX code, so a bare "Code" is one only in Synthea's export.
_SYNTHEA_HEADERS = {"patient", "encounter", "code", "description"}
_SYNTHEA_SYSTEMS = {ListOf.DRUGS: "rxnorm", ListOf.VACCINES: "cvx"}
_CODE_IN_NAME = re.compile(
    rf"(?!B12)(?P<first>{_ICD10})(?: ?[-–:] |$)|(?P<dotted>[A-Z]\d\d\.\w{{1,4}}) "
    rf"|.*[(\[](?:ICD-?10\S* )?(?!B12)(?P<last>{_ICD10})[)\]]$"
)
_NONE = re.compile(r"none(?: known)?|nkd?a|nil|no (?:known|active|current) [\w ]+", re.IGNORECASE)


def of(row: Row, kind: ListOf) -> Concept:
    columns = row.columns
    codes = [(field.value, row[field]) for field in CODE_SYSTEMS if field in row.index]
    if code := row[Field.CODE]:
        is_synthea = kind in _SYNTHEA_SYSTEMS and _SYNTHEA_HEADERS.issubset(columns.table.keys)
        codes.append((row[Field.SYSTEM] or (_SYNTHEA_SYSTEMS[kind] if is_synthea else ""), code))
    return _concept(kind, row[Field.NAME], tuple(codes))


def several(what: Concept, kind: ListOf) -> list[Concept]:
    """A cell may hold a list, such as "Asthma; E11.9". "None" is a list of nothing."""
    if not what.codes:
        names = filter(None, map(str.strip, re.split(r"[;|\n]", what.name)))
        return [_concept(kind, name, ()) for name in names if not _NONE.fullmatch(name)]
    diagnoses = [code for code in what.codes if code.startswith("icd10:")]
    return [Concept((code,)) for code in diagnoses] if len(diagnoses) > 1 else [what]


def named(text: str) -> Concept:
    return Concept((), (text,)) if text else NOTHING


@lru_cache(maxsize=16384)
def _concept(kind: ListOf, name: str, codes: tuple[tuple[str, str], ...]) -> Concept:
    found = [
        _code(kind, system, code)
        for system, cell in codes
        for code in re.split(r" ?[;,|] ?", cell if kind is ListOf.PROBLEMS else as_label(cell))
        if code
    ]
    is_one = kind is ListOf.PROBLEMS and not re.search(r"[;|\n]", name)
    if is_one and not found and (inside := _CODE_IN_NAME.match(name[:200])):
        found = [_code(kind, "icd10", next(filter(None, inside.groups())))]
    if kind is ListOf.RESULTS and not name:  # A laboratory's code is often a short name, as "K" is.
        name = next((code for _, code in codes if code[:1].isalpha()), "")
    return Concept(tuple(dict.fromkeys(found)), (name,) if name else ())


def _code(kind: ListOf, system: str, code: str) -> str:
    """Written one way, so that "e119" and "E11.9" are the same row."""
    system, code = _system(system) or _system_by_form(kind, code.upper()), code.upper()
    if system == "icd10":
        code = code.partition(" ")[0].replace(".", "")
        code = f"{code[:3]}.{code[3:]}".rstrip(".")
    elif system == "cpt" and code[0].isalpha():
        system = "hcpcs"
    elif system in ("cvx", "rxnorm", "snomed", "cpt"):
        code = code.replace(".", "").lstrip("0").zfill(5 if system == "cpt" else 2)
    return f"{system}:{code}"


def _system(said: str) -> str:
    known = (name for name in ADDRESSES if plain(short_name(said)).startswith(name))
    return next(known, "local" if said else "")


def _system_by_form(kind: ListOf, code: str) -> str:
    if kind is ListOf.RESULTS and is_loinc(f"loinc:{code}"):
        return "loinc"
    forms = _FORMS.get(kind, {}).items()
    return next((system for system, form in forms if re.fullmatch(form, code)), "local")
