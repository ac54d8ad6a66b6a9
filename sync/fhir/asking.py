"""The few things that follow-through asks of the EHR when it needs them. It only reads."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Any

import msgspec

from engine import facts
from engine.facts import Fact, Patient
from engine.loops.dossier import Paper
from engine.loops.matching import APPROVED_DOCUMENTS, is_approved_document
from sync import documents
from sync.errors import Declined, NotFhir, Unanswered
from sync.fhir import following, people, writings
from sync.fhir.client import Client
from sync.fhir.elements import Context, Resource
from sync.fhir.systems import ADDRESSES
from sync.transport import Json, objects

_MOST_PAGES, _MOST_PAPERS, _LONGEST_PAPER = 10, 5, 6000
_GONE = (404, 410)


def free_slots(client: Client, first: date, last: date) -> list[facts.Slot]:
    query = {"status": "free", "start": [f"ge{first}", f"le{last}"], "_count": "200"}
    found = _search(client, following.Slot, query)
    return [fact for _, fact in found if isinstance(fact, facts.Slot)]


def is_free(client: Client, slot: facts.Slot) -> bool:
    """At the very time that was offered."""
    try:
        now = _read(client.read(slot.source), following.Slot)[1]
    except Declined as refusal:
        if refusal.status in _GONE:
            return False
        raise
    return any(each.when == slot.when for each in now)


def confirm_identity(client: Client, patient: Patient) -> None:
    """A patient who came in a file may share an id with somebody else in the EHR."""
    theirs = _read(client.read(patient.source), people.Patient)[1]
    if not any(isinstance(each, Patient) and each.is_same_person(patient) for each in theirs):
        raise NotFhir("The EHR has another person under this patient's id")


def claims(client: Client, patient: Patient, since: date) -> list[facts.Claim]:
    query = {"patient": patient.id, "created": f"ge{since}"}
    found = _search(client, following.Claim, query, patient)
    return [fact for _, fact in found if isinstance(fact, facts.Claim)]


def papers(
    client: Client, patient: Patient, since: date, wanted: Callable[[Fact], bool]
) -> list[Paper]:
    """`wanted` is asked about each document before its text is fetched."""
    types = (f"{ADDRESSES['loinc']}|{code.partition(':')[2]}" for code in APPROVED_DOCUMENTS)
    query = {"patient": patient.id, "date": f"ge{since}", "type": ",".join(types)}
    found = _search(client, writings.DocumentReference, query, patient)
    chosen = ((json, f) for json, f in found if is_approved_document(f.what) and wanted(f))
    return [
        Paper(fact.source, fact.when, fact.what, _text(client, json))
        for json, fact in islice(chosen, _MOST_PAPERS)
    ]


def _text(client: Client, document: Json) -> str:
    for part in objects(document, "content"):
        attachment = part.get("attachment")
        if isinstance(attachment, dict) and attachment.get("url") and not attachment.get("data"):
            # The client refuses an address on any other host.
            with suppress(Unanswered):
                attachment["data"] = client.read(str(attachment["url"])).get("data")
    read = documents.read(msgspec.json.encode(document))
    return read.text[:_LONGEST_PAPER] or read.unread


def _search(
    client: Client, kind: type[Resource], query: Any, patient: Patient | None = None
) -> Iterator[tuple[Json, Fact]]:
    """A server may ignore a parameter, so each answer is checked to be about the patient."""
    for page in islice(client.pages(kind.__name__, query), _MOST_PAGES):
        for entry in objects(page, "entry"):
            about, read = _read(entry.get("resource"), kind)
            if patient is None or about == patient.source:
                yield from ((entry["resource"], fact) for fact in read)


def _read(json: Any, kind: type[Resource]) -> tuple[str, tuple[Fact, ...]]:
    if not (isinstance(json, dict) and json.get("resourceType") == kind.__name__):
        return "", ()
    try:
        resource, context = msgspec.convert(json, kind, strict=False), Context({})
        return resource.about(context), resource.read(f"{kind.__name__}/{resource.id}", context)
    except (msgspec.ValidationError, ValueError) as error:
        raise NotFhir(f"The EHR sent a {kind.__name__} that could not be read") from error
