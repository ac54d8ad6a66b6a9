import json
import re

import pytest

from app.workspace import default_folder
from engine.cards.ranking import Worklist
from store.custody import header
from tests.support import fhir
from tests.support.terminal import ESCAPES


def test_the_main_job_with_its_documented_fields(praxis):
    card = praxis.flag(fhir.patient())
    (funnel,) = praxis.json("review", "--as-of", fhir.TODAY)
    assert (funnel["patients"], funnel["today"], funnel["pinned"]) == (1, 1, True)
    (row,) = praxis.json("queue", "--all")
    assert (row["id"], row["patient"], row["tier"]) == (card, "p1", "critical")
    assert 0 < row["score"] <= 100
    (why,) = praxis.json("explain", "p1")
    assert (why["patient"], why["outcome"], why["tier"]) == ("p1", "candidate", "critical")
    assert {rule["status"] for rule in why["rules"]} <= {"fired", "clear", "excluded", "unknown"}
    fired = [rule for rule in why["rules"] if rule["status"] == "fired"]
    assert any("Observation/k" in rule["evidence"] and rule["id"] for rule in fired)
    assert praxis.json("explain", "--all") == [why]
    praxis("decide", card, "approve")
    assert "already been decided" in praxis("decide", card, "approve", status=1).stderr
    assert praxis.json("queue") == []
    assert [each["same"] for each in praxis.json("replay", card)] == [True]
    assert [(each["name"], each["ok"]) for each in praxis.json("verify")] == [
        ("database", True),
        ("audit chain", True),
    ]


def test_replay_exits_1_on_a_difference(praxis, monkeypatch):
    praxis.flag(fhir.patient())
    monkeypatch.setattr("engine.cards.ranking.worklist", lambda findings: Worklist.BACKLOG)
    assert "DIFFERENT" in praxis("replay", "--all", status=1).stdout


def test_an_incomplete_import_exits_3_and_warns_on_standard_error(praxis, tmp_path):
    file = fhir.write(tmp_path / "Patient.ndjson", fhir.patient(), '{"resourceType": "Pat')
    result = praxis("import", file, "--json", status=3)
    (problem,) = json.loads(result.stdout)["problems"]
    assert (problem["file"].endswith(file.name), problem["line"]) == (True, 2)
    assert file.name in result.stderr
    review = praxis("review", "--json")
    assert json.loads(review.stdout)["patients"] == 1
    assert "incomplete" in review.stderr


def test_the_workspace_is_named_before_or_after_the_command(praxis, tmp_path):
    named = tmp_path / "Zoë's folder"
    praxis("--workspace", named, "owner", "Dr. Named")
    assert praxis("owner", "--workspace", named).stdout == "Dr. Named\n"
    praxis("--workspace", named, "ehr", "disconnect")
    assert not (tmp_path / "workspace").exists()
    praxis("owner", PRAXIS_WORKSPACE="")
    assert (default_folder() / header.FILE).exists()


@pytest.mark.parametrize(
    "words",
    [
        "frobnicate",
        "import",
        "explain",
        "replay card --all",
        "review --as-of soon",
        "decide card maybe",
        "ehr connect",
        "outbox --resend a --arrived a",
        "owner Dr.\udce9",
    ],
    ids=ascii,
)
def test_wrong_usage_exits_2(praxis, words):
    assert praxis(*words.split(), status=2).stdout == ""


@pytest.mark.parametrize(
    "words",
    [
        "import absent.json",
        "explain nobody",
        "decide card approve",
        "decide card undo",
        "replay card",
        "review --as-of 0001-01-01",
        "push",
        "ehr connect not-an-address",
        "outbox --resend item",
    ],
)
def test_a_refusal_exits_1_with_one_line(praxis, words):
    result = praxis(*words.split(), "--json", status=1)
    assert result.stdout == ""
    assert re.fullmatch(r"Error: .+\n", result.stderr)


def test_a_workspace_that_cannot_be_opened_says_why(praxis, tmp_path):
    file = fhir.write(tmp_path / "file", "text")
    assert "is a file" in praxis("queue", status=1, PRAXIS_WORKSPACE=str(file)).stderr
    praxis("queue", status=1, PRAXIS_WORKSPACE=str(file / "inside"))
    praxis("queue", "--workspace", file, status=2)
    praxis("queue")
    assert "not this workspace's" in praxis("queue", status=1, PRAXIS_PASSPHRASE="wrong").stderr
    assert "Set PRAXIS_PASSPHRASE" in praxis("queue", status=1, PRAXIS_PASSPHRASE=None).stderr


def test_text_from_a_record_cannot_drive_the_terminal(praxis):
    card = praxis.flag(fhir.patient(family=f"Zoë{ESCAPES}", telecom=[{"value": ESCAPES}]))
    for words in ("queue", "explain p1", "find", "source p1 Patient/p1", f"decide {card} preview"):
        for form in ([], ["--json"]):
            output = praxis(*words.split(), *form).output
            assert "Zoë" in output
            assert not set(output) & {each for each in ESCAPES if not each.isprintable()}
    assert praxis.json("source", "p1", "Patient/p1")[0]["telecom"] == [{"value": ESCAPES}]


def test_output_is_utf8_whatever_the_terminal_and_a_closed_pipe_is_quiet(praxis):
    praxis.env["PYTHONIOENCODING"] = "ascii"
    assert praxis.start("owner", "Dr. Nguyễn").communicate() == ("Dr. Nguyễn\n", "")
    with praxis.start("owner") as unread:
        unread.stdout.close()
        assert unread.stderr.read() == ""


def test_doctor_needs_no_workspace(praxis, tmp_path):
    checks = praxis.json("doctor")
    assert {"encryption", "vector search"} <= {each["name"] for each in checks if each["ok"]}
    assert not (tmp_path / "workspace").exists()
