"""Fetches what a record only points to: its drug, and its attached files."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import closing

import msgspec

from engine.facts import Patient, Prescription
from engine.intake.records import Record
from sync import limits
from sync.errors import Declined, Unanswered
from sync.fhir.client import FHIR_JSON, Client, resource_in
from sync.fhir.elements import Context, Reference
from sync.fhir.search import REFUSALS_TO_BELIEVE, path_of
from sync.fhir.sorting import Sorted
from sync.transport import Json, json_of, loaded, objects

_NO_TEXT = ("image/", "audio/", "video/", "application/dicom")
_WITH_FILES = ("Document", "Report", "Message")


def read(client: Client, source: str) -> Sorted:
    """One record. Raises `Unanswered`."""
    answer = client.get(path_of(source))
    resource_in(answer)
    return Sorted(source.partition("/")[0], [answer.content])


def drug_named_by(record: Record) -> str:
    return next((fact.product for fact in record.facts if isinstance(fact, Prescription)), "")


class Resolver:
    """Lasts one pull. Its methods raise `Unanswered` for what is worth asking for another time."""

    def __init__(self, client: Client, drugs: dict[str, Record]) -> None:
        self._client, self._drugs = client, drugs
        self._refusals = 0

    def drug(self, source: str) -> Record:
        if source not in self._drugs:
            is_address = source.startswith("Medication/")
            found = read(self._client, source).by_subject[source].records if is_address else []
            if not found:
                raise Unanswered("The EHR's answer could not be read")
            self._drugs[source] = found[0]
        return self._drugs[source]

    def with_files(self, record: Record) -> Record:
        """The record, with the files that it links to on the EHR's own host put inside it."""
        if record.kind not in _WITH_FILES or not record.facts or b'"url"' not in record.content:
            return record
        resource = msgspec.json.decode(record.content)
        if not sum(map(self._fill, _attachments(resource))):
            return record
        filled = Sorted(resource["resourceType"], [msgspec.json.encode(resource)])
        return next(iter(filled.by_subject[record.subject].records), record)

    def _fill(self, attachment: Json) -> bool:
        url, kind = attachment.get("url"), str(attachment.get("contentType") or "")
        if attachment.get("data") or not isinstance(url, str) or kind.startswith(_NO_TEXT):
            return False
        if not self._client.is_home(self._client.locate(url)):
            return False
        if self._refusals >= REFUSALS_TO_BELIEVE:
            raise Unanswered("The EHR refuses attached files")
        try:
            attachment |= self._client.patiently(lambda: self._file(url, kind))
        except Declined as error:
            if error.status in (404, 410):
                return False
            self._refusals += 1
            raise
        self._refusals = 0
        return True

    def _file(self, url: str, kind: str) -> Json:
        """A Binary comes either as a resource or as the file itself."""
        accept = {"Accept": f"{FHIR_JSON}, */*;q=0.9"}
        with closing(self._client.open(url, headers=accept)) as response:
            size = response.headers.get("Content-Length", "")
            if size.isdecimal() and int(size) > 2 * limits.ATTACHMENT:
                return {}
            answer = loaded(response)
        sent_as = answer.headers.get("Content-Type", "")
        match json_of(answer):
            case {"resourceType": "Binary", "data": str(data)} as binary:
                return {"data": data, "contentType": kind or binary.get("contentType")}
            case {"resourceType": _}:
                raise Unanswered("The EHR did not send the file")
        if "html" in sent_as and "html" not in kind and kind:
            raise Unanswered("The EHR sent a web page in place of the file")
        return {"data": b64encode(answer.content).decode(), "contentType": kind or sent_as}


def _attachments(resource: Json) -> Iterator[Json]:
    yield from objects(resource, "presentedForm")
    for part in (*objects(resource, "content"), *objects(resource, "payload")):
        if isinstance(found := part.get("attachment") or part.get("contentAttachment"), dict):
            yield found


def replaces(patient: Record) -> set[str]:
    """The charts that were merged into this one."""
    found = set()
    for link in objects(msgspec.json.decode(patient.content), "link"):
        match link:
            case {"type": "replaces", "other": {"reference": str(other)}}:
                found.add(Context({}).target(Reference(other), "Patient"))
    return found


def replaced_by(patient: Record) -> str:
    return next((fact.replaced_by for fact in patient.facts if isinstance(fact, Patient)), "")
