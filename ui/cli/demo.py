"""The command that opens, pictures or exports the demo."""

from pathlib import Path

import click

from app import demo as demo_practice
from ui.cli.console import Console, command


@command("demo")
@click.option("--patients", type=click.IntRange(1, 50_000), default=demo_practice.PATIENTS)
@click.option("--seed", type=int, default=demo_practice.SEED)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the practice to this folder as FHIR NDJSON, and exit.",
)
@click.option(
    "--screenshots",
    type=click.Path(file_okay=False, path_type=Path),
    help="Save each screen to this folder as a PNG, and exit.",
)
def demo(
    console: Console, patients: int, seed: int, export: Path | None, screenshots: Path | None
) -> None:
    """Open the window on a synthetic practice, in a workspace of its own."""
    if export:
        for name, count in demo_practice.export(export, patients, seed).items():
            file = export / f"{name}.ndjson"
            console.say(f"{file}: {count:,}", {"file": str(file), "type": name, "count": count})
    if screenshots:
        from ui.window import screenshots as camera

        for file in camera.save_all(screenshots, patients, seed):
            console.say(str(file), {"name": file.stem, "file": str(file)})
    if not (export or screenshots):
        from ui.window import launch

        launch.run(console.folder, console.owners_passphrase, demo=(patients, seed))


COMMANDS = [demo]
