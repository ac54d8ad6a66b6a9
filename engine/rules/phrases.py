"""Headlines in a colleague's words. They name dates, never "today", so they stay true."""

from engine.dates import days
from engine.medicines import Change
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import DrugClass
from engine.text import count


def movement(chart: Snapshot, reading: Reading) -> str:
    """ "potassium 6.2, up from 4.6 on 12 Mar 2026", or just the value and its date."""
    before = chart.previous(reading)
    if before is None or before.number == reading.number:
        return f"{reading} on {reading.when}"
    direction = "up" if reading.value > before.value else "down"
    return f"{reading}, {direction} from {before.number} on {before.when}"


def likely_cause(chart: Snapshot, reading: Reading, drugs: DrugClass) -> Change | None:
    """The last start or increase of one of these drugs in the two months before a result."""
    recent = chart.increases(drugs, since=days(60).before(reading.day))
    increases = [c for c in recent if c.day < reading.day]
    return increases[-1] if increases else None


def after(change: Change | None, reading: Reading) -> str:
    """ ", 9 days after spironolactone was started", or nothing."""
    return f", {count((reading.day - change.day).days, 'day')} after {change}" if change else ""
