"""Pulling by Bulk export, and importing an export's deletions from files."""

import pytest

from app import ehr, pulling
from app.errors import Cancelled, Refused
from engine.intake.pulls import Gap, Plan
from tests.support.ehrs import ndjson, times
from tests.support.fhir import ago, bundle, condition, observation, patient, resource, updated
from tests.support.servers import answer, outcome

EXPORT = Plan("export")


@pytest.fixture
def stocked(server):
    server.put(patient(), observation("potassium", 4, id="k"), condition("asthma"))
    return server


def kick_off(server):
    return server.asked("Patient/$export")[-1]


def test_the_job_is_polled_then_deleted_and_the_next_begins_where_it_ended(stocked, pull, practice):
    stocked.faults["job"] = times(2, answer(202, **{"Retry-After": 0}))
    pull(EXPORT)
    assert kick_off(stocked).headers["Prefer"] == "respond-async"
    assert [each.command for each in stocked.asked("job")] == ["GET"] * 3 + ["DELETE"]
    stocked.put(observation("potassium", 5, days=0))
    pull(EXPORT)
    assert kick_off(stocked).query["_since"] == "2026-12-01T01:00:00Z"
    assert practice.values() == [4, 5]
    assert not stocked.asked("Observation")


def test_a_server_that_refuses_the_list_of_types_is_asked_without(stocked, pull, practice):
    stocked.refuses = ["_type"]
    pull(EXPORT)
    assert practice.values() == [4]


def test_a_server_that_exports_only_the_whole_of_itself_is_asked_for_that(stocked, pull, practice):
    stocked.faults["Patient/$export"] = answer(404)
    with pytest.raises(Refused, match="did not start an export"):
        pull(EXPORT)
    stocked.export({})
    stocked.faults["$export"] = answer(202, **{"Content-Location": f"{stocked.url}/job"})
    pull(EXPORT)
    assert practice.values() == [4]


def test_a_passing_fault_while_waiting_does_not_end_the_export(stocked, pull):
    stocked.faults["job"] = times(1, answer(500, outcome("Ask again", "transient")))
    assert pull(EXPORT).added == 3


def test_files_of_no_type_are_not_passed_over_in_silence(stocked, pull):
    stocked.manifest = {"output": [{"url": f"{stocked.url}/files/Patient"}]}
    with pytest.raises(Refused, match="no `type`"):
        pull(EXPORT)


@pytest.mark.parametrize("expires", [False, True])
def test_an_interrupted_export_resumes_unless_it_has_expired(stocked, pull, practice, expires):
    def cancel(stage, share):
        if stage.startswith("Downloading") and share:
            raise Cancelled

    with pytest.raises(Cancelled):
        pull(EXPORT, cancel)
    assert practice.charts() == {}
    if expires:
        stocked.job = None
    pull(EXPORT)
    assert practice.values() == [4]
    assert (
        bool(stocked.asked("Patient/$export")) == bool(stocked.asked("files/Condition")) == expires
    )


def test_a_download_that_is_cut_starts_over(stocked, pull, practice):
    stocked.faults["files/Observation"] = times(1, answer(200, b'{"res', **{"Content-Length": 999}))
    pull(EXPORT)
    assert (practice.values(), practice.charts()["p1"].damaged) == ([4], ())


@pytest.mark.parametrize("fault", [answer(500), answer(200, b'{"resourceType":"Obs'), answer(200)])
def test_a_lost_file_is_a_gap_and_is_asked_for_again(stocked, pull, practice, line, fault):
    pull(EXPORT)
    stocked.put(observation("potassium", 6.6, days=0))
    stocked.faults["files/Observation"] = times(1, fault)
    pull(EXPORT)
    assert line("Observation").gap is Gap.PARTIAL
    assert practice.charts()["p1"].damaged == ("Result",)
    pull(EXPORT)
    assert (practice.values(), practice.charts()["p1"].damaged) == ([4, 6.6], ())


@pytest.mark.parametrize("field", ["error", "outcome"])
def test_what_the_export_says_it_left_out_is_a_gap(stocked, pull, practice, line, field):
    stocked.manifest = {field: [{"type": "OperationOutcome", "url": f"{stocked.url}/errors"}]}
    stocked.faults["errors"] = answer(200, ndjson([outcome("Immunization is forbidden")]))
    pull(EXPORT)
    assert line("Immunization").gap is Gap.REFUSED
    assert practice.charts()["p1"].damaged == ("Vaccination",)


def test_a_failed_export_is_a_failed_pull_and_is_not_resumed(stocked, pull, workspace):
    stocked.faults["job"] = times(1, answer(500, outcome("Disk full")))
    with pytest.raises(Refused, match="Disk full"):
        pull(EXPORT)
    assert pulling.freshness(workspace).verdict == "failed"
    assert pull(EXPORT).added == 3


def test_a_manifest_may_come_in_pages(stocked, pull, practice):
    stocked.manifest = {"output": [], "link": [{"relation": "next", "url": f"{stocked.url}/more"}]}
    stocked.faults["more"] = lambda request: request.reply(200, stocked.job)
    pull(EXPORT)
    assert practice.values() == [4]


@pytest.mark.parametrize("required", [True, False])
@pytest.mark.parametrize("redirected", [True, False])
def test_files_get_the_token_only_at_home_and_if_required(
    stocked, elsewhere, pull, practice, required, redirected
):
    stocked.tokens = {"secret"}
    ehr.connect(practice.workspace, stocked.url, "token", secret="secret")
    stocked.faults["people"] = answer(200, ndjson([patient()]), **{"Set-Cookie": "s=1; Path=/"})
    stocked.faults["away"] = answer(307, Location=f"{elsewhere.url}/results")
    elsewhere.faults["results"] = answer(200, ndjson([observation("potassium", 5)]))
    results = f"{stocked.url}/away" if redirected else f"{elsewhere.url}/results"
    files = {"Patient": f"{stocked.url}/people", "Observation": results}
    output = [{"type": type, "url": url} for type, url in files.items()]
    stocked.manifest = {"requiresAccessToken": required, "output": output}
    pull(EXPORT)
    assert practice.values() == [5]
    assert [each.token for each in stocked.asked("people")] == ["secret" * required]
    assert [(each.token, each.headers["Cookie"]) for each in elsewhere.requests] == [("", None)]


def test_a_patient_new_to_the_group_gets_their_history(stocked, pull, practice):
    def group(*ids):
        members = [{"entity": {"reference": f"Patient/{id}"}} for id in ids]
        return resource("Group", None, id="g", member=members)

    stocked.put(patient("p2"), observation("potassium", 6, of="p2"), group("p1"))
    pull(Plan("export", "g"))
    assert list(practice.charts()) == ["p1"]
    stocked.put(group("p1", "p2"))
    pull(Plan("export", "g"))
    assert practice.values("p2") == [6]


def test_downloads_go_nowhere_but_the_encrypted_database(stocked, pull, tmp_path, monkeypatch):
    def look(stage, share):
        files = (each for each in tmp_path.rglob("*") if each.is_file() and each.stat().st_size)
        seen.update(each.relative_to(tmp_path).parts[0] + each.suffix[:3] for each in files)

    seen = set()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    pull(EXPORT, look)
    assert seen == {"workspace.db"}


@pytest.mark.parametrize("kind", ["transaction", "history"])
def test_deletions_are_honored_in_files_too(practice, kind):
    kept, wrong = observation("potassium", 4), observation("potassium", 6.6, id="k", days=0)
    practice.export(patient(), kept, wrong)
    entry = {"request": {"method": "DELETE", "url": "https://ehr.example/fhir/Observation/k"}}
    assert practice.lines({"resourceType": "Bundle", "type": kind, "entry": [entry]}).complete
    assert practice.values() == [4]
    practice.export(patient(), kept, wrong)
    assert practice.values() == [4]


@pytest.mark.parametrize("order", [1, -1])
def test_a_file_of_deletions_counts_whichever_is_imported_first(practice, order):
    wrong = observation("potassium", 6.6, id="k")
    gone = bundle({"request": {"method": "DELETE", "url": "Observation/k"}}, type="transaction")
    for document in (bundle(patient(), observation("potassium", 4, days=3), wrong), gone)[::order]:
        practice.lines(document)
    assert practice.values() == [4]


def test_a_record_that_was_changed_after_its_deletion_stays(practice):
    entry = {"request": {"method": "DELETE", "url": "Observation/k"}}
    practice.bundle(entry | {"response": {"lastModified": f"{ago(9)}T12:00:00Z"}}, type="history")
    practice.bundle(patient(), observation("potassium", 6.6, id="k", meta=updated(1)))
    assert practice.values() == [6.6]
