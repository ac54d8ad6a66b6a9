"""The requests that carry approved writes. They add addresses and names, and no words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import UUID, uuid5

import msgspec

from engine.cards.writes import Write
from engine.facts import Patient
from sync.fhir.abilities import Abilities
from sync.fhir.systems import ACTION_SYSTEM, CLAIM_SYSTEM, SYNTHETIC_TAG

Json = dict[str, Any]


class Envelope(NamedTuple):
    """One POST. `path` is empty for a transaction."""

    path: str
    body: bytes
    headers: Mapping[str, str]


def envelope(write: Write, patient: str, names: Sequence[str], abilities: Abilities) -> Envelope:
    """`patient` is their address on this server, and `names` are those of the write's claims."""
    names = names if abilities.conditional else ()
    entries = _entries(write, patient, names)
    if abilities.transactions:
        return Envelope("", _bundle(entries[: 1 + ("Provenance" in abilities.creates)]), {})
    unless = {"If-None-Exist": entries[0]["request"]["ifNoneExist"]}
    body = msgspec.json.encode(entries[0]["resource"])
    return Envelope(write.resource_type, body, unless if abilities.conditional else {})


def provenance(write: Write, address: str) -> Envelope:
    """For a write that has been created at this address without one."""
    resource = msgspec.json.decode(write.provenance) | {"target": [{"reference": address}]}
    return Envelope("Provenance", msgspec.json.encode(resource), {})


def transaction(addressed: Iterable[tuple[Write, Patient]]) -> bytes:
    """A Bundle for a file. It creates each write unless the server already has it."""
    return _bundle([e for write, to in addressed for e in _entries(write, _address(to), ())])


def _links_to_patient(resource: Json) -> list[Json]:
    if resource["resourceType"] == "Appointment":
        return [resource["participant"][0]["actor"]]
    return [resource.get("subject") or resource["for"], *resource.get("recipient", ())]


def _address(patient: Patient) -> str:
    """For a synthetic patient, one that fails on a server whose patient of that id is real."""
    tag = f"{SYNTHETIC_TAG['system']}|{SYNTHETIC_TAG['code']}"
    return f"Patient?_id={patient.id}&_tag={tag}" if patient.synthetic else patient.source


def _bundle(entries: Sequence[Json]) -> bytes:
    return msgspec.json.encode({"resourceType": "Bundle", "type": "transaction", "entry": entries})


def _entries(write: Write, patient: str, names: Sequence[str]) -> list[Json]:
    resource, provenance = map(msgspec.json.decode, (write.content, write.provenance))
    for link in _links_to_patient(resource):
        link["reference"] = patient
    resource["identifier"] += [{"system": CLAIM_SYSTEM, "value": name} for name in names]
    # Otherwise the workstation that came second would still be named as an author.
    provenance["meta"]["tag"] += [{"system": CLAIM_SYSTEM, "code": name} for name in names]
    any_of = ",".join([f"{ACTION_SYSTEM}|{write.id}", *(f"{CLAIM_SYSTEM}|{n}" for n in names)])
    return [
        _create(write.id, resource, unless=f"identifier={any_of}"),
        _create(uuid5(UUID(write.id), "provenance"), provenance, unless=f"_tag={any_of}"),
    ]


def _create(id: object, resource: Json, *, unless: str) -> Json:
    request = {"method": "POST", "url": resource["resourceType"], "ifNoneExist": unless}
    return {"fullUrl": f"urn:uuid:{id}", "resource": resource, "request": request}
