"""Each clinician's own routing and wording."""

from collections.abc import Sequence

from msgspec.structs import replace

from app.workspace import Workspace
from engine.access import Permission
from engine.cards.preferences import Preferences
from engine.findings.steps import Step, Verb
from store import config


def current(workspace: Workspace) -> Preferences:
    with workspace.reading() as db:
        return config.get(db, "preferences", Preferences) or Preferences()


def save(workspace: Workspace, chosen: Preferences) -> None:
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        config.put(db, "preferences", chosen)
        workspace.audit("changed preferences")


def remember_wording(
    workspace: Workspace, standard: Sequence[Step], edited: Sequence[Step]
) -> None:
    """Wherever a clinician changed a step's detail, theirs will be offered from now on.

    Never a message, which may speak of this one patient.
    """
    with workspace.writing():
        before = current(workspace)
        changes = {
            str(step): own.detail
            for step, offered in zip(standard, before.apply(standard), strict=True)
            if step.verb is not Verb.TELL and _only_match(step, standard)
            if (own := _only_match(step, edited)) and own.detail != offered.detail
        }
        save(workspace, replace(before, wording=before.wording | changes))


def _only_match(step: Step, steps: Sequence[Step]) -> Step | None:
    """A plan may hold one test twice, for today and as a recheck."""
    same = [
        each
        for each in steps
        if (each.verb, each.text, each.after_days) == (step.verb, step.text, step.after_days)
    ]
    return same[0] if len(same) == 1 else None
