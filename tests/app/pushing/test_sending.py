import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from app import demo, ehr, pulling, pushing
from app.cards import deciding, queue, reviewing
from app.care import replying, workflows
from app.errors import Refused
from app.intake import importing
from app.runtime import cases, controls
from app.workspace import Workspace
from engine.agents.switches import Scope
from engine.cards.ranking import Worklist
from engine.cards.writes import Delivery
from engine.findings.steps import assess
from tests.support import fhir
from tests.support.servers import FaultyServer, answer, hang_up, outcome, save_and_hang_up

PEOPLE = [fhir.patient("p1"), fhir.patient("p2")]


def load(workspace, *resources):
    name = f"{resources[-1]['id']}.json"
    file = fhir.write(workspace.folder.parent / name, fhir.bundle(*resources))
    assert importing.import_paths(workspace, [file]).complete


def approve(workspace, patient="p1"):
    """Approves a task and a note, and returns the card."""
    reviewing.refresh(workspace)
    rows = queue.rows(workspace, Worklist.TODAY)
    card = next(row.card.id for row in rows if row.patient.id == patient)
    deciding.approve(workspace, deciding.draft(workspace, card, [assess("Call today")]))
    return card


def approve_a_reply(workspace, server):
    server.resources.append(person := fhir.patient("p3"))
    load(workspace, person, fhir.message("Can I have my results?", of="p3"))
    reviewing.refresh(workspace)
    drafted = workflows.draft(workspace, "reply", "p3")
    replying.approve(workspace, replying.prepare(workspace, drafted, "All is well."))


def states(items):
    return [str(item.state) for item in items]


@pytest.fixture
def server(workspace):
    """Connected to a workspace in which both its patients have a critical potassium."""
    for person in PEOPLE:
        load(workspace, person, fhir.observation("potassium", 6.6, days=2, of=person["id"]))
    with FaultyServer(*PEOPLE) as running:
        ehr.connect(workspace, running.url)
        yield running


def test_a_second_push_sends_nothing(workspace, server):
    approve(workspace)
    sent = pushing.push(workspace)
    assert states(sent) == ["confirmed"] * 2
    assert pushing.push(workspace) == []
    assert server.actions == [item.write.id for item in reversed(sent)]


def test_a_push_that_overlaps_another_waits_and_raises_no_doubt(workspace, server):
    approve(workspace)
    in_flight, release = threading.Event(), threading.Event()
    server.post_faults = [lambda request: (in_flight.set(), release.wait(9), request.accept())]
    with ThreadPoolExecutor() as pool:
        first = pool.submit(pushing.push, workspace)
        assert in_flight.wait(9)
        second = pool.submit(pushing.push, workspace)
        with pytest.raises(TimeoutError):
            second.result(0.2)
        with Workspace(workspace.folder, workspace._key, False, workspace.now) as other:
            assert states(pushing.items(other)) == ["queued", "sending"]
            with pytest.raises(Refused, match="already been sent"):
                deciding.undo(other)
        release.set()
    assert (states(first.result()), second.result()) == (["confirmed"] * 2, [])
    assert len(server.actions) == 2


def test_everything_waits_while_the_server_is_down(workspace, server):
    approve(workspace, "p1"), approve(workspace, "p2")
    server.stop()
    waiting = pushing.push(workspace)
    assert states(waiting) == ["queued"] * 4
    assert all("could not be reached" in item.detail for item in waiting)


def test_a_busy_server_is_left_alone_until_the_next_push(workspace, server):
    approve(workspace, "p1"), approve(workspace, "p2")
    server.post_faults = [answer(429)]
    assert {item.detail for item in pushing.push(workspace)} == {"The EHR is busy"}
    assert server.posts == 1
    assert states(pushing.push(workspace)) == ["confirmed"] * 4
    assert len(server.actions) == 4


@pytest.mark.parametrize(
    ("fault", "state"),
    [
        (answer(403, outcome("No scope")), "rejected"),
        (answer(500), "unknown"),
        (answer(200, b"<html>"), "unknown"),
        (hang_up, "unknown"),
    ],
)
def test_a_failure_goes_again_only_when_a_person_says(workspace, server, fault, state):
    approve(workspace)
    server.post_faults = [fault]
    _, note = pushing.push(workspace)
    pushing.push(workspace)
    assert pushing.items(workspace)[1] == note
    assert (note.state, server.posts) == (state, 2)
    pushing.settle(workspace, note.write.id, arrived=False)
    assert states(pushing.push(workspace)) == ["confirmed"]
    assert len(server.actions) == len(set(server.actions)) == 2


def test_a_write_whose_answer_was_lost_is_found(workspace, server):
    approve(workspace)
    server.post_faults = [save_and_hang_up]
    assert states(pushing.push(workspace)) == ["confirmed", "unknown"]
    (found,) = pushing.push(workspace)
    assert (found.state, found.detail, server.posts) == ("confirmed", "DocumentReference/s2", 2)


def test_a_write_that_is_answered_with_nothing_is_looked_for_at_once(workspace, server):
    approve(workspace)
    server.post_faults = [lambda request: (save_and_hang_up(request), request.reply(200, b""))]
    assert (states(pushing.push(workspace)), server.posts) == (["confirmed"] * 2, 2)


def test_a_match_with_something_else_confirms_nothing(workspace, server):
    """As from a server that ignores `identifier` in a conditional create."""
    approve_a_reply(workspace, server)
    matched = {"response": {"status": "200 OK", "location": "Communication/other"}}
    server.post_faults = [answer(200, {"resourceType": "Bundle", "entry": [matched]})]
    assert states(pushing.push(workspace)) == ["unknown"]


@pytest.mark.parametrize("saved", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_a_crash_while_sending_is_in_doubt_from_the_next_start(workspace, server, saved):
    approve(workspace)
    program = (
        "import sys, pathlib; from app import pushing, workspace as w; "
        "folder, key = pathlib.Path(sys.argv[1]), bytes.fromhex(sys.argv[2]); "
        "pushing.push(w.Workspace(folder, key, False, w.system_clock))"
    )

    def crash(request):
        if saved:
            server.save(request.bundle)
        child.kill()
        child.wait()

    server.post_faults = [crash]
    child = subprocess.Popen(
        [sys.executable, "-c", program, workspace.folder, workspace._key.hex()]
    )
    assert child.wait(60) != 0
    with Workspace(workspace.folder, workspace._key, False, workspace.now) as restarted:
        assert states(pushing.items(restarted)) == ["queued", "unknown"]
        assert states(pushing.push(restarted)) == ["confirmed", "confirmed" if saved else "unknown"]
    assert server.posts == 2


def test_a_doubt_that_cannot_be_looked_up_holds_nothing_else_back(workspace, server):
    approve(workspace, "p1")
    server.post_faults, server.get_faults = [hang_up], {"DocumentReference": answer(403)}
    pushing.push(workspace)
    approve(workspace, "p2")
    assert states(pushing.push(workspace)) == ["unknown", "confirmed", "confirmed"]


@pytest.mark.parametrize("fault", [answer(403), answer(500), answer(200, b"<html>")])
def test_a_patient_who_cannot_be_looked_up_holds_nobody_else_back(workspace, server, fault):
    approve(workspace, "p1"), approve(workspace, "p2")
    server.get_faults["Patient/p1"] = fault
    assert states(pushing.push(workspace)) == ["queued", "queued", "confirmed", "confirmed"]


def test_an_approval_waits_while_its_chart_cannot_be_read_again(workspace, server):
    pulling.pull(workspace)
    approve(workspace)
    server.get_faults["Observation"] = answer(403)
    waiting = pushing.push(workspace)
    assert (states(waiting), server.posts) == (["queued"] * 2, 0)
    assert "could not be read again" in waiting[0].detail


def test_a_reply_returns_if_something_new_was_found_meanwhile(workspace, server):
    approve_a_reply(workspace, server)
    server.resources.append(fhir.observation("potassium", 6.8, of="p3"))
    assert (states(pushing.push(workspace)), server.posts) == (["returned"], 0)


def test_kill_switches_cost_one_assessment_an_approval(workspace, server, monkeypatch):
    controls.set_switch(workspace, Scope.TOOL, "send_message", True, "A drill")
    approve(workspace)
    asked, cohorts = [], cases.cohorts
    monkeypatch.setattr(cases, "cohorts", lambda chart: asked.append(chart) or cohorts(chart))
    assert (states(pushing.push(workspace)), len(asked)) == (["confirmed"] * 2, 1)


def test_undo_works_until_sent(workspace, server, clock):
    approve(workspace)
    assert pushing.push(workspace, older_than=timedelta(seconds=30)) == []
    deciding.undo(workspace)
    assert (pushing.push(workspace), server.posts) == ([], 0)
    approve(workspace)
    clock.advance(seconds=30)
    assert states(pushing.push(workspace, older_than=timedelta(seconds=30))) == ["confirmed"] * 2
    with pytest.raises(Refused, match="already been sent"):
        deciding.undo(workspace)


@pytest.mark.parametrize("pinned", [None, fhir.TODAY - timedelta(2)])
@pytest.mark.parametrize(
    ("news", "state"),
    [
        ([PEOPLE[0], fhir.observation("potassium", 4.4)], "returned"),
        ([PEOPLE[0], fhir.observation("potassium", 7.2)], "returned"),
        ([fhir.patient(deceasedDateTime=fhir.ago(1))], "returned"),
        ([PEOPLE[0], fhir.immunization("cvx:140", days=1)], "confirmed"),
    ],
    ids=["better", "worse", "died", "unrelated"],
)
def test_only_related_news_overtakes_an_approval(workspace, server, pinned, news, state):
    reviewing.review(workspace, pinned)
    approve(workspace)
    load(workspace, *news)
    assert states(pushing.push(workspace)) == [state] * 2
    assert server.posts == (2 if state == "confirmed" else 0)


def test_a_doubt_about_a_withdrawn_approval_can_be_closed(workspace, server):
    approve(workspace)
    server.post_faults = [hang_up, answer(429)]
    _, note = pushing.push(workspace)
    load(workspace, PEOPLE[0], fhir.observation("potassium", 4.4))
    assert states(pushing.push(workspace)) == ["returned", "unknown"]
    pushing.settle(workspace, note.write.id, arrived=False)
    assert (pushing.push(workspace), server.actions) == ([], [])


def test_only_what_needs_a_person_can_be_settled(workspace, server):
    approve(workspace)
    for id in ("no such item", pushing.push(workspace)[0].write.id):
        with pytest.raises(Refused):
            pushing.settle(workspace, id, arrived=False)


def test_doubts_are_settled_before_another_ehr_is_connected(workspace, server):
    approve(workspace)
    server.post_faults = [hang_up]
    _, note = pushing.push(workspace)
    ehr.connect(workspace, server.url)
    ehr.disconnect(workspace)
    with FaultyServer(*PEOPLE) as other:
        with pytest.raises(Refused, match=server.url):
            ehr.connect(workspace, other.url)
        pushing.settle(workspace, note.write.id, arrived=True)
        ehr.connect(workspace, other.url)
        assert (pushing.push(workspace), other.posts) == ([], 0)


def test_synthetic_patients_reach_only_a_test_server_even_from_a_real_workspace(
    workspace, tmp_path, clock, monkeypatch
):
    monkeypatch.setattr(demo, "system_clock", clock)
    demo.export(tmp_path / "demo", patients=1)
    importing.import_paths(workspace, [tmp_path / "demo"])
    approve(workspace)
    with FaultyServer(json.loads((tmp_path / "demo/Patient.ndjson").read_bytes())) as server:
        ehr.connect(workspace, server.url)
        refused = pushing.push(workspace)
        assert states(refused) == ["rejected"] * 2
        assert set(server.requests) == {("GET", "/fhir/metadata")}
        ehr.connect(workspace, server.url, test_server=True)
        pushing.settle(workspace, refused[0].write.id, arrived=False)
        assert states(pushing.push(workspace)) == ["confirmed"]


def test_an_export_is_private_and_final(workspace, server, tmp_path):
    approve(workspace)
    file = tmp_path / "approvals.json"
    assert states(pushing.export(workspace, file)) == ["exported"] * 2
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    assert pushing.push(workspace) == []
    with pytest.raises(Refused, match="already been sent"):
        deciding.undo(workspace)
    approve(workspace, "p2")
    with pytest.raises(Refused, match="exists"):
        pushing.export(workspace, file)


def test_a_failed_export_loses_nothing(workspace, server, tmp_path):
    approve(workspace)
    with pytest.raises(Refused, match="no folder"):
        pushing.export(workspace, tmp_path / "absent/approvals.json")
    assert {item.state for item in pushing.items(workspace)} == {Delivery.QUEUED}


def test_an_overtaken_approval_is_not_exported(workspace, server, tmp_path):
    approve(workspace)
    load(workspace, PEOPLE[0], fhir.observation("potassium", 4.4))
    assert states(pushing.export(workspace, tmp_path / "out.json")) == ["returned"] * 2
    assert not (tmp_path / "out.json").exists()
