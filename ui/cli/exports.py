"""The `--pdf` and `--csv` options, which every command that has them shares."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from app import exporting
from engine.views.printouts import Printout
from ui.cli.console import Console

FILE = click.Path(dir_okay=False, path_type=Path)

pdf_option = click.option("--pdf", type=FILE, help="Save it as this PDF, which is not encrypted.")
csv_option = click.option("--csv", type=FILE, help="Save it as this CSV, which is not encrypted.")


def save(
    console: Console, path: Path, content: bytes, what: str, patients: Iterable[str] = ()
) -> None:
    console.warn(f"Saved {exporting.save(console.workspace, path, content, what, patients)}")


def save_pdf(
    console: Console,
    path: Path,
    printouts: Sequence[Printout],
    what: str,
    patients: Iterable[str] = (),
) -> None:
    from ui import printing

    save(console, path, printing.pdf(printouts), what, patients)
