import json
import re
import shutil
import sys
import time
from datetime import timedelta

import pytest
from click.testing import CliRunner

from app.workspace import Workspace, system_clock
from store import database
from tests.support import fhir
from tests.support.terminal import Praxis
from ui.cli import console
from ui.cli import praxis as cli

JO = {"PRAXIS_USER": "Jo", "PRAXIS_PASSPHRASE": "what only Jo knows"}

pytestmark = pytest.mark.usefixtures("quick_keys")


def test_a_script_gets_a_workspace_without_a_word_of_its_keys(praxis):
    result = praxis("people", "--json")
    assert json.loads(result.stdout)["roles"] == ["administrator", "clinician"]
    assert result.stderr == ""
    assert [each["kind"] for each in praxis.json("notices")] == ["recovery"]


def test_a_person_is_offered_the_key_that_a_script_was_not(praxis, monkeypatch):
    def at_a_terminal(*words, typed=""):
        return CliRunner(env=praxis.env).invoke(cli, words, input=typed)

    assert "recovery new-key" in praxis("backup", "now", "--json").stderr
    assert praxis.json("backup", "check", praxis.folder / "workspace" / "backups")[0]["ok"]
    for sign in ("_is_attended", "_is_watched"):
        monkeypatch.setattr(console, sign, lambda: True)
    monkeypatch.setattr("app.custody.backups.is_due", lambda _: False)
    result = at_a_terminal("people", "--json")
    assert json.loads(result.stdout) and "no recovery key" in result.stderr
    assert "Make one now?" not in result.stderr
    shutil.copytree(praxis.folder / "workspace", other := praxis.folder / "other")
    for is_asked in (True, False):
        declining = at_a_terminal("people", "--workspace", str(other), typed="n\n").stderr
        assert ("Make one now?" in declining) is is_asked and "Notice: There is no" in declining
    key = re.search("Recovery key: (.*)", at_a_terminal("people", typed="\n\n").stderr)[1]
    praxis("recovery", "reset", PRAXIS_RECOVERY_KEY=key, PRAXIS_NEW_PASSPHRASE="another one")


def test_a_nurse_joins_is_audited_and_leaves(praxis):
    card = praxis.flag(fhir.patient())
    add = "people", "add", "Jo", "--role", "nurse"
    assert "PRAXIS_NEW_PASSPHRASE" in praxis(*add, status=1).stderr
    praxis(*add, PRAXIS_NEW_PASSPHRASE=JO["PRAXIS_PASSPHRASE"])
    praxis("explain", "p1", **JO)
    assert "Only a clinician" in praxis("decide", card, "approve", status=1, **JO).stderr
    seen = praxis.json("audit", "--patient", "p1", "--person", "Jo")
    assert seen and {each["action"] for each in seen} == {"viewed"}
    praxis("audit", "--patient", "p1", "--csv", file := praxis.folder / "p1.csv")
    assert '"Jo","viewed"' in file.read_text("utf-8-sig")
    assert praxis.json("audit", "--kind", "exports")[0]["patient"] == "p1"
    praxis("people", "remove", "Jo")
    praxis("queue", status=1, **JO)


def test_the_window_does_not_try_a_colleagues_passphrase_as_the_owners(praxis, monkeypatch):
    given = []
    monkeypatch.setattr("ui.window.launch.run", lambda _, passphrase: given.append(passphrase))
    praxis()
    praxis(**JO)
    assert given == ["test", None]


def test_emergency_access_is_told_on_standard_error_until_dismissed(praxis):
    praxis.flag(fhir.patient())
    (made,) = praxis.json("recovery", "new-key")
    given = {"PRAXIS_RECOVERY_KEY": made["recovery_key"], "PRAXIS_PASSPHRASE": None}
    assert praxis("queue", PRAXIS_USER="Dr. Locum", PRAXIS_EMERGENCY="A collapse", **given).stdout
    result = praxis("queue", "--json")
    assert "Dr. Locum took emergency access" in result.stderr and json.loads(result.stdout)
    praxis("notices", "--dismiss")
    assert "Locum" not in praxis("queue").stderr


def test_backup_and_restore(praxis, tmp_path):
    card = praxis.flag(fhir.patient())
    (made,) = praxis.json("recovery", "new-key")
    (drive := tmp_path / "drive").mkdir()
    praxis("backup", "folder", drive)
    praxis("backup", "now")
    new = Praxis(tmp_path / "new computer")
    new.env |= {"PRAXIS_RECOVERY_KEY": made["recovery_key"], "PRAXIS_PASSPHRASE": "a new one, too"}
    assert new.json("backup", "check", drive)[0]["ok"]
    new("restore", drive)
    assert new.json("queue")[0]["id"] == card
    assert "--replace" in new("restore", drive, status=1).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="The child would hold the folder open")
def test_a_command_starts_a_backup_that_is_due_and_does_not_wait_for_it(praxis):
    folder = praxis.folder / "workspace"
    Workspace.open(folder, "test", clock=lambda: system_clock() - timedelta(days=9)).close()
    with database.alone(folder / "backup.lock"):
        assert "no backup for 9 days" in praxis("people").stderr
    with Workspace.open(folder, "test") as workspace:
        deadline = time.monotonic() + 60
        while not workspace.db["audit"].count_where("action = 'took a backup'"):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert len(praxis.json("backup", "list")) == 1
