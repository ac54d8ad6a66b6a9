"""A real process is killed at each step of a run, and another picks the run up."""

import subprocess
import sys
from pathlib import Path

import pytest

from app.cards import replaying
from store import runs
from tests.support.agents import cast

WORKER = """
import os, pkgutil, sys
from datetime import datetime
from pathlib import Path
from app.runtime import working
from app.workspace import Workspace
from engine.agents.runs import Trigger

folder, key, now, step, nth = sys.argv[1:]
owner, name = pkgutil.resolve_name(step.rpartition(".")[0]), step.rpartition(".")[2]
real, calls = getattr(owner, name), iter(range(1, 99))

def fatal(*given, **named):
    result = real(*given, **named)
    return os._exit(9) if next(calls) == int(nth) else result

setattr(owner, name, fatal)
workspace = Workspace(Path(folder), bytes.fromhex(key), False, lambda: datetime.fromisoformat(now))
working.work(workspace, Trigger.SCHEDULE)
"""


def slow(*step):
    return pytest.param(*step, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "after, nth, left",
    [
        slow("store.runs.add", 1, 3),
        slow("app.runtime.starting.start_due", 1, 3),
        slow("app.runtime.working.claim", 1, 3),
        slow("engine.agents.gateway.Gateway.call", 1, 3),
        ("app.runtime.working.Attempt._save", 1, 2),
        slow("app.runtime.working.Attempt._save", 2, 1),
        slow("app.runtime.working.Attempt._save", 3, 0),
        slow("store.runs.end", 1, 0),
        slow("store.runs.attach", 1, 0),
        slow("app.runtime.ending.settle", 1, 0),
    ],
)
def test_a_killed_run_ends_with_one_record_and_no_repeated_work(
    clinic, monkeypatch, after, nth, left
):
    workspace = clinic.workspace
    given = workspace.folder, workspace._key.hex(), workspace.now().isoformat(), after, str(nth)
    died = subprocess.run([sys.executable, "-c", WORKER, *given], cwd=Path(__file__).parents[3])
    assert died.returncode == 9
    asked = cast(monkeypatch)
    clinic.work()
    (run,) = clinic.runs()
    heard = [e.contribution.agent for e in runs.events(workspace.db, run.id) if e.contribution]
    assert (len(asked), sorted(heard)) == (left, ["kidney@1", "medication@1", "reconciler@1"])
    assert (workspace.db["decision_records"].count, clinic.remarks()) == (
        1,
        ["Also takes lisinopril"],
    )
    assert all(each.same for each in replaying.replay(workspace))
