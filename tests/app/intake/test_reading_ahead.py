"""Files that other processes read give the same workspace as those read here."""

import gzip
import json
from zipfile import ZipFile

import pytest

from app import demo
from app.intake import importing, reading_ahead
from app.workspace import Workspace
from store.intake import charts
from sync.fhir import reader
from tests.support.cores import use_a_helper


@pytest.fixture
def export(tmp_path):
    demo.export(folder := tmp_path / "export", 30)
    with (folder / "Observation.ndjson").open("ab") as results:
        results.write(b'{"resourceType": "Observation", "subject": \n')
    (folder / "notes.json").write_text(json.dumps({"not": "FHIR"}))
    problems = folder / "Condition.ndjson"
    problems.with_suffix(".ndjson.gz").write_bytes(gzip.compress(problems.read_bytes())[:-200])
    problems.unlink()
    return folder


def imported(place, path):
    place.mkdir()
    with Workspace(place, bytes(32), False, demo.system_clock) as workspace:
        workspace.name_owner("Dr. Test")
        return importing.import_paths(workspace, [path]), charts.states(workspace.db)


@pytest.mark.parametrize("zipped", [False, True])
def test_small_files(export, tmp_path, monkeypatch, zipped):
    if zipped:
        with ZipFile(tmp_path / "export.zip", "w") as archive:
            for file in export.iterdir():
                archive.write(file, file.name)
        export = tmp_path / "export.zip"
    alone = imported(tmp_path / "alone", export)
    assert len(alone[0].problems) >= 2 and len(alone[0].skipped) == 1
    answers = use_a_helper(monkeypatch)
    monkeypatch.setattr(reading_ahead, "_JOB_BYTES", 100_000)
    assert imported(tmp_path / "shared", export) == alone
    assert answers


def test_the_lines_of_a_large_file(export, tmp_path, monkeypatch):
    alone = imported(tmp_path / "alone", export)
    answers = use_a_helper(monkeypatch)
    monkeypatch.setattr(reader, "_STRETCH_BYTES", 40_000)
    assert imported(tmp_path / "shared", export) == alone
    assert answers


def test_many_batches_give_the_same_charts_and_two_packs_a_subject(export, tmp_path, monkeypatch):
    results = (export / "Observation.ndjson").read_bytes().splitlines(keepends=True)
    corrected = [line.replace(b'"final"', b'"corrected"') for line in results[:50]]
    (export / "Observation.ndjson").write_bytes(b"".join([*results, *corrected]))
    at_once = imported(tmp_path / "at once", export)
    assert at_once[0].changed
    monkeypatch.setattr(reader, "_STRETCH_BYTES", 5_000)
    monkeypatch.setattr(importing, "_BATCH_RECORDS", 20)
    assert imported(tmp_path / "batched", export) == at_once
    with Workspace(tmp_path / "batched", bytes(32), False, demo.system_clock) as workspace:
        packs = workspace.db.execute("SELECT count(*) FROM packs GROUP BY subject")
        assert max(packs) == (2,)
        assert not workspace.db.execute("SELECT * FROM arrivals").fetchall()
