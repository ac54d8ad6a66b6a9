"""Whether each patient may be contacted at this moment, from their chart as it is now."""

from collections.abc import Collection
from math import inf

from msgspec.structs import replace

from app.cards import reviewing
from app.errors import Refused
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.cards.assess import assess
from engine.dates import AsOf
from engine.outreach.eligibility import Channel, Recipient, dues, recipient
from engine.outreach.gaps import Gap
from store.care import outreach
from store.intake import charts


def check(
    workspace: Workspace,
    gap: Gap,
    channel: Channel,
    patients: Collection[str],
    batch: int = 0,
    progress: Progress = quietly,
) -> list[Recipient]:
    """By name. Their place in `batch` does not count as an earlier contact."""
    db, book, today = workspace.db, reviewing.rulebook(workspace), workspace.now().date()
    last, found = outreach.last_contacted(db, gap.id, besides=batch), []
    for done, id in enumerate(patients):
        progress("Checking each chart again", done / len(patients))
        for _, inputs in reviewing.current_inputs(workspace, book, id):
            if workspace.pinned:  # A death or a test after the pinned day still counts here.
                inputs = replace(inputs, as_of=AsOf(inputs.as_of.day, inf))
            now = assess(charts.load(db, inputs.state_version), inputs, book)
            patient = now.snapshot.patient
            found.append(recipient(patient, dues(now), gap, channel, last.get(id), today))
    return sorted(found, key=lambda each: each.patient.name)


def require_fresh_data(workspace: Workspace) -> None:
    if reviewing.is_stale(workspace, reviewing.rulebook(workspace).settings):
        raise Refused(
            "No data has arrived recently, so someone on this list may have died or been seen. "
            "Import or pull first"
        )
