import pytest

from app import pushing
from tests.support import fhir
from tests.support.clinic import Clinic
from tests.support.terminal import Praxis
from tests.support.writers import Scripted, serve, stating


@pytest.fixture
def praxis(tmp_path, practice, monkeypatch):
    monkeypatch.setattr("ui.cli.console.Console.workspace", practice.workspace)
    Clinic(practice).admit("p1", 6.2, fhir.message("I feel dizzy"))
    return Praxis(tmp_path)


def test_a_draft_lists_its_sources(praxis):
    assert "\nSources\n1. " in praxis("draft", "summary", "p1").stdout
    (asked,) = praxis.json("draft", "ask", "p1", "Is he dizzy?")
    assert asked["parts"][0]["lines"][0]["text"] == "“I feel dizzy”"
    assert "Choose one of" in praxis("draft", "referral", "p1", "astrology", status=1).stderr
    assert "Type a question" in praxis("draft", "ask", "p1", status=1).stderr


def test_a_reply_is_drafted_and_then_approved_word_for_word(praxis, workspace, monkeypatch):
    serve(monkeypatch, reasoner=Scripted(stating("dizzy", "We are sorry that you feel dizzy.")))
    assert praxis("draft", "reply", "p1", "--no-model").stdout.startswith("Thank you")
    drafted = praxis("draft", "reply", "p1")
    assert drafted.stdout.startswith("We are sorry") and "written by scripted@" in drafted.stderr
    assert "Phone them" not in drafted.stdout and not pushing.items(workspace)
    (approved,) = praxis.json("reply", "p1", drafted.stdout)
    assert approved["writes"][0]["payload"] == [{"contentString": drafted.stdout.strip()}]


def test_a_model_version_is_added_as_a_draft(praxis, monkeypatch):
    assert "No model serves" in praxis("agents", "add-model", "kidney", status=1).stderr
    serve(monkeypatch, reasoner=Scripted("{"))
    (added,) = praxis.json("agents", "add-model", "kidney")
    assert (added["ref"], added["lifecycle"], added["model_tier"]) == ("kidney@2", "draft", 2)
