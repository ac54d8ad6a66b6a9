import getpass
import os
import subprocess
import sys

import pytest

from app import pushing
from app.cards import deciding, queue, reviewing
from app.custody import checking
from app.errors import StoreError
from app.intake import importing
from app.workspace import Workspace
from engine.cards.ranking import Worklist
from store import database
from store.cards import outbox
from store.custody import header, keys
from tests.support import fhir

MARKER = "Zyxwvutsky"


def draft(workspace):
    record = fhir.bundle(
        fhir.patient(MARKER, family=MARKER), fhir.observation("potassium", 6.6, of=MARKER)
    )
    importing.import_paths(workspace, [fhir.write(workspace.folder.parent / "in.json", record)])
    reviewing.review(workspace)
    (row,) = queue.rows(workspace, Worklist.TODAY)
    return deciding.draft(workspace, row.card.id, comment=MARKER)


def test_nothing_on_disk_is_legible_or_open_to_other_users(tmp_path, clock):
    folder = tmp_path / "new"
    with Workspace.open(folder, MARKER, clock=clock) as workspace:
        deciding.approve(workspace, draft(workspace))
        while_open = {file: file.read_bytes() for file in folder.iterdir()}
        modes = {path.stat().st_mode & 0o077 for path in (folder, *while_open)}
    assert len(while_open[folder / f"{database.FILE}-wal"]) > 100_000
    assert os.name == "nt" or modes == {0}
    for content in (*while_open.values(), *(file.read_bytes() for file in folder.iterdir())):
        for legible in (MARKER.lower(), "potassium", "create table", workspace._key.hex()):
            assert legible.encode() not in content.lower()


@pytest.mark.parametrize("table", ["packs", "outcomes", "decisions", "undos", "audit"])
def test_history_can_only_be_added_to(workspace, table):
    deciding.approve(workspace, draft(workspace))
    deciding.undo(workspace)
    column = workspace.db[table].columns[-1].name
    for change in (
        f"DELETE FROM {table}",
        f"UPDATE {table} SET {column} = {column}",
        f"REPLACE INTO {table} SELECT * FROM {table}",
    ):
        with pytest.raises(StoreError, match="can only be added to"), workspace.writing() as db:
            db.execute(change)


def test_a_decision_that_fails_leaves_nothing(workspace):
    approval, db = draft(workspace), workspace.db
    entries = db["audit"].count
    # The last thing that a decision writes.
    db.execute(
        "CREATE TRIGGER full BEFORE INSERT ON standings BEGIN SELECT RAISE(ABORT, 'Disk full'); END"
    )
    with pytest.raises(StoreError, match="Disk full"):
        deciding.approve(workspace, approval)
    assert (db["audit"].count, db["decisions"].count, outbox.tally(db)) == (entries, 0, {})
    db.execute("DROP TRIGGER full")
    deciding.approve(workspace, approval)
    assert len(pushing.items(workspace)) == len(approval.writes)
    assert all(check.ok for check in checking.verify(workspace))


def test_several_processes_create_and_use_one_workspace_at_once(tmp_path):
    program = """
import pathlib, sys
from app.workspace import Workspace
print(flush=True)
sys.stdin.read()
with Workspace.open(pathlib.Path(sys.argv[1]), "shared") as workspace:
    for _ in range(20):
        workspace.audit("counted")
"""
    command, pipe = [sys.executable, "-c", program, tmp_path / "new"], subprocess.PIPE
    children = [subprocess.Popen(command, stdin=pipe, stdout=pipe) for _ in range(3)]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.close()
        child.stdout.close()
    assert [child.wait(60) for child in children] == [0, 0, 0]
    with Workspace.open(tmp_path / "new", "shared") as workspace:
        assert workspace.db["audit"].count_where("action = 'counted'") == 60
        assert all(check.ok for check in checking.verify(workspace))


@pytest.mark.parametrize("lost", [header.FILE, database.FILE])
def test_half_a_workspace_is_not_taken_for_a_new_one(tmp_path, lost):
    Workspace.open(tmp_path, synthetic=True).close()
    (tmp_path / lost).unlink()
    with pytest.raises(StoreError, match=f"{lost} is missing"):
        Workspace.open(tmp_path, "passphrase")
    assert not (tmp_path / lost).exists()


def test_an_emptied_database_is_not_taken_for_a_new_one(tmp_path):
    Workspace.open(tmp_path, synthetic=True).close()
    os.truncate(tmp_path / database.FILE, 0)
    with pytest.raises(StoreError, match="is empty; restore"):
        Workspace.open(tmp_path)
    assert not (tmp_path / database.FILE).stat().st_size


def test_a_first_start_that_had_no_passphrase_can_be_repeated(tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "system_vault", lambda: None)
    with pytest.raises(StoreError, match="needs a passphrase"):
        Workspace.open(tmp_path)
    with Workspace.open(tmp_path, "passphrase") as workspace:
        assert not workspace.synthetic


def test_an_account_without_a_name_can_still_work(tmp_path, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: {}["uid not found"])
    with Workspace.open(tmp_path, synthetic=True) as workspace:
        assert workspace.user == "Workspace owner"
        workspace.name_owner(" Dr.  Named ")
        assert workspace.user == "Dr. Named"
