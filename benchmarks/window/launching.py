"""Times launches of the real command, each in a new process.

A launch runs from starting Python until Today is usable: the queue has been checked against
today's date, the list and its first card are painted, and the keys act on that card.
The empty window is a `QMainWindow`, until it is painted. Neither includes exiting.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter

from app.workspace import system_clock
from benchmarks.window.figures import Figure, Spent, percentile, seconds
from store.custody import unlocking

_RUNS = 5
_PROGRAM = """
import os, sys, time
from PySide6.QtCore import QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication(["praxis"]); qInstallMessageHandler(lambda *_: None)

def tell():
    print(time.perf_counter(), sum(os.times()[2:4]) + time.process_time(), sep=",", flush=True)
    os._exit(0)
"""
_EMPTY = f"""{_PROGRAM}
window = QMainWindow(); window.resize(1366, 768); window.show()
app.processEvents(); tell()
"""
_PRAXIS = f"""{_PROGRAM}
def look():
    for window in app.topLevelWidgets():
        if (bench := getattr(window, "workbench", None)) and bench.session.status:
            view, is_empty = bench.pages["Today"].view, not bench.session.status.trays["today"]
            if (view.card and view.body.is_painted) or (is_empty and window.bridge.is_idle):
                app.sendPostedEvents(); tell()

heart = QTimer(interval=10); heart.timeout.connect(look); heart.start()
from ui.cli import main
main()
"""


def _launch(program: str, *words: object) -> Spent:
    began = perf_counter()
    command = [sys.executable, "-c", program, *map(str, words)]
    told = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    ended, cpu = json.loads(b"[%s]" % told)
    return Spent(ended - began, cpu)


def _median(program: str, *words: object) -> Spent:
    return percentile([_launch(program, *words) for _ in range(_RUNS)], 0.5)


def first_demo(patients: int, seed: int) -> Figure:
    spent = _launch(_PRAXIS, "demo", "--patients", patients, "--seed", seed)
    return seconds("First demo, to a usable Today", spent, 5)


def later(folder: Path) -> Iterator[Figure]:
    """Medians, after one launch that reviews the panel if the day has changed."""
    began = Spent.so_far()
    unlocking.by_passphrase(folder, None, os.environ.get("PRAXIS_PASSPHRASE"), system_clock())
    unlocked = Spent.so_far().less(began)
    _launch(_PRAXIS, "--workspace", folder)
    empty, ours = _median(_EMPTY), _median(_PRAXIS, "--workspace", folder).less(unlocked)
    yield seconds("Launch of an empty window", empty)
    yield seconds("Launch to a usable Today, unlocking aside", ours)
    wall, cpu = (round(mine / theirs, 1) for mine, theirs in zip(ours, empty, strict=True))
    yield Figure("Launch, against the empty window", wall, "x", 2, cpu)
