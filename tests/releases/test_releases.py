import shutil

import msgspec
import pytest

from app import pushing
from app.cards import replaying, reviewing
from app.care import patients
from app.custody import checking, restoring
from app.runtime import history
from app.workspace import Workspace
from tests.releases import make

SAVED = sorted(make.FOLDER.glob("*.zip"))


def is_whole(workspace, expected):
    assert [check for check in checking.verify(workspace) if not check.ok] == []
    assert {item.write.id for item in pushing.items(workspace)} == set(expected.writes)
    # A replay reads every frozen input. Newer rules may rightly give another outcome.
    assert len(list(replaying.replay(workspace))) >= len(expected.patients)
    runs = history.listed(workspace)
    assert runs and all(history.account(workspace, each.run.id).chapters for each in runs)
    reviewing.refresh(workspace)
    assert all(patients.card(workspace, id) for id in expected.patients)
    assert workspace.db["audit"].count >= expected.audit_entries


@pytest.mark.parametrize(
    "archive",
    [pytest.param(None, marks=pytest.mark.slow), *SAVED],
    ids=lambda each: each.stem if each else "unreleased",
)
def test_a_releases_workspace_and_its_backup_open_whole(archive, tmp_path):
    shutil.unpack_archive(archive or make.make(tmp_path / "made"), tmp_path)
    expected = msgspec.json.decode((tmp_path / "expected.json").read_bytes(), type=make.Expected)
    folder, new = tmp_path / "workspace", tmp_path / "new"
    (backup,) = (folder / "backups").iterdir()
    restoring.restore(backup, new, expected.recovery_key, make.OWNER)
    for place in (folder, new):
        with Workspace.open(place, make.OWNER, clock=lambda: make.NOW) as workspace:
            is_whole(workspace, expected)
    with Workspace.open(folder, make.NURSE, user="Jo Nurse") as nurse:
        assert nurse.account.standing == "Nurse or coordinator"
