"""Chance that repeats exactly on every platform and Python version."""

from collections.abc import Sequence
from random import Random


class Dice:
    """Built on `random()` alone, the only method whose sequence Python promises to keep."""

    def __init__(self, seed: str) -> None:
        self._roll = Random(seed).random

    def chance(self, probability: float) -> bool:
        return self._roll() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._roll()

    def whole(self, low: int, high: int) -> int:
        """A whole number, either end included."""
        return low + int((high - low + 1) * self._roll())

    def around(self, middle: float, reach: float) -> float:
        """Most often near the middle, and never beyond reach: noise must not invent a crisis."""
        return middle + reach * (self._roll() - self._roll())

    def pick[Option](self, options: Sequence[Option]) -> Option:
        return options[int(len(options) * self._roll())]
