"""Ladders, reminders, bookings and emergencies."""

from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app.cards import replaying
from app.errors import Refused
from app.loops import emergencies, overview, working
from app.pushing import filing
from engine.agents.switches import Scope
from engine.loops.acts import Did
from engine.loops.dossier import Shows
from engine.loops.states import Next
from tests.support import fhir
from tests.support.colleagues import nurse_in
from tests.support.fhir import TODAY, coded
from tests.support.loops import A1C, NEPHROLOGY, STATIN, VISIT, caregiver, slot


def exhaust(desk, id):
    desk.wait(7)
    for wait in (2, 4, 7):
        assert desk.state(id) == "to do"
        assert desk.record(id, Did.NOT_REACHED).state == "waiting"
        desk.wait(wait)


@pytest.mark.parametrize("consented", [True, False])
def test_the_ladder_ends_with_a_consented_caregiver_and_then_the_report(desk, consented):
    id = desk.approve(A1C)
    desk.learn(*caregiver(consented))
    exhaust(desk, id)
    if consented:
        assert desk.standing(id).next is Next.CALL_CAREGIVER
        desk.record(id, Did.ASKED_CAREGIVER)
        desk.wait(3)
    else:
        with pytest.raises(Refused, match="not consented"):
            desk.record(id, Did.ASKED_CAREGIVER)
    (row,) = overview.exceptions(desk.workspace)["Blocked after every attempt"]
    assert (row.standing.state.level, row.standing.says) == (1, "No result yet, after 3 attempts")
    assert desk.record(id, Did.TRY_AGAIN).state == "to do"


def test_calls_on_one_day_are_one_attempt(desk):
    id = desk.approve(A1C)
    for _ in range(4):
        standing = desk.record(id, Did.NOT_REACHED)
    assert standing.says == "No result yet, after 1 attempt"


def test_work_that_nobody_touches_reaches_the_report_too(desk):
    desk.approve(NEPHROLOGY)
    desk.wait(7)
    assert len(overview.exceptions(desk.workspace)["Not worked on for a week or more"]) == 1


def test_a_reminder_goes_nowhere_until_approved_and_only_once_a_day(desk):
    id = desk.approve(A1C)
    before, prepared = len(desk.deliveries()), working.reminder(desk.workspace, id)
    assert len(desk.deliveries()) == before
    working.approve(desk.workspace, prepared)
    with pytest.raises(Refused, match="approved today"):
        working.approve(desk.workspace, prepared)
    assert len(desk.deliveries()) == before + 1
    desk.wait(1)
    assert desk.standing(id).says == "A reminder was approved, but has not gone out"


def test_a_reminder_holds_no_clinical_detail_and_no_promise(desk):
    id = desk.approve(A1C)
    for words in (
        "Your A1c is due.",
        "Please get your potassium checked.",
        "Pick up your metformin.",
        "Your colonoscopy is not booked.",
        "Your level was 6.2.",
        "Your K was 6",
        "It read 180/110.",
        "Your cholesterol is back.",
        "Your Pap smear is due.",
        "Call about your anxiety.",
        "You are due for a check of your asthma.",
        "Take two tablets.",
        "We will keep an eye on things.",
        "",
        "Hello. " * 200,
    ):
        with pytest.raises(Refused, match="cannot be sent"):
            working.reminder(desk.workspace, id, words)
    for words in ("Please call us at 614-555-0100.", "Dr. Oh has a time on 12/14 at 3:20 pm."):
        assert working.reminder(desk.workspace, id, words).writes


def test_an_opt_out_cancels_a_waiting_reminder_and_allows_no_other(desk):
    id = desk.approve(A1C)
    working.approve(desk.workspace, working.reminder(desk.workspace, id))
    desk.learn(
        fhir.resource("Consent", link="patient", status="active", provision={"type": "deny"})
    )
    desk.wait(8)
    assert (desk.deliveries()[-1], desk.standing(id).next) == ("cancelled", Next.CALL)
    with pytest.raises(Refused, match="opted out"):
        working.reminder(desk.workspace, id)


def test_a_stopped_agent_prepares_nothing(desk):
    id = desk.approve(A1C)
    prepared = working.reminder(desk.workspace, id)
    desk.switch(Scope.AGENT, "engagement")
    with pytest.raises(Refused, match="A drill"):
        working.approve(desk.workspace, prepared)


def test_the_pharmacy_script_names_no_dose_and_a_barrier_goes_to_the_clinician(desk):
    id = desk.approve(STATIN)
    desk.wait(3)
    desk.learn(fhir.prescription("atorvastatin 40 mg tablet", -1))
    (script,) = desk.says(id, Shows.SCRIPT)
    assert ("for atorvastatin?" in script, "40" in script) == (True, False)
    assert desk.record(id, Did.OUT_OF_STOCK).waiting_on == "the pharmacy"
    assert desk.record(id, Did.NOT_COVERED).state.level == 2
    assert desk.record(id, Did.PICKED_UP).state == "closed"
    assert working.undo(desk.workspace, id).standing.state == "question"


def offered(desk, id):
    return [each.source.removeprefix("Slot/") for each in working.offers(desk.workspace, id)]


def test_only_free_future_slots_of_the_right_service_are_offered(desk):
    desk.approve(VISIT, NEPHROLOGY)
    kidney = slot("kidney", 3, specialty=[coded(text="Nephrology")])
    desk.learn(
        slot("later", 4), slot("soon", 2), slot("past", -1), slot("busy", 1, status="busy"), kidney
    )
    assert offered(desk, desk.named("Follow-up visit")) == ["soon", "later"]
    assert offered(desk, desk.named("Referral for a nephrology opinion")) == ["kidney"]


def test_a_booking_needs_agreement_and_takes_its_slot_from_everyone_else(desk):
    first, second = desk.approve(VISIT), desk.approve(VISIT, id="p2")
    desk.learn(slot("a", 2), slot("b", 3))
    mine, theirs = (working.booking(desk.workspace, id, "Slot/a") for id in (first, second))
    with pytest.raises(Refused, match="without the patient's agreement"):
        working.approve(desk.workspace, mine, " ")
    assert working.approve(desk.workspace, mine, "The patient").standing.next is Next.SEND
    with pytest.raises(Refused, match="no longer free"):
        working.approve(desk.workspace, theirs, "The patient")
    working.undo(desk.workspace, first)
    assert (desk.deliveries()[-1], offered(desk, second)) == ("cancelled", ["a", "b"])


def test_a_visit_that_was_missed_or_canceled_is_to_be_booked_again(desk):
    id = desk.approve(VISIT)
    desk.learn(slot("a", 2))
    prepared = working.booking(desk.workspace, id, "Slot/a")
    working.approve(desk.workspace, prepared, "The patient")
    filing.filed(desk.workspace, prepared.write)
    desk.wait(0)
    assert desk.state(id) == "booked"
    with pytest.raises(Refused, match="already been sent"):
        working.undo(desk.workspace, id)
    desk.wait(4)
    assert desk.standing(id).says == "No record of the visit on 3 Dec 2026"
    desk.learn(booked := fhir.appointment(8))
    assert desk.state(id) == "booked"
    desk.learn(booked | {"status": "cancelled"})
    desk.wait(1)
    assert desk.standing(id).says == "The visit on 9 Dec 2026 is no longer booked in the EHR"


def test_an_emergency_stays_until_a_person_has_given_the_approved_wording(desk):
    id = desk.approve(A1C)
    emergencies.approve(desk.workspace, "Call 911.")
    emergencies.approve(desk.workspace, "Call 911 now.")
    assert desk.record(id, Did.REACHED, "No chest pain").state == "waiting"
    assert desk.record(id, Did.REACHED, "Crushing chest pain right now").state.level == 3
    desk.switch(Scope.GLOBAL)
    desk.switch(Scope.GLOBAL, stopped=None)
    desk.wait(1)
    desk.learn(fhir.observation("a1c", 6, days=-1))
    assert desk.state(id) == "emergency"
    assert desk.record(id, Did.GAVE_WORDING).state == "closed"
    history = overview.opened(desk.workspace, id).history
    assert ("Wording version 2.  ·  Dr. Test",) in [each.lines for each in history]
    with pytest.raises(Refused, match="watching"):
        emergencies.approve(desk.workspace, "We will monitor you.")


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
def test_what_makes_no_sense_is_refused(desk, did, note, days, why):
    id = desk.approve(A1C)
    with pytest.raises(Refused, match=why):
        desk.record(id, did, note, None if days is None else TODAY + timedelta(days))


def test_nothing_that_people_say_closes_a_test_and_every_run_replays(desk):
    id = desk.approve(A1C)
    dids = [each for each in working.RECORDABLE if each is not Did.DROPPED]

    @settings(max_examples=25, suppress_health_check=list(HealthCheck))
    @given(st.sampled_from(dids), st.integers(0, 9), st.booleans())
    def step(did, days, is_dated):
        desk.wait(days)
        day = desk.clock().date() + timedelta(3) if is_dated else None
        try:
            standing = desk.record(id, did, "A note", day)
        except Refused:
            standing = desk.standing(id)
        assert standing.state.is_open
        assert standing.next is not Next.NOTHING or standing.until > desk.clock().date()

    step()
    assert {each.same for each in replaying.replay(desk.workspace, id)} == {True}


def test_something_urgent_that_is_booked_too_late_is_a_question(desk):
    desk.admit(fhir.observation("sodium", 128))
    id, late = desk.approve(), TODAY + timedelta(30)
    assert "but due by 4 Dec" in desk.record(id, Did.BOOKED_ELSEWHERE, day=late).question
    assert desk.record(id, Did.CARRY_ON).state == "booked"


def test_a_nurse_may_send_a_reminder_only_in_the_fixed_words(desk):
    id = desk.approve(A1C)
    with nurse_in(desk.workspace) as hers:
        with pytest.raises(Refused, match="Only a clinician"):
            working.approve(hers, working.reminder(hers, id, "Skip the little white one today."))
        assert working.approve(hers, working.reminder(hers, id)).standing.state == "waiting"


def test_a_consent_that_cannot_be_read_stops_reminders_and_the_caregiver(desk):
    id = desk.approve(A1C)
    desk.learn(*caregiver())
    working.approve(desk.workspace, working.reminder(desk.workspace, id))
    desk.practice.lines(fhir.resource("Consent", link="patient", status="active", provision=7))
    desk.wait(1)
    assert desk.deliveries()[-1] == "cancelled"
    assert desk.says(id, Shows.CAREGIVER_PROMPT) == []
    with pytest.raises(Refused, match="may be an opt-out"):
        working.reminder(desk.workspace, id)
