import io
import json

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication, QFileDialog

from app import ehr
from app.cards import sharing
from app.loops import following
from tests.support import fhir
from tests.support.servers import FaultyServer, answer, hang_up, outcome
from tests.support.workstations import Workstation, workstation
from tests.ui.window.hands import buttons, outbox, push
from ui.window.kit.controls import Choice
from ui.window.pages.outbox.page import OutboxPage


@pytest.fixture
def server():
    with FaultyServer(fhir.patient("k", family="Kowalski")) as running:
        yield running


@pytest.fixture
def approve(person, kowalski, server):
    """Approves the first card with this kind of EHR, and returns what the dialog said."""

    def act(profile):
        ehr.connect(kowalski, server.url, profile=profile)
        person.sit_down(kowalski)
        person.press("a")
        said = person.reads()
        person.press("Enter", "Ctrl+6")
        return said

    return act


def test_a_note_that_is_ready_only_after_a_lock_stays_off_the_clipboard(person, approve):
    approve("read-only")
    person.press("c", pause=False)
    person.shell.lock()
    person.wait()
    assert QApplication.clipboard().text() == ""


def test_a_lock_takes_a_copied_note_off_the_clipboard(person, approve):
    approve("read-only")
    person.press("c")
    assert "spironolactone" in QApplication.clipboard().text()
    person.shell.lock()
    assert QApplication.clipboard().text() == ""


def test_a_read_only_ehr_gets_the_clipboard_or_a_pdf_and_a_persons_word(person, approve, tmp_path):
    assert "Nothing will be sent" in approve("read-only")
    (item,) = outbox(person)
    person.press("c")
    assert QApplication.clipboard().text() == item.write.text
    push(person, "Save PDF…")
    chooser = person.shell.findChild(QFileDialog)
    chooser.selectFile(str(file := tmp_path / "note.pdf"))
    chooser.accept()
    person.wait()
    words = " ".join(PdfReader(io.BytesIO(file.read_bytes())).pages[0].extract_text().split())
    assert "Kowalski" in words and "Hold spironolactone" in words
    push(person, "I filed this")
    assert "Filed by Dr. Test" in person.reads() and "I filed this" not in buttons(person)


def test_a_failure_is_shown_with_its_cause_and_its_owner(person, approve, server):
    approve("generic")
    assert "I filed this" not in buttons(person)
    server.post_faults = [hang_up, answer(403, outcome("No tasks"))]
    person.press("s")
    said = person.reads()
    assert "2 approved items may not be in the EHR" in said and "No tasks" in said
    owners = [e for e in person.shell.findChildren(Choice) if e.accessibleName() == "Owner"]
    assert [each.currentText() for each in owners if each.isVisible()] == ["Dr. Test"]
    push(person, "It is not there: queue it again")
    push(person, "Queue it again")
    person.press("s")
    assert {item.state for item in outbox(person)} == {"confirmed"}
    assert len(server.actions) == len(set(server.actions)) == len(outbox(person))


def test_an_overtaken_approval_leads_back_to_the_patient(person, approve, server):
    approve("generic")
    server.resources.append(fhir.observation("potassium", 7.1, days=0, of="k"))
    person.press("s")
    assert "came back for review" in person.reads() and "The chart changed" in person.reads()
    push(person, "Review again")
    assert "7.1" in person.reads()


def test_the_window_says_where_two_workstations_cannot_be_kept_apart(person, approve):
    approve("epic")
    push(person, "Routes…")
    assert "Approve on one workstation only" in person.reads()
    assert not person.dialog.share.isEnabled()


def test_sharing_is_switched_on_beside_the_routes(person, approve, kowalski):
    approve("generic")
    push(person, "Routes…")
    push(person, "Also share rejections, snoozes, handoffs and work on loops")
    assert sharing.is_on(kowalski)


def test_another_workstations_plan_is_shown_with_its_progress(person, workspace, tmp_path, clock):
    record = [fhir.patient(), fhir.observation("potassium", 6.6)]
    with workstation(tmp_path / "other", "Dr. Osei", clock) as other:
        other.bundle(*record)
        sent = [json.loads(each.content) | {"id": each.id} for each in other.approve().writes]
    done = (each | {"status": "completed"} if "for" in each else each for each in sent)
    Workstation(workspace, tmp_path / "files").bundle(*record, *done)
    following.follow(workspace)
    person.sit_down(workspace)
    person.press("Ctrl+6")
    person.bench.findChild(OutboxPage).view.setCurrentIndex(1)
    assert "Completed in the EHR" in person.reads()
