import json

import pytest
from msgspec.structs import replace

from app import demo, pushing
from app.cards import deciding, replaying
from app.care import messages, patients, replying, workflows
from app.errors import Refused
from app.runtime import controls, directory, starting, working
from engine.agents.contracts import Conduct
from engine.agents.control import Effect
from engine.agents.manifests import Lifecycle
from engine.agents.runs import Trigger
from engine.agents.switches import Scope
from engine.findings.verdicts import Tier
from models.process import _glance
from tests.support import fhir
from tests.support.clinic import Clinic
from tests.support.writers import Scripted, assessment, citing, serve, stating

THANKS = stating("dizzy", "Thank you for telling us that you feel dizzy.")


@pytest.fixture
def clinic(practice):
    made = Clinic(practice)
    made.admit("p1", 6.2, fhir.message("I feel dizzy"))
    return made


def reply(workspace, patient="p1"):
    return workflows.draft(workspace, "reply", patient)


def send(workspace, drafted, words="Please call us."):
    return replying.approve(workspace, replying.prepare(workspace, drafted, words))


def test_the_worked_trace(tmp_path, monkeypatch):
    """From the dizziness message to a grounded card and a reply."""

    def reason(material):
        if "findings" not in material:
            return THANKS(material)
        salt = citing(material, "salt substitute", "She cooks with a salt substitute")
        return assessment(salt, citing(material, "dizzy", "She is dizzy, and her legs feel weak"))

    with demo.open_demo(tmp_path / "demo", patients=1) as workspace:
        letter = next(
            each.triaged for each in messages.listed(workspace) if each.patient.id == "p1"
        )
        assert "dizziness" in letter.triage.symptoms
        serve(monkeypatch, reasoner=Scripted(reason))
        for id in ("kidney", "medication"):
            directory.amend(
                workspace, directory.add_model_version(workspace, id), Lifecycle.ACTIVE, ""
            )
        starting.start(workspace, "p1")
        working.work(workspace, Trigger.REQUEST)
        card = patients.card(workspace, "p1")
        salt = next(each for each in card.remarks if "salt" in each.text)
        assert card.outcome.tier is Tier.CRITICAL
        assert "scripted@0123456789ab specialist/1" in card.outcome.models
        assert salt.generated and salt.passages[0].sources[0].startswith("DocumentReference/")

        assert "before you next take spironolactone or lisinopril" in reply(workspace).text
        deciding.approve(workspace, deciding.draft(workspace, card.outcome.id))
        drafted = workflows.reword(workspace, reply(workspace))
        assert drafted.text.startswith("Thank you for telling us that you feel dizzy.")
        assert "Please do not take spironolactone or lisinopril until we tell you" in drafted.text
        assert (
            "We have ordered a heart tracing (ECG), a blood test and a urine test" in drafted.text
        )
        sent = send(workspace, drafted, drafted.text)
        (item,) = (each for each in pushing.items(workspace) if each.decision == sent)
        assert json.loads(item.write.content)["payload"] == [{"contentString": drafted.text}]

        serve(monkeypatch)
        assert all(each.same for each in replaying.replay(workspace))


def test_only_an_approval_queues_a_reply_and_it_closes_nothing(clinic, workspace):
    before, drafted = clinic.card().outcome, reply(workspace)
    prepared = replying.prepare(workspace, drafted, "My own words.")
    assert pushing.items(workspace) == []
    id = replying.approve(workspace, prepared)
    assert [each.write.text for each in pushing.items(workspace)] == ["My own words."]
    assert clinic.card().outcome == before
    with pytest.raises(Refused, match="already in the outbox"):
        send(workspace, drafted, "My own words.")
    deciding.take_back(workspace, id)
    assert [each.state for each in pushing.items(workspace)] == ["cancelled"]


def test_a_patient_with_no_card_can_be_answered(practice, workspace, tmp_path):
    practice.bundle(fhir.patient("p2", age=8), fhir.message("Please send the form", of="p2"))
    send(workspace, reply(workspace, "p2"))
    assert [each.state for each in pushing.export(workspace, tmp_path / "out.json")] == ["exported"]


def test_a_reply_is_refused_if_it_is_empty_or_the_chart_has_moved_on(clinic, workspace):
    drafted = reply(workspace)
    with pytest.raises(Refused, match="needs some words"):
        send(workspace, drafted, " \n")
    with pytest.raises(Refused, match="Only a reply"):
        send(workspace, workflows.draft(workspace, "summary", "p1"))
    clinic.learn(fhir.observation("potassium", 6.9, days=0))
    with pytest.raises(Refused, match="has changed"):
        send(workspace, drafted)


def test_a_step_that_was_left_out_or_undone_is_not_passed_on(clinic, workspace):
    card = clinic.card().outcome
    steps = [each for each in card.steps if "lisinopril" not in each.text]
    deciding.approve(workspace, deciding.draft(workspace, card.id, steps))
    text = reply(workspace).text
    assert "do not take spironolactone until" in text and "lisinopril" not in text
    send(workspace, reply(workspace), text)
    deciding.undo(workspace, card.id)
    assert {each.state for each in pushing.items(workspace)} == {"cancelled"}
    assert "do not take" not in reply(workspace).text


@pytest.mark.parametrize(
    "scope, target",
    [
        (Scope.GLOBAL, ""),
        (Scope.PRACTICE, ""),
        (Scope.AGENT, "inbox-drafting"),
        (Scope.AGENT, "grounding"),
        (Scope.TOOL, "draft_message"),
    ],
)
def test_a_kill_switch_leaves_the_template(clinic, workspace, monkeypatch, scope, target):
    serve(monkeypatch, reasoner=(writer := Scripted(THANKS)))
    clinic.switch(scope, target)
    worded = workflows.reword(workspace, reply(workspace))
    assert worded.text == reply(workspace).text and not writer.asked
    assert "A drill" in worded.paper.cautions[-1]


def test_a_switch_set_while_the_model_writes_holds_back_its_words(clinic, workspace, monkeypatch):
    def slowly(material):
        clinic.switch(Scope.GLOBAL)
        return THANKS(material)

    serve(monkeypatch, reasoner=Scripted(slowly))
    assert not workflows.reword(workspace, reply(workspace)).paper.model


def test_inbox_drafting_keeps_to_its_manifest(clinic, workspace, monkeypatch):
    def waiting(material):
        _glance()
        return THANKS(material)

    serve(monkeypatch, reasoner=Scripted(waiting))
    agent = directory.find(workspace, "inbox-drafting")
    assert (
        workflows.reword(workspace, reply(workspace)).paper.prompt_version == agent.prompt_version
    )
    directory.amend(workspace, replace(agent, timeout_seconds=1e-9), Lifecycle.ACTIVE, "")
    assert "ran out of time" in workflows.reword(workspace, reply(workspace)).paper.cautions[-1]
    directory.retire(workspace, agent.id, Lifecycle.SUSPENDED, "A rest")
    assert "is suspended" in workflows.reword(workspace, reply(workspace)).paper.cautions[-1]


def test_a_policy_can_block_a_models_words(clinic, workspace, monkeypatch):
    serve(monkeypatch, reasoner=Scripted(THANKS))
    summary = workflows.draft(workspace, "summary", "p1")
    assert "written by the model scripted@" in workflows.reword(workspace, summary).text
    controls.set_policy(workspace, Conduct.FROM_A_MODEL, effect=Effect.BLOCK)
    assert not workflows.reword(workspace, summary).paper.model
