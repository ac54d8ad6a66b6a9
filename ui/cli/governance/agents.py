"""Commands that keep the agent directory, and let outside agents in."""

import os
from contextlib import closing
from pathlib import Path

import click
import msgspec
import rtoml

from app import workspace as workspaces
from app.errors import Refused
from app.runtime import credentials, directory, promotion
from app.runtime.credentials import Access
from app.runtime.directory import Amendment, Gate
from engine.access import Permission
from engine.agents.manifests import Lifecycle, Manifest
from engine.dates import spell
from ui.cli.cards import showing as formats
from ui.cli.console import FAILED, Console, ListsByDefault, command

_TOKEN = "PRAXIS_AGENT_TOKEN"


@command("list")
def list_(console: Console) -> None:
    """List every version of every agent."""
    for agent in directory.manifests(console.workspace):
        console.say(*_summary(console, agent))


@command("show")
@click.argument("agent")
def show(console: Console, agent: str) -> None:
    """Print a manifest and its history. AGENT is an id, or a version such as kidney@2."""
    found = directory.find(console.workspace, agent)
    heading, fields = _summary(console, found)
    history = directory.history(console.workspace, found)
    in_shadow = found.lifecycle is Lifecycle.SHADOW
    trial = (
        [promotion.shadow(console.workspace, found)]
        if in_shadow and console.workspace.may(Permission.CHARTS)
        else []
    )
    sections = (
        heading,
        formats.listing("Manifest", filter(None, rtoml.dumps(_manifest(found)).splitlines())),
        formats.listing("History", (line for each in history for line in _amendment(each))),
        formats.listing("So far", (each.detail for each in trial)),
    )
    console.say("\n".join(filter(None, sections)), fields | {"history": history, "so_far": trial})


@command("add")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def add(console: Console, file: Path) -> None:
    """Add a draft version, from a TOML file with an agent's id and the fields that change."""
    console.say(*_summary(console, directory.add_version(console.workspace, file)))


@command("add-model")
@click.argument("agent")
def add_model(console: Console, agent: str) -> None:
    """Add a draft version of a specialist, or of the reconciler, that asks a model."""
    console.say(*_summary(console, directory.add_model_version(console.workspace, agent)))


@command("promote")
@click.argument("agent")
@click.option("--review", default="", help="What you make of its shadow runs, to leave shadow.")
def promote(console: Console, agent: str, review: str) -> int:
    """Try a version's next gate, and fail if it does not pass."""
    after, gates = promotion.promote(console.workspace, agent, review)
    heading, fields = _summary(console, after)
    console.say("\n".join([*map(_gate, gates), heading]), fields | {"gates": gates})
    return 0 if all(each.passed for each in gates) else FAILED


def _retiring(name: str, to: Lifecycle, about: str) -> click.Command:
    @click.argument("agent")
    @click.option("--reason", required=True, help="Kept in the agent's history.")
    def retire(console: Console, agent: str, reason: str) -> None:
        console.say(*_summary(console, directory.retire(console.workspace, agent, to, reason)))

    retire.__doc__ = about
    return command(name)(retire)


suspend = _retiring("suspend", Lifecycle.SUSPENDED, "Rest an agent. Runs say that it is missing.")
disable = _retiring("disable", Lifecycle.DISABLED, "Take an agent out of service.")
deprecate = _retiring("deprecate", Lifecycle.DEPRECATED, "End a version. This cannot be undone.")


@command("reinstate")
@click.argument("agent")
@click.option("--reason", default="", help="Kept in the agent's history.")
def reinstate(console: Console, agent: str, reason: str) -> None:
    """Return a suspended or disabled agent to the stage that it had reached."""
    console.say(*_summary(console, directory.reinstate(console.workspace, agent, reason)))


@command("register")
@click.argument("id")
@click.option("--name", default="", help="What cards call it. Defaults to its id.")
@click.option(
    "--scope",
    type=click.Choice([each.value for each in Access]),
    default=Access.READ.value,
    show_default=True,
    help="Whether it can only read, or also start runs and submit assessments.",
)
def register(console: Console, id: str, name: str, scope: str) -> None:
    """Let an outside agent in, and print its credential. Doing it again replaces the last."""
    token = credentials.register(console.workspace, id, name, Access(scope))
    console.warn(
        f"Give this to the agent as {_TOKEN}; it is not shown again. "
        "Whoever runs the agent will see patients' data."
    )
    console.say(token, {"id": id, "scope": scope, "token": token})


@command("revoke")
@click.argument("id")
def revoke(console: Console, id: str) -> None:
    """End an outside agent's credential and its open runs, at once."""
    credentials.revoke(console.workspace, id)
    console.say(f"Revoked the credential of {id}", {"id": id, "scope": None})


@command("mcp")
def mcp(console: Console) -> None:
    """Serve one outside agent over stdio. PRAXIS_AGENT_TOKEN holds its credential."""
    if not (token := os.environ.get(_TOKEN, "").strip()):
        raise Refused(f"Set {_TOKEN} to a credential from `praxis agents register`")
    if not workspaces.exists(console.folder):
        raise Refused(f"There is no workspace in {console.folder}")
    from app.runtime.outside import Visitor

    with closing(Visitor(console.workspace, token)) as visitor:
        from ui import mcp_server  # The SDK is slow to load, and no other command needs it.

        mcp_server.serve(visitor)


def _manifest(agent: Manifest) -> formats.Fields:
    fields: formats.Fields = msgspec.to_builtins(agent)
    return fields


def _summary(console: Console, agent: Manifest) -> tuple[str, formats.Fields]:
    scopes = {each.agent: each.access for each in credentials.listed(console.workspace)}
    scope = None if agent.lifecycle is Lifecycle.DEPRECATED else scopes.get(agent.id)
    kind = f"{agent.kind}, {scope} scope" if scope else agent.kind
    text = f"{agent.ref:<24} {agent.lifecycle.words:<18} {agent.name} ({kind})"
    return text, {"ref": agent.ref, **_manifest(agent), "scope": scope}


def _amendment(made: Amendment) -> list[str]:
    state = made.manifest.lifecycle.words
    heading = f"{spell(made.at.date())}, {made.by}: {made.note} ({state})"
    return [heading, *(f"  {_gate(each)}" for each in made.gates)]


def _gate(gate: Gate) -> str:
    return f"{'passed' if gate.passed else 'FAILED'}  {gate.name}: {gate.detail}"


COMMANDS = [
    ListsByDefault(
        "agents",
        [
            list_,
            show,
            add,
            add_model,
            promote,
            suspend,
            disable,
            deprecate,
            reinstate,
            register,
            revoke,
        ],
        help="The agent directory, and credentials for outside agents.",
    ),
    mcp,
]
