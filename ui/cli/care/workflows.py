"""Commands that draft from one patient's chart, and approve a reply."""

from pathlib import Path

import click
import msgspec

from app.care import patients, replying, workflows
from engine.views.printouts import naming
from engine.workflows import all_workflows
from ui.cli import exports
from ui.cli.cards.outbox import say_writes
from ui.cli.console import Console, command

_KINDS = "\n".join(f"{name}: {each.purpose}" for name, each in all_workflows().items())


@command("draft")
@click.argument("kind", type=click.Choice(list(all_workflows())))
@click.argument("patient")
@click.argument("about", required=False, default="")
@click.option("--no-model", is_flag=True, help="Keep to the template's words.")
@exports.pdf_option
def draft(
    console: Console, kind: str, patient: str, about: str, no_model: bool, pdf: Path | None
) -> None:
    workspace = console.workspace
    made = workflows.draft(workspace, kind, patients.identify(workspace, patient), about)
    made = made if no_model else workflows.reword(workspace, made)
    paper = made.paper
    for_patient = all_workflows()[kind].for_patient
    if pdf:
        printout = paper.as_printout(naming(made.patient), cited=not for_patient)
        exports.save_pdf(console, pdf, [printout], f"a draft ({kind})", [made.patient.id])
    if for_patient:
        # Apart from the text, so that what is piped on is only what the patient should read.
        for caution in [f"The opening was written by {paper.model}"] * bool(paper.model):
            console.warn(caution)
        for caution in paper.cautions:
            console.warn(caution)
    fields = {"kind": kind, "patient": made.patient.id, "text": made.text}
    console.say(made.text, fields | msgspec.structs.asdict(paper))


draft.help = (
    "Draft from one patient's chart. Nothing is sent.\n\n"
    f"ABOUT is the question, the service to refer to, or the message to reply to.\n\n\b\n{_KINDS}"
)


@command("reply")
@click.argument("patient")
@click.argument("words")
@click.option("--to", default="", help="The message's record. By default, the latest unanswered.")
def reply(console: Console, patient: str, words: str, to: str) -> None:
    """Approve these exact words as a reply, and queue it for the EHR. The card stays open."""
    workspace = console.workspace
    made = workflows.draft(workspace, "reply", patients.identify(workspace, patient), to)
    approval = replying.prepare(workspace, made, words)
    replying.approve(workspace, approval)
    heading = f"Approved, for {made.patient.name}"
    say_writes(console, heading, approval, {"id": made.outcome, "patient": made.patient.id})


COMMANDS = [draft, reply]
