"""Kill switches and policies, which take effect at once."""

from msgspec.structs import replace

from app.errors import Forbidden, Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.contracts import Conduct
from engine.agents.control import Effect, Policy, default_policies
from engine.agents.manifests import shipped
from engine.agents.switches import INTEGRATIONS, Authority, Scope, Switch, Use, stop_on
from engine.agents.tools import EXECUTION, TOOLS
from engine.loops.tools import TOOLS as LOOP_TOOLS
from engine.terminology import CODE
from store import agents, config, runs

# Runs that a switch paused begin with this, and go on by themselves when a switch is changed.
BY_A_SWITCH = "Stopped. "


def switches(workspace: Workspace) -> list[Switch]:
    with workspace.reading() as db:
        return config.get(db, "switches", list[Switch]) or []


def why_stopped(workspace: Workspace, use: Use) -> str:
    return str(stop_on(use, switches(workspace)) or "")


def why_no_grounding(workspace: Workspace, reviewer: str) -> str:
    """The reviewer serves whichever agent is excepted from a practice's or a cohort's stop."""
    own = (each for each in switches(workspace) if each.scope in (Scope.GLOBAL, Scope.AGENT))
    return str(stop_on(Use(agent=reviewer), own) or "")


def targets(workspace: Workspace, scope: Scope) -> dict[str, str]:
    """What a switch of this scope can name, each with its name in words."""
    with workspace.reading() as db:
        known = (*shipped(), *(each.manifest for each in agents.history(db)))
    return {
        Scope.COHORT: {codes.key: codes.name for codes in CODE if codes.icd10},
        Scope.AGENT: {each.id: each.name for each in known},
        Scope.TOOL: {
            name: name.replace("_", " ") for name in (*TOOLS, *LOOP_TOOLS, *EXECUTION.values())
        },
        Scope.INTEGRATION: {name: name.upper() for name in INTEGRATIONS},
    }.get(scope, {"": ""})


def set_switch(
    workspace: Workspace, scope: Scope, target: str, stopped: bool | None, reason: str
) -> None:
    """`stopped` False makes an exception to a wider stop, and None removes the switch."""
    workspace.require(Permission.GOVERN)
    role = Authority.CLINICIAN if workspace.may(Permission.TUNE) else Authority.ADMINISTRATOR
    if not reason.strip():
        raise Refused("A kill switch needs a reason")
    with workspace.unconfined(), workspace.writing() as db:
        same = [s for s in switches(workspace) if (s.scope, s.target) == (scope, target)]
        if role is Authority.ADMINISTRATOR and (
            stopped is False or any(each.stopped and each.role is not role for each in same)
        ):
            raise Forbidden("Only a clinician may make an exception, or change a clinician's stop")
        if target not in (allowed := targets(workspace, scope)):
            choices = ", ".join(sorted(allowed)[:40])
            raise Refused(f"A {scope} switch names {f'one of {choices}' if choices else 'nothing'}")
        kept = [each for each in switches(workspace) if each not in same]
        if stopped is not None:
            who = workspace.user, workspace.now()
            kept.append(Switch(scope, target, stopped, reason.strip(), role, *who))
        config.put(db, "switches", kept)
        state = {True: "stopped", False: "allowed", None: "cleared"}[stopped]
        workspace.audit(
            "set a kill switch", detail=f"{scope} {target} {state}, as {role}: {reason}"
        )
        for run in runs.running(db):
            if run.paused.startswith(BY_A_SWITCH):
                runs.refence(db, run.id)


def policies(workspace: Workspace) -> tuple[Policy, ...]:
    with workspace.reading() as db:
        own = config.get(db, "run-policies", dict[Conduct, Policy]) or {}
    return tuple(own.get(each.condition, each) for each in default_policies())


def set_policy(
    workspace: Workspace,
    condition: Conduct,
    enabled: bool | None = None,
    effect: Effect | None = None,
) -> Policy:
    workspace.require(Permission.TUNE)
    with workspace.writing() as db:
        current = {each.condition: each for each in policies(workspace)}
        before = current[condition]
        after = replace(
            before,
            enabled=before.enabled if enabled is None else enabled,
            effect=effect or before.effect,
        )
        changed = {
            name: p
            for name, p in (current | {condition: after}).items()
            if p not in default_policies()
        }
        config.put(db, "run-policies", changed)
        workspace.audit(
            "changed a policy", detail=f"{condition}: {after.effect if after.enabled else 'off'}"
        )
    return after
