import json
import os
from contextlib import nullcontext, suppress

import keyring
import pytest

from app.care import patients
from app.custody import accounts, auditing, checking, notices, recovery
from app.custody.auditing import Filter, Kind
from app.errors import Forbidden, NeedsPassphrase, NoKeyring, NotAdmitted, Refused, SignedOut
from app.workspace import Workspace
from engine.access import Permission, Role
from store.custody import files, header
from store.errors import OutOfBounds
from store.intake import charts
from tests.support.keyrings import Vault
from tests.support.people import OWNER, phrase

NEW = "something new to remember"


def told(workspace):
    workspace.catch_up()
    return "\n".join(each.text for each in notices.current(workspace) if each.kind == "event")


def opens(office, name, passphrase):
    with suppress(NotAdmitted):
        return bool(office.sign_in(name, passphrase))
    return False


def test_each_passphrase_opens_only_its_own_account(office):
    nurse = office.hire("Jo Nurse", "nurse")
    assert (nurse.user, nurse.may(Permission.APPROVE)) == ("Jo Nurse", False)
    assert office.sign_in(" jo  NURSE", phrase("Jo Nurse")).account == nurse.account
    assert not opens(office, None, phrase("Jo Nurse"))
    assert not opens(office, "Jo Nurse", phrase(OWNER))
    office.hire("Al Admin", "administrator")
    assert [each.name for each in accounts.colleagues(nurse)] == [OWNER, "Jo Nurse"]
    assert os.name == "nt" or {f.stat().st_mode & 0o077 for f in office.folder.iterdir()} == {0}


@pytest.mark.parametrize(
    ("name", "roles", "passphrase"),
    [
        (" ", [Role.NURSE], NEW),
        ("dr. rao", [Role.NURSE], NEW),
        ("Praxis", [Role.NURSE], NEW),
        ("Dr. Rao\u200b", [Role.NURSE], NEW),
        ("Jo", [], NEW),
        ("Jo", [Role.EMERGENCY], NEW),
        ("Jo", [Role.NURSE], "short"),
    ],
)
def test_a_bad_account_is_refused_and_leaves_nothing(office, name, roles, passphrase):
    before = header.read(office.folder)
    with pytest.raises(Refused):
        accounts.add(office.owner, name, roles, passphrase)
    assert (len(accounts.everyone(office.owner)), header.read(office.folder)) == (1, before)


def test_an_administrator_alone_has_no_way_to_the_charts(office):
    admin = office.hire("Al", "administrator")
    office.hire("Jo", "nurse")
    accounts.add(admin, "Puppet", [Role.ADMINISTRATOR], NEW)
    for attempt in (
        lambda: accounts.add(admin, "Fake", [Role.NURSE], NEW),
        lambda: accounts.set_roles(admin, "Al", [Role.CLINICIAN], NEW),
        lambda: accounts.set_roles(admin, "Puppet", [Role.NURSE], NEW),
        lambda: accounts.set_roles(admin, "Jo", [Role.CLINICIAN]),
        lambda: accounts.reset_passphrase(admin, "Jo", NEW),
        lambda: accounts.reset_passphrase(admin, OWNER, NEW),
        lambda: accounts.remove(admin, OWNER),
        lambda: accounts.hand_over(admin, "Jo", phrase("Al")),
        lambda: recovery.new_key(admin, phrase("Al")),
        # Nor by having a clinician promote an account whose passphrase the administrator chose.
        lambda: accounts.set_roles(office.owner, "Puppet", [Role.NURSE]),
    ):
        with pytest.raises(Refused):
            attempt()
    accounts.set_roles(office.owner, "Puppet", [Role.NURSE], phrase("Puppet"))
    assert not opens(office, "Puppet", NEW)
    assert "Al added a person" in told(office.owner)


def test_a_use_case_that_forgets_to_ask_still_shows_an_administrator_nothing(office):
    admin = office.hire("Al", "administrator")
    for _ in range(2):
        with pytest.raises(OutOfBounds), admin.reading() as db:
            charts.search(db, "", 1)
        with admin.unconfined(), admin.reading() as db:
            assert charts.search(db, "", 1) == []
    assert all(check.ok for check in checking.verify(admin))


def test_removing_someone_ends_their_sitting_and_their_passphrase(office):
    nurse = office.hire("Jo", "nurse")
    kept = (office.folder / header.FILE).read_bytes()
    accounts.remove(office.owner, "Jo")
    with pytest.raises(SignedOut):
        patients.search(nurse, "")
    assert not opens(office, "Jo", None)
    (office.folder / header.FILE).write_bytes(kept)
    assert not opens(office, "Jo", None)
    assert [each.name for each in accounts.names(office.folder)] == [OWNER]
    assert accounts.add(office.owner, "jo", [Role.NURSE], NEW).id == nurse.account.id


def test_an_edited_header_gives_no_other_role(office):
    office.hire("Jo", "nurse")
    file = office.folder / header.FILE
    edited = json.loads(file.read_text())
    slots = {slot["name"]: slot for slot in edited["slots"]}
    slots[OWNER]["lock"] = slots["Jo"]["lock"]
    file.write_text(json.dumps(edited))
    assert office.sign_in(None, phrase("Jo")).user == "Jo"


@pytest.mark.parametrize("step", range(5))
def test_a_crash_in_a_change_of_passphrase_leaves_exactly_one_that_works(office, monkeypatch, step):
    """The steps are before and after each of the header's two writes, and none."""
    points, move = iter(range(5)), files.move

    def crash():
        if next(points) == step:
            raise KeyboardInterrupt

    with (
        monkeypatch.context() as patch,
        pytest.raises(KeyboardInterrupt) if step < 4 else nullcontext(),
    ):
        patch.setattr(files, "move", lambda *paths: (crash(), move(*paths), crash()))
        accounts.change_passphrase(office.owner, phrase(OWNER), NEW)
    committed = step >= 2
    assert [opens(office, OWNER, each) for each in (phrase(OWNER), NEW)] == [
        not committed,
        committed,
    ]
    assert len(header.slots(office.folder)) == 1


def test_guessing_is_slowed_audited_and_noticed(office, clock):
    office.hire("Jo", "nurse")
    for _ in range(5):
        assert not opens(office, "Jo", "a guess")
    for wait in (15, 30):
        with pytest.raises(NotAdmitted, match=f"in {wait} seconds"):
            office.sign_in("Jo")
        clock.advance(seconds=wait)
        assert not opens(office, "Jo", "a guess")
    owner = office.sign_in(OWNER)
    failures = auditing.lines(owner, Filter(Kind.SIGN_INS, "Jo"))
    assert sum("failed" in line.entry.action for line in failures) == 7
    assert "Jo failed to sign in repeatedly" in told(owner)
    clock.advance(days=-400)
    assert not opens(office, "Jo", None)
    clock.advance(seconds=60)
    assert opens(office, "Jo", None)
    assert not opens(office, "Jo", "a slip") and opens(office, "Jo", None)


def test_an_open_window_is_not_enough_to_change_the_keys(office):
    for attempt in (
        lambda: accounts.change_passphrase(office.owner, "a guess", NEW),
        lambda: recovery.new_key(office.owner, "a guess"),
    ):
        with pytest.raises(NotAdmitted):
            attempt()


def test_the_key_leaves_the_keyring_before_anyone_else_joins(tmp_path, monkeypatch, quick_keys):
    vault = Vault()
    monkeypatch.setattr(keyring, "get_keyring", lambda: vault)
    with Workspace.open(tmp_path) as solo:
        with pytest.raises(Refused, match="Set your own passphrase first"):
            accounts.add(solo, "Jo", [Role.NURSE], NEW)
        with monkeypatch.context() as patch:
            patch.setattr(vault, "delete_password", lambda *_: 1 / 0)
            accounts.change_passphrase(solo, None, phrase(OWNER))
            with pytest.raises(Refused, match="keyring"):
                accounts.add(solo, "Jo", [Role.NURSE], NEW)
    with Workspace.open(tmp_path, phrase(OWNER)) as owner:
        accounts.add(owner, "Jo", [Role.NURSE], NEW)
    assert vault.secrets == {}
    with pytest.raises(NeedsPassphrase):
        Workspace.open(tmp_path)


def test_the_recovery_key_replaces_a_lost_keyring(tmp_path, monkeypatch, quick_keys):
    vault = Vault()
    monkeypatch.setattr(keyring, "get_keyring", lambda: vault)
    with Workspace.open(tmp_path) as solo:
        key = recovery.new_key(solo, None)
    vault.secrets.clear()
    with pytest.raises(NoKeyring, match="recovery key"):
        Workspace.open(tmp_path)
    recovery.reset_owner(tmp_path, key, NEW)
    with Workspace.open(tmp_path, NEW) as owner:
        assert "reset the owner's passphrase" in told(owner)


def test_a_replaced_recovery_key_opens_nothing(office):
    old, new = office.recovery_key(), office.recovery_key()
    with pytest.raises(NotAdmitted):
        recovery.reset_owner(office.folder, old, NEW)
    recovery.reset_owner(office.folder, new.lower(), NEW)
    assert opens(office, None, NEW) and not opens(office, OWNER, None)


def test_emergency_access_reads_and_everyone_is_told_for_themselves(office):
    key, colleague = office.recovery_key(), office.hire("Dr. Kim", "clinician")
    admin = office.hire("Al", "administrator")
    with pytest.raises(Refused, match="reason"):
        recovery.emergency(office.folder, key, "Dr. Locum", " ")
    locum = office.keep(recovery.emergency(office.folder, key, "Dr. Locum", "Mr. Weber collapsed"))
    assert [each for each in Permission if locum.may(each)] == [Permission.CHARTS]
    with pytest.raises(Forbidden):
        notices.dismiss(locum, 99)
    assert "Dr. Locum took emergency access" in told(admin) and "Weber" not in told(admin)
    notices.dismiss(colleague, notices.current(colleague)[-1].number)
    assert told(colleague) == "" and "Mr. Weber collapsed" in told(office.owner)


def test_an_owner_who_leaves_hands_over_and_keeps_no_way_in(office):
    key = office.recovery_key()
    office.hire("Dr. Kim", "clinician")
    accounts.hand_over(office.owner, "Dr. Kim", phrase(OWNER))
    accounts.remove(office.sign_in(None, phrase("Dr. Kim")), OWNER)
    assert not opens(office, OWNER, None)
    with pytest.raises(NotAdmitted):
        recovery.reset_owner(office.folder, key, NEW)


def test_a_nurse_is_told_of_a_clock_that_went_back_and_of_no_other_event(office, clock):
    nurse = office.hire("Jo Nurse", "nurse")
    office.hire("Al Admin", "administrator")
    assert told(nurse) == ""
    clock.advance(days=-3)
    assert "clock has gone back" in told(nurse) and "Al Admin" not in told(nurse)
    notices.dismiss(nurse, max(each.number for each in notices.current(nurse)))
    assert told(nurse) == "" and "clock has gone back" in told(office.owner)
