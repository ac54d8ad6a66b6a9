"""What was measured, by the clock and in processor time."""

from collections.abc import Sequence
from math import ceil
from time import perf_counter, process_time
from typing import NamedTuple, Self


class Spent(NamedTuple):
    """Seconds. Processor time is of every thread, and suffers less from a busy machine."""

    wall: float
    cpu: float

    @classmethod
    def so_far(cls) -> Self:
        return cls(perf_counter(), process_time())

    def less(self, other: Spent) -> Spent:
        return Spent(self.wall - other.wall, self.cpu - other.cpu)


class Figure(NamedTuple):
    work: str
    value: float
    unit: str
    target: float | None = None
    # The same figure in processor time.
    cpu: float | None = None

    def __str__(self) -> str:
        cpu = "" if self.cpu is None else f"CPU {self.cpu:g}"
        verdict = ""
        if self.target is not None:
            verdict = f"target {self.target:g}" + ", missed" * (self.value > self.target)
        return f"{self.work:52} {self.value:7g} {self.unit:3} {cpu:10} {verdict}".rstrip()


def percentile(spent: Sequence[Spent], share: float) -> Spent:
    """By nearest rank, so that it is always a time that was really taken."""
    return Spent(*(sorted(each)[ceil(share * len(each)) - 1] for each in zip(*spent, strict=True)))


def seconds(work: str, spent: Spent, target: float | None = None) -> Figure:
    return Figure(work, round(spent.wall, 2), "s", target, round(spent.cpu, 2))


def milliseconds(work: str, spent: Spent, target: float | None = None) -> Figure:
    return Figure(work, round(1000 * spent.wall), "ms", target, round(1000 * spent.cpu))
