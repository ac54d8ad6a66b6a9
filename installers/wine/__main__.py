"""`build` makes the installer, and `pytest` runs the tests on Windows Python."""

from collections.abc import Sequence
from pathlib import Path

import click

from installers import windows
from installers.build import CACHE, Build, command
from installers.steps import Word
from installers.wine import llama, rig


def _started(cache: Path) -> rig.Rig:
    return click.get_current_context().with_resource(rig.running(cache / "wine"))


class WineBuild(Build):
    def __init__(self, cache: Path) -> None:
        self.rig = _started(cache)
        super().__init__("win32", self.rig.folder)

    @property
    def python(self) -> Path:
        return self.rig.python

    def execute(self, *command: Word, capture: bool = False, **env: str) -> str:
        return self.rig.run(*command, cwd=self.work, capture=capture, **env)

    def install(self, wheel: Path, find_links: Sequence[Path]) -> None:
        links = (f"--find-links={folder}" for folder in (*find_links, llama.wheels(self.work)))
        fresh = "--reinstall-package=praxis-workstation"
        self.rig.install("--group=freezing", f"{wheel}[models]", fresh, *links)

    def package(self, out: Path) -> Path:
        # The usual installer is a 32-bit program.
        return windows.package(self.frozen, self.work / "extras", out, ["-XTarget amd64-unicode"])


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def pytest(arguments: tuple[str, ...]) -> None:
    """Run the checkout's tests, without models."""
    windows = _started(CACHE)
    # Apart from the build's packages, so that nothing of the tests' can end up in a bundle.
    packages = windows.folder / "test-packages"
    windows.install("--group=dev", ".", into=packages)
    # Without the build's own packages, and then with the path files that pywin32 needs.
    start = f"import site, sys; site.addsitedir({str(packages)!r}); import pytest; "
    words = ("-S", "-c", f"{start} sys.exit(pytest.main())", "-n0", *arguments)
    windows.run(windows.python, *words, PYTHONPATH=str(packages), QT_QPA_PLATFORM="offscreen")


if __name__ == "__main__":
    click.Group(commands={"build": command(WineBuild), "pytest": pytest})()
