"""Times the window, offscreen, on a demo practice or on a copy of a workspace.

A workspace is unlocked with PRAXIS_PASSPHRASE. No model runs unless PRAXIS_MODELS names a library
of them, which then read the messages after an import or a pull. Memory is measured only on Linux.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from app import demo, ehr, workers
from app.workspace import Workspace
from benchmarks.window import launching
from benchmarks.window.figures import Figure
from benchmarks.window.server import serving
from benchmarks.window.sitting import Sitting
from ui.window.settling import offscreen

_AT_WORK = ("cards", "searches", "decisions", "idle")
_PARTS = ("demo", "launch", "pages", *_AT_WORK, "import", "pull")


def measure(
    scratch: Path,
    parts: Collection[str],
    patients: int,
    seed: int,
    workspace: Path | None,
    files: Path | None,
) -> Iterator[Figure]:
    if "demo" in parts:
        yield launching.first_demo(patients, seed)
    recipe = ("--patients", patients, "--seed", seed)
    if not {"launch", "pages", *_AT_WORK}.isdisjoint(parts):
        if workspace is None and "demo" not in parts:
            launching.first_demo(patients, seed)
        folder = shutil.copytree(workspace or demo.folder(), scratch / "copy")
        if "launch" in parts:
            yield from launching.later(folder)
        # Apart, because Practice goes on marking every chart long after it has been opened.
        for together in (("pages",), _AT_WORK):
            if chosen := [each for each in together if each in parts]:
                opened = Workspace.open(folder, os.getenv("PRAXIS_PASSPHRASE"))
                with closing(Sitting(opened)) as sitting:
                    for part in chosen:
                        yield from getattr(sitting, part)()
    export = scratch / "export"
    if "pull" in parts or ("import" in parts and not files):
        words = [sys.executable, "-m", "ui", "demo", *recipe, "--export", export]
        subprocess.run([*map(str, words)], stdout=subprocess.DEVNULL, check=True)
    if "import" in parts:
        with closing(Sitting(Workspace.open(scratch / "imported", "a benchmark"))) as sitting:
            yield from sitting.importing(files or export)
    if "pull" in parts:
        pulled = Workspace.open(scratch / "pulled", "a benchmark")
        with serving(export) as address, closing(Sitting(pulled)) as sitting:
            ehr.connect(pulled, address)
            yield from sitting.pulling()
    if (status := Path("/proc/self/status")).exists():
        (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", status.read_text())
        yield Figure("Peak memory of the window's process", int(kilobytes) >> 10, "MB", 500)


@click.command(help=__doc__)
@click.option("--patients", default=demo.PATIENTS, show_default=True)
@click.option("--seed", default=7, show_default=True)
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), help="Not the demo.")
@click.option("--import", "files", type=click.Path(exists=True, path_type=Path), help="Likewise.")
@click.option("--only", "parts", type=click.Choice(_PARTS), multiple=True, default=_PARTS)
@click.option("--json", "as_json", is_flag=True, help="Print one list, at the end.")
def main(
    patients: int,
    seed: int,
    workspace: Path | None,
    files: Path | None,
    parts: tuple[str, ...],
    as_json: bool,
) -> None:
    workers.tune_collector()
    with TemporaryDirectory() as name, offscreen():
        os.environ["XDG_DATA_HOME"] = os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = name
        figures = []
        for figure in measure(Path(name), parts, patients, seed, workspace, files):
            click.echo(str(figure), err=as_json)
            figures.append(figure._asdict())
    if as_json:
        click.echo(json.dumps(figures))


if __name__ == "__main__":
    main()
