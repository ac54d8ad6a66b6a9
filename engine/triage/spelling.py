"""Which of the lexicon's words a written word could be, allowing for endings and slips."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache

NUMBER = "#"
_ENDINGS = ("", "e", "s", "ed", "ing", "ness", "ion", "o", "a")
_SOUNDS = (("ph", "f"), ("ck", "k"), ("z", "s"), ("v", "b"), ("y", "i"), ("ie", "ei"), ("ea", "ee"))
_SHORTEST, _LONGEST = 4, 24


class Speller:
    """A vocabulary word that ends in * stands for every word that begins so."""

    def __init__(
        self, vocabulary: Iterable[str], ordinary: frozenset[str], slips: Mapping[str, str]
    ) -> None:
        self._vocabulary, self._ordinary, self._slips = frozenset(vocabulary), ordinary, slips
        self.forms = lru_cache(20_000)(self._forms)
        self._near = cache(self._index)

    def _index(self, initial: str) -> dict[str, set[str]]:
        """A letter at a time, as needed: a slip never changes the first."""
        near = defaultdict(set)
        for word in (each for each in self._vocabulary if each[0] == initial):
            stem = word.removesuffix("*")
            for whole in [word] if stem == word else [stem + ending for ending in _ENDINGS]:
                for key in (whole, _sound(whole), *_shortened(whole)):
                    near[key].add(whole)
        return near

    def is_known(self, word: str) -> bool:
        return word in self._ordinary or bool(self._as_written(self._slips.get(word, word)))

    def _forms(self, word: str) -> frozenset[str]:
        if word[0].isdecimal():
            return frozenset({NUMBER, word})
        word = self._slips.get(word, word)
        if self.is_known(word) or not _SHORTEST <= len(word) <= _LONGEST:
            return self._as_written(word)
        keys, index = (word, _sound(word), *_shortened(word)), self._near(word[0])
        near = {meant for key in keys for meant in index.get(key, ()) if _slip(word, meant)}
        return frozenset(form for meant in near for form in self._as_written(meant))

    def _as_written(self, word: str) -> frozenset[str]:
        beginnings = (f"{word[:length]}*" for length in range(2, min(len(word), _LONGEST) + 1))
        return self._vocabulary.intersection([word, *beginnings])


def _slip(written: str, meant: str) -> bool:
    """The shorter a word, the likelier that one letter's difference makes it another word."""
    if _sound(written) == _sound(meant):
        return True
    if len(written) != len(meant):
        shorter, longer = sorted((written, meant), key=len)
        return len(meant) >= 5 and shorter in _shortened(longer)
    changed = [pair for pair in zip(written, meant, strict=True) if pair[0] != pair[1]]
    if len(changed) == 1:
        return len(meant) >= (6 if set(changed[0]) <= set("aeiou") else 8)
    return len(changed) == 2 and changed[0] == changed[1][::-1]


def _shortened(word: str) -> Iterator[str]:
    return (word[:at] + word[at + 1 :] for at in range(1, len(word)))


def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = word.replace(spelling, sound)
    return re.sub(r"(.)\1+", r"\1", word)
