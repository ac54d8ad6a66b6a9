"""Commands that read from the EHR."""

from typing import Any

import click
from msgspec import structs

from app import ehr, pulling
from app.pulling import Verdict
from engine.intake.pulls import Plan
from ui.cli.console import FAILED, INCOMPLETE, Console, command
from ui.wording import pulls as wording


def _narrowing[F](function: F) -> F:
    options: list[Any] = [
        click.option("--group", metavar="ID", help="Only the members of this FHIR Group."),
        click.option("--practitioner", metavar="ID", help="Only this practitioner's patients."),
        click.option("--all", "everyone", is_flag=True, help="Every patient."),
        click.option("--export/--search", default=None, help="By Bulk $export, or by search."),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def _changed(
    plan: Plan, group: str | None, practitioner: str | None, everyone: bool, export: bool | None
) -> Plan:
    if "" in (group, practitioner):
        raise click.UsageError("The id is empty. For every patient, give --all")
    if sum(map(bool, (group, practitioner, everyone))) > 1:
        raise click.UsageError("Give one of --group, --practitioner and --all")
    if group or practitioner or everyone:
        plan = structs.replace(plan, group=group or "", practitioner=practitioner or "")
    return (
        plan if export is None else structs.replace(plan, method="export" if export else "search")
    )


@command("pull")
@_narrowing
@click.option("--full", is_flag=True, help="Read everything again, not only what has changed.")
def pull(console: Console, full: bool, **narrowing: Any) -> int:
    """Read what has changed in the EHR, and review it.

    The options apply this once. `praxis ehr plan` keeps them.
    """
    workspace = console.workspace
    plan = _changed(pulling.plan(workspace), **narrowing)
    tally = pulling.pull(workspace, plan, console.progress, full=full)
    state = pulling.freshness(workspace)
    assert state
    gaps = [line for line in state.lines if line.gap or line.blinds_rules]
    for line in gaps:
        console.warn(f"{line.name}: {wording.standing(line, state.patients)}")
    if warning := wording.warning(state):
        console.warn(warning)
    counts = {name: getattr(tally, name) for name in ("patients", "added", "changed", "deleted")}
    console.say(wording.pulled(tally), counts | {"verdict": state.verdict, "gaps": gaps})
    # That an EHR has none of some type is worth a warning, but nothing went unread.
    is_short = any(line.gap and line.gap.costs(line.type) for line in gaps)
    return INCOMPLETE if is_short or tally.unlisted else 0


@command("plan")
@_narrowing
@click.option("--every", type=int, metavar="MINUTES", help="While the window is open. 0 is never.")
def plan(console: Console, every: int | None, **narrowing: Any) -> None:
    """Show or choose whom to pull, how, and how often."""
    saved = pulling.plan(console.workspace)
    wanted = _changed(saved, **narrowing)
    if every is not None:
        wanted = structs.replace(wanted, every_minutes=every)
    if wanted != saved:
        wanted = pulling.set_plan(console.workspace, wanted)
    console.say(wording.planned(wanted), wanted)


@command("status")
def status(console: Console) -> int:
    """Say how fresh and complete the pulled data is. Asks the EHR nothing."""
    chosen, state = ehr.connection(console.workspace), pulling.freshness(console.workspace)
    if not (chosen and state):
        console.say("No EHR is connected", {"url": None})
        return 0
    lines = [
        f"{chosen.base} ({ehr.vendors()[chosen.profile]}). {wording.SIGN_INS[chosen.auth]}.",
        f"{wording.planned(state.plan)}.",
        f"{wording.headline(state)}. {wording.account(state)}".strip(),
        *(
            f"  {line.name:<24}{line.records:>9,}  {wording.standing(line, state.patients)}"
            for line in state.lines
        ),
    ]
    about = {"url": chosen.base, "auth": chosen.auth, "profile": chosen.profile}
    scopes = {"scopes": ehr.granted_scopes(console.workspace)}
    console.say("\n".join(lines), about | scopes | structs.asdict(state))
    return FAILED if state.verdict is Verdict.FAILED else 0


COMMANDS = [pull]
