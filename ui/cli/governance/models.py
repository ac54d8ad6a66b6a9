"""Commands for the models that serve this computer's user. Only `approve` opens a workspace."""

import sys
from pathlib import Path

import click
from msgspec.structs import asdict

from app.models import approving, managing
from app.models.overview import Card, Report, Role, State, overview
from engine.access import Permission
from ui.cli.console import FAILED, Console, command
from ui.wording import models as wording

_ROLE = click.Choice(Role, case_sensitive=False)


@command("list")
def list_(console: Console) -> None:
    """List the models that are here, and those that can be fetched."""
    whole = overview()
    width = max(len(card.name) for card in whole.cards)
    for card in whole.cards:
        roles = f"  ·  {', '.join(card.assigned)}" if card.assigned else ""
        state = wording.STATES[card.state]
        console.say(f"{card.name:<{width}}  {state:<14}  {wording.gist(card)}{roles}", card)
    for problem in dict.fromkeys(post.problem for post in whole.posts if post.problem):
        console.warn(problem)
    if whole.obstacle:
        console.warn(whole.obstacle)
    elif whole.needs_setting_up:
        console.warn("`praxis models get` sets up search and the reading of messages")


@command("show")
@click.argument("name")
def show(console: Console, name: str) -> None:
    """Show a model's card: where it came from, and what the gate found."""
    if name not in {card.name for card in overview().cards}:
        raise click.ClickException("There is no such model. `praxis models list` names them")
    _show(console, name)


@command("get")
@click.argument("name", required=False)
def get(console: Console, name: str | None) -> int:
    """Download a model by name. With no name, set up Tier 1: download, evaluate and assign."""
    if name:
        managing.get(name, console.progress)
        _show(console, name)
        return 0
    cards = [_show(console, each) for each in managing.set_up(console.progress)]
    return 0 if all(card.state is State.SERVING for card in cards) else FAILED


@command("add")
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="What to call it. Defaults to the name of the file or folder.")
def add(console: Console, source: Path, name: str | None) -> None:
    """Copy in a GGUF file, or convert a folder downloaded from a model's publisher."""
    _show(console, managing.add(source, name, console.progress))


@command("connect")
@click.argument("name")
@click.argument("url")
@click.option("--model", required=True, help="The name that the server has for its model.")
@click.option("--key", "has_key", is_flag=True, help="Read its key from standard input.")
def connect(console: Console, name: str, url: str, model: str, has_key: bool) -> None:
    """Add the practice's own OpenAI-compatible server, for Tier 3."""
    key = ""
    if has_key:
        typed = sys.stdin.isatty()
        key = click.prompt("Key", hide_input=True, err=True) if typed else sys.stdin.readline()
        if not key.strip():
            raise click.UsageError("No key was given")
    managing.add_server(name, url, model, key)
    _show(console, name)


@command("approve")
@click.argument("name")
@click.option("--consent", is_flag=True, help=approving.CONSENT)
@click.option("--withdraw", is_flag=True, help="Send it no more of this workspace's records.")
def approve(console: Console, name: str, consent: bool, withdraw: bool) -> None:
    """Let this workspace's records go to a server."""
    console.workspace.require(Permission.TUNE)
    server = managing.server_named(name)
    if withdraw:
        approving.withdraw(console.workspace, server)
    else:
        approving.approve(console.workspace, server, consent=consent)
    console.say(
        f"This workspace's records {'will not' if withdraw else 'may'} go to {server.url}",
        {"name": name, "url": server.url, "approved": not withdraw},
    )


@command("evaluate")
@click.argument("name")
@click.option("--role", type=_ROLE, help="Defaults to the first that it could serve.")
def evaluate(console: Console, name: str, role: Role | None) -> int:
    """Put a model through the gate, and fail if it is refused."""
    report = managing.evaluate(name, role, console.progress)
    _show(console, name)
    return 0 if report.passed else FAILED


@command("assign")
@click.argument("role", type=_ROLE)
@click.argument("name", required=False)
@click.option("--none", is_flag=True, help="Leave the role with no model.")
def assign(console: Console, role: Role, name: str | None, none: bool) -> None:
    """Give a role to a model that has passed the gate for it."""
    if bool(name) == none:
        raise click.UsageError("Name a model, or give --none")
    managing.assign(role, name)
    console.say(f"{name or 'No model'} is the {role}", {"role": role, "name": name})


@command("remove")
@click.argument("name")
def remove(console: Console, name: str) -> None:
    """Delete a model's file or a server's key, with its results and roles."""
    managing.remove(name)
    console.say(f"Removed {name}", {"name": name})


def _show(console: Console, name: str) -> Card:
    card = overview().card(name)
    facts = wording.facts(card) | ({"Roles": ", ".join(card.assigned)} if card.assigned else {})
    lines = [
        f"{card.name}  ·  {wording.STATES[card.state]}  ·  {wording.gist(card)}",
        *filter(None, [wording.CHANGED if card.state is State.CHANGED else card.note]),
        *(f"  {label:<14}{value}" for label, value in facts.items()),
        *(line for tier, report in card.reports.items() for line in _results(tier, report)),
    ]
    passed = [role for role in card.roles if card.passed(role)]
    console.say("\n".join(lines), asdict(card) | {"passed": passed})
    return card


def _results(tier: int, report: Report) -> list[str]:
    lines = [f"{wording.verdict(tier, report)}. {wording.occasion(report)}"]
    for each in report.measures:
        figures = f"{wording.score(each):>7}  {wording.limit(each):<16}"
        lines.append(
            f"  {'ok' if each.passed else 'FAILED':<7}{each.aspect:<12}{figures}{each.name}"
        )
    return [*lines, f"  {report.failure}"] if report.failure else lines


COMMANDS = [
    click.Group(
        "models",
        [list_, show, get, add, connect, approve, evaluate, assign, remove],
        help="Get, evaluate and assign the models on this computer.",
    )
]
