"""Laboratory results and vital signs, one to a row or one to a column."""

import re
from functools import lru_cache

from msgspec.structs import replace

from engine.facts import NOTHING, Concept, Result
from engine.terminology.analytes import analyte_of
from sync.results import Amount, amount_in, flag_of, split_pressure, with_specimen
from sync.tables import concepts, measures, statuses
from sync.tables.entries import Entry
from sync.tables.layout import BadCell, Field, ListOf
from sync.tables.rows import Row
from sync.tables.statuses import NO, YES, Status
from sync.tables.vocabulary import split_unit
from sync.values import parse_range

_FEET = re.compile(r"(\d) ?(?:['’]|ft\.?) ?(\d\d?(?:\.\d+)?)? ?(?:[\"”]|''|in\.?)?", re.IGNORECASE)
_NO_RESULT = re.compile(r"pending|in progress|not done|nd|tnp|qns|cancel+ed", re.IGNORECASE)


def read(row: Row) -> list[Entry]:
    if not row.columns.tests:
        what = concepts.of(row, ListOf.RESULTS)
        if not what:
            raise BadCell("It names no test")
        name, unit = measures.name_and_unit(what.name)
        unit = unit or split_unit(row.header(Field.VALUE))[1]
        return _entries(row, replace(what, names=(name,)) if name != what.name else what, unit)
    entries: list[Entry] = []
    for at, index in row.columns.tests.items():
        one = Row(row.columns, row.cells, index)
        name, unit = measures.name_and_unit(row.columns.table.headers[at])
        try:
            found = _entries(one, concepts.named(name), unit)
            entries += (each._replace(columns=tuple(sorted(index.values()))) for each in found)
        except BadCell as fault:
            one.doubts.append(str(fault))
        row.doubts += one.doubts
    return entries


def _entries(row: Row, what: Concept, usual_unit: str) -> list[Entry]:
    text, status = row.amount(Field.VALUE), statuses.of(row, ListOf.RESULTS)
    flags = _flags(row[Field.FLAG], row.word(Field.CRITICAL), row[Field.STATUS])
    if (not text or _NO_RESULT.fullmatch(text)) and not (flags or status is Status.VOID):
        return []
    what = with_specimen(what, row[Field.SPECIMEN], row[Field.PANEL])
    comparator, value, unit, flag, remark = _amount(row, text)
    low, high = _limits(row.amount(Field.RANGE))
    result = Result(
        "",
        row.when(required=True),
        what,
        value,
        unit or usual_unit,
        comparator,
        concepts.named(row[Field.VALUE]) if value is None else NOTHING,
        row.visit,
        tuple(sorted({*flags, flag} - {""})) if flag else flags,
        row.number(Field.LOW) if low is None else low,
        row.number(Field.HIGH) if high is None else high,
        f"{row[Field.NOTE]} {remark}".strip(),
        status is Status.TENTATIVE,
        status is Status.CORRECTED,
    )
    if not row.columns.table.sheet.separator:
        result = _in_percent(result)
    facts = (result,) if value is not None else _pressures(result) or (result,)
    if facts[0].value is None and text and status is not Status.VOID and _takes_a_number(what):
        row.doubts.append(f"{row.cite(Field.VALUE)} is not a value for {what}")
    return [Entry(facts, status, row[Field.ACCESSION])]


def _in_percent(result: Result) -> Result:
    """A workbook holds a cell that shows 7.2% as 0.072, which no A1c could be."""
    analyte, value = analyte_of(result.what), result.value
    if not (analyte and value and analyte.unit == "%" and result.unit in ("", "%")):
        return result
    least, most = analyte.plausible
    if not value < least <= value * 100 <= most:
        return result
    given = {"value": value, "low": result.low, "high": result.high}
    scaled = {name: round(each * 100, 10) for name, each in given.items() if each and each <= 1}
    return replace(result, unit="%", **scaled)


def lacks_its_unit(result: Result) -> bool:
    analyte = None if result.unit or result.value is None else analyte_of(result.what)
    return analyte is not None and analyte.standardize(1, "") is None


def _takes_a_number(what: Concept) -> bool:
    analyte = analyte_of(what)
    return measures.is_pressure(what.name) or bool(analyte and not analyte.answers)


def _pressures(result: Result) -> tuple[Result, ...]:
    """From "120/80". Each half keeps the row's flags, and where it was taken."""
    name = result.what.name
    panel = replace(result, what=concepts.named("BP")) if measures.is_pressure(name) else result
    note = " ".join([result.note, *re.findall(r"home|standing", name, re.IGNORECASE)]).strip()
    return tuple(
        replace(result, what=half.what, value=half.value, unit="mmHg", answer=NOTHING, note=note)
        for half in split_pressure(panel)
    )


def _amount(row: Row, text: str) -> Amount:
    if height := _FEET.fullmatch(text):
        return Amount(value=12 * int(height[1]) + float(height[2] or 0), unit="in")
    return amount_in(f"{row[Field.COMPARATOR]}{text}".lstrip("= "), row[Field.UNIT])


_limits = lru_cache(maxsize=4096)(parse_range)


@lru_cache(maxsize=1024)
def _flags(flag: str, critical: str, status: str) -> tuple[str, ...]:
    said = [flag_of(flag), *map(flag_of, re.split("[,;~]", flag))]
    if critical not in NO:
        said.append("AA" if critical in YES else flag_of(critical))
    if len(status) > 3:  # Some lists say "High" or "Critical" there. "C" is corrected.
        said.append(flag_of(status))
    return tuple(sorted({*said} - {""}))
