"""The patient whom a row is about."""

import re
from collections.abc import Callable
from zlib import crc32

from msgspec.structs import replace

from engine.dates import UNDATED, Moment, age_on, years
from engine.facts import NOTHING, Patient, Sex
from engine.intake.identity import FROM_FILE
from sync import sources
from sync.tables import numbers, statuses, vocabulary
from sync.tables.concepts import named
from sync.tables.layout import BadCell, Field, ListOf
from sync.tables.rows import Row
from sync.tables.statuses import NO, YES, Status

_SEXES = dict.fromkeys(("f", "female", "woman"), Sex.FEMALE)
_SEXES |= dict.fromkeys(("m", "male", "man"), Sex.MALE)
_SUFFIX = re.compile(r",? (?:jr|sr|ii|iii|iv)\.?$", re.IGNORECASE)
_SHORT_YEAR = re.compile(r"(?!.*\d{4}).*\D.*")
_DEAD = {*YES, "deceased", "dead"}
_OLDEST = 108


def fields(kind: ListOf) -> set[Field]:
    """Those that are about the patient, in this kind of list."""
    found = set(vocabulary.headers(kind if kind is ListOf.PATIENTS else None))
    return found - {Field.CLINICIAN} if kind is ListOf.APPOINTMENTS else found


def patient(row: Row, kind: ListOf) -> Patient:
    mrn, id = _number(row, Field.MRN), _number(row, Field.PATIENT_ID)
    name, born = _name(row), _leniently(row, _born)
    if not (mrn or id or (name and born)):
        raise BadCell(next(iter(row.doubts), "It does not say which patient it is about"))
    died = _leniently(row, _died)
    status = statuses.of(row, kind) if kind is ListOf.PATIENTS else Status.UNSTATED
    is_dead = status is Status.DEAD or row.word(Field.DIED) in _DEAD
    place = " ".join(filter(None, (row[Field.STATE], row[Field.ZIP])))
    town = ", ".join(filter(None, (row[Field.CITY], place)))
    described = Patient(
        "",
        born,
        NOTHING,
        id="",
        name=name,
        sex=_SEXES.get(row.word(Field.SEX), Sex.UNKNOWN),
        died=died if died and died.last_day >= born.day else UNDATED if is_dead else None,
        active=status is not Status.OVER,
        mrn=mrn or id,
        phone=row[Field.PHONE],
        race=named(row[Field.RACE]),
        clinician=row[Field.CLINICIAN] if kind is not ListOf.APPOINTMENTS else "",
        identifiers=tuple(f"|{number}" for number in (mrn, id) if number),
        address=tuple(filter(None, (row[Field.ADDRESS], town))) if row[Field.ADDRESS] else (),
        email=row[Field.EMAIL],
        language=row[Field.LANGUAGE],
    )
    found = sources.identified(described)
    if kind is ListOf.PATIENTS:
        return found
    # Other lists say less of a patient, so theirs is a record apart, which sorts after the fuller.
    apart = found.id.replace(FROM_FILE, f"{FROM_FILE}x{crc32(repr(found).encode()) >> 16:04x}")
    return replace(found, id=apart, source=f"Patient/{apart}")


def _number(row: Row, field: Field) -> str:
    text = numbers.as_label(row[field].removeprefix("Patient/"))
    if re.fullmatch(r"\d(?:[.,]\d+)?E\+\d+|#[A-Z/0]+[!?]?|#+", text, re.IGNORECASE):
        raise BadCell(f"{row.cite(field)} has lost its digits. Format the column as text")
    if text and not re.fullmatch(r"\S*\w\S*|.*\d.*", text):
        raise BadCell(f"{row.cite(field)} is not a record number")
    return text


def _name(row: Row) -> str:
    if row[Field.LAST_NAME] and (row[Field.FIRST_NAME] or not row[Field.PATIENT_NAME]):
        parts = [row[Field.FIRST_NAME], row[Field.MIDDLE_NAME], row[Field.LAST_NAME]]
    else:
        whole = row[Field.PATIENT_NAME].replace("^", ",", 1).replace("^", " ")  # As HL7 writes it.
        last, _, given = _SUFFIX.sub("", whole).partition(",")
        suffix = _SUFFIX.search(whole)
        parts = [given, last, suffix[0].strip(", ") if suffix else ""]
    return " ".join(" ".join(parts).split())


def _born(row: Row) -> Moment:
    born, today = row.date(Field.BORN), row.columns.today
    if born.day > today:
        raise BadCell(f"{row.cite(Field.BORN)} is in the future")
    if not (born and _SHORT_YEAR.fullmatch(row[Field.BORN])):
        return born
    earlier = Moment.on(years(100).before(born.day))
    if age_on(today, earlier.day) > _OLDEST:
        return born
    if (age := row.number(Field.AGE)) is not None:
        return earlier if age > 50 else born
    if not (century := row.columns.layout.century):
        # So few rows are like this that the rest need not wait for the answer.
        why = f"{row.cite(Field.BORN)} could be {earlier} or {born}"
        raise BadCell(row.columns.ask(why, "century"))
    return earlier if century == "1900s" else born


def _died(row: Row) -> Moment:
    is_a_word = row.word(Field.DIED) in {*_DEAD, *NO, "alive", "living"}
    return UNDATED if is_a_word else row.date(Field.DIED)


def _leniently(row: Row, read: Callable[[Row], Moment]) -> Moment:
    """A patient with one bad date is still a patient."""
    try:
        return read(row)
    except BadCell as fault:
        row.doubts.append(str(fault))
        return UNDATED
