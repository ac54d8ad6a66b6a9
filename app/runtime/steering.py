"""What a person can do to a run."""

from app.errors import Refused
from app.runtime import ending, starting
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.control import Action
from engine.agents.manifests import REVIEW
from engine.agents.runs import RunStatus, Trigger
from store import runs
from store.runs import Event, Happening, Review, Run


def find(workspace: Workspace, id: str) -> Run:
    with workspace.reading() as db:
        if run := runs.get(db, id):
            return run
    raise Refused("There is no such run")


def pause(workspace: Workspace, id: str) -> None:
    workspace.require(Permission.COORDINATE)
    with workspace.writing():
        run = _running(workspace, id)
        ending.pause(workspace, run, f"Paused by {workspace.user}")
        workspace.audit("paused a run", run.patient, id)


def resume(workspace: Workspace, id: str) -> None:
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        if not (run := _running(workspace, id)).paused:
            raise Refused("That run is not paused")
        runs.refence(db, id)
        runs.note(db, id, Event(Happening.RESUMED, workspace.now(), f"Resumed by {workspace.user}"))
        workspace.audit("resumed a run", run.patient, id)


def cancel(workspace: Workspace, id: str, by: str = "") -> None:
    """A run that has already ended keeps its result."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing():
        run = _running(workspace, id)
        ending.close(workspace, run, f"Canceled by {by or workspace.user}")
        workspace.audit("canceled a run", run.patient, f"{id} {by}".strip())


def retry(workspace: Workspace, id: str) -> Run:
    """A new run, on the chart as it is now. The old one and its record stay as they were."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing():
        run = find(workspace, id)
        if run.status is RunStatus.RUNNING or run.workflow != REVIEW:
            raise Refused("Only a run of Praxis's own agents that has ended can be retried")
        workspace.audit("retried a run", run.patient, id)
        return starting.start(workspace, run.patient, Trigger.RETRY)


def review(workspace: Workspace, id: str, *, approve: bool, note: str = "") -> None:
    """Approving shows a held run's grounded claims on its card. It approves no action."""
    workspace.require(Permission.APPROVE)
    with workspace.writing() as db:
        run, record = find(workspace, id), runs.record(db, id)
        if record is None or run not in runs.awaiting_review(db):
            raise Refused("That run is not waiting for review, or its card is no longer current")
        if approve and (not record.control or record.control.action is Action.BLOCK):
            raise Refused("What was blocked or never finished cannot be approved")
        if approve and ending.has_expired(workspace, record.heard):
            raise Refused("That run has expired, so it can no longer be approved; retry it")
        if approve and ending.is_stale(workspace, run, record.heard):
            raise Refused("The chart has changed since that run, so it can no longer be approved")
        runs.add_review(db, id, Review(approve, workspace.user, workspace.now(), note))
        workspace.audit(f"{'approved' if approve else 'rejected'} reasoning", run.patient, id)
        if approve:
            ending.publish(workspace, run, record)


def _running(workspace: Workspace, id: str) -> Run:
    run = find(workspace, id)
    if run.status is not RunStatus.RUNNING:
        raise Refused(f"That run has already ended: it {run.status.words}")
    return run
