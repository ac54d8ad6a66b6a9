"""Change the practice's settings: first see what a change does to Today, then apply it."""

import tomllib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec import Struct

from app.cards import queue, reviewing
from app.cards.queue import Row
from app.errors import Refused
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.assess import Inputs, assess
from engine.cards.outcomes import DecisionCandidate
from engine.cards.ranking import Worklist
from engine.chart import Chart
from engine.digests import digest
from engine.facts import Patient
from engine.findings.rulebook import RuleBook
from engine.settings import Settings, tuning
from engine.settings.tuning import Change, Value
from store import settings as stored
from store.cards import outcomes
from store.cards.outcomes import Standing
from store.intake import charts
from store.settings import Version


class Move(Struct, frozen=True):
    """One patient's card under the present settings and under the new. None is no card."""

    patient: Patient
    before: Standing | None
    after: Standing | None

    @property
    def headline(self) -> str:
        """Of whichever card is the more pressing, since that is what is gained or lost."""
        cards = [card for card in (self.after, self.before) if card]
        return min(cards, key=lambda card: (card.worklist, -card.tier)).headline


class Preview(Struct, frozen=True):
    """Nothing is kept until this is passed to `apply`."""

    base: Settings
    settings: Settings
    changes: list[Change]
    # How many cards each list holds, before and after.
    sizes: dict[Worklist, tuple[int, int]]
    entering: list[Move]
    leaving: list[Move]
    # Those who are on Today both before and after, in another tier.
    retiered: list[Move]
    reordered: bool


class Revision(Struct, frozen=True):
    version: Version
    changes: list[Change]


def current(workspace: Workspace) -> dict[str, Value]:
    return tuning.values(reviewing.rulebook(workspace).settings)


def adjustments(workspace: Workspace) -> list[Change]:
    """Whatever differs from its default."""
    return tuning.differences(Settings(), reviewing.rulebook(workspace).settings)


def history(workspace: Workspace) -> list[Revision]:
    """Newest first."""
    with workspace.reading() as db:
        versions = stored.versions(db)
    steps = pairwise([Settings(), *(each.settings for each in versions)])
    revisions = zip(versions, steps, strict=True)
    return [Revision(version, tuning.differences(*step)) for version, step in revisions][::-1]


def read_pack(path: Path) -> dict[str, object]:
    """A TOML file of settings, in which a table named after a rule holds that rule's values."""
    try:
        return dict(_flatten(tomllib.loads(path.read_text("utf-8-sig"))))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Refused(f"{path.name} is not a TOML file of settings: {error}") from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def preview(
    workspace: Workspace, wanted: Mapping[str, object], progress: Progress = quietly
) -> Preview:
    workspace.require(Permission.TUNE)
    with workspace.reading():
        book = reviewing.rulebook(workspace)
        try:
            proposed = tuning.amended(book.settings, wanted)
        except tuning.BadSetting as problem:
            raise Refused(str(problem)) from None
        changes = tuning.differences(book.settings, proposed)
        if not changes:
            raise Refused("That changes nothing")
        before, after = _both_queues(workspace, book, RuleBook(proposed), progress)
    old, new = (
        {r.patient.id: r.card for rows in q.values() for r in rows} for q in (before, after)
    )
    was, will_be = ([row.patient for row in each[Worklist.TODAY]] for each in (before, after))
    moves = {p.id: Move(p, old.get(p.id), new.get(p.id)) for p in (*was, *will_be)}
    staying = [each for each in will_be if each in was]
    return Preview(
        book.settings,
        proposed,
        changes,
        sizes={name: (len(before[name]), len(after[name])) for name in Worklist},
        entering=[moves[each.id] for each in will_be if each not in was],
        leaving=[moves[each.id] for each in was if each not in will_be],
        retiered=[moves[p.id] for p in staying if old[p.id].tier is not new[p.id].tier],
        reordered=staying != [each for each in was if each in will_be],
    )


def _both_queues(
    workspace: Workspace, present: RuleBook, proposed: RuleBook, progress: Progress
) -> tuple[dict[Worklist, list[Row]], dict[Worklist, list[Row]]]:
    db, known = workspace.db, outcomes.inputs_digests(workspace.db)
    present_inputs = dict(reviewing.current_inputs(workspace, present))
    before, after = [], []
    for done, (id, inputs) in enumerate(reviewing.current_inputs(workspace, proposed)):
        progress("Trying the change", done / len(present_inputs))
        chart = charts.load(db, inputs.state_version)
        is_reviewed = known.get(id) == digest([present_inputs[id], present.versions])
        card = (
            outcomes.standing(db, id) if is_reviewed else _card(chart, present_inputs[id], present)
        )
        if card:
            before.append(Row(chart.patient, card))
        if card := _card(chart, inputs, proposed):
            after.append(Row(chart.patient, card))
    return queue.arrange(before, present.settings), queue.arrange(after, proposed.settings)


def _card(chart: Chart, inputs: Inputs, book: RuleBook) -> Standing | None:
    outcome = assess(chart, inputs, book).outcome
    return Standing.of(outcome) if isinstance(outcome, DecisionCandidate) else None


def apply(
    workspace: Workspace, previewed: Preview, note: str = "", progress: Progress = quietly
) -> int:
    """Returns the new version's number. It commits together with the review that it causes."""
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        if stored.latest(db) != previewed.base:
            raise Refused("The settings have changed since that preview; preview it again")
        number = stored.add(db, workspace.now(), workspace.user, note.strip(), previewed.settings)
        pairs = " ".join(f"{c.setting.key}={tuning.spell(c.after)}" for c in previewed.changes)
        workspace.audit("changed the settings", "", f"Version {number}: {pairs}")
        reviewing.refresh(workspace, progress=progress)
        return number
