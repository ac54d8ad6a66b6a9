"""The facts in one row, for each kind of list."""

import re
from collections.abc import Callable

from engine import facts
from engine.dates import UNDATED, Moment
from engine.facts import Concept, Setting
from sync.tables import concepts, results, statuses
from sync.tables.concepts import named
from sync.tables.entries import Entry
from sync.tables.layout import BadCell, Field, ListOf
from sync.tables.rows import Row
from sync.tables.statuses import Status
from sync.tables.vocabulary import split_unit
from sync.values import parse_amount

_SETTINGS = {
    Setting.EMERGENCY: r"emergency|emer|ed|er",
    Setting.INPATIENT: r"inpatient|imp|admission|snf",
    Setting.REMOTE: r"virtual|tele\w+|video|phone",
    Setting.HOME: r"home",
}
_DOSE_UNIT = re.compile(r"m?c?g|meq|ml|units?|tab\w*|cap\w*|puffs?", re.IGNORECASE)


def read(row: Row, kind: ListOf) -> list[Entry]:
    if kind is ListOf.RESULTS:
        return results.read(row)
    if kind in (ListOf.APPOINTMENTS, ListOf.VISITS):
        return [_BUILDERS[kind](row, concepts.of(row, kind), statuses.of(row, kind))]
    entries = _items(row, kind)
    for index in row.columns.others:
        other = Row(row.columns, row.cells, index)
        if concepts.of(other, kind):
            entries += _items(other, kind)
            row.doubts += other.doubts
    return entries


def _items(row: Row, kind: ListOf) -> list[Entry]:
    if not (what := concepts.of(row, kind) or named(row[Field.GENERIC])):
        # A report of every patient has a line for those with nothing to list.
        if any(row[field] for field in (Field.DATE, Field.DOSE, Field.SIG, Field.REACTION)):
            raise BadCell("It has neither a name nor a code")
        return []
    # A drug may be on both the list of those stopped and, started again, the current one.
    detail = "ended" * row.columns.table.is_of_the_past
    return [
        _BUILDERS[kind](row, each, statuses.of(row, kind, each.name))._replace(detail=detail)
        for each in concepts.several(what, kind)
    ]


def _listed(row: Row, field: Field) -> tuple[Concept, ...]:
    return (named(text),) if (text := row[field]) else ()


def _ended(row: Row) -> Moment:
    """A column called "Stopped" or "Resolved" may hold a date."""
    stopped = row[Field.STOPPED]
    is_date = len(stopped) > 3 and stopped[0].isdigit()
    return row.date(Field.END) or (row.date(Field.STOPPED) if is_date else UNDATED)


def _with_unit(row: Row, field: Field) -> str:
    text = row.amount(field)
    if text.startswith("#"):
        row.doubts.append(f"{row.cite(field)} is a spreadsheet’s error")
    if not re.fullmatch(r"[\d.]+", text):
        return text
    return f"{text} {row[Field.UNIT] or split_unit(row.header(field))[1]}".strip()


def _drug(row: Row, what: Concept, status: Status) -> Entry:
    strength, dose = _with_unit(row, Field.STRENGTH), _with_unit(row, Field.DOSE)
    names = dict.fromkeys(filter(None, (what.name, row[Field.GENERIC])))
    what = Concept(
        what.codes,
        tuple(name if re.search(r" \d", name) else f"{name} {strength}".strip() for name in names),
    )
    _, amount, unit, _ = parse_amount(dose) or ("", None, "", "")
    unit = unit.removesuffix(".")
    is_plain = bool(_DOSE_UNIT.fullmatch(unit))
    # A dose such as "1 tab twice daily" is left for the reader of directions.
    frequency = row[Field.FREQUENCY]
    if frequency.isdecimal() and "day" in row.header(Field.FREQUENCY).lower():
        frequency += " times a day"
    directions = (dose, frequency) if not row[Field.SIG] else (row[Field.SIG],)
    sig = " ".join(filter(None, directions))
    if row[Field.SIG] and frequency.lower() not in sig.lower():
        sig += f" {frequency}"
    start, ends, refills = row.when(), _ended(row), row.number(Field.REFILLS)
    prescription = facts.Prescription(
        "",
        start,
        what,
        active=status not in (Status.OVER, Status.HELD),
        on_hold=status is Status.HELD,
        ends=ends,
        sig=sig,
        route=named(row[Field.ROUTE]),
        dose=amount if is_plain else None,
        dose_unit=unit if is_plain else "",
        supply_days=_within(row.number(Field.SUPPLY), 1_000),
        quantity=_within(row.number(Field.QUANTITY), 100_000),
        refills=int(refills) if refills is not None and 0 <= refills < 1_000 else None,
        reasons=_listed(row, Field.REASON),
        affirmed=row.date(Field.RENEWED) or start,
    )
    return Entry((prescription,), status)


def _within(number: float | None, most: float) -> float | None:
    return number if number and 0 < number <= most else None


def _problem(row: Row, what: Concept, status: Status) -> Entry:
    ended = UNDATED if status is Status.CURRENT else _ended(row)
    active, confirmed = not (status is Status.OVER or ended), status is not Status.TENTATIVE
    problem = facts.Problem("", row.when(), what, active, ended, confirmed, row.visit)
    return Entry((problem,), status)


def _allergy(row: Row, what: Concept, status: Status) -> Entry:
    severe = bool(re.match(r"severe|high|life|anaphyla", row.word(Field.SEVERITY)))
    allergy = facts.Allergy("", row.when(), what, _listed(row, Field.REACTION), severe)
    is_over = status is Status.OVER or (status is Status.UNSTATED and _ended(row))
    return Entry((allergy,), Status.VOID if is_over else status)


def _vaccine(row: Row, what: Concept, status: Status) -> Entry:
    when = row.when(required=status is not Status.VOID)
    return Entry((facts.Vaccination("", when, what),), status)


def _procedure(row: Row, what: Concept, status: Status) -> Entry:
    procedure = facts.Procedure("", row.when(), what, row.date(Field.END), named(row[Field.VALUE]))
    return Entry((procedure,), status)


def _appointment(row: Row, what: Concept, status: Status) -> Entry:
    when = row.when(required=True)
    appointment = facts.Appointment(
        "",
        when,
        what,
        clinician=row[Field.CLINICIAN],
        minutes=int(_within(row.number(Field.MINUTES), 1_440) or 0),
        reasons=_listed(row, Field.REASON),
        attended=status is Status.DONE,
    )
    return Entry((appointment,), status)


def _encounter(row: Row, what: Concept, status: Status) -> Entry:
    said = row.word(Field.SETTING) or what.name.lower()
    settings = (each for each, words in _SETTINGS.items() if re.search(rf"\b(?:{words})\b", said))
    is_admission = row.header(Field.DATE).lower().startswith("adm")
    setting = next(settings, Setting.INPATIENT if is_admission else Setting.OFFICE)
    when, ended = row.when(required=True), row.date(Field.END)
    visit = facts.Visit(row.visit, when, what, setting, ended, reasons=_listed(row, Field.REASON))
    return Entry((visit,), status)


_BUILDERS: dict[ListOf, Callable[[Row, Concept, Status], Entry]] = {
    ListOf.DRUGS: _drug,
    ListOf.PROBLEMS: _problem,
    ListOf.ALLERGIES: _allergy,
    ListOf.VACCINES: _vaccine,
    ListOf.PROCEDURES: _procedure,
    ListOf.APPOINTMENTS: _appointment,
    ListOf.VISITS: _encounter,
}
