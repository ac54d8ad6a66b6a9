"""Review the panel: assess every patient whose inputs have changed, and publish the outcomes."""

from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from itertools import batched
from typing import NamedTuple

from msgspec import Struct

from app import workers
from app.cards import assessing
from app.errors import Refused
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.cards import ranking
from engine.cards.assess import Assessment, Inputs, assess
from engine.digests import digest
from engine.findings.rulebook import RuleBook
from engine.loops import charge
from engine.settings import Settings
from store import config, runs
from store import settings as stored
from store.cards import decisions, loops, outcomes
from store.care import entries, messages
from store.intake import charts, imports, pulls

_PINNABLE = (date(1971, 1, 1), date(2899, 12, 31))


class Refreshed(NamedTuple):
    """How many patients were assessed again, and how many outcomes had never been seen before."""

    scored: int
    published: int


class Funnel(Struct, frozen=True):
    as_of: date
    pinned: bool
    patients: int
    candidates: int
    today: int
    backlog: int
    routine: int
    no_action: int
    incomplete: int
    # As `Refreshed` by the review that returned this.
    scored: int = 0
    published: int = 0
    # Cards that rank high enough for specialists, and those that they assessed afresh.
    strong: int = 0
    reasoned: int = 0


def rulebook(workspace: Workspace, version: str | None = None) -> RuleBook:
    """With the latest settings, or with those whose digest an outcome names."""
    with workspace.reading() as db:
        return assessing.book_for(
            stored.latest(db) if version is None else stored.with_digest(db, version)
        )


def review(workspace: Workspace, as_of: date | None = None, progress: Progress = quietly) -> Funnel:
    """Pins the workspace to `as_of`, or without it returns the workspace to the present."""
    workspace.require(Permission.COORDINATE)
    if as_of and not _PINNABLE[0] <= as_of <= _PINNABLE[1]:
        raise Refused(f"A review needs a date from {_PINNABLE[0]} to {_PINNABLE[1]}")
    with workspace.writing() as db:
        if as_of != workspace.pinned:
            config.put(db, "pinned", as_of)
            workspace.audit(
                "pinned the date" if as_of else "unpinned the date", "", str(as_of or "")
            )
        return funnel(workspace, *refresh(workspace, progress=progress))


def refresh(
    workspace: Workspace, patient: str | None = None, progress: Progress = quietly
) -> Refreshed:
    """Brings everyone, or one patient, up to date without moving the workspace's date."""
    with workspace.writing() as db:
        book, known = rulebook(workspace), outcomes.inputs_digests(db, patient)
        due = {
            id: (inputs, key)
            for id, inputs in current_inputs(workspace, book, patient)
            if (key := digest([inputs, book.versions])) != known.get(id)
        }
        cases = ((charts.packed(db, inputs.state_version), inputs) for inputs, _ in due.values())
        batches = batched(cases, assessing.BATCH, strict=False)
        published = 0
        assessed = workers.share(partial(assessing.assess_all, book.settings), batches)
        for done, batch in enumerate(assessed):
            progress("Reviewing patients", done * assessing.BATCH / len(due))
            for outcome, letters in batch:
                published += outcomes.publish(db, outcome, due[outcome.patient][1])
                messages.publish(db, outcome.patient, letters)
        if due:
            charts.watch(db, due, workspace.as_of.day)
            # So that a replay after an update can name the rules that changed.
            config.put(db, f"rules:{book.versions.rules}", book.rule_versions)
        return Refreshed(len(due), published)


def funnel(workspace: Workspace, scored: int = 0, published: int = 0) -> Funnel:
    counts = outcomes.tally(workspace.db)
    pressing = (card.tier for _, card in outcomes.cards(workspace.db, ranking.Worklist.TODAY))
    spilled = ranking.overflow(pressing, rulebook(workspace).settings.today_holds)
    lists = counts["today"] - spilled, counts["backlog"] + spilled, counts["routine"]
    quiet = counts["no_action"], counts["incomplete"]
    pinned = workspace.pinned is not None
    return Funnel(
        workspace.as_of.day, pinned, counts.total(), sum(lists), *lists, *quiet, scored, published
    )


def current_inputs(
    workspace: Workspace, book: RuleBook, patient: str | None = None
) -> Iterator[tuple[str, Inputs]]:
    db, as_of = workspace.db, workspace.as_of
    decided, entered = decisions.standing(db, patient), entries.standing(db, patient)
    attached, stale = runs.attachments(db, patient), is_stale(workspace, book.settings)
    noted, followed = messages.notes(db, patient), loops.standings(db, patient)
    today = workspace.now().date()  # Loops go by the clock, even when the review is pinned.
    for state in charts.states(db, patient):
        watched_since = min(state.watched_since or as_of.day, as_of.day)
        memories = decided.get(state.patient, ())
        theirs = followed.get(state.patient, ())
        rulings = {r.key: charge.prolonged(r, theirs) for each in memories for r in each.rulings}
        facts = (
            *(fact for entry in entered.get(state.patient, ()) for fact in entry.facts),
            *(charge.marked(order, theirs, today) for each in memories for order in each.orders),
        )
        remembered = (*rulings.values(),), stale, facts, (*attached.get(state.patient, ()),)
        open_work = (*noted.get(state.patient, ()),), charge.held(theirs)
        inputs = Inputs(state.state_version, as_of, watched_since, *remembered, *open_work)
        yield state.patient, inputs


def data_arrived(workspace: Workspace) -> datetime | None:
    """A pull that found nothing new still shows that the data is current."""
    pulled = pulls.oldest_read(workspace.db)
    times = (imports.last_arrival(workspace.db), pulled and pulled.astimezone())
    return max(filter(None, times), default=None)


def is_stale(workspace: Workspace, settings: Settings) -> bool:
    arrived = data_arrived(workspace)
    idle_days = (workspace.as_of.day - arrived.date()).days if arrived else 0
    return idle_days > settings.stale_after_days


def assessments(
    workspace: Workspace, patient: str | None = None, *, explain: bool = False
) -> Iterator[tuple[Inputs, Assessment]]:
    """Everyone, or one patient, as they stand now. Nothing is published."""
    with workspace.reading() as db:
        book = rulebook(workspace)
        for _, inputs in current_inputs(workspace, book, patient):
            chart = charts.load(db, inputs.state_version)
            yield inputs, assess(chart, inputs, book, explain=explain)


def assessment(
    workspace: Workspace, patient: str, *, explain: bool = False
) -> tuple[Inputs, Assessment]:
    found = list(assessments(workspace, patient, explain=explain))
    if not found:
        raise Refused("There is no such patient in this workspace")
    return found[0]
