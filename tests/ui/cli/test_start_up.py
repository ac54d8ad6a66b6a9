"""A command, or a screen of the window, loads only what it uses."""

import pkgutil
import subprocess
import sys
from importlib import import_module

import pytest

import ui.cli
from ui.cli.catalog import LISTED

PROGRAM = """
import atexit, sys
from ui.cli import main
atexit.register(lambda: print(*sys.modules))
main()
"""
HEAVY = {"PySide6", "httpx", "keyring", "llama_cpp", "lxml", "mcp", "numpy", "pydantic", "pypdf"}
# Loaded only with the whole rule book. Stored types bring the reconciler, and a few rules with it.
RULES = "engine.rules.diabetes"
UNUSED = {
    "--help": {"app.workspace", "engine.terminology", "ui.cli.console"},
    "people": {RULES, "app.intake.importing", "app.cards.reviewing"},
    "import {}": {RULES, "app.models", "sync.tables", "app.ehr"},
    "queue": {"sync.tables", "app.synthetic", "app.demo", "ui.cli.governance.agents"},
}


@pytest.mark.parametrize("command", UNUSED)
def test_a_command_loads_only_what_it_uses(command, tmp_path, monkeypatch):
    monkeypatch.setenv("PRAXIS_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.setenv("PRAXIS_PASSPHRASE", "only a test")
    (tmp_path / "one.json").write_text('{"resourceType": "Patient", "id": "1"}')
    program = [sys.executable, "-c", PROGRAM, *command.format(tmp_path / "one.json").split(" ", 1)]
    ran = subprocess.run(program, capture_output=True, text=True, check=True)
    loaded = set(ran.stdout.splitlines()[-1].split())
    assert "ui.cli.catalog" in loaded
    assert loaded & (HEAVY | UNUSED[command]) == set()


SIGN_IN = "import ui.cli.console, ui.window.launch"
TODAY = f"{SIGN_IN}; ui.window.launch.interior.load()"


def printed_after(program, names="sys.modules"):
    words = [sys.executable, "-c", f"import linecache, sys; {program}; print(*{names})"]
    return set(subprocess.run(words, capture_output=True, text=True, check=True).stdout.split())


def test_the_sign_in_screen_waits_for_no_charts_rules_or_agents():
    loaded = printed_after(SIGN_IN)
    assert "ui.window.entrance.flow" in loaded
    assert not loaded & {"engine.chart", "engine.rules", "engine.agents", "app.cards"}


def test_today_waits_for_no_other_page_and_no_http_client():
    loaded = printed_after(TODAY)
    assert loaded & {*HEAVY, "http.client", "app.synthetic", "sync.tables"} == {"PySide6"}
    pages = {name.split(".")[3] for name in loaded if name.startswith("ui.window.pages.")}
    assert pages == {"base", "queue", "loops"}  # Today shows the loops' emergencies.


def test_pyside_does_not_read_the_source_of_what_is_loaded_after_it():
    assert not [file for file in printed_after(TODAY, "linecache.cache") if "engine" in file]


def test_a_helper_in_a_review_loads_no_agents_and_no_workspace():
    loaded = printed_after("import app.cards.assessing")
    assert "engine.cards.assess" in loaded
    assert not loaded & {"engine.agents.runs", "app.workspace"}


def test_the_catalog_lists_every_command_where_it_is():
    defined = {
        command.name: module.name.removeprefix("ui.cli.")
        for module in pkgutil.walk_packages(ui.cli.__path__, "ui.cli.")
        for command in getattr(import_module(module.name), "COMMANDS", ())
    }
    assert defined == {name: each.module for name, each in LISTED.items()}
