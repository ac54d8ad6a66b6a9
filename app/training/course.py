"""Start training, take a part in it, move its clock, and start again."""

import shutil
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum
from pathlib import Path

from msgspec.structs import replace

from app import pulling, pushing, synthetic
from app.custody import admission
from app.errors import Refused, StoreError
from app.loops import emergencies
from app.progress import Progress, quietly
from app.runtime import rounds
from app.training import clinic, mishaps, records
from app.training.scenarios import scenarios
from app.workspace import Clock, Workspace, home, system_clock
from engine.access import Account, Permission, Role
from engine.intake.pulls import Plan
from engine.loops.wording import PROPOSED_EMERGENCY_WORDING
from store import config, database, training
from store.custody import accounts, header
from store.errors import Busy
from store.training import Course
from sync.fhir.abilities import Statement

__all__ = ["Course"]

MOST_DAYS = 31

_PATIENTS, _SEED = 90, 1
_NURSE = Account("nurse-trainee", "Nurse Trainee", frozenset({Role.NURSE}))
_READY = "training ready"


class Part(StrEnum):
    PHYSICIAN = "physician"
    NURSE = "nurse"

    @classmethod
    def of(cls, workspace: Workspace) -> Part:
        return cls.PHYSICIAN if workspace.may(Permission.APPROVE) else cls.NURSE


def folder() -> Path:
    return home() / "training"


def enter(
    place: Path,
    part: Part | None = None,
    progress: Progress = quietly,
    clock: Clock = system_clock,
    *,
    afresh: bool = False,
    wait: bool = False,
) -> Workspace:
    """Where the trainee left off, in the part that they last had unless another is given.

    Starting afresh needs it closed everywhere. `wait` allows for a window that is closing it.
    """
    place.parent.mkdir(parents=True, exist_ok=True)
    with database.alone(place.with_name(f"{place.name}.lock")):
        if not _is_ours(place):
            raise Refused(f"{place} holds something other than training, so it will not be used")
        if afresh or not _is_ready(place, clock):
            _clear(place, wait)
            _build(place, progress, clock)
        if part:
            seat = _NURSE.id if part is Part.NURSE else ""
            training.keep(place, replace(training.course(place), seat=seat))
        return Workspace.open(place, via="Training", clock=clock)


def _is_ours(place: Path) -> bool:
    if not (place.exists() and any(place.iterdir())):
        return True
    found = header.read(place)
    return training.has_course(place) and (found is None or found.synthetic)


def _is_ready(place: Path, clock: Clock) -> bool:
    """One that was left half built, or cannot be opened, is not."""
    if header.read(place):
        with suppress(StoreError), Workspace.open(place, clock=clock) as workspace:
            return bool(config.get(workspace.db, _READY, bool))
    return False


def _clear(place: Path, wait: bool) -> None:
    if place.exists():
        try:
            with database.alone(place / admission.IN_USE, wait=wait):
                pass
        except Busy:
            raise Refused("Training is still open in a window. Close it, or reset there") from None
        shutil.rmtree(place)


def _build(place: Path, progress: Progress, clock: Clock) -> None:
    from app.training.server import STATEMENT  # HTTP takes a while to load.

    admission.make_folder(place)
    training.keep(place, Course(clock().date(), clock().date(), clock()))
    with Workspace.open(place, synthetic=True, clock=clock) as workspace:
        with workspace.writing() as db:
            workspace.name_owner("Dr. Trainee")
            accounts.put(db, _NURSE)
            config.put(db, "ehr", {"url": records.ADDRESS, "auth": "none", "test_server": True})
            config.put(db, "ehr statement", Statement.of(STATEMENT))
            # The EHR changes only when the clock moves, and that pulls.
            pulling.set_plan(workspace, Plan(every_minutes=0))
            emergencies.approve(workspace, PROPOSED_EMERGENCY_WORDING)
            _stock(workspace, progress)
        pulling.pull(workspace, progress=progress)
        rounds.review(workspace, progress=progress)
        mishaps.make_false_claim(workspace)
        with workspace.writing() as db:
            config.put(db, _READY, True)


def _stock(workspace: Workspace, progress: Progress) -> None:
    """Dated last night, so that the next pull does not take it all for news."""
    stories = {number: each.script for number, each in enumerate(scenarios(), 1)}
    now, patient = workspace.now(), ""
    for resource in synthetic.generate(_PATIENTS, _SEED, now.date(), stories):
        if resource["resourceType"] == "Patient":
            patient = resource["id"]
            progress("Inventing patients", int(patient[1:]) / _PATIENTS)
        training.put(workspace.db, patient, now - timedelta(hours=8), [resource])
    clinic.offer_slots(workspace)


def standing(workspace: Workspace) -> Course:
    records.require_training(workspace)
    return training.course(workspace.folder)


def set_outage(workspace: Workspace, is_down: bool) -> None:
    training.keep(workspace.folder, replace(standing(workspace), is_ehr_down=is_down))
    workspace.audit(f"{'began' if is_down else 'ended'} an outage of the simulated EHR")


def advance(workspace: Workspace, days: int, progress: Progress = quietly) -> Course:
    """Each day ends by sending what was approved, and the next begins with a pull and a review."""
    records.require_training(workspace)
    workspace.require(Permission.COORDINATE)
    if not 1 <= days <= MOST_DAYS:
        raise Refused(f"The clock moves by 1 to {MOST_DAYS} days at a time")
    with database.alone(workspace.folder / "clock.lock"):
        for done in range(days):
            progress(f"Living through day {standing(workspace).day}", done / days)
            pushing.push(workspace)
            now = standing(workspace)
            tomorrow = replace(now, today=now.today + timedelta(1), since=workspace.wall_clock())
            training.keep(workspace.folder, tomorrow)
            clinic.open_for_the_day(workspace)
            try:
                pulling.pull(workspace)
            except Refused:
                if not now.is_ehr_down:  # An outage shows on every page, and the days go on.
                    raise
            rounds.review(workspace)
    return standing(workspace)
