"""Tell the practice's other workstations of decisions, and see theirs.

An approval tells of itself, in its note. Anything else needs a status Task, which is opt-in.
"""

from itertools import zip_longest
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from app.cards import reviewing, routing
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.handoffs import Handoff
from engine.cards.memory import Choice
from engine.cards.sharing import Shared
from engine.cards.writes import Delivery, Route
from engine.dates import spell
from engine.facts import Patient
from engine.findings.rulebook import RuleBook
from engine.loops.acts import Act, Did
from engine.loops.goals import Loop
from engine.text import count
from store import config
from store.cards import decisions, loops, outbox, shared
from store.intake import charts, people
from sync.fhir.drafts import Drafter
from sync.fhir.written import shared_in

_KEY = "share status"
_STATUSES = {"in-progress": "In progress", "on-hold": "On hold", "cancelled": "Canceled"}


class Elsewhere(Struct, frozen=True):
    patient: Patient
    decision: Shared
    # The titles of the rules that it was about.
    findings: tuple[str, ...]
    # Each step of the plan, with how far it has got if that is known.
    steps: tuple[tuple[str, str], ...]


def is_on(workspace: Workspace) -> bool:
    with workspace.reading() as db:
        return bool(config.get(db, _KEY, bool))


def switch(workspace: Workspace, on: bool) -> None:
    workspace.require(Permission.ADMINISTER)
    with workspace.writing() as db:
        if on and not routing.routes(workspace).can_share:
            raise Refused("Work can be shared only through an EHR that takes Tasks")
        config.put(db, _KEY, on)
        workspace.audit(f"{'began' if on else 'stopped'} sharing with other workstations")


def is_live(workspace: Workspace) -> bool:
    return is_on(workspace) and routing.routes(workspace).can_share


def announce(workspace: Workspace, id: int) -> None:
    """Queues the status of a rejection or a snooze. Its comment stays here."""
    if not is_live(workspace):
        return
    decision = decisions.get(workspace.db, id)
    if decision.choice is not Choice.APPROVE:
        ruling, findings = decision.rulings[0], count(len(decision.rulings), "finding")
        told = replace(_next(workspace, decision.patient), rulings=decision.rulings)
        _queue(workspace, id, decision.patient, f"{findings} {ruling}. No action is needed.", told)


def announce_handoff(workspace: Workspace, patient: str, handoff: Handoff) -> str | None:
    """Returns its id, if it is shared. Words for a colleague go with it; notes of a call do not."""
    if not is_live(workspace):
        return None
    public = replace(handoff, words="" if handoff.reach else handoff.words)
    told = replace(_next(workspace, patient), handoff=public)
    _queue(workspace, None, patient, f"{public}. {public.words}".strip(), told)
    return told.id


def announce_act(workspace: Workspace, patient: str, loop: Loop, act: Act) -> None:
    """Its note stays here. One that writes to the EHR is seen there, and only if it arrives."""
    if is_live(workspace) and not act.write:
        public = act if act.did is Did.UNDID else replace(act, note="")
        told = replace(_next(workspace, patient), act=public, loop=loop.id)
        _queue(workspace, None, patient, f"{loop.title}: {act} ({act.by})", told)


def retract_handoff(workspace: Workspace, patient: str, id: str) -> None:
    item = outbox.get(workspace.db, id)
    if item and not item.state.may_have_arrived:
        outbox.stop(workspace.db, [item], Delivery.CANCELLED, "Undone")
    elif item or is_live(workspace):
        _withdraw(workspace, patient, "A handoff", id)


def retract(workspace: Workspace, id: int) -> None:
    """Tells of an undo, if the decision itself may have been told of."""
    for item in outbox.of_decision(workspace.db, id):
        was_told = item.write.route is Route.STATUS and item.state.may_have_arrived
        if was_told and (told := shared_in(item.write)):
            _withdraw(workspace, item.patient.id, "A decision", told.id)


def _withdraw(workspace: Workspace, patient: str, what: str, id: str) -> None:
    day = spell(workspace.now().date())
    text = f"{what} was undone by {workspace.user} on {day}. No action is needed."
    _queue(workspace, None, patient, text, replace(_next(workspace, patient), withdraws=id))


def _next(workspace: Workspace, patient: str) -> Shared:
    return Shared(str(uuid4()), routing.next_turn(workspace, people.lead_of(workspace.db, patient)))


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
        book = reviewing.rulebook(workspace)
        return [
            Elsewhere(who, each.decision, _titles(book, each.decision), _steps(db, each))
            for each in heard[:limit]
            if (who := charts.patient(db, each.patient))
        ]


def _steps(db: Database, heard: shared.Heard) -> tuple[tuple[str, str], ...]:
    """A loop knows more than the EHR's status does."""
    told = heard.decision
    statuses = dict(zip(told.actions, heard.progress, strict=False))
    says = {id: f"{_STATUSES.get(s, s.capitalize())} in the EHR" for id, s in statuses.items() if s}
    rows = filter(None, (loops.get(db, each.id) for each in told.loops))
    says |= {row.loop.action: row.standing.says for row in rows}
    progress = [says.get(each, "") for each in told.actions]
    return tuple(zip_longest(told.plan, progress[: len(told.plan)], fillvalue=""))


def _titles(book: RuleBook, decision: Shared) -> tuple[str, ...]:
    rules = dict.fromkeys(each.key.partition("/")[0] for each in decision.rulings)
    return tuple(book.rules[id].title for id in rules if id in book.rules)
