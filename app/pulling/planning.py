"""Whom to pull, how, and when."""

import re
from datetime import timedelta

from msgspec.structs import replace

from app import ehr
from app.errors import Refused
from app.workspace import Workspace
from engine.access import Permission
from engine.intake.pulls import Attempt, Plan
from store import config
from store.intake import pulls

CANCELED = "It was canceled"

_MINUTES = range(5, 24 * 60 + 1)
_SOON = timedelta(minutes=10)


def plan(workspace: Workspace) -> Plan:
    with workspace.reading() as db:
        return config.get(db, pulls.PLAN, Plan) or Plan()


def set_plan(workspace: Workspace, wanted: Plan) -> Plan:
    workspace.require(Permission.ADMINISTER)
    if not ehr.address(workspace):
        raise Refused("No EHR is connected")
    wanted = checked(wanted)
    with workspace.writing() as db:
        config.put(db, pulls.PLAN, wanted)
        whom = wanted.group or wanted.practitioner or "everyone"
        detail = f"{whom} by {wanted.method}, every {wanted.every_minutes} minutes"
        workspace.audit("changed what is pulled", detail=detail)
    return wanted


def checked(wanted: Plan) -> Plan:
    if wanted.group and wanted.practitioner:
        raise Refused("Name a Group or a practitioner, not both")
    if wanted.practitioner and wanted.method == "export":
        raise Refused("An export cannot be narrowed to a practitioner. Use a Group, or search")
    if wanted.every_minutes and wanted.every_minutes not in _MINUTES:
        raise Refused(f"Pulls can be {_MINUTES[0]} to {_MINUTES[-1]:,} minutes apart")
    return replace(
        wanted,
        group=_id("Group", wanted.group),
        practitioner=_id("Practitioner", wanted.practitioner),
    )


def _id(type: str, given: str) -> str:
    id = given.strip().removeprefix(f"{type}/")
    if given and not re.fullmatch(r"[\w.-]*\w[\w.-]*", id):
        raise Refused(f"Give the {type}'s FHIR id, which has only letters, digits, - and .")
    return id


def latest(workspace: Workspace) -> Attempt | None:
    with workspace.reading() as db:
        return config.get(db, pulls.ATTEMPT, Attempt)


def is_due(workspace: Workspace) -> bool:
    """Never by default: the connection may be meant only for writing, or for a few patients."""
    with workspace.reading() as db:
        chosen, last = config.get(db, pulls.PLAN, Plan), latest(workspace)
    every = timedelta(minutes=chosen.every_minutes if chosen else 0)
    if not (every and last and ehr.address(workspace) and workspace.may(Permission.COORDINATE)):
        return False
    if not last.ended:
        return True
    may_pass = last.failure not in ("", CANCELED) and not last.needs_sign_in
    wait = min(every, _SOON) if may_pass else every
    return abs(workspace.now() - last.ended) >= wait
