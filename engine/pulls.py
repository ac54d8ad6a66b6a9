"""What pulls have brought of each type of record, and how far that covers a chart."""

from collections.abc import Collection, Mapping
from datetime import datetime
from enum import StrEnum
from typing import Literal

from msgspec import Struct

from engine.chart import KINDS
from engine.records import Record


class Gap(StrEnum):
    REFUSED = "refused"
    NOT_OFFERED = "not offered"
    # Withheld, cut short or unreadable.
    PARTIAL = "partly read"


class Shortfall(Struct, frozen=True, array_like=True):
    gap: Gap
    why: str


class Found(Struct):
    """What one look at the EHR gave, of one type of record for one patient."""

    records: list[Record] = []
    # Everything was asked for, rather than what had changed.
    is_all: bool = True
    shortfall: Shortfall | None = None
    # Records that were held before, and that the EHR no longer has.
    gone: set[str] = set()


class Holding(Struct, array_like=True):
    """One type of record for one patient, as of the last look."""

    # A digest of each record as it was sent. An empty one is never taken for unchanged.
    digests: dict[str, bytes] = {}
    shortfall: Shortfall | None = None


class Pulled(Struct):
    """What has been pulled for one patient."""

    id: str
    holdings: dict[str, Holding] = {}
    # By the server's clock, the time from which changes are still to be read.
    since: str = ""
    read_at: datetime | None = None
    read_whole_at: datetime | None = None
    # They are no longer among the patients who are pulled.
    has_left: bool = False

    def holding(self, type: str) -> Holding:
        return self.holdings.get(type) or Holding()


class Plan(Struct, frozen=True):
    """Whom to pull, how, and how often. With neither a group nor a practitioner, everyone."""

    method: Literal["search", "export"] = "search"
    group: str = ""
    practitioner: str = ""
    # While the window is open. Zero means only when asked.
    every_minutes: int = 60

    @property
    def whom(self) -> tuple[str, str]:
        return self.group, self.practitioner


class Attempt(Struct, frozen=True):
    """The latest pull. One that has not ended is under way, or was interrupted."""

    began: datetime
    plan: Plan
    ended: datetime | None = None
    failure: str = ""
    needs_sign_in: bool = False
    # A canceled or failed pull is taken up where it stopped.
    is_done: bool = False


# Many EHRs keep all of a kind under its other type, and do not have this one at all.
_SUPPLEMENTARY = ("MedicationStatement",)


def is_loss(type: str, kind: str, gap: Gap) -> bool:
    """Whether a rule might have needed what is missing."""
    return kind in KINDS and not (type in _SUPPLEMENTARY and gap is Gap.NOT_OFFERED)


def coverage(
    pulled: Pulled, kind_of_type: Mapping[str, str], types_held: Collection[str]
) -> tuple[set[str], set[str]]:
    """The kinds of fact that the EHR gives for anyone, and those that this patient misses some of.

    An EHR that has no results for a whole panel is more likely to be keeping them back.
    """
    covered = {kind_of_type[type] for type in ("Patient", *types_held)} & KINDS.keys()
    short = {
        kind_of_type[type]
        for type, holding in pulled.holdings.items()
        if holding.shortfall and is_loss(type, kind_of_type[type], holding.shortfall.gap)
    }
    return covered, set(KINDS) if pulled.has_left else short
