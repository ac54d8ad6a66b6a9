"""Who is to be pulled: everyone, a Group's members, or a practitioner's patients."""

from collections.abc import Callable
from datetime import date
from functools import partial

import msgspec

from engine.intake.pulls import Found, Plan
from engine.intake.records import Record
from sync.errors import Declined, Unanswered
from sync.fhir.client import Client
from sync.fhir.elements import NO_PERIOD, NO_REFERENCE, Context, Element, Period, Reference
from sync.fhir.search import Searcher, path_of
from sync.fhir.sorting import Sorted


class _Member(Element, frozen=True):
    entity: Reference = NO_REFERENCE
    period: Period = NO_PERIOD
    inactive: bool = False


class _Group(Element, frozen=True, tag_field="resourceType", tag="Group"):
    member: tuple[_Member, ...] = ()


class _Cared(Element, frozen=True):
    general_practitioner: tuple[Reference, ...] = ()


def listed(client: Client, searcher: Searcher, plan: Plan, today: date) -> Sorted:
    """Raises `Unanswered` if the server will not say who they are."""
    if plan.group:
        roster = Sorted("Patient")
        for source in sorted(members(client, plan.group, today)):
            roster.by_subject[source] = Found()  # Each is read when their turn comes.
        return roster
    return everyone(partial(searcher.search, "Patient"), plan.practitioner)


def everyone(search: Callable[[dict[str, str]], Sorted], under: str) -> Sorted:
    """With a practitioner's id, only their patients."""
    practitioner = under and f"Practitioner/{under}"
    try:
        roster = search({"general-practitioner": practitioner} if practitioner else {})
    except Declined as error:
        raise Unanswered(f"The EHR will not list its patients, so name a Group. {error}") from None
    for source, found in list(roster.by_subject.items()):
        if practitioner and not any(_is_under(practitioner, each) for each in found.records):
            del roster.by_subject[source]
    return roster


def members(client: Client, group: str, today: date) -> set[str]:
    try:
        found = msgspec.convert(client.read(path_of(f"Group/{group}")), _Group)
    except (Declined, msgspec.ValidationError) as error:
        raise Unanswered(f"The Group could not be read. {error}") from None
    day = today.isoformat()
    current = (
        each.entity
        for each in found.member
        if not each.inactive and day[: len(each.period.end[:10])] <= each.period.end[:10]
    )
    targets = (Context({}).target(each, "Patient") for each in current)
    return {each for each in targets if each.startswith("Patient/")}


def _is_under(practitioner: str, patient: Record) -> bool:
    """A server that does not know the parameter answers with everyone."""
    try:
        links = msgspec.json.decode(patient.content, type=_Cared).general_practitioner
    except msgspec.ValidationError:
        return False
    return practitioner in (Context({}).target(each, "Practitioner") for each in links)
