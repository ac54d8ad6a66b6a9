"""The demo: a synthetic practice, read by the real importer into a workspace of its own."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from compression import zstd
from contextlib import suppress
from datetime import date
from functools import partial
from io import BufferedReader, BytesIO
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

import msgspec

from app import synthetic, workers
from app.cards import assessing, reviewing
from app.errors import Refused, StoreError
from app.intake import importing
from app.loops import rehearsal
from app.progress import Progress, quietly
from app.runtime import working
from app.workspace import Clock, Workspace, home, system_clock
from engine.agents.runs import Trigger
from engine.facts import Patient
from store import config, database
from store.custody import header
from sync.fhir.systems import SYNTHETIC_TAG
from sync.files import InputFile

PATIENTS, SEED = synthetic.DEFAULT_PATIENTS, 1

_Recipe = tuple[int, int, date]


def folder() -> Path:
    return home() / "demo"


def open_demo(
    place: Path,
    patients: int = PATIENTS,
    seed: int = SEED,
    progress: Progress = quietly,
    clock: Clock = system_clock,
    *,
    consulting: bool = True,
) -> Workspace:
    """Today's demo, with any decisions made in it; on another day, or seed or size, a fresh one.

    Without `consulting`, the specialists are left for the window, which does not wait for them.
    """
    recipe = (patients, seed, clock().date())
    place.parent.mkdir(parents=True, exist_ok=True)
    # Alone, so that a second start does not throw away a demo that is still being built.
    with database.alone(place.with_name(f"{place.name}.lock")):
        return _reopen(place, recipe, clock) or _build(place, recipe, progress, clock, consulting)


def _build(
    place: Path, recipe: _Recipe, progress: Progress, clock: Clock, consulting: bool
) -> Workspace:
    workspace = Workspace.open(place, synthetic=True, clock=clock)
    try:
        helpers = workers.standing_by(recipe[0] / assessing.BATCH, assessing.get_ready)
        with helpers, workspace.writing() as db:
            file = _as_a_file(_bundles(recipe, progress))
            workspace.name_owner("Dr. Demo")
            importing.import_files(workspace, [file], progress)
            rehearsal.play(workspace)
            reviewing.refresh(workspace, progress=progress)
            config.put(db, "demo", repr(recipe))
        if consulting:
            working.work(workspace, Trigger.SCHEDULE, progress)
    except BaseException:
        workspace.close()
        raise
    return workspace


def _as_a_file(bundles: Iterator[dict[str, Any]]) -> InputFile:
    """Held compressed, because a large practice would take hundreds of megabytes."""
    held = BytesIO()
    with zstd.ZstdFile(held, "w", level=-1) as writer:
        size = sum(writer.write(msgspec.json.encode(each) + b"\n") for each in bundles)
    return InputFile(PurePosixPath("demo.ndjson"), size, partial(_unpacking, held.getvalue()))


def _unpacking(packed: bytes) -> IO[bytes]:
    return BufferedReader(zstd.ZstdFile(BytesIO(packed)))


def _reopen(place: Path, recipe: _Recipe, clock: Clock) -> Workspace | None:
    found = header.read(place)
    if found is None:
        return None
    if not found.synthetic:
        raise Refused(f"{place} holds a real workspace, so the demo will not use it")
    with suppress(StoreError):
        workspace = Workspace.open(place, clock=clock)
        if config.get(workspace.db, "demo", str) == repr(recipe):
            return workspace
        workspace.close()
    shutil.rmtree(place)
    return None


def _bundles(recipe: _Recipe, progress: Progress) -> Iterator[dict[str, Any]]:
    entries: list[dict[str, Any]] = []
    made = 0
    for resource in synthetic.generate(*recipe):
        if resource["resourceType"] == "Patient" and entries:
            yield {"resourceType": "Bundle", "type": "collection", "entry": entries}
            entries, made = [], made + 1
            progress("Inventing patients", made / recipe[0])
        entries.append({"resource": resource})
    yield {"resourceType": "Bundle", "type": "collection", "entry": entries}
    yield from synthetic.free_slots(recipe[2])


def export(target: Path, patients: int = PATIENTS, seed: int = SEED) -> dict[str, int]:
    """Writes the practice as a Bulk export would, one NDJSON file a type, and counts each."""
    lines: dict[str, list[bytes]] = defaultdict(list)
    today = system_clock().date()
    for resource in chain(synthetic.generate(patients, seed, today), synthetic.free_slots(today)):
        lines[resource["resourceType"]].append(msgspec.json.encode(resource) + b"\n")
    target.mkdir(parents=True, exist_ok=True)
    for file in target.glob("*.ndjson"):
        with file.open("rb") as existing:
            if file.stem in lines and SYNTHETIC_TAG["system"].encode() not in existing.readline():
                raise Refused(f"{file} is not from the demo, so it will not be overwritten")
    for name, content in lines.items():
        (target / f"{name}.ndjson").write_bytes(b"".join(content))
    return {name: len(content) for name, content in sorted(lines.items())}


def send_lab_message(workspace: Workspace, about: Patient) -> None:
    """A result under the laboratory's own number, which makes a match for a person to settle."""
    given, *_, family = about.name.upper().split()
    now = f"{workspace.now():%Y%m%d%H%M}"
    content = (
        f"MSH|^~\\&|LIS|DEMO LAB|||{now}||ORU^R01|1|T|2.5.1\r"
        f"PID|1||L20417^^^DEMO LAB^MR||{family}^{given}||{about.when.day:%Y%m%d}|{about.sex[0]}\r"
        f"OBR|1||A1|2823-3^Potassium^LN|||{now}\r"
        "OBX|1|NM|2823-3^Potassium^LN||4.4|mmol/L|3.5-5.1|N|||F\r"
    ).encode()
    file = InputFile(PurePosixPath("demo.hl7"), len(content), lambda: BytesIO(content))
    importing.import_files(workspace, [file])
