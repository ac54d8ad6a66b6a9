"""The gaps that outreach could close, and the list for one of them."""

from collections.abc import Sequence
from datetime import timedelta

from msgspec import Struct

from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.outreach.eligibility import QUIET_DAYS, Channel, Recipient, recipient
from engine.outreach.gaps import GAPS, Gap, Privacy
from engine.outreach.mailing import Letterhead, wording
from store import config
from store.cards import outcomes
from store.care import outreach
from store.intake import charts


class Opening(Struct, frozen=True):
    gap: Gap
    # Patients who are due and may be contacted, by one channel or another.
    due: int


class Listing(Struct, frozen=True):
    """Exactly what approving would send. Nothing is kept until it is approved."""

    gap: Gap
    channel: Channel
    letterhead: Letterhead
    paragraphs: tuple[str, ...]
    included: tuple[Recipient, ...]
    left_out: tuple[Recipient, ...]
    # The dead, the transferred and those in hospice, for whom no gap is ever worked out.
    never: int
    needs: Permission


def openings(workspace: Workspace) -> list[Opening]:
    """The largest first."""
    workspace.require(Permission.CHARTS)
    found = []
    with workspace.reading() as db:
        everyone, lately = outcomes.summaries(db), workspace.now().date() - timedelta(QUIET_DAYS)
        for gap in GAPS.values():
            last = outreach.last_contacted(db, gap.id)
            due = (p.id for p in everyone if gap.id in p.dues.gaps and not p.dues.bar_to(gap))
            found.append(Opening(gap, sum(last.get(id, lately) <= lately for id in due)))
    return sorted(found, key=lambda each: -each.due)


def channels(gap: Gap) -> list[Channel]:
    return [Channel.CALL] if gap.privacy is Privacy.SPOKEN_ONLY else list(Channel)


def listing(workspace: Workspace, gap_id: str, channel: Channel) -> Listing:
    if not (gap := GAPS.get(gap_id)):
        raise Refused(f"There is no outreach for “{gap_id}”; choose one of {', '.join(GAPS)}")
    if channel not in channels(gap):
        raise Refused(f"{gap.title} is private, so it is offered only by a call")
    workspace.viewed(f"the outreach list for {gap.title}")
    with workspace.reading() as db:
        everyone, last = outcomes.summaries(db), outreach.last_contacted(db, gap.id)
        today, head = workspace.now().date(), letterhead(workspace)
        found = [
            recipient(patient, each.dues, gap, channel, last.get(each.id), today)
            for each in everyone
            if gap.id in each.dues.gaps and (patient := charts.patient(db, each.id))
        ]
    found.sort(key=lambda each: (each.barred.bar if each.barred else "", each.patient.name))
    return Listing(
        gap,
        channel,
        head,
        tuple(wording(gap, channel, head)),
        included=tuple(each for each in found if not each.barred),
        left_out=tuple(each for each in found if each.barred),
        never=sum(bool(each.gone or each.hospice) for each in everyone),
        needs=needs(workspace, gap, channel),
    )


def needs(workspace: Workspace, gap: Gap, channel: Channel) -> Permission:
    """What is due is advice, so a gap's first list is a clinician's to approve.

    So is every portal message, which is written to the EHR.
    """
    with workspace.reading() as db:
        is_agreed = outreach.has_said(db, gap.id, gap.advice)
    return (
        Permission.COORDINATE if is_agreed and channel is not Channel.PORTAL else Permission.APPROVE
    )


def letterhead(workspace: Workspace) -> Letterhead:
    with workspace.reading() as db:
        return config.get(db, "letterhead", Letterhead) or Letterhead()


def set_letterhead(workspace: Workspace, name: str, address: Sequence[str], phone: str) -> None:
    workspace.require(Permission.COORDINATE)
    name, phone, *lines = (" ".join(each.split()) for each in (name, phone, *address))
    lines = list(filter(None, lines))
    if not (name and any(map(str.isdigit, phone))):
        raise Refused("Give the practice's name, and a phone number for patients to call")
    if len(lines) > 4 or max(map(len, (name, phone, *lines))) > 60:
        raise Refused("A letterhead holds four lines of address, and 60 characters a line")
    with workspace.writing() as db:
        config.put(db, "letterhead", Letterhead(name, tuple(lines), phone))
        workspace.audit("changed the letterhead")
