import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from datetime import date, datetime, timedelta

import pytest
from fhir.resources.R4B import get_fhir_model_class
from hypothesis import given, settings
from hypothesis import strategies as st

from app.synthetic import STORIES, free_slots, generate

KINDS = {
    *("Patient", "Encounter", "Condition", "Observation", "DiagnosticReport", "Medication"),
    *("MedicationRequest", "MedicationStatement", "AllergyIntolerance", "Immunization"),
    *("Procedure", "ServiceRequest", "Communication", "Appointment", "DocumentReference"),
    *("MedicationDispense", "RelatedPerson", "Consent", "Schedule", "Slot"),
}
DATE = re.compile(r'"(\d{4}-\d\d-\d\d)(T[^"]*)?"')


def test_another_process_gives_the_same_practice(today):
    program = (
        "import datetime, json; from app.synthetic import generate;"
        f"print(json.dumps(list(generate(60, 4, {today!r}))))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123", "TZ": "Asia/Tokyo"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert json.loads(printed) == list(generate(60, 4, today))


@pytest.mark.parametrize("size", [0, 1, 5, len(STORIES), 200])
def test_a_small_panel_is_the_start_of_a_large_one(size, panel, today):
    assert list(generate(size, 1, today)) == [r for record in panel[:size] for r in record]


def test_the_seed_changes_everyone_but_the_stories(today):
    one, other = (
        [r for r in generate(40, seed, today) if r["resourceType"] == "Patient"] for seed in (1, 2)
    )
    same = [a["id"] for a, b in zip(one, other, strict=True) if a == b]
    assert same == [story.patient_id for story in STORIES]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(), st.dates(date(2024, 1, 1), date(2040, 1, 1)))
def test_only_appointments_reach_today_and_nothing_precedes_birth(seed, today):
    born = None
    for resource in generate(80, seed, today):
        born = resource.get("birthDate", born)
        for day, clock in DATE.findall(json.dumps(resource)):
            assert born <= day
            assert day < today.isoformat() or resource["resourceType"] == "Appointment"
            assert not clock or datetime.fromisoformat(day + clock).tzinfo


def test_ids_are_unique_and_references_stay_inside_the_chart(panel, resources):
    assert len({resource["id"] for resource in resources}) == len(resources)
    for record in panel:
        own = {f"{resource['resourceType']}/{resource['id']}" for resource in record}
        assert set(re.findall(r'"reference": "([^"]*)"', json.dumps(record))) <= own


def test_every_shape_of_resource_is_valid_fhir(resources, today):
    resources = [*resources, *free_slots(today)]
    shapes = {(r["resourceType"], *r, r.get("code", {}).get("text")): r for r in resources}
    assert {resource["resourceType"] for resource in shapes.values()} == KINDS
    for resource in shapes.values():
        get_fhir_model_class(resource["resourceType"]).model_validate(resource)


def test_nobody_could_be_taken_for_a_real_patient(panel, resources):
    assert {r["meta"]["tag"][0]["code"] for r in resources} == {"synthetic"}
    for record in panel:
        assert record.patient["identifier"][0]["value"].startswith("DEMO-")
        assert re.fullmatch(r"\d{3}-555-01\d\d", record.patient["telecom"][0]["value"])


def test_names_are_varied(panel):
    names = [record.patient["name"][0] for record in panel]
    written = {f"{name['given'][0]} {name['family']}" for name in names}
    assert len(written) > 0.9 * len(panel)
    assert not re.search(r"\d", "".join(written))


def test_today_is_fully_booked_and_no_slot_is_given_twice(resources, today):
    starts = Counter(
        (r["start"], r["participant"][1]["actor"]["display"])
        for r in resources
        if r["resourceType"] == "Appointment"
    )
    free = {(r["start"], r["schedule"]["display"]) for r in free_slots(today) if "start" in r}
    assert free
    assert free.isdisjoint(starts)
    days = Counter(date.fromisoformat(start[:10]) for start, _ in starts)
    assert set(starts.values()) == {1}
    assert days[today] == 16 + 16 + 4
    assert min(days) == today
    assert max(days) > today + timedelta(14)


def test_those_who_left_have_no_bookings_and_the_dead_no_later_records(panel):
    dead = [record for record in panel if "deceasedDateTime" in record.patient]
    moved = [record for record in panel if not record.patient["active"]]
    in_hospice = [record for record in panel if record.has("Z51.5")]
    for group in (dead, moved, in_hospice):
        assert 1 <= len(group) <= 25
        assert not any(record.of("Appointment") for record in group)
    for record in dead:
        last = max(day for day, _ in DATE.findall(json.dumps(record)))
        assert last == record.patient["deceasedDateTime"]


def test_the_panel_stays_small(resources):
    assert len(resources) < 50_000


@pytest.mark.slow
def test_the_default_panel_is_quick_to_make(today):
    began = time.process_time()
    assert sum(1 for _ in generate(1200, 1, today))
    assert time.process_time() - began < 0.8
