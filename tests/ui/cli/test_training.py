import json

from click.testing import CliRunner

from ui.cli import praxis


def run(*words, status=0):
    result = CliRunner().invoke(praxis, ["training", *words, "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_scenario_is_played_and_no_other_workspace_is_touched(
    training_folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("PRAXIS_WORKSPACE", str(own := tmp_path / "own"))
    patient = run("show", "critical-result")[0]["patient"]
    card = next(each["id"] for each in run("do", "queue") if each["patient"] == patient)
    assert run("as", "nurse")[0]["part"] == "nurse"
    run("do", "decide", card, "approve", status=1)
    run("as", "physician")
    run("do", "decide", card, "approve")
    assert run("advance")[0]["date"] == "2026-12-02"
    assert "Potassium 4.9 mmol/L" in [each["words"] for each in run("ehr", "Whitfield")]
    assert [each["id"] for each in run("debrief")] == ["critical-result"]
    assert [each["stage"] for each in run("list")][:2] == ["under way", "not started"]
    run("do", "--", "queue", "--workspace", str(own), status=1)
    run("show", "nothing", status=1)
    assert not own.exists()
