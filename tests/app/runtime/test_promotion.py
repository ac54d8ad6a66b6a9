import pytest
from msgspec.structs import replace

from app.errors import Refused
from app.runtime import directory, promotion, steering
from engine.agents import builtin
from engine.agents.contracts import Assessment, Claim, Stance, Transient
from engine.agents.manifests import Lifecycle, Role
from engine.agents.roster import in_canary
from engine.agents.switches import Scope
from tests.support.agents import about_potassium, raising, saying


@pytest.fixture
def draft(workspace, tmp_path, monkeypatch):
    """Adds version 2 of the kidney agent, done by a function and put at a stage."""

    def add(agent=builtin.specialist, stage=Lifecycle.DRAFT):
        monkeypatch.setitem(builtin.IMPLEMENTATIONS, "new", (Role.SPECIALIST, agent))
        file = tmp_path / "kidney.toml"
        file.write_text('id = "kidney"\nimplementation = "new"\ncanary_percent = 50')
        return directory.amend(workspace, directory.add_version(workspace, file), stage, "")

    return add


def promote(workspace, review=""):
    agent, gates = promotion.promote(workspace, "kidney@2", review)
    return agent.lifecycle, gates[-1].detail


def run(clinic, times, patient="p1"):
    for _ in range(times):
        clinic.start(patient)
        clinic.work()


def in_the_canary(clinic, agent):
    patient = next(f"c{n}" for n in range(99) if in_canary(agent, f"c{n}"))
    clinic.admit(patient)
    return patient


def contrary(brief):
    said = builtin.specialist(brief)
    return replace(said, positions=tuple(replace(p, stance=Stance.DOUBTS) for p in said.positions))


def test_a_version_passes_every_gate_in_order(clinic, workspace, draft):
    agent = draft()
    assert promote(workspace)[0] is Lifecycle.OFFLINE_EVALUATION
    assert promote(workspace) == (Lifecycle.OFFLINE_EVALUATION, "It has had 0 cases, and needs 1")
    run(clinic, 1)
    assert promote(workspace)[0] is Lifecycle.SHADOW
    run(clinic, promotion.SHADOW_RUNS - 1)
    assert promote(workspace, "Sound")[0] is Lifecycle.SHADOW
    run(clinic, 1)
    assert promote(workspace)[1].startswith("A clinician must")
    assert promote(workspace, "Sound")[0] is promote(workspace)[0] is Lifecycle.CANARY
    run(clinic, promotion.CANARY_RUNS, in_the_canary(clinic, agent))
    assert promote(workspace)[0] is Lifecycle.ACTIVE
    assert directory.find(workspace, "kidney@1").lifecycle is Lifecycle.DISABLED


def inventing(brief):
    said = builtin.specialist(brief)
    return replace(said, claims=(Claim("Invented", ()),)) if said.positions else said


@pytest.mark.slow
@pytest.mark.parametrize(
    "agent, why",
    [
        (lambda brief: Assessment(claims=(Claim("Always", ()),)), "abstain"),
        (lambda brief: brief.packet.relevant_change[0] and builtin.specialist(brief), "abstain"),
        (lambda brief: Assessment(), "no position"),
        (inventing, "ungrounded"),
    ],
)
def test_the_evaluation_suite_stops_a_bad_version(workspace, draft, agent, why):
    draft(agent)
    stage, detail = promote(workspace)
    assert stage is Lifecycle.DRAFT and why in detail


@pytest.mark.parametrize(
    "agent, why",
    [(contrary, "in 0 of 1"), (inventing, "ungrounded"), (raising(OSError()), "failed")],
)
def test_replay_stops_a_bad_version(clinic, workspace, draft, agent, why):
    clinic.work()
    draft(agent, Lifecycle.OFFLINE_EVALUATION)
    stage, detail = promote(workspace)
    assert stage is Lifecycle.OFFLINE_EVALUATION and why in detail


def test_a_trial_obeys_the_kill_switches(clinic, workspace, draft):
    clinic.work()
    draft(stage=Lifecycle.OFFLINE_EVALUATION)
    clinic.switch(Scope.TOOL, "trend")
    assert "was stopped" in promote(workspace)[1]
    clinic.switch(Scope.GLOBAL)
    with pytest.raises(Refused, match="global switch"):
        promote(workspace)


@pytest.mark.parametrize("agent", [saying("Unseen: hold the diuretic"), raising(Transient())])
def test_a_shadow_is_recorded_but_never_shown_and_holds_nothing_up(clinic, workspace, draft, agent):
    draft(agent, Lifecycle.SHADOW)
    run(clinic, promotion.SHADOW_RUNS)
    assert [each.agent for each in clinic.record().heard.shadows] == ["kidney@2"]
    assert "Unseen" not in str(clinic.card()) and "kidney@2" not in str(clinic.card())
    assert (clinic.remarks(), clinic.held()) == (["Also takes lisinopril"], [])
    assert promote(workspace, "Sound")[0] is Lifecycle.SHADOW


def test_a_canary_that_a_person_rejected_goes_no_further(clinic, workspace, draft):
    agent = draft(
        lambda b: Assessment(claims=(about_potassium(b, "Hold the diuretic"),)), Lifecycle.CANARY
    )
    run(clinic, promotion.CANARY_RUNS, in_the_canary(clinic, agent))
    steering.review(workspace, clinic.held()[-1], approve=False)
    assert promote(workspace) == (Lifecycle.CANARY, "A person rejected one of its runs")


def test_reinstating_skips_no_gate_and_deprecation_is_final(workspace, draft):
    draft(stage=Lifecycle.SHADOW)
    directory.retire(workspace, "kidney@2", Lifecycle.SUSPENDED, "Wait")
    assert directory.reinstate(workspace, "kidney@2", "").lifecycle is Lifecycle.SHADOW
    directory.retire(workspace, "kidney@2", Lifecycle.DEPRECATED, "Wrong")
    for act in (directory.reinstate, promotion.promote):
        with pytest.raises(Refused, match="deprecated"):
            act(workspace, "kidney@2", "Please")


@pytest.mark.parametrize(
    "text",
    [
        "not toml",
        'id = "stranger"',
        'id = "grounding"',
        'id = "kidney"\ntools = ["send_message"]',
        'id = "kidney"\nimplementation = "reconciler"',
        'id = "kidney"\ntoken_budget = 1',
        'id = "kidney"\ncontext = { analytes = ["luck"] }',
    ],
)
def test_a_bad_manifest_is_refused(workspace, tmp_path, text):
    (file := tmp_path / "agent.toml").write_text(text)
    with pytest.raises(Refused):
        directory.add_version(workspace, file)
    assert len(directory.manifests(workspace)) == 16


def test_a_manifest_cannot_make_itself_active(workspace, tmp_path):
    (file := tmp_path / "agent.toml").write_text('id = "kidney"\nlifecycle = "active"')
    assert directory.add_version(workspace, file).lifecycle is Lifecycle.DRAFT
