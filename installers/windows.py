"""A per-user installer, made by NSIS from `praxis.nsi`."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from installers import NOTICES
from installers.steps import HERE, VERSION, bytes_in, run

# Its own installer does not put it on the path.
_USUAL_NSIS = r"C:\Program Files (x86)\NSIS\makensis.exe"


def package(frozen: Path, extras: Path, out: Path, options: Sequence[str] = ()) -> Path:
    shutil.copy(extras / NOTICES, frozen)
    target = out / f"Praxis-{VERSION}-windows-x64.exe"
    given = {
        "VERSION": VERSION,
        "FROZEN": frozen,
        "EXTRAS": extras,
        "NOTICES": NOTICES,
        "KILOBYTES": bytes_in(frozen) // 1024,
        "OUT": target,
    }
    defines = (f"-D{name}={value}" for name, value in given.items())
    run(shutil.which("makensis") or _USUAL_NSIS, "-V2", *options, *defines, HERE / "praxis.nsi")
    return target
