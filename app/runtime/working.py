"""Carrying runs out. Each agent's answer is saved as it comes, so a crash repeats little."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from time import monotonic

from msgspec.structs import replace
from sqlite_utils import Database

from app import models
from app.errors import StoreError
from app.progress import Progress, quietly
from app.runtime import cases, controls, directory, ending, starting
from app.workspace import Workspace
from engine.agents.contracts import Call, Contribution, Ending, Transient
from engine.agents.deliberation import deliberate
from engine.agents.manifests import REVIEW, Lifecycle, Manifest, Role
from engine.agents.runs import Trigger
from engine.agents.switches import Use
from engine.agents.turns import Turn
from engine.inference import ModelFailed
from store import database, runs
from store.errors import Busy
from store.runs import Event, Happening, Run

# A run that keeps killing the process must not do so for ever.
MOST_ATTEMPTS = 12


class _Fenced(Exception):
    """This attempt is no longer the run's."""


class _Later(Exception):
    def __init__(self, seconds: float, why: str) -> None:
        super().__init__(why)
        self.seconds = seconds


def work(workspace: Workspace, trigger: Trigger, progress: Progress = quietly) -> int:
    """Starts the runs that are due, carries out all that can go on, and counts those it took up."""
    taken: set[str] = set()
    try:
        # With the lock, any attempt that is still open belongs to a process that has died.
        with database.alone(workspace.folder / "work.lock", wait=False):
            _expire_outside_runs(workspace)
            starting.start_due(workspace, trigger)
            while claimed := claim(workspace):
                waiting = len(runs.running(workspace.db))
                progress("Consulting specialists", len(taken) / (len(taken) + waiting))
                taken.add(claimed.run.id)
                if claimed.make():
                    starting.start_due(workspace, Trigger.RETRY)
    except Busy:
        starting.start_due(workspace, trigger)  # Whoever holds the lock will find them.
    return len(taken)


def claim(workspace: Workspace) -> Attempt | None:
    with workspace.writing() as db:
        while run := runs.next_due(db, REVIEW, workspace.now()):
            past = Counter(each.what for each in runs.events(db, run.id))
            attempts = past[Happening.ATTEMPTED] - past[Happening.PAUSED]
            if attempts < MOST_ATTEMPTS:
                runs.note(db, run.id, Event(Happening.ATTEMPTED, workspace.now()))
                return Attempt(workspace, run, runs.refence(db, run.id))
            ending.close(workspace, run, f"It did not finish in {attempts} attempts", failed=True)
    return None


class Attempt:
    def __init__(self, workspace: Workspace, run: Run, fence: int) -> None:
        self._workspace, self.run, self._fence = workspace, run, fence
        db = workspace.db
        self._inputs, events = runs.inputs(db, run.id), runs.events(db, run.id)
        self._retries = sum(each.what is Happening.ABANDONED for each in events)
        self._saved = {(c.agent, c.context_id): c for e in events if (c := e.contribution)}
        # After a run went stale, only the agents that the change affects are asked again.
        past = (each for each in runs.latest(db, -1, run.patient) if each.workflow == REVIEW)
        before = next((each for each in past if each.id != run.id), None)
        went_stale = before and (record := runs.record(db, before.id)) and record.stale
        earlier = runs.events(db, before.id) if before and went_stale else []
        self._earlier = [each.contribution for each in earlier if each.contribution]

    def make(self) -> bool:
        """Says whether the chart changed under it, so that another run may now be due."""
        workspace, run = self._workspace, self.run
        try:
            if case := cases.reopen(workspace, self._inputs):
                self._cohorts = cases.cohorts(case.chart)
                heard = deliberate(case, self._inputs.roster, self._consult)
                ending.settle(workspace, run, self._fence, self._inputs, case, heard)
            else:
                with self._fenced():
                    ending.close(workspace, run, "The rules have changed", stale=True)
        except _Later as later:
            with suppress(_Fenced), self._fenced() as db:
                due = workspace.now() + timedelta(seconds=later.seconds)
                runs.refence(db, run.id, not_before=due.timestamp())
                runs.note(db, run.id, Event(Happening.ABANDONED, workspace.now(), str(later)))
        except _Fenced:
            return False
        with workspace.reading() as db:
            record = runs.record(db, run.id)
        return record is not None and record.stale

    @contextmanager
    def _fenced(self) -> Iterator[Database]:
        with self._workspace.writing() as db:
            if not runs.holds(db, self.run.id, self._fence):
                raise _Fenced
            yield db

    def _consult(self, turns: Sequence[Turn]) -> list[Contribution]:
        began, logs = monotonic(), [list[Call]() for _ in turns]
        futures = [self._begin(turn, log) for turn, log in zip(turns, logs, strict=True)]
        deadlines = {n: began + turn.agent.timeout_seconds for n, turn in enumerate(turns)}
        heard, delays = {}, []
        while deadlines:
            patience = min(deadlines.values()) - monotonic()
            wait([futures[n] for n in deadlines], max(0, patience), FIRST_COMPLETED)
            for n in [n for n, due in deadlines.items() if futures[n].done() or due <= monotonic()]:
                del deadlines[n]
                try:
                    heard[n] = self._save(self._result(turns[n], futures[n], logs[n]))
                except _Later as later:
                    self._note(Happening.CALLED, calls=logs[n])
                    delays.append(later)
        if delays:
            raise max(delays, key=lambda each: each.seconds)
        return [heard[n] for n in range(len(turns))]

    def _begin(self, turn: Turn, log: list[Call]) -> Future[Contribution]:
        future: Future[Contribution] = Future()

        guard, due = partial(self._guard, turn.agent), monotonic() + turn.agent.timeout_seconds
        serving = models.serving(self._workspace)

        def free_the_model() -> None:
            if monotonic() > due:
                raise ModelFailed("It ran out of time")

        def take() -> None:
            try:
                with models.watched(free_the_model):
                    future.set_result(turn.take(self.run.id, guard, log, serving))
            except Transient as fault:
                future.set_exception(fault)

        saved = self._saved.get((turn.agent.ref, turn.packet.context_id))
        if known := saved or self._reusable(turn):
            future.set_result(known)
        else:
            # A daemon, because an agent that has run out of time must not keep Praxis from closing.
            threading.Thread(target=take, daemon=True).start()
        return future

    def _result(self, turn: Turn, future: Future[Contribution], log: list[Call]) -> Contribution:
        if not future.done():
            return replace(turn.ended(Ending.TIMED_OUT), calls=tuple(log))
        if future.exception() is None:
            return future.result()
        waits = () if turn.agent.lifecycle is Lifecycle.SHADOW else turn.agent.backoff
        if self._retries < len(waits):
            raise _Later(waits[self._retries], f"{turn.agent.name} met a passing fault")
        return replace(turn.ended(Ending.FAILED, "Its retries are used up"), calls=tuple(log))

    def _reusable(self, turn: Turn) -> Contribution | None:
        wanted = turn.agent.ref, turn.packet.grounds, Ending.ANSWERED, ""
        keys = {each.key for each in turn.case.card.findings}
        for each in self._earlier if turn.agent.role is Role.SPECIALIST else ():
            if (
                (each.agent, each.grounds, each.ending, each.fallback) == wanted
                and all(position.finding in keys for position in each.assessment.positions)
                and all(map(turn.case.records.is_fresh, each.cited))
            ):
                return replace(each, context_id=turn.packet.context_id, calls=(), reused=True)
        return None

    def _save(self, said: Contribution) -> Contribution:
        if said.ending is Ending.STOPPED:
            self._note(Happening.CALLED, calls=said.calls)
        elif (said.agent, said.context_id) not in self._saved:
            self._note(Happening.HEARD, said)
        return said

    def _note(
        self, what: Happening, said: Contribution | None = None, calls: Sequence[Call] = ()
    ) -> None:
        with self._fenced() as db:
            runs.note(db, self.run.id, Event(what, self._workspace.now(), "", said, tuple(calls)))

    def _guard(self, version: Manifest, agent: str, tool: str) -> str:
        try:
            with self._workspace.reading() as db:
                if not runs.holds(db, self.run.id, self._fence):
                    return "The attempt has ended"
                if version.ref in directory.out_of_service(self._workspace):
                    return f"{version.name} was taken out of service"
                return controls.why_stopped(self._workspace, Use(self._cohorts, agent, tool))
        except StoreError as error:
            raise Transient from error


def _expire_outside_runs(workspace: Workspace) -> None:
    with workspace.writing() as db:
        for run in (each for each in runs.running(db) if each.workflow != REVIEW):
            (agent,) = runs.inputs(db, run.id).roster.with_role(Role.EXTERNAL)
            if workspace.now() - runs.events(db, run.id)[0].at > timedelta(
                seconds=agent.timeout_seconds
            ):
                ending.close(workspace, run, f"{agent.name} submitted nothing in time")
