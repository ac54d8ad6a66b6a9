"""From the checkout to an installer, by way of the wheel."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click
import platformdirs

from installers import OLDEST_MACOS, linux, macos, windows
from installers.steps import HERE, ROOT, Word, bytes_in, emptied, run, step

CACHE = platformdirs.user_cache_path("praxis-installers", appauthor=False)
_PACKAGERS: dict[str, Callable[[Path, Path, Path], Path]] = {
    "darwin": macos.package,
    "linux": linux.package,
    "win32": windows.package,
}
_FOLDER = click.Path(file_okay=False, path_type=Path, resolve_path=True)


@dataclass
class Build:
    # As `sys.platform` names it.
    system: str
    work: Path

    @property
    def python(self) -> Path:
        inside = "Scripts/python.exe" if self.system == "win32" else "bin/python"
        return self.work / "environment" / inside

    @property
    def frozen(self) -> Path:
        return self.work / "frozen" / ("Praxis.app" if self.system == "darwin" else "Praxis")

    @property
    def program(self) -> Path:
        inside = {"win32": "praxis.exe", "darwin": "Contents/MacOS/praxis", "linux": "praxis"}
        return self.frozen / inside[self.system]

    def execute(self, *command: Word, capture: bool = False, **env: str) -> str:
        """Runs one of the target system's programs."""
        return run(*command, cwd=self.work, env=env, capture=capture)

    def install(self, wheel: Path, find_links: Sequence[Path]) -> None:
        run("uv", "venv", "--quiet", "--clear", "--python", sys.executable, self.python.parents[1])
        # From the root, where pyproject.toml says how to compile llama.cpp for any computer.
        run(
            *("uv", "pip", "install", "--quiet", "--python", self.python, "--no-compile-bytecode"),
            *("--group", "freezing", f"{wheel}[models]"),
            *(f"--find-links={folder}" for folder in find_links),
            env={"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        )

    def freeze(self, library: Path) -> None:
        # A copy, because putting the checkout on the path would hide the wheel's packages.
        recipe = shutil.copytree(HERE, emptied(self.work / "recipe") / HERE.name)
        self.execute(
            *(self.python, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"),
            *("--distpath=frozen", "--workpath=scratch", recipe / "praxis.spec"),
            PYTHONPATH="recipe",
            PRAXIS_MODELS=str(library),
        )

    def package(self, out: Path) -> Path:
        return _PACKAGERS[self.system](self.frozen, self.work / "extras", out)

    def self_test(self) -> None:
        """With an empty library, so that the models which run are those in the bundle."""
        library = emptied(self.work / "empty-library")
        words = ("doctor", "--self-test", "--json")
        said = self.execute(self.program, *words, capture=True, PRAXIS_MODELS=str(library))
        checks = {each["name"]: each["detail"] for each in map(json.loads, said.splitlines())}
        for name, detail in checks.items():
            click.echo(f"  {name}: {detail}")
        if not checks["inference"].startswith("ran "):
            raise click.ClickException("The frozen app ran no model")


def command(for_cache: Callable[[Path], Build]) -> click.Command:
    @click.command(help="Build the installer, and self-test the frozen app.")
    @click.option("--out", type=_FOLDER, default=ROOT / "dist", help="Where to put the installer.")
    @click.option("--cache", type=_FOLDER, default=CACHE, help="Where to work.")
    @click.option("--find-links", type=_FOLDER, multiple=True, help="A folder of prebuilt wheels.")
    @click.option("--models", type=_FOLDER, help="A model library to take Tier 1 from.")
    def make(out: Path, cache: Path, find_links: Sequence[Path], models: Path | None) -> None:
        build, library = for_cache(cache), models or cache / "models"
        out.mkdir(parents=True, exist_ok=True)
        with step("Building and installing the wheel"):
            wheels = emptied(build.work / "wheel")
            run("uv", "build", "--quiet", "--wheel", "--out-dir", wheels)
            build.install(next(wheels.glob("*.whl")), find_links)
        with step("Freezing"):
            build.freeze(library)
        with step("Packaging"):
            installer = build.package(out)
        try:
            with step("Self-testing"):
                build.self_test()
        except BaseException:
            installer.unlink()
            raise
        packed, installed = installer.stat().st_size / 1e6, bytes_in(build.frozen) / 1e6
        click.echo(f"{installer}: {packed:.0f} MB, and {installed:.0f} MB once installed")

    return make
