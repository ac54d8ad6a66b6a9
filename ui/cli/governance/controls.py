"""Commands that set the kill switches, and the policies on what agents say."""

import click

from app.errors import Refused
from app.runtime import controls, working
from engine.access import Permission
from engine.agents.contracts import Conduct
from engine.agents.control import Effect, Policy
from engine.agents.runs import Trigger
from engine.agents.switches import Scope, Switch
from engine.dates import spell
from ui.cli.console import Console, ListsByDefault, command

_scope = click.argument("scope", type=click.Choice([each.value for each in Scope]))


@command("list")
def list_switches(console: Console) -> None:
    """List the switches that are set."""
    switches = controls.switches(console.workspace)
    for each in switches:
        console.say(_switch(each), each)
    if not switches:
        console.warn("No switch is set.")


@command("targets")
@_scope
def targets(console: Console, scope: str) -> None:
    """List what a switch of this scope can name."""
    for target, name in controls.targets(console.workspace, Scope(scope)).items():
        console.say(f"{target:<32} {name}" if target else "It takes no target", {"target": target})


def _setting(name: str, stopped: bool | None, about: str) -> click.Command:
    @_scope
    @click.argument("target", default="")
    @click.option("--reason", required=True, help="Kept in the audit log.")
    def set_(console: Console, scope: str, target: str, reason: str) -> None:
        workspace, what = console.workspace, f"{scope} {target}".rstrip()
        workspace.require(Permission.GOVERN)
        if stopped is None and not _find(console, scope, target):
            raise Refused(f"No {what} switch is set")
        controls.set_switch(workspace, Scope(scope), target, stopped, reason)
        if switch := _find(console, scope, target):
            console.say(_switch(switch), switch)
        else:
            console.say(f"cleared  {what}", {"scope": scope, "target": target, "stopped": None})
        if not stopped:
            if (everything := _find(console, Scope.GLOBAL, "")) and everything.stopped:
                console.warn("The global stop still holds.")
            if workspace.may(Permission.COORDINATE):
                working.work(workspace, Trigger.SCHEDULE, console.progress)

    set_.__doc__ = about
    return command(name)(set_)


stop = _setting("stop", True, "Stop agents, a tool or an integration. The rules go on.")
allow = _setting("allow", False, "Make an exception to a wider stop, other than a global one.")
clear = _setting("clear", None, "Remove a switch, and go on with the runs that it paused.")


def _find(console: Console, scope: str, target: str) -> Switch | None:
    switches = controls.switches(console.workspace)
    return next((each for each in switches if (each.scope, each.target) == (scope, target)), None)


def _switch(switch: Switch) -> str:
    what = f"{switch.scope} {switch.target}".rstrip()
    who = f"{switch.by}, as {switch.role}, {spell(switch.at.date())}"
    return f"{'stopped' if switch.stopped else 'allowed'}  {what}: {switch.reason} ({who})"


@command("list")
def list_policies(console: Console) -> None:
    """List the policies, each with its effect."""
    for each in controls.policies(console.workspace):
        console.say(_policy(each), each)


@command("set")
@click.argument("condition", type=click.Choice([each.value for each in Conduct]), metavar="POLICY")
@click.option("--effect", type=click.Choice([each.value for each in Effect]))
@click.option("--on/--off", "enabled", default=None, help="Whether it is applied at all.")
def set_policy(console: Console, condition: str, effect: str | None, enabled: bool | None) -> None:
    """Change a policy, for the runs that start from now on."""
    if effect is None and enabled is None:
        raise click.UsageError("Give --effect, --on or --off")
    after = controls.set_policy(
        console.workspace, Conduct(condition), enabled, Effect(effect) if effect else None
    )
    console.say(_policy(after), after)


def _policy(policy: Policy) -> str:
    return f"{policy.condition:<20} {policy.effect if policy.enabled else 'off':<21} {policy.title}"


COMMANDS = [
    ListsByDefault("switches", [list_switches, targets, stop, allow, clear], help="Kill switches."),
    ListsByDefault(
        "agent-policies",
        [list_policies, set_policy],
        help="What happens to what agents say.",
    ),
]
