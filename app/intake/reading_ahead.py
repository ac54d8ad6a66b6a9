"""Small files are read before their turn, several at a time, on whichever cores are free."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from app import workers
from app.intake.formats import Reader
from app.intake.repeats import Gave
from engine.intake.records import Parcel
from sync.files import InputFile, NotOurFormat

# So many bytes of FHIR make a job of weight 1.
_JOB_BYTES = 4 << 20
_OPENING_BYTES = 10_000
# A file that weighs more is read in its turn, a parcel at a time.
_HEAVIEST = 3

type Parcels = Iterable[tuple[Parcel, int]]


class Errand(NamedTuple):
    """`known` is what the file gave before, if it need not be read again."""

    file: InputFile
    reader: Reader
    digest: bytes
    known: Gave | None

    @property
    def weight(self) -> float:
        return self.file.likely_size * self.reader.effort / _JOB_BYTES

    @property
    def can_go_ahead(self) -> bool:
        return not (self.known or self.reader.needs_workspace) and self.weight <= _HEAVIEST


def read(errands: Iterable[Errand]) -> Iterator[tuple[Errand, Parcels]]:
    """In order. A file that was not read ahead is read only if its parcels are asked for."""
    batches, to_share = tee(_batches(errands))
    jobs = ([each if each.can_go_ahead else None for each in batch] for batch in to_share)
    for early, batch in zip(workers.share(_read_all, jobs, _weight), batches, strict=True):
        for errand, parcels in zip(batch, early, strict=True):
            yield errand, _in_its_turn(errand) if parcels is None else parcels


def _batches(errands: Iterable[Errand]) -> Iterator[list[Errand]]:
    batch, weight = [], 0.0
    for errand in errands:
        batch.append(errand)
        weight += _weight([errand if errand.can_go_ahead else None])
        if weight >= 1:
            yield batch
            batch, weight = [], 0
    yield batch


def _weight(job: list[Errand | None]) -> float:
    return len(job) * _OPENING_BYTES / _JOB_BYTES + sum(each.weight for each in job if each)


def _read_all(job: list[Errand | None]) -> list[Parcels | None]:
    return [_read_now(errand) if errand else None for errand in job]


def _read_now(errand: Errand) -> Parcels | None:
    try:
        return list(errand.reader.parcels(errand.file))
    except NotOurFormat:
        return None  # It says so again in its turn.


def _in_its_turn(errand: Errand) -> Parcels:
    yield from errand.reader.parcels(errand.file)
