"""A pull from start to finish, with a record of how it ended."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import batched
from typing import TYPE_CHECKING

from msgspec.structs import replace

from app import ehr
from app.cards import reviewing
from app.ehr import access
from app.errors import Cancelled, Refused
from app.intake import importing
from app.progress import Progress, quietly
from app.pulling import keeping, planning
from app.runtime import controls
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.switches import Use
from engine.intake.pulls import Attempt, Gap, Plan
from store import config, database
from store.errors import Busy
from store.intake import people, pulls
from sync.errors import SignInNeeded, Unanswered
from sync.profiles import profiles

if TYPE_CHECKING:
    from app.pulling.visiting import Visit

_SETTLED_AT_ONCE, _REVIEWED_AT_ONCE = 100, 20


def pull(
    workspace: Workspace,
    plan: Plan | None = None,
    progress: Progress = quietly,
    *,
    full: bool = False,
) -> keeping.Tally:
    """Reads what has changed, then reviews. Whatever was read before a failure is kept.

    `plan` stands in for the saved one this once. `full` reads everything again.
    """
    from app.pulling import exporting  # HTTP takes a while to load.

    workspace.require(Permission.COORDINATE)
    access.required(workspace)
    if not workspace.is_training:
        importing.refuse_if_demo(workspace)
    saved = planning.plan(workspace)
    plan = planning.checked(plan or saved)
    with _alone(workspace), _visit(workspace, progress, full) as visit:
        try:
            with _recorded(workspace, plan, visit.tally):
                if why := controls.why_stopped(workspace, Use(integration="ehr")):
                    raise Refused(why)
                if plan.method == "export":
                    exporting.pull(visit, plan, is_everyone=plan.whom == saved.whom)
                else:
                    visit.search(plan, is_everyone=plan.whom == saved.whom)
                if visit.tally.failure and not visit.tally.patients:
                    raise Refused(visit.tally.failure)
                _settle(workspace, visit.tally, progress)
        except Refused:
            _review(workspace, visit.tally, progress)
            raise
        tally = visit.tally
        counts = f"{tally.added} new, {tally.changed} changed and {tally.deleted} deleted records"
        workspace.audit("pulled", detail=f"{tally.patients} patients; {counts}")
        _review(workspace, tally, progress)
    return tally


def pull_patient(workspace: Workspace, id: str) -> None:
    """Reads all of one patient again, by the EHR's id. Raises `Unanswered` if it cannot.

    A type that the EHR never gives is no reason to raise. One that it gave last time is.
    """
    workspace.require(Permission.COORDINATE)
    if workspace.synthetic and not workspace.is_training:
        return
    with _visit(workspace, quietly, full=False) as visit:
        before, after = visit.read_one(id)
    _review_some(workspace, {id})
    for type, lost in after.shortfalls.items():
        is_news = bool(before.read_at) and type not in before.shortfalls
        is_cut_off = lost.gap is not Gap.PARTIAL and bool(after.holding(type).digests)
        if lost.gap.costs(type) and (after.is_unread or is_news or is_cut_off):
            raise Unanswered(f"The chart could not be read again. {lost.why}")


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(database.alone(workspace.folder / "pull.lock", wait=False))
        except Busy:
            raise Refused("A pull is already under way") from None
        yield


@contextmanager
def _visit(workspace: Workspace, progress: Progress, full: bool) -> Iterator[Visit]:
    from app.pulling.visiting import Visit

    with ehr.client(workspace) as client:
        profile = profiles()[access.required(workspace).profile]
        yield Visit(workspace, client, profile, progress, full)


@contextmanager
def _recorded(workspace: Workspace, plan: Plan, tally: keeping.Tally) -> Iterator[None]:
    """Saved before it starts, so that a pull that is killed is known not to have finished."""
    attempt = Attempt(workspace.now(), plan)

    def save(state: Attempt) -> None:
        with workspace.writing() as db:
            config.put(db, pulls.ATTEMPT, state)

    def end(failure: str = "", needs_sign_in: bool = False) -> None:
        save(replace(attempt, ended=workspace.now(), failure=failure, needs_sign_in=needs_sign_in))

    with workspace.writing() as db:
        save(attempt)
        if plan.whom == (usual := planning.plan(workspace)).whom:
            config.put(db, pulls.PLAN, usual)  # A person has chosen it now, so it may be repeated.
    try:
        yield
    except (Unanswered, Refused) as error:
        end(str(error), isinstance(error, SignInNeeded))
        workspace.audit("failed to pull")
        raise Refused(str(error)) from None
    except Cancelled, KeyboardInterrupt:
        end(planning.CANCELED)
        raise
    except Exception as error:
        end(f"Something went wrong inside Praxis ({type(error).__name__})")
        raise
    end(tally.failure)


def _settle(workspace: Workspace, tally: keeping.Tally, progress: Progress) -> None:
    with workspace.reading() as db:
        behind = pulls.behind(db, keeping.kinds_given(db))
    for number, some in enumerate(batched(behind, _SETTLED_AT_ONCE, strict=False)):
        progress("Building charts", number * _SETTLED_AT_ONCE / len(behind))
        keeping.settle(workspace, some, tally)


def _review(workspace: Workspace, tally: keeping.Tally, progress: Progress) -> None:
    """A few at a time, so that a decision made meanwhile does not wait for the whole panel."""
    for number, some in enumerate(batched(sorted(tally.touched), _REVIEWED_AT_ONCE, strict=False)):
        progress("Reviewing patients", number * _REVIEWED_AT_ONCE / len(tally.touched))
        _review_some(workspace, set(some))
    reviewing.refresh(workspace)


def _review_some(workspace: Workspace, ids: set[str]) -> None:
    with workspace.writing() as db:
        for lead in people.leads_of(db, ids):
            reviewing.refresh(workspace, lead)
