"""A table's layout, from its headers, its name and a look at its cells."""

import re

from engine.facts import Concept
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of
from engine.terminology.drugs import identify
from sync.tables import measures, vocabulary
from sync.tables.layout import CODE_SYSTEMS, NAMING, Field, Layout, ListOf
from sync.tables.statuses import NO, YES
from sync.tables.tables import Table

_SAMPLE_ROWS = 200
_NUMBER = re.compile(r"[<>≤≥]?=? ?-?\d*[.,]?\d+ ?%?")
_NO_TEST = re.compile(
    r"(?:id|no|number|code|phone|date|time|year|cost|fee|npi|ssn|room)$|^row|^(?:result|value)\d"
)
_DATED = re.compile(r"\d([-/ ])\w+\1\d")
_CODES = (Field.CODE, Field.GENERIC, *CODE_SYSTEMS)
_NOT_PATIENTS = {"encounter", "payer", "organization"}


def guess(table: Table, kind: ListOf | None = None) -> Layout:
    """Its kind is None if nothing settles it."""
    kind = kind or _kind(table)
    return Layout(kind, {table.keys[at]: field for at, field in _columns(table, kind).items()})


def _kind(table: Table) -> ListOf | None:
    if table.sheet.name and len(table.headers) < 2:
        return None  # A sheet of notes, whatever its workbook is called.
    if table.is_of_relatives:
        return ListOf.NOTHING
    marked, named = table.marked_kinds, table.named_kind
    if named in marked:
        return named
    if named is ListOf.NOTHING and not (marked and _NOT_PATIENTS.isdisjoint(table.keys)):
        return named if not _is_wide(table) else ListOf.RESULTS
    if named is ListOf.PATIENTS and marked and _is_a_roster(table):
        return named
    if len(marked) > 1:
        # A drug list may give a diagnosis, and an allergy list a drug.
        fits = {kind: len(_columns(table, kind, wide=False)) for kind in marked}
        marked = [kind for kind in marked if fits[kind] == max(fits.values())]
    if marked and not (marked == [ListOf.APPOINTMENTS] and _is_wide(table)):
        return marked[0] if len(marked) == 1 else None
    if _is_wide(table):
        return ListOf.RESULTS
    if named:
        return named
    if {Field.NAME, Field.VALUE} <= set(_columns(table, ListOf.RESULTS).values()):
        return ListOf.RESULTS
    person = set(_columns(table, ListOf.PATIENTS).values())
    has_events = not {"date", "description", "code", "start"}.isdisjoint(table.keys)
    return ListOf.PATIENTS if Field.BORN in person and not has_events else None


def _is_a_roster(table: Table) -> bool:
    """A row for each patient, though it may give a next appointment or a main diagnosis too."""
    at = {field: at for at, field in _columns(table, ListOf.PATIENTS).items()}
    number = at.get(Field.MRN, at.get(Field.PATIENT_ID))
    is_once_each = number is not None and len(table.column(number)) == len(table.rows)
    return is_once_each and Field.BORN in at and Field.SEX in at


def _is_wide(table: Table) -> bool:
    columns = _columns(table, ListOf.RESULTS)
    tests = (table.headers[at] for at, field in columns.items() if field is Field.MEASUREMENT)
    is_dated = not {Field.DATE, Field.ITS_DATE}.isdisjoint(columns.values())
    return is_dated and any(map(measures.is_test, tests))


def _columns(table: Table, kind: ListOf | None, wide: bool = True) -> dict[int, Field]:
    if kind is ListOf.NOTHING:
        return {}
    offers = sorted(
        (exactness, names.index(spelling), at, field)
        for field, names in vocabulary.headers(kind).items()
        for at, header in enumerate(table.headers)
        for exactness, spelling in enumerate(vocabulary.spellings(header))
        if spelling in names
    )
    # The best header for a field takes it, with or without a hint in brackets.
    offers.sort(key=lambda offer: (offer[3] is Field.PANEL, offer[0] == 2, offer[1]))
    found: dict[int, Field] = {}
    for *_, at, offered in offers:
        field = _on_closer_look(table, kind, at, offered, set(found.values()))
        if field and at not in found and field not in found.values():
            found[at] = field
    _find_qualified(table, kind, found)
    _find_name(table, kind, found)
    _find_date(table, found)
    if kind is ListOf.RESULTS and wide and Field.VALUE not in found.values():
        found |= _measurements(table, found)
    if Field.ANOTHER in vocabulary.headers(kind):
        found |= _numbered_after(table, found)
    return found


def _numbered_after(table: Table, found: dict[int, Field]) -> dict[int, Field]:
    """ "Dx2" and "Dx3" beside "Dx1". Synthea's "Description2" follows a reaction's, and is none."""
    headers = [vocabulary.split_number(header) for header in table.headers]
    first = next((at for field in NAMING for at in found if found[at] is field), None)
    if first is None or (not headers[first][1] and (headers[first][0], 1) in headers):
        return {}
    later = (
        at for at, (stem, number) in enumerate(headers) if stem == headers[first][0] and number > 1
    )
    return {at: Field.ANOTHER for at in later if at not in found}


def _on_closer_look(
    table: Table, kind: ListOf | None, at: int, field: Field, taken: set[Field]
) -> Field | None:
    key = table.keys[at]
    if field is Field.STATE and not any(re.search("city|zip|addr", each) for each in table.keys):
        return None
    if kind is ListOf.VACCINES and key in ("given", "administered"):  # Either when, or whether.
        is_whether = bool(table.column(at, _SAMPLE_ROWS)) and _is_yes_or_no(table, at)
        if is_whether != (field is Field.ACTIVE):
            return None
    if key in ("given", "first", "last") and field in (Field.FIRST_NAME, Field.LAST_NAME):
        is_date = any(re.match(r"\d+\W\d", each) for each in table.column(at, _SAMPLE_ROWS))
        return None if is_date else field
    if key in ("from", "to"):
        return field if any(map(_DATED.search, table.column(at, _SAMPLE_ROWS))) else None
    is_one_of_several = vocabulary.split_number(table.headers[at])[1] == 1
    if is_one_of_several and field in (*NAMING, Field.VALUE):
        return field if Field.ANOTHER in vocabulary.headers(kind) else None
    if key.startswith("currentmed"):  # Either the drug, or whether it is current.
        return field if _is_yes_or_no(table, at) == (field is Field.ACTIVE) else None
    if field is Field.PATIENT_ID and key in ("patient", "pt", "subject"):
        values = table.column(at, _SAMPLE_ROWS)
        names = sum(not re.search(r"\d", value) or "," in value for value in values)
        return Field.PATIENT_NAME if names > len(values) / 2 else field
    if field is Field.PATIENT_ID and key in ("id", "identifier"):
        # Beside another number it is the row's own, by which other lists may name a patient.
        if kind is ListOf.VISITS and Field.PATIENT_ID in taken:
            return Field.VISIT
        is_alone = taken.isdisjoint((Field.MRN, Field.PATIENT_ID))
        return field if is_alone or (kind is ListOf.PATIENTS and _is_distinct(table, at)) else None
    return field


def _is_yes_or_no(table: Table, at: int) -> bool:
    return {each.lower() for each in table.column(at, _SAMPLE_ROWS)} <= YES | NO


def _is_distinct(table: Table, at: int) -> bool:
    """Whether none of these ids could be taken for a record number in the same list."""
    spelled = vocabulary.headers(None)[Field.MRN]
    mrns = {
        value.lstrip("0")
        for other, header in enumerate(table.headers)
        if any(each in spelled for each in vocabulary.spellings(header))
        for value in table.column(other)
    }
    shortest = min(map(len, mrns), default=0)
    ids = (value.lstrip("0") for value in table.column(at))
    return not any(id in mrns or (id.isdecimal() and shortest <= len(id) <= 8) for id in ids)


def _find_qualified(table: Table, kind: ListOf | None, found: dict[int, Field]) -> None:
    """Such as "Vaccine status" or "rx_stop", without which a row would seem to stand."""
    if kind is None:
        return
    for at, header in enumerate(table.headers):
        said = vocabulary.without_subject(header, kind)
        for field in (Field.DATE, Field.END, Field.STATUS, Field.ACTIVE):
            is_free = at not in found and field not in found.values()
            if is_free and said in vocabulary.headers(kind).get(field, ()):
                found[at] = field


def _find_name(table: Table, kind: ListOf | None, found: dict[int, Field]) -> None:
    """A column called "Name" or "Test type" may name what is listed."""
    taken = set(found.values())
    needs_one = kind not in (None, ListOf.PATIENTS, ListOf.APPOINTMENTS, ListOf.VISITS)
    is_wide = kind is ListOf.RESULTS and Field.VALUE not in taken
    if Field.NAME in taken or is_wide or not needs_one:
        return
    types = [at for at, key in enumerate(table.keys) if key.endswith("type") and at not in found]
    if "name" in table.keys and _names_items(table, at := table.keys.index("name"), found):
        found[at] = Field.NAME
    elif len(types) == 1 and taken.isdisjoint(_CODES) and _holds_terms(table, types[0]):
        found[types[0]] = Field.NAME


def _names_items(table: Table, at: int, found: dict[int, Field]) -> bool:
    """In "MRN, Name, Dose" and "MRN, Code, Name" it is the drug's, but not in "MRN, Name, Code"."""
    taken = set(found.values())
    if at not in found:
        return True
    if taken.isdisjoint((Field.MRN, Field.PATIENT_ID, Field.LAST_NAME)):
        return False
    follows_code = found.get(at - 1) in _CODES and found.get(at + 1) is not Field.BORN
    return follows_code or taken.isdisjoint((*_CODES, Field.BORN)) or _holds_terms(table, at)


def _holds_terms(table: Table, at: int) -> bool:
    """Whether enough of its cells are known tests, drugs or the like for them not to be people."""
    names = [Concept((), (each,)) for each in table.column(at, _SAMPLE_ROWS)]
    known = sum(bool(analyte_of(n) or sets_of(n) or identify(n).recognised) for n in names)
    return known > len(names) / 3


def _find_date(table: Table, found: dict[int, Field]) -> None:
    """With no column of dates, "Start time" may hold them too."""
    at = next((at for at in found if found[at] is Field.TIME), None)
    if at is None or Field.DATE in found.values():
        return
    if any(map(_DATED.search, table.column(at, _SAMPLE_ROWS))):
        found[at] = Field.DATE


def _measurements(table: Table, found: dict[int, Field]) -> dict[int, Field]:
    rest = {at: header for at, header in enumerate(table.headers) if header and at not in found}
    companions = {at: each for at, header in rest.items() if (each := measures.companion(header))}
    tests = {
        at: measures.key(header)
        for at, header in rest.items()
        if at not in companions and (measures.is_test(header) or _holds_amounts(table, at))
    }
    beside = {at: field for at, (field, test) in companions.items() if test in tests.values()}
    if Field.DATE not in found.values():
        dated = {test for field, test in companions.values() if field is Field.ITS_DATE}
        tests = {at: test for at, test in tests.items() if test in dated or not dated}
    return dict.fromkeys(tests, Field.MEASUREMENT) | beside


def _holds_amounts(table: Table, at: int) -> bool:
    if vocabulary.is_known(table.headers[at]) or _NO_TEST.search(table.keys[at]):
        return False
    values = table.column(at, _SAMPLE_ROWS)
    return sum(bool(_NUMBER.fullmatch(value)) for value in values) > len(values) / 2
