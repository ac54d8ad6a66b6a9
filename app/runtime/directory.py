"""The agents that this workspace knows, and the changes of state that need no gate."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import rtoml
from msgspec.structs import replace

from app import models
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.builtin import IMPLEMENTATIONS
from engine.agents.manifests import Lifecycle, Manifest, Role, revised, shipped
from engine.agents.models import versions as model_versions
from engine.agents.models.agents import WITH_A_MODEL
from engine.agents.tools import TOOLS
from store import agents
from store.agents import Amendment, Gate

__all__ = [
    "Amendment",
    "Gate",
    "add_model_version",
    "add_version",
    "find",
    "history",
    "manifests",
    "reinstate",
    "retire",
]

_OUT_OF_SERVICE = (Lifecycle.SUSPENDED, Lifecycle.DISABLED, Lifecycle.DEPRECATED)
_LARGEST_FILE = 100_000
NO_MODEL = {
    tier: f"No model serves as the {role}. Assign one that has passed its gate first"
    for tier, role in ((2, "reasoner"), (3, "arbiter"))
}


def manifests(workspace: Workspace) -> list[Manifest]:
    """Every version of every agent as it now stands, each agent's versions together."""
    with workspace.reading() as db:
        amended = (each.manifest for each in agents.history(db))
        latest = {each.ref: each for each in (*shipped(), *amended)}
    order = list(dict.fromkeys(each.id for each in latest.values()))
    return sorted(latest.values(), key=lambda each: (order.index(each.id), each.version))


def find(workspace: Workspace, name: str) -> Manifest:
    """By "kidney@2", or by "kidney" while only one of its versions is not deprecated."""
    named = [each for each in manifests(workspace) if name in (each.ref, each.id)]
    live = [each for each in named if each.lifecycle is not Lifecycle.DEPRECATED] or named
    if len(live) != 1:
        choices = " or ".join(each.ref for each in live)
        raise Refused(f"Say which version: {choices}" if live else f"There is no agent “{name}”")
    return live[0]


def out_of_service(workspace: Workspace) -> set[str]:
    return {each.ref for each in manifests(workspace) if each.lifecycle in _OUT_OF_SERVICE}


def history(workspace: Workspace, agent: Manifest) -> list[Amendment]:
    with workspace.reading() as db:
        return [each for each in agents.history(db) if each.manifest.ref == agent.ref]


def add_version(workspace: Workspace, file: Path) -> Manifest:
    """A new draft, from a TOML file that gives an agent's `id` and the fields that change."""
    workspace.require(Permission.TUNE)
    if file.stat().st_size > _LARGEST_FILE:
        raise Refused(f"{file.name} is too large to be a manifest")
    with workspace.writing():
        try:
            changes = rtoml.loads(file.read_text("utf-8-sig"))
            versions = [each for each in manifests(workspace) if each.id == changes.get("id")]
            if not versions:
                raise Refused(f"{file.name} must give the id of one of this workspace's agents")
            draft = revised(versions[-1], changes, versions[-1].version + 1)
        except (rtoml.TomlParsingError, UnicodeDecodeError, msgspec.ValidationError) as error:
            raise Refused(f"{file.name}: {error}") from None
        if draft.role in (Role.GROUNDING, Role.EXTERNAL, Role.FOLLOW_THROUGH, Role.WORKFLOW):
            raise Refused(f"{draft.name} cannot be given a new version from a file")
        if strangers := set(draft.tools) - TOOLS.keys():
            raise Refused(f"No agent can be given the tool {', '.join(sorted(strangers))}")
        if (
            draft.implementation
            and (IMPLEMENTATIONS | WITH_A_MODEL).get(draft.implementation, [None])[0] != draft.role
        ):
            raise Refused(f"“{draft.implementation}” cannot do the work of a {draft.role}")
        return amend(workspace, draft, Lifecycle.DRAFT, "Added")


def add_model_version(workspace: Workspace, id: str) -> Manifest:
    """A new draft of a specialist that asks the reasoner, or of the reconciler, the arbiter."""
    workspace.require(Permission.TUNE)
    with workspace.writing():
        versions = [each for each in manifests(workspace) if id in (each.id, each.ref)]
        if not versions:
            raise Refused(f"There is no agent “{id}”")
        base = next((m for m in versions if m.lifecycle is Lifecycle.ACTIVE), versions[-1])
        number = max(each.version for each in manifests(workspace) if each.id == base.id) + 1
        if (draft := model_versions.with_a_model(base, number)) is None:
            raise Refused("Only a specialist or the reconciler can be given a model")
        if model_versions.lacks_its_model(draft, models.serving(workspace)):
            raise Refused(NO_MODEL[draft.model_tier])
        return amend(workspace, draft, Lifecycle.DRAFT, "Added, to ask a model")


def retire(workspace: Workspace, name: str, to: Lifecycle, reason: str) -> Manifest:
    """Suspends, disables or deprecates. Only the last cannot be taken back."""
    workspace.require(Permission.GOVERN)
    if to not in _OUT_OF_SERVICE or not reason.strip():
        raise Refused("Say whether to suspend, disable or deprecate it, and why")
    with workspace.writing():
        return amend(workspace, find(workspace, name), to, reason)


def reinstate(workspace: Workspace, name: str, reason: str) -> Manifest:
    """Back to the stage that it had reached, so that no gate is skipped."""
    workspace.require(Permission.TUNE)
    with workspace.writing():
        agent = find(workspace, name)
        if agent.lifecycle not in _OUT_OF_SERVICE:
            raise Refused(f"{agent.name} is {agent.lifecycle.words}, not suspended or disabled")
        first = (each for each in shipped() if each.ref == agent.ref)
        past = (*first, *(each.manifest for each in history(workspace, agent)))
        stages = [each.lifecycle for each in past if each.lifecycle not in _OUT_OF_SERVICE]
        return amend(workspace, agent, stages[-1], reason or "Reinstated")


def amend(
    workspace: Workspace, agent: Manifest, to: Lifecycle, note: str, gates: Sequence[Gate] = ()
) -> Manifest:
    """One version of an agent is active at a time, so making one active disables another."""
    if agent.lifecycle is Lifecycle.DEPRECATED:
        raise Refused(f"{agent.name} version {agent.version} is deprecated; add a new version")
    with workspace.writing() as db:
        for other in manifests(workspace) if to is Lifecycle.ACTIVE else ():
            if other.id == agent.id and other.ref != agent.ref and other.lifecycle is to:
                amend(workspace, other, Lifecycle.DISABLED, f"Replaced by version {agent.version}")
        changed = replace(agent, lifecycle=to)
        agents.add(db, Amendment(changed, workspace.user, workspace.now(), note, tuple(gates)))
        workspace.audit("changed an agent", detail=f"{agent.ref}: {to}")
    return changed
