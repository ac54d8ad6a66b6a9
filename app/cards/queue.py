"""The lists of cards, and how far the data behind them can be trusted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from app import pulling
from app.cards import handoffs, reviewing, verifying
from app.runtime import controls
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.switches import Switch
from engine.cards.handoffs import Placing, Tray, chased, place
from engine.cards.ranking import Worklist, overflow
from engine.cards.writes import Delivery
from engine.facts import Patient
from engine.findings.verdicts import Tier
from engine.intake.records import Fault
from engine.loops.states import NEEDS_A_PERSON, State
from engine.settings import Settings
from store import runs
from store.cards import handoffs as stored_handoffs
from store.cards import loops, outbox, outcomes
from store.cards.outcomes import Standing
from store.care import messages
from store.intake import charts, imports, people, records


class Row(Struct, frozen=True):
    patient: Patient
    card: Standing
    placing: Placing = Placing()
    # The card is settled, and listed only because its patient has still not been reached.
    is_call: bool = False


class Status(Struct, frozen=True):
    funnel: reviewing.Funnel
    user: str
    synthetic: bool
    data_arrived: datetime | None
    stale: bool
    # None with no EHR connected.
    pulls: pulling.Freshness | None
    problems: list[Fault]
    unmatched: int
    # Pairs of charts that may be one person's.
    possible_matches: int
    # Backlog cards with a dangerous value that nobody repeated.
    unrepeated: int
    outbox: Counter[Delivery]
    loops_due: int
    # Loops whose patient reported an emergency, and has yet to be given the instructions.
    emergencies: list[loops.Row]
    stops: list[Switch]
    # Runs that this person could review.
    held: int
    unread_messages: int
    # How many cards each of this person's lists holds.
    trays: dict[Tray, int]


def rows(workspace: Workspace, worklist: Worklist) -> list[Row]:
    """As the review ranks them, whoever is looking."""
    needed = {worklist, Worklist.TODAY} if worklist is Worklist.BACKLOG else {worklist}
    with workspace.reading() as db:
        found = [Row(*each) for name in needed for each in outcomes.cards(db, name)]
        return arrange(found, reviewing.rulebook(workspace).settings)[worklist]


def tray(workspace: Workspace, name: Tray) -> list[Row]:
    """As the person who is signed in sees them, after what has been handed off."""
    workspace.viewed(f"the {name} list")
    return _trays(workspace, with_routine=name is Tray.ROUTINE)[name]


def tray_of_each(workspace: Workspace) -> dict[str, Tray]:
    """By card."""
    trays = _trays(workspace, with_routine=True)
    return {row.card.id: name for name, held in trays.items() for row in held}


def _trays(workspace: Workspace, *, with_routine: bool) -> dict[Tray, list[Row]]:
    """A card that was handed off takes up none of Today's room, and is never crowded out."""
    with workspace.reading() as db:
        handed = {row.card.id: row for row in _handed_off(workspace)}
        needed = (name for name in Worklist if with_routine or name is not Worklist.ROUTINE)
        found = (handed.get(c.id) or Row(p, c) for n in needed for p, c in outcomes.cards(db, n))
        unmoved = (row for row in found if not row.placing.tray)
        lists = arrange(unmoved, reviewing.rulebook(workspace).settings)
    trays = {Tray[name.name]: held for name, held in lists.items()}
    trays[Tray.WAITING] = []
    for row in handed.values():
        if row.placing.tray:
            trays[row.placing.tray].append(row)
    for name in (Tray.TODAY, Tray.WAITING):
        trays[name].sort(key=_place)
    return trays


def _handed_off(workspace: Workspace) -> Iterator[Row]:
    db, view = workspace.db, handoffs.viewpoint(workspace)
    for id, thread in stored_handoffs.threads(db).items():
        patient, card, call = charts.patient(db, id), outcomes.card(db, id), chased(thread)
        if patient and call and not (card and card.tier is Tier.CRITICAL):
            settled = Standing.of(verifying.published(workspace, call.grounds.card))
            owed = replace(settled, tier=call.grounds.tier, worklist=Worklist.TODAY)
            yield Row(patient, owed, place(thread, None, view), is_call=True)
            thread = [each for each in thread if not each.reach]
        if patient and card and (standing := outcomes.standing(db, id)):
            yield Row(patient, standing, place(thread, card, view))


def arrange(cards: Iterable[Row], settings: Settings) -> dict[Worklist, list[Row]]:
    """Each list in order. What does not fit on Today leads the backlog."""
    ordered = sorted(cards, key=_place)
    lists = {name: [row for row in ordered if row.card.worklist is name] for name in Worklist}
    today = lists[Worklist.TODAY]
    for _ in range(overflow((row.card.tier for row in today), settings.today_holds)):
        last = today.pop()
        moved = Row(last.patient, replace(last.card, worklist=Worklist.BACKLOG))
        lists[Worklist.BACKLOG].insert(0, moved)
    return lists


def _place(row: Row) -> tuple[int, bool, bool, int, str]:
    """Tier first, then score; in the backlog, dangerous values that were never repeated lead."""
    leads = row.card.worklist is Worklist.BACKLOG and row.card.unrepeated
    return -row.card.tier, not row.placing.leads, not leads, -row.card.score, row.patient.id


def status(workspace: Workspace) -> Status:
    with workspace.reading() as db:
        funnel, trays = reviewing.funnel(workspace), _trays(workspace, with_routine=False)
        moved = sum(
            row.card.worklist is Worklist.ROUTINE for held in trays.values() for row in held
        )
        return Status(
            funnel=funnel,
            trays={n: len(held) for n, held in trays.items()}
            | {Tray.ROUTINE: funnel.routine - moved},
            user=workspace.user,
            synthetic=workspace.synthetic,
            data_arrived=reviewing.data_arrived(workspace),
            pulls=pulling.freshness(workspace),
            stale=reviewing.is_stale(workspace, reviewing.rulebook(workspace).settings),
            problems=imports.open_faults(db),
            unmatched=records.count_unmatched(db),
            possible_matches=people.count_questions(db),
            unrepeated=sum(row.card.unrepeated for row in trays[Tray.BACKLOG]),
            outbox=outbox.tally(db),
            loops_due=loops.count(db, NEEDS_A_PERSON),
            emergencies=loops.in_state(db, [State.EMERGENCY]),
            stops=[each for each in controls.switches(workspace) if each.stopped],
            held=len(runs.awaiting_review(db)) if workspace.may(Permission.GOVERN) else 0,
            unread_messages=messages.count_waiting(db),
        )
