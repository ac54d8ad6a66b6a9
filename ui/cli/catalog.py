"""Every command's name and purpose, so that running one, or listing them, loads no other."""

from importlib import import_module
from typing import NamedTuple

import click


class Listed(NamedTuple):
    # The module of this package whose `COMMANDS` holds it.
    module: str
    purpose: str


SECTIONS = {
    "The main job": {
        "demo": Listed("demo", "Open the window on a synthetic practice"),
        "training": Listed("training", "Practice on scenarios, with a simulated EHR"),
        "import": Listed("intake.importing", "Import FHIR, C-CDA, HL7 and spreadsheet files"),
        "review": Listed("cards.queue", "Score the panel"),
        "queue": Listed("cards.queue", "List Today's cards, most pressing first"),
        "explain": Listed("cards.explaining", "Say why a patient is flagged, or why not"),
        "source": Listed("cards.explaining", "Print a cited record as it was received"),
        "decide": Listed("cards.decisions", "Decide on a card"),
        "loops": Listed("cards.loops", "Follow what was approved and is not yet done"),
    },
    "Patients": {
        "find": Listed("cards.explaining", "Search by name, record number or birth date"),
        "panel": Listed("care.panel", "List patients"),
        "saved-lists": Listed("care.panel", "Show the panel's saved lists"),
        "patient": Listed("care.panel", "Show one patient's chart"),
        "note": Listed("care.notes", "Tell the rules what the EHR does not"),
        "documents": Listed("care.evidence", "Search and read notes, reports and messages"),
        "draft": Listed("care.workflows", "Draft from one patient's chart"),
        "messages": Listed("care.messages", "Read and correct patients' messages"),
        "reply": Listed("care.workflows", "Approve a reply to a message"),
        "triage": Listed("care.messages", "Triage a file of messages"),
        "huddle": Listed("care.huddle", "List a day's visits, and what to do at each"),
        "brief": Listed("care.huddle", "Show one patient's pre-visit brief"),
        "outreach": Listed("care.outreach", "Remind patients of a routine gap"),
        "practice": Listed("care.practice", "Show the practice's rates and hazards"),
    },
    "The EHR and other sources": {
        "ehr": Listed("intake.ehr", "Connect to the EHR"),
        "pull": Listed("intake.pulling", "Read what has changed in the EHR, and review it"),
        "push": Listed("cards.outbox", "Send everything approved to the EHR"),
        "outbox": Listed("cards.outbox", "List approved items and how far each has got"),
        "routes": Listed("cards.outbox", "Show how each kind of approval reaches the EHR"),
        "workstations": Listed("cards.outbox", "List what was decided at other workstations"),
        "watch": Listed("intake.watching", "Import from a watched folder"),
        "problems": Listed("cards.queue", "List what imports could not read"),
        "lists": Listed("intake.lists", "Map the columns of CSV and Excel lists"),
        "terms": Listed("intake.terms", "Map what is not recognized"),
        "matches": Listed("intake.matches", "Settle who is who across sources"),
    },
    "What the practice knows": {
        "rules": Listed("knowledge.rules", "List the rules, or describe one"),
        "settings": Listed("knowledge.settings", "Show and change thresholds, tiers and weights"),
        "preferences": Listed("care.notes", "Show or change how your steps are routed and worded"),
        "guidance": Listed("knowledge.guidance", "Look up guideline summaries and policies"),
        "policy": Listed("knowledge.guidance", "Keep the practice's own policies"),
    },
    "Agents and models": {
        "agents": Listed("governance.agents", "Manage the agents, and outside agents' credentials"),
        "runs": Listed("governance.runs", "Show what the agents did, and are doing"),
        "switches": Listed("governance.controls", "Stop and resume agents and integrations"),
        "agent-policies": Listed("governance.controls", "Set what happens to what agents say"),
        "mcp": Listed("governance.agents", "Serve one outside agent over stdio"),
        "models": Listed("governance.models", "Get, evaluate and assign the local models"),
    },
    "Administration": {
        "people": Listed("custody.people", "Manage who can open this workspace"),
        "owner": Listed("cards.decisions", "Show or set the name that goes on approvals"),
        "passphrase": Listed("custody.people", "Set or change your own passphrase"),
        "recovery": Listed("custody.people", "Make the recovery key, or use it"),
        "notices": Listed("custody.people", "List changes of access, and failing backups"),
        "audit": Listed("custody.audit", "List who did what, newest first"),
        "backup": Listed("custody.backups", "List, take and check backups"),
        "restore": Listed("custody.backups", "Make a workspace from a backup"),
        "replay": Listed("custody.checks", "Recompute decisions from their frozen inputs"),
        "verify": Listed("custody.checks", "Check the database and the audit chain"),
        "doctor": Listed("custody.checks", "Check the installation"),
    },
}
LISTED = {name: each for section in SECTIONS.values() for name, each in section.items()}


class Catalog(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(LISTED)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        from ui.cli.console import Console

        # Loading a command takes about as long as stretching a passphrase.
        Console(ctx.params["workspace"], as_json=False).begin_signing_in()
        return super().resolve_command(ctx, args)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in LISTED:
            raise click.NoSuchCommand(cmd_name, possibilities=LISTED, ctx=ctx)
        held: list[click.Command] = import_module(f"ui.cli.{LISTED[cmd_name].module}").COMMANDS
        return next(each for each in held if each.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, LISTED))
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(n.ljust(width), each.purpose) for n, each in section.items()])
