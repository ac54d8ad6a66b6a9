"""Connecting and pulling as a user does it, from a FHIR server that somebody else wrote."""

import threading

import pytest

from tests.support import fhir, servers
from tests.support.ehrs import Ehr, name

ADMIN = {"Authorization": "Bearer fixed-token"}


def put(server, *resources):
    for each in resources:
        server.put(name(each), json=each, headers=ADMIN).raise_for_status()


def flagged(praxis):
    return [card["patient"] for card in praxis.json("queue") if card["tier"] == "critical"]


@pytest.mark.slow
def test_backend_services_search_and_export(praxis, tmp_path):
    (keys,) = praxis.json("ehr", "jwks")
    assert set(keys["keys"][0]) == {"kty", "n", "e", "kid", "alg", "use"}
    client = {"client_id": "praxis", "scopes": "system/*.read", "jwks": keys}
    auth = {"types": ["smart", "bearer"], "tokens": ["fixed-token"], "smart_clients": [client]}
    high = [fhir.observation("potassium", 6.6, id=f"k{id}", of=id) for id in "abc"]
    drug = fhir.prescription(None, of="a", medicationReference={"reference": "Medication/m"})
    with servers.sekmet(tmp_path, server_auth=auth) as server:
        put(
            server, *map(fhir.patient, "abc"), *high[:2], fhir.medication("metformin", id="m"), drug
        )
        connect = ("ehr", "connect", server.base_url, "--auth")
        assert "invalid client" in praxis(*connect, "backend", "--client-id", "x", status=1).output
        (connected,) = praxis.json(*connect, "backend", "--client-id", "praxis")
        assert "system/Observation.rs" in connected["scopes"]
        assert all(each["ok"] for each in praxis.json("ehr", "test") if each["type"])
        (first,) = praxis.json("pull")
        praxis("review", "--as-of", fhir.TODAY)
        assert (first["added"], flagged(praxis)) == (7, ["a", "b"])
        assert praxis.json("pull", "--export")[0]["added"] == 0

        server.delete(name(high[0]), headers=ADMIN).raise_for_status()
        put(server, high[2])
        (changes,) = praxis.json("pull", "--export")
        assert (changes["added"], changes["deleted"], flagged(praxis)) == (1, 1, ["b", "c"])

        server.delete(name(high[1]), headers=ADMIN).raise_for_status()
        praxis(*connect, "token", PRAXIS_EHR_TOKEN="fixed-token")
        praxis("pull")
        assert flagged(praxis) == ["c"]
    assert "could not be reached" in praxis("pull", status=1).output
    assert praxis.json("ehr", "status", status=1)[0]["verdict"] == "failed"
    assert "The last pull did not finish" in praxis("queue").stderr


@pytest.mark.slow
def test_a_killed_export_is_known_to_be_unfinished_and_resumes(praxis):
    reached, killed = threading.Event(), threading.Event()
    with Ehr() as server:
        server.put(fhir.patient(), fhir.condition("asthma"), fhir.observation("potassium", 4))
        praxis("ehr", "connect", server.url)
        praxis("ehr", "plan", "--export")
        server.faults["files/Patient"] = lambda _: reached.set() or killed.wait(60)
        with praxis.start("pull") as process:
            assert reached.wait(60)
            process.kill()
        killed.set()
        assert praxis.json("ehr", "status")[0]["verdict"] == "unfinished"
        assert praxis.json("pull")[0]["added"] == 3
        assert len(server.asked("Patient/$export")) == len(server.asked("files/Condition")) == 1


def test_a_refused_type_is_named_and_changes_the_exit_status(praxis):
    with Ehr() as server:
        server.put(fhir.patient())
        server.faults["Observation"] = servers.answer(403)
        praxis("ehr", "connect", server.url)
        assert "FAILED  Results and vital signs: Refused" in praxis("ehr", "test", status=1).stdout
        assert "Results and vital signs: Refused" in praxis("pull", status=3).stderr
        assert "letters, digits" in praxis("pull", "--group", "../x", status=1).output


def test_patients_left_off_the_list_change_the_exit_status(praxis):
    withheld = servers.outcome("One more is restricted", "suppressed", "warning")
    with Ehr() as server:
        server.faults["Patient"] = lambda request: request.page([fhir.patient()], withheld)
        praxis("ehr", "connect", server.url)
        assert "list of patients is incomplete" in praxis("pull", status=3).stderr
