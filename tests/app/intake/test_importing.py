"""Containers, order, versions and completeness."""

import gzip
import json
import os
from zipfile import ZipFile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.care import patients
from app.errors import Cancelled, Refused
from app.intake import importing
from app.workspace import Workspace
from engine.facts import Prescription
from tests.support import fhir
from tests.support.fhir import (
    bundle,
    condition,
    encounter,
    medication,
    observation,
    patient,
    updated,
    write,
)
from tests.support.importing import Practice


def potassium(value, id="k", **fields):
    return observation("potassium", value, id=id, **fields)


def taking(id, **fields):
    return fhir.prescription(None, medicationReference={"reference": f"Medication/{id}"}, **fields)


def drugs(practice, of="p1"):
    return [each.what.name for each in practice.facts(Prescription, of)]


def test_files_folders_and_archives(practice, tmp_path):
    def text(id):
        return json.dumps(bundle(patient(id), potassium(4, of=id)), indent=2).encode()

    folder = tmp_path / "in" / "deep"
    folder.mkdir(parents=True)
    (folder / "a.JSON").write_bytes(b"\xef\xbb\xbf" + text("a").replace(b"\n", b"\r\n"))
    (folder / "b.json.gz").write_bytes(gzip.compress(text("b")))
    (folder / "no extension").write_bytes(text("c"))
    (folder / ".DS_Store").write_bytes(b"{")
    write(folder / "list.json", [patient("d"), potassium(4, of="d")])
    write(folder / "lines.json", patient("e"), "", potassium(4, of="e"))
    with ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("x/f.json", text("f"))
        archive.writestr("g.json.gz", gzip.compress(text("g")))
        archive.writestr("__MACOSX/x/._f.json", b"\0")
    result = practice.load(tmp_path / "in", folder / "a.JSON", tmp_path / "more.zip")
    assert (result.files, result.added, result.unchanged) == (7, 14, 0)
    assert (result.problems, result.notes) == ([], [])
    assert [practice.values(id) for id in "abcdefg"] == [[4]] * 7


def history(id):
    return [
        patient(id),
        encounter(of=id),
        condition("icd10:I10", of=id),
        taking("shared", of=id),
        potassium(6.6, id=f"k-{id}", of=id, meta=updated(3)),
        potassium(4.4, id=f"k-{id}", of=id, meta=updated(2)),
        potassium(5.0, id=f"void-{id}", of=id),
        potassium(5.0, id=f"void-{id}", of=id, status="entered-in-error"),
        potassium(3.9, id="moved", of=id, meta=updated(ord(id))),
    ]


PANEL = [*history("a"), *history("b"), *history("c")]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(PANEL), st.lists(st.tuples(st.integers(1, 9), st.booleans(), st.booleans())))
def test_any_order_and_any_split_give_the_same_facts(tmp_path_factory, clock, shuffled, cuts):
    def facts_after(imports):
        folder = tmp_path_factory.mktemp("workspace")
        with Workspace(folder, os.urandom(32), False, clock) as workspace:
            practice = Practice(workspace, folder)
            for files in imports:
                paths = [write(practice.new_folder() / "f.ndjson", *lines) for lines in files]
                assert practice.load(*paths).complete
            return {id: (each.patient, each.facts) for id, each in practice.charts().items()}

    drug, rest, imports = medication("warfarin", id="shared"), list(shuffled), [[]]
    for size, as_bundle, starts_an_import in cuts[:6]:
        part, rest = rest[:size], rest[size:]
        imports += [[]] if starts_an_import else []
        imports[-1].append([bundle(*part)] if as_bundle else part)
    imports[-1].append(rest)
    imports[len(cuts) % len(imports)].append([drug])
    assert facts_after(imports) == facts_after([[[*PANEL, drug]]])


def test_importing_again_changes_nothing(practice):
    path = write(practice.folder / "panel.ndjson", *PANEL, "{broken")
    practice.load(path)
    before = practice.charts()
    again = practice.load(path)
    assert (again.added, again.changed, again.older, again.unchanged) == (0, 0, 0, len(PANEL))
    assert practice.charts() == before


def test_spacing_is_no_change(practice):
    practice.lines(patient())
    assert practice.lines(json.dumps(patient(), indent=4), name="p.json").unchanged == 1


def test_a_changed_record_is_a_new_version_that_the_old_file_does_not_undo(practice):
    practice.bundle(patient(), potassium(6.6))
    assert practice.bundle(patient(), potassium(4.6)).changed == 1
    practice.bundle(patient(), potassium(6.6))
    assert practice.values() == [4.6]
    shown = patients.source_record(practice.workspace, "p1", "Observation/k")
    assert (json.loads(shown.content), shown.versions) == (potassium(4.6), 2)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"meta": updated(9)}, {"meta": updated(2)}),
        ({"meta": {"versionId": "9"}}, {"meta": {"versionId": "10"}}),
        ({"status": "preliminary"}, {}),
        ({}, {"status": "corrected"}),
        ({"issued": "2026-11-30T09:00:00+02:00"}, {"issued": "2026-11-30T08:00:00Z"}),
    ],
)
def test_an_older_record_never_overwrites_a_newer(practice, older, newer):
    practice.bundle(patient(), potassium(4.6, **newer))
    assert practice.lines(potassium(6.6, **older)).older == 1
    assert practice.values() == [4.6]


def test_the_date_of_a_bundle_orders_records_that_have_none(practice):
    for value, day in ((4.1, 1), (4.1, 9), (6.6, 5)):
        practice.bundle(patient(), potassium(value), timestamp=f"2026-11-0{day}T00:00:00Z")
    assert practice.values() == [4.1]


def test_a_record_is_voided_under_any_of_its_patients_names(practice):
    practice.bundle(patient(identifier=[{"system": "s", "value": "1"}]), potassium(6.6))
    by_number = {"reference": "Patient?identifier=s|1"}
    practice.lines(potassium(6.6, status="entered-in-error", subject=by_number))
    assert practice.values() == []


def test_a_record_follows_its_newest_version_to_another_patient_and_back(practice):
    practice.export(patient("a"), patient("b"), potassium(6.6, of="a", meta=updated(5)))
    practice.lines(potassium(6.6, of="b", meta=updated(3)))
    practice.lines(potassium(6.6, of="a", meta=updated(4)))
    assert (practice.values("a"), practice.values("b")) == ([], [6.6])
    practice.lines(potassium(6.6, of="a", meta=updated(2)))
    assert (practice.values("a"), practice.values("b")) == ([6.6], [])


@pytest.mark.parametrize("stamped", [False, True])
def test_patients_may_use_the_same_ids(practice, stamped):
    for id, value, drug, days in (("a", 6.6, "warfarin", 3), ("b", 4.1, "lisinopril", 2)):
        meta = updated(days) if stamped else None
        result = potassium(value, of=id, days=days, meta=meta)
        practice.bundle(
            patient(id), result, taking("1", of=id), medication(drug, id="1", meta=meta)
        )
    assert (practice.values("a"), practice.values("b")) == ([6.6], [4.1])
    assert (drugs(practice, "a"), drugs(practice, "b")) == (["warfarin"], ["lisinopril"])


@pytest.mark.parametrize("form", ["bundle", "export"])
def test_another_person_under_the_same_id_is_left_out(practice, form):
    practice.bundle(patient(), potassium(4.1))
    stranger = patient(age=70, family="Other"), potassium(6.6, id="theirs")
    result = getattr(practice, form)(*stranger, patient("p2"))
    assert ["two different people" in each.message for each in result.problems] == [True]
    assert (practice.values(), list(practice.charts())) == ([4.1], ["p1", "p2"])


def test_a_drug_record_may_arrive_later_and_change(practice):
    practice.bundle(patient(), taking("m"))
    for name in ("warfarin", "apixaban"):
        practice.lines(medication(name, id="m"))
        assert drugs(practice) == [name]


def test_records_wait_for_their_patient(practice):
    assert practice.lines(potassium(6.6)).unmatched == 1
    assert practice.lines(patient()).unmatched == 0
    assert practice.status("crit-potassium-high") == "fired"


def diabetic(id):
    return patient(id, 60), encounter(of=id), condition("icd10:E11.9", of=id)


def test_a_bundle_without_results_is_a_patient_without_results(practice):
    practice.bundle(*diabetic("p1"))
    assert practice.status("dm-a1c-overdue") == "fired"


def test_an_export_without_results_makes_nobody_overdue_until_they_come(practice):
    practice.export(*diabetic("p1"), *diabetic("p2"))
    assert practice.status("dm-a1c-overdue") == "unknown"
    practice.export(observation("a1c", 6.5, of="p2"))
    assert practice.status("dm-a1c-overdue") == "fired"


@pytest.mark.parametrize("earlier", ["bundle", "export"])
def test_results_from_elsewhere_do_not_vouch_for_an_export(practice, earlier):
    getattr(practice, earlier)(*diabetic("p2"), observation("a1c", 6.5, of="p2"))
    practice.export(*diabetic("p1"), *diabetic("p2"))
    assert practice.status("dm-a1c-overdue") == "unknown"


def test_a_new_patient_is_covered_by_what_their_export_holds_for_others(practice):
    known = *diabetic("p2"), observation("a1c", 6.5, of="p2")
    practice.export(*known)
    practice.export(*known, *diabetic("p1"))
    assert practice.status("dm-a1c-overdue") == "fired"


@pytest.mark.parametrize(
    "part",
    [
        bundle(patient(), type="searchset"),
        bundle(patient(), patient("p2")),
        bundle(*diabetic("p1"), type="searchset", link=[{"relation": "next"}]),
    ],
)
def test_a_list_or_a_page_is_not_a_whole_record(practice, part):
    practice.lines(part)
    assert "Result" in practice.charts()["p1"].lacks


@pytest.mark.parametrize("stage", ["Reading files", "Building charts"])
def test_cancelling_leaves_nothing(practice, stage):
    def cancel(now, share):
        if now == stage and share > 0.5:
            raise Cancelled

    def row_counts():
        tables = ("packs", "ledgers", "claims", "patients", "aliases", "imports", "audit")
        return [practice.workspace.db[name].count for name in tables]

    before = row_counts()
    with pytest.raises(Cancelled):
        importing.import_paths(practice.workspace, [fhir.export(practice.folder, *PANEL)], cancel)
    assert row_counts() == before


def test_a_missing_path_is_refused(practice):
    with pytest.raises(Refused, match="Not found"):
        practice.load(practice.folder / "absent.json")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "make, field",
    [
        (fhir.prescription, "authoredOn"),
        (fhir.statement, "dateAsserted"),
        (condition, "recordedDate"),
        (fhir.allergy, "recordedDate"),
        (fhir.immunization, "recorded"),
        (fhir.order, "authoredOn"),
        (fhir.document, "date"),
    ],
)
def test_the_version_written_later_wins_in_either_order(practice, make, field, order):
    versions = [make(name, id="x", **{field: fhir.ago(n)}) for name, n in [("old", 99), ("new", 1)]]
    for version in versions[::order]:
        practice.lines(patient(), version)
    assert [fact.what.name for fact in practice.charts()["p1"].facts] == ["new"]


@pytest.mark.parametrize(
    "first, second, left",
    [
        ({"days": 1}, {"days": 1}, ["second"]),
        ({"days": 1}, {"days": 100, "status": "stopped"}, ["first"]),
        ({"days": 1, "status": "stopped"}, {"days": 1}, ["first"]),
        ({"days": 1}, {"days": 100, "status": "entered-in-error"}, []),
    ],
)
def test_dates_status_and_arrival_together(practice, first, second, left):
    practice.lines(patient(), fhir.prescription("first", id="mm", **first))
    practice.lines(fhir.prescription("second", id="mm", **second))
    assert drugs(practice) == left


def test_a_correction_may_move_a_clinical_date_back(practice):
    practice.lines(patient(), potassium(6.6, days=1))
    practice.lines(potassium(4.4, days=9))
    assert practice.values() == [4.4]
