"""Writing to the practice's FHIR server, and finding out what became of a write."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import quote

import httpx
import msgspec

from engine.cards.writes import Delivery, Route, Write
from engine.facts import Patient
from sync.errors import CutOff, Declined, NotFhir, Unanswered, Unreachable
from sync.fhir import people, receipts
from sync.fhir.abilities import Statement
from sync.fhir.client import Client, said
from sync.fhir.elements import Context
from sync.fhir.envelopes import Envelope
from sync.fhir.receipts import Receipt, address_in, relative
from sync.fhir.systems import ACTION_SYSTEM, CLAIM_SYSTEM
from sync.transport import Json, json_of, objects, retry_after

_NO_SUCH_THING = (400, 404, 410)
_MOST_PAGES = 20
_TRIES_WHEN_BUSY = 4
_LONGEST_PAUSE = 30  # seconds


class Server:
    def __init__(self, client: Client) -> None:
        self._client, self.base = client, client.base

    def statement(self) -> Statement:
        return Statement.of(self._read("metadata", "CapabilityStatement"))

    def address_of(self, patient: Patient) -> str | None:
        """Where the server keeps this same person. A file's "Patient/7" may be another's here."""
        by_id = self._read(f"Patient/{quote(patient.id, safe='')}", "Patient")
        if by_id and _is_same_person(by_id, patient):
            return f"Patient/{patient.id}"
        for identifier in patient.identifiers:
            system, _, value = identifier.partition("|")
            found = self._named("Patient", system, value)
            same = [address for address, each in found.items() if _is_same_person(each, patient)]
            if len(same) == 1:
                return same[0]
        return None

    def has_visit(self, encounter: str, patient: str) -> bool:
        visit = self._read(quote(encounter), "Encounter")
        return _is_about(visit, patient)

    def is_free(self, slot: str) -> bool:
        return self._read(quote(slot), "Slot").get("status") == "free"

    def find(self, write: Write, patient: str) -> str | None:
        """By its identifier, or where that is dropped or cannot be searched for, by its words."""
        with suppress(Declined):
            if found := self._named(write.resource_type, ACTION_SYSTEM, write.id):
                return next(iter(found))
        for address, each in self._search(write.resource_type, patient=patient.partition("/")[2]):
            is_their_note = write.route is Route.NOTE and _is_about(each, patient)
            if _has(each, ACTION_SYSTEM, write.id) or (
                is_their_note and self._quotes(each, write.id)
            ):
                return address
        return None

    def claimants(self, write: Write, names: Iterable[str]) -> set[str]:
        """The ids of the writes that hold any of these names."""
        held = (self._named(write.resource_type, CLAIM_SYSTEM, name) for name in names)
        identifiers = (
            i for found in held for e in found.values() for i in objects(e, "identifier")
        )
        return {str(i.get("value")) for i in identifiers if i.get("system") == ACTION_SYSTEM}

    def send(self, envelope: Envelope) -> Receipt:
        try:
            response = self._post(envelope)
        except CutOff as error:
            return Receipt(Delivery.UNKNOWN, str(error))
        except Unanswered as error:
            return Receipt(Delivery.QUEUED, str(error))
        return receipts.of_create(response) if envelope.path else receipts.of_transaction(response)

    def _post(self, envelope: Envelope) -> httpx.Response:
        """A 429 saves nothing, so it is tried again if the server says when. The client waits."""
        for _ in range(_TRIES_WHEN_BUSY):
            response = self._client.post(*envelope)
            pause = retry_after(response)
            if response.status_code != 429 or pause is None or pause > _LONGEST_PAUSE:
                break
        return response

    def _quotes(self, note: Json, reference: str) -> bool:
        for content in objects(note, "content"):
            match content.get("attachment"):
                case {"data": str(data)}:
                    body = _decoded(data)
                case {"url": str(url), "contentType": str(kind)} if kind.startswith("text/"):
                    body = self._download(url)
                case _:
                    continue
            if reference.encode() in body:
                return True
        return False

    def _download(self, url: str) -> bytes:
        """Empty if this one note is withheld, or is kept on another host."""
        try:
            response = self._client.get(url)
        except Unreachable:
            raise
        except Unanswered:
            return b""
        data = json_of(response).get("data")
        return _decoded(data) if isinstance(data, str) else response.content

    def _named(self, kind: str, system: str, value: str) -> dict[str, Json]:
        """Matches by address. Each is checked: a server may ignore a parameter and return all."""
        escaped = re.sub(r"[\\,$|]", r"\\\g<0>", value)
        found = self._search(kind, identifier=f"{system}|{escaped}")
        return {address: each for address, each in found if _has(each, system, value)}

    def _search(self, kind: str, **query: str) -> Iterator[tuple[str, Json]]:
        try:
            for bundle in islice(self._client.pages(kind, query), _MOST_PAGES):
                for entry in objects(bundle, "entry"):
                    resource = entry.get("resource", {})
                    if (address := address_in(resource)).startswith(f"{kind}/"):
                        yield address, resource
        except Declined as error:
            if error.status not in _NO_SUCH_THING:
                raise

    def _read(self, path: str, expected: str) -> Json:
        """Empty if the server has no such thing."""
        try:
            resource = self._client.read(path)
        except Declined as error:
            if error.status not in _NO_SUCH_THING:
                raise
            return {}
        if resource["resourceType"] != expected:
            raise NotFhir(f"The EHR's answer could not be read. {said(resource)}".strip())
        return resource


def _has(resource: Json, system: str, value: str) -> bool:
    held = objects(resource, "identifier")
    return any((each.get("system", ""), each.get("value")) == (system, value) for each in held)


def _is_about(resource: Json, patient: str) -> bool:
    match resource.get("subject"):
        case {"reference": str(reference)}:
            return relative(reference) == patient
    return False


def _decoded(data: str) -> bytes:
    try:
        return base64.b64decode(data)
    except ValueError:
        return b""


def _is_same_person(resource: Json, ours: Patient) -> bool:
    try:
        (theirs, *_) = msgspec.convert(resource, people.Patient, strict=False).read("", Context({}))
    except msgspec.ValidationError:
        return False
    # Two missing birth dates are equal, but then a name alone is not enough.
    known = bool(ours.when or set(ours.identifiers) & set(theirs.identifiers))
    return known and ours.is_same_person(theirs)
