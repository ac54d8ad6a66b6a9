"""Commands that record what a clinician decides."""

from collections.abc import Mapping
from typing import Any

import click

from app.cards import deciding, handoffs
from app.errors import Refused
from app.workspace import Workspace
from engine.cards.handoffs import Kind, Reach
from engine.cards.memory import Reason
from engine.findings.steps import Step, assess, tell
from ui.cli.cards.outbox import say_writes
from ui.cli.console import Console, Day, command
from ui.wording import handoffs as wording

_PLAN, _PASS = {"skip", "task", "message"}, {"to", "until"}
# Each choice, and the options that mean something to it besides --comment.
_CHOICES: dict[str, set[str]] = {
    "approve": _PLAN,
    "edit": _PLAN,
    "preview": _PLAN,
    "reject": {"reason", "only", "until"},
    "snooze": {"only", "until"},
    Kind.ASK.value: _PASS,
    Kind.ESCALATE.value: {"to"},
    Kind.DELEGATE.value: _PASS,
    Kind.REPLY.value: set(),
    Kind.CONTACT.value: {"outcome"},
    "undo": set(),
}


@command("decide")
@click.argument("id")
@click.argument("choice", type=click.Choice(list(_CHOICES)))
@click.option("--skip", type=int, multiple=True, help="Leave out the step with this number.")
@click.option("--task", multiple=True, help="Add a task in your own words.")
@click.option("--message", multiple=True, help="Add a message to the patient.")
@click.option("--reason", type=click.Choice([each.value for each in Reason]), help="For reject.")
@click.option("--only", multiple=True, help="Reject or snooze just this finding, by key or rule.")
@click.option("--until", type=Day(), help="When the card returns.")
@click.option("--to", default="", help="A colleague's name, or nurse or clinician.")
@click.option("--outcome", type=click.Choice([each.value for each in Reach]), help="For contact.")
@click.option("--comment", default="", help="The question, the reply, or a comment to keep.")
def decide(console: Console, id: str, choice: str, comment: str, **given: Any) -> None:
    """Decide on a card. `preview` shows exactly what `approve` would write."""
    if stray := [name for name, value in given.items() if value and name not in _CHOICES[choice]]:
        hint = "; use --skip" if stray[0] == "only" and _CHOICES[choice] is _PLAN else ""
        raise click.UsageError(f"--{stray[0]} does not go with {choice}{hint}")
    workspace, fields = console.workspace, {"id": id, "decision": choice}
    if choice in Kind:
        made = _hand_off(workspace, id, Kind(choice), comment, given)
        to, until = made.handoff.to, made.handoff.until
        console.say(wording.handed_off(made), fields | {"to": to and to.name, "until": until})
    elif choice == "reject":
        reason = Reason(given["reason"]) if given["reason"] else None
        deciding.reject(workspace, id, reason, given["until"], comment, given["only"])
        console.say("Rejected", fields)
    elif choice == "snooze":
        deciding.snooze(workspace, id, given["until"], comment, given["only"])
        console.say("Snoozed", fields)
    elif choice == "undo":
        handoffs.undo(workspace, id)
        console.say("Undone", fields)
    else:
        _approve(console, id, choice, comment, given)


def _hand_off(
    workspace: Workspace, id: str, kind: Kind, words: str, given: Mapping[str, Any]
) -> handoffs.Made:
    if kind is Kind.REPLY:
        return handoffs.reply(workspace, id, words)
    if kind is not Kind.CONTACT:
        return handoffs.hand_off(workspace, id, kind, words, given["to"], given["until"])
    if not given["outcome"]:
        raise click.UsageError("Say how the call went, with --outcome")
    return handoffs.log_call(workspace, id, Reach(given["outcome"]), words)


def _approve(
    console: Console, id: str, choice: str, comment: str, given: Mapping[str, Any]
) -> None:
    if choice == "edit" and not (comment or any(given.values())):
        raise click.UsageError("Say what to change, with --skip, --task, --message or --comment")
    workspace = console.workspace
    kept = _edited(deciding.draft(workspace, id).steps, given["skip"])
    steps = [*kept, *map(assess, given["task"]), *map(tell, given["message"])]
    approval = deciding.draft(workspace, id, steps, comment)
    if choice == "preview":
        workspace.viewed("a draft", approval.patient.id)
    else:
        deciding.approve(workspace, approval)
    heading = f"{'Would write' if choice == 'preview' else 'Approved'}, for {approval.patient.name}"
    say_writes(console, heading, approval, {"id": id, "decision": choice})


def _edited(steps: tuple[Step, ...], skip: tuple[int, ...]) -> list[Step]:
    if wrong := [number for number in skip if not 1 <= number <= len(steps)]:
        raise Refused(f"This card has no step {wrong[0]}")
    return [step for number, step in enumerate(steps, 1) if number not in skip]


@command("owner")
@click.argument("name", required=False)
def owner(console: Console, name: str | None) -> None:
    """Show or set the name that goes on approvals."""
    if name is not None:
        console.workspace.name_owner(name)
    console.say(console.workspace.user, {"name": console.workspace.user})


COMMANDS = [decide, owner]
