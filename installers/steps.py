"""What every step of a build shares."""

import os
import shutil
import subprocess
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

import click

HERE = Path(__file__).parent
ROOT = HERE.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = PROJECT["version"]

type Word = str | Path


def run(
    *command: Word, cwd: Path = ROOT, env: Mapping[str, str] = {}, capture: bool = False
) -> str:
    """The caller's Python settings are withheld, so that nothing is taken from the checkout."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**inherited, **env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if capture else None,
            encoding="utf-8",
        )
    except FileNotFoundError:
        raise click.ClickException(f"The build needs {command[0]}, which is missing") from None
    if done.returncode:
        words = " ".join(map(str, command))
        raise click.ClickException(f"{words} ended with {done.returncode}\n{done.stdout or ''}")
    return done.stdout or ""


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def bytes_in(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())


@contextmanager
def step(name: str) -> Iterator[None]:
    click.secho(name, bold=True, err=True)
    began = monotonic()
    yield
    click.echo(f"{name}: {monotonic() - began:.0f} s", err=True)
