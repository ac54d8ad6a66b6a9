"""Commands that record what the EHR does not say, and how a clinician likes to work."""

import click
from msgspec.structs import replace

from app.cards import preferences
from app.care import noting, patients
from engine import entries
from engine.cards.preferences import ROUTABLE
from engine.findings.steps import Role, Verb
from ui.cli.console import Console, command
from ui.wording import cards as wording


def _patient(console: Console, text: str) -> str:
    return patients.identify(console.workspace, text)


def _say(console: Console, entry: noting.Entry) -> None:
    says = wording.entry(entry)
    console.say(
        f"{entry.id}  {says}", {"id": entry.id, "says": says, "by": entry.by, "at": entry.at}
    )


@command("done")
@click.argument("patient")
@click.argument("what")
@click.argument("when")
@click.option("--result", default="", help="A number for a measurement; otherwise words.")
def done(console: Console, patient: str, what: str, when: str, result: str) -> None:
    """A test or vaccine was done elsewhere. WHAT is from `note choices`; WHEN may be 2024-03."""
    id = _patient(console, patient)
    _say(console, noting.done_elsewhere(console.workspace, id, what, when, result))


@command("choices")
def choices(console: Console) -> None:
    """List what can be noted as done elsewhere."""
    for each in entries.recordable():
        console.say(f"{each.key:<36}{each.name}", {"what": each.key, "name": each.name})


@command("intolerance")
@click.argument("patient")
@click.argument("drug")
@click.option("--reaction", default="")
def intolerance(console: Console, patient: str, drug: str, reaction: str) -> None:
    """A drug or class was not tolerated, so no rule should propose it."""
    _say(console, noting.intolerance(console.workspace, _patient(console, patient), drug, reaction))


@command("goal")
@click.argument("patient")
@click.argument("measurement", type=click.Choice(noting.GOALS))
@click.option("--at-least", default="")
@click.option("--at-most", default="")
def goal(console: Console, patient: str, measurement: str, at_least: str, at_most: str) -> None:
    """Set a personal goal or limit."""
    id = _patient(console, patient)
    _say(console, noting.goal(console.workspace, id, measurement, at_least, at_most))


@command("status")
@click.argument("patient")
@click.argument("state", type=click.Choice(list(noting.STATUSES)))
def status(console: Console, patient: str, state: str) -> None:
    """The patient is in hospice care, or has left the practice."""
    _say(console, noting.status(console.workspace, _patient(console, patient), state))


@command("list")
@click.argument("patient")
@click.option("--withdraw", type=int, help="First withdraw the note with this number.")
def list_(console: Console, patient: str, withdraw: int | None) -> None:
    """List a patient's notes."""
    id = _patient(console, patient)
    if withdraw is not None:
        noting.withdraw(console.workspace, id, withdraw)
    console.workspace.viewed("the notes", id)
    for entry in noting.listed(console.workspace, id):
        _say(console, entry)


@command("preferences")
@click.option(
    "--route",
    nargs=2,
    multiple=True,
    type=(click.Choice([verb.value for verb in ROUTABLE]), click.Choice([r.value for r in Role])),
    help="Give one kind of step to a role, as in `--route call clinician`.",
)
@click.option("--greeting", help="Words to open each message to a patient.")
@click.option("--sign-off", help="Words to close each message to a patient.")
@click.option(
    "--wording", "reworded", nargs=2, help="A step's standard wording, and your detail for it."
)
@click.option("--forget-wording", is_flag=True, help="Return every step to its standard wording.")
def preferences_(
    console: Console,
    route: tuple[tuple[str, str], ...],
    greeting: str | None,
    sign_off: str | None,
    reworded: tuple[str, str] | None,
    forget_wording: bool,
) -> None:
    """Show or change how your steps are routed and worded."""
    before = preferences.current(console.workspace)
    chosen = replace(
        before,
        routing=before.routing | {Verb(verb): Role(role) for verb, role in route},
        greeting=before.greeting if greeting is None else greeting,
        sign_off=before.sign_off if sign_off is None else sign_off,
        wording=({} if forget_wording else before.wording) | dict([reworded] if reworded else []),
    )
    if chosen != before:
        preferences.save(console.workspace, chosen)
    lines = [
        *(f"{ROUTABLE[verb]} go to the {role}" for verb, role in chosen.routing.items()),
        *(f"“{standard}” becomes “{own}”" for standard, own in chosen.wording.items()),
        chosen.greeting and f"Messages open with “{chosen.greeting}”",
        chosen.sign_off and f"Messages close with “{chosen.sign_off}”",
    ]
    console.say("\n".join(filter(None, lines)) or "No preferences are set", chosen)


_NOTES = [done, choices, intolerance, goal, status, list_]
COMMANDS = [click.Group("note", _NOTES, help="Tell the rules what the EHR does not."), preferences_]
