"""Time the window on the demo practice, offscreen.

    uv run python benchmarks/window.py

Times are wall-clock, from the action until everything that it asked for has been drawn.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory
from time import perf_counter

import click
from PySide6.QtCore import QTimer

from app import demo, workers
from app.workspace import Workspace
from ui.window import launch
from ui.window.card.actions import Action
from ui.window.dialogs.base import Dialog
from ui.window.screenshots import settle
from ui.window.shell import Shell

EMPTY_WINDOW = """
from PySide6.QtWidgets import QApplication, QMainWindow
app = QApplication([]); window = QMainWindow(); window.show(); window.grab()
"""
DEMO_WINDOW = """
import sys, pathlib, ui.cli
from app import demo, workers
from ui.window import launch, screenshots, shell
workers.tune_collector(); launch.application()
window = shell.Shell(pathlib.Path(sys.argv[1])); window.show()
window.enter(demo.open_demo(pathlib.Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
screenshots.picture(window); window.close()
"""


def start_up(program: str, *arguments: object) -> float:
    started = perf_counter()
    subprocess.run([sys.executable, "-c", program, *map(str, arguments)], check=True)
    return perf_counter() - started


def timed(shell: Shell, act: Callable[[], object]) -> float:
    started = perf_counter()
    act()
    settle(shell)
    return perf_counter() - started


def report(name: str, seconds: list[float]) -> None:
    print(f"{name:28} {1000 * quantiles(seconds, n=20)[-1]:5.0f} ms at the 95th percentile")


def time_the_morning(shell: Shell, workspace: Workspace) -> None:
    bench = shell.enter(workspace)
    bench.go("Backlog")
    settle(shell)
    page = bench.pages["Backlog"]
    report("next card", [timed(shell, partial(page.list.step, 1)) for _ in page.list.items[1:]])
    saves = []
    for _ in range(20):
        timed(shell, partial(page.view.press, Action.APPROVE))
        dialog = next(each for each in shell.findChildren(Dialog) if each.is_open)
        saves.append(timed(shell, dialog.confirm))
    report("approval, to the next card", saves)
    bench.go("Panel")
    settle(shell)
    box = bench.pages["Panel"].search
    typed = [name[:n] for name in ("whitfield", "maria gon", "demo-0042") for n in range(1, 10)]
    report("panel search, to the rows", [timed(shell, partial(box.setText, t)) for t in typed])


def longest_freeze(shell: Shell, workspace: Workspace, export: Path) -> None:
    bench = shell.enter(workspace)
    settle(shell)
    beats = [perf_counter()]
    heart = QTimer(interval=5)
    heart.timeout.connect(lambda: beats.append(perf_counter()))
    heart.start()
    whole = timed(shell, partial(bench.import_paths, [export]))
    heart.stop()
    worst = max(after - before for before, after in pairwise(beats))
    print(f"{'import and review':28} {whole:5.1f} s, longest freeze {1000 * worst:.0f} ms")


@click.command(help=__doc__)
@click.option("--patients", default=demo.PATIENTS, show_default=True)
@click.option("--seed", default=7, show_default=True)
@click.option("--import", "export", type=click.Path(path_type=Path), help="Import this instead.")
def main(patients: int, seed: int, export: Path | None) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with TemporaryDirectory() as name:
        scratch = Path(name)
        empty = min(start_up(EMPTY_WINDOW) for _ in range(3))
        first, *later = (start_up(DEMO_WINDOW, scratch / "demo", patients, seed) for _ in range(4))
        print(f"{'first demo to Today':28} {first:5.1f} s")
        print(
            f"{'launch to Today':28} {min(later):5.1f} s, {min(later) / empty:.1f}x an empty window"
        )
        workers.tune_collector()
        launch.application()
        if export is None:
            demo.export(export := scratch / "export", patients, seed)
        for job in (
            partial(time_the_morning, workspace=demo.open_demo(scratch / "demo", patients, seed)),
            partial(
                longest_freeze, workspace=Workspace.open(scratch / "own", "bench"), export=export
            ),
        ):
            shell = Shell(scratch)
            shell.show()
            job(shell)
            shell.close()


if __name__ == "__main__":
    main()
