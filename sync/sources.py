"""What every reader of a format other than FHIR shares: naming a patient, and keeping a record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from engine.facts import AnyFact, Patient
from engine.intake.identity import FROM_FILE, UNNAMED, words_of
from engine.intake.records import ROLL, Original, Record, Stamp

_UNSTAMPED = Stamp()


def source_name(type: str, *identity: object, roll: str = "") -> str:
    """Such as "Observation/5f0c…". Records of one patient with one identity are versions."""
    return f"{type}/{roll}{_digest(identity, 16)}"


def identified(patient: Patient) -> Patient:
    """Gives a patient from a file an id, which is the same wherever they are described alike.

    Identifiers are written "system|value", and a bare record number "|value". Which descriptions
    are of one person is for `engine.intake.identity` to say.
    """
    identifiers = tuple(sorted(set(patient.identifiers)))
    digest = _digest((identifiers, words_of(patient.name), patient.when.iso), 10)
    id = f"{re.sub('[^A-Za-z0-9]', '', patient.mrn)[:20] or 'file'}{FROM_FILE}{digest}"
    name = patient.name or UNNAMED
    return replace(patient, source=f"Patient/{id}", id=id, name=name, identifiers=identifiers)


def original(
    format: str,
    text: str,
    fields: Mapping[str, str],
    prose: str = "",
    attachments: Iterable[tuple[str, str]] = (),
) -> bytes:
    """A record as it came, and as labeled lines for people. `prose` is a note's text."""
    lines = [(label, value) for label, value in fields.items() if value]
    return msgspec.json.encode(Original(format, text, lines, prose, [*attachments]))


def details(patient: Patient) -> dict[str, str]:
    """A patient's record as labeled lines."""
    return {
        "Name": patient.name,
        "Born": str(patient.when) if patient.when else "",
        "Sex": patient.sex.capitalize(),
        "Died": "" if patient.died is None else str(patient.died),
        "Identifiers": ", ".join(each.rpartition("|")[2] for each in patient.identifiers),
        "Address": ", ".join(patient.address),
        "Phone": patient.phone,
    }


def record(
    patient: Patient, facts: Sequence[AnyFact], content: bytes, stamp: Stamp = _UNSTAMPED
) -> Record:
    """The facts share one source. For the patient's own record, they are just the patient."""
    first = facts[0]
    return Record(patient.source, first.source, type(first).__name__, content, stamp, (*facts,))


def voided(patient: Patient, fact: AnyFact, content: bytes, stamp: Stamp) -> Record:
    """A version that takes back what its record said."""
    return Record(patient.source, fact.source, type(fact).__name__, content, stamp, ())


def roll_name(*owner: object) -> str:
    """Marks the sources of the entries on one owner's list, such as a clinic's medications."""
    return f"{_digest(owner, 6)}-"


def roll_call(patient: Patient, type: str, roll: str, exported: float) -> Record:
    """Says that the whole of a list came, so that entries last exported before it have lapsed."""
    return Record(patient.source, f"{ROLL}{type}/{roll}", "", b"{}", Stamp(exported=exported), ())


def _digest(parts: Iterable[object], length: int) -> str:
    return sha256(msgspec.json.encode(parts)).hexdigest()[:length]
