"""Open loops when a card is approved, and run each again whenever it might stand elsewhere.

Loops go by the workspace's clock, not by a pinned review date: people wait in real time.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from app import ehr
from app.cards import reviewing
from app.loops import asking
from app.progress import Progress, quietly
from app.runtime import cases, controls, directory
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.manifests import Role
from engine.agents.switches import Use
from engine.cards.writes import Delivery
from engine.chart import Chart
from engine.dates import spell
from engine.digests import digest
from engine.entries import with_entries
from engine.facts import Slot
from engine.loops import acts, charge, goals, runs
from engine.loops.acts import Did
from engine.loops.dossier import Dossier, Fetched, end_of_day, excerpt
from engine.loops.goals import Approved, Kind, Loop
from engine.loops.runs import Inputs, Run
from engine.loops.states import State
from engine.rules.circumstances import hospice, may_be_in_hospice, may_have_died
from engine.snapshot import Snapshot
from engine.terminology import CODE
from store.cards import handoffs, loops, outbox
from store.cards.loops import Goal, Watch
from store.care import entries
from store.intake import charts, imports


def opened_by(workspace: Workspace, approved: Approved) -> tuple[Loop, ...]:
    with workspace.reading():
        chart = _chart(workspace, approved.card.patient)
        due_days = reviewing.rulebook(workspace).settings.due_days
    return tuple(goals.opened_by(approved, chart, due_days))


def open_for(workspace: Workspace, decision: int, approved: Approved) -> None:
    """In the approval's own transaction."""
    with workspace.writing() as db:
        loops.add(db, approved.card.patient, decision, opened_by(workspace, approved))
        refresh(workspace, approved.card.patient)


def refresh(workspace: Workspace, patient: str) -> None:
    """One patient's loops, at once and without asking the EHR."""
    with workspace.writing() as db:
        if watched := loops.watched(db, patient):
            _Pass(workspace).over(patient, watched)


def withdraws(workspace: Workspace, patient: str, write: str) -> bool:
    """Asked just before sending, in case a result or an opt-out has come since the last pass."""
    refresh(workspace, patient)
    item = outbox.get(workspace.db, write)
    return item is not None and item.state is Delivery.CANCELLED


def follow(workspace: Workspace, progress: Progress = quietly) -> int:
    """Runs every loop that may have news, and counts those that had. The EHR is asked daily."""
    with workspace.reading() as db:
        watched = loops.watched(db)
    if not watched:
        return 0
    due: dict[str, list[Watch]] = defaultdict(list)
    with asking.Line(workspace) as line:
        this = _Pass(workspace, line)
        for each in watched:
            if each.seen != this.sight(each) or this.should_ask(each):
                due[each.patient].append(each)
        for done, (patient, theirs) in enumerate(due.items()):
            progress("Following loops", done / len(due))
            this.over(patient, theirs)
    return this.changed


def catch_up(workspace: Workspace, progress: Progress = quietly) -> int:
    """Before loops are shown. Someone who may only read sees them as they last stood."""
    workspace.require(Permission.CHARTS)
    return follow(workspace, progress) if workspace.may(Permission.COORDINATE) else 0


def check(workspace: Workspace, patient: str, id: str) -> None:
    """One loop, asking the EHR now. No transaction may be open."""
    workspace.require(Permission.COORDINATE)
    with workspace.reading() as db:
        watched = [each._replace(asked="") for each in loops.watched(db, patient) if each.id == id]
    with asking.Line(workspace) as line:
        _Pass(workspace, line).over(patient, watched)


def _chart(workspace: Workspace, patient: str) -> Chart:
    db = workspace.db
    noted = entries.standing(db, patient).get(patient, ())
    chart = charts.load(db, charts.states(db, patient)[0].state_version)
    return with_entries(chart, [fact for entry in noted for fact in entry.facts])


class _Pass:
    def __init__(self, workspace: Workspace, line: asking.Line | None = None) -> None:
        self._workspace, self._now, self.changed = workspace, workspace.now(), 0
        with workspace.reading() as db:
            known = directory.manifests(workspace)
            self._agents = tuple(each for each in known if each.role is Role.FOLLOW_THROUGH)
            self._is_stale = reviewing.is_stale(workspace, reviewing.rulebook(workspace).settings)
            self._address = ehr.address(workspace)
            around = self._agents, controls.switches(workspace), imports.count(db)
        self._line = line if self._address else None
        self._world = digest([self._now.date(), self._is_stale, self._address, around])

    def sight(self, loop: Watch) -> str:
        """A loop that has ended can only be reopened by news of its patient."""
        return digest([loop.news, loop.is_open and self._world])

    def should_ask(self, loop: Watch) -> bool:
        return bool(self._line) and loop.is_open and loop.asked != self._now.date().isoformat()

    @cached_property
    def _imported_slots(self) -> list[Slot]:
        return asking.imported_slots(self._workspace)

    def over(self, patient: str, watched: Sequence[Watch]) -> None:
        workspace, today = self._workspace, self._now.date()
        with workspace.reading() as db:
            if not charts.states(db, patient):
                return  # Merged into another chart since this pass began.
            known = Snapshot(_chart(workspace, patient), end_of_day(self._now))
            theirs, cohorts = loops.goals(db, patient), cases.cohorts(known)

        def guard(agent: str, tool: str) -> str:
            return controls.why_stopped(workspace, Use(cohorts, agent, tool))

        for each in watched:
            with workspace.reading() as db:
                recorded, before = loops.acts(db, each.id), loops.last_run(db, each.id)
                inputs = self._inputs(each.id, theirs, known, recorded, before)
            line = self._line if self.should_ask(each) else None
            run = runs.run(inputs, guard, asking.Asker(line, inputs.dossier) if line else None)
            with workspace.writing() as db:
                # While the EHR was being asked, a person may have got there first.
                if (recorded, before) == (loops.acts(db, each.id), loops.last_run(db, each.id)):
                    self._keep(run, before, recorded)
                    seen = self.sight(each._replace(is_open=run.standing.state.is_open))
                    loops.mark_seen(db, each.id, seen, today if line else None)

    def _inputs(
        self,
        id: str,
        theirs: Sequence[Goal],
        known: Snapshot,
        recorded: Sequence[acts.Act],
        before: Run | None,
    ) -> Inputs:
        db = self._workspace.db
        turn, is_withdrawn, loop = next(each for each in theirs if each.loop.id == id)
        standing = acts.standing(recorded)
        if elsewhere := [*self._tried_elsewhere(loop, known.patient.id, theirs)]:
            standing = sorted([*standing, *elsewhere], key=lambda act: act.at)
        writes = (loop.action, *(act.write for act in standing if act.write))
        items = {write: item for write in writes if (item := outbox.carrying(db, write))}
        has_closed = before is not None and before.standing.state is State.CLOSED
        later = (each.loop for each in theirs if each.turn > turn and not each.is_withdrawn)
        withdrawn = ""
        # An order that reached the EHR is followed, whatever became of its approval.
        sent = items.get(loop.action)
        if is_withdrawn and not (sent and sent.state.may_have_arrived):
            withdrawn = "Its approval was withdrawn"
        elif not has_closed and (new := next((n for n in later if n.replaces(loop)), None)):
            withdrawn = f"Approved again on {spell(new.opened.date())}"
        dossier = Dossier(
            loop,
            self._now,
            excerpt(known.chart, loop),
            tuple(standing),
            {write: (item.state, item.detail) for write, item in items.items()},
            withdrawn,
            _circumstance(known),
            self._is_stale,
        )
        fetched = before.inputs.fetched if before and self._address else Fetched()
        if loop.kind in (Kind.VISIT, Kind.REFERRAL):
            slots = fetched.slots if self._address else self._imported_slots
            if not isinstance(slots, str):
                slots = asking.on_offer(self._workspace, dossier, slots)
            fetched = Fetched(slots, fetched.claims, fetched.papers)
        earlier = {turn.agent: turn.signs for turn in before.turns} if before else {}
        return Inputs(dossier, self._agents, before.standing if before else None, earlier, fetched)

    def _tried_elsewhere(
        self, loop: Loop, patient: str, theirs: Sequence[Goal]
    ) -> Iterator[acts.Act]:
        """A call is recorded once: on the discharge's card, or on any one of a set of tests."""
        db = self._workspace.db
        if loop.kind is Kind.DISCHARGE:
            yield from charge.calls(loop, handoffs.of_patient(db, patient, ended_too=True).values())
        for _, is_withdrawn, other in theirs:
            if other.id != loop.id and other.goes_with(loop) and not is_withdrawn:
                made = acts.standing(loops.acts(db, other.id))
                yield from (each for each in made if each.did in acts.ATTEMPTS)

    def _keep(self, run: Run, before: Run | None, recorded: Sequence[acts.Act]) -> None:
        db, dossier, standing = self._workspace.db, run.inputs.dossier, run.standing
        if before is None or run.upshot != before.upshot:
            loops.add_run(db, run)
            self.changed += 1
            was = charge.bearing(dossier.loop, before.standing if before else None, dossier.today)
            if was != charge.bearing(dossier.loop, standing, dossier.today):
                reviewing.refresh(self._workspace, dossier.chart.patient.id)
        is_unwanted = not dossier.chart.patient.may_be_reminded or bool(dossier.circumstance)
        for act in acts.standing(recorded):
            is_moot = not standing.state.is_open or (is_unwanted and act.did is Did.REMINDED)
            if act.write and is_moot and (item := outbox.carrying(db, act.write)):
                outbox.stop(db, [item], Delivery.CANCELLED, "Not sent: it is no longer wanted")


def _circumstance(known: Snapshot) -> str:
    if not known.patient.active or known.has(CODE.transferred):
        return "Is no longer a patient of the practice"
    if may_have_died(known):
        return "May have died"
    if hospice(known):
        return "Is in hospice care"
    return "May be in hospice care" if may_be_in_hospice(known) else ""
