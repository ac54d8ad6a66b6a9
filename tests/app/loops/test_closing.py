"""What closes a loop, what does not, and what opens it again."""

from datetime import timedelta

import pytest

from app import deciding, noting, replaying
from app.errors import Refused
from app.loops import following, overview, working
from engine.agents.switches import Scope
from engine.loops.acts import Did
from engine.loops.dossier import Shows
from engine.steps import order
from engine.terminology import LAB
from store import loops
from sync.fhir.systems import ACTION_SYSTEM
from tests import fhir
from tests.fhir import TODAY, coded, observation
from tests.loops import A1C, NEPHROLOGY, STATIN, dispense

A1C_CODE = f"loinc:{LAB.a1c.loinc[0]}"
CONSULT = coded("loinc:11488-4", text="Nephrology consult note")


def ours(office, id):
    return [{"system": ACTION_SYSTEM, "value": working.find(office.workspace, id).loop.action}]


@pytest.mark.parametrize(
    ("step", "record", "state"),
    [
        (A1C, observation("a1c", 6.1, days=-1), "closed"),
        (A1C, observation("a1c", 6.1, days=-1, status="preliminary"), "waiting"),
        (A1C, observation("a1c", None, days=-1), "waiting"),
        (A1C, observation("a1c", 6.1, days=2), "waiting"),
        (A1C, observation("a1c", 6.1, days=-9), "waiting"),
        (A1C, observation("ldl", 90, days=-1), "waiting"),
        (A1C, fhir.order(A1C_CODE, days=-1, status="completed"), "waiting"),
        (A1C, fhir.document("A1c drawn, normal", days=-1), "waiting"),
        (NEPHROLOGY, fhir.encounter(-1, serviceType=coded(text="Nephrology")), "closed"),
        (NEPHROLOGY, fhir.encounter(-1), "to do"),
        (NEPHROLOGY, fhir.document(CONSULT, days=-1), "to do"),
        (NEPHROLOGY, fhir.appointment(9, description="Nephrology"), "booked"),
        (NEPHROLOGY, fhir.appointment(9, description="Checkup"), "to do"),
        (STATIN, dispense("atorvastatin 40 mg", -1), "closed"),
        (STATIN, dispense("atorvastatin 40 mg", -1, "in-progress"), "waiting"),
        (STATIN, dispense("atorvastatin 40 mg", 30), "waiting"),
        (STATIN, dispense("lisinopril 10 mg", -1), "waiting"),
        (STATIN, fhir.prescription("atorvastatin 40 mg", -1), "waiting"),
    ],
)
def test_only_the_thing_itself_closes_a_loop(office, step, record, state):
    id = office.approve(step)
    office.wait(2)
    office.learn(record)
    assert office.state(id) == state


def test_the_result_that_led_to_the_order_does_not_answer_it(office):
    this_morning = observation("sodium", 128, effectiveDateTime=TODAY.isoformat())
    office.admit(this_morning)
    id = office.approve()
    office.learn(this_morning | {"id": "sent-again"})
    assert office.standing(id).says == "No result yet"


def test_a_panel_needs_the_value_that_it_was_ordered_for(office):
    office.admit(observation("sodium", 128))
    id = office.approve()
    office.wait(1)
    office.learn(observation("glucose", 99, days=-1), observation("potassium", 4, days=-1))
    assert office.standing(id).says == "No result yet"
    office.learn(observation("sodium", 137, days=-1))
    assert office.state(id) == "closed"


def test_a_recheck_is_not_answered_too_early(office):
    id = office.approve(order(LAB.a1c, after_days=90))
    office.wait(80)
    office.learn(observation("a1c", 8, days=-10))
    assert office.state(id) == "waiting"
    office.learn(observation("a1c", 7, days=-80))
    assert office.state(id) == "closed"


def test_a_voided_result_reopens_its_loop(office):
    id, result = office.approve(A1C), observation("a1c", 6.1, days=-1)
    office.wait(1)
    office.learn(result)
    office.wait(30)
    office.learn(result | {"status": "entered-in-error"})
    told = [each.title for each in overview.opened(office.workspace, id).history]
    assert (office.state(id), told[1:]) == ("to do", ["Closed", "Reopened"])


def test_a_result_entered_by_hand_closes_it_until_it_is_withdrawn(office):
    id = office.approve(A1C)
    office.wait(1)
    noting.done_elsewhere(office.workspace, "p1", "a1c", fhir.ago(-1), "6.4")
    office.wait(0)
    assert office.state(id) == "closed"
    noting.withdraw(office.workspace, "p1", 1)
    office.wait(0)
    assert office.state(id) == "waiting"


def test_an_order_completed_with_no_result_is_a_question_until_answered(office):
    id = office.approve(A1C)
    office.learn(fhir.order(A1C_CODE, days=0, status="completed", identifier=ours(office, id)))
    (row,) = overview.of_patient(office.workspace, "p1")
    assert "no result has come. Is it still wanted?" in overview.in_a_line(row)
    assert office.record(id, Did.CARRY_ON).state == "waiting"


def test_nobody_is_chased_in_hospital_and_discharge_is_a_question(office):
    id = office.approve(A1C)
    office.wait(10)
    stay = fhir.encounter(-9, "IMP")
    office.learn(stay | {"status": "in-progress", "period": {"start": fhir.ago(-9)}})
    assert office.standing(id).waiting_on == "the hospital"
    office.learn(stay)
    assert office.standing(id).question.startswith("Admitted on 10 Dec 2026, and discharged")


def test_results_that_cannot_be_read_are_not_called_missing(office):
    id = office.approve(A1C)
    office.practice.lines(observation("a1c", 6, effectiveDateTime="yesterday"))
    office.wait(20)
    assert "may have been done" in office.standing(id).says


def test_a_held_drug_comes_back_on_its_day_and_only_a_clinician_settles_it(office):
    office.admit(fhir.prescription("spironolactone 25 mg"), observation("potassium", 6.2))
    office.approve()
    id = office.named("Spironolactone on hold")
    assert office.standing(id).until == TODAY + timedelta(3)
    office.wait(1)
    office.learn(
        fhir.prescription("spironolactone 25 mg", -1), observation("potassium", 5, days=-1)
    )
    assert office.says(id, Shows.PROGRESS)[0].endswith("5 mmol/L, 2 Dec 2026")
    assert "prescribed on 2 Dec 2026, while on hold" in office.standing(id).question
    assert office.record(id, Did.POSTPONED, day=TODAY + timedelta(10)).state == "waiting"
    office.wait(9)
    assert office.standing(id).question.endswith("Restart it, keep holding it, or stop it?")
    assert office.record(id, Did.RESTARTED).state == "closed"


def test_a_discharge_is_called_and_then_seen(office):
    office.admit(fhir.encounter(5, "IMP"))
    office.approve()
    call, visit = office.named("Call after discharge"), office.named("Follow-up visit")
    assert office.record(call, Did.NOT_REACHED).state == "waiting"
    office.wait(1)
    assert office.record(call, Did.REACHED, "Doing well").state == "closed"
    assert office.state(visit) == "to do"
    office.learn(fhir.encounter(-1))
    assert office.state(visit) == "closed"


def test_undoing_the_approval_ends_the_loop_and_its_reminder(office):
    id = office.approve(A1C)
    prepared = working.reminder(office.workspace, id)
    working.approve(office.workspace, prepared)
    deciding.undo(office.workspace)
    assert office.standing(id).says == "Its approval was withdrawn"
    assert {str(each) for each in office.deliveries()} == {"cancelled"}
    with pytest.raises(Refused, match="has ended"):
        office.record(id, Did.REACHED)


def test_approving_it_again_replaces_the_loop_until_that_is_undone(office):
    first = office.approve(A1C)
    office.wait(1)
    office.learn(observation("potassium", 6.3, days=-1))
    second = office.approve(A1C)
    assert (office.state(first), second != first) == ("ended", True)
    deciding.undo(office.workspace)
    assert (office.state(first), office.state(second)) == ("waiting", "ended")


def test_death_ends_a_loop_and_a_correction_reopens_it(office):
    id = office.approve(A1C)
    office.learn(fhir.patient(deceasedDateTime=fhir.ago(0), meta=fhir.updated(1)))
    assert office.standing(id).says == "The patient has died"
    office.learn(fhir.patient(meta=fhir.updated(0)))
    assert office.state(id) == "waiting"


def test_a_patient_who_has_left_is_a_question_and_gets_no_reminder(office):
    id = office.approve(A1C)
    office.learn(fhir.patient(active=False))
    assert (office.state(id), office.says(id, Shows.REMINDER)) == ("question", [])


def test_a_loop_follows_its_patient_through_a_merge(office):
    id = office.approve(A1C)
    office.wait(1)
    office.practice.bundle(
        fhir.patient("p2", family="Tester-p1"), observation("a1c", 6, days=-1, of="p2")
    )
    office.learn(
        fhir.patient() | {"link": [{"type": "replaced-by", "other": {"reference": "Patient/p2"}}]}
    )
    row = working.find(office.workspace, id)
    assert (row.patient.id, row.standing.state) == ("p2", "closed")


@pytest.mark.parametrize(
    "switch", [(Scope.GLOBAL, ""), (Scope.AGENT, "outcome"), (Scope.TOOL, "match_result")]
)
def test_a_kill_switch_stops_new_evidence_and_withdraws_none(office, switch):
    office.approve(A1C, order(LAB.ldl))
    a1c, ldl = office.named("A1c"), office.named("LDL")
    office.wait(1)
    office.learn(observation("a1c", 6, days=-1))
    office.switch(*switch)
    office.learn(observation("ldl", 80, days=-1))
    assert (office.state(a1c), office.state(ldl)) == ("closed", "waiting")
    assert "A drill" in overview.opened(office.workspace, ldl).stopped[0]
    office.switch(*switch, stopped=None)
    assert office.state(ldl) == "closed"
    assert {each.same for each in replaying.replay(office.workspace)} == {True}


def test_replay_notices_a_changed_machine(office, monkeypatch):
    id = office.approve(A1C)
    office.wait(1)
    office.learn(observation("a1c", 6, days=-1))
    monkeypatch.setattr("engine.loops.machine._closed", lambda *_: None)
    (replay,) = replaying.replay(office.workspace, id)
    assert (replay.same, replay.then[0][:6]) == (False, "closed")


def test_with_no_news_nothing_runs_or_is_kept(office):
    office.approve(A1C)
    office.wait(1)
    assert following.follow(office.workspace) == 0
    assert len(list(loops.runs(office.workspace.db))) == 1


def test_the_figures_count_what_was_closed_and_how_soon(office):
    office.approve(A1C, order(LAB.ldl))
    office.wait(20)
    office.learn(observation("a1c", 6, days=-4))
    tests = overview.figures(office.workspace)[0]
    assert (tests.opened, tests.closed_on_time, tests.overdue, tests.median_days) == (2, 1, 1, 4)
