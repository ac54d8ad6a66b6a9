"""Choose how each approved thing reaches the chart: as itself, in a note, or by hand."""

from collections.abc import Sequence
from urllib.parse import urlsplit
from uuid import uuid4

from msgspec import Struct
from msgspec.structs import replace

from app import ehr
from app.workspace import Workspace
from engine.cards import chart_notes
from engine.cards.chart_notes import Plan
from engine.cards.sharing import Shared
from engine.cards.writes import Claim, Route, Write
from engine.facts import Patient, Visit
from engine.text import count
from store import config
from store.cards import decisions, shared
from store.intake import charts
from sync.fhir.abilities import NOTE, Abilities, Statement
from sync.fhir.drafts import Drafter
from sync.profiles import Profile, profiles

_KINDS = {
    "ServiceRequest": "Orders and referrals",
    "Task": "Tasks",
    "Communication": "Messages to patients",
    "Appointment": "Appointments",
    NOTE: "Notes",
}


class Routes(Struct, frozen=True):
    """What becomes of approvals with the EHR that is connected."""

    address: str
    vendor: str
    # For each kind of thing that can be approved, its route in words.
    kinds: dict[str, str]
    # What a second workstation can and cannot rely on.
    workstations: str
    can_share: bool


def profile(workspace: Workspace) -> Profile:
    """With no EHR it is the standard one, so that what is approved meanwhile can be sent later."""
    with workspace.reading() as db:
        return profiles()[(config.get(db, "ehr", dict) or {}).get("profile", "generic")]


def abilities(workspace: Workspace) -> Abilities:
    """As they last were. Nothing is asked of the EHR, so that approving works offline."""
    with workspace.reading() as db:
        if not ehr.address(workspace):
            return Abilities.of(profile(workspace), Statement(), ())
        statement = config.get(db, "ehr statement", Statement) or Statement()
        return Abilities.of(profile(workspace), statement, ehr.granted_scopes(workspace))


def learn(workspace: Workspace, statement: Statement) -> None:
    with workspace.writing() as db:
        config.put(db, "ehr statement", statement)


def route(
    workspace: Workspace, patient: Patient, writes: Sequence[Write], plan: Plan | None = None
) -> tuple[Write, ...]:
    """Exactly what approving these comes to. A plan always leaves a note, which is last."""
    with workspace.reading():
        able = abilities(workspace)
        drafter = Drafter(plan.card if plan else None, patient, workspace.user, workspace.now())
        direct = _claiming_once([each for each in writes if each.resource_type in able.creates])
        unsent = [each for each in writes if each.resource_type not in able.creates]
        body = chart_notes.account(plan, direct, unsent)
        # A note that a visit is wanted at a certain time would read as a booking.
        is_news = plan or any(each.resource_type != "Appointment" for each in unsent)
        note = _note(workspace, drafter, able, body, plan) if is_news else None
    if note is None:
        title = "Note to file by hand" if plan else "To enter in the EHR by hand"
        return (*direct, drafter.sheet(title, body, unsent)) if body else direct
    if not unsent:
        return (*direct, note)
    # The note only describes them, so entering them is still somebody's job.
    entries = chart_notes.to_enter(plan, unsent)
    return (*direct, drafter.sheet("To enter in the EHR by hand", entries, unsent), note)


def _claiming_once(writes: Sequence[Write]) -> tuple[Write, ...]:
    """Otherwise the second of two like steps would be taken for another workstation's."""
    first: dict[tuple[Claim, ...], Write] = {}
    return tuple(w if first.setdefault(w.claims, w) is w else replace(w, claims=()) for w in writes)


def _note(
    workspace: Workspace, drafter: Drafter, able: Abilities, body: str, plan: Plan | None
) -> Write | None:
    """None if this EHR would not take it."""
    form, patient = able.note, drafter.patient.id
    visit = _last_visit(workspace, patient) if form.needs_encounter else None
    author = ehr.practitioner(workspace) if form.needs_practitioner else ""
    lacking = (form.needs_encounter and not visit) or (form.needs_practitioner and not author)
    if lacking or NOTE not in able.creates:
        return None
    told = None
    if plan and able.conditional:
        turn = next_turn(workspace, patient)
        words = tuple(map(str, plan.steps))
        told = Shared(str(uuid4()), turn, plan.rulings, words, plan.actions, plan.loops)
    return drafter.note(body, form, visit, author, told)


def next_turn(workspace: Workspace, patient: str) -> int:
    """Decisions that were made here count too, as they may not have been sent yet."""
    known = max((each.turn for each in shared.of_patient(workspace.db, patient)), default=0)
    return known + len(decisions.of_patient(workspace.db, patient)) + 1


def _last_visit(workspace: Workspace, patient: str) -> Visit | None:
    db, now = workspace.db, workspace.now().timestamp()
    facts = charts.load(db, charts.states(db, patient)[0].state_version).facts
    visits = (each for each in reversed(facts) if isinstance(each, Visit) and each.when)
    held = (each for each in visits if each.source.startswith("Encounter/"))
    return next((each for each in held if each.when.instant <= now), None)


def describe(workspace: Workspace, writes: Sequence[Write]) -> str:
    """The route in words, to be shown beside the writes before they are approved."""
    sent = [each for each in writes if each.route is not Route.BY_HAND]
    if not (address := ehr.address(workspace)):
        return (
            f"No EHR is connected, so {count(len(sent), 'item')} will wait in the outbox, "
            "to be sent later or filed by hand."
        )
    if not sent:
        return (
            "Nothing will be sent, because this EHR does not take it from Praxis. "
            "It will wait in the outbox, to be copied or printed and filed by hand."
        )
    going = f"{count(len(sent), 'item')} will go to {urlsplit(address).netloc}."
    if covered := sum(len(each.covers) for each in writes):
        going += (
            f" Someone must enter {count(covered, 'step')} by hand, "
            "which this EHR does not take from Praxis."
        )
    if not abilities(workspace).arbitrates:
        going += " It cannot stop another workstation from sending the same."
    return going


def routes(workspace: Workspace) -> Routes:
    able, address = abilities(workspace), ehr.address(workspace)
    has_notes = NOTE in able.creates and (
        not able.note.needs_practitioner or bool(ehr.practitioner(workspace))
    )

    def way(kind: str) -> str:
        if not address:
            return "Wait, or are filed by hand"
        if kind == NOTE and has_notes and able.note.needs_encounter:
            return "Sent, on the patient's last visit"
        if has_notes if kind == NOTE else kind in able.creates:
            return "Sent"
        is_noted = has_notes and kind != "Appointment"
        return "Described in a note, and entered by hand" if is_noted else "Filed by hand"

    kinds = {words: way(kind) for kind, words in _KINDS.items()}
    can_share = bool(address) and able.conditional and "Task" in able.creates
    vendor = profile(workspace).title if address else ""
    return Routes(address, vendor, kinds, _workstations(able, bool(address)), can_share)


def _workstations(able: Abilities, connected: bool) -> str:
    if not connected:
        return "Workstations learn of each other's decisions only through an EHR."
    if able.arbitrates:
        return "Workstations see each other's approvals, and only one can send the same action."
    if able.conditional and NOTE in able.creates:
        return (
            "Workstations see each other's approvals after a pull. This EHR does not promise to "
            "refuse a duplicate, so two that send at the same moment may both succeed."
        )
    return (
        "With this EHR, workstations cannot see each other's decisions, and two may send or file "
        "the same action. Approve on one workstation only."
    )
