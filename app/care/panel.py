"""The whole panel, a row each: lists of it, saved by name or exported."""

from collections.abc import Sequence

from app import exporting
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.findings.rulebook import all_rules
from engine.views.panel import Panel, Query
from engine.views.summaries import MEASURED, Summary
from store import config
from store.cards import outcomes

_LISTS, _LONGEST_NAME = "saved lists", 60


def rows(workspace: Workspace) -> list[Summary]:
    """As of the latest review, with the dead and the transferred among them."""
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        return outcomes.summaries(db)


def load(workspace: Workspace) -> Panel:
    workspace.viewed("the panel")
    return Panel(rows(workspace))


def saved_lists(workspace: Workspace) -> dict[str, Query]:
    """The practice shares them. Each is a question, so who is on it follows the charts."""
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        return config.get(db, _LISTS, dict[str, Query]) or {}


def saved_list(workspace: Workspace, name: str) -> Query:
    if (query := saved_lists(workspace).get(name)) is None:
        raise Refused(f"There is no saved list called “{name}”")
    return query


def save_list(workspace: Workspace, name: str, query: Query) -> str:
    """In place of any list of that name. Returns the name as it was kept."""
    workspace.require(Permission.COORDINATE)
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise Refused(f"A list needs a name of at most {_LONGEST_NAME} characters")
    with workspace.writing() as db:
        config.put(db, _LISTS, saved_lists(workspace) | {name: query})
        workspace.audit("saved a list", detail=name)
    return name


def forget_list(workspace: Workspace, name: str) -> None:
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        saved_list(workspace, name)
        config.put(db, _LISTS, {k: v for k, v in saved_lists(workspace).items() if k != name})
        workspace.audit("deleted a list", detail=name)


def spreadsheet(workspace: Workspace, chosen: Sequence[Summary]) -> bytes:
    workspace.require(Permission.COORDINATE)
    titles = {rule.id: rule.title for rule in all_rules()}
    measures = (
        heading
        for each in MEASURED
        for heading in (f"{each.name} ({each.unit})", f"{each.name} date")
    )
    header = [
        *("Name", "MRN", "Born", "Age", "Sex", "Phone", "Clinician", "Status", "Headline"),
        *("Open findings", "Could not be checked", "Problems", "Drugs", "Last visit", *measures),
    ]

    def cells(row: Summary) -> list[object]:
        latest = (row.latest.get(each.key) for each in MEASURED)
        return [
            *(row.name, row.mrn, row.born.iso, row.age, row.sex, row.phone, row.clinician),
            *(row.status, row.headline),
            *("; ".join(titles.get(r, r) for r in rules) for rules in (row.open, row.unknown)),
            "; ".join([*row.problems, *["(list incomplete)"] * row.problems_unsure]),
            "; ".join([*row.drugs, *["(list incomplete)"] * row.drugs_unsure]),
            row.last_visit,
            *(cell for each in latest for cell in ((each.number, each.day) if each else ("", ""))),
        ]

    return exporting.spreadsheet(header, map(cells, chosen))
