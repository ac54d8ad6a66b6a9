"""The simulated EHR's FHIR endpoint. The real client calls it in process, so no socket opens."""

from datetime import UTC, datetime
from email.utils import format_datetime
from uuid import uuid4

import httpx
import msgspec

from app.training import mishaps
from app.training.records import ADDRESS, owner
from app.workspace import Workspace
from engine.intake.pulls import TYPES
from store import training
from store.training import Json
from sync.profiles import profiles

_CREATES = profiles()["generic"].creates
STATEMENT = {
    "resourceType": "CapabilityStatement",
    "fhirVersion": "4.0.1",
    "rest": [
        {
            "mode": "server",
            "interaction": [{"code": "transaction"}],
            "resource": [
                {
                    "type": type,
                    "conditionalCreate": type in _CREATES,
                    "interaction": [
                        {"code": code}
                        for code in ("read", "search-type", *["create"] * (type in _CREATES))
                    ],
                }
                for type in dict.fromkeys(("Patient", "Slot", *TYPES, *_CREATES))
            ],
        }
    ],
}


def open_line(workspace: Workspace) -> httpx.Client:
    with workspace.unconfined():
        mishaps.file_late_result(workspace)
    return httpx.Client(transport=_Server(workspace), trust_env=False)


class _Server(httpx.BaseTransport):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        is_down = training.course(self._workspace.folder).is_ehr_down
        if is_down or request.url.host != httpx.URL(ADDRESS).host:
            raise httpx.ConnectError("Nothing answers there")
        with self._workspace.unconfined():
            status, answer = self._answer(request)
        now = format_datetime(self._workspace.now().astimezone(UTC), usegmt=True)
        return httpx.Response(status, headers={"Date": now}, content=msgspec.json.encode(answer))

    def _answer(self, request: httpx.Request) -> tuple[int, Json]:
        match request.method, request.url.path.split("/")[2:]:
            case "POST", []:
                return self._transact(msgspec.json.decode(request.read())["entry"])
            case "GET", ["metadata"]:
                return 200, STATEMENT
            case "GET", ["_history"]:  # It is read for deletions, and nothing here is ever deleted.
                return 200, {"resourceType": "Bundle", "type": "history"}
            case "GET", [type] if type.isalpha():
                return 200, self._search(type, request.url.params)
            case "GET", [type, id] if found := training.get(self._workspace.db, type, id):
                return 200, found
        return 404, _outcome("The simulated EHR has no such thing")

    def _search(self, type: str, query: httpx.QueryParams) -> Json:
        """Like many real servers it ignores what it does not know, which the client allows for."""
        patients = query["patient"].split(",") if "patient" in query else ()
        since = query.get("_lastUpdated", "").removeprefix("ge")
        after = datetime.fromisoformat(since).timestamp() if since else 0
        found = training.search(self._workspace.db, type, patients, after)
        if named := query.get("identifier"):
            found = [each for each in found if _is_named(each, named)]
        entries = [{"resource": each} for each in found]
        return {"resourceType": "Bundle", "type": "searchset", "entry": entries}

    def _transact(self, entries: list[Json]) -> tuple[int, Json]:
        """One write and its Provenance."""
        workspace, (first, *others) = self._workspace, entries
        resource, unless = first["resource"], first["request"]["ifNoneExist"].partition("=")[2]
        type, patient = resource["resourceType"], owner(resource)
        if why := mishaps.refusal(workspace, patient):
            return 409, _outcome(why)
        with workspace.writing() as db:
            held = (e for e in training.search(db, type, [patient]) if _is_named(e, unless))
            if twin := next(held, None):
                return 200, _receipts(200, [twin])
            made = [each["resource"] | {"id": str(uuid4())} for each in (first, *others)]
            for provenance in made[1:]:
                provenance["target"] = [{"reference": f"{type}/{made[0]['id']}"}]
            training.put(db, patient, workspace.now(), made)
            for link in resource.get("slot", ()):
                if slot := training.get(db, *link["reference"].split("/")):
                    training.put(db, "", workspace.now(), [slot | {"status": "busy"}])
        if mishaps.loses_answer(workspace, patient):
            raise httpx.ReadError("The connection broke")
        return 200, _receipts(201, made)


def _is_named(resource: Json, any_of: str) -> bool:
    names = {f"{each.get('system')}|{each['value']}" for each in resource.get("identifier", ())}
    return not names.isdisjoint(any_of.split(","))


def _receipts(status: int, resources: list[Json]) -> Json:
    places = (f"{each['resourceType']}/{each['id']}" for each in resources)
    entries = [{"response": {"status": str(status), "location": each}} for each in places]
    return {"resourceType": "Bundle", "type": "transaction-response", "entry": entries}


def _outcome(words: str) -> Json:
    issue = {"severity": "error", "code": "processing", "diagnostics": words}
    return {"resourceType": "OperationOutcome", "issue": [issue]}
