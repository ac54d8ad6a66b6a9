"""The forms in which real EHRs send records, from the file to the verdict."""

import pytest

from app.cards import reviewing
from engine import facts
from engine.terminology import LAB
from tests.support.fhir import (
    UCUM,
    ago,
    allergy,
    appointment,
    bundle,
    coded,
    condition,
    document,
    encounter,
    immunization,
    medication,
    message,
    observation,
    order,
    patient,
    prescription,
    pressure,
    procedure,
    quantity,
    report,
    resource,
    statement,
    status,
)

HIGH_K, BLEEDING, A1C_DUE = "crit-potassium-high", "med-anticoagulant-nsaid", "dm-a1c-overdue"
LOCAL = "urn:oid:1.2.840.99"
WARFARIN, DIABETES = prescription("warfarin 5 mg tablet", 60), condition("icd10:E11.9")
OLD_A1C = observation("a1c", 7.1, days=500)


def potassium(value=6.7, **fields):
    return observation("potassium", value, **fields)


@pytest.fixture
def chart(practice):
    """Imports a patient of 62 who was seen last month, listed after their records."""

    def imported(*resources, **details):
        result = practice.bundle(encounter(), *resources, patient(**{"age": 62} | details))
        assert result.complete, result.problems
        return practice

    return imported


def latest(practice, key):
    return practice.assessment().snapshot.latest(LAB[key])


CRITICAL_FORMS = {
    "LOINC last": potassium(code=coded(f"{LOCAL}:77", f"{LOCAL}.1:2951-2", "loinc:2823-3")),
    "padded code": potassium(code=coded("loinc: 2823-3\0")),
    "whole blood": potassium(code=coded("loinc:6298-4")),
    "LOINC by OID": potassium(code=coded("urn:oid:2.16.840.1.113883.6.1:2823-3")),
    "LOINC over https": potassium(code=coded("https://loinc.org/:2823-3")),
    "local number called LOINC": potassium(code=coded("loinc:40112", text="POTASSIUM")),
    "text only": potassium(code=coded(text="Potassium, Serum")),
    "display only": potassium(code={"coding": [{"display": "K"}]}),
    "unit without code": potassium(valueQuantity={"value": 6.7, "unit": "mEq/L"}),
    "code without unit": potassium(valueQuantity={"value": 6.7, "system": UCUM, "code": "meq/L"}),
    "quoted number": potassium("6.7"),
    "text": potassium(None, valueString="6.7"),
    "text with unit and flag": potassium(None, valueString=" 6.7 mmol/L (HH)"),
    "decimal comma": potassium(None, valueString="6,7"),
    "whole number": potassium(None, valueInteger=7),
    "above the scale": potassium(valueQuantity=quantity(9, "mmol/L", comparator=">")),
    "long id": potassium(id="e" * 130),
    "no id": potassium(id=None),
    "no status": potassium(status=None),
    "preliminary": potassium(status="preliminary"),
    "corrected": potassium(status="corrected"),
    "period": potassium(effectiveDateTime=None, effectivePeriod={"start": ago(1)}),
    "issued alone": potassium(effectiveDateTime=None, issued=f"{ago(1)}T08:00:00.123+05:30"),
    "no zone": potassium(effectiveDateTime=f"{ago(1)}T08:00:00"),
    "absolute reference": potassium(subject={"reference": "https://ehr.test/r4/Patient/p1"}),
    "versioned reference": potassium(subject={"reference": "Patient/p1/_history/3"}),
    "uuid reference": potassium(subject={"reference": "urn:uuid:p1"}),
    "conditional reference": potassium(subject={"reference": "Patient?identifier=urn:mrn|77"}),
    "logical reference": potassium(subject={"identifier": {"system": "urn:mrn", "value": "77"}}),
    "nulls": potassium() | {"note": None, "issued": None, "interpretation": [None]},
    "type last": dict(reversed(potassium().items())),
    "component": observation("Chemistry", component=[potassium(resourceType=None)]),
    "inside a report": report("Chemistry", contained=[potassium()]),
}


@pytest.mark.parametrize("result", CRITICAL_FORMS.values(), ids=CRITICAL_FORMS)
def test_a_critical_result_is_found_in_any_form(chart, result):
    practice = chart(result, identifier=[{"system": "urn:mrn", "value": "77"}])
    assert practice.status(HIGH_K) == "fired"
    assert practice.assessment().outcome.tier.name == "CRITICAL"


HARMLESS_FORMS = {
    "same code in another system": [potassium(code=coded(f"{LOCAL}:2823-3", text="Wound width"))],
    "urine by code": [potassium(code=coded("loinc:2828-2", text="Potassium"))],
    "urine by specimen": [potassium(code=coded(text="Potassium"), specimen={"display": "Urine"})],
    "voided": [potassium(status="entered-in-error")],
    "voided in words": [potassium(status="Entered in Error")],
    "cancelled": [potassium(status="cancelled")],
    "in a voided report": [report("Panel", status="entered-in-error", contained=[potassium()])],
    "normal since": [potassium(days=4), potassium(4.4)],
    "normal since, by zone": [
        potassium(effectiveDateTime=f"{ago(2)}T15:00:00+02:00"),
        potassium(4.4, effectiveDateTime=f"{ago(2)}T09:00:00-05:00"),
    ],
    "corrected to normal": [potassium(), potassium(4.4, status="corrected")],
}


@pytest.mark.parametrize("results", HARMLESS_FORMS.values(), ids=HARMLESS_FORMS)
def test_what_only_looks_critical_is_not(chart, results):
    assert chart(*results).status(HIGH_K) in ("clear", "excluded")


def test_a_value_dated_after_the_review_is_ignored_only_when_that_is_pinned(chart, workspace):
    imported = chart(potassium(4.4, days=20), potassium(days=-10))
    assert imported.status(HIGH_K) == "unknown"
    assert imported.assessment().outcome.findings[0].rule == HIGH_K
    reviewing.review(workspace, workspace.as_of.day)
    assert imported.status(HIGH_K) == "clear"
    assert all(each.rule != HIGH_K for each in imported.assessment().outcome.findings)


def test_a_bundles_own_addresses_need_not_match_its_ids(practice):
    result = potassium(subject={"reference": "urn:uuid:0a-1b"})
    practice.bundle(result, {"fullUrl": "urn:uuid:0a-1b", "resource": patient()})
    assert practice.status(HIGH_K) == "fired"


def test_long_ids_that_differ_only_at_the_end_are_two_records(chart):
    both = potassium(4.1, days=9, id="x" * 129 + "a"), potassium(id="x" * 129 + "b")
    assert chart(*both).values() == [4.1, 6.7]


@pytest.mark.parametrize(
    ("key", "result", "expected"),
    [
        ("creatinine", observation("loinc:14682-9", 88.4, "umol/L"), 1),
        ("creatinine", observation("loinc:38483-4", 177, "µmol/l"), 2),
        ("glucose", observation("glucose", 2.5, "mmol/L"), 45),
        ("hemoglobin", observation("hemoglobin", 64, "g/L"), 6.4),
        ("hemoglobin", observation("hemoglobin", valueString="6.4 g/dL"), 6.4),
        ("platelets", observation("platelets", valueString="18,000 /uL"), 18),
        ("a1c", observation("HGBA1C", valueQuantity={"value": 8.2, "unit": "%"}), 8.2),
        ("a1c", observation("loinc:59261-8", 53, "mmol/mol"), 7),
        ("weight", observation("weight", 81500, "g"), 81.5),
        ("weight", observation("weight", 200, "[lb_av]"), 90.7),
        ("phq9_self_harm", observation("phq9_self_harm", valueInteger=0), 0),
        ("phq9_self_harm", observation("phq9_self_harm", valueString=0), 0),
    ],
)
def test_values_arrive_in_one_unit(chart, key, result, expected):
    assert latest(chart(result), key).value == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("rule", "results"),
    [
        (
            "crit-aki-severe",
            [observation("creatinine", 1, days=90), observation("creatinine", 88, None)],
        ),
        ("crit-hemoglobin", [observation("hemoglobin", 9, None)]),
        (HIGH_K, [potassium(None, valueString="hemolyzed")]),
        (HIGH_K, [potassium(67)]),
        (HIGH_K, [potassium(4.1, unit="furlongs")]),
        (HIGH_K, [potassium(4.1, effectiveDateTime=None)]),
        (HIGH_K, [potassium(None, dataAbsentReason=coded(text="Masked"))]),
    ],
)
def test_a_result_that_cannot_be_trusted_is_unknown(chart, rule, results):
    assert chart(*results).status(rule) == "unknown"


def test_an_impossible_a1c_is_not_overtreatment(chart):
    treated = DIABETES, prescription("glipizide 10 mg tablet"), observation("a1c", 8.9, days=150)
    rule = "dm-overtreatment-older"
    assert chart(*treated, observation("a1c", 2.4), age=80).status(rule) != "fired"
    assert chart(observation("a1c", 5.9, days=0), age=80).status(rule) == "fired"


@pytest.mark.parametrize("below", ["<", "≤"])
def test_a_comparator_is_not_the_number_beside_it(chart, below):
    low = quantity(30 if below == "<" else 29, "mg/g", comparator=below)
    practice = chart(
        DIABETES,
        *(observation("uacr", valueQuantity=low, days=days) for days in (20, 200)),
        observation("egfr", valueString=">60 mL/min/1.73m2", days=20),
    )
    for rule in ("kid-ckd-undiagnosed", "kid-rasi-missing", "dm-kidney-screen"):
        assert practice.status(rule) != "fired"
    assert latest(practice, "uacr").below(30)


@pytest.mark.parametrize(
    "results",
    [
        [pressure(196, 104)],
        [pressure(196, 104, panel="loinc:55284-4", unit=None)],
        [observation("systolic", 196), observation("diastolic", 104)],
        [observation("BP Systolic", 196), observation("BP Diastolic", 104)],
        [observation("Blood pressure", valueString="196/104 mmHg")],
    ],
)
def test_blood_pressure_in_any_form(chart, results):
    practice = chart(*results)
    assert practice.status("cv-bp-severe") == "fired"
    assert latest(practice, "diastolic").value == 104


@pytest.mark.parametrize("said", [status("HH"), coded(text="Critical High"), status("panic")])
def test_the_laboratorys_own_flag_and_range_are_kept(chart, said):
    result = potassium(5.9, interpretation=[said], referenceRange=[{"text": "3.4 - 5.0"}])
    reading = latest(chart(result), "potassium")
    assert (reading.critical_flag, reading.lab_range) == ("HH", (3.4, 5))


def holding(drug):
    inside = [medication(drug, id="m")]
    return prescription(None, medicationReference={"reference": "#m"}, contained=inside)


def by_reference(id, **link):
    return prescription(None, medicationReference={"reference": f"Medication/{id}"} | link)


MANY_CODES = coded(*(f"rxnorm:{9_900_000 + n}" for n in range(11)), "rxnorm:198014")
TAKEN_FORMS = {
    "brands": [prescription("XARELTO 20 MG TAB"), prescription("Advil 200mg")],
    "one local id": [holding("apixaban 5 mg"), holding("meloxicam 15 mg")],
    "named on the reference": [WARFARIN, by_reference("gone", display="ibuprofen 600 mg")],
    "codes and no displays": [WARFARIN, by_reference("m"), medication(MANY_CODES, id="m")],
    "statement": [WARFARIN, statement("naproxen 500 mg")],
    "no status": [WARFARIN, prescription("naproxen 500 mg", status=None)],
    "active for decades": [prescription("warfarin 5 mg", 20_000), prescription("naproxen 500 mg")],
}
ABSENT = coded("http://terminology.hl7.org/CodeSystem/data-absent-reason:unknown")
NOT_TAKEN_FORMS = {
    "stopped": prescription("naproxen 500 mg", 700, status="stopped"),
    "completed": prescription("naproxen 500 mg", 700, status="completed"),
    "voided": prescription(ABSENT, status="entered-in-error"),
    "forbidden": prescription("naproxen 500 mg", doNotPerform=True),
    "not taken": statement("naproxen 500 mg", status="not-taken"),
    "gel": prescription("diclofenac 1 % topical gel"),
    "eye drops": prescription("ketorolac", dosageInstruction=[{"route": coded(text="Ophthalmic")}]),
    "expired": prescription(
        "naproxen 500 mg", 900, dispenseRequest={"validityPeriod": {"end": ago(880)}}
    ),
    "course over": prescription(
        "naproxen 500 mg",
        200,
        dosageInstruction=[{"timing": {"repeat": {"boundsDuration": quantity(10, "d")}}}],
    ),
}


@pytest.mark.parametrize("drugs", TAKEN_FORMS.values(), ids=TAKEN_FORMS)
def test_a_drug_is_found_in_any_form(chart, drugs):
    assert chart(*drugs).status(BLEEDING) == "fired"


@pytest.mark.parametrize("drug", NOT_TAKEN_FORMS.values(), ids=NOT_TAKEN_FORMS)
def test_a_drug_that_is_not_being_taken_does_not_count(chart, drug):
    assert chart(WARFARIN, drug).status(BLEEDING) == "clear"


@pytest.mark.parametrize("drug", [prescription("ndc:99999-000-01"), by_reference("gone")])
def test_a_drug_that_cannot_be_named_is_unknown(chart, drug):
    assert chart(WARFARIN, drug).status(BLEEDING) == "unknown"


@pytest.mark.parametrize(
    ("diagnosis", "counts"),
    [
        (condition("snomed:44054006", clinical=None, verification=None), True),
        (condition("icd10:E11.42"), True),
        (condition("icd10:E119"), True),
        (condition("snomed:368581000119106"), True),
        (condition("icd9:250.00"), True),
        (condition(coded(f"{LOCAL}:DM2", text="Type 2 diabetes mellitus")), True),
        (condition("icd10:E11.9", onsetDateTime="2020"), True),
        (condition("icd10:E11.9", onsetDateTime="2020-06"), True),
        (condition("icd10:E11.9", onsetDateTime=None), True),
        (condition("icd10:E11.9", clinical=None, verification="entered-in-error"), False),
        (condition("icd10:E11.9", verificationStatus=coded(text="Entered in error")), False),
        (condition("icd10:E11.9", verification="refuted"), False),
        (condition("icd10:E11.9", clinical="resolved"), False),
        (condition(f"{LOCAL}:E11.9"), False),
    ],
)
def test_diagnoses(chart, diagnosis, counts):
    results = [OLD_A1C] if counts else []
    assert (chart(diagnosis, *results).status(A1C_DUE) == "fired") == counts


@pytest.mark.parametrize("died", ["1899-12-30", "0001-01-01T00:00:00Z", "1950-01-01", "9999-12-31"])
def test_a_placeholder_death_is_no_death(chart, died):
    assert chart(potassium(), deceasedDateTime=died).status(HIGH_K) == "fired"


@pytest.mark.parametrize("death", [{"deceasedDateTime": ago(3)}, {"deceasedBoolean": True}])
def test_the_dead_need_nothing_even_with_visits_since(chart, death):
    practice = chart(DIABETES, potassium(days=5), encounter(1), **death)
    for rule in (HIGH_K, A1C_DUE, "prev-colorectal"):
        assert practice.status(rule) == "excluded"


@pytest.mark.parametrize(("age", "due"), [(30, False), (62, True)])
def test_screening_goes_by_age(chart, age, due):
    assert (chart(age=age).status("prev-colorectal") == "fired") == due


OTHER_TYPES = {
    facts.Allergy: allergy("Penicillin"),
    facts.Vaccination: immunization("cvx:140"),
    facts.Procedure: procedure("Colonoscopy"),
    facts.Report: report("Mammogram"),
    facts.Order: order("Lipid panel"),
    facts.Message: message("May I have a refill?"),
    facts.Appointment: appointment(),
    facts.Document: document("Discharge summary"),
}


@pytest.mark.parametrize("kind", OTHER_TYPES)
def test_each_other_type_is_read_until_it_is_voided(chart, kind):
    record = OTHER_TYPES[kind]
    (fact,) = chart(record).facts(kind)
    assert fact.source == f"{record['resourceType']}/{record['id']}"
    void = {"status": "entered-in-error", "verificationStatus": status("entered-in-error")}
    assert chart(record | void).facts(kind) == []


def outcome(code, severity="warning"):
    issue = {"severity": severity, "code": code, "details": {"text": "Not everything is shown"}}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


@pytest.mark.parametrize(
    ("said", "damaged"),
    [
        (outcome("processing"), ()),
        (outcome("suppressed"), ("Result",)),
        (outcome("x", "error"), ("Result",)),
    ],
)
def test_a_search_can_say_that_it_withheld_data(chart, said, damaged):
    practice = chart()
    result = practice.lines(bundle(potassium(4.2), said, type="searchset"))
    assert (result.complete, practice.values()) == (not damaged, [4.2])
    assert practice.charts()["p1"].damaged == damaged


@pytest.mark.parametrize(("state", "limits"), [("active", [("a1c", None, 8)]), ("cancelled", [])])
def test_a_goal_in_force_is_a_personal_target(chart, state, limits):
    target = {"measure": coded("loinc:4548-4"), "detailQuantity": quantity(8, "%", comparator="<")}
    goals = chart(resource("Goal", lifecycleStatus=state, target=[target])).facts(facts.Goal)
    assert [(goal.analyte, goal.low, goal.high) for goal in goals] == limits


def test_a_panel_tells_its_parts_where_and_on_what_they_were_measured(chart):
    code = coded("loinc:85354-9", text="Home blood pressure")
    parts = chart(pressure(120, 70) | {"code": code, "device": {"display": "Cuff"}}).facts(
        facts.Result
    )
    assert [(part.note, part.device) for part in parts] == [("Home", "Cuff")] * 2


def test_a_visit_is_also_named_by_its_service(chart):
    visits = chart(encounter(2, serviceType=coded(text="Nephrology"))).facts(facts.Visit)
    assert "Nephrology" in visits[-1].what.names
