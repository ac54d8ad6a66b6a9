"""The command line and the Models page."""

import json

import pytest
from click.testing import CliRunner

from app.models import serving
from tests.ui.conftest import person  # noqa: F401
from tests.ui.window.hands import buttons, push
from ui.cli import praxis


def models(*words, status=0):
    result = CliRunner(catch_exceptions=False).invoke(praxis, ["models", *map(str, words)])
    assert result.exit_code == status, result.output
    return result


def test_setting_up_again_only_shows_the_cards(tier1):
    cards = [json.loads(line) for line in models("get", "--json").stdout.splitlines()]
    assert [(card["state"], card["assigned"]) for card in cards] == [
        ("serving", ["embedder"]),
        ("serving", ["reader"]),
    ]
    assert "Sees what a message says" in models("show", cards[1]["name"]).stdout


def test_commands_refuse_in_words(server, quick_keys, monkeypatch):
    monkeypatch.setattr("store.custody.keys.system_vault", lambda: None)
    assert "Praxis can get" in models("get", "nothing", status=1).stderr
    for command in (["show"], ["evaluate"], ["remove"], ["assign", "reader"]):
        assert "model" in models(*command, "nothing", status=1).stderr
    models("assign", "reader", status=2)
    assert "models approve" in models("connect", "ours", server.url, "--model", "big").stdout
    assert "PRAXIS_PASSPHRASE" in models("approve", "ours", "--consent", status=1).stderr
    monkeypatch.setenv("PRAXIS_PASSPHRASE", "any")
    assert "consent" in models("approve", "ours", status=1).stderr
    assert f"may go to {server.url}" in models("approve", "ours", "--consent").stdout
    assert "will not" in models("approve", "ours", "--withdraw").stdout
    assert "FAILED" in models("evaluate", "ours", status=1).stdout
    assert "did not pass" in models("assign", "arbiter", "ours", status=1).stderr
    assert "Refused" in models("list").stdout
    models("remove", "ours")
    assert "ours" not in models("list").stdout


@pytest.fixture
def user(person, workspace):  # noqa: F811
    person.sit_down(workspace)
    return person


def open_page(user):
    user.bench.go("Models")
    user.wait()
    return user.bench.pages["Models"]


@pytest.mark.slow
def test_a_file_is_added_evaluated_used_and_removed_on_the_page(embedder_file, user, qtbot):
    def finish():
        qtbot.waitUntil(lambda: page.bridge.is_idle, timeout=120_000)
        user.wait()

    page = open_page(user)
    assert "Downloads 1.1 GB" in user.reads()
    page.add(embedder_file)
    finish()
    assert "Use for search" not in buttons(user)
    push(user, "Evaluate")
    assert not buttons(user)["Remove…"].isEnabled()
    assert user.shell.bridge.is_idle  # Nothing else waits for it.
    finish()
    assert "Finds the right passage first" in user.reads()
    push(user, "Use for search")
    finish()
    assert serving().embedder
    push(user, "Remove…")
    assert "Search matches words only" in user.reads()
    user.press("Enter")
    assert serving().embedder is None


def test_the_page_approves_no_server_without_agreement(user, server):
    open_page(user)
    push(user, "Server…")
    user.dialog.url.setText(server.url)
    user.dialog.model.setText("big")
    user.press("Enter")
    push(user, "Approve…")
    user.press("Enter")
    assert "without your agreement" in user.reads()
    user.dialog.consent.setChecked(True)
    user.press("Enter")
    assert "Approved for this workspace" in user.reads()
    assert server.requests == []
