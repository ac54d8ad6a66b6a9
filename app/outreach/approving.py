"""Approve one list, once."""

from collections.abc import Collection

from msgspec import Struct

from app.cards import routing
from app.errors import Refused
from app.outreach import checking
from app.outreach.choosing import Listing, needs
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.facts import Patient
from engine.findings.steps import tell
from engine.findings.verdicts import Tier
from engine.outreach.eligibility import Channel, Recipient
from store.cards import outbox
from store.care import outreach
from store.care.outreach import Batch
from sync.fhir.drafts import Drafter


class Approved(Struct, frozen=True):
    batch: int
    contacts: int
    # Those whose charts, when read again, ruled them out.
    dropped: tuple[Recipient, ...]


def approve(
    workspace: Workspace,
    shown: Listing,
    without: Collection[str] = (),
    progress: Progress = quietly,
) -> Approved:
    """Nobody is contacted who was not shown, nor who is in `without`."""
    gap, channel = shown.gap, shown.channel
    workspace.require(Permission.COORDINATE)
    workspace.require(needs(workspace, gap, channel))
    if channel is Channel.LETTER and not shown.letterhead.name:
        raise Refused("Letters need the practice's name and phone number. Set the letterhead first")
    if channel is Channel.PORTAL and "Communication" not in routing.abilities(workspace).creates:
        raise Refused("This EHR does not take messages from Praxis. Use letters or a call list")
    chosen = [each.patient.id for each in shown.included if each.patient.id not in without]
    with workspace.writing() as db:
        checking.require_fresh_data(workspace)
        checked = checking.check(workspace, gap, channel, chosen, progress=progress)
        kept = [each.patient for each in checked if not each.barred]
        if not kept:
            raise Refused("Nobody on this list can be contacted now")
        is_portal = channel is Channel.PORTAL
        writes = {p.id: _queue(workspace, shown, p) if is_portal else None for p in kept}
        words = shown.letterhead, shown.paragraphs
        id = outreach.add(
            db, Batch(gap.id, channel, workspace.user, workspace.now(), *words), writes
        )
        for patient in kept:
            workspace.audit(
                "approved outreach", patient.id, f"{gap.title}, by {channel}, list {id}"
            )
    return Approved(id, len(kept), tuple(each for each in checked if each.barred))


def _queue(workspace: Workspace, shown: Listing, patient: Patient) -> str:
    now = workspace.now()
    step, about = tell("\n\n".join(shown.paragraphs)), f"outreach {shown.gap.id} {now:%Y-%m}"
    drafter = Drafter(None, patient, workspace.user, now)
    message = drafter.for_step(step, Tier.ROUTINE, 0, shown.gap.title, about)
    outbox.add(workspace.db, None, patient.id, now, [message])
    return message.id
