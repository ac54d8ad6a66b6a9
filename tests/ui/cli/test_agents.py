import re
from pathlib import Path

import pytest

from app.runtime import starting
from tests.support import fhir
from tests.support.terminal import ESCAPES, Praxis

MANUAL = Path(__file__).parents[3] / "docs/agents.md"
DRILL = ("--reason", "A drill")


@pytest.fixture
def praxis(tmp_path, workspace, monkeypatch):
    """On a workspace that is already unlocked, with one card that the specialists have assessed."""
    monkeypatch.setattr("ui.cli.console.Console.workspace", workspace)
    praxis = Praxis(tmp_path)
    praxis.card = praxis.flag(fhir.patient(family=f"Doe{ESCAPES}"))
    return praxis


@pytest.fixture
def draft(praxis, tmp_path):
    """The manual's own manifest file."""
    file = tmp_path / "kidney.toml"
    file.write_text(re.search(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1])
    return praxis.json("agents", "add", file)[0]["ref"]


def stages(praxis):
    return {each["ref"]: each["lifecycle"] for each in praxis.json("agents")}


def test_an_agent_is_rested_reinstated_and_ended(praxis):
    assert len(stages(praxis)) == 16
    praxis("agents", "suspend", "kidney", status=2)
    for verb, stage in (("suspend", "suspended"), ("disable", "disabled")):
        assert stage in praxis("agents", verb, "kidney", "--reason", "Too wordy").stdout
        assert praxis.json("agents", "reinstate", "kidney")[0]["lifecycle"] == "active"
    praxis("agents", "deprecate", "kidney", "--reason", "Replaced")
    assert "deprecated" in praxis("agents", "reinstate", "kidney", status=1).stderr
    shown = praxis("agents", "show", "kidney").stdout
    assert "Dr. Test: Too wordy (suspended)" in shown
    assert "token_budget = 4000" in shown
    assert "no agent" in praxis("agents", "show", "nobody", status=1).stderr


def test_a_draft_is_promoted_only_as_far_as_its_gates_allow(praxis, draft):
    assert "kidney@1 or kidney@2" in praxis("agents", "promote", "kidney", status=1).stderr
    assert "passed  Evaluation suite" in praxis("agents", "promote", draft).stdout
    praxis("agents", "promote", draft)
    (early,) = praxis.json("agents", "promote", draft, "--review", "Fine", status=1)
    assert (early["lifecycle"], early["gates"][0]["passed"]) == ("shadow", False)
    for _ in range(5):
        praxis("runs", "request", "p1")
    assert "5 of 5" in praxis("agents", "show", draft).stdout
    assert "FAILED  A clinician's review" in praxis("agents", "promote", draft, status=1).stdout
    praxis("agents", "promote", draft, "--review", "Fine")
    assert stages(praxis).items() >= {"kidney@1": "active", draft: "canary"}.items()


def test_a_bad_manifest_is_refused(praxis, tmp_path):
    file = tmp_path / "bad.toml"
    file.write_text('id = "kidney"\ntools = ["submit_order"]')
    assert "submit_order" in praxis("agents", "add", file, status=1).stderr
    praxis("agents", "add", tmp_path / "missing.toml", status=2)


def test_a_credential_is_printed_once_and_reads_by_default(praxis):
    (made,) = praxis.json("agents", "register", "scout", "--name", "Scout")
    assert made["token"] not in praxis("agents", "show", "scout", "--json").stdout
    assert "Scout (outside agent, read scope)" in praxis("agents").stdout
    praxis("agents", "revoke", "scout")
    assert praxis.json("agents", "show", "scout")[0]["scope"] is None
    assert "no credential" in praxis("agents", "revoke", "scout", status=1).stderr


def test_a_run_is_told_with_its_agents_and_its_human_outcome(praxis):
    (run,) = praxis.json("runs")
    assert (run["card"], run["status"]) == (praxis.card, "succeeded")
    assert "Not yet decided" in praxis("runs", "show", run["id"]).stdout
    praxis("decide", praxis.card, "approve")
    told = praxis("runs", "show", run["id"], "--agents").stdout
    for part in ("Inputs frozen", "kidney@1 was given", "kidney@1 called", "Approved by Dr. Test"):
        assert part in told
    assert "\x1b" not in told
    (shown,) = praxis.json("runs", "show", run["id"], "--agents")
    assert shown["session"] == {"runs": [run["id"]], "outcome": "Approved by Dr. Test"}
    assert shown["agents"][0]["packet"]["patient_id"] == "p1"
    assert shown["agents"][0]["calls"][0]["tool"] == "findings"
    assert "no such run" in praxis("runs", "show", "nothing", status=1).stderr


def test_a_run_is_paused_resumed_canceled_and_retried(praxis, workspace):
    id = starting.start(workspace, "p1").id
    assert "not paused" in praxis("runs", "resume", id, status=1).stderr
    assert "Paused by Dr. Test" in praxis("runs", "pause", id).stdout
    assert praxis.json("runs", "show", id, "--agents")[0]["agents"] == []
    assert praxis.json("runs", "resume", id)[0]["status"] == "succeeded"
    assert "already ended" in praxis("runs", "cancel", id, status=1).stderr
    id = starting.start(workspace, "p1").id
    assert praxis.json("runs", "cancel", id)[0]["status"] == "cancelled"
    (again,) = praxis.json("runs", "retry", id)
    assert (again["id"] != id, again["status"]) == (True, "succeeded")
    assert praxis.json("runs", "list", "p1", "--limit", 1) == [again]
    assert "not waiting" in praxis("runs", "review", again["id"], "reject", status=1).stderr


def test_a_stop_holds_the_agents_but_not_the_queue(praxis, workspace):
    id = starting.start(workspace, "p1").id
    praxis("switches", "stop", "global", *DRILL)
    assert "A drill" in praxis("runs", "request", "p1", status=1).stderr
    assert [each["id"] for each in praxis.json("queue")] == [praxis.card]
    assert "still holds" in praxis("switches", "allow", "agent", "kidney", *DRILL).stderr
    assert [each["stopped"] for each in praxis.json("switches")] == [True, False]
    assert "A drill" in praxis.json("runs", "show", id)[0]["paused"]
    praxis("switches", "clear", "global", *DRILL)
    assert praxis.json("runs", "show", id)[0]["status"] == "succeeded"


def test_a_switch_needs_a_reason_and_a_real_target(praxis):
    praxis("switches", "stop", "global", status=2)
    praxis("switches", "stop", "global", "--reason", " ", status=1)
    assert "kidney" in praxis("switches", "stop", "agent", "kidny", *DRILL, status=1).stderr
    assert "No practice switch" in praxis("switches", "clear", "practice", *DRILL, status=1).stderr
    assert {"target": "diabetes"} in praxis.json("switches", "targets", "cohort")
    assert praxis.json("switches") == []


def test_a_policy_is_changed_one_part_at_a_time(praxis):
    praxis("agent-policies", "set", "from-outside", status=2)
    assert " off " in praxis("agent-policies", "set", "from-outside", "--off").stdout
    (policy,) = praxis.json("agent-policies", "set", "from-outside", "--effect", "block")
    assert (policy["effect"], policy["enabled"]) == ("block", False)
    assert policy in praxis.json("agent-policies")
