import os
import shutil
import threading
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlite_utils import Migrations

from app import ehr, pushing
from app.care import patients
from app.custody import accounts, backups, checking, notices, recovery, restoring
from app.errors import NotAdmitted, Refused, StoreError
from app.workspace import Workspace
from engine.findings.steps import assess
from store import database, schema
from store.custody import backups as stored
from store.errors import Busy
from tests.support import fhir
from tests.support.people import OWNER, phrase
from tests.support.servers import FaultyServer
from tests.support.workstations import Workstation

NEW = "something new to remember"


@pytest.fixture
def key(office, tmp_path):
    records = fhir.patient(family="Zyxwv"), fhir.observation("potassium", 6.6, days=2)
    assert Workstation(office.owner, tmp_path / "files").bundle(*records).complete
    return office.recovery_key()


def approve(workspace):
    Workstation(workspace, None).approve(steps=[assess("Call today")])


def restored(office, backup, key, folder, **options):
    restoring.restore(backup, folder, key, NEW, **options)
    return office.keep(Workspace.open(folder, NEW, clock=office.clock))


def test_a_new_computer_needs_only_the_backup_and_the_recovery_key(office, key, tmp_path):
    office.hire("Jo", "nurse")
    (drive := tmp_path / "drive").mkdir()
    backups.choose_folder(office.owner, drive)
    made = backups.take(office.owner)
    assert list(drive.iterdir()) == [made.path]
    assert os.name == "nt" or made.path.stat().st_mode & 0o077 == 0
    assert not any(word in made.path.read_bytes() for word in (b"Zyxwv", b"CREATE", OWNER.encode()))
    office.close()
    shutil.rmtree(office.folder)
    for wrong in (phrase(OWNER), phrase("Jo"), ""):
        with pytest.raises(NotAdmitted):
            restoring.restore(drive, office.folder, wrong, NEW)
    again = restored(office, drive, key, office.folder)
    assert again.user == OWNER and patients.search(again, "Zyxwv") and office.sign_in("Jo")
    assert all(check.ok for check in checking.verify(again))
    assert "restored a backup" in notices.current(again)[0].text


def test_without_a_recovery_key_the_owners_passphrase_opens_it(office, tmp_path):
    made = backups.take(office.owner)
    assert restored(office, made.path, phrase(OWNER), tmp_path / "new").user == OWNER


def test_the_present_key_opens_older_backups_and_stays_the_key(office, clock, tmp_path):
    def take():
        clock.advance(days=1)
        return backups.take(office.owner)

    keyless, lost, outdated, key = take(), office.recovery_key(), take(), office.recovery_key()
    made = keyless, outdated, take()
    for number, older in enumerate(made[:2]):
        restoring.restore(older.path, folder := tmp_path / str(number), key, NEW)
        assert recovery.reset_owner(folder, key, NEW).name == OWNER
        with pytest.raises(NotAdmitted):
            recovery.reset_owner(folder, lost, NEW)
    with pytest.raises(NotAdmitted):
        restoring.rehearse(made[2].path, lost)


def test_a_backup_is_due_whenever_the_last_would_not_open_with_todays_secret(office, monkeypatch):
    owner, take = office.owner, stored.take
    office.hire("Al", "clinician")
    for change in (
        lambda: accounts.change_passphrase(owner, phrase(OWNER), phrase(OWNER)),
        office.recovery_key,
    ):
        backups.take(owner)
        assert not backups.is_due(owner)
        change()
        assert backups.is_due(owner)
    with monkeypatch.context() as patch:
        patch.setattr(stored, "take", lambda *given: (take(*given), office.recovery_key())[0])
        backups.take(owner)
    assert backups.is_due(owner)
    backups.take(owner)
    accounts.hand_over(owner, "Al", phrase(OWNER))
    assert backups.is_due(owner)


def test_backups_dated_by_a_fast_clock_neither_crowd_out_nor_pass_for_the_newest(office, clock):
    (folder := office.folder / "backups").mkdir()
    series = backups.take(office.owner).series
    for day in range(10, 30):
        (folder / f"praxis-{series}-209901{day}T000000Z{stored.SUFFIX}").touch()
    clock.advance(days=1)
    backups.take(office.owner)
    assert sum(each.at <= clock() for each in stored.listed(folder)) == 2
    with pytest.raises(Refused, match="future"):
        restoring.restore(folder, office.folder / "new", phrase(OWNER), NEW, clock=clock)


def test_what_was_sent_after_the_backup_is_not_sent_again(office, key, tmp_path):
    with FaultyServer(fhir.patient(family="Zyxwv")) as server:
        ehr.connect(office.owner, server.url)
        approve(office.owner)
        made = backups.take(office.owner)
        pushing.push(office.owner)
        sent = list(server.actions)
        again = restored(office, made.path, key, tmp_path / "new")
        assert {str(item.state) for item in pushing.items(again)} == {"unknown"}
        pushing.push(again)
        assert server.actions == sent != []


def test_approving_a_card_that_came_back_sends_nothing_again(office, key, tmp_path):
    with FaultyServer(fhir.patient(family="Zyxwv")) as server:
        ehr.connect(office.owner, server.url)
        made = backups.take(office.owner)
        approve(office.owner)
        pushing.push(office.owner)
        sent = list(server.actions)
        approve(again := restored(office, made.path, key, tmp_path / "new"))
        pushing.push(again)
        assert server.actions == sent != []


def test_a_workspace_is_replaced_only_when_asked_and_closed_and_is_kept(office, key):
    made = backups.take(office.owner)
    accounts.change_passphrase(office.owner, phrase(OWNER), "chosen after the backup")
    with pytest.raises(Busy):
        restoring.restore(made.path, office.folder, key, NEW, replace=True)
    office.close()
    with pytest.raises(Refused, match="already holds"):
        restoring.restore(made.path, office.folder, key, NEW)
    restored(office, made.path, key, office.folder, replace=True)
    (aside,) = office.folder.glob("replaced-*")
    Workspace.open(aside, "chosen after the backup").close()


def test_a_damaged_backup_is_refused_and_changes_nothing(office, key, tmp_path):
    whole, file = backups.take(office.owner).path.read_bytes(), tmp_path / "damaged"
    office.close()
    middle = len(whole) // 2
    for content in (b"", whole[:middle], whole[:middle] + b"?!" + whole[middle + 2 :]):
        file.write_bytes(content)
        with pytest.raises(StoreError, match="damaged"):
            restoring.restore(file, office.folder, key, NEW, replace=True)
    assert patients.search(office.sign_in(OWNER), "Zyxwv")


def test_a_backup_from_a_newer_praxis_is_refused(office, key, tmp_path):
    office.owner.db["_sqlite_migrations"].insert({"migration_set": "praxis", "name": "later"})
    with pytest.raises(StoreError, match="newer Praxis"):
        restoring.restore(backups.take(office.owner).path, tmp_path / "new", key, NEW)
    assert not restoring.is_occupied(tmp_path / "new")


def test_a_backup_is_of_one_moment_while_another_writes(office, key, clock):
    stop = threading.Event()

    def write():
        while not stop.wait(0.002):
            office.owner.audit("counted", detail="x" * 2000)

    (writer := threading.Thread(target=write)).start()
    try:
        made = [
            stored.take(office.folder, office.owner._key, clock() + timedelta(n)) for n in (0, 1)
        ]
    finally:
        stop.set()
        writer.join()
    first, second = (restoring.rehearse(each.path, key) for each in made)
    assert first < second


def test_a_damaged_database_never_replaces_a_good_backup(office, key, clock):
    good = backups.take(office.owner)
    (page,) = office.owner.db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'packs'")
    office.close()
    with (office.folder / database.FILE).open("r+b") as file:
        file.seek(page[0] * 4096 - 2000)
        file.write(b"damage")
    clock.advance(days=1)
    owner = office.sign_in(OWNER)
    with pytest.raises(StoreError):
        backups.take(owner)
    status = backups.status(owner)
    assert [each.path for each in status.kept] == [good.path] and "failed" in status.trouble


def test_when_one_is_due_failing_and_overdue(office, clock, tmp_path):
    owner, drive = office.owner, tmp_path / "drive"
    assert not backups.is_due(owner)
    clock.advance(hours=1)
    assert backups.is_due(owner)
    backups.take(owner)
    clock.advance(hours=19)
    assert not backups.is_due(owner) and backups.trouble(owner) == ""
    clock.advance(days=5)
    assert backups.is_due(owner) and "no backup for 5 days" in backups.trouble(owner)
    with pytest.raises(Refused):
        backups.choose_folder(owner, drive)
    drive.mkdir()
    backups.choose_folder(owner, drive)
    drive.rmdir()
    with pytest.raises(StoreError):
        backups.take(owner)
    assert "is its drive connected" in notices.current(office.hire("Jo", "nurse"))[0].text
    assert not backups.is_due(owner)
    drive.mkdir()
    clock.advance(hours=1)
    assert backups.is_due(owner) and backups.take(owner) and backups.trouble(owner) == ""


def test_rotation_touches_only_this_workspaces_backups(office, clock):
    (folder := office.folder / "backups").mkdir()
    others = [folder / "notes.txt", folder / f"praxis-other-20200101T000000Z{stored.SUFFIX}"]
    for each in others:
        each.touch()
    for _ in range(5):
        clock.advance(minutes=1)
        backups.take(office.owner)
    assert len(backups.status(office.owner).kept) == 3 and all(each.exists() for each in others)


@given(st.sets(st.integers(0, 24 * 90), min_size=1, max_size=80))
def test_rotation_keeps_few_and_spans_the_days(hours):
    start, kept = datetime(2027, 1, 1, tzinfo=UTC), []
    for hour in sorted(hours):
        kept.insert(0, newest := stored.Backup(Path(str(hour)), start + timedelta(hours=hour), 1))
        surplus = stored.surplus(kept, newest.at)
        kept = [each for each in kept if each not in surplus]
        assert kept[0] == newest and len(kept) <= 12
    days = sorted({hour // 24 for hour in hours})[-7:]
    assert set(days) <= {(each.at - start).days for each in kept}


def test_a_migration_is_backed_up_first_or_does_not_happen(office, key, monkeypatch, tmp_path):
    office.close()
    later = Migrations("praxis")
    later(name="create_tables")(schema.create_tables)
    later(name="later")(lambda db: db.execute("CREATE TABLE later (id)"))
    with monkeypatch.context() as patch:
        patch.setattr(database, "migrations", later)
        (obstacle := office.folder / "backups").touch()
        with pytest.raises(OSError):
            office.sign_in(OWNER)
        obstacle.unlink()
        owner = office.sign_in(OWNER)
        (made,) = backups.status(owner).kept
        assert made.before_update and owner.db["later"].exists()
    assert not restored(office, made.path, key, tmp_path / "new").db["later"].exists()
