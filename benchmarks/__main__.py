"""Times Praxis through its command line and its window, and prints a table in Markdown.

Each option that names a size, a source or a feature can be given more than once. Figures are
also written to standard error as they come. Files are made in TMPDIR, and Synthea's need
1.2 MB a patient. Memory is measured only on Linux.
"""

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click

from app import demo, workers
from benchmarks.speed import exchanging, inputs, table
from benchmarks.speed.bench import Bench
from benchmarks.speed.panel import Panel
from benchmarks.window.figures import Figure

SOURCES = {
    "synthea": "Synthea's Bundles, repeated with new ids",
    "bulk": "The same as a Bulk export",
    "demo": "The demo practice as a Bulk export",
}
# Those that begin with a panel imported and reviewed, and those that go with the demo alone.
OF_A_PANEL = ("review", "rules", "result", "history", "commands", "lookback", "window", "year")
OF_THE_DEMO = ("window-demo", "ccda", "csv", "pull", "push")
FEATURES = (*OF_A_PANEL, *OF_THE_DEMO)

_DATA = Path("../shared/data")
_SYNTHEA_ENDS = date(2021, 4, 1)


def measure(
    scratch: Path, source: str, size: int, features: Collection[str], seed: int, data: Path
) -> Iterator[Figure]:
    def new_folder() -> Path:
        return Path(mkdtemp(dir=scratch))

    files, wanted = new_folder(), [each for each in OF_A_PANEL if each in features]
    if source == "demo":
        demo.export(files, size, seed)
    elif wanted:
        write = inputs.bundles if source == "synthea" else inputs.bulk_export
        write(files, size, data / "synthea-2021.zip")
    if wanted:
        panel = Panel(scratch, files, None if source == "demo" else _SYNTHEA_ENDS)
        for feature in dict.fromkeys(["review", *wanted]):
            yield from getattr(panel, feature)()
    if source != "demo":
        return
    if "window-demo" in features:
        recipe = ("--patients", size, "--seed", seed)
        yield from Bench(scratch).window(["demo", "pull"], *recipe)
    if "ccda" in features:
        inputs.documents(folder := new_folder(), size, data / "ccda-hl7.zip")
        yield from exchanging.files(scratch, folder, "C-CDA")
    if "csv" in features:
        inputs.lists(folder := new_folder(), size)
        yield from exchanging.files(scratch, folder, "CSV")
    if "pull" in features:
        yield from exchanging.pull(scratch, files)
    if "push" in features:
        yield from exchanging.push(new_folder())


def _several(name: str, kind: object, default: tuple[object, ...], help: str):
    return click.option(
        f"--{name}", type=kind, multiple=True, default=default, show_default=True, help=help
    )


@click.command(help=__doc__)
@_several("patients", click.IntRange(20), (100, 1200, 12_000), "A size of panel.")
@_several("source", click.Choice(SOURCES), ("synthea", "demo"), ". ".join(SOURCES.values()) + ".")
@_several(
    "feature",
    click.Choice(FEATURES),
    tuple(each for each in FEATURES if each != "year"),
    f"Only the demo has {', '.join(OF_THE_DEMO)}. A year is 365 reviews.",
)
@click.option("--seed", default=2027, show_default=True, help="The demo's.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=_DATA,
    show_default=True,
    help="The folder that holds synthea-2021.zip and ccda-hl7.zip.",
)
@click.option("--cpu", is_flag=True, help="Tabulate processor time, for a busy computer.")
def main(
    patients: tuple[int, ...],
    source: tuple[str, ...],
    feature: tuple[str, ...],
    seed: int,
    data: Path,
    cpu: bool,
) -> None:
    needed = ["synthea-2021.zip"] * (set(source) != {"demo"})
    needed += ["ccda-hl7.zip"] * ("demo" in source and "ccda" in feature)
    if absent := [name for name in needed if not (data / name).exists()]:
        raise click.UsageError(f"{data} lacks {' and '.join(absent)}; see docs/measurements.md")
    workers.tune_collector()
    columns: table.Columns = {}
    try:
        for name in source:
            for size in patients:
                click.echo(f"\n{SOURCES[name]}: {size:,} patients", err=True)
                figures = columns[name.capitalize(), size] = []
                with TemporaryDirectory() as scratch:
                    for figure in measure(Path(scratch), name, size, feature, seed, data):
                        click.echo(str(figure), err=True)
                        figures.append(figure)
    finally:  # What was measured before an interruption is still worth having.
        click.echo("\n".join(table.markdown(columns, by_cpu=cpu)))


if __name__ == "__main__":
    main()
