"""Times the import of a long list of laboratory results.

uv run python -m benchmarks.lists [ROWS]
"""

import os
import random
import resource
import sys
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from app import importing
from app.workers import tune_collector
from app.workspace import Workspace
from engine.terminology import LAB

PATIENTS = 12_000


def write(folder: Path, rows: int) -> None:
    dice = random.Random(1)
    tests = [each for each in LAB if each.normal]
    with (folder / "patients.csv").open("w", encoding="utf-8") as file:
        file.write("MRN,Name,DOB,Sex\n")
        for n in range(PATIENTS):
            born = date(1940, 1, 1) + timedelta(dice.randrange(22_000))
            file.write(f'{n + 1:07},"Family{n}, Given{n}",{born:%m/%d/%Y},{"FM"[n % 2]}\n')
    with (folder / "labs.csv").open("w", encoding="utf-8") as file:
        file.write("MRN,Test,Result,Units,Collected\n")
        for _ in range(rows):
            test, day = dice.choice(tests), date(2026, 12, 1) - timedelta(dice.randrange(2_000))
            value = dice.uniform(*test.normal or (0, 0))
            mrn = dice.randrange(PATIENTS) + 1
            file.write(f"{mrn},{test.name},{value:.1f},{test.unit},{day:%m/%d/%Y}\n")


def main(rows: int) -> None:
    tune_collector()
    with TemporaryDirectory() as lists, TemporaryDirectory() as home:
        write(Path(lists), rows)
        now = datetime.now().astimezone
        with Workspace(Path(home), os.urandom(32), synthetic=False, clock=now) as workspace:
            workspace.name_owner("Benchmark")
            for step in ("First import", "The same again"):
                began = process_time()
                result = importing.import_paths(workspace, [Path(lists)])
                seconds = process_time() - began
                print(f"{step}: {seconds:.1f} CPU s, {result.added:,} added", *result.problems[:3])
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MiB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
