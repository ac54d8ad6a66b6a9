import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QLineEdit, QMenu

from app import pushing
from app.custody import accounts, backups
from engine.access import Role
from store.custody import keys
from tests.support import fhir
from tests.support.importing import Practice
from tests.support.people import OWNER, phrase
from tests.ui.window.hands import open_line, pick, push
from ui.window.dialogs.base import Dialog

NEW = "something new to remember"


@pytest.fixture
def seated(person, office, tmp_path):
    records = fhir.patient(family="Kowalski"), fhir.observation("potassium", 6.6)
    Practice(office.owner, tmp_path / "files").bundle(*records)
    person.sit_down(office.sign_in(OWNER))
    return person


def fill(person, *texts):
    front = person.shell.cover or person.dialog
    shown = [each for each in front.findChildren(QLineEdit) if each.isVisible()]
    for each, text in zip(shown, texts, strict=True):
        each.setText(text)


def in_sight():
    return [each for each in QApplication.topLevelWidgets() if each.isVisible()]


def sign_in(person, name, passphrase=None):
    if who := person.shell.cover.findChild(QComboBox):
        pick(who, name)
    fill(person, passphrase or phrase(name))
    push(person, "Unlock")
    person.bench = person.shell.workbench


def skip(watch, seconds):
    later = watch.now() + seconds
    watch.now = lambda: later


def let_pass(watch, seconds, step):
    for _ in range(seconds // step):
        skip(watch, step)
        if watch.check():
            return


def test_the_idle_lock_hides_everything_and_gives_it_back(seated):
    shell = seated.shell
    seated.press("a")
    approval = seated.dialog
    QMenu(seated.bench).popup(shell.pos())
    seated.bench.toast.say("About Kowalski")
    let_pass(shell.watch, 590, step=10)
    assert approval.isVisible()
    let_pass(shell.watch, 10, step=10)
    (late := Dialog(seated.bench, "An import ended")).open()
    assert in_sight() == [shell] and not seated.bench.isVisible()
    late.reject()
    for passphrase, visible in (("a guess", False), (phrase(OWNER), True)):
        shell.cover.findChild(QLineEdit).setText(passphrase)
        QTest.keyClick(shell.cover, Qt.Key.Key_Return)
        seated._qtbot.waitUntil(lambda: shell.bridge.is_idle)
        assert approval.isVisible() == visible


def test_the_key_that_wakes_the_computer_locks_it_and_approves_nothing(seated, office):
    seated.press("a")
    skip(seated.shell.watch, 90)
    QTest.keyClick(seated.dialog.windowHandle(), Qt.Key.Key_Return)
    seated._qtbot.waitUntil(lambda: seated.shell.bridge.is_idle)
    assert in_sight() == [seated.shell] and seated.shell.cover
    assert pushing.items(office.owner) == []


def test_another_person_gets_their_own_pages_and_nothing_left_open(seated, office):
    accounts.add(office.owner, "Al", [Role.ADMINISTRATOR], phrase("Al"))
    seated.press("a")
    QTest.keyClick(seated.dialog.windowHandle(), "l", Qt.KeyboardModifier.ControlModifier)
    sign_in(seated, "Al")
    assert in_sight() == [seated.shell] and "Today" not in seated.bench.navigation.entries
    seated.bench.keep_up()
    seated.bench.session.librarian.attend("p1", at_once=True)
    for page in seated.bench.navigation.entries:
        seated.bench.go(page)
        seated.wait()
        assert "Kowalski" not in seated.reads() and not seated.bench.toast.isVisible(), page
    seated.bench.go("Files")
    (folder := office.owner.folder.with_name("lab")).mkdir()
    seated.bench.pages["Files"].watch(folder)
    seated.wait()
    assert "while a clinician or a nurse is signed in" in seated.reads()
    assert not any(line.patient_name for line in seated.bench.pages["Audit"].model.lines)
    accounts.remove(office.owner, "Al")
    seated.shell.custody.keep_up()
    seated.wait()
    assert seated.shell.workbench is None and "changed or removed" in seated.reads()


def test_emergency_access_ends_at_the_lock_and_the_owner_is_told(seated, office):
    key = office.recovery_key()
    seated.press("Ctrl+L")
    push(seated, "Cannot sign in?")
    push(seated, "Read charts in an emergency")
    fill(seated, key, "Dr. Locum", "A collapse")
    push(seated, "Continue")
    assert "You can only read" in seated.reads()
    seated.press("Ctrl+L")
    assert seated.shell.workbench is None
    sign_in(seated, OWNER)
    assert "Dr. Locum took emergency access" in seated.reads()
    push(seated, "Dismiss")
    assert "Dr. Locum" not in seated.reads()


def test_people_are_added_and_removed_and_the_log_shows_it(seated, office):
    seated.bench.go("People")
    seated.wait()
    seated.press("n")
    seated.dialog.findChildren(QCheckBox)[1].click()
    fill(seated, "Jo", phrase("Jo"), "mistyped")
    seated.press("Enter")
    assert "not the same" in seated.reads()
    fill(seated, "Jo", phrase("Jo"), phrase("Jo"))
    seated.press("Enter")
    assert office.sign_in("Jo").account.roles == {Role.NURSE}
    push(seated, "Remove…")
    seated.press("Enter")
    seated.bench.go("Audit")
    page = seated.bench.pages["Audit"]
    pick(page.kind, "People")
    seated.wait()
    assert [each.entry.action for each in page.model.lines][:2] == [
        "removed a person",
        "added a person",
    ]
    pick(page.kind, "Everything")
    page.open("Kowalski")
    seated.wait()
    assert {each.entry.patient for each in page.model.lines} == {"p1"}


def test_a_backup_from_the_page_restores_from_the_first_screen(seated, office, tmp_path):
    key = office.recovery_key()
    (drive := tmp_path / "drive").mkdir()
    seated.bench.go("Backup")
    seated.bench.pages["Backup"].use(drive)
    seated.wait()
    assert "Up to date" in seated.reads() and len(backups.status(office.owner).kept) == 1
    office.folder.rename(tmp_path / "stolen")
    seated.shell.start()
    push(seated, "Restore a backup")
    for typed, expected in (("AAAA", "not the recovery key"), (key, "Restored")):
        fill(seated, str(drive), typed, NEW, NEW)
        push(seated, "Restore")
        assert expected in seated.reads()
    push(seated, "Continue")
    assert seated.shell.workbench.session.status.funnel.patients == 1


def test_without_a_safe_keyring_set_up_insists_on_a_passphrase(person, monkeypatch, tmp_path):
    monkeypatch.setattr(keys, "system_vault", lambda: None)
    person.shell.start()
    open_line(person, "Import my panel")
    fill(person, "Dr. Rao", "", "")
    push(person, "Use the keyring instead")
    assert "choose a passphrase" in person.reads() and accounts.names(tmp_path / "own") == []
