"""What each column of the panel says about a patient."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from engine.dates import months, spell
from engine.views.panel import Order
from engine.views.summaries import Summary
from ui.window.kit.icons import TIERS, Badge
from ui.window.kit.theme import Tone

_OLD = months(15)
_QUIET: dict[str, tuple[str, Tone]] = {
    "No action": ("circle-check", "good"),
    "Incomplete": ("circle-question-mark", "urgent"),
}


class Cell(NamedTuple):
    text: str
    tone: Tone = "text"
    icon: str = ""
    tip: str = ""


class Column(NamedTuple):
    title: str
    order: Order | None
    # 0 takes the room that is left.
    width: int
    cell: Callable[[Summary, date], Cell]
    is_number: bool = False
    # It is left out of a table narrower than this.
    needs: int = 0


def _status(row: Summary, _: date) -> Cell:
    quiet = Badge(row.status, *_QUIET.get(row.status, ("circle-minus", "muted")))
    badge = quiet if row.tier is None else TIERS[row.tier]
    return Cell(badge.word, badge.tone, badge.icon)


def _finding(row: Summary, _: date) -> Cell:
    text = row.headline or row.gone or "In hospice care" * row.hospice
    return Cell(text, "muted", tip=text)


def _last_visit(row: Summary, _: date) -> Cell:
    return Cell(spell(row.last_visit) if row.last_visit else "", "muted")


def _measured(*analytes: str) -> Callable[[Summary, date], Cell]:
    def cell(row: Summary, today: date) -> Cell:
        first, *rest = (row.latest.get(each) for each in analytes)
        if first is None:
            return Cell("")
        text = "/".join(each.number for each in (first, *rest) if each and each.day == first.day)
        if first.day < _OLD.before(today):
            return Cell(f"{text} ’{first.day:%y}", "muted", tip=spell(first.day))
        return Cell(text, tip=spell(first.day))

    return cell


COLUMNS = [
    Column("Patient", Order.NAME, 168, lambda row, _: Cell(row.name, tip=f"Born {row.born}")),
    Column("Age", Order.AGE, 56, lambda r, _: Cell("" if r.age is None else str(r.age)), True),
    Column("MRN", Order.MRN, 104, lambda row, _: Cell(row.mrn, "muted", tip=row.mrn)),
    Column("Status", Order.PRIORITY, 104, _status),
    Column("Finding", None, 0, _finding),
    Column("Gaps", Order.GAPS, 62, lambda row, _: Cell(str(len(row.gaps) or "")), True),
    Column("BP", Order.BP, 90, _measured("systolic", "diastolic"), True),
    Column("A1c", Order.A1C, 66, _measured("a1c"), True),
    Column("LDL", Order.LDL, 66, _measured("ldl"), True, 1000),
    Column("eGFR", Order.EGFR, 66, _measured("egfr"), True, 1000),
    Column("Last visit", Order.LAST_VISIT, 98, _last_visit, True, 1100),
    Column("Clinician", Order.CLINICIAN, 150, lambda r, _: Cell(r.clinician, "muted"), needs=1350),
]
