"""Write-back as a user does it, against a FHIR server that somebody else wrote."""

import base64
import json
import re
from uuid import uuid4

import pytest

from sync.fhir.systems import SYNTHETIC_TAG
from tests.support import fhir, servers

KINDS = ("Task", "ServiceRequest", "Communication", "DocumentReference")
EDITS = ("--message", "Please call us, Zoë", "--comment", "Spoke to <her> & son")
UUID = re.compile(r"[0-9a-f-]{36}")


@pytest.fixture
def ehr(sekmet):
    return sekmet


@pytest.fixture
def patient():
    return fhir.patient(
        uuid4().hex, identifier=[{"system": "urn:clinic:mrn", "value": uuid4().hex}]
    )


def put(ehr, patient):
    ehr.put(f"Patient/{patient['id']}", json=patient).raise_for_status()


def search(ehr, kind, **query):
    bundle = ehr.get(kind, params=query | {"_count": 200}).raise_for_status().json()
    return [entry["resource"] for entry in bundle.get("entry", [])]


def chart(ehr, id):
    """What the server holds for a patient, less ids and claims. Each must have one Provenance."""
    held = [each for kind in KINDS for each in search(ehr, kind, patient=f"Patient/{id}")]
    targets = [each["target"][0]["reference"] for each in search(ehr, "Provenance")]
    for each in held:
        assert targets.count(f"{each['resourceType']}/{each.pop('id')}") == 1
        del each["meta"], each["identifier"][1:]
    return sorted(held, key=identifier)


def identifier(resource):
    return resource["identifier"][0]["value"]


def approve(praxis, card):
    return sorted(praxis.json("decide", card, "approve", *EDITS)[0]["writes"], key=identifier)


def connect(praxis, url):
    assert praxis.json("ehr", "connect", url, "--auth", "none")[0]["checked"]


def test_an_approval_is_read_back_once_as_previewed_after_two_pushes(praxis, ehr, patient):
    put(ehr, patient)
    card = praxis.flag(patient)
    connect(praxis, ehr.base_url)
    preview = UUID.sub("", praxis("decide", card, "preview", *EDITS).stdout)
    writes = approve(praxis, card)
    assert chart(ehr, patient["id"]) == []
    sent = praxis.json("push")
    assert praxis.json("push") == []
    assert chart(ehr, patient["id"]) == writes
    assert {each["resourceType"] for each in writes} == set(KINDS)
    for item in sent:
        assert UUID.sub("", item["text"]) in preview
        assert all(part in item["text"] for part in words(ehr.get(item["detail"]).json()))
    assert "already been sent" in praxis("decide", card, "undo", status=1).stderr


def words(resource):
    match resource["resourceType"]:
        case "Task":
            return [resource["description"], resource["reasonCode"]["text"]]
        case "ServiceRequest":
            parts = [resource["code"], *resource["reasonCode"], *resource.get("note", [])]
            return [each["text"] for each in parts]
        case "Communication":
            return [each["contentString"] for each in resource["payload"]]
    return [base64.b64decode(resource["content"][0]["attachment"]["data"]).decode()]


def test_two_pushes_at_once_both_succeed_and_send_nothing_twice(praxis, ehr, patient):
    put(ehr, patient)
    writes = approve(praxis, praxis.flag(patient))
    connect(praxis, ehr.base_url)
    pushes = [praxis.start("push", "--json") for _ in range(2)]
    lines = [line for push in pushes for line in push.communicate()[0].splitlines()]
    assert [push.returncode for push in pushes] == [0, 0]
    assert len(lines) == len(writes)
    assert chart(ehr, patient["id"]) == writes


def test_a_stranger_under_our_id_gets_nothing_and_our_patient_is_found(praxis, ehr, patient):
    put(ehr, fhir.patient(patient["id"], age=71, family="Stranger"))
    writes = approve(praxis, praxis.flag(patient))
    connect(praxis, ehr.base_url)
    refused = praxis.json("push", status=1)
    assert [item["state"] for item in refused] == ["rejected"] * len(writes)
    put(ehr, patient | {"id": f"x{patient['id']}"})
    praxis("outbox", "--resend", refused[0]["id"])
    praxis("push", status=1)
    assert list(map(identifier, chart(ehr, f"x{patient['id']}"))) == [refused[0]["id"]]
    assert chart(ehr, patient["id"]) == []


def test_an_export_loads_twice_without_repeating_anything(praxis, ehr, patient, tmp_path):
    put(ehr, patient)
    writes = approve(praxis, praxis.flag(patient))
    file = tmp_path / "approvals.json"
    assert {item["state"] for item in praxis.json("push", "--export", file)} == {"exported"}
    for _ in range(2):
        ehr.post("", json=json.loads(file.read_bytes())).raise_for_status()
    assert chart(ehr, patient["id"]) == writes


def test_a_synthetic_export_does_not_load_onto_a_real_patient(praxis, ehr, patient, tmp_path):
    synthetic = patient | {"meta": {"tag": [SYNTHETIC_TAG]}}
    writes = approve(praxis, praxis.flag(synthetic))
    praxis("push", "--export", tmp_path / "approvals.json")
    bundle = json.loads((tmp_path / "approvals.json").read_bytes())
    put(ehr, patient)
    assert ehr.post("", json=bundle).is_client_error
    assert chart(ehr, patient["id"]) == []
    put(ehr, synthetic)
    ehr.post("", json=bundle).raise_for_status()
    assert len(chart(ehr, patient["id"])) == len(writes)


@pytest.mark.parametrize(("status", "state"), [(403, "rejected"), (500, "unknown")])
def test_push_exits_1_and_warns_until_a_person_settles_it(praxis, patient, status, state):
    approve(praxis, praxis.flag(patient))
    with servers.FaultyServer(patient) as faulty:
        connect(praxis, faulty.url)
        faulty.post_faults = [servers.answer(status, servers.outcome("No\x1b[2J"))]
        assert "\x1b" not in praxis("push", status=1).output
        (item,) = praxis.json("push", status=1)
        assert item["state"] == state
        assert "may not be in the EHR" in praxis("queue").stderr
        praxis("outbox", "--arrived", item["id"])
        assert praxis.json("push") == []
