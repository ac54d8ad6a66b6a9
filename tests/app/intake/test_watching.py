"""The watched folder: each file once, when it is whole, and left as it was."""

import shutil

import pytest

from app.cards import queue
from app.errors import Refused
from app.intake import watching
from app.tables import mapping
from engine.facts import Result
from tests.support.oru import message, obr, obx


class Folder:
    def __init__(self, workspace, path):
        self.path, self.seconds = path, 0
        path.mkdir()
        watching.watch(workspace, path)
        self.watcher = watching.Watcher(workspace, timer=lambda: self.seconds)

    def look(self, after=10):
        self.seconds += after
        found = self.watcher.look()
        return self.watcher.take(found) if found.is_news else None

    def save(self, name, text):
        (self.path / name).write_text(text, newline="")

    def settle(self):
        assert self.look() is None
        return self.look()


@pytest.fixture
def folder(workspace, tmp_path):
    return Folder(workspace, tmp_path / "from the lab")


def test_a_file_is_taken_once_it_stops_growing_and_is_left_as_it_was(practice, folder):
    whole = message(obx(6.8))
    folder.save("b.hl7.part", message(obr("B"), obx(4)))
    for length in (60, len(whole) - 18, len(whole)):
        folder.save("a.hl7", whole[:length])
        assert folder.look() is None
    assert folder.look(after=1) is None
    before = (folder.path / "a.hl7").stat()
    assert folder.look().complete
    assert [each.value for each in practice.held(Result)] == [6.8]
    assert queue.status(practice.workspace).funnel.today == 1
    after = (folder.path / "a.hl7").stat()
    assert (before.st_mtime_ns, before.st_size) == (after.st_mtime_ns, after.st_size)


def test_nothing_is_taken_twice_but_new_contents_are_taken(workspace, folder):
    folder.save("a.hl7", message(obx(4)))
    assert folder.settle().files == 1
    folder.watcher = watching.Watcher(workspace, timer=lambda: folder.seconds)
    (folder.path / "a.hl7").touch()
    shutil.copy(folder.path / "a.hl7", folder.path / "copy.hl7")
    assert folder.settle() is None and not folder.watcher.look().unsettled
    assert [each.taken.remark[:17] for each in watching.arrivals(workspace)] == [
        "",
        "The same as a.hl7",
    ]
    folder.save("a.hl7", message(obr("A2", days=2), obx(5.5)))
    assert folder.settle().added == 2


def test_problems_are_reported_until_the_file_is_mended(workspace, folder):
    folder.save("a.hl7", message(obx(6.8)).partition(".8")[0])
    folder.save("readme.md", "Results arrive here")
    folder.settle()
    cut, readme = watching.arrivals(workspace)
    assert "cut off" in cut.problems[0].message and "Skipped" in readme.taken.remark
    folder.save("a.hl7", message(obx(6.8)))
    folder.settle()
    assert queue.status(workspace).problems == []


def test_a_folder_that_goes_missing_is_a_problem_until_it_returns(workspace, folder):
    folder.path.rmdir()
    folder.look()
    assert "cannot be opened" in queue.status(workspace).problems[0].message
    folder.path.mkdir()
    folder.look()
    assert queue.status(workspace).problems == []


def test_only_a_folder_of_its_own_can_be_watched(workspace, tmp_path):
    for path in (tmp_path, tmp_path / "absent"):
        with pytest.raises(Refused):
            watching.watch(workspace, path)


def test_a_list_is_taken_again_each_time_it_is_saved_over(practice, folder):
    for value in (6.8, 4.8):
        folder.save("labs.csv", f"MRN,Test,Result,Date\n101,Potassium,{value},2026-11-30\n")
        folder.save("~$labs.xlsx", "Excel has it open")
        assert folder.settle().complete
        assert [each.value for each in practice.held(Result)] == [value]
        assert queue.status(practice.workspace).funnel.today == (value > 6)


def test_a_list_with_a_question_waits_as_a_problem_until_it_is_answered(practice, folder):
    folder.save("labs.csv", "MRN,Test,Result,Date\n101,Potassium,6.8,03/04/2026\n")
    folder.settle()
    workspace, paths = practice.workspace, [folder.path / "labs.csv"]
    assert "--dates" in watching.arrivals(workspace)[0].problems[0].message
    answered = [each.answered(dates="day-first") for each in mapping.find(workspace, paths)]
    mapping.import_as(workspace, paths, answered)
    assert not watching.arrivals(workspace)[0].problems
    folder.save("more.csv", "MRN,Test,Result,Date\n101,Potassium,4.1,05/06/2026\n")
    folder.settle()
    assert [each.when.iso for each in practice.held(Result)] == ["2026-04-03", "2026-06-05"]
