"""Look a patient up: their card, every rule's verdict, and the records behind them."""

from datetime import date
from typing import NamedTuple

import msgspec
from msgspec import Struct

from app import evidence, knowledge
from app.cards import handoffs, preferences, reviewing
from app.care import noting
from app.errors import Refused
from app.runtime import history
from app.workspace import Workspace
from engine import entries
from engine.access import Permission
from engine.agents.conclusion import Remark
from engine.agents.story import Chapter
from engine.cards.assess import Assessment, Inputs
from engine.cards.outcomes import DecisionCandidate, Outcome
from engine.facts import Allergy, Message, Patient
from engine.findings.evidence import describe
from engine.findings.rule import Rule
from engine.findings.rulebook import RuleBook
from engine.findings.steps import Step
from engine.findings.verdicts import Tier, Verdict
from engine.intake.records import Original
from engine.knowledge.sections import Section
from engine.rules.circumstances import hospice, unanswered_messages
from engine.snapshot import Snapshot
from engine.text import plain, sentence
from engine.views import plots
from store.intake import charts, people, records


class Card(Struct, frozen=True):
    """Everything that is shown about one patient."""

    patient: Patient
    age: int | None
    as_of: date
    allergies: str
    goals_of_care: str
    outcome: Outcome
    # The outcome's steps, routed and worded as this clinician prefers.
    steps: tuple[Step, ...]
    guidance: list[Section]
    notes: list[noting.Entry]
    plots: list[plots.Plot]
    messages: list[Message]
    medicines: list[str]
    verdicts: list[tuple[Rule, Verdict]]
    remarks: list[Remark]
    story: list[Chapter]
    # None until the patient's documents have been read.
    from_documents: evidence.Extraction | None
    thread: handoffs.Thread

    @property
    def waits_for_a_call(self) -> bool:
        """Nothing routine is offered to someone who has yet to be told of a critical result."""
        is_routine = (
            isinstance(self.outcome, DecisionCandidate) and self.outcome.tier is Tier.ROUTINE
        )
        return is_routine and self.thread.chased is not None

    @property
    def is_critical(self) -> bool:
        return isinstance(self.outcome, DecisionCandidate) and self.outcome.tier is Tier.CRITICAL


class SourceRecord(Struct, frozen=True):
    source: str
    # What Praxis read from it, with dates.
    facts: list[tuple[str, str]]
    # As it was received, and for a format other than FHIR, as labeled lines too.
    content: str
    versions: int
    format: str = "FHIR"
    fields: list[tuple[str, str]] = []


def search(workspace: Workspace, text: str, limit: int = 200) -> list[Patient]:
    workspace.viewed("a search for patients")
    with workspace.reading() as db:
        return charts.search(db, text, limit)


def identify(workspace: Workspace, text: str) -> str:
    """The id of the one patient with this id, record number or name."""
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        if exact := charts.patient(db, people.lead_of(db, text.removeprefix("Patient/"))):
            return exact.id
        words = set(plain(text).split())
        alike = charts.search(db, text, 200) or charts.search(db, text.lstrip("0"), 200)
    found = [e for e in alike if e.mrn == text or words <= set(plain(e.name).split())]
    # Spreadsheets drop leading zeros, and so do people.
    found = found or [e for e in alike if e.mrn and e.mrn.lstrip("0") == text.lstrip("0")]
    if len(found) != 1:
        raise Refused(f"{len(found) or 'No'} patients match “{text}”; give an id or record number")
    return found[0].id


class Prepared(NamedTuple):
    """The slow part of a card. Nobody has seen it yet, so it is not audited as a view."""

    book: RuleBook
    inputs: Inputs
    found: Assessment


def prepare(workspace: Workspace, patient: str) -> Prepared:
    workspace.require(Permission.CHARTS)
    with workspace.reading():
        assessed = reviewing.assessment(workspace, patient, explain=True)
        return Prepared(reviewing.rulebook(workspace), *assessed)


def _still_holds(workspace: Workspace, patient: str, prepared: Prepared) -> bool:
    book = reviewing.rulebook(workspace)
    now = dict(reviewing.current_inputs(workspace, book, patient))
    return prepared.book is book and now.get(patient) == prepared.inputs


def card(workspace: Workspace, patient: str, prepared: Prepared | None = None) -> Card:
    workspace.viewed("the card", patient)
    with workspace.reading():
        if not (prepared and _still_holds(workspace, patient, prepared)):
            prepared = prepare(workspace, patient)
        book, inputs, found = prepared
        chart, outcome = found.snapshot, found.outcome
        flagged = outcome if isinstance(outcome, DecisionCandidate) else None
        findings = flagged.findings if flagged else ()
        steps = preferences.current(workspace).apply(flagged.steps if flagged else ())
        guidance = knowledge.for_rules(workspace, [finding.rule for finding in findings])
        notes = noting.listed(workspace, patient)
        from_documents = evidence.so_far(workspace, patient, found)
        remarks = history.remarks(workspace, inputs, found)
        story = history.how_decided(workspace, flagged) if flagged else []
        thread = handoffs.thread(workspace, patient, flagged)
    return Card(
        patient=chart.patient,
        age=chart.known_age,
        as_of=inputs.as_of.day,
        allergies=_allergies(chart),
        goals_of_care="Hospice or comfort care" if hospice(chart) else "",
        outcome=outcome,
        steps=steps,
        guidance=guidance,
        notes=notes,
        plots=plots.for_findings(chart, findings),
        messages=unanswered_messages(chart),
        medicines=[sentence(describe(each.prescription)) for each in chart.active_medicines],
        verdicts=[(book.rules[verdict.rule], verdict) for verdict in found.verdicts],
        remarks=remarks,
        story=story,
        from_documents=from_documents,
        thread=thread,
    )


def note_copying(workspace: Workspace, patient: str) -> None:
    workspace.require(Permission.COORDINATE)
    workspace.audit("exported the card", patient, "to the clipboard")


def _allergies(chart: Snapshot) -> str:
    listed = ", ".join(dict.fromkeys(str(each.what) for each in chart.every(Allergy)))
    if chart.chart.is_missing_some(Allergy):
        return f"{listed} (list incomplete)" if listed else "not available"
    return listed


def source_record(workspace: Workspace, patient: str, source: str) -> SourceRecord:
    workspace.viewed("a source record", patient)
    with workspace.reading() as db:
        if source.startswith(entries.PREFIX):
            entered = reviewing.assessment(workspace, patient)[0].entries
            facts = [each for each in entered if each.source == source]
            found = (b'{"origin": "Entered or ordered in Praxis"}', 1) if facts else None
        else:
            names = charts.names_of(db, patient)
            facts = [each for each in records.current_facts(db, names) if each.source == source]
            found = records.content(db, names, source)
    if found is None:
        raise Refused(f"This patient has no record {source}")
    read = [(sentence(describe(fact)), str(fact.when)) for fact in facts]
    content, versions = found
    if original := Original.of(content):
        return SourceRecord(source, read, original.text, versions, original.format, original.fields)
    indented = msgspec.json.format(content, indent=2).decode(errors="replace")
    return SourceRecord(source, read, indented, versions)
