"""Models that come with an installer."""

import os
import shutil

import msgspec
import pytest

from app.errors import Cancelled, Refused
from app.models import adopt_shipped, managing, running, serving
from app.models.overview import State, overview
from models import files, gate, library
from models.roles import Kind, Role

NAME = "all-MiniLM-L6-v2"


@pytest.fixture
def brought(embedder_file, tmp_path, monkeypatch):
    folder = tmp_path / "shipped"
    folder.mkdir()
    digest, size = files.digest_of(embedder_file), embedder_file.stat().st_size
    entry = library.Entry(NAME, Kind.EMBEDDER, digest, "an installer", stamp=(size, 0))
    (folder / library.INDEX).write_bytes(msgspec.json.encode(library.Index({NAME: entry})))
    monkeypatch.setattr(library, "SHIPPED", folder)
    return shutil.copy(embedder_file, folder / entry.file_name)


def cancel(stage, share):
    raise Cancelled


def test_it_is_tested_once_and_then_serves_from_where_it_lies(brought, monkeypatch):
    assert (overview().card(NAME).state, serving().embedder) == (State.UNTESTED, None)
    with pytest.raises(Cancelled):
        adopt_shipped(cancel)
    adopt_shipped()
    assert serving().embedder.embed(["a cough"])
    assert not list(running.library().folder.glob("*.gguf"))

    os.utime(brought, (0, 0))  # As an upgrade does.
    adopt_shipped(cancel)
    assert serving().embedder

    monkeypatch.setattr(gate, "this_computer", lambda: "another")
    with pytest.raises(Cancelled):
        adopt_shipped(cancel)
    managing.assign(Role.EMBEDDER, None)
    adopt_shipped(cancel)
    assert serving().embedder is None


def test_it_cannot_be_removed(brought):
    with pytest.raises(Refused, match="came with Praxis"):
        managing.remove(NAME)
    assert brought.exists()


def test_a_file_that_was_cut_short_does_not_serve(brought):
    os.truncate(brought, 1000)
    adopt_shipped()
    assert (overview().card(NAME).state, serving().embedder) == (State.CHANGED, None)


def test_an_old_processor_is_named_and_never_tried(brought, monkeypatch):
    monkeypatch.setattr("models.processor.is_too_old", lambda: True)
    adopt_shipped(cancel)
    assert "lacks AVX2" in overview().obstacle
    with pytest.raises(Refused, match="too old"):
        managing.set_up()
