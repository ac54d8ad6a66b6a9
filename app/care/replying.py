"""Approve a drafted reply to a patient, for the EHR."""

from msgspec import Struct

from app.cards import reviewing, routing
from app.care.workflows import Drafted, named
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.memory import Choice
from engine.cards.writes import UNSENT, Write
from engine.findings.steps import Step, tell
from store.cards import decisions, outbox
from store.cards.decisions import Decision
from sync.fhir.drafts import Drafter


class Reply(Struct, frozen=True):
    """Exactly what approving will write. Nothing is kept until it is passed to `approve`."""

    draft: Drafted
    step: Step
    writes: tuple[Write, ...]
    # How they will reach the chart, in words.
    route: str


def prepare(workspace: Workspace, drafted: Drafted, words: str) -> Reply:
    """`words` are the draft's text, or the clinician's edit of it."""
    if not named(drafted.workflow).is_message:
        raise Refused("Only a reply can be sent")
    if not words.strip():
        raise Refused("A reply needs some words")
    outcome = reviewing.assessment(workspace, drafted.patient.id)[1].outcome
    drafter = Drafter(outcome, drafted.patient, workspace.user, workspace.now())
    step = tell(words.strip())
    sources = (e.source for each in drafted.paper.lines for e in each.evidence)
    writes = routing.route(workspace, drafted.patient, [drafter.reply(step, sources)])
    return Reply(drafted, step, writes, routing.describe(workspace, writes))


def approve(workspace: Workspace, reply: Reply) -> int:
    """Queues the message and nothing else. It settles no finding, so the card stays as it was."""
    workspace.require(Permission.APPROVE)
    drafted, patient = reply.draft, reply.draft.patient.id
    with workspace.writing() as db:
        reviewing.refresh(workspace, patient)
        inputs, found = reviewing.assessment(workspace, patient)
        if found.outcome.id != drafted.outcome:
            raise Refused(
                "The chart or its card has changed since this was drafted. Draft it again"
            )
        if _is_waiting(workspace, reply):
            raise Refused("That reply is already in the outbox")
        who, model = (workspace.user, workspace.now()), drafted.paper.model
        note = f"Drafted with {model}, {drafted.paper.prompt_version}" if model else ""
        decision = Decision(
            (), (), patient, drafted.outcome, Choice.APPROVE, *who, note, inputs, (reply.step,)
        )
        id = decisions.add(db, decision)
        outbox.add(db, id, patient, workspace.now(), reply.writes)
        workspace.audit("approved a reply", patient, f"{reply.writes[0].id} {note}".strip())
        return id


def _is_waiting(workspace: Workspace, reply: Reply) -> bool:
    db = workspace.db
    unsent = (
        e.decision for e in outbox.of_patient(db, reply.draft.patient.id) if e.state in UNSENT
    )
    is_repeat = any(reply.step in decisions.get(db, id).steps for id in unsent if id is not None)
    return is_repeat or outbox.get(db, reply.writes[0].id) is not None
