"""Whose list a card is on after it is handed off, and what brings it back."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from app.cards import deciding, handoffs, queue, reviewing
from app.care import overview, patients
from app.errors import Forbidden, Refused
from engine.access import Account, Role
from engine.cards.handoffs import Grounds, Handoff, Kind, Reach, Recipient, Tray, Viewpoint, place
from engine.cards.memory import Reason
from store.custody import accounts
from tests.support.colleagues import nurse_in
from tests.support.fhir import TODAY, observation, patient, prescription


@pytest.fixture
def doctor(practice):
    """k and j are critical, w is urgent, and o is in the backlog."""
    practice.bundle(patient("k"), observation("potassium", 6.2, of="k"))
    practice.bundle(patient("j"), observation("potassium", 7.4, of="j"))
    drugs = (prescription(name, of="w") for name in ("apixaban 5 mg", "naproxen 500 mg"))
    practice.bundle(patient("w"), *drugs)
    practice.bundle(patient("o"), observation("ldl", 220, days=100, of="o"))
    reviewing.refresh(practice.workspace)
    return practice.workspace


@pytest.fixture
def nurse(doctor):
    with nurse_in(doctor) as hers:
        yield hers


def card(workspace, who):
    return patients.card(workspace, who).outcome.id


def where(workspace, who):
    """Each list that holds the patient, with the note beside them."""
    reviewing.refresh(workspace)
    trays = {name: queue.tray(workspace, name) for name in Tray}
    assert queue.status(workspace).trays == {name: len(rows) for name, rows in trays.items()}
    return {n: r.placing.note for n, rows in trays.items() for r in rows if r.patient.id == who}


def today(workspace):
    return [row.patient.id for row in queue.tray(workspace, Tray.TODAY)]


def approve(workspace, who):
    deciding.approve(workspace, deciding.draft(workspace, card(workspace, who)))


def test_a_nurse_may_escalate_but_not_decide(doctor, nurse):
    id = card(nurse, "o")
    for decide in (
        lambda: approve(nurse, "o"),
        lambda: deciding.reject(nurse, id, Reason.DISAGREE),
        lambda: deciding.snooze(nurse, id),
    ):
        with pytest.raises(Forbidden, match="Only a clinician"):
            decide()
    assert where(doctor, "o") == {"backlog": ""}
    assert not handoffs.hand_off(nurse, id, Kind.ESCALATE, "Has chest pain on stairs").is_unseen
    assert where(doctor, "o") == where(nurse, "o") == {"today": "Escalated by Nora Quinn"}
    approve(doctor, "o")
    assert "today" not in where(doctor, "o")
    with pytest.raises(Forbidden):
        handoffs.undo(nurse, id)
    handoffs.undo(doctor, id)
    assert where(doctor, "o") == {"today": "Escalated by Nora Quinn"}


def test_a_delegated_card_waits_until_it_is_handed_back(doctor, nurse):
    id = card(doctor, "w")
    handoffs.hand_off(doctor, id, Kind.DELEGATE, "Ask how often he takes it", to="nora")
    assert where(doctor, "w") == {"waiting": "With Nora Quinn"}
    assert where(nurse, "w") == {"today": "Delegated by Dr. Test"}
    handoffs.reply(nurse, id, "Daily")
    assert where(doctor, "w") == {"today": "Reply from Nora Quinn"}
    with pytest.raises(Refused, match="waiting for a reply"):
        handoffs.reply(nurse, id, "Again")
    said = [(act.what, act.details) for act in overview.of_patient(doctor, "w").decisions]
    assert said[0] == ("Nora Quinn replied", ("Daily",)) and len(said) == 2


@pytest.mark.parametrize(
    "kind, news, note",
    [
        (Kind.DELEGATE, observation("sodium", 140, of="w"), "With Nora Quinn"),
        (Kind.ASK, observation("sodium", 140, of="w"), "New data since the question"),
        (Kind.DELEGATE, observation("sodium", 115, of="w"), "Changed since it was handed off"),
    ],
)
def test_what_new_data_brings_back(doctor, nurse, practice, kind, news, note):
    handoffs.hand_off(doctor, card(doctor, "w"), kind, "Any bleeding?", to="Quinn")
    practice.lines(news)
    assert where(doctor, "w") == {"waiting" if note.startswith("With") else "today": note}


def test_it_returns_on_its_day_or_when_the_colleague_leaves(doctor, nurse, clock):
    handoffs.hand_off(doctor, card(doctor, "o"), Kind.DELEGATE, until=TODAY + timedelta(2))
    handoffs.hand_off(doctor, card(doctor, "w"), Kind.DELEGATE, to="Nora")
    with doctor.writing() as db:
        accounts.put(db, replace(nurse.account, removed=True))
    assert where(doctor, "w") == {"today": "Nora Quinn no longer works here"}
    clock.advance(days=1)
    assert where(doctor, "o") == {"waiting": "With any nurse"}
    clock.advance(days=1)
    assert where(doctor, "o") == {"today": "No reply from any nurse"}


def test_a_nurse_cannot_take_a_card_off_the_clinicians_today(doctor, nurse):
    handoffs.hand_off(nurse, card(nurse, "w"), Kind.DELEGATE, to="nurse")
    assert where(doctor, "w") == {"today": "With any nurse"}


def test_not_reached_stays_on_top_even_after_approval(doctor, nurse):
    assert today(doctor)[:2] == ["j", "k"]
    id = card(doctor, "k")
    handoffs.log_call(nurse, id, Reach.NO_ANSWER)
    assert today(doctor)[:2] == ["k", "j"]
    approve(doctor, "k")
    handoffs.log_call(nurse, patients.card(nurse, "k").thread.call_about, Reach.LEFT_MESSAGE)
    assert today(nurse)[0] == "k" and where(doctor, "k")["today"] == "Not reached (2 tries)"
    with pytest.raises(Forbidden):
        handoffs.log_call(nurse, id, Reach.GAVE_UP, "Tried twice")
    handoffs.log_call(nurse, id, Reach.REACHED)
    assert "k" not in today(doctor)


def test_a_missed_call_after_approval_brings_the_patient_back(doctor, nurse):
    approve(doctor, "k")
    about = patients.card(nurse, "k").thread.call_about
    handoffs.log_call(nurse, about, Reach.WRONG_NUMBER)
    assert today(doctor)[0] == "k"
    handoffs.log_call(doctor, about, Reach.GAVE_UP, "Asked the police to visit")
    assert "k" not in today(doctor)


def test_rejecting_the_finding_ends_the_calls(doctor):
    handoffs.log_call(doctor, card(doctor, "k"), Reach.NO_ANSWER)
    deciding.reject(doctor, card(doctor, "k"), Reason.WRONG_DATA)
    assert "k" not in today(doctor)


def test_refusals_move_nothing(doctor, nurse):
    for who, kind, terms, complaint in [
        ("w", Kind.ASK, {}, "what you need to know"),
        ("w", Kind.DELEGATE, {"to": "Norah"}, "does not name one of"),
        ("w", Kind.ESCALATE, {"to": "Nora"}, "does not name one of"),
        ("w", Kind.DELEGATE, {"until": TODAY}, "must be after"),
        ("k", Kind.DELEGATE, {"until": TODAY + timedelta(1)}, "due today"),
        ("w", Kind.DELEGATE, {"words": "x" * 2001}, "over the limit"),
    ]:
        with pytest.raises(Refused, match=complaint):
            handoffs.hand_off(doctor, card(doctor, who), kind, **terms)
        assert where(doctor, who) == {"today": ""}


def test_no_handoffs_hide_a_critical_card_and_no_nurse_hides_any(doctor, clock):
    cards = [patients.card(doctor, who).outcome for who in "kw"]
    people = [Account(f"{r}{n}", "Name", frozenset({r})) for r in Role for n in (1, 2)][:4]
    takers = [Recipient("nurse", "", True), *(Recipient(each.id, "") for each in people)]
    somebody, anyone = st.sampled_from(people), st.sampled_from(takers)
    moves = st.tuples(st.sampled_from(Kind), somebody, anyone, st.sampled_from(Reach))

    @given(st.sampled_from(cards), st.lists(moves, max_size=6), somebody, st.integers(0, 9))
    def check(shown, made, viewer, days):
        thread = [
            Handoff(
                *(kind, by, clock(), TODAY, Grounds.of(shown), ""),
                None if kind in (Kind.REPLY, Kind.CONTACT) else to,
                TODAY + timedelta(5),
                reach if kind is Kind.CONTACT else None,
            )
            for kind, by, to, reach in made
        ]
        view = Viewpoint(viewer, TODAY + timedelta(days), frozenset(p.id for p in people))
        by_clinician = any(Role.CLINICIAN in each.by.roles for each in thread)
        if shown is cards[0] or not by_clinician or days >= 5:
            assert place(thread, shown, view).tray in (None, Tray.TODAY)

    check()
