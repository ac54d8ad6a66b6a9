"""Commands that look up guidance, and keep the practice's own policies."""

from datetime import date

import click
import msgspec

from app import knowledge
from engine.knowledge.sections import Section
from ui.cli.console import Console, Day, ListsByDefault, command

_effective = click.option("--effective", type=Day(), help="From this day. Defaults to today.")
_rules = click.option("--rule", "rules", multiple=True, help="Cite it with this rule. Repeatable.")


@command("list")
def list_(console: Console) -> None:
    """List the practice's policies, and then the guideline summaries."""
    _list(console, "")


@command("search")
@click.argument("words", nargs=-1, required=True)
def search(console: Console, words: tuple[str, ...]) -> None:
    """List the sections that mention every word. A rule's id finds its guidance."""
    _list(console, " ".join(words))


@command("show")
@click.argument("id")
@click.option("--version", type=int, help="Another version than the one in effect.")
def show(console: Console, id: str, version: int | None) -> None:
    """Print one section."""
    _show(console, knowledge.section(console.workspace, id, version))


@command("add")
@click.argument("title")
@click.argument("text")
@_rules
@_effective
def add(
    console: Console, title: str, text: str, rules: tuple[str, ...], effective: date | None
) -> None:
    """Add a policy. It is shown beside its rules, and does not change when they fire."""
    _show(console, knowledge.add_policy(console.workspace, title, text, rules, effective))


@command("revise")
@click.argument("id")
@click.option("--title")
@click.option("--text")
@_rules
@click.option("--no-rules", is_flag=True, help="Untie it from every rule.")
@_effective
def revise(
    console: Console,
    id: str,
    title: str | None,
    text: str | None,
    rules: tuple[str, ...],
    no_rules: bool,
    effective: date | None,
) -> None:
    """Make a new version of a policy. What you leave out stays as it was."""
    tied = rules if rules or no_rules else None
    _show(console, knowledge.revise_policy(console.workspace, id, title, text, tied, effective))


@command("retire")
@click.argument("id")
@_effective
def retire(console: Console, id: str, effective: date | None) -> None:
    """End a policy. Its versions can still be shown."""
    _show(console, knowledge.retire_policy(console.workspace, id, effective))


def _list(console: Console, words: str) -> None:
    for entry in knowledge.library(console.workspace, words):
        section = entry.shown
        state = "" if entry.current else f" ({section.dating})"
        fields = _fields(section) | {"in_effect": entry.current is not None}
        console.say(f"{section.id:<26} {section.title}{state}", fields)


def _show(console: Console, section: Section) -> None:
    lines = [
        f"{section.title} ({section.id})",
        section.text,
        f"Source: {section.source}. {section.dating}.",
        section.provenance,
        f"Rules: {', '.join(section.rules)}" if section.rules else "",
    ]
    console.say("\n".join(filter(None, lines)), _fields(section))


def _fields(section: Section) -> dict[str, object]:
    return msgspec.structs.asdict(section) | {"provenance": section.provenance}


COMMANDS = [
    ListsByDefault(
        "guidance", [list_, search, show], help="Look up guideline summaries and policies."
    ),
    click.Group("policy", [add, revise, retire], help="Keep the practice's own policies."),
]
