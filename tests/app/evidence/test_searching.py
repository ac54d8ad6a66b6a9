from datetime import date, timedelta

import pytest

from app import evidence, models
from app.cards import reviewing
from app.errors import Refused
from app.evidence import indexing
from engine.inference import ModelFailed, Models
from tests.support import fhir
from tests.support.documents import note


class Letters:
    """A very small embedder: texts are alike if they have the same share of each vowel."""

    def __init__(self, id="letters", vowels="aeiou"):
        self.id, self._vowels, self.texts = id, vowels, []

    def embed(self, texts):
        self.texts += texts
        return [[text.count(vowel) for vowel in self._vowels] for text in texts]


@pytest.fixture
def serve(monkeypatch):
    def assign(embedder):
        monkeypatch.setattr(models, "serving", lambda: Models(embedder))
        return embedder

    return assign


def texts(practice, query, patient="p1"):
    return [each.text for each in evidence.search(practice.workspace, patient, query)]


def finish(workspace):
    order = []
    while (turn := evidence.take_turn(workspace)).more:
        order += turn.advanced
    return order


def test_a_passage_is_its_span_of_the_document(practice):
    text = "😀 Feels well today, with no new complaints at all.\n\nPolyps were removed."
    practice.bundle(fhir.patient(), note(text, id="n"))
    (found,) = evidence.search(practice.workspace, "p1", "any polyp?")
    assert (found.source, found.title) == ("DocumentReference/n", "Progress note")
    assert found.text == text[slice(*found.span)] == "Polyps were removed."


def test_a_search_stays_within_one_patient(practice, serve):
    serve(Letters())
    practice.bundle(fhir.patient(), note("Gout flare.", id="n"))
    practice.bundle(fhir.patient("p2"), note("Gout again.", id="n", of="p2"))
    finish(practice.workspace)
    assert texts(practice, "gout again") == ["Gout flare."]
    assert texts(practice, "gout flare", "p2") == ["Gout again."]
    with pytest.raises(Refused):
        texts(practice, "gout", "nobody")


@pytest.mark.parametrize(
    "query", ['"gout', "NOT gout", "text:gout", "gout*)", "NEAR(gout\0", "-gout"]
)
def test_a_query_is_only_text(practice, query):
    practice.bundle(fhir.patient(), note("Gout flare."))
    assert texts(practice, query) == ["Gout flare."]
    assert texts(practice, '"*') == []


@pytest.mark.parametrize("query", ["statins", "Lipitor"])
def test_a_drug_is_found_by_its_class_or_its_brand(practice, query):
    practice.bundle(fhir.patient(), note("Aches on atorvastatin."), note("Nystatin for thrush."))
    assert texts(practice, query) == ["Aches on atorvastatin."]


def test_a_changed_or_withdrawn_document_replaces_its_passages(practice):
    practice.bundle(fhir.patient(), note("Left knee.", id="n", meta=fhir.updated(3)))
    assert texts(practice, "knee") == ["Left knee."]
    practice.lines(note("Right knee.", id="n", meta=fhir.updated(2)))
    assert texts(practice, "left knee") == ["Right knee."]
    practice.lines(note("Right knee.", id="n", meta=fhir.updated(1), status="entered-in-error"))
    assert texts(practice, "knee") == []


def test_a_pinned_workspace_knows_nothing_later(practice, clock):
    practice.bundle(fhir.patient(), note("Old knee.", days=90), note("New knee.", days=2))
    assert len(texts(practice, "knee")) == 2
    reviewing.review(practice.workspace, date(2026, 12, 1) - timedelta(30))
    assert texts(practice, "knee") == ["Old knee."]


def test_text_is_embedded_once_for_each_embedder(practice, serve):
    first = serve(Letters())
    practice.bundle(fhir.patient(), note("aaa", days=9), note("aaa", days=8))
    assert first.texts == []
    finish(practice.workspace)
    practice.lines(note("ooo"))
    finish(practice.workspace)
    assert first.texts == ["aaa", "ooo"]
    second = serve(Letters("other", "oa"))
    finish(practice.workspace)
    assert second.texts == ["aaa", "ooo"]
    found = evidence.find(practice.workspace, "p1", "zoo")
    assert [each.text for each in found.passages] == ["ooo"] and not found.has_words


def test_a_failing_model_leaves_search_by_words(practice, serve):
    def fail(texts):
        raise ModelFailed

    serve(Letters()).embed = fail
    practice.bundle(fhir.patient(), note("Gout flare."))
    found = evidence.find(practice.workspace, "p1", "gout")
    assert found.passages and not found.by_meaning
    assert not evidence.take_turn(practice.workspace).more


def test_the_top_of_the_queue_is_read_first_and_import_reads_nothing(practice, monkeypatch):
    monkeypatch.setattr("app.evidence.background._SECONDS_A_TURN", -1)
    practice.bundle(fhir.patient("a"), note("Well.", of="a"))
    practice.bundle(fhir.patient("b"), fhir.observation("loinc:2823-3", 6.8, "mmol/L", of="b"))
    practice.bundle(fhir.patient("c"))
    reviewing.review(practice.workspace)
    assert indexing.current_shelf(practice.workspace, "a") is None
    assert not evidence.find(practice.workspace, "a", "well", wait=False).ready
    assert evidence.take_turn(practice.workspace, first="c").advanced == {"c"}
    assert finish(practice.workspace) == ["b", "a"]


def test_a_turn_carries_on_from_the_last_and_then_finds_newcomers(practice, monkeypatch):
    monkeypatch.setattr("app.evidence.background._SECONDS_A_TURN", -1)
    for id in "ab":
        practice.bundle(fhir.patient(id), note("Well.", of=id))
    turn = evidence.take_turn(practice.workspace)
    practice.bundle(fhir.patient("c"), note("Well.", of="c"))
    order = [*turn.advanced]
    while (turn := evidence.take_turn(practice.workspace, left=turn.left)).more:
        order += turn.advanced
    assert sorted(order[:2]) == ["a", "b"] and order[2:] == ["c"]


def test_the_real_embedder_finds_what_words_cannot(practice, tier1):
    notes = "Drinks four beers most nights.", "Slipped on the ice.", "Refills sent."
    practice.bundle(fhir.patient(), *map(note, notes))
    assert texts(practice, "alcohol use")[0] == notes[0]
