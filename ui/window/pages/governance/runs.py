"""Runs: what each did, and the reasoning that waits for a person."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QLayout

from app.cards import replaying, reviewing
from app.runtime import directory, history, steering
from app.runtime.history import Account, Listed
from app.workspace import Workspace
from engine.agents.case import Records
from engine.agents.conclusion import Remark
from engine.agents.control import Action
from engine.agents.manifests import REVIEW
from engine.agents.runs import RunStatus
from engine.text import count
from engine.views.printouts import naming
from ui.window.card.reasoning import remarks
from ui.window.card.timeline import timeline
from ui.window.dialogs.grounds import open_grounds
from ui.window.dialogs.replay import ReplayDialog
from ui.window.dialogs.source import open_source
from ui.window.kit.controls import Button, Pressable
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look
from ui.window.kit.parts import (
    STRETCH,
    Item,
    badge,
    bullet,
    column,
    empty_state,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Type
from ui.window.pages.governance.base import View, heading, moment
from ui.window.pages.governance.turns import turns
from ui.window.session import Session

_STATES = {
    "needs review": Badge("Needs review", "eye", "urgent"),
    "paused": Badge("Paused", "circle-pause", "urgent"),
    RunStatus.RUNNING: Badge("Running", "clock", "soon"),
    RunStatus.SUCCEEDED: Badge("Done", "circle-check", "good"),
    RunStatus.FAILED: Badge("Failed", "circle-x", "critical"),
    RunStatus.CANCELLED: Badge("Canceled", "circle-minus", "muted"),
}
_MOST = 200


class _Opened(NamedTuple):
    account: Account
    remarks: list[Remark]
    # Claims whose sources have changed since, which no card would show.
    outdated: int
    session: list[Account]
    outcome: str
    names: dict[str, str]


class RunsView(View[Listed]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Runs", _look, lines=2)

    def reload(self) -> None:
        self.bridge.query(self, partial(history.listed, self.workspace, None, _MOST), self._show)

    def _show(self, runs: list[Listed]) -> None:
        held = sum(each.needs_review for each in runs)
        many = f"The latest {_MOST}" if len(runs) >= _MOST else count(len(runs), "run")
        self.subtitle.setText(f"{many}  ·  {held or 'none'} to review")
        self.show_rows(runs)
        advice = "Specialists read the top of Today, and any other card when you ask them to."
        self.show_empty(None if runs else empty_state("shield-check", "No runs yet", advice))

    def show_current(self) -> None:
        if chosen := self.list.current:
            self.bridge.query(self.list, partial(_open, self.workspace, chosen.run.id), self._draw)

    def _draw(self, opened: _Opened) -> None:
        account = opened.account
        listed = account.listed
        if self.is_drawn(listed.run.id, opened):
            return
        name, _, details = naming(listed.patient).partition("  ·  ")
        items = [
            heading(_STATES[listed.state], moment(listed.started_at), name, details),
            _why_waiting(account),
            self._reasoning(opened),
            section("How it went", timeline(account.chapters)),
            turns(
                account.record,
                opened.names,
                partial(open_source, self, self.session, listed.patient.id),
            ),
            section("This card", label(opened.outcome), *self._session_runs(opened), gap=2),
        ]
        self.draw(listed.run.id, opened, items, *self._actions(opened))

    def _reasoning(self, opened: _Opened) -> QLayout | None:
        listed, record = opened.account.listed, opened.account.record
        raised = record and record.reasoning.assessment.priority
        grounds = partial(open_grounds, self, self.session, listed.patient)
        changed = f"Not shown, because the chart has changed: {count(opened.outdated, 'claim')}."
        return section(
            "What it would add to the card" if listed.needs_review else "What it concluded",
            label(f"It asks for the tier to be {raised.tier}.", Type.STRONG) if raised else None,
            remarks(opened.remarks, grounds) if opened.remarks else None,
            label(changed, tone="urgent") if opened.outdated else None,
        )

    def _session_runs(self, opened: _Opened) -> list[Item]:
        lines: list[Item] = []
        for each in opened.session:
            if (run := each.listed.run) != opened.account.listed.run:
                said = f"Another run, {moment(each.listed.started_at)}"
                line = row(label(said), badge(_STATES[each.listed.state]), margins=(0, 2, 4, 2))
                lines.append(Pressable(said, line, partial(self._go_to, run.id)))
        return lines

    def _go_to(self, id: str) -> None:
        self.list.show_items(self.list.items, id)

    def _actions(self, opened: _Opened) -> list[Item]:
        listed, record = opened.account.listed, opened.account.record
        run, name = listed.run, listed.patient.name

        def button(text: str, act: Callable[[Workspace, str], object], past: str) -> Button:
            steer = partial(act, self.workspace, run.id)
            return Button(text, partial(self.change, steer, f"{past} the run for {name}"))

        if record is None:
            resume = ("Resume", steering.resume, "Resumed")
            return [
                button(*resume) if run.paused else button("Pause", steering.pause, "Paused"),
                button("Cancel the run", steering.cancel, "Canceled"),
            ]
        held, review = listed.needs_review, partial(self._review, opened)
        approvable = held and record.control and record.control.action is not Action.BLOCK
        return [
            Button("Approve…", partial(review, approve=True), look="primary")
            if approvable
            else None,
            Button("Reject…", partial(review, approve=False)) if held else None,
            Button("Run again", partial(self._retry, listed)) if run.workflow == REVIEW else None,
            Button("Replay", partial(self._replay, listed)),
        ]

    def _review(self, opened: _Opened, *, approve: bool) -> None:
        listed, verb = opened.account.listed, "Approve" if approve else "Reject"
        effect = (
            "It will show on the card. No action is approved."
            if approve
            else "It will never show on the card."
        )
        content = column(self._reasoning(opened), label(effect, tone="muted"), STRETCH, gap=12)
        self.ask_why(
            f"{verb} this reasoning",
            naming(listed.patient),
            verb,
            lambda note: steering.review(self.workspace, listed.run.id, approve=approve, note=note),
            f"{'Approved' if approve else 'Rejected'} the reasoning for {listed.patient.name}",
            content,
            "Note (optional)",
        )

    def _retry(self, listed: Listed) -> None:
        def started(run: history.Run) -> None:
            self.wanted = run.id
            self.changed(f"Started another run for {listed.patient.name}")

        self.bridge.mutate(partial(steering.retry, self.workspace, listed.run.id), started)

    def _replay(self, listed: Listed) -> None:
        def replay() -> list[replaying.Replay]:
            return list(replaying.replay(self.workspace, listed.run.id))

        self.bridge.query(
            "replay", replay, lambda r: ReplayDialog(self, listed.patient, r[0]).open()
        )


def _open(workspace: Workspace, id: str) -> _Opened:
    with workspace.reading():
        account = history.account(workspace, id)
        run, said, outdated = account.listed.run, [], 0
        if account.record:
            reasoning = account.record.reasoning
            chart = reviewing.assessment(workspace, run.patient)[1].snapshot
            said = list(reasoning.remarks(Records(chart)))
            outdated = len({each.text for each in reasoning.assessment.every_claim}) - len(said)
        session = history.session(workspace, run.candidate)
        others = [history.account(workspace, each.id) for each in session.runs]
        names = {each.ref: each.name for each in directory.manifests(workspace)}
    return _Opened(account, said, outdated, others, session.outcome, names)


def _why_waiting(account: Account) -> Item:
    listed, record = account.listed, account.record
    if listed.needs_review and record:
        blocked = record.control and record.control.action is Action.BLOCK
        title = "Blocked, so it cannot be approved" if blocked else "Held for a person to review"
        reasons = record.control.reasons if record.control else (record.why,)
    elif listed.run.paused:
        title, reasons = "Paused", (listed.run.paused,)
    else:
        return None
    words = bullet("triangle-alert", "urgent", label(title, Type.STRONG), *map(label, reasons))
    return panel(column(words, margins=(12, 9, 12, 10)), "caution")


def _look(listed: Listed) -> Look:
    run = listed.run
    by = "" if run.workflow == REVIEW else f"Outside agent {run.workflow.partition(':')[2]}"
    said = filter(None, (moment(listed.started_at), by, run.paused or listed.headline))
    return Look(run.id, listed.patient.name, " · ".join(said), _STATES[listed.state])
