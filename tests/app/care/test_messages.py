import pytest
from sqlcipher3 import dbapi2

from app.cards import replaying, reviewing
from app.care import messages
from app.errors import Refused
from app.runtime import cases, rounds
from engine.agents import router
from engine.agents.manifests import Role
from engine.agents.runs import Trigger
from engine.cards.outcomes import DecisionCandidate
from engine.findings.verdicts import Tier
from engine.inference import ModelFailed, Models
from tests.support import fhir
from tests.support.colleagues import nurse_in

RED_FLAG = "crit-message-red-flag"
# In words that the lexicon does not hold.
OBLIQUE = "Something ruptured inside my skull"


@pytest.fixture
def receive(practice):
    def load(text, *chart):
        practice.bundle(fhir.patient(), fhir.message(text, id="m1"), *chart)
        reviewing.refresh(practice.workspace)
        return messages.listed(practice.workspace)[0].triaged

    return load


def flag(practice):
    outcome = practice.assessment().outcome
    findings = outcome.findings if isinstance(outcome, DecisionCandidate) else ()
    return next((each for each in findings if each.rule == RED_FLAG), None)


def test_the_chart_makes_a_message_graver_and_is_cited(practice, receive):
    assert receive("I bumped my head").urgency is Tier.URGENT
    triaged = receive("I bumped my head", fhir.prescription("apixaban 5 mg", 200, id="rx"))
    assert triaged.urgency is Tier.CRITICAL
    assert "Takes apixaban" in [each.text for each in triaged.beside]
    assert "MedicationRequest/rx" in [each.source for each in flag(practice).evidence]


@pytest.mark.parametrize(("days", "tier"), [(10, Tier.URGENT), (200, Tier.SOON)])
def test_dizziness_is_urgent_after_a_new_drug(receive, days, tier):
    assert receive("I feel dizzy", fhir.prescription("lisinopril 20 mg", days)).urgency is tier


def test_a_message_is_not_clear_until_read_and_waits_again_if_amended(practice, receive):
    triaged = receive("May I have a refill?")
    assert practice.status(RED_FLAG) == "unknown"
    messages.mark(practice.workspace, triaged.id)
    assert practice.status(RED_FLAG) == "clear" and not messages.listed(practice.workspace)
    assert receive("May I have a refill? I fainted too.").is_waiting


def test_reading_an_emergency_does_not_close_it_but_a_reasoned_correction_does(practice, receive):
    workspace, id = practice.workspace, receive("I have chest pain").id
    messages.mark(workspace, id)
    assert flag(practice).tier is Tier.CRITICAL
    with pytest.raises(Refused, match="Say why"):
        messages.correct(workspace, id, Tier.ROUTINE)
    messages.correct(workspace, id, Tier.ROUTINE, "Phoned: a pulled muscle")
    assert flag(practice) is None
    messages.correct(workspace, id, None)
    assert flag(practice).tier is Tier.CRITICAL
    assert all(each.same for each in replaying.replay(workspace))
    with pytest.raises(dbapi2.IntegrityError):
        workspace.db.execute("DELETE FROM message_notes")


def test_a_reply_from_someone_only_named_is_not_the_patients_message(practice, receive):
    to_patient = {"sender": {"display": "A nurse"}, "recipient": [{"reference": "Patient/p1"}]}
    receive("A refill, please", fhir.message("Stop the aspirin", 5, **to_patient))
    assert len(messages.listed(practice.workspace)) == 1


def test_an_automatic_reply_does_not_hide_an_urgent_message(receive):
    sent = {"sender": {"reference": "Organization/1"}, "recipient": [{"reference": "Patient/p1"}]}
    triaged = receive("I bumped my head", fhir.message("We have your message", 0, **sent))
    assert triaged.urgency is Tier.URGENT and triaged.answered and triaged.is_waiting


def test_an_emergency_that_nobody_has_read_still_waits_after_a_visit(practice, receive):
    triaged = receive("I want to kill myself", fhir.encounter(0))
    assert triaged.seen_since and triaged.is_waiting
    messages.mark(practice.workspace, triaged.id)
    assert not messages.listed(practice.workspace)


def test_a_person_can_raise_what_triage_missed(practice, receive):
    messages.correct(practice.workspace, receive(OBLIQUE).id, Tier.CRITICAL)
    assert flag(practice).headline.startswith("Dr. Test marked their message")


def test_a_call_is_triaged_and_listed_before_older_business(practice, receive):
    receive("May I have a refill?")
    added = messages.add(practice.workspace, "p1", "He wants to end his life", "call")
    assert messages.listed(practice.workspace)[0] == added
    assert practice.status("crit-suicide-risk") == "fired"


def test_a_message_calls_its_likely_specialists(practice, receive):
    receive("My sugar is 38")
    inputs, case = cases.capture(practice.workspace, "p1", Trigger.REQUEST)
    called = router.relevant(case, inputs.roster.with_role(Role.SPECIALIST))
    assert {agent.id for agent, _ in called} == {"diabetes", "medication"}


def test_models_raise_a_message_once_and_replay_needs_none(practice, receive, tier1, monkeypatch):
    workspace, triaged = practice.workspace, receive(OBLIQUE)
    assert triaged.urgency is Tier.ROUTINE
    rounds.review(workspace)
    assert flag(practice).tier is Tier.URGENT and "A model suspects" in flag(practice).headline
    assert messages.screen(workspace) == 0
    monkeypatch.delenv("PRAXIS_MODELS")
    assert all(each.same for each in replaying.replay(workspace))
    messages.mark(workspace, triaged.id)
    assert flag(practice) is None


def test_a_failed_model_leaves_the_lexicons_reading(practice, receive, monkeypatch):
    class Crashing:
        id = "crashing"

        def embed(self, texts):
            raise ModelFailed

    triaged = receive("I fainted")
    monkeypatch.setattr("app.models.serving", lambda: Models(embedder=Crashing()))
    assert messages.screen(practice.workspace) == 0
    assert messages.find(practice.workspace, triaged.id).triaged == triaged


def test_a_message_from_a_clock_that_runs_ahead_is_seen_at_once(practice, workspace):
    practice.bundle(fhir.patient(), fhir.message("I have crushing chest pain", days=-3))
    reviewing.refresh(workspace)
    assert len(messages.listed(workspace)) == 1
    assert practice.assessment("p1").outcome.tier is Tier.CRITICAL
    reviewing.review(workspace, fhir.TODAY)
    assert messages.listed(workspace) == []


def test_a_nurse_clears_only_the_messages_that_are_not_flagged(practice, workspace):
    said = fhir.message("I have crushing chest pain"), fhir.message("May I have a refill?")
    practice.bundle(fhir.patient(), *said)
    reviewing.refresh(workspace)
    grave, routine = (each.triaged.id for each in messages.listed(workspace))
    with nurse_in(workspace) as hers:
        assert not messages.mark(hers, routine).triaged.is_waiting
        with pytest.raises(Refused, match="Only a clinician"):
            messages.mark(hers, grave)
