"""What was found in each patient's documents, and what clinicians said to it."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct
from sqlite_utils import Database

from engine.extraction.mentions import Mention
from engine.extraction.proposals import Proposal
from store.intake.people import OF_PERSON
from store.packing import pack, squeeze, unpack, unsqueeze


class Verdict(Struct, frozen=True):
    """It keeps the whole proposal, so that the quotation outlasts any change to the document."""

    proposal: Proposal
    by: str
    at: datetime
    dismissed: bool = False
    # The entry that accepting it made.
    entry: int | None = None


def mentions(db: Database, patient: str) -> list[Mention]:
    (blob,) = db.execute("SELECT mentions FROM shelves WHERE patient = ?", [patient]).fetchone()
    return unsqueeze(blob, list[Mention])


def save_mentions(db: Database, patient: str, found: Sequence[Mention]) -> None:
    db.execute("UPDATE shelves SET mentions = ? WHERE patient = ?", [squeeze(pack(found)), patient])


def add(db: Database, patient: str, verdict: Verdict) -> None:
    db.execute("INSERT INTO verdicts VALUES (NULL, ?, ?)", [patient, pack(verdict)])


def verdicts(db: Database, patient: str) -> list[Verdict]:
    """Oldest first."""
    query = f"SELECT verdict FROM verdicts WHERE patient {OF_PERSON} ORDER BY id"
    rows = db.execute(query, [patient])
    return [unpack(blob, Verdict) for (blob,) in rows]
