"""The simulated EHR's charts: adding to one, and reading one as its own screen would show it."""

from base64 import b64decode
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from uuid import uuid4

from msgspec import Struct

from app.errors import Refused
from app.synthetic import codes
from app.synthetic.chart import OFFICE, Chart
from app.synthetic.dice import Dice
from app.synthetic.elements import META
from app.synthetic.people import Person
from app.workspace import Workspace
from engine.dates import age_on
from store import training
from store.training import Json
from sync.fhir.systems import ACTION_SYSTEM

# A name under .invalid can never be a real host's.
ADDRESS = "https://simulated-ehr.invalid/fhir"

_KINDS = {
    "ServiceRequest": "Order",
    "Task": "Task",
    "Communication": "Message",
    "Appointment": "Appointment",
    "DocumentReference": "Note",
    "Observation": "Result",
    "DiagnosticReport": "Report",
    "Procedure": "Procedure",
    "Encounter": "Visit",
    "Condition": "Problem",
    "AllergyIntolerance": "Allergy",
    "MedicationRequest": "Prescription",
    "MedicationStatement": "Drug",
    "MedicationDispense": "Dispensed",
    "Immunization": "Vaccine",
}
_DATES = (
    *("effectiveDateTime", "authoredOn", "start", "date", "sent", "performedDateTime"),
    *("onsetDateTime", "whenHandedOver", "occurrenceDateTime", "recordedDate", "dateAsserted"),
)


class Line(Struct, frozen=True):
    day: date
    kind: str
    words: str
    status: str
    from_praxis: bool


class Folder(Struct, frozen=True):
    patient: str
    name: str
    from_praxis: int


class Addendum(Chart):
    """The synthetic vocabulary, for what is added to a chart now."""

    def __init__(self, workspace: Workspace, patient: Json) -> None:
        self._now = workspace.now()
        today, id = self._now.date(), patient["id"]
        age = age_on(today, date.fromisoformat(patient["birthDate"]))
        super().__init__(int(id[1:]), Person("", "", patient["gender"], age), today, Dice(id))
        self.born, self.resources = date.fromisoformat(patient["birthDate"]), []

    def add(self, kind: str, fields: Json) -> Json:
        self.resources.append({"resourceType": kind, "id": str(uuid4()), "meta": META, **fields})
        return self.resources[-1]

    def came(self, start: str, end: str) -> None:
        self._encounter(OFFICE, codes.FOLLOW_UP, start, end)

    def time(self, ago: int, minutes_later: int = 0) -> str:
        return self._now.isoformat(timespec="seconds")


@contextmanager
def adding_to(workspace: Workspace, patient: str) -> Iterator[Addendum]:
    with workspace.writing() as db:
        chart = Addendum(workspace, training.get(db, "Patient", patient) or {})
        yield chart
        training.put(db, patient, workspace.now(), [*chart.resources, *chart.fills])


def owner(resource: Json) -> str:
    """The patient's id, of something that Praxis sent."""
    link = resource.get("subject") or resource.get("for") or resource["participant"][0]["actor"]
    return str(link["reference"]).removeprefix("Patient/")


def action_of(resource: Json) -> str:
    """The id of the write that made it. Empty unless Praxis sent it."""
    names = resource.get("identifier", ())
    return next((each["value"] for each in names if each.get("system") == ACTION_SYSTEM), "")


def folders(workspace: Workspace) -> list[Folder]:
    """Everyone, beginning with those for whom Praxis has sent the most."""
    require_training(workspace)
    with workspace.reading() as db:
        written = (each for type in list(_KINDS)[:5] for each in training.search(db, type))
        sent = Counter(owner(each) for each in written if action_of(each))
        found = [Folder(e["id"], _name(e), sent[e["id"]]) for e in training.search(db, "Patient")]
    return sorted(found, key=lambda each: -each.from_praxis)


def chart(workspace: Workspace, patient: str) -> list[Line]:
    """The newest first."""
    require_training(workspace)
    workspace.viewed("the simulated EHR", patient)
    with workspace.reading() as db:
        if not (held := training.of_patient(db, patient)):
            raise Refused("The simulated EHR has no such patient")
    lines = [_line(each) for each in reversed(held) if each["resourceType"] in _KINDS]
    return sorted(lines, key=lambda each: each.day, reverse=True)


def require_training(workspace: Workspace) -> None:
    if not workspace.is_training:
        raise Refused("This is not a training workspace")


def _name(patient: Json) -> str:
    name = patient["name"][0]
    return " ".join([*name["given"], name["family"]])


def _line(resource: Json) -> Line:
    dated = (resource[key] for key in _DATES if key in resource)
    when = next(dated, None) or resource.get("period", {}).get("start")
    day = date.fromisoformat((when or resource["meta"]["lastUpdated"])[:10])
    kind, status = _KINDS[resource["resourceType"]], resource.get("status", "").replace("-", " ")
    return Line(day, kind, words(resource), status, bool(action_of(resource)))


def words(resource: Json) -> str:
    match resource:
        case {"valueQuantity": {"value": value, "unit": unit}, "code": {"text": name}}:
            return f"{name} {value:g} {unit}".removesuffix(f" {name}")
        case {"component": parts, "code": {"text": name}}:
            return f"{name} {'/'.join(str(each['valueQuantity']['value']) for each in parts)}"
        case {"valueCodeableConcept": {"text": answer}, "code": {"text": name}}:
            return f"{name}: {answer}"
        case {"content": [{"attachment": {"data": data}}]}:
            return b64decode(data).decode().strip()
        case (
            {"description": str(text)}
            | {"payload": [{"contentString": str(text)}]}
            | {"code": {"text": str(text)}}
            | {"medicationCodeableConcept": {"text": str(text)}}
            | {"medicationReference": {"display": str(text)}}
            | {"vaccineCode": {"text": str(text)}}
            | {"type": [{"text": str(text)}]}
        ):
            return text
    return ""
