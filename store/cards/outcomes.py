"""Published outcomes with their frozen inputs, and where each patient now stands."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from engine.cards.assess import Assessment, Inputs
from engine.cards.outcomes import DecisionCandidate, Outcome
from engine.cards.ranking import Worklist
from engine.facts import Patient
from engine.findings.verdicts import Tier
from engine.views.summaries import Summary, summarize
from store.packing import pack, squeeze, unpack, unsqueeze


class Standing(Struct, frozen=True, array_like=True):
    """As much of a card as a list of cards shows."""

    id: str
    tier: Tier
    score: int
    worklist: Worklist
    headline: str
    findings: int
    unrepeated: bool
    expires_at: date

    @classmethod
    def of(cls, card: DecisionCandidate) -> Standing:
        unrepeated = any(finding.unrepeated for finding in card.findings)
        summary = (card.id, card.tier, card.score.total, card.worklist, card.what_changed)
        return cls(
            *summary, sum(not each.echo for each in card.findings), unrepeated, card.expires_at
        )


class Frozen(Struct, frozen=True):
    inputs: Inputs
    outcome: Outcome


class Packed(NamedTuple):
    """An outcome that is ready to store. Packing needs no database, so any process can do it."""

    id: str
    patient: str
    state_version: str
    frozen: bytes
    outcome: str
    worklist: int | None
    standing: bytes
    summary: bytes

    @classmethod
    def of(cls, found: Assessment, inputs: Inputs) -> Packed:
        outcome = found.outcome
        card = Standing.of(outcome) if isinstance(outcome, DecisionCandidate) else None
        record = (
            outcome.id,
            outcome.patient,
            inputs.state_version,
            squeeze(pack(Frozen(inputs, outcome))),
        )
        worklist = int(card.worklist) if card else None
        return cls(*record, outcome.outcome, worklist, pack(card), pack(summarize(found)))


def publish(db: Database, packed: Packed, inputs_digest: str) -> bool:
    """Says whether the outcome is new. One that was published before keeps its first record."""
    added = db.execute(
        "INSERT INTO outcomes VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", packed[:4]
    )
    row = [
        packed.patient,
        inputs_digest,
        packed.id,
        packed.outcome,
        packed.worklist,
        packed.standing,
    ]
    db.execute("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?)", row)
    db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?)", [packed.patient, packed.summary])
    return added.rowcount == 1


def inputs_digests(db: Database, patient: str | None = None) -> dict[str, str]:
    where, values = ("", []) if patient is None else ("WHERE patient = ?", [patient])
    return dict(db.execute(f"SELECT patient, inputs_digest FROM standings {where}", values))


def frozen(db: Database, id: str) -> Frozen | None:
    row = db.execute("SELECT frozen FROM outcomes WHERE id = ?", [id]).fetchone()
    return unsqueeze(row[0], Frozen) if row else None


def all_frozen(db: Database) -> Iterator[Frozen]:
    for (blob,) in db.execute("SELECT frozen FROM outcomes ORDER BY rowid"):
        yield unsqueeze(blob, Frozen)


def standing(db: Database, patient: str) -> Standing | None:
    query = "SELECT standing FROM standings WHERE patient = ? AND worklist IS NOT NULL"
    row = db.execute(query, [patient]).fetchone()
    return unpack(row[0], Standing) if row else None


def card(db: Database, patient: str) -> DecisionCandidate | None:
    """The patient's card, with what may have moved since it was first published."""
    now = standing(db, patient)
    first = now and frozen(db, now.id)
    if not (now and first and isinstance(first.outcome, DecisionCandidate)):
        return None
    (chart,) = db.execute("SELECT state_version FROM patients WHERE id = ?", [patient]).fetchone()
    return replace(first.outcome, tier=now.tier, worklist=now.worklist, state_version=chart)


def cards(db: Database, worklist: Worklist) -> list[tuple[Patient, Standing]]:
    rows = db.execute(
        "SELECT patients.patient, standing FROM standings "
        "JOIN patients ON id = standings.patient WHERE worklist = ?",
        [int(worklist)],
    )
    return [(unpack(patient, Patient), unpack(card, Standing)) for patient, card in rows]


def tally(db: Database) -> Counter[str]:
    """How many patients have each outcome, and how many cards each worklist holds."""
    counts: Counter[str] = Counter()
    query = "SELECT outcome, worklist, count(*) FROM standings GROUP BY 2, 1"
    for outcome, worklist, count in db.execute(query):
        counts[outcome if worklist is None else str(Worklist(worklist))] += count
    return counts


def summaries(db: Database) -> list[Summary]:
    return [unpack(blob, Summary) for (blob,) in db.execute("SELECT summary FROM summaries")]
