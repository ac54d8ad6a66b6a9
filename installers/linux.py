"""An archive of one folder, which runs from wherever it is unpacked."""

import platform
import shutil
import tarfile
from pathlib import Path

from installers import NOTICES
from installers.steps import HERE, VERSION


def package(frozen: Path, extras: Path, out: Path) -> Path:
    for file in (extras / NOTICES, extras / "praxis.png", HERE / "add-to-menu"):
        shutil.copy(file, frozen)
    target = out / f"Praxis-{VERSION}-linux-{platform.machine()}.tar.gz"
    # Lightly, because most of it is models, which hardly compress.
    with tarfile.open(target, "w:gz", compresslevel=3) as archive:
        archive.add(frozen, frozen.name, filter=_unowned)
    return target


def _unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
