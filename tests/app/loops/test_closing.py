"""What closes a loop, what does not, and what opens it again."""

from datetime import timedelta

import pytest

from app.cards import deciding, replaying
from app.care import noting
from app.errors import Refused
from app.loops import following, overview, working
from engine.agents.switches import Scope
from engine.findings.steps import order
from engine.loops.acts import Did
from engine.loops.dossier import Shows
from engine.terminology import LAB
from store.cards import loops
from sync.fhir.systems import ACTION_SYSTEM
from tests.support import fhir
from tests.support.fhir import TODAY, coded, observation
from tests.support.loops import A1C, NEPHROLOGY, STATIN, dispense

A1C_CODE = f"loinc:{LAB.a1c.loinc[0]}"
CONSULT = coded("loinc:11488-4", text="Nephrology consult note")


def ours(desk, id):
    return [{"system": ACTION_SYSTEM, "value": working.find(desk.workspace, id).loop.action}]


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
        (STATIN, dispense("atorvastatin 40 mg", -1) | {"quantity": {"value": 0}}, "waiting"),
        (STATIN, dispense("atorvastatin 40 mg", 30), "waiting"),
        (STATIN, dispense("lisinopril 10 mg", -1), "waiting"),
        (STATIN, fhir.prescription("atorvastatin 40 mg", -1), "waiting"),
    ],
)
def test_only_the_thing_itself_closes_a_loop(desk, step, record, state):
    id = desk.approve(step)
    desk.wait(2)
    desk.learn(record)
    assert desk.state(id) == state


def test_the_result_that_led_to_the_order_does_not_answer_it(desk):
    this_morning = observation("sodium", 128, effectiveDateTime=TODAY.isoformat())
    desk.admit(this_morning)
    id = desk.approve()
    desk.learn(this_morning | {"id": "sent-again"})
    assert desk.standing(id).says == "No result yet"


def test_a_panel_needs_the_value_that_it_was_ordered_for(desk):
    desk.admit(observation("sodium", 128))
    id = desk.approve()
    desk.wait(1)
    desk.learn(observation("glucose", 99, days=-1), observation("potassium", 4, days=-1))
    assert desk.standing(id).says == "No result yet"
    desk.learn(observation("sodium", 137, days=-1))
    assert desk.state(id) == "closed"


def test_a_recheck_is_not_answered_too_early(desk):
    id = desk.approve(order(LAB.a1c, after_days=90))
    desk.wait(80)
    desk.learn(observation("a1c", 8, days=-10))
    assert desk.state(id) == "waiting"
    desk.learn(observation("a1c", 7, days=-80))
    assert desk.state(id) == "closed"


def test_a_voided_result_reopens_its_loop(desk):
    id, result = desk.approve(A1C), observation("a1c", 6.1, days=-1)
    desk.wait(1)
    desk.learn(result)
    desk.wait(30)
    desk.learn(result | {"status": "entered-in-error"})
    told = [each.title for each in overview.opened(desk.workspace, id).history]
    assert (desk.state(id), told[1:]) == ("to do", ["Closed", "Reopened"])


def test_a_result_entered_by_hand_closes_it_until_it_is_withdrawn(desk):
    id = desk.approve(A1C)
    desk.wait(1)
    noting.done_elsewhere(desk.workspace, "p1", "a1c", fhir.ago(-1), "6.4")
    desk.wait(0)
    assert desk.state(id) == "closed"
    noting.withdraw(desk.workspace, "p1", 1)
    desk.wait(0)
    assert desk.state(id) == "waiting"


def test_an_order_completed_with_no_result_is_a_question_until_answered(desk):
    id = desk.approve(A1C)
    desk.learn(fhir.order(A1C_CODE, days=0, status="completed", identifier=ours(desk, id)))
    (row,) = overview.of_patient(desk.workspace, "p1")
    assert "no result has come. Is it still wanted?" in overview.in_a_line(row)
    assert desk.record(id, Did.CARRY_ON).state == "waiting"


def test_nobody_is_chased_in_hospital_and_discharge_is_a_question(desk):
    id = desk.approve(A1C)
    desk.wait(10)
    stay = fhir.encounter(-9, "IMP")
    desk.learn(stay | {"status": "in-progress", "period": {"start": fhir.ago(-9)}})
    assert desk.standing(id).waiting_on == "the hospital"
    desk.learn(stay)
    assert desk.standing(id).question.startswith("Admitted on 10 Dec 2026, and discharged")


def test_results_that_cannot_be_read_are_not_called_missing(desk):
    id = desk.approve(A1C)
    desk.practice.lines(observation("a1c", 6, effectiveDateTime="yesterday"))
    desk.wait(20)
    assert "may have been done" in desk.standing(id).says


def test_a_held_drug_comes_back_on_its_day_and_only_a_clinician_settles_it(desk):
    desk.admit(fhir.prescription("spironolactone 25 mg"), observation("potassium", 6.2))
    desk.approve()
    id = desk.named("Spironolactone on hold")
    assert desk.standing(id).until == TODAY + timedelta(3)
    desk.wait(1)
    desk.learn(fhir.prescription("spironolactone 25 mg", -1), observation("potassium", 5, days=-1))
    assert desk.says(id, Shows.PROGRESS)[0].endswith("5 mmol/L, 2 Dec 2026")
    assert "prescribed on 2 Dec 2026, while on hold" in desk.standing(id).question
    assert desk.record(id, Did.POSTPONED, day=TODAY + timedelta(10)).state == "waiting"
    desk.wait(9)
    assert desk.standing(id).question.endswith("Restart it, keep holding it, or stop it?")
    assert desk.record(id, Did.RESTARTED).state == "closed"


def test_a_discharge_is_called_and_then_seen(desk):
    desk.admit(fhir.encounter(5, "IMP"))
    desk.approve()
    call, visit = desk.named("Call after discharge"), desk.named("Follow-up visit")
    assert desk.record(call, Did.NOT_REACHED).state == "waiting"
    desk.wait(1)
    assert desk.record(call, Did.REACHED, "Doing well").state == "closed"
    assert desk.state(visit) == "to do"
    desk.learn(fhir.encounter(-1))
    assert desk.state(visit) == "closed"


def test_undoing_the_approval_ends_the_loop_and_its_reminder(desk):
    id = desk.approve(A1C)
    prepared = working.reminder(desk.workspace, id)
    working.approve(desk.workspace, prepared)
    deciding.undo(desk.workspace)
    assert desk.standing(id).says == "Its approval was withdrawn"
    assert {str(each) for each in desk.deliveries()} == {"cancelled"}
    with pytest.raises(Refused, match="has ended"):
        desk.record(id, Did.REACHED)


def test_approving_it_again_replaces_the_loop_until_that_is_undone(desk):
    first = desk.approve(A1C)
    desk.wait(1)
    desk.learn(observation("potassium", 6.3, days=-1))
    second = desk.approve(A1C)
    assert (desk.state(first), second != first) == ("ended", True)
    deciding.undo(desk.workspace)
    assert (desk.state(first), desk.state(second)) == ("waiting", "ended")


def test_death_ends_a_loop_and_a_correction_reopens_it(desk):
    id = desk.approve(A1C)
    desk.learn(fhir.patient(deceasedDateTime=fhir.ago(0), meta=fhir.updated(1)))
    assert desk.standing(id).says == "The patient has died"
    desk.learn(fhir.patient(meta=fhir.updated(0)))
    assert desk.state(id) == "waiting"


@pytest.mark.parametrize(
    "record",
    [fhir.patient(active=False), fhir.condition("Deceased", 0), fhir.order("Hospice care", 0)],
)
def test_a_patient_who_may_have_left_is_a_question_and_gets_no_reminder(desk, record):
    id = desk.approve(A1C)
    desk.learn(record)
    assert (desk.state(id), desk.says(id, Shows.REMINDER)) == ("question", [])


def test_a_loop_follows_its_patient_through_a_merge(desk):
    id = desk.approve(A1C)
    desk.wait(1)
    desk.practice.bundle(
        fhir.patient("p2", family="Tester-p1"), observation("a1c", 6, days=-1, of="p2")
    )
    desk.learn(
        fhir.patient() | {"link": [{"type": "replaced-by", "other": {"reference": "Patient/p2"}}]}
    )
    row = working.find(desk.workspace, id)
    assert (row.patient.id, row.standing.state) == ("p2", "closed")


@pytest.mark.parametrize(
    "switch", [(Scope.GLOBAL, ""), (Scope.AGENT, "outcome"), (Scope.TOOL, "match_result")]
)
def test_a_kill_switch_stops_new_evidence_and_withdraws_none(desk, switch):
    desk.approve(A1C, order(LAB.ldl))
    a1c, ldl = desk.named("A1c"), desk.named("LDL")
    desk.wait(1)
    desk.learn(observation("a1c", 6, days=-1))
    desk.switch(*switch)
    desk.learn(observation("ldl", 80, days=-1))
    assert (desk.state(a1c), desk.state(ldl)) == ("closed", "waiting")
    assert "A drill" in overview.opened(desk.workspace, ldl).stopped[0]
    desk.switch(*switch, stopped=None)
    assert desk.state(ldl) == "closed"
    assert {each.same for each in replaying.replay(desk.workspace)} == {True}


def test_replay_notices_a_changed_machine(desk, monkeypatch):
    id = desk.approve(A1C)
    desk.wait(1)
    desk.learn(observation("a1c", 6, days=-1))
    monkeypatch.setattr("engine.loops.machine._closed", lambda *_: None)
    (replay,) = replaying.replay(desk.workspace, id)
    assert (replay.same, replay.then[0][:6]) == (False, "closed")


def test_with_no_news_nothing_runs_or_is_kept(desk):
    desk.approve(A1C)
    desk.wait(1)
    assert following.follow(desk.workspace) == 0
    assert len(list(loops.runs(desk.workspace.db))) == 1


def test_the_figures_count_what_was_closed_and_how_soon(desk):
    desk.approve(A1C, order(LAB.ldl))
    desk.wait(20)
    desk.learn(observation("a1c", 6, days=-4))
    tests = overview.figures(desk.workspace)[0]
    assert (tests.opened, tests.closed_on_time, tests.overdue, tests.median_days) == (2, 1, 1, 4)


def test_a_result_that_came_as_a_bare_code_is_named(desk):
    id = desk.approve(A1C)
    desk.wait(2)
    desk.learn(observation("a1c", 7.1, days=-1, code=coded("loinc:4548-4")))
    assert desk.state(id) == "closed"
    (says,) = (each.says for each in overview.opened(desk.workspace, id).signs if each.source)
    assert says.startswith("A1c 7.1")
