"""What cannot be read is named, costs only itself, and is never taken for normal."""

import gzip
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.cards import queue, reviewing
from app.intake import importing
from sync import limits
from tests.support import fhir
from tests.support.fhir import bundle, condition, encounter, observation, patient, write

A1C = observation("a1c", 6.5, id="a1c")
LINE = json.dumps(A1C)
OTHERS = observation("weight", 70, of="p2")
PEOPLE = [
    record
    for id in ("p1", "p2")
    for record in (patient(id, 60), encounter(of=id), condition("icd10:E11.9", of=id))
]


def overdue(practice):
    return [practice.status("dm-a1c-overdue", id) for id in ("p1", "p2")]


def export_with(practice, *lines):
    folder = fhir.export(practice.new_folder(), *PEOPLE)
    write(folder / "Observation.ndjson", OTHERS, "", *lines)
    return practice.load(folder)


BAD_LINES = {
    "cut short": (LINE[:-20], "fired"),
    "wrong shape": (A1C | {"valueQuantity": [1]}, "fired"),
    "bad date": (A1C | {"effectiveDateTime": "11/30/2026"}, "fired"),
    "bad comparator": (A1C | {"valueQuantity": {"value": 6, "comparator": "~"}}, "fired"),
    "no type": (LINE.replace("resourceType", "type"), "fired"),
    "cut before the patient": (LINE[:40], "unknown"),
    "only the end": (LINE[-60:], "unknown"),
    "no patient": (A1C | {"subject": {"display": "Sam"}}, "unknown"),
    "run together": (LINE[:45] + json.dumps(OTHERS), "unknown"),
}


@pytest.mark.parametrize(("line", "for_others"), BAD_LINES.values(), ids=BAD_LINES)
def test_a_bad_line_is_named_and_doubted_until_a_good_export(practice, line, for_others):
    (problem,) = export_with(practice, line, observation("weight", 71, of="p2", days=0)).problems
    assert "Observation.ndjson, line 3: " in str(problem)
    assert practice.values("p2") == [70, 71]
    assert overdue(practice) == ["unknown", for_others]
    assert export_with(practice, A1C).complete
    assert overdue(practice) == ["clear", "fired"]
    assert queue.status(practice.workspace).problems == []


@pytest.mark.parametrize("line", [line for line, _ in BAD_LINES.values()], ids=BAD_LINES)
def test_a_well_patient_with_a_bad_line_no_longer_seems_well(practice, line):
    well = patient(age=10), encounter()
    practice.bundle(*well)
    assert practice.seems_well()
    practice.lines(line, observation("weight", 30))
    assert not practice.seems_well()
    practice.bundle(*well)
    assert practice.seems_well()


def test_a_bad_first_line_is_not_overlooked(practice):
    result = practice.lines('{"id": "1"}', *PEOPLE, OTHERS)
    assert [problem.line for problem in result.problems] == [1]
    assert overdue(practice) == ["unknown", "unknown"]


def test_only_the_right_file_or_record_repairs_a_loss(practice):
    export_with(practice, LINE[:-20])
    practice.lines(OTHERS, name="Observation.ndjson")
    assert overdue(practice)[0] == "unknown"
    practice.lines(A1C, name="mended.ndjson")
    assert overdue(practice)[0] == "clear"


def test_a_person_may_dismiss_a_loss(practice):
    export_with(practice, LINE[:40])
    assert importing.dismiss_problems(practice.workspace) == 1
    assert overdue(practice) == ["fired", "fired"]


@pytest.mark.parametrize(
    "entry",
    [
        A1C | {"subject": "Patient/p1"},
        A1C | {"subject": None},
        A1C | {"code": 7},
        {"resource": {"id": "no type"}},
    ],
)
def test_a_bad_entry_is_its_bundles_patients_loss(practice, entry):
    text = json.dumps(bundle(*PEOPLE[:3], entry, observation("potassium", 6.8)), indent=1)
    practice.bundle(*PEOPLE[3:])
    (problem,) = practice.lines(text, name="sam.json").problems
    assert problem.line > 20 and '"resource"' in text.splitlines()[problem.line - 1]
    assert overdue(practice) == ["unknown", "fired"]
    assert practice.status("crit-potassium-high") == "fired"


def test_a_bundle_that_is_cut_short_puts_only_its_patient_in_doubt(practice):
    practice.bundle(*PEOPLE[:3])
    practice.bundle(*PEOPLE[3:])
    assert not practice.lines(json.dumps(bundle(*PEOPLE[:3], A1C))[:-30], name="x.json").complete
    assert overdue(practice) == ["unknown", "fired"]


def test_a_death_date_that_cannot_be_read_hides_nothing(practice):
    result = practice.bundle(patient(deceasedDateTime="0000-00-00"), observation("potassium", 6.8))
    assert not result.complete
    assert practice.status("crit-potassium-high") == "fired"


def test_a_download_that_stopped_keeps_what_came(practice):
    folder = fhir.export(practice.new_folder(), *PEOPLE)
    lines = "".join(f"{json.dumps(OTHERS | {'id': n})}\n" for n in range(50))
    (folder / "Observation.ndjson.gz").write_bytes(gzip.compress(lines.encode())[:-12])
    (folder / "rest.zip").write_bytes(b"PK\3\4")
    assert len(practice.load(folder).problems) == 2
    assert len(practice.values("p2")) > 30
    assert overdue(practice) == ["unknown", "unknown"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("README.txt", b"Exported on Monday"),
        ("log.ndjson", b'{"event": "start"}\n' * 2000),
        ("settings.json", b'{\n"a": [1]\n}'),
        ("numbers.json", b"[1, 2]"),
        ("scan.pdf", b"%PDF-1.4\n\xff\xfe"),
        ("notes.rtf", b"{\\rtf1 hello}"),
        ("Observation.ndjson", b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_fhir_is_skipped_with_a_note(practice, name, content):
    folder = fhir.export(practice.new_folder(), patient())
    (folder / name).write_bytes(content)
    result = practice.load(folder)
    assert (result.complete, result.patients) == (True, 1)
    assert [name in note for note in result.notes] == [True]


def nested(depth):
    return bundle(nested(depth - 1)) if depth else patient()


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (json.dumps(patient()).encode("utf-16"), "UTF-16"),
        (json.dumps(patient(family="Muñoz"), ensure_ascii=False).encode("latin-1"), "UTF-8"),
        (json.dumps(nested(9)).encode(), "nested too deeply"),
        (b'{"resourceType": "Patient", "x": ' + b"[" * 50_000, "nested too deeply"),
        (b'{"resourceType": "Claim", "id": "\n', "JSON"),
        (b"{oops\n" * 50_000, "More than 1,000"),
        (b"\n" * 200_000, "blank lines"),
        (b"{" + b" " * 200_000, "at most"),
        (b"{\n" + b" " * 200_000, "at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused_says_why(practice, monkeypatch, tmp_path, content, why):
    monkeypatch.setattr(limits, "FHIR_DOCUMENT", 100_000)
    (tmp_path / "x.ndjson.gz").write_bytes(gzip.compress(content))
    problems = practice.load(tmp_path / "x.ndjson.gz").problems
    assert why in problems[-1].message
    assert len(problems) <= limits.FAULTS + 2


DOSING = {
    "text": "1 tablet twice daily",
    "timing": {
        "repeat": {
            "frequency": 2,
            "period": 1,
            "periodUnit": "d",
            "boundsDuration": fhir.quantity(9, "d"),
        }
    },
    "doseAndRate": [{"doseQuantity": fhir.quantity(5, "mg")}],
}
SUPPLY = {
    "numberOfRepeatsAllowed": 1,
    "quantity": {"value": 30},
    "expectedSupplyDuration": fhir.quantity(30, "d"),
    "validityPeriod": {"end": fhir.ago(-30)},
}
RANGE = {"low": fhir.quantity(3.5), "high": fhir.quantity(5)}
SOUND = bundle(
    {
        "fullUrl": "urn:uuid:1",
        "resource": patient(age=70, identifier=[{"system": "mrn", "value": "1"}]),
    },
    encounter(),
    condition("icd10:E11.9", abatementDateTime=fhir.ago(-9)),
    observation(
        "potassium", 6.8, referenceRange=[RANGE], meta=fhir.updated(1) | {"versionId": "1"}
    ),
    observation("creatinine", valueString="2.1 mg/dL"),
    fhir.pressure(190, 110),
    fhir.report("Panel", contained=[observation("sodium", 120)]),
    fhir.prescription("warfarin 5 mg", dosageInstruction=[DOSING], dispenseRequest=SUPPLY),
    fhir.statement(None, medicationReference={"reference": "Medication/m"}),
    fhir.medication("naproxen", id="m"),
    fhir.allergy("Penicillin"),
    fhir.immunization("cvx:140"),
    fhir.procedure("Colonoscopy"),
    fhir.order("Lipid panel"),
    fhir.message("Dizzy"),
    fhir.appointment(),
    fhir.document("Note"),
    timestamp="2026-12-01T00:00:00Z",
)
ODD_VALUES = [
    *(None, True, 0, -1, 1e308, -1e308, 1e-320, 2**63, 10**400, float("nan"), [], {}, [[]], [{}]),
    *(
        "",
        " ",
        "\0",
        "a\0b",
        "\ud800",
        "nan",
        "inf",
        "1e999",
        "9" * 5000,
        "#",
        "/",
        "?",
        "²",
        "٢٠٢٠",
    ),
    *("0000", "0001-01-01", "1900-01-02", "2899-12-31", "9999-12-31T23:59:59-14:00", "2026-02-30"),
    *("Patient", "Bundle", "Patient/", "Patient/\0", "urn:uuid:", "Patient?identifier="),
]


def places(value, path=()):
    inside = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for key, item in inside:
        yield (*path, key)
        yield from places(item, (*path, key))


PLACES = list(places(SOUND))


def altered(id, place, value):
    whole = holder = json.loads(json.dumps(SOUND).replace("p1", id))
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    return whole


def survive(practice, changes):
    documents = [altered(f"fuzz{n}", *change) for n, change in enumerate(changes)]
    result = practice.lines(bundle(patient("sound")), *documents)
    assert "sound" in practice.charts()
    assert reviewing.review(practice.workspace).patients >= result.patients


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.sampled_from(PLACES), st.sampled_from(ODD_VALUES) | st.text() | st.floats()),
        min_size=15,
        max_size=15,
    )
)
def test_no_malformed_field_stops_an_import_or_a_review(practice, changes):
    survive(practice, changes)


@pytest.mark.slow
@pytest.mark.parametrize("value", ODD_VALUES, ids=lambda value: ascii(value)[:20])
def test_every_field_survives_every_odd_value(practice, value):
    survive(practice, [(place, value) for place in PLACES])
