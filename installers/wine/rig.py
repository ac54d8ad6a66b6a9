"""A Wine prefix with a screen, Windows Python, and what Wine 8 lacks of Windows 10."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from installers.steps import ROOT, Word, run
from installers.wine.screen import virtual_screen

NATIVE = Path(__file__).with_name("native")
PYTHON = (ROOT / ".python-version").read_text("utf-8").strip()

# Debian's `wine` is a script that asks for 32-bit Wine, which is not needed.
_WINE, _SERVER = "/usr/lib/wine/wine64", "/usr/lib/wine/wineserver"
# Microsoft's C runtime, for numpy. No WMI, which hangs Python, and no dialogs to wait on.
_OVERRIDES = "ucrtbase,mscms=n,b;wbemprox,winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d"
# Windows Python cannot start if its output is a Unix file.
_PIPED = 'exec "$@" > >(cat) 2> >(cat >&2)'
_CLASSES = r"HKLM\Software\Microsoft\WindowsRuntime\ActivatableClassId"


@dataclass
class Rig:
    folder: Path
    display: str

    @property
    def python(self) -> Path:
        return self.folder / "python" / "python.exe"

    @property
    def drive(self) -> Path:
        return self.folder / "prefix" / "drive_c"

    @property
    def environment(self) -> dict[str, str]:
        return {
            "DISPLAY": self.display,
            "LC_ALL": "C.UTF-8",
            "QT_QPA_PLATFORM": "windows",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": _OVERRIDES,
            "WINEPREFIX": str(self.drive.parent),
        }

    def command(self, *words: Word) -> list[Word]:
        """Python's own libraries go on the path for Python alone, and never for a frozen app."""
        path = f"WINEPATH={self.python.parent / 'Library/bin' if words[0] == self.python else ''}"
        return ["bash", "-c", _PIPED, "wine", "env", path, _WINE, *words]

    def run(self, *words: Word, cwd: Path = ROOT, capture: bool = False, **env: str) -> str:
        return run(*self.command(*words), cwd=cwd, env=self.environment | env, capture=capture)

    def install(self, *requirements: Word, into: Path | None = None) -> None:
        run(
            *("uv", "pip", "install", "--quiet", "--upgrade", "--no-compile-bytecode"),
            *("--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON}"),
            *("--target", into or self.python.parent / "Lib" / "site-packages", *requirements),
        )

    def furnish(self) -> None:
        if not self.python.exists():
            run(
                *("micromamba", "create", "--quiet", "--yes", "--prefix", self.python.parent),
                *("--platform=win-64", "--channel=conda-forge", f"python={PYTHON}"),
            )
        system, done = self.drive / "windows" / "system32", self.drive / "furnished"
        if done.exists():
            return
        self.run("winecfg", "-v", "win10")
        shutil.copy(self.python.with_name("ucrtbase.dll"), system)
        for source in NATIVE.glob("*.c"):
            run("x86_64-w64-mingw32-gcc", "-shared", "-o", system / f"{source.stem}.dll", source)
        key = rf"{_CLASSES}\Windows.UI.ViewManagement.UISettings"
        self.run("reg", "add", key, "/v", "DllPath", "/d", "uisettings.dll", "/f", capture=True)
        done.touch()


@contextmanager
def running(folder: Path) -> Iterator[Rig]:
    """One at a time, because each ends by stopping all that runs in the prefix."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "rig.lock"), virtual_screen() as display:
        rig = Rig(folder, display)
        rig.drive.parent.mkdir(exist_ok=True)
        try:
            # Wine's services start now, or they would hold a later command's output open.
            run(_SERVER, "--persistent", env=rig.environment)
            run(_WINE, "wineboot", env=rig.environment)
            rig.furnish()
            yield rig
        finally:
            subprocess.run([_SERVER, "--kill"], env=os.environ | rig.environment)
