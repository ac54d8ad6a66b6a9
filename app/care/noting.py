"""Record what the EHR does not say: work done elsewhere, intolerances, goals and status."""

from collections.abc import Callable
from datetime import date

from msgspec.structs import replace

from app.cards import reviewing
from app.errors import Refused
from app.workspace import Workspace
from engine import entries
from engine.access import Permission
from engine.dates import Moment
from engine.facts import AnyFact, Concept, Consent
from engine.terminology import CODE, LAB
from store.care import entries as stored
from store.care.entries import Entry
from store.intake import charts
from sync.values import parse_moment

__all__ = [
    "Entry",
    "done_elsewhere",
    "goal",
    "intolerance",
    "listed",
    "opt_out",
    "status",
    "stopped",
    "withdraw",
]

STATUSES = {"hospice": CODE.hospice, "transferred": CODE.transferred}
# The measurements for which some rule honors a personal goal or limit.
GOALS = (
    "a1c",
    "systolic",
    "diastolic",
    "ldl",
    "inr",
    "heart_rate",
    "oxygen_saturation",
    "sodium",
    "potassium",
    "bicarbonate",
)


def done_elsewhere(
    workspace: Workspace, patient: str, what: str, when: str, result: str = ""
) -> Entry:
    """`when` may be a day, a month or a year, as well as the patient remembers."""
    workspace.require(Permission.APPROVE)
    known = {each.key: each for each in entries.recordable()}
    if what not in known:
        raise Refused(f"“{what}” is not a test, procedure or vaccine that the rules look for")
    moment = _past(when.strip(), workspace.as_of.day)
    with workspace.reading() as db:
        person = charts.patient(db, patient)
    if person and person.when and moment.day.year < person.when.day.year:
        raise Refused(f"That is before this patient was born, in {person.when.day.year}")
    return _add(workspace, patient, lambda _: entries.done_elsewhere(known[what], moment, result))


def intolerance(workspace: Workspace, patient: str, drug: str, reaction: str = "") -> Entry:
    workspace.require(Permission.APPROVE)
    return _add(workspace, patient, lambda day: entries.intolerance(drug, day, reaction))


def stopped(workspace: Workspace, patient: str, drug: str, when: str) -> Entry:
    """Ends the drug's earlier orders. One written afterwards counts again."""
    workspace.require(Permission.APPROVE)
    stop = entries.stopped(drug, _past(when.strip(), workspace.as_of.day))
    with workspace.writing():
        taken = reviewing.assessment(workspace, patient)[1].snapshot.active_medicines
        if not any(entries.ends(stop[0], each.prescription) for each in taken):
            raise Refused(f"The chart has no active order for {drug} from before that date")
        return _add(workspace, patient, lambda _: stop)


def goal(workspace: Workspace, patient: str, analyte: str, low: str = "", high: str = "") -> Entry:
    workspace.require(Permission.APPROVE)
    if analyte not in GOALS:
        raise Refused(f"A personal goal can be set for {', '.join(GOALS)}")
    return _add(workspace, patient, lambda day: entries.goal(LAB[analyte], day, low, high))


def status(workspace: Workspace, patient: str, state: str) -> Entry:
    workspace.require(Permission.APPROVE)
    return _add(workspace, patient, lambda day: entries.status(STATUSES[state], day))


def opt_out(workspace: Workspace, patient: str) -> Entry:
    """Of reminders and outreach. Withdrawing the entry opts them in again."""
    workspace.require(Permission.COORDINATE)
    what = Concept((), ("Reminders and outreach",))
    return _add(workspace, patient, lambda day: (Consent("", Moment.on(day), what, permits=False),))


def listed(workspace: Workspace, patient: str) -> list[Entry]:
    with workspace.reading() as db:
        return stored.standing(db, patient).get(patient, [])


def withdraw(workspace: Workspace, patient: str, id: int) -> None:
    with workspace.writing() as db:
        entry = next((each for each in listed(workspace, patient) if each.id == id), None)
        is_opt_out = entry and isinstance(entry.facts[0], Consent)
        workspace.require(Permission.COORDINATE if is_opt_out else Permission.APPROVE)
        if not entry:
            raise Refused("This patient has no such entry")
        stored.withdraw(
            db, patient, id, Entry(stored.next_id(db), workspace.user, workspace.now(), ())
        )
        workspace.audit("withdrew an entry", patient, str(id))
        reviewing.refresh(workspace, patient)


def _add(workspace: Workspace, patient: str, make: Callable[[date], tuple[AnyFact, ...]]) -> Entry:
    with workspace.writing() as db:
        if charts.patient(db, patient) is None:
            raise Refused("There is no such patient in this workspace")
        id = stored.next_id(db)
        try:
            facts = make(workspace.as_of.day)
        except entries.BadEntry as error:
            raise Refused(str(error)) from None
        named = tuple(replace(fact, source=f"{entries.PREFIX}{id}") for fact in facts)
        entry = Entry(id, workspace.user, workspace.now(), named)
        stored.add(db, patient, entry)
        workspace.audit("made an entry", patient, str(id))
        reviewing.refresh(workspace, patient)
    return entry


def _past(text: str, today: date) -> Moment:
    try:
        moment = parse_moment(text)
    except ValueError:
        moment = None
    if not moment or moment.day > today:
        raise Refused("Give a past date as 2024-03-15, or as much as is known: 2024-03 or 2024")
    return moment
