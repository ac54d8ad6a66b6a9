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
        "demo": Listed("start", "Open the window on a synthetic practice"),
        "training": Listed("training", "Practice on scenarios, with a simulated EHR"),
        "import": Listed("importing", "Import FHIR, C-CDA, HL7 and spreadsheet files"),
        "review": Listed("panel", "Score the panel"),
        "queue": Listed("panel", "List Today's cards, most pressing first"),
        "explain": Listed("explaining", "Say why a patient is flagged, or why not"),
        "source": Listed("explaining", "Print a cited record as it was received"),
        "decide": Listed("decisions", "Decide on a card"),
        "loops": Listed("loops", "Follow what was approved and is not yet done"),
    },
    "Patients": {
        "find": Listed("explaining", "Search by name, record number or birth date"),
        "panel": Listed("lookup", "List patients"),
        "saved-lists": Listed("lookup", "Show the panel's saved lists"),
        "patient": Listed("lookup", "Show one patient's chart"),
        "note": Listed("notes", "Tell the rules what the EHR does not"),
        "documents": Listed("evidence", "Search and read notes, reports and messages"),
        "draft": Listed("workflows", "Draft from one patient's chart"),
        "messages": Listed("messages", "Read and correct patients' messages"),
        "reply": Listed("workflows", "Approve a reply to a message"),
        "triage": Listed("messages", "Triage a file of messages"),
        "huddle": Listed("huddle", "List a day's visits, and what to do at each"),
        "brief": Listed("huddle", "Show one patient's pre-visit brief"),
        "outreach": Listed("outreach", "Remind patients of a routine gap"),
        "practice": Listed("practice", "Show the practice's rates and hazards"),
    },
    "The EHR and other sources": {
        "ehr": Listed("ehr", "Connect to the EHR"),
        "pull": Listed("pulling", "Read what has changed in the EHR, and review it"),
        "push": Listed("outbox", "Send everything approved to the EHR"),
        "outbox": Listed("outbox", "List approved items and how far each has got"),
        "routes": Listed("outbox", "Show how each kind of approval reaches the EHR"),
        "workstations": Listed("outbox", "List what was decided at other workstations"),
        "watch": Listed("watching", "Import from a watched folder"),
        "problems": Listed("panel", "List what imports could not read"),
        "lists": Listed("lists", "Map the columns of CSV and Excel lists"),
        "terms": Listed("terms", "Map what is not recognized"),
        "matches": Listed("matches", "Settle who is who across sources"),
    },
    "What the practice knows": {
        "rules": Listed("rules", "List the rules, or describe one"),
        "settings": Listed("settings", "Show and change thresholds, tiers and weights"),
        "preferences": Listed("notes", "Show or change how your steps are routed and worded"),
        "guidance": Listed("guidance", "Look up guideline summaries and policies"),
        "policy": Listed("guidance", "Keep the practice's own policies"),
    },
    "Agents and models": {
        "agents": Listed("agents", "Manage the agents, and outside agents' credentials"),
        "runs": Listed("runs", "Show what the agents did, and are doing"),
        "switches": Listed("controls", "Stop and resume agents and integrations"),
        "agent-policies": Listed("controls", "Set what happens to what agents say"),
        "mcp": Listed("agents", "Serve one outside agent over stdio"),
        "models": Listed("models", "Get, evaluate and assign the local models"),
    },
    "Administration": {
        "people": Listed("people", "Manage who can open this workspace"),
        "owner": Listed("decisions", "Show or set the name that goes on approvals"),
        "passphrase": Listed("people", "Set or change your own passphrase"),
        "recovery": Listed("people", "Make the recovery key, or use it"),
        "notices": Listed("people", "List changes of access, and failing backups"),
        "audit": Listed("audit", "List who did what, newest first"),
        "backup": Listed("backups", "List, take and check backups"),
        "restore": Listed("backups", "Make a workspace from a backup"),
        "replay": Listed("checks", "Recompute decisions from their frozen inputs"),
        "verify": Listed("checks", "Check the database and the audit chain"),
        "doctor": Listed("checks", "Check the installation"),
    },
}
LISTED = {name: each for section in SECTIONS.values() for name, each in section.items()}


class Catalog(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(LISTED)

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
