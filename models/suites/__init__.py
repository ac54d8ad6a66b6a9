"""What a model must show before it serves: a suite for each kind, on model-labelled cases.

Each suite's module has a `SUITE`. The gate times the calls, and adds the measure of cost.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from importlib.resources import files
from typing import Any

import rtoml
from msgspec import Struct


class Aspect(StrEnum):
    CORRECTNESS = "correctness"
    ABSTENTION = "abstention"
    GROUNDING = "grounding"
    CALIBRATION = "calibration"
    COST = "cost"


class Measure(Struct, frozen=True):
    aspect: Aspect
    # In words for the model card, such as "Finds the right passage first".
    name: str
    # A share from 0 to 1, except that cost is in seconds.
    value: float
    limit: float
    at_most: bool = False
    cases: int = 0

    @property
    def passed(self) -> bool:
        return self.value <= self.limit if self.at_most else self.value >= self.limit


@dataclass(frozen=True)
class Suite[Candidate]:
    # Results from another version no longer count.
    version: str
    run: Callable[[Candidate], Iterable[Measure]]
    # About how many calls `run` makes, to show progress.
    calls: int
    # The most that a call may take, on average.
    most_seconds: float


def share(aspect: Aspect, name: str, outcomes: Iterable[bool], *, at_least: float) -> Measure:
    seen = list(outcomes)
    return Measure(aspect, name, sum(seen) / len(seen) if seen else 0, at_least, cases=len(seen))


def cases(name: str) -> dict[str, Any]:
    return rtoml.loads((files(__name__) / "data" / f"{name}.toml").read_text(encoding="utf-8"))
