"""Takes in what the EHR holds of other workstations: decisions, loops, handoffs and progress."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlite_utils import Database

from engine.cards.handoffs import Handoff, Recipient
from engine.cards.sharing import Shared
from engine.facts import AnyFact, Decided, Order, Task
from store.cards import handoffs, shared
from store.custody import accounts
from store.intake.people import OF_PERSON, lead_of
from store.packing import pack


def take(db: Database, patient: str, facts: Sequence[AnyFact]) -> None:
    """`facts` are all that is held of the patient."""
    said = (fact for fact in facts if type(fact) is Decided)
    held = [(told, fact.void) for fact in said if (told := Shared.decode(fact.told))]
    news = shared.keep(db, patient, held)
    for told in sorted(news, key=lambda each: each.sequence):
        _follow(db, lead_of(db, patient), told)
    if held:
        progress = {f.action: _state(f) for f in facts if isinstance(f, Order | Task) and f.action}
        for told, _ in held:
            shared.note_progress(db, told.id, [progress.get(each, "") for each in told.actions])


def _state(copy: Order | Task) -> str:
    return copy.status if isinstance(copy, Task) else "active" if copy.open else "closed"


def _follow(db: Database, patient: str, told: Shared) -> None:
    loops = [(each.id, patient, told.id, pack(each)) for each in told.loops]
    db.conn.executemany(
        "INSERT OR IGNORE INTO loops (id, patient, shared, loop) VALUES (?, ?, ?, ?)", loops
    )
    if told.act:
        db.execute(
            "INSERT INTO loop_acts SELECT NULL, id, ?2 FROM loops "
            f"WHERE patient {OF_PERSON} AND id = ?3",
            [patient, pack(told.act), told.loop],
        )
    if told.handoff:
        handoffs.add(db, patient, _as_seen_here(db, told.handoff), told.id)
    if told.withdraws:
        handoffs.withdraw(db, told.withdraws)
    settled = (id for id, each in handoffs.of_patient(db, patient).items() if told.settles(each))
    handoffs.end(db, settled, None, shared=told.id)


def _as_seen_here(db: Database, handoff: Handoff) -> Handoff:
    """Account ids mean nothing at another workstation, so people are known by their names."""
    here = {each.name.casefold(): each.id for each in accounts.everyone(db) if not each.removed}
    by, to = replace(handoff.by, id=here.get(handoff.by.name.casefold(), "")), handoff.to
    if to and not to.is_role:
        id = here.get(to.name.casefold(), "")
        to = Recipient(id, to.name, is_role=not id)  # A role that nobody here has.
    return replace(handoff, by=by, to=to)
