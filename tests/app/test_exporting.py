import csv
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app import exporting
from app.errors import Refused


def read(content):
    return list(csv.reader(content.decode("utf-8-sig").splitlines(keepends=True)))


@given(st.text('=+-@＝ \t\r\n",;a1'))
def test_no_text_becomes_a_formula_or_another_cell(text):
    _, (cell, number) = read(exporting.spreadsheet(["a", "b"], [[text, -1.5]]))
    assert not cell.lstrip().startswith(tuple("=+-@＝"))
    assert (cell.removeprefix("'"), number) == (text, "-1.5")


def test_an_export_is_private_and_audited_for_each_patient(workspace, tmp_path):
    saved = exporting.save(workspace, tmp_path / "list.csv", b"x", "a list", ["a", "b", "a"])
    assert saved.read_bytes() == b"x"
    assert os.name == "nt" or saved.stat().st_mode & 0o077 == 0
    query = "SELECT patient FROM audit WHERE action = 'exported a list'"
    assert workspace.db.execute(query).fetchall() == [("a",), ("b",)]


def test_a_full_disk_leaves_the_older_file_and_nothing_else(workspace, tmp_path, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    (folder := tmp_path / "out").mkdir()
    (folder / "list.csv").write_bytes(b"older")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        exporting.save(workspace, folder / "list.csv", b"newer", "a list")
    assert [each.read_bytes() for each in folder.iterdir()] == [b"older"]


@pytest.mark.parametrize("place", ["workspace/list.csv", "nowhere/list.csv", "."])
def test_a_bad_place_is_refused(workspace, tmp_path, place):
    with pytest.raises(Refused):
        exporting.save(workspace, tmp_path / place, b"x", "a list")
