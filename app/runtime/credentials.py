"""Registering outside agents. Until one is registered, nothing can come in."""

import secrets
from contextlib import suppress
from enum import StrEnum
from hashlib import sha256

import msgspec
from msgspec import Struct

from app.errors import Refused
from app.runtime import directory, ending
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.manifests import Lifecycle, Manifest, Role
from engine.agents.tools import TOOLS
from store import config, runs

_WINDOW = ("a1c", "creatinine", "egfr", "potassium", "hemoglobin", "ldl", "systolic", "diastolic")


class Access(StrEnum):
    READ = "read"
    RUN = "run"


class Credential(Struct, frozen=True):
    agent: str
    access: Access


def register(workspace: Workspace, id: str, name: str, access: Access) -> str:
    """Returns the credential, which is kept only as a hash. Doing it again replaces the last."""
    workspace.require(Permission.TUNE)
    name = " ".join(name.split()) or id
    with workspace.writing():
        for own in directory.manifests(workspace):
            if own.role is not Role.EXTERNAL and (id == own.id or name.lower() == own.name.lower()):
                raise Refused(
                    f"{own.name} is one of Praxis's own agents; choose another name or id"
                )
        earlier = _versions(workspace, id)
        agent = _manifest(id, name, len(earlier) + 1)
        _withdraw(workspace, id, Lifecycle.DEPRECATED, "The agent was registered again")
        directory.amend(workspace, agent, Lifecycle.ACTIVE, f"Registered with the {access} scope")
        token = f"praxis_{secrets.token_urlsafe(32)}"
        _save(workspace, _credentials(workspace) | {_hashed(token): Credential(id, access)})
        workspace.audit("registered an outside agent", detail=f"{agent.ref}: {access}")
        return token


def revoke(workspace: Workspace, id: str) -> None:
    workspace.require(Permission.GOVERN)
    with workspace.writing():
        if not any(each.agent == id for each in listed(workspace)):
            raise Refused(f"“{id}” has no credential")
        _withdraw(workspace, id, Lifecycle.DISABLED, "The agent's credential was revoked")
        workspace.audit("revoked a credential", detail=id)


def listed(workspace: Workspace) -> list[Credential]:
    return list(_credentials(workspace).values())


def check(workspace: Workspace, token: str) -> Credential:
    if credential := _credentials(workspace).get(_hashed(token)):
        return credential
    raise Refused("This credential is not registered, or has been revoked")


def admit(workspace: Workspace, token: str, needed: Access) -> Manifest:
    """The active agent that holds this credential."""
    credential = check(workspace, token)
    if needed is Access.RUN and credential.access is not Access.RUN:
        raise Refused("This credential can only read")
    agent = _versions(workspace, credential.agent)[-1]
    if agent.lifecycle is not Lifecycle.ACTIVE:
        raise Refused(f"{agent.name} is {agent.lifecycle.words}")
    return agent


def _manifest(id: str, name: str, version: int) -> Manifest:
    fields = {
        "id": id,
        "version": version,
        "name": name,
        "responsibility": "Assesses cards from outside Praxis, through MCP.",
        "role": Role.EXTERNAL,
        "workflows": [_workflow(id)],
        "context": {"analytes": _WINDOW, "drugs": ["all"]},
        "tools": list(TOOLS),
        "risk_class": "high",
        "token_budget": 8000,
        "timeout_seconds": 1800,
        "most_calls": 100,
        "evaluation_suite": "none",
    }
    with suppress(msgspec.ValidationError):
        if (id + name).isprintable():
            return msgspec.convert(fields, Manifest)
    raise Refused(
        "An id is 2 to 40 lower-case letters, digits and dashes, beginning with a letter; "
        "a name is at most 60 printable characters"
    )


def _workflow(id: str) -> str:
    return f"outside:{id}"


def _versions(workspace: Workspace, id: str) -> list[Manifest]:
    return [each for each in directory.manifests(workspace) if each.id == id]


def _withdraw(workspace: Workspace, id: str, to: Lifecycle, why: str) -> None:
    """Ends an agent's credential, its service and its open runs."""
    _save(workspace, {mark: c for mark, c in _credentials(workspace).items() if c.agent != id})
    for agent in _versions(workspace, id):
        if agent.lifecycle is not Lifecycle.DEPRECATED:
            directory.amend(workspace, agent, to, why)
    for run in runs.running(workspace.db):
        if run.workflow == _workflow(id):
            ending.close(workspace, run, why)


def _credentials(workspace: Workspace) -> dict[str, Credential]:
    with workspace.reading() as db:
        return config.get(db, "credentials", dict[str, Credential]) or {}


def _save(workspace: Workspace, by_hash: dict[str, Credential]) -> None:
    config.put(workspace.db, "credentials", by_hash)


def _hashed(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
