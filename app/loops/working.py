"""What people do about a loop. Each records evidence, and the loop then runs again."""

from datetime import date, timedelta

from msgspec import Struct

from app import ehr
from app.cards import routing, sharing
from app.errors import Refused
from app.loops import asking, emergencies, following
from app.runtime import directory
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.writes import Delivery, Write
from engine.dates import spell
from engine.facts import Slot
from engine.findings.steps import tell
from engine.findings.verdicts import Tier
from engine.loops import acts, wording
from engine.loops.acts import Act, Did
from engine.loops.dossier import Shows, Sign
from engine.loops.goals import Kind
from engine.loops.states import State
from engine.triage.reading import read
from store.cards import loops, outbox
from store.cards.loops import Row
from sync.fhir.drafts import Drafter

LONGEST_NOTE = 1000
# These go with a write or a reversal, so each has a use case of its own.
RECORDABLE = tuple(d for d in Did if d not in (Did.REMINDED, Did.AUTHORIZED, Did.UNDID))

_FURTHEST = timedelta(730)
_ONLY_WHEN = {Did.GAVE_WORDING: State.EMERGENCY, Did.TRY_AGAIN: State.BLOCKED}
_FROM_THE_PATIENT = (Did.REACHED, Did.DECLINED, Did.ASKED_CAREGIVER)
_TAKEN = "That time has been taken; choose another"


class Prepared(Struct, frozen=True):
    """Exactly what approving will write. Nothing is kept until it is passed to `approve`."""

    row: Row
    write: str
    writes: tuple[Write, ...]
    route: str
    text: str = ""
    slot: Slot | None = None


def find(workspace: Workspace, id: str) -> Row:
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        if row := loops.get(db, id):
            return row
    raise Refused("There is no such loop")


def record(workspace: Workspace, id: str, did: Did, note: str = "", day: date | None = None) -> Row:
    workspace.require(Permission.APPROVE if did in acts.CLINICAL else Permission.COORDINATE)
    note = " ".join(note.split())
    with workspace.writing():
        shown = find(workspace, id).standing
        row = find(workspace, id) if did is Did.EMERGENCY else _open(workspace, id)
        _check(workspace, row, did, note, day)
        if did is Did.GAVE_WORDING:
            approved = emergencies.current(workspace)
            version = f"Wording version {approved.version}" if approved else "No approved wording"
            note = f"{version}. {note}".strip()
        who = workspace.user, workspace.now()
        settles = shown.about if did in (Did.CARRY_ON, Did.POSTPONED) else ()
        made = [Act(did, *who, note, day, settles=settles)]
        # A red flag typed into the note of a call is a report of one, whatever was ticked.
        if did in _FROM_THE_PATIENT and read(note).urgency is Tier.CRITICAL:
            made.append(Act(Did.EMERGENCY, *who, note))
        return _add(workspace, row, *made)


def _check(workspace: Workspace, row: Row, did: Did, note: str, day: date | None) -> None:
    state, today = row.standing.state, workspace.now().date()
    if did not in RECORDABLE or not did.suits(row.loop.kind):
        raise Refused(f"That cannot be recorded for a {row.loop.kind}")
    if state is not _ONLY_WHEN.get(did, state):
        raise Refused(f"That is only for a loop whose state is “{_ONLY_WHEN[did]}”")
    if did is Did.CARRY_ON and row.loop.kind is Kind.RESTART:
        raise Refused("Say until when the drug is to be held")
    if did is Did.ASKED_CAREGIVER and not _signs(workspace, row, Shows.CAREGIVER_PROMPT):
        raise Refused("The patient has not consented to a caregiver being told")
    if len(note) > LONGEST_NOTE:
        raise Refused(f"A note may have at most {LONGEST_NOTE:,} characters")
    if did in acts.EXPLAINED and not note:
        raise Refused("Say how you know" if did is Did.SEEN else "Say why")
    if (day is None) == (did in acts.DATED):
        raise Refused("That takes no date" if day else "That needs a date")
    first = today + timedelta(1) if did is Did.POSTPONED else today
    if day and not first <= day <= today + _FURTHEST:
        raise Refused(f"The date must be from {spell(first)} to {spell(today + _FURTHEST)}")


def reminder(workspace: Workspace, id: str, words: str | None = None) -> Prepared:
    """Engagement's reminder, or an edit of it, which only a clinician may approve."""
    workspace.require(Permission.COORDINATE)
    with workspace.reading():
        row = find(workspace, id)
        prepared = _prepared_reminder(workspace, row)
        text = prepared if words is None else words.strip()
        engagement = directory.find(workspace, "engagement")
        if why := wording.objection(text, engagement) if text else "It has no words":
            raise Refused(f"This reminder cannot be sent. {why}")
        about = _name(workspace, row, Did.REMINDED, workspace.now().date())
        write = _drafter(workspace, row).for_step(tell(text), Tier.ROUTINE, 0, "Reminder", about)
        return _routed(workspace, row, write, text=text)


def _prepared_reminder(workspace: Workspace, row: Row) -> str:
    if prepared := _signs(workspace, row, Shows.REMINDER):
        return prepared[0].says
    run = loops.last_run(workspace.db, row.loop.id)
    turn = next((each for each in run.turns if each.agent == "engagement"), None) if run else None
    if run is None or turn is None:
        raise Refused("This loop takes no reminder")
    cautions = (each.says for each in turn.signs if each.shows is Shows.CAUTION)
    why = (
        turn.stopped or run.inputs.dossier.circumstance or next(cautions, "One was approved today")
    )
    raise Refused(f"No reminder has been prepared. {why}")


def offers(workspace: Workspace, id: str) -> list[Sign]:
    """The earliest free times, asked of the EHR now; with none connected, as last imported."""
    workspace.require(Permission.COORDINATE)
    row = find(workspace, id)
    following.check(workspace, row.patient.id, id)
    return _signs(workspace, row, Shows.OFFER)


def booking(workspace: Workspace, id: str, slot: str) -> Prepared:
    workspace.require(Permission.COORDINATE)
    with workspace.reading():
        row = find(workspace, id)
        chosen = _offered(workspace, row, slot)
        about = _name(workspace, row, Did.AUTHORIZED)
        write = _drafter(workspace, row).booking(chosen, row.loop.title, about)
        return _routed(workspace, row, write, slot=chosen)


def _offered(workspace: Workspace, row: Row, source: str) -> Slot:
    for sign in _signs(workspace, row, Shows.OFFER):
        if sign.slot and sign.source == source:
            return sign.slot
    raise Refused("That time is not on offer, or is no longer free; choose another")


def approve(workspace: Workspace, prepared: Prepared, agreed: str = "") -> Row:
    """Queues it. A booking needs `agreed`: who said yes to this time, and how."""
    workspace.require(Permission.COORDINATE)
    slot, id, agreed = prepared.slot, prepared.row.loop.id, " ".join(agreed.split())
    if slot and not 0 < len(agreed) <= LONGEST_NOTE:
        raise Refused("Nothing is booked without the patient's agreement; say who gave it, and how")
    if slot and _is_taken(workspace, slot):
        following.check(workspace, prepared.row.patient.id, id)
        raise Refused(_TAKEN)
    with workspace.writing() as db:
        row = _open(workspace, id)
        if row.patient.id != prepared.row.patient.id:
            raise Refused("This chart has been merged with another; prepare it again")
        if slot:
            _offered(workspace, row, slot.source)
            if failed := acts.last(acts.standing(loops.acts(db, id)), Did.AUTHORIZED):
                _cancel(workspace, failed, "Another time was chosen")
        elif prepared.text != _prepared_reminder(workspace, row):
            # No word list can tell every instruction from a pleasantry.
            workspace.require(Permission.APPROVE)
        outbox.add(db, None, row.patient.id, workspace.now(), prepared.writes)
        did, note = (Did.AUTHORIZED, agreed) if slot else (Did.REMINDED, prepared.text)
        act = Act(did, workspace.user, workspace.now(), note, slot=slot, write=prepared.write)
        return _add(workspace, row, act)


def _is_taken(workspace: Workspace, slot: Slot) -> bool:
    """If the EHR cannot say now, it is asked again when the booking is sent."""
    from sync.fhir.asking import is_free

    if not ehr.address(workspace):
        return False
    with asking.Line(workspace) as line:
        return line.ask("The time", lambda client: [is_free(client, slot)]) == [False]


def undo(workspace: Workspace, id: str) -> Row:
    """Takes back the last thing that was recorded, unless it has been sent."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        row, standing = find(workspace, id), acts.standing(loops.acts(db, id))
        if not standing:
            raise Refused("Nothing has been recorded on this loop")
        act = standing[-1]
        if act.did in acts.CLINICAL:
            workspace.require(Permission.APPROVE)
        if (item := outbox.carrying(db, act.write)) and item.state.may_have_arrived:
            raise Refused("That has already been sent; change it in the EHR")
        _cancel(workspace, act, "Undone")
        return _add(workspace, row, Act(Did.UNDID, workspace.user, workspace.now(), str(act)))


def _cancel(workspace: Workspace, act: Act, why: str) -> None:
    if item := outbox.carrying(workspace.db, act.write):
        outbox.stop(
            workspace.db, outbox.of_approval(workspace.db, item.approval), Delivery.CANCELLED, why
        )


def _open(workspace: Workspace, id: str) -> Row:
    """As it stands this moment, which may not be as it was shown."""
    following.refresh(workspace, find(workspace, id).patient.id)
    row = find(workspace, id)
    if not row.standing.state.is_open:
        raise Refused(f"This loop has {row.standing.state}. {row.standing.says}")
    return row


def _signs(workspace: Workspace, row: Row, shows: Shows) -> list[Sign]:
    with workspace.reading() as db:
        run = loops.last_run(db, row.loop.id)
    return run.showing(shows) if run else []


def _name(workspace: Workspace, row: Row, did: Did, day: date | None = None) -> str:
    """The same at two workstations that each do this once, so that only one can send it."""
    earlier = (each for each in loops.acts(workspace.db, row.loop.id) if each.did is did)
    return f"{did} {row.loop.id} {day} {sum(day in (None, each.at.date()) for each in earlier)}"


def _drafter(workspace: Workspace, row: Row) -> Drafter:
    return Drafter(None, row.patient, workspace.user, workspace.now())


def _routed(
    workspace: Workspace, row: Row, write: Write, text: str = "", slot: Slot | None = None
) -> Prepared:
    writes = routing.route(workspace, row.patient, [write])
    return Prepared(row, write.id, writes, routing.describe(workspace, writes), text, slot)


def _add(workspace: Workspace, row: Row, *made: Act) -> Row:
    for act in made:
        loops.add_act(workspace.db, row.loop.id, act)
        sharing.announce_act(workspace, row.patient.id, row.loop, act)
        workspace.audit("recorded on a loop", row.patient.id, f"{row.loop.id}: {act.did}")
    following.refresh(workspace, row.patient.id)
    return find(workspace, row.loop.id)
