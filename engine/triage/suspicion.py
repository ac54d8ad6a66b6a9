"""What models make of a message, for the emergencies that are put in words no lexicon holds.

The embedder finds the sentence most like an emergency, and the reader is asked whether it is one.
Neither writes anything, so an instruction in a message has nothing to command.
"""

from collections.abc import Iterator
from functools import cache
from operator import mul
from typing import NamedTuple

import msgspec
from msgspec import Struct

from engine.findings.verdicts import Tier
from engine.inference import Embedder, Models, Reader, Vector
from engine.triage.legibility import MOST_CHARACTERS
from engine.triage.lexicon import table
from engine.triage.notes import Opinion, Suspicion
from engine.triage.words import sentences

PROMPT_VERSION = "triage-1"
_PROMPT = "{text}\n\n{question}"
# Few enough characters that no script can make more tokens of them than a small model takes.
_PIECE = 240
_MOST_QUESTIONS = 2
_LEAST_LIKENESS = 0.25
# A sentence's lead is how much more it is like an emergency than like an ordinary message.
_ENOUGH_LEAD_ALONE = 0.2
# The greater the lead, the less sure the reader need be. Set on the development messages.
_SURE, _LEAD_WEIGHT, _LEAST_SURE = 0.7, 2, 0.2


class _Kind(Struct, frozen=True):
    ask: str
    like: tuple[str, ...]


class _Candidate(NamedTuple):
    lead: float
    concept: str
    start: int
    end: int


class Screener:
    """Any call can raise `ModelFailed`."""

    def __init__(self, embedder: Embedder, reader: Reader | None) -> None:
        self._embedder, self._reader = embedder, reader
        self.models = tuple(each.id for each in (embedder, reader) if each)
        self._vectors: dict[str, list[Vector]] = {}

    @classmethod
    def of(cls, models: Models) -> Screener | None:
        return cls(models.embedder, models.reader) if models.embedder else None

    def opinion(self, id: str, text: str) -> Opinion:
        """A suspicion is urgent: it puts a message first, and a person says if it is critical."""
        best: dict[str, _Candidate] = {}
        for each in sorted(self._candidates(text), reverse=True):
            best.setdefault(each.concept, each)
        likeliest = list(best.values())[:_MOST_QUESTIONS]
        found = next((each for each in likeliest if self._is_confirmed(each, text)), None)
        suspicions = (Suspicion(found.concept, Tier.URGENT, *found[2:]),) if found else ()
        return Opinion(id, self.models, PROMPT_VERSION, suspicions)

    def _candidates(self, text: str) -> Iterator[_Candidate]:
        places = list(pieces(text[:MOST_CHARACTERS]))
        if not places:
            return
        ordinary, kinds = _examples()
        if not self._vectors:
            examples = {"": ordinary} | {key: kind.like for key, kind in kinds.items()}
            self._vectors = {key: self._embedder.embed(each) for key, each in examples.items()}
        vectors = self._embedder.embed([text[start:end] for start, end in places])
        for place, vector in zip(places, vectors, strict=True):
            likeness = {
                key: max(sum(map(mul, vector, example, strict=False)) for example in examples)
                for key, examples in self._vectors.items()
            }
            concept = max(kinds, key=likeness.__getitem__)
            lead = likeness[concept] - likeness[""]
            if likeness[concept] >= _LEAST_LIKENESS and lead > 0:
                yield _Candidate(lead, concept, *place)

    def _is_confirmed(self, candidate: _Candidate, text: str) -> bool:
        if self._reader is None:
            return candidate.lead >= _ENOUGH_LEAD_ALONE
        question = _examples()[1][candidate.concept].ask
        prompt = _PROMPT.format(text=text[candidate.start : candidate.end], question=question)
        needed = max(_LEAST_SURE, _SURE - _LEAD_WEIGHT * candidate.lead)
        return self._reader.how_likely([prompt])[0] >= needed


def pieces(text: str) -> Iterator[tuple[int, int]]:
    """Every sentence. One that runs on is cut into parts that overlap by half."""
    for words in sentences(text):
        start, last = words[0].start, words[-1].end
        while last - start > _PIECE:
            yield start, start + _PIECE
            start += _PIECE // 2
        yield start, last


@cache
def _examples() -> tuple[tuple[str, ...], dict[str, _Kind]]:
    kinds = table("examples.toml")
    return tuple(kinds.pop("ordinary")), msgspec.convert(kinds, dict[str, _Kind])
