"""Tell the practice's other workstations of decisions, and see theirs.

An approval tells of itself, in its note. Anything else needs a status Task, which is opt-in.
"""

from uuid import uuid4

from msgspec import Struct

from app import reviewing, routing
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.dates import count, spell
from engine.facts import Patient
from engine.memory import Choice
from engine.rulebook import RuleBook
from engine.sharing import Shared
from engine.writes import Route
from store import charts, config, decisions, outbox, people, shared
from sync.fhir.drafts import Drafter
from sync.fhir.written import shared_in

_KEY = "share status"


class Elsewhere(Struct, frozen=True):
    patient: Patient
    decision: Shared
    # The titles of the rules that it was about.
    findings: tuple[str, ...]


def is_on(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        return bool(config.get(db, _KEY, bool))


def switch(workspace: Workspace, on: bool) -> None:
    workspace.require(Permission.ADMINISTER)
    with workspace.writing() as db:
        if on and not routing.routes(workspace).can_share:
            raise Refused(
                "Rejections and snoozes can be shared only through an EHR that takes Tasks"
            )
        config.put(db, _KEY, on)
        workspace.audit(f"{'began' if on else 'stopped'} sharing rejections and snoozes")


def announce(workspace: Workspace, id: int) -> None:
    """Queues the status of a rejection or a snooze. Its comment stays here."""
    if not (is_on(workspace) and routing.routes(workspace).can_share):
        return
    decision = decisions.get(workspace.db, id)
    if decision.choice is not Choice.APPROVE:
        ruling, findings = decision.rulings[0], count(len(decision.rulings), "finding")
        told = Shared(
            str(uuid4()), routing.next_turn(workspace, decision.patient), decision.rulings
        )
        _queue(workspace, id, decision.patient, f"{findings} {ruling}. No action is needed.", told)


def retract(workspace: Workspace, id: int) -> None:
    """Tells of an undo, if the decision itself may have been told of."""
    for item in outbox.of_decision(workspace.db, id):
        was_told = item.write.route is Route.STATUS and item.state.may_have_arrived
        if was_told and (told := shared_in(item.write)):
            day = spell(workspace.now().date())
            text = f"A decision was undone by {workspace.user} on {day}. No action is needed."
            undo = Shared(str(uuid4()), told.turn + 1, withdraws=told.id)
            _queue(workspace, None, item.patient.id, text, undo)


def _queue(workspace: Workspace, decision: int | None, about: str, text: str, told: Shared) -> None:
    db, now = workspace.db, workspace.now()
    if patient := charts.patient(db, people.lead_of(db, about)):
        status = Drafter(None, patient, workspace.user, now).status(text, told)
        outbox.add(db, decision, patient.id, now, [status])


def elsewhere(workspace: Workspace, limit: int = 200) -> list[Elsewhere]:
    """What was decided at other workstations, latest first."""
    workspace.viewed("other workstations' decisions")
    with workspace.reading() as db:
        heard = sorted(shared.heard(db), key=lambda each: each.decision.rulings[0].day)[::-1]
        found = ((charts.patient(db, each.patient), each.decision) for each in heard[:limit])
        book = reviewing.rulebook(workspace)
        return [Elsewhere(who, told, _titles(book, told)) for who, told in found if who]


def _titles(book: RuleBook, decision: Shared) -> tuple[str, ...]:
    rules = dict.fromkeys(each.key.partition("/")[0] for each in decision.rulings)
    return tuple(book.rules[id].title for id in rules if id in book.rules)
