import re
from pathlib import Path

import pytest

from engine.findings.rulebook import all_rules
from tests.support import fhir
from tests.support.terminal import Praxis

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def praxis(tmp_path, workspace, monkeypatch):
    """On a workspace that is already unlocked."""
    monkeypatch.setattr("ui.cli.console.Console.workspace", workspace)
    monkeypatch.setattr("app.workspace.exists", lambda folder: True)
    return Praxis(tmp_path)


def test_the_rule_reference_has_not_drifted(tmp_path):
    generated = Praxis(tmp_path)("rules", "--markdown").stdout
    is_current = (DOCS / "rules.md").read_text("utf-8") == generated
    assert is_current, "Run: praxis rules --markdown > docs/rules.md"


def test_rules_can_be_read_without_a_workspace(tmp_path):
    praxis = Praxis(tmp_path)
    assert [each["id"] for each in praxis.json("rules")] == [rule.id for rule in all_rules()]
    assert "egfr_below = 30" in praxis("rules", "med-metformin-egfr-30").stdout
    assert "no rule called" in praxis("rules", "nothing", status=1).stderr
    assert not (tmp_path / "workspace").exists()


def test_a_change_is_previewed_applied_and_remembered(praxis):
    praxis.flag(fhir.patient())
    pair = "crit-potassium-high.emergency=7"
    assert "Nobody enters or leaves Today" in praxis("settings", "preview", pair).stdout
    assert praxis.json("settings", "history") == []
    assert praxis.json("settings", "apply", pair, "prev-breast.tier=soon")[0]["version"] == 1
    changes = praxis.json("settings", "history")[0]["changes"]
    assert changes[1] == {"key": "prev-breast.tier", "before": "routine", "after": "soon"}
    assert "prev-breast.tier = soon (default routine)" in praxis("settings", "show").stdout
    assert praxis.json("rules", "prev-breast")[0]["tier"] == "soon"
    praxis("replay", "--all")


def test_the_manual_s_pack_applies(praxis, tmp_path):
    pack = tmp_path / "vaccines.toml"
    pack.write_text(
        re.search(r"```toml(.*?)```", (DOCS / "settings.md").read_text("utf-8"), re.S)[1]
    )
    praxis("settings", "apply", "--file", pack, "prev-vax-influenza.last_month=5")
    assert "from month 10 to month 5" in praxis("rules", "prev-vax-influenza").stdout
    pack.write_text("[broken")
    assert "not a TOML file" in praxis("settings", "apply", "--file", pack, status=1).stderr


@pytest.mark.parametrize(
    ("words", "status"),
    [([], 2), (["today_holds"], 2), (["today_holds=0"], 1), (["--file", "absent.toml"], 1)],
)
def test_a_bad_change_saves_nothing(praxis, words, status):
    praxis("settings", "apply", *words, status=status)
    assert praxis.json("settings", "history") == []


def test_policies_are_kept_among_the_guidance(praxis):
    id = praxis.json("policy", "add", "Warfarin", "Ask the clinic.", "--rule", "crit-inr")[0]["id"]
    assert praxis.json("policy", "revise", id, "--text", "Call.")[0]["rules"] == ["crit-inr"]
    found = praxis.json("guidance", "search", "crit-inr")
    assert [each["id"] for each in found] == [id, "critical-drug-levels"]
    assert "Ask the clinic." in praxis("guidance", "show", id, "--version", 1).stdout
    praxis("policy", "retire", id)
    assert [each["in_effect"] for each in praxis.json("guidance")[:2]] == [False, True]
    assert "no clinician has reviewed" in praxis("guidance", "show", "digoxin").stdout
