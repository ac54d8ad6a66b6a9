from hypothesis import given
from hypothesis import strategies as st

from engine.findings.verdicts import Tier
from engine.triage.notes import Opinion, Suspicion
from engine.triage.reading import read
from engine.triage.suspicion import Screener, pieces
from engine.triage.words import sentences


def test_a_buried_emergency_is_found_in_a_long_message(tier1):
    buried = "Something burst inside my skull"
    text = f"{'I would like to move my appointment. ' * 60}{buried}. Thank you."
    (found,) = Screener.of(tier1).opinion("", text).suspicions
    assert (found.concept, text[found.start : found.end]) == ("thunderclap", buried)


def test_an_ordinary_message_raises_nothing(tier1):
    assert Screener.of(tier1).opinion("", "Please refill my statin.").suspicions == ()


def test_an_opinion_cannot_lower_what_the_lexicon_found():
    text = "I have chest pain"
    opinion = Opinion("", ("model",), "", (Suspicion("chest_pain", Tier.ROUTINE, 0, 6),))
    assert read(text).with_opinion(text, opinion).urgency is Tier.CRITICAL


@given(st.lists(st.sampled_from(["word ", "x" * 300, ". ", "\n"]), max_size=200).map("".join))
def test_pieces_are_short_and_leave_no_word_out(text):
    covered = {at for start, end in pieces(text) for at in range(start, end)}
    assert all(end - start <= 240 for start, end in pieces(text))
    assert all(covered >= set(range(w.start, w.end)) for each in sentences(text) for w in each)
