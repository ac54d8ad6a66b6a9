"""Mark every chart against the measures, for today and for past months.

This is apart from review, which it would slow. It is done when someone asks for the figures, a
little at a time, and is kept until a chart changes.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial
from itertools import batched
from typing import NamedTuple

from app import workers
from app.cards import reviewing
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.assess import Inputs
from engine.chart import Chart
from engine.dates import AsOf
from engine.digests import digest
from engine.entries import with_entries
from engine.findings.rulebook import RuleBook
from engine.practice import measures
from engine.settings import Settings
from engine.snapshot import Snapshot
from store.care import marks
from store.care.marks import Keys, Present
from store.intake import charts

TODAY, PAST = "Measuring the panel", "Working out past months"
_BATCH = 25
# So that a large panel's charts are not all held in memory at once.
_AT_ONCE = 2000

type _Mark[T] = Callable[[Chart, Inputs, RuleBook], T]


class _Due(NamedTuple):
    patient: str
    key: str
    inputs: Inputs


def catch_up(workspace: Workspace) -> Iterator[tuple[str, float]]:
    """Yields its stage and the share done between steps. Stopping early loses nothing."""
    workspace.require(Permission.CHARTS)
    settings = reviewing.rulebook(workspace).settings
    present, past = outstanding(workspace)
    for share, rows in _work(workspace, settings, _present, present):
        with workspace.writing() as db:
            marks.put_present(db, rows)
        yield TODAY, share
    for share, history in _work(workspace, settings, _past, past):
        with workspace.writing() as db:
            marks.put_past(db, history)
        yield PAST, share


def outstanding(workspace: Workspace) -> tuple[list[_Due], list[_Due]]:
    """The charts whose marks are out of date: for today, and for past months."""
    present, past = [], []
    with workspace.reading() as db:
        book, known, day = reviewing.rulebook(workspace), marks.keys(db), workspace.as_of.day
        versions = digest([measures.VERSION, book.versions])
        for patient, inputs in reviewing.current_inputs(workspace, book):
            chart = f"{versions} {inputs.state_version} {inputs.entries and digest(inputs.entries)}"
            keys = Keys(f"{chart} {day}", f"{chart} {day.year}-{day.month}")
            kept = known.get(patient, Keys("", ""))
            present += [_Due(patient, keys.present, inputs)] * (keys.present != kept.present)
            past += [_Due(patient, keys.past, inputs)] * (keys.past != kept.past)
    return present, past


def _work[T](
    workspace: Workspace, settings: Settings, mark: _Mark[T], due: Sequence[_Due]
) -> Iterator[tuple[float, list[tuple[str, str, T]]]]:
    done = 0
    for some in batched(due, _AT_ONCE, strict=False):
        with workspace.reading() as db:
            # A chart that has changed since it was listed is gone, and is left for the next time.
            current = {each.state_version for each in charts.states(db)}
            still = (each for each in some if each.inputs.state_version in current)
            cases = [(each, charts.packed(db, each.inputs.state_version)) for each in still]
        batches = list(batched(cases, _BATCH, strict=False))
        for rows in workers.share(partial(_mark_all, mark, settings), batches):
            done += len(rows)
            yield done / len(due), rows


def _mark_all[T](
    mark: _Mark[T], settings: Settings, cases: Sequence[tuple[_Due, bytes]]
) -> list[tuple[str, str, T]]:
    book = RuleBook(settings)
    whole = ((due, with_entries(charts.unpacked(blob), due.inputs.entries)) for due, blob in cases)
    return [(due.patient, due.key, mark(chart, due.inputs, book)) for due, chart in whole]


def _present(chart: Chart, inputs: Inputs, book: RuleBook) -> Present:
    now = Snapshot(chart, inputs.as_of)
    return Present(measures.marks(now, book), measures.groups(now), *measures.hazards(now, book))


def _past(chart: Chart, inputs: Inputs, book: RuleBook) -> bytes:
    def on(day: date) -> bytes:
        return measures.marks(Snapshot(chart, AsOf(day, float("-inf"))), book)

    return b"".join(map(on, measures.month_ends(inputs.as_of.day)))
