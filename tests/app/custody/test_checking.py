import pytest

from app import doctor
from app.cards import deciding, queue, replaying, reviewing
from app.custody import checking
from app.errors import Refused, StoreError
from app.intake import importing
from app.workspace import Workspace
from engine.cards import ranking
from store import database
from tests.support import fhir

PAGE = 4096


@pytest.fixture
def card(workspace, tmp_path):
    """Approved, which makes the third entry in the audit log."""
    record = fhir.bundle(fhir.patient(), fhir.observation("potassium", 6.6))
    importing.import_paths(workspace, [fhir.write(tmp_path / "in.json", record)])
    reviewing.review(workspace)
    id = queue.rows(workspace, ranking.Worklist.TODAY)[0].card.id
    deciding.approve(workspace, deciding.draft(workspace, id))
    return id


def faults(workspace):
    return [check.detail for check in checking.verify(workspace) if not check.ok]


@pytest.mark.parametrize(
    ("change", "entry"),
    [
        ("UPDATE audit SET actor = 'Dr. Else' WHERE id = 2", 2),
        ("DELETE FROM audit WHERE id = 1", 1),
        ("DELETE FROM audit WHERE id = 2", 2),
        ("DELETE FROM audit WHERE id = 3", 3),
        ("DELETE FROM audit", 1),
        ("UPDATE audit SET id = -id WHERE id > 1; UPDATE audit SET id = id + 5 WHERE id < 0", 2),
    ],
)
def test_verify_names_the_first_audit_entry_that_is_wrong(workspace, card, change, entry):
    assert (faults(workspace), workspace.db["audit"].count) == ([], 3)
    workspace.db.executescript(
        f"DROP TRIGGER audit_no_update; DROP TRIGGER audit_no_delete; {change}"
    )
    assert faults(workspace) == [f"Entry {entry} is missing or has been changed"]
    workspace.audit("carried on")
    assert faults(workspace) == [f"Entry {entry} is missing or has been changed"]


def test_verify_finds_damage_to_any_page_and_a_file_cut_short(workspace, card):
    workspace.close()
    file = workspace.folder / database.FILE
    whole = file.read_bytes()
    places = range(500, len(whole), PAGE)
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for damaged in (*flipped, whole[:-PAGE]):
        file.write_bytes(damaged)
        try:
            with Workspace(workspace.folder, workspace._key, False, workspace.now) as reopened:
                assert faults(reopened)
        except StoreError as refusal:
            assert "is damaged" in str(refusal)


def test_replay_is_the_same_after_new_data_and_time(workspace, card, clock, tmp_path):
    news = fhir.bundle(fhir.patient(), fhir.observation("potassium", 4.1, days=0))
    importing.import_paths(workspace, [fhir.write(tmp_path / "news.json", news)])
    clock.advance(days=400)
    reviewing.review(workspace)
    replays = list(replaying.replay(workspace))
    assert len(replays) > 1
    assert all(each.same for each in replays)
    assert [each.id for each in replaying.replay(workspace, card)] == [card]
    with pytest.raises(Refused):
        list(replaying.replay(workspace, "no such card"))


def test_replay_finds_logic_that_changed_without_its_version(workspace, card, monkeypatch):
    monkeypatch.setattr(ranking, "worklist", lambda findings: ranking.Worklist.BACKLOG)
    (replay,) = replaying.replay(workspace, card)
    assert not replay.same
    assert replay.detail == "The same inputs and versions now give another outcome"


def test_the_self_test_passes_without_touching_the_users_folder(tmp_path):
    checks = doctor.examine(self_test=True)
    assert [check for check in checks if not check.ok] == []
    assert checks[-1].name == "main job"
    assert list(tmp_path.iterdir()) == []
