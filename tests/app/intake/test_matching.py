"""One person, several sources: one chart, each event once, and nothing lost in a merge."""

from itertools import permutations

import pytest

from app.cards import deciding, reviewing
from app.care import noting, patients
from app.errors import Refused
from app.intake import importing, matching
from app.intake.matching import Standing
from app.pushing import settling
from app.runtime import starting, working
from engine.agents.runs import Trigger
from engine.cards.outcomes import NoAction
from engine.facts import Allergy, Prescription, Problem, Result, Vaccination
from engine.intake.records import Parcel, Removal
from store import runs
from tests.support import ccda, fhir, oru

MRN = [{"system": "http://clinic.example/mrn", "value": "4417"}]
STRANGER = oru.message(oru.pid("77^^^LAB^MR"), oru.obr(), oru.obx(6.8))


@pytest.mark.parametrize("order", [*permutations(range(3))])
def test_three_sources_make_one_chart_in_any_order(practice, order):
    def from_fhir():
        practice.bundle(
            fhir.patient(identifier=MRN),
            fhir.observation("potassium", 6.2, id="k"),
            fhir.observation("creatinine", 1.0, id="c"),
            fhir.prescription("lisinopril 10 mg oral tablet"),
            fhir.condition("icd10:I10"),
            fhir.immunization("cvx:141"),
            fhir.allergy("Penicillin"),
        )

    summary = ccda.document(
        results=[ccda.result("loinc:2823-3", 6.2, "meq/L")],
        medications=[ccda.medication("Lisinopril 10 MG Tablet")],
        problems=[ccda.problem("icd10:I10")],
        vaccines=[ccda.vaccine("cvx:88")],
        allergies=[ccda.allergy("penicillin")],
    )
    lab = oru.message(oru.obx("6.20", flag="HH"), oru.obx(88, "2160-0^Creatinine^LN", "umol/L"))
    for number in order:
        [from_fhir, lambda: practice.file(summary), lambda: practice.file(lab)][number]()
    assert practice.only.patient.id == "p1"
    assert [(each.source, each.flags) for each in practice.held(Result)] == [
        ("Observation/c", ()),
        ("Observation/k", ("HH",)),
    ]
    assert [len(practice.held(kind)) for kind in (Prescription, Problem, Vaccination, Allergy)] == [
        1
    ] * 4


def test_real_repeats_on_one_day_stay(practice):
    practice.bundle(fhir.patient(identifier=MRN), fhir.observation("potassium", 6.0))
    later = oru.message(oru.obr("A2", time="1800+0000"), oru.obx(6.0))
    practice.file(oru.message(oru.obx(6.0)) + later)
    assert practice.values() == [6.0, 6.0]
    by_day = [ccda.result("loinc:2823-3", value, "mmol/L") for value in (6.0, 6.0, 6.4)]
    practice.file(ccda.document(results=by_day))
    assert sorted(practice.values()) == [6.0, 6.0, 6.4]


@pytest.fixture
def pair(practice):
    practice.file(STRANGER)
    assert (
        practice.bundle(fhir.patient(), fhir.prescription("spironolactone")).possible_matches == 1
    )
    reviewing.review(practice.workspace)
    (match,) = matching.matches(practice.workspace)
    assert match.standing is Standing.WAITING and len(practice.charts()) == 2
    return match.pair


def test_a_merge_keeps_decisions_notes_and_the_outbox_and_can_be_undone(practice, pair):
    workspace, (_, other) = practice.workspace, pair
    noting.intolerance(workspace, other, "lisinopril")
    deciding.approve(workspace, deciding.draft(workspace, practice.assessment(other).outcome.id))
    before, queued = practice.charts(), len(settling.items(workspace))

    matching.merge(workspace, pair)
    assert practice.values() == [6.8] and reviewing.funnel(workspace).patients == 1
    assert patients.identify(workspace, other) == "p1"
    assert len(noting.listed(workspace, "p1")) == 1
    assert "crit-potassium-high" in {
        e.finding.rule for e in practice.assessment().outcome.set_aside
    }
    assert [item.patient.id for item in settling.items(workspace)] == ["p1"] * queued != []

    matching.undo(workspace, pair)
    assert practice.charts() == before
    assert (len(noting.listed(workspace, other)), noting.listed(workspace, "p1")) == (1, [])
    assert [each.standing for each in matching.matches(workspace)] == [Standing.WAITING]


def test_a_run_under_way_ends_when_its_patient_is_merged(practice, pair):
    starting.start_due(practice.workspace, Trigger.REQUEST)
    assert pair[1] in {run.patient for run in runs.running(practice.workspace.db)}
    matching.merge(practice.workspace, pair)
    working.work(practice.workspace, Trigger.REQUEST)
    assert runs.running(practice.workspace.db) == []


def test_two_who_were_kept_apart_are_not_asked_about_again(practice, pair):
    matching.separate(practice.workspace, pair)
    fuller = oru.message(oru.pid("77^^^LAB^MR", "TESTER-P1^SAM^J"), oru.obr("A2"), oru.obx(4))
    assert practice.file(fuller).possible_matches == 0
    assert len(practice.charts()) == 2


def test_a_match_by_identifier_can_be_separated(practice):
    practice.bundle(fhir.patient(identifier=MRN)), practice.file(oru.message(oru.obx(6.8)))
    (match,) = matching.matches(practice.workspace)
    kept, other = matching.compare(practice.workspace, match.pair)
    assert (kept.last_result, other.formats) == ("", ["HL7 version 2"])
    matching.separate(practice.workspace, match.pair)
    assert (practice.values(), practice.values(match.other.id)) == ([], [6.8])


def test_slips_are_refused(practice, pair):
    practice.bundle(fhir.patient("z", age=70))
    for rule, ids, why in [
        (matching.merge, ("p1", "z"), "differ in both"),
        (matching.merge, ("p1", "nobody"), "no patient record"),
        (matching.merge, ("p1", "p1"), "two different"),
        (matching.undo, pair, "nothing to undo"),
    ]:
        with pytest.raises(Refused, match=why):
            rule(practice.workspace, ids)


def test_the_ehrs_own_merge_is_followed_and_ids_that_collide_are_both_kept(practice):
    link = [{"type": "replaced-by", "other": {"reference": "Patient/new"}}]
    old = fhir.patient("a", active=False) | {"link": link}
    practice.bundle(old, fhir.observation("potassium", 4.0, days=90, of="a", id="1"))
    practice.bundle(fhir.patient("new"), fhir.observation("potassium", 6.8, of="new", id="1"))
    assert (practice.only.patient.id, practice.values("new")) == ("new", [4.0, 6.8])
    assert not isinstance(practice.assessment("new").outcome, NoAction)
    for result in practice.held(Result):
        assert (
            str(result.value)
            in patients.source_record(practice.workspace, "new", result.source).content
        )


def test_a_patient_deleted_from_the_ehr_keeps_what_files_said(practice, clock):
    practice.bundle(fhir.patient(identifier=MRN)), practice.file(oru.message(oru.obx(6.8)))
    gone = Parcel(removals=[Removal("Patient/p1", clock().timestamp())])
    importing.import_parcels(practice.workspace, "EHR", [gone])
    assert practice.only.patient.id != "p1" and len(practice.held(Result)) == 1


def test_an_identifier_cannot_pass_for_the_id_of_a_file(practice):
    odd = [{"system": "http://clinic.example/~mrn", "value": "1"}]
    practice.bundle(fhir.patient(identifier=odd), fhir.observation("potassium", 6.8))
    assert practice.values() == [6.8]
