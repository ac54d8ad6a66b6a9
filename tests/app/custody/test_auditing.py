import csv
import io
from datetime import timedelta

import pytest

from app.custody import auditing, checking, notices
from app.custody.auditing import Filter, Kind
from app.errors import Forbidden
from store.custody import spool
from tests.support import fhir
from tests.support.importing import Practice
from tests.support.people import OWNER


def actions(workspace, **wanted):
    found = auditing.lines(workspace, Filter(**wanted))
    return [(line.entry.action, line.entry.detail) for line in reversed(found)]


def test_a_view_and_a_sign_in_do_not_wait_for_an_import(office):
    nurse = office.hire("Jo", "nurse")
    with office.owner.writing():  # If either waited for this, it would fail as busy.
        nurse.viewed("the card", "p1")
        office.sign_in("Jo").close()
    nurse.audit("made an entry", "p1")
    assert [action for action, _ in actions(office.owner, person="Jo")][-3:] == [
        "viewed",
        "signed in",
        "made an entry",
    ]


def test_a_view_is_recorded_once_through_a_rollback_and_a_crash(workspace, monkeypatch):
    workspace.viewed("the card", "p1")
    with pytest.raises(KeyboardInterrupt), workspace.writing():
        raise KeyboardInterrupt
    with monkeypatch.context() as patch:
        patch.setattr(spool.Spool, "drop", lambda *_: None)
        workspace.catch_up()
        workspace.catch_up()
    assert actions(workspace, kind=Kind.VIEWS).count(("viewed", "the card")) == 1
    assert all(check.ok for check in checking.verify(workspace))


def test_a_reload_is_not_another_look_but_a_return_is(workspace, clock):
    for minutes in (0, 1, 5):
        clock.advance(minutes=minutes)
        workspace.viewed("the card", "p1")
    assert actions(workspace).count(("viewed", "the card")) == 2


def test_one_patients_export_holds_theirs_alone_and_runs_no_formula(workspace, practice, clock):
    practice.bundle(fhir.patient("a", family="Abara"), fhir.patient("b", family="Bell"))
    workspace.audit("approved", "a", "=1+1")
    workspace.viewed("the card", "b")
    clock.advance(days=2)
    workspace.audit("exported a handout", "a")
    content = auditing.spreadsheet(workspace, Filter(patient="a")).decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(content)))
    assert [row["Action"] for row in rows] == ["approved", "exported a handout", "viewed"]
    assert rows[0]["Detail"] == "'=1+1" and "Abara" in rows[0]["Patient"] and "Bell" not in content
    yesterday = clock().date() - timedelta(1)
    assert actions(workspace, patient="a", until=yesterday) == [("approved", "=1+1")]
    assert actions(workspace, kind=Kind.EXPORTS, since=yesterday) == [("exported a handout", "")]
    assert actions(workspace, kind=Kind.BACKUPS) == []


def test_an_administrator_sees_who_did_what_but_no_patient(office, tmp_path):
    Practice(office.owner, tmp_path / "files").bundle(fhir.patient("Abara", family="Abara"))
    office.owner.audit("rejected", "Abara", "Abara declined")
    office.owner.audit("exported the panel", "", "Abara.csv")
    admin = office.hire("Al", "administrator")
    content = auditing.spreadsheet(admin, Filter())
    assert b"rejected" in content and b"Abara" not in content
    for who, wanted in ((admin, Filter(patient="Abara")), (office.hire("Jo", "nurse"), Filter())):
        with pytest.raises(Forbidden):
            auditing.lines(who, wanted)


@pytest.mark.parametrize("offset", [100, 4200])
def test_damage_to_the_waiting_entries_stops_no_work_and_is_told(office, offset):
    office.close()
    with (office.folder / spool.FILE).open("r+b") as file:
        file.seek(offset)
        file.write(b"damage")
    owner = office.sign_in(OWNER)
    owner.audit("carried on")
    assert "may have lost audit entries" in notices.current(owner)[0].text
