import textwrap
from datetime import date
from uuid import uuid4

from hypothesis import given
from hypothesis import strategies as st

from engine.cards.chart_notes import signed, without_our_notes
from engine.dates import UNDATED
from engine.extraction.documents import Document
from engine.extraction.extractor import extract
from engine.facts import NOTHING, Patient

PATIENT = Patient("Patient/1", UNDATED, NOTHING, "1", "Ana Ruiz")
SCOPED = "Colonoscopy in March 2024 was normal."


def note(body):
    return signed(body, PATIENT, "Dr. Osei", date(2026, 12, 1), str(uuid4()))


@given(st.text(), st.text(), st.text(), st.integers(40, 120))
def test_a_pasted_note_is_blanked_and_the_words_around_it_stay_put(before, body, after, width):
    wrapped = textwrap.fill(note(body), width, break_on_hyphens=False)
    blanked = without_our_notes(f"{before}{wrapped}{after}")
    assert blanked.startswith(before) and blanked.endswith(after)
    assert blanked[len(before) :][: len(wrapped)].isspace()


def test_only_a_clinicians_own_words_are_extracted():
    def mentions(text):
        return extract([Document("DocumentReference/1", "", UNDATED, "Note", text)])

    assert mentions(note(SCOPED)) == []
    assert len(mentions(f"{note('Stable')}\n\n{SCOPED}\n\n{note('Stable')}")) == 1
