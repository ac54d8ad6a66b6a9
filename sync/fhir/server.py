"""Talking to the practice's FHIR server."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx
import msgspec

from engine.facts import Patient
from engine.writes import Delivery, Write
from sync.connection import Connection
from sync.fhir import people
from sync.fhir.elements import Context
from sync.fhir.systems import ACTION_SYSTEM

Json = dict[str, Any]

_FHIR_JSON = "application/fhir+json"
_TIMEOUT = httpx.Timeout(30, connect=10)
_BUSY = "The EHR is busy"
_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_ID = re.compile(r"[\w.-]+")


class Unanswered(Exception):
    """The server gave no usable answer to one question. Nothing was written."""


class NotFhir(Unanswered):
    """Something else answered, such as a sign-in page."""


class Unreachable(Unanswered):
    """The server is down or busy, so there is no use in asking it anything else now."""


@contextmanager
def connect(connection: Connection) -> Iterator[Server]:
    # No proxies from the environment and no redirects: requests go to this address alone.
    with httpx.Client(
        headers={"Accept": _FHIR_JSON, "Cache-Control": "no-cache"},
        timeout=_TIMEOUT,
        trust_env=False,
        follow_redirects=False,
    ) as client:
        yield Server(client, connection.base)


class Server:
    def __init__(self, client: httpx.Client, base: str) -> None:
        self._client, self.base = client, base

    def fhir_version(self) -> str:
        """Empty if the address answers, but not as a FHIR server."""
        try:
            return str(self._get("metadata", "CapabilityStatement").get("fhirVersion", ""))
        except NotFhir:
            return ""

    def address_of(self, patient: Patient) -> str | None:
        """Where the server keeps this same person. A file's "Patient/7" may be another's here."""
        by_id = self._get(f"Patient/{quote(patient.id, safe='')}", "Patient")
        if by_id and _is_same_person(by_id, patient):
            return patient.source
        for identifier in patient.identifiers:
            found = self._search("Patient", identifier)
            same = [address for address, each in found.items() if _is_same_person(each, patient)]
            if len(same) == 1:
                return same[0]
        return None

    def find(self, write: Write) -> str | None:
        return next(iter(self._search(write.resource_type, f"{ACTION_SYSTEM}|{write.id}")), None)

    def send(self, transaction: bytes) -> tuple[Delivery, str]:
        """How it went, and where the server put it or what went wrong."""
        try:
            headers = {"Content-Type": _FHIR_JSON}
            response = self._client.post(self.base, content=transaction, headers=headers)
        except _NEVER_LEFT:
            return Delivery.QUEUED, "The EHR could not be reached"
        except httpx.HTTPError:
            return Delivery.UNKNOWN, "The connection broke before the EHR answered"
        answer = _json(response)
        if not response.is_success:
            return _failure(response.status_code, answer)
        # Some servers run a transaction as a batch, and answer 200 whatever became of its entries.
        match [_result(entry) for entry in _objects(answer, "entry")]:
            case [(status, result), *others] if httpx.codes.is_success(status):
                address = str(result.get("location", "")).partition("/_history")[0]
                whole = all(httpx.codes.is_success(status) for status, _ in others)
                return Delivery.CONFIRMED, address if whole else f"{address}, without Provenance"
            case [(status, result), *_] if status:
                return _failure(status, result.get("outcome"))
        return _failure(response.status_code, answer)

    def _search(self, resource_type: str, identifier: str) -> dict[str, Json]:
        """Matches by address. Each is checked: a server may ignore a parameter and return all."""
        system, _, value = identifier.partition("|")
        escaped = re.sub(r"[\\,$|]", r"\\\g<0>", value)
        bundle = self._get(resource_type, "Bundle", identifier=f"{system}|{escaped}")
        found = {}
        for entry in _objects(bundle, "entry"):
            match resource := entry.get("resource", {}):
                case {"resourceType": kind, "id": str(id)} if _ID.fullmatch(id):
                    held = _objects(resource, "identifier")
                    names = [(each.get("system", ""), each.get("value")) for each in held]
                    if kind == resource_type and (system, value) in names:
                        found[f"{kind}/{id}"] = resource
        return found

    def _get(self, path: str, expected: str, **query: str) -> Json:
        """Empty if the server has no such thing."""
        try:
            response = self._client.get(f"{self.base}/{path}", params=query)
        except httpx.HTTPError as error:
            raise Unreachable(f"The EHR could not be reached: {error}") from error
        answer = _json(response)
        if response.status_code in (400, 404, 410):
            return {}
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise Unreachable(_BUSY)
        if not response.is_success:
            raise Unanswered(f"The EHR answered {response.status_code}{_why(answer)}")
        if answer.get("resourceType") != expected:
            raise NotFhir(f"The EHR's answer could not be read{_why(answer)}")
        return answer


def _json(response: httpx.Response) -> Json:
    try:
        return msgspec.json.decode(response.content, type=Json)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return {}


def _objects(parent: Json, name: str) -> list[Json]:
    items = parent.get(name)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def _result(entry: Json) -> tuple[int, Json]:
    """An entry's HTTP status, or 0 if it gives none, and the rest of its response."""
    match result := entry.get("response", {}):
        case {"status": str(status)} if code := re.match(r"[0-9]{3}\b", status):
            return int(code[0]), result
    return 0, {}


def _failure(status: int, outcome: object) -> tuple[Delivery, str]:
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return Delivery.QUEUED, _BUSY
    if httpx.codes.is_client_error(status) and status != httpx.codes.REQUEST_TIMEOUT:
        return Delivery.REJECTED, f"The EHR refused it ({status}){_why(outcome)}"
    return Delivery.UNKNOWN, f"The EHR did not confirm it ({status}){_why(outcome)}"


def _why(outcome: object) -> str:
    match outcome:
        case {"issue": [{"diagnostics": str(text)} | {"details": {"text": str(text)}}, *_]}:
            return f": {' '.join(text[:300].split())}"
    return ""


def _is_same_person(resource: Json, ours: Patient) -> bool:
    try:
        (theirs,) = msgspec.convert(resource, people.Patient, strict=False).read("", Context({}))
    except msgspec.ValidationError:
        return False
    # Two missing birth dates are equal, but then a name alone is not enough.
    known = bool(ours.when or set(ours.identifiers) & set(theirs.identifiers))
    return known and ours.is_same_person(theirs)
