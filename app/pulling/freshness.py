"""How fresh and how complete the pulled data is."""

from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from app import ehr
from app.pulling import planning
from app.workspace import Workspace
from engine.access import Permission
from engine.intake.pulls import CATEGORIES, Attempt, Gap, Plan
from store.intake import pulls

_OLD = timedelta(days=1)


class Verdict(StrEnum):
    """The worst that is so. Only the last is good news."""

    NEVER = "never pulled"
    FAILED = "failed"
    UNFINISHED = "unfinished"
    OLD = "old"
    INCOMPLETE = "incomplete"
    CURRENT = "current"


class Line(Struct, frozen=True):
    """One type of record, across the panel."""

    type: str
    name: str
    records: int
    gap: Gap | None = None
    # How many patients have the gap.
    patients: int = 0
    why: str = ""
    # Some rules answer "cannot tell" because of it.
    blinds_rules: bool = False


class Freshness(Struct, frozen=True):
    verdict: Verdict
    plan: Plan
    latest: Attempt | None
    # Every patient has been read since.
    as_of: datetime | None
    patients: int
    # Pulled once, but no longer among those who are.
    left: int
    lines: list[Line]

    @property
    def blinding(self) -> list[Line]:
        return [line for line in self.lines if line.blinds_rules]


def freshness(workspace: Workspace) -> Freshness | None:
    """None with no EHR connected."""
    with workspace.unconfined(), workspace.reading() as db:
        if not ehr.address(workspace):
            return None
        plan, latest = planning.plan(workspace), planning.latest(workspace)
        (patients, left), as_of = pulls.extent(db), pulls.oldest_read(db)
        lines = _lines(pulls.counts(db), pulls.gaps(db)) if patients else []
    if not workspace.may(Permission.CHARTS):  # Why a record was unreadable can quote it.
        lines = [replace(each, why="") if each.gap is Gap.PARTIAL else each for each in lines]
    now = workspace.now()
    if latest is None:
        verdict = Verdict.NEVER
    elif not latest.is_done:
        verdict = Verdict.FAILED if latest.failure else Verdict.UNFINISHED
    elif as_of and now - as_of > _OLD + timedelta(minutes=plan.every_minutes):
        verdict = Verdict.OLD
    elif not patients or any(line.blinds_rules for line in lines):
        verdict = Verdict.INCOMPLETE
    else:
        verdict = Verdict.CURRENT
    as_of = as_of and as_of.astimezone(now.tzinfo)
    return Freshness(verdict, plan, latest, as_of, patients, left, lines)


def _lines(counts: dict[str, int], gaps: list[tuple[str, Gap, int, str]]) -> list[Line]:
    given = {CATEGORIES[type].kind for type in counts}
    lines = []
    for type, (name, kind) in CATEGORIES.items():
        records, is_lacking = counts.get(type, 0), bool(kind) and kind not in given
        if own := [each for each in gaps if each[0] == type]:
            _, gap, _, why = max(own, key=lambda each: (each[1].costs(type), each[2]))
            patients = sum(each[2] for each in own)
            lines.append(
                Line(type, name, records, gap, patients, why, is_lacking or gap.costs(type))
            )
        elif type != "Binary":
            lines.append(Line(type, name, records, blinds_rules=is_lacking))
    return lines
