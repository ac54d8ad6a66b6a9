"""Saves a workspace in today's format, which every later release must open.

When the schema of a release is final, run this once and commit the file that it makes:

    uv run python -m tests.releases.make
"""

import shutil
import sys
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from app import demo
from app.cards import deciding, queue
from app.care import noting
from app.custody import accounts, backups, recovery
from app.intake import importing
from app.runtime import rounds
from app.workspace import Workspace
from engine.access import Role
from engine.cards.ranking import Worklist
from engine.findings.steps import assess

FOLDER = Path(__file__).parent
NOW = datetime.fromisoformat("2027-01-07T09:00:00+00:00")
# Everyone in it is synthetic, so these protect nothing.
OWNER, NURSE = "the owner's passphrase", "the nurse's passphrase"


class Expected(msgspec.Struct):
    recovery_key: str
    patients: list[str]
    writes: list[str]
    audit_entries: int


def make(archive, patients=12):
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (kept := scratch / "kept").mkdir()
        demo.export(scratch / "export", patients)
        with Workspace.open(kept / "workspace", OWNER, clock=lambda: NOW) as workspace:
            expected = _use(workspace, scratch / "export")
        (kept / "expected.json").write_bytes(msgspec.json.encode(expected))
        return Path(shutil.make_archive(str(archive), "zip", kept))


def _use(workspace, export):
    workspace.name_owner("Dr. Fixture")
    accounts.add(workspace, "Jo Nurse", [Role.NURSE], NURSE)
    key = recovery.new_key(workspace, OWNER)
    importing.import_paths(workspace, [export])
    rounds.review(workspace)
    first, second, *_ = queue.rows(workspace, Worklist.TODAY)
    approval = deciding.draft(workspace, first.card.id, [assess("Call today")])
    deciding.approve(workspace, approval)
    noting.intolerance(workspace, second.patient.id, "lisinopril", "cough")
    backups.take(workspace)
    db = workspace.db
    everyone = [row["id"] for row in db["patients"].rows]
    return Expected(key, everyone, [each.id for each in approval.writes], db["audit"].count)


if __name__ == "__main__":
    name = FOLDER / version("praxis-workstation")
    if name.with_name(f"{name.name}.zip").exists():
        sys.exit(f"{name}.zip exists. A released format's workspace is never made again.")
    print(make(name))
