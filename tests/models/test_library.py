import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from app import doctor
from app.errors import Cancelled, Refused
from app.models import managing, running, serving
from app.models.overview import State, overview
from engine.inference import Models
from models import catalog, gate
from models.library import Library
from models.roles import Role
from models.server import Server


def models_check():
    return next(check for check in doctor.examine() if check.name == "models")


def test_with_no_models_nothing_serves_and_nothing_is_written(tmp_path):
    assert serving() == Models()
    assert {card.state for card in overview().cards} == {State.AVAILABLE}
    assert list(tmp_path.iterdir()) == []


def test_a_model_serves_only_while_its_file_and_its_pass_hold(embedder_file, monkeypatch):
    managing.add(embedder_file, "mine")
    with pytest.raises(Refused, match="not been evaluated"):
        managing.assign(Role.EMBEDDER, "mine")
    assert managing.evaluate("mine").passed
    with pytest.raises(Refused, match="wrong kind"):
        managing.assign(Role.READER, "mine")
    managing.assign(Role.EMBEDDER, "mine")
    assert serving().embedder is serving().embedder is not None
    assert serving().embedder.child.pid is None

    with monkeypatch.context() as moved:
        moved.setattr(gate, "this_computer", lambda: "another")
        assert serving() == Models()

    [file] = running.library().folder.glob("*.gguf")
    os.utime(file, (0, 0))
    assert serving().embedder
    with file.open("r+b") as opened:
        opened.seek(-4, os.SEEK_END)
        opened.write(b"evil")
    assert serving() == Models()
    assert overview().card("mine").state is State.CHANGED
    assert not models_check().ok

    managing.remove("mine")
    assert not file.exists()
    assert models_check().ok


def test_what_is_not_a_model_is_refused_and_leaves_nothing(embedder_file, tmp_path):
    (tmp_path / "notes.gguf").write_bytes(b"GGUF" + b"\xff" * 99)
    (tmp_path / "folder").mkdir()
    with pytest.raises(Refused, match="cannot read"):
        managing.add(tmp_path / "notes.gguf")
    with pytest.raises(Refused, match=r"has no config\.json"):
        managing.add(tmp_path / "folder")
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / "folder" / name).write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(Refused, match="not a model that Praxis can convert"):
        managing.add(tmp_path / "folder")
    with pytest.raises(Refused, match="name is up to"):
        managing.add(embedder_file, "../outside")
    assert {each.suffix for each in running.library().folder.iterdir()} <= {".lock"}


@pytest.mark.slow
def test_an_interrupted_download_leaves_nothing_and_the_next_one_works(embedder_file):
    def cancel(stage, share):
        if share > 0.1:
            raise Cancelled

    name, shelf, stages = "all-MiniLM-L6-v2", running.library(), set()
    with pytest.raises(Cancelled):
        managing.get(name, cancel)
    assert {each.suffix for each in shelf.folder.iterdir()} <= {".lock"}

    (shelf.folder / "incoming").mkdir()  # As a crash would leave it.
    (shelf.folder / "incoming" / "model.safetensors").write_bytes(b"half")
    managing.get(name, lambda stage, _: stages.add(stage.split()[0]))
    assert stages == {"Downloading", "Converting"}
    assert managing.evaluate(name).passed


def test_one_model_is_added_at_a_time(embedder_file):
    with running.library().staging(), pytest.raises(Refused, match="Another model"):
        managing.add(embedder_file)


def test_two_processes_lose_none_of_each_others_changes(tmp_path):
    shelf, names = Library(tmp_path), [f"server-{n}" for n in range(40)]
    server = Server("https://models.example.org", "big")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(shelf.add_server, names, [server] * len(names)))
    assert set(shelf.read().entries) == set(names)


def test_a_damaged_library_serves_nothing_and_says_so():
    folder = running.library().folder
    folder.mkdir(parents=True)
    (folder / "library.json").write_text('{"entries": ')
    assert serving() == Models()
    assert "damaged" in models_check().detail


def test_without_llama_nothing_serves_and_it_says_what_is_missing(tier1, tmp_path, monkeypatch):
    shutil.copy(running.library().folder / "library.json", tmp_path)
    monkeypatch.setenv("PRAXIS_MODELS", str(tmp_path))
    monkeypatch.setattr("models.local.installed", lambda: False)
    with pytest.raises(Refused, match='"models" extra'):
        managing.set_up()
    assert '"models" extra' in models_check().detail


@pytest.mark.slow
def test_the_self_test_runs_the_models_that_serve(tier1):
    [check] = [each for each in doctor.examine(self_test=True) if each.name == "inference"]
    assert check.ok
    assert tier1.embedder.id in check.detail
    assert tier1.reader.id in check.detail


def test_every_download_is_pinned_to_a_commit():
    assert {len(offer.revision) for offer in catalog.OFFERS.values()} == {40}
