"""How a possible match is put to a person, in the window and on the command line."""

from collections.abc import Iterator
from typing import NamedTuple

from app.intake.matching import Match, Side, Standing
from engine.dates import spell
from engine.facts import Sex
from engine.intake.identity import words_of

_MOST_NAMES = 6
_ORIGINS = {"FHIR": "the EHR", "C-CDA": "a C-CDA document", "HL7 version 2": "a laboratory"}


class Line(NamedTuple):
    label: str
    kept: str
    other: str
    # None where either is blank, or where a difference would say nothing of who they are.
    agrees: bool | None


def standing(match: Match) -> str:
    when = (
        f" by {match.by.replace('The EHR', 'the EHR')} on {spell(match.at.date())}"
        if match.at
        else ""
    )
    return {
        Standing.WAITING: match.why,
        Standing.MERGED: f"Merged{when}",
        Standing.APART: f"Kept apart{when}",
        Standing.MATCHED: "Joined by an identifier that nothing else contradicts",
    }[match.standing]


def origin(side: Side) -> str:
    return "From " + " and ".join(
        dict.fromkeys(_ORIGINS.get(each, "a list") for each in side.formats)
    )


def lines(kept: Side, other: Side) -> Iterator[Line]:
    ours, theirs = _details(kept), _details(other)
    for label in ours:
        a, b = ours[label], theirs[label]
        if a or b:
            yield Line(label, a, b, _agree(label, a, b) if a and b else None)
    ours, theirs = _care(kept), _care(other)
    yield from (Line(k, ours[k], theirs[k], None) for k in ours if ours[k] or theirs[k])


def _agree(label: str, a: str, b: str) -> bool | None:
    if label == "Phone":
        return len({"".join(filter(str.isdigit, each))[-10:] for each in (a, b)}) == 1
    if label == "Identifiers":
        return not set(a.split(", ")).isdisjoint(b.split(", "))
    ours, theirs = words_of(a), words_of(b)
    if ours != theirs and label == "Name" and ours[:1] + ours[-1:] == theirs[:1] + theirs[-1:]:
        return None  # A middle name, which the reader can weigh.
    if ours != theirs and label == "Address" and ours[:2] == theirs[:2]:
        return None  # "Street" and "St".
    return ours == theirs


def _details(side: Side) -> dict[str, str]:
    patient = side.patient
    numbers = (patient.mrn, *(each.rpartition("|")[2] for each in patient.identifiers))
    return {
        "Name": patient.name,
        "Born": str(patient.when or ""),
        "Sex": "" if patient.sex is Sex.UNKNOWN else patient.sex.capitalize(),
        "Died": "" if patient.died is None else str(patient.died),
        "Identifiers": _few([*dict.fromkeys(filter(None, numbers))], ", "),
        "Address": ", ".join(patient.address),
        "Phone": patient.phone,
    }


def _care(side: Side) -> dict[str, str]:
    return {
        "Problems": _few(side.problems),
        "Medications": _few(side.medications),
        "Allergies": _few(side.allergies),
        "Last result": side.last_result[:1].upper() + side.last_result[1:],
    }


def _few(names: list[str], between: str = "; ") -> str:
    more = [f"and {len(names) - _MOST_NAMES:,} more"] if len(names) > _MOST_NAMES else []
    return between.join([*(name[:80] for name in names[:_MOST_NAMES]), *more])
