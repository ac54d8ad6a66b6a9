import json
import threading

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from app import ehr
from app.cards import preferences, reviewing
from app.care import noting
from app.workspace import Workspace
from store.custody import keys
from tests.support import fhir
from tests.support.fhir import observation, patient, prescription
from tests.support.servers import FaultyServer
from tests.ui.window.hands import outbox, push
from ui.window import screenshots
from ui.window.card.plot import TrendPlot
from ui.window.kit.controls import Pressable


def test_today_opens_on_the_most_pressing_card(morning):
    assert morning.waiting == ["k", "w", "l"]
    assert "9 days after spironolactone was started" in morning.reads()
    assert "6.2 on 30 Nov 2026" in morning.today.findChild(TrendPlot).accessibleName()


def test_two_keys_approve_exactly_what_was_shown(morning):
    morning.press("a")
    shown, writes = morning.reads(), morning.dialog.approval.writes
    lines = [line for write in writes for line in write.text.splitlines()]
    assert all(line.removeprefix("- ") in shown for line in lines)  # A dash is drawn as a bullet.
    morning.press("Enter")
    assert [item.write for item in outbox(morning)] == list(writes)
    assert morning.waiting == ["w", "l"]
    assert morning.today.view.card.patient.id == "w"


def test_keys_pressed_too_fast_never_decide_the_next_patient(morning):
    morning.press("a")
    morning.press("Enter", "Enter", "a", "Enter", pause=False)
    morning.wait()
    assert {item.patient.id for item in outbox(morning)} == {"k"}
    assert morning.dialog is None


def test_nothing_can_be_approved_before_it_is_shown(morning):
    morning.press("a", "Enter", pause=False)
    morning.wait()
    assert morning.dialog and outbox(morning) == []


def test_undo_brings_the_card_back_and_cancels_its_writes(morning):
    morning.press("j", "a", "Enter", "u")
    assert morning.waiting == ["k", "w", "l"]
    assert morning.today.view.card.patient.id == "w"
    assert {item.state for item in outbox(morning)} == {"cancelled"}


def test_an_edit_is_what_gets_written_and_its_wording_can_be_kept(morning):
    morning.press("e")
    rows = morning.dialog.rows
    rows[0].words.setText("ask for her daughter")
    rows[1].keep.setChecked(False)
    morning.dialog.message.setText("Please come in today.")
    morning.dialog.always.setChecked(True)
    morning.press("Enter", "Enter")
    written = "\n".join(item.write.text for item in outbox(morning))
    assert "ask for her daughter" in written and "Please come in today." in written
    assert "Hold spironolactone" not in written
    kept = preferences.current(morning.bench.session.workspace).wording
    assert list(kept.values()) == ["ask for her daughter"]


def test_a_rejection_needs_a_reason(morning):
    morning.press("j", "r", "Enter")
    assert "Choose a reason" in morning.reads()
    morning.press("4", "Enter")
    assert morning.waiting == ["k", "l"]
    assert "specialist manages" in morning.reads()


def test_snooze_works_on_all_but_a_critical_card(morning):
    morning.press("s")
    assert morning.dialog is None
    morning.press("j", "j", "s", "2", "Enter")
    assert morning.waiting == ["k", "w"]
    assert "until 4 Dec 2026" in morning.reads()


def test_a_card_that_went_stale_on_screen_is_refused(morning, practice):
    morning.press("a")
    practice.lines(observation("potassium", 6.9, days=0, of="k"))
    morning.press("Enter")
    assert outbox(morning) == []
    assert "out of date" in morning.reads() and "Potassium 6.9" in morning.reads()


def test_a_citation_opens_its_source_record(morning):
    citations = morning.today.findChildren(Pressable)
    morning.click(next(each for each in citations if "Potassium 4.6" in each.accessibleName()))
    assert "4.6 mmol/L" in morning.dialog.text.toPlainText()
    morning.click(morning.dialog.switch)
    assert json.loads(morning.dialog.text.toPlainText())["valueQuantity"]["value"] == 4.6


def test_search_says_why_someone_was_not_flagged(morning):
    morning.press("/")
    morning.type("zoe")
    morning.press("Enter", "w")
    checks = morning.bench.pages["Patient"].view.checks
    checks.search.setText("critically high potassium")
    morning.wait()
    assert "Clear\nCritically high potassium" in morning.reads()
    assert "Potassium 4.4 mmol/L" in morning.reads()


def test_done_elsewhere_is_noted_as_a_fact(morning):
    morning.press("/")
    morning.type("zoe")
    morning.press("Enter", "n")
    morning.dialog.what.setCurrentText("Colonoscopy")
    morning.dialog.when.setText("next year")
    morning.press("Enter")
    assert "Give a past date" in morning.reads()
    morning.dialog.when.setText("2022-05")
    morning.press("Enter")
    assert "Colonoscopy (May 2022)" in morning.reads()
    assert "Colorectal screening is due" not in morning.reads()
    push(morning, "Withdraw")
    assert noting.listed(morning.bench.session.workspace, "z") == []


def test_approvals_are_sent_once_the_time_to_undo_has_passed(morning, clock):
    with FaultyServer(patient("k", family="Kowalski")) as server:
        ehr.connect(morning.bench.session.workspace, server.url)
        morning.press("a", "Enter")
        for minutes, expected in ((1, "queued"), (2, "confirmed")):
            clock.advance(minutes=minutes)
            morning.bench.keep_up()
            morning.wait()
            assert {item.state for item in outbox(morning)} == {expected}
    morning.press("u")
    assert "already been sent" in morning.reads()


def test_the_outbox_sends_and_exports(morning, tmp_path):
    morning.press("a", "Enter", "Ctrl+6")
    page = morning.bench.pages["Outbox"]
    with FaultyServer(patient("k", family="Kowalski")) as server:
        ehr.connect(morning.bench.session.workspace, server.url)
        page.reload()
        morning.wait()
        morning.click(page.send)
        assert len(server.actions) == len(outbox(morning)) and "In the EHR" in morning.reads()
        assert morning.bench.toast.words.text() == f"{len(server.actions)} items in the EHR"
    morning.press("Ctrl+1", "a", "Enter")
    page.export_to(tmp_path / "approvals.json")
    morning.wait()
    assert "Stop naproxen" in (tmp_path / "approvals.json").read_text()


def test_markup_in_a_record_stays_text(person, practice):
    markup = "<h1>Big</h1><img src=x>"
    practice.bundle(patient(family=markup), fhir.message(markup), observation("potassium", 6.6))
    person.sit_down(practice.workspace)
    person.press("a")
    showing = [each for each in person.shell.findChildren(QLabel) if markup in each.text()]
    assert len(showing) >= 3
    assert {each.textFormat() for each in showing} == {Qt.TextFormat.PlainText}


def test_no_use_case_runs_on_the_windows_thread(morning, monkeypatch):
    threads, connection = set(), Workspace.db.fget

    def watched(workspace):
        threads.add(threading.current_thread())
        return connection(workspace)

    monkeypatch.setattr(Workspace, "db", property(watched))
    morning.press("a", "Enter", "u", "j", "r", "7", "Enter", "w")
    for name in morning.bench.navigation.entries:
        morning.bench.go(name)
        morning.wait()
    assert threads and threading.main_thread() not in threads


def test_a_pinned_date_is_visible_and_can_be_left(person, practice):
    practice.bundle(patient(), observation("potassium", 6.6))
    reviewing.review(practice.workspace, fhir.TODAY.replace(month=6))
    person.sit_down(practice.workspace)
    assert "Pinned to 1 Jun 2026" in person.reads() and person.waiting == []
    push(person, "Return to today")
    assert "Pinned" not in person.reads() and person.waiting == ["p1"]


def test_first_run_sets_up_imports_and_unlocks_again(person, tmp_path, monkeypatch):
    monkeypatch.setattr(keys, "system_vault", lambda: None)
    person.shell.start()
    person.wait()
    person.click(person.shell.findChildren(Pressable)[1])
    for typed in ("Dr. Rao", "correct horse", "correct horse"):
        person.type(typed)
        person.press("Enter")
    assert "Your recovery key" in person.reads()
    person.press(" ", "Enter")
    assert "Import from the EHR" in person.reads()
    person.press("Esc")
    records = fhir.bundle(patient(), prescription("warfarin"), prescription("naproxen"))
    person.bench = person.shell.workbench
    person.bench.import_paths(
        [fhir.write(tmp_path / "panel.ndjson", records, '{"resourceType": "O')]
    )
    person.wait()
    assert "panel.ndjson, line 2" in person.dialog.details.toPlainText()
    person.press("Enter")
    assert person.waiting == ["p1"] and "The data is incomplete" in person.reads()
    person.shell.start()
    person.wait()
    for typed, expected in (("wrong", "not this workspace's"), ("correct horse", "Dr. Rao")):
        person.type(typed)
        person.press("Enter")
        assert expected in person.reads()


def test_the_demo_opens_ranked_and_labeled(person):
    person.shell.open_demo(patients=30)
    person.wait()
    assert "Synthetic practice" in person.reads() and "Potassium 6.2" in person.reads()
    assert "dizzy" in person.reads()


def test_every_screen_can_be_pictured(qapp, tmp_path):
    files = list(screenshots.save_all(tmp_path / "pictures", patients=20, seed=1))
    assert {"welcome", "today", "approve", "outbox", "governance", "checks"} <= {
        file.stem for file in files
    }
    assert len({file.read_bytes() for file in files}) == len(files)


def test_preferences_are_set_in_the_window_and_shape_the_next_card(morning):
    morning.bench.go("Settings")
    page = morning.bench.pages["Settings"]
    page.list.show_items(page.list.items, select="Your preferences")
    morning.wait()
    page.list.current.mine["call"].setChecked(True)
    push(morning, "Save")
    morning.press("Ctrl+1", "a")
    assert morning.dialog.approval.writes[0].title == "Task for the clinician"
