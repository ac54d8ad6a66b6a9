"""Ladders, reminders, bookings and emergencies."""

from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app import replaying
from app.errors import Refused
from app.loops import emergencies, overview, working
from app.pushing import filing
from engine.agents.switches import Scope
from engine.loops.acts import Did
from engine.loops.dossier import Shows
from engine.loops.states import Next
from tests import fhir
from tests.fhir import TODAY, coded
from tests.loops import A1C, NEPHROLOGY, STATIN, VISIT, caregiver, slot


def exhaust(office, id):
    office.wait(7)
    for wait in (2, 4, 7):
        assert office.state(id) == "to do"
        assert office.record(id, Did.NOT_REACHED).state == "waiting"
        office.wait(wait)


@pytest.mark.parametrize("consented", [True, False])
def test_the_ladder_ends_with_a_consented_caregiver_and_then_the_report(office, consented):
    id = office.approve(A1C)
    office.learn(*caregiver(consented))
    exhaust(office, id)
    if consented:
        assert office.standing(id).next is Next.CALL_CAREGIVER
        office.record(id, Did.ASKED_CAREGIVER)
        office.wait(3)
    else:
        with pytest.raises(Refused, match="not consented"):
            office.record(id, Did.ASKED_CAREGIVER)
    (row,) = overview.exceptions(office.workspace)["Blocked after every attempt"]
    assert (row.standing.state.level, row.standing.says) == (1, "No result yet, after 3 attempts")
    assert office.record(id, Did.TRY_AGAIN).state == "to do"


def test_calls_on_one_day_are_one_attempt(office):
    id = office.approve(A1C)
    for _ in range(4):
        standing = office.record(id, Did.NOT_REACHED)
    assert standing.says == "No result yet, after 1 attempt"


def test_work_that_nobody_touches_reaches_the_report_too(office):
    office.approve(NEPHROLOGY)
    office.wait(7)
    assert len(overview.exceptions(office.workspace)["Not worked on for a week or more"]) == 1


def test_a_reminder_goes_nowhere_until_approved_and_only_once_a_day(office):
    id = office.approve(A1C)
    before, prepared = len(office.deliveries()), working.reminder(office.workspace, id)
    assert len(office.deliveries()) == before
    working.approve(office.workspace, prepared)
    with pytest.raises(Refused, match="approved today"):
        working.approve(office.workspace, prepared)
    assert len(office.deliveries()) == before + 1
    office.wait(1)
    assert office.standing(id).says == "A reminder was approved, but has not gone out"


def test_a_reminder_holds_no_clinical_detail_and_no_promise(office):
    id = office.approve(A1C)
    for words in (
        "Your A1c is due.",
        "Please get your potassium checked.",
        "Pick up your metformin.",
        "Your colonoscopy is not booked.",
        "Your level was 6.2.",
        "Take two tablets.",
        "We will keep an eye on things.",
        "",
        "Hello. " * 200,
    ):
        with pytest.raises(Refused, match="cannot be sent"):
            working.reminder(office.workspace, id, words)
    assert working.reminder(office.workspace, id, "Please call us at 614-555-0100.").writes


def test_an_opt_out_cancels_a_waiting_reminder_and_allows_no_other(office):
    id = office.approve(A1C)
    working.approve(office.workspace, working.reminder(office.workspace, id))
    office.learn(
        fhir.resource("Consent", link="patient", status="active", provision={"type": "deny"})
    )
    office.wait(8)
    assert (office.deliveries()[-1], office.standing(id).next) == ("cancelled", Next.CALL)
    with pytest.raises(Refused, match="opted out"):
        working.reminder(office.workspace, id)


def test_a_stopped_agent_prepares_nothing(office):
    id = office.approve(A1C)
    prepared = working.reminder(office.workspace, id)
    office.switch(Scope.AGENT, "engagement")
    with pytest.raises(Refused, match="A drill"):
        working.approve(office.workspace, prepared)


def test_the_pharmacy_script_names_no_dose_and_a_barrier_goes_to_the_clinician(office):
    id = office.approve(STATIN)
    office.wait(3)
    office.learn(fhir.prescription("atorvastatin 40 mg tablet", -1))
    (script,) = office.says(id, Shows.SCRIPT)
    assert ("for atorvastatin?" in script, "40" in script) == (True, False)
    assert office.record(id, Did.OUT_OF_STOCK).waiting_on == "the pharmacy"
    assert office.record(id, Did.NOT_COVERED).state.level == 2
    assert office.record(id, Did.PICKED_UP).state == "closed"
    assert working.undo(office.workspace, id).standing.state == "question"


def offered(office, id):
    return [each.source.removeprefix("Slot/") for each in working.offers(office.workspace, id)]


def test_only_free_future_slots_of_the_right_service_are_offered(office):
    office.approve(VISIT, NEPHROLOGY)
    kidney = slot("kidney", 3, specialty=[coded(text="Nephrology")])
    office.learn(
        slot("later", 4), slot("soon", 2), slot("past", -1), slot("busy", 1, status="busy"), kidney
    )
    assert offered(office, office.named("Follow-up visit")) == ["soon", "later"]
    assert offered(office, office.named("Referral for a nephrology opinion")) == ["kidney"]


def test_a_booking_needs_agreement_and_takes_its_slot_from_everyone_else(office):
    first, second = office.approve(VISIT), office.approve(VISIT, id="p2")
    office.learn(slot("a", 2), slot("b", 3))
    mine, theirs = (working.booking(office.workspace, id, "Slot/a") for id in (first, second))
    with pytest.raises(Refused, match="without the patient's agreement"):
        working.approve(office.workspace, mine, " ")
    assert working.approve(office.workspace, mine, "The patient").standing.next is Next.SEND
    with pytest.raises(Refused, match="no longer free"):
        working.approve(office.workspace, theirs, "The patient")
    working.undo(office.workspace, first)
    assert (office.deliveries()[-1], offered(office, second)) == ("cancelled", ["a", "b"])


def test_a_visit_that_was_missed_or_canceled_is_to_be_booked_again(office):
    id = office.approve(VISIT)
    office.learn(slot("a", 2))
    prepared = working.booking(office.workspace, id, "Slot/a")
    working.approve(office.workspace, prepared, "The patient")
    filing.filed(office.workspace, prepared.write)
    office.wait(0)
    assert office.state(id) == "booked"
    with pytest.raises(Refused, match="already been sent"):
        working.undo(office.workspace, id)
    office.wait(4)
    assert office.standing(id).says == "No record of the visit on 3 Dec 2026"
    office.learn(booked := fhir.appointment(8))
    assert office.state(id) == "booked"
    office.learn(booked | {"status": "cancelled"})
    office.wait(1)
    assert office.standing(id).says == "The visit on 9 Dec 2026 is no longer booked in the EHR"


def test_an_emergency_stays_until_a_person_has_given_the_approved_wording(office):
    id = office.approve(A1C)
    emergencies.approve(office.workspace, "Call 911.")
    emergencies.approve(office.workspace, "Call 911 now.")
    assert office.record(id, Did.REACHED, "No chest pain").state == "waiting"
    assert office.record(id, Did.REACHED, "Crushing chest pain right now").state.level == 3
    office.switch(Scope.GLOBAL)
    office.switch(Scope.GLOBAL, stopped=None)
    office.wait(1)
    office.learn(fhir.observation("a1c", 6, days=-1))
    assert office.state(id) == "emergency"
    assert office.record(id, Did.GAVE_WORDING).state == "closed"
    history = overview.opened(office.workspace, id).history
    assert any("Wording version 2." in each.lines for each in history)
    with pytest.raises(Refused, match="watching"):
        emergencies.approve(office.workspace, "We will monitor you.")


@pytest.mark.parametrize(
    ("did", "note", "days", "why"),
    [
        (Did.PICKED_UP, "", None, "cannot be recorded for a test"),
        (Did.SEEN, "She says so", None, "cannot be recorded for a test"),
        (Did.DROPPED, "", None, "Say why"),
        (Did.POSTPONED, "", None, "needs a date"),
        (Did.POSTPONED, "", 0, "must be from 2 Dec"),
        (Did.BOOKED_ELSEWHERE, "", 9000, "must be from"),
        (Did.GAVE_WORDING, "", None, "only for"),
        (Did.REACHED, "x" * 2000, None, "at most"),
    ],
)
def test_what_makes_no_sense_is_refused(office, did, note, days, why):
    id = office.approve(A1C)
    with pytest.raises(Refused, match=why):
        office.record(id, did, note, None if days is None else TODAY + timedelta(days))


def test_nothing_that_people_say_closes_a_test_and_every_run_replays(office):
    id = office.approve(A1C)
    dids = [each for each in working.RECORDABLE if each is not Did.DROPPED]

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(dids), st.integers(0, 9), st.booleans())
    def step(did, days, is_dated):
        office.wait(days)
        day = office.clock().date() + timedelta(3) if is_dated else None
        try:
            standing = office.record(id, did, "A note", day)
        except Refused:
            standing = office.standing(id)
        assert standing.state.is_open
        assert standing.next is not Next.NOTHING or standing.until > office.clock().date()

    step()
    assert {each.same for each in replaying.replay(office.workspace, id)} == {True}


def test_something_urgent_that_is_booked_too_late_is_a_question(office):
    office.admit(fhir.observation("sodium", 128))
    id, late = office.approve(), TODAY + timedelta(30)
    assert "but due by 4 Dec" in office.record(id, Did.BOOKED_ELSEWHERE, day=late).question
    assert office.record(id, Did.CARRY_ON).state == "booked"
