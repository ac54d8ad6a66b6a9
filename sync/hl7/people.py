"""The patient that a PID segment describes."""

from engine.dates import UNDATED, Moment
from engine.facts import NOTHING, Patient, Sex
from sync.fhir.contacts import Address
from sync.hl7.segments import Segment, Value
from sync.sources import identified
from sync.values import SEXES, parse_timestamp

_SOCIAL_SECURITY = "urn:oid:2.16.840.1.113883.4.1"
# Accounts, visits and specimens are numbered too, but are not the person.
_NOT_PERSONAL = {"AN", "VN", "SID", "ACSN"}


def patient_of(pid: Segment) -> tuple[Patient, str]:
    """With the birth date as written, if it could not be read."""
    numbers = [each for each in (*pid.all(3), pid[2]) if each() and each(5) not in _NOT_PERSONAL]
    records = [each for each in numbers if _authority(each) != _SOCIAL_SECURITY]
    records.sort(key=lambda each: each(5) not in ("MR", "MRN"))
    name = min(pid.all(5), key=lambda each: each(7) != "L", default=pid[5])
    born, died = _day(pid[7]()), _day(pid[29]())
    home, phone = pid[11], pid[13]
    street = (*filter(None, (home(1), home(2))),)
    patient = Patient(
        "",
        born or UNDATED,
        NOTHING,
        id="",
        name=" ".join(f"{name(2)} {name(3)} {name(1)}".split()),
        sex=SEXES.get(pid[8]().lower(), Sex.UNKNOWN),
        died=died or (UNDATED if pid[30]() == "Y" else None),
        mrn=records[0]() if records else "",
        phone=phone() or f"{phone(6)} {phone(7)}".strip(),
        identifiers=(*(f"{_authority(each)}|{each()}" for each in numbers),),
        address=Address(line=street, city=home(3), state=home(4), postal_code=home(5)).lines,
    )
    if not (patient.name or patient.identifiers):
        raise ValueError("Its PID segment has neither a name nor an identifier")
    return identified(patient), pid[7]() if born is None else ""


def _authority(number: Value) -> str:
    if number(5) == "SS":
        return _SOCIAL_SECURITY
    is_oid = number(4, 3) == "ISO" and number(4, 2)
    return f"urn:oid:{number(4, 2)}" if is_oid else number(4) or number(4, 2)


def _day(text: str) -> Moment | None:
    try:
        moment = parse_timestamp(text) if text else UNDATED
    except ValueError:
        return None
    return moment.without_time
