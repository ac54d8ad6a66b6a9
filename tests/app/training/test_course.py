"""Training's clock, its parts, its debrief, and the walls around it."""

import shutil
import socket
from datetime import date

import pytest

from app import ehr, pulling, pushing
from app.cards import deciding, queue
from app.errors import Forbidden, Refused
from app.intake import importing
from app.training import course, debrief, records
from app.training.course import Part
from app.workspace import Workspace
from engine.cards.memory import Reason
from store import training
from sync.errors import Unreachable
from tests.support.paper import pages
from ui import printing


def test_a_day_ends_only_when_someone_ends_it_and_no_socket_opens(trainee, clock, monkeypatch):
    def forbidden(*_, **__):
        pytest.fail("Training reached for the network")

    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, forbidden)
    clock.advance(days=40)
    assert trainee.workspace.now().date() == date(2026, 12, 1)
    trainee.approve("two-blood-thinners")
    trainee.advance(1)
    with Workspace.open(trainee.workspace.folder, clock=clock) as later:
        assert f"{later.now():%F %H:%M}" == "2026-12-02 08:00"
        assert records.folders(later)[0].name == "Frank Delgado"


def test_the_nurse_cannot_approve_and_the_part_is_remembered(training_folder, clock):
    course.enter(training_folder, Part.NURSE, clock=clock).close()
    with course.enter(training_folder, clock=clock) as hers, pytest.raises(Forbidden):
        deciding.reject(hers, "any", None)
    with course.enter(training_folder, Part.PHYSICIAN, clock=clock) as his:
        assert his.user == "Dr. Trainee"


def test_only_someone_who_can_review_a_held_run_is_told_of_it(training_folder, clock):
    for part, held in ((Part.NURSE, 0), (Part.PHYSICIAN, 1)):
        with course.enter(training_folder, part, clock=clock) as workspace:
            assert queue.status(workspace).held == held


def test_it_takes_no_files_and_reaches_no_other_ehr(trainee, tmp_path):
    workspace = trainee.workspace
    for attempt in (
        lambda: ehr.connect(workspace, "https://other.invalid/fhir", test_server=True),
        lambda: ehr.disconnect(workspace),
        lambda: importing.import_paths(workspace, [tmp_path]),
    ):
        with pytest.raises(Refused):
            attempt()
    assert ehr.address(workspace) == records.ADDRESS


def test_a_real_workspace_is_never_reset_or_given_the_clock(office, training_folder):
    shutil.copy(training_folder / training.FILE, office.folder)
    with pytest.raises(Refused, match="something other than training"):
        course.enter(office.folder, afresh=True)
    real = office.sign_in("Dr. Rao")
    assert not real.is_training
    with pytest.raises(Refused, match="not a training workspace"):
        course.advance(real, 1)


def test_an_outage_keeps_approvals_queued_and_says_so(trainee):
    workspace = trainee.workspace
    trainee.approve("pregnancy")
    course.set_outage(workspace, True)
    trainee.advance(1)
    assert {each.state for each in trainee.outbox("pregnancy")} == {"queued"}
    assert pulling.freshness(workspace).verdict == "failed"
    with ehr.client(workspace) as client, pytest.raises(Unreachable):
        client.read("metadata")
    course.set_outage(workspace, False)
    assert {each.state for each in pushing.push(workspace)} == {"confirmed"}


def test_the_debrief_tells_only_of_what_was_started(trainee, qapp):
    card = trainee.card("two-blood-thinners")
    deciding.reject(trainee.workspace, card.id, Reason.SPECIALIST)
    text = " ".join(pages(printing.pdf([debrief.printout(trainee.workspace)])))
    assert "Day 1: Dr. Trainee rejected: specialist manages" in text
    assert "written by a language model" in text and "Confirm with cardiology" in text
    assert "The EHR refuses a write" in text and "sending again is safe" not in text


@pytest.mark.slow
def test_a_reset_waits_for_its_window_and_then_forgets_everything(trainee, clock):
    folder = trainee.workspace.folder
    trainee.approve("sick-day")
    with pytest.raises(Refused, match="still open"):
        course.enter(folder, clock=clock, afresh=True)
    trainee.workspace.close()
    clock.advance(days=3)
    with course.enter(folder, clock=clock, afresh=True) as fresh:
        assert course.standing(fresh).began == date(2026, 12, 4)
        assert not any(each.did for each in debrief.cases(fresh))


@pytest.mark.slow
def test_a_damaged_clock_starts_training_again(training_folder, clock):
    (training_folder / training.FILE).write_text("{")
    with course.enter(training_folder, clock=clock) as fresh:
        assert course.standing(fresh).day == 1
