import pytest
from msgspec.structs import replace

from app.cards import replaying
from app.errors import Refused
from app.runtime import directory
from engine.agents.manifests import Lifecycle
from engine.findings import rulebook
from engine.findings.verdicts import Tier
from tests.support import fhir
from tests.support.agents import AGENT, cast, saying


def test_replay_uses_the_frozen_inputs_and_writes_nothing(clinic, workspace, clock):
    clinic.work()
    clock.advance(days=40)
    clinic.learn(fhir.observation("potassium", 4.0, days=0))
    directory.retire(workspace, "kidney", Lifecycle.DEPRECATED, "Old")
    written = workspace.db.conn.total_changes
    assert {(r.kind, r.same) for r in replaying.replay(workspace)} == {
        ("outcome", True),
        ("run", True),
    }
    assert workspace.db.conn.total_changes == written
    with pytest.raises(Refused):
        list(replaying.replay(workspace, "nothing"))


def test_an_agent_that_now_answers_otherwise_is_a_difference(clinic, workspace, monkeypatch):
    clinic.work()
    cast(monkeypatch, kidney=saying("K 6.2"))
    (found,) = replaying.replay(workspace, clinic.card().outcome.id)
    assert (found.same, found.then[1:], found.now[1:]) == (
        False,
        ("Also takes lisinopril",),
        ("K 6.2",),
    )


def test_a_model_is_not_asked_again(clinic, workspace, monkeypatch):
    directory.amend(workspace, replace(AGENT["kidney"], model_tier=2), Lifecycle.ACTIVE, "")
    clinic.work()
    asked = cast(monkeypatch)
    assert all(each.same for each in replaying.replay(workspace))
    assert asked == ["medication", "reconciler"] and clinic.card().remarks[0].generated


def change_rule(monkeypatch, id):
    changed = [
        replace(each, version=each.version + 1, tier=Tier.SOON) if each.id == id else each
        for each in rulebook.all_rules()
    ]
    monkeypatch.setattr(rulebook, "all_rules", lambda: changed)
    monkeypatch.setattr("app.cards.assessing._books", {})


def test_a_changed_rule_is_named_with_both_results(clinic, workspace, monkeypatch):
    clinic.work()
    card = clinic.card().outcome
    change_rule(monkeypatch, card.findings[0].rule)
    for id in (card.id, clinic.runs()[0].id):
        (found,) = replaying.replay(workspace, id)
        assert (found.same, found.detail) == (False, f"Changed since: {card.findings[0].rule}")
        assert card.what_changed in found.then[0] and card.what_changed in str(found.now)


def test_a_run_begun_under_older_rules_is_made_again(clinic, monkeypatch):
    clinic.start()
    change_rule(monkeypatch, clinic.card().outcome.findings[0].rule)
    clinic.work()
    assert clinic.statuses() == ["cancelled", "succeeded"]
