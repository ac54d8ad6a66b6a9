import threading

import pytest
from PySide6.QtWidgets import QApplication

from app.errors import Refused
from app.runtime import controls, credentials, directory, promotion
from app.workspace import Workspace
from engine.agents.contracts import Conduct, Transient
from engine.agents.control import Effect
from engine.agents.manifests import Lifecycle
from tests.ui.window.hands import buttons, open_line, pick, push

ADVICE = "Stop spironolactone"


def visit(person, view, row=None):
    person.press("Ctrl+g")
    page = person.bench.pages["Governance"]
    page.open(view)
    person.wait()
    page.views[view].list.show_items(page.views[view].list.items, row)
    person.wait()
    return page.views[view]


@pytest.fixture
def seated(person, kowalski):
    person.sit_down(kowalski)
    return person


@pytest.fixture
def held(person, kowalski, specialists_suggest):
    specialists_suggest("task", ADVICE)
    person.sit_down(kowalski)
    assert ADVICE not in person.reads()
    assert person.bench.navigation.entries["Governance"].count == 1
    push(person, "Review")
    return person


@pytest.mark.parametrize("verb", ["Approve", "Reject"])
def test_held_reasoning_is_seen_before_it_is_ruled_on(held, verb):
    assert "It advises changing a drug" in held.reads()
    push(held, f"{verb}…")
    assert ADVICE in held.reads()
    held.press("Enter", "Ctrl+1")
    assert (ADVICE in held.reads()) == (verb == "Approve")
    assert held.bench.navigation.entries["Governance"].count == 0


def test_blocked_reasoning_offers_no_approval(person, kowalski, specialists_suggest):
    controls.set_policy(kowalski, Conduct.ADVISES_ON_DRUGS, effect=Effect.BLOCK)
    specialists_suggest("task", ADVICE)
    person.sit_down(kowalski)
    push(person, "Review")
    assert "Reject…" in buttons(person) and "Approve…" not in buttons(person)


def test_a_run_shows_what_was_given_and_called_and_what_a_person_decided(seated):
    seated.press("a", "Enter")
    visit(seated, "Runs")
    open_line(seated, "Kidney")
    open_line(seated, " items")
    screen = seated.reads()
    assert "Potassium 6.2 mmol/L" in screen and "findings (1 time)" in screen
    assert "Approved by Dr. Test" in screen


def test_a_waiting_run_is_paused_resumed_canceled_and_run_again(person, kowalski, specialists_do):
    def failing(said):
        raise Transient

    specialists_do(failing)
    person.sit_down(kowalski)
    runs = visit(person, "Runs").list
    for text, state in (
        ("Pause", "paused"),
        ("Resume", "running"),
        ("Cancel the run", "cancelled"),
    ):
        push(person, text)
        assert runs.current.state == state
    specialists_do(lambda said: said)
    push(person, "Run again")
    assert [each.state for each in runs.items] == ["succeeded", "cancelled"]
    assert runs.current.state == "succeeded" and "Another run" in person.reads()


def test_replay_shows_both_results_when_they_differ(seated, specialists_suggest):
    visit(seated, "Runs")
    push(seated, "Replay")
    assert "The same result" in seated.reads()
    seated.press("Enter")
    specialists_suggest("task", ADVICE)
    push(seated, "Replay")
    then, now = seated.reads().split("NOW")
    assert "A different result" in then and ADVICE not in then and ADVICE in now


@pytest.mark.slow
def test_a_version_goes_from_a_file_through_the_gates(seated, kowalski, tmp_path, monkeypatch):
    monkeypatch.setattr(promotion, "SHADOW_RUNS", 1)
    view, file = visit(seated, "Agents"), tmp_path / "kidney.toml"
    file.write_text('id = "kidney"\ntimeout_seconds = 33')
    view.add_version(file)
    seated.wait()
    assert "33 seconds" in seated.reads()
    directory.amend(kowalski, view.list.current, Lifecycle.OFFLINE_EVALUATION, "Evaluated")
    visit(seated, "Agents", "kidney@2")
    for _ in range(2):
        push(seated, "Promote…")
        seated.press("Enter")
    assert view.list.current.lifecycle is Lifecycle.SHADOW and "was not promoted" in seated.reads()
    visit(seated, "Runs")
    push(seated, "Run again")
    visit(seated, "Agents", "kidney@2")
    push(seated, "Promote…")
    seated.press("Enter")
    assert "needs a clinician's review" in seated.reads()
    seated.type("Sound")
    seated.press("Enter")
    assert view.list.current.lifecycle is Lifecycle.CANARY and "passed: Sound" in seated.reads()


def test_an_agent_is_taken_out_of_service_with_a_reason(seated):
    agents = visit(seated, "Agents", "kidney@1").list
    for verb, stage in (
        ("Suspend", "suspended"),
        ("Reinstate", "active"),
        ("Disable", "disabled"),
        ("Deprecate", "deprecated"),
    ):
        push(seated, f"{verb}…")
        seated.type("Too noisy")
        seated.press("Enter")
        assert agents.current.lifecycle == stage
    assert "Reinstate…" not in buttons(seated)


def test_every_shipped_manifest_can_be_read(seated):
    agents = visit(seated, "Agents").list
    for agent in agents.items:
        assert agent.responsibility in seated.reads() and "_" not in seated.reads()
        seated.press("j")


def test_a_credential_is_shown_once_and_can_be_revoked(seated, kowalski):
    visit(seated, "Agents")
    push(seated, "Register…")
    seated.dialog.id.setText("scribe")
    seated.press("Enter")
    seated.press("Enter")
    token = QApplication.clipboard().text()
    assert credentials.check(kowalski, token).agent == "scribe"
    seated.press("Enter")
    visit(seated, "Agents", "scribe@1")
    assert token not in seated.reads()
    push(seated, "Revoke…")
    seated.press("Enter")
    with pytest.raises(Refused):
        credentials.check(kowalski, token)


def test_a_kill_switch_needs_a_reason_shows_everywhere_and_is_cleared(seated, kowalski):
    visit(seated, "Kill switches")
    push(seated, "Set a switch…")
    pick(seated.dialog.scope, "One agent")
    pick(seated.dialog.target, "Kidney")
    seated.press("Enter")
    assert "needs a reason" in seated.reads()
    seated.type("Wrong units")
    seated.press("Enter", "Ctrl+1")
    (switch,) = controls.switches(kowalski)
    assert (switch.target, switch.stopped, switch.role) == ("kidney", True, "clinician")
    assert "Wrong units" in seated.reads()
    push(seated, "Open the kill switches")
    push(seated, "Clear the switch…")
    seated.type("Fixed")
    seated.press("Enter")
    assert controls.switches(kowalski) == [] and "No switch is set" in seated.reads()


def test_a_policy_is_changed_and_turned_off(seated, kowalski):
    visit(seated, "Policies")
    push(seated, "Block")
    assert controls.policies(kowalski)[0].effect is Effect.REQUIRE_HUMAN_REVIEW
    push(seated, "Save")
    push(seated, "Turn off")
    policy = controls.policies(kowalski)[0]
    assert (policy.effect, policy.enabled) == (Effect.BLOCK, False)


def test_governing_never_runs_on_the_windows_thread(held, kowalski, monkeypatch):
    threads, connection = set(), Workspace.db.fget

    def watched(workspace):
        threads.add(threading.current_thread())
        return connection(workspace)

    monkeypatch.setattr(Workspace, "db", property(watched))
    for text in ("Replay", "Approve…"):
        push(held, text)
        held.press("Enter")
    held.press("w", "w", "w")
    push(held, "Turn off")
    assert threads and threading.main_thread() not in threads
