"""A workspace, and the `praxis` command run against it as a person would."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from time import perf_counter
from typing import Any, NamedTuple

import click

from app.workspace import Workspace
from benchmarks.window.figures import Figure, Spent, seconds
from ui.cli.console import INCOMPLETE

PASSPHRASE = "only a benchmark"


class Ran(NamedTuple):
    spent: Spent
    lines: list[str]

    @property
    def said(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.lines]


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.environment = os.environ | {
            "PRAXIS_WORKSPACE": str(folder),
            "PRAXIS_PASSPHRASE": PASSPHRASE,
            "QT_QPA_PLATFORM": "offscreen",
        }
        # Of any command so far, with its helper processes.
        self.peak_megabytes = 0.0

    def run(self, *words: object) -> Ran:
        command = [sys.executable, "-m", "ui", *map(str, words), "--json"]
        began, ended = _so_far(), Event()
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=self.environment, stdout=pipe, stderr=pipe) as process:
            Thread(target=self._watch, args=[process.pid, ended]).start()
            try:
                out, errors = process.communicate()
            finally:
                ended.set()
        # Some of HL7's example documents have faults of their own.
        if process.returncode not in (0, INCOMPLETE):
            raise click.ClickException(f"praxis {words[0]} failed: {errors.decode()[-500:]}")
        return Ran(_so_far().less(began), out.decode().split("\n")[:-1])

    def time(self, work: str, *words: object) -> Figure:
        return seconds(work, self.run(*words).spent)

    def window(self, parts: Iterable[str], *options: object) -> Iterator[Figure]:
        """In a process of its own, for Qt's sake."""
        words = ["-m", "benchmarks.window", "--json", *(f"--only={each}" for each in parts)]
        command = [sys.executable, *words, *map(str, options)]
        ran = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if ran.returncode:
            raise click.ClickException(f"The window failed: {ran.stderr[-1500:]}")
        return (Figure(**each) for each in json.loads(ran.stdout))

    def open(self) -> Workspace:
        return Workspace.open(self.folder, PASSPHRASE)

    def _watch(self, process: int, ended: Event) -> None:
        while not ended.wait(0.05):
            self.peak_megabytes = max(self.peak_megabytes, _resident(process) / 1e6)


def _so_far() -> Spent:
    return Spent(perf_counter(), sum(os.times()[2:4]))


def _resident(process: int) -> int:
    """Bytes, with those of its children. Only Linux says."""
    with suppress(OSError):
        about = Path(f"/proc/{process}")
        children = " ".join(each.read_text() for each in about.glob("task/*/children")).split()
        own = int((about / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return own + sum(_resident(int(child)) for child in children)
    return 0


def megabytes(files: Iterable[Path]) -> float:
    return sum(path.stat().st_size for path in files if path.is_file()) / 1e6


def ratio(work: str, spent: Spent, to: Spent, target: float | None = None) -> Figure:
    return Figure(work, round(spent.wall / to.wall, 2), "x", target, round(spent.cpu / to.cpu, 2))
