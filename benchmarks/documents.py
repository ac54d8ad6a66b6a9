"""Times the import of C-CDA documents, each for another patient.

python -m benchmarks.documents --patients 1200 SAMPLE.xml…
"""

import os
import re
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import click

from app import importing
from app.workers import tune_collector
from app.workspace import Workspace, system_clock


def about(number: int, sample: bytes) -> bytes:
    """The sample, with a record number and a surname of its own."""
    own = b'<patientRole><id root="2.999" extension="%d"/>' % number
    sample = re.sub(rb"<patientRole>.*?(?=<addr)", own, sample, count=1, flags=re.DOTALL)
    return re.sub(rb"(<family[^>]*>)[^<]*", rb"\1Sample%d" % number, sample)


@click.command()
@click.option("--patients", default=1200)
@click.argument("samples", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(patients: int, samples: tuple[Path, ...]) -> None:
    tune_collector()
    with TemporaryDirectory() as scratch:
        files, place = Path(scratch, "files"), Path(scratch, "workspace")
        files.mkdir()
        place.mkdir()
        documents = zip(range(1, patients + 1), cycle(map(Path.read_bytes, samples)))
        size = sum((files / f"{n}.xml").write_bytes(about(n, each)) for n, each in documents)
        with Workspace(place, os.urandom(32), synthetic=False, clock=system_clock) as workspace:
            workspace.name_owner("Benchmark")
            for attempt in ("first", "again"):
                wall, processor = perf_counter(), process_time()
                result = importing.import_paths(workspace, [files])
                click.echo(
                    f"{attempt}: {result.patients:,} patients, {size / 1e6:.0f} MB, "
                    f"{result.added:,} new records, {perf_counter() - wall:.1f} s "
                    f"({process_time() - processor:.1f} s of processor time)"
                )


if __name__ == "__main__":
    main()
