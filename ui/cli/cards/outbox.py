"""Commands that carry approvals to the EHR."""

from pathlib import Path

import click
import msgspec

from app import pushing
from app.cards import routing, sharing
from app.cards.deciding import Approval
from app.care.replying import Reply
from app.loops import following
from app.pushing import Item
from engine.cards.writes import Delivery
from engine.text import count
from ui.cli import exports
from ui.cli.console import FAILED, Console, command
from ui.wording import outbox as wording


def say_writes(
    console: Console, heading: str, approval: Approval | Reply, fields: dict[str, object]
) -> None:
    texts = [f"[{write.title}]\n{write.text}" for write in approval.writes]
    sent = [msgspec.Raw(write.content) for write in approval.writes if write.content]
    by_hand = [write.text for write in approval.writes if not write.content]
    console.say(
        "\n\n".join([f"{heading}. {approval.route}", *texts]),
        fields | {"route": approval.route, "writes": sent, "by_hand": by_hand},
    )


@command("push")
@click.option(
    "--export",
    type=exports.FILE,
    help="Save the approvals to this new file as a FHIR Bundle instead. It is not encrypted.",
)
def push(console: Console, export: Path | None) -> int:
    """Send everything approved to the EHR, at once."""
    workspace = console.workspace
    tried = (
        pushing.export(workspace, export) if export else pushing.push(workspace, console.progress)
    )
    if not tried:
        console.warn("There is nothing to send")
    everything = pushing.items(workspace)
    troubled = [item for item in everything if item.state.needs_a_person]
    for item in dict.fromkeys([*tried, *troubled]):
        _say(console, item)
    if failed := sum(item.state is Delivery.REJECTED for item in troubled):
        console.warn(
            f"{count(failed, 'item')} did not reach the EHR. Put the cause right and run "
            "`praxis outbox --resend ID`, or file by hand with `praxis outbox --take ID`"
        )
    if doubtful := sum(item.state is Delivery.UNKNOWN for item in troubled):
        console.warn(
            f"{count(doubtful, 'item')} may not be in the EHR. Look there, then run "
            "`praxis outbox --arrived ID` or `praxis outbox --resend ID`"
        )
    if returned := len(troubled) - failed - doubtful:
        console.warn(
            f"{count(returned, 'item')} came back for review. Decide on the patient's card again, "
            "or run `praxis outbox --dismiss ID`"
        )
    if to_file := sum(item.state is Delivery.TO_FILE for item in everything):
        console.warn(f"{count(to_file, 'item')} must be filed by hand. See `praxis outbox`")
    return FAILED if troubled or any(item.state.is_open for item in tried) else 0


@command("outbox")
@click.option("--resend", metavar="ID", help="Queue a failed or unknown item again.")
@click.option("--arrived", metavar="ID", help="Record that you saw this item in the EHR.")
@click.option("--take", metavar="ID", help="Print an approval's unsent text, to file by hand.")
@exports.pdf_option
@click.option("--filed", metavar="ID", help="Record that you filed an approval by hand.")
@click.option("--dismiss", metavar="ID", help="Record that you saw why an approval came back.")
@click.option("--assign", nargs=2, metavar="ID NAME", help="Make a colleague its owner.")
def outbox(
    console: Console,
    resend: str | None,
    arrived: str | None,
    take: str | None,
    pdf: Path | None,
    filed: str | None,
    dismiss: str | None,
    assign: tuple[str, str] | None,
) -> None:
    """List approved items and how far each has got, or settle one."""
    if sum(map(bool, (resend, arrived, take, filed, dismiss, assign))) > 1:
        raise click.UsageError("Give one action at a time")
    if pdf and not take:
        raise click.UsageError("--pdf goes with --take")
    workspace = console.workspace
    if take:
        _take(console, take, pdf)
        return
    if id := resend or arrived:
        pushing.settle(workspace, id, arrived=bool(arrived))
    elif filed:
        if warning := pushing.filed(workspace, filed):
            console.warn(warning)
    elif dismiss:
        pushing.dismiss(workspace, dismiss)
    elif assign:
        pushing.assign(workspace, *assign)
    for item in pushing.items(workspace):
        _say(console, item)


def _take(console: Console, id: str, pdf: Path | None) -> None:
    sheet = pushing.take_to_file(console.workspace, id)
    if sheet.caveat:
        console.warn(sheet.caveat)
    if pdf:
        exports.save_pdf(console, pdf, [sheet.printout], "a note to file", [sheet.patient.id])
    else:
        console.say(sheet.text, {"patient": sheet.patient.id, "text": sheet.text})
    console.warn(f"Once it is in the chart of {sheet.patient.name}: praxis outbox --filed {id}")


def _say(console: Console, item: Item) -> None:
    write = item.write
    asides = filter(None, [item.detail, f"owner: {item.owner}" if item.state.is_open else ""])
    summary = f"{write.id}  {item.state.words:<13}  {item.patient.name}: {write.title}"
    fields = {
        "id": write.id,
        "patient": item.patient.id,
        "type": write.resource_type or None,
        "route": write.route,
        "state": item.state,
        "detail": item.detail,
        "owner": item.owner,
        "text": write.text,
    }
    console.say(f"{summary} ({'; '.join(asides)})".removesuffix(" ()"), fields)


@command("routes")
def routes(console: Console) -> None:
    """Show how each kind of approval reaches the connected EHR."""
    found = routing.routes(console.workspace)
    lines = (f"{kind:<22}{way}" for kind, way in found.kinds.items())
    console.say(
        "\n".join([found.vendor or "No EHR is connected", *lines, found.workstations]),
        {"vendor": found.vendor or None, "routes": found.kinds, "workstations": found.workstations},
    )


@command("workstations")
@click.option(
    "--share/--no-share",
    default=None,
    help="Write a status Task to the EHR for each rejection, snooze, handoff and call, or stop.",
)
def workstations(console: Console, share: bool | None) -> None:
    """List what was decided at other workstations."""
    workspace = console.workspace
    if share is not None:
        sharing.switch(workspace, share)
    shared = "shared" if sharing.is_on(workspace) else "not shared"
    rest = f"Rejections, snoozes, handoffs and work on loops are {shared}."
    console.warn(f"{routing.routes(workspace).workstations} {rest}")
    if share is None:
        following.catch_up(workspace, console.progress)
    for each in sharing.elsewhere(workspace) if share is None else ():
        decision, ruling = each.decision, each.decision.rulings[0]
        heading = f"{each.patient.name}: {wording.decided(decision)}"
        fields = {
            "patient": each.patient.id,
            "decision": ruling.choice,
            "by": ruling.by,
            "day": ruling.day,
            "findings": each.findings,
            "plan": decision.plan,
            "progress": [progress for _, progress in each.steps],
        }
        steps = (f"{words} ({progress})".removesuffix(" ()") for words, progress in each.steps)
        console.say("\n  ".join([heading, *each.findings, *steps]), fields)


COMMANDS = [push, outbox, routes, workstations]
