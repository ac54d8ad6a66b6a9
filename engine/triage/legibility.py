"""What the lexicon cannot read. Such a message is never taken for an ordinary one."""

from collections.abc import Sequence
from enum import StrEnum

from engine.findings.verdicts import Tier
from engine.terminology.drug_names import read_name
from engine.triage.lexicon import lexicon
from engine.triage.scope import Sentence

MOST_CHARACTERS = 20_000
_LEAST_KNOWN = 0.45
_ENDINGS = ("ing", "ed", "ly", "ness", "ful", "ogy", "gist", "itis", "cion", "ciones")
_LONG_SENTENCE = 6
_FEW_WORDS = 14


class Obstacle(StrEnum):
    EMPTY = "It has no text, so it may hold only an attachment"
    ATTACHMENT = "It only points to an attachment"
    LANGUAGE = "Some of it is not in English or Spanish, or is garbled"
    LENGTH = "It is too long to be sure of"

    @property
    def tier(self) -> Tier:
        """Words that nobody has understood may describe anything."""
        return Tier.SOON if self in (Obstacle.EMPTY, Obstacle.ATTACHMENT) else Tier.URGENT


def obstacle(text: str, sentences: Sequence[Sentence]) -> Obstacle | None:
    if not text.strip():
        return Obstacle.EMPTY
    if len(text) > MOST_CHARACTERS:
        return Obstacle.LENGTH
    parts = [[word.text for word in each.words if word.text.isalpha()] for each in sentences]
    words = [word for part in parts for word in part]
    keys = {match.key for each in sentences for match in each.matches}
    is_explained = not keys.isdisjoint([*lexicon().concepts, *lexicon().intents])
    if "attachment" in keys and len(words) <= _FEW_WORDS and not is_explained:
        return Obstacle.ATTACHMENT
    other_script = sum(not each.isascii() for word in words for each in word)
    long_parts = (part for part in parts if len(part) >= _LONG_SENTENCE)
    if not words or other_script > 3 or any(map(_is_strange, (words, *long_parts))):
        return Obstacle.LANGUAGE
    return None


def _is_strange(words: Sequence[str]) -> bool:
    """Neighbors of Spanish share many of its words, so their own small words count for more."""
    foreign = len(lexicon().foreign.intersection(words))
    if foreign >= max(2, len(words) / 10):
        return True
    # Any language has some two-letter words that look like ours, so those count for less.
    weights = [1 if len(word) > 2 else 0.5 for word in words]
    known = sum(weight for word, weight in zip(words, weights, strict=True) if _is_known(word))
    return known - foreign < _LEAST_KNOWN * sum(weights)


def _is_known(word: str) -> bool:
    speller = lexicon().speller
    is_slip = len(word) > 4 and speller.forms(word)
    is_familiar = speller.is_known(word) or word.endswith(_ENDINGS)
    return bool(is_familiar or is_slip or read_name(word).ingredients)
