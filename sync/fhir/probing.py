"""Tries what a pull and a push will need, on one patient, and writes nothing."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime

from engine.intake.pulls import TYPES, Check, Gap, Plan
from engine.intake.records import Record
from sync.errors import Unanswered, Unreachable
from sync.fhir import resolving, roster
from sync.fhir.client import Client
from sync.fhir.history import deleted_since
from sync.fhir.search import Searcher
from sync.fhir.sorting import Sorted, entries
from sync.profiles import Profile, profile_for, profiles
from sync.transport import Json, objects


def probe(client: Client, profile: Profile, plan: Plan, today: date) -> Iterator[Check]:
    """Ends at a failure that makes the rest pointless."""
    step = "Server"
    try:
        statement = _statement(client)
        yield _server(client, statement)
        if statement:
            yield _profile(profile, statement)
            yield _export(statement)
        step = "Patients"
        patient = _someone(client, plan, today)
        yield Check(step, patient is not None or None, "Can be read" if patient else "None listed")
        step = "Records"
        if patient:
            yield from _types(Searcher(client, profile), patient)
        if deleted_since(client, client.time or datetime.now(UTC)) is None:
            yield Check("Deletions", None, "No history is given, so they are found by comparing")
        else:
            yield Check("Deletions", True, "Read from the server's history")
    except Unanswered as error:
        yield Check(step, False, str(error))


def _statement(client: Client) -> Json:
    try:
        return client.read("metadata")
    except Unreachable:
        raise
    except Unanswered:
        return {}


def _server(client: Client, statement: Json) -> Check:
    if not statement:
        return Check("Server", None, "It answers, but does not say what it supports")
    how = "over verified TLS" if client.base.startswith("https") else "on this computer"
    named = filter(None, (software(statement), f"FHIR {statement.get('fhirVersion')}"))
    return Check("Server", True, f"{', '.join(named)[:120]}, {how}")


def software(statement: Json) -> str:
    match statement:
        case {"software": {"name": str(name)}} | {"publisher": str(name)}:
            return name
    return ""


def _resources(statement: Json) -> list[Json]:
    return [each for rest in objects(statement, "rest") for each in objects(rest, "resource")]


def _profile(profile: Profile, statement: Json) -> Check:
    likely = profiles().get(profile_for(software(statement)), profile)
    if likely != profile:
        return Check(
            "Profile", None, f"{profile.title} is chosen, but this seems to be {likely.title}"
        )
    if not (resources := _resources(statement)):
        return Check("Profile", None, f"{profile.title}. The server lists nothing to check it by")
    creates = {
        str(each.get("type"))
        for each in resources
        if any(way.get("code") == "create" for way in objects(each, "interaction"))
    }
    if missing := [type for type in profile.creates if type not in creates]:
        why = f"{profile.title} can create {', '.join(missing)}, but this server says it cannot"
        return Check("Profile", None, why)
    return Check("Profile", True, f"{profile.title}, which agrees with what the server lists")


def _export(statement: Json) -> Check:
    owners = (*objects(statement, "rest"), *_resources(statement))
    offered = (str(each.get("name")) for owner in owners for each in objects(owner, "operation"))
    if any("export" in name for name in offered):
        return Check("Bulk export", True, "The server lists it. It was not tried")
    return Check("Bulk export", None, "The server does not list it")


def _someone(client: Client, plan: Plan, today: date) -> Record | None:
    if plan.group:
        members: Sequence[str] = sorted(roster.members(client, plan.group, today))
        found = resolving.read(client, members[0]) if members else Sorted("Patient")
    else:
        found = roster.everyone(lambda query: _first_page(client, query), plan.practitioner)
    return next((record for each in found.by_subject.values() for record in each.records), None)


def _first_page(client: Client, query: dict[str, str]) -> Sorted:
    return Sorted("Patient", entries(next(client.pages_as_sent("Patient", query))[1]))


def _types(searcher: Searcher, patient: Record) -> Iterator[Check]:
    for type, category in TYPES.items():
        lost = searcher.find(type, [patient])[patient.source].shortfall
        if lost is None:
            yield Check(category.name, True, "Can be read", type)
        elif lost.gap is Gap.PARTIAL:  # The reason could quote the patient's record.
            yield Check(category.name, None, "Some was withheld, or could not be read", type)
        else:
            detail = f"{lost.gap.capitalize()}. {lost.why}"
            yield Check(category.name, False if lost.gap.costs(type) else None, detail, type)
