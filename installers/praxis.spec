# The one PyInstaller recipe, for every system. `python -m installers` runs it.

import os
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.utils.hooks import collect_data_files, copy_metadata

import installers
from installers.freezing import PRAXIS, contents, icons, notices, tier1

here, extras = Path(installers.__file__).parent, Path("extras").absolute()
extras.mkdir(exist_ok=True)
icons.draw(extras)
models = tier1.fetch()

found = Analysis(
    [here / "freezing" / "entry.py"],
    hiddenimports=[*contents.modules(), "lucide"],
    excludes=contents.UNUSED_MODULES,
    binaries=contents.native(),
    datas=[
        *contents.data(),
        *tier1.data(models, extras),
        *collect_data_files("lucide"),
        *copy_metadata(PRAXIS.name, recursive=True),
    ],
)
binaries, data = contents.trimmed(found.binaries, found.datas)

items = [item for item in (*found.scripts, *found.pure, *binaries, *data) if item[2] != "SYMLINK"]
ours = (here, extras, Path("scratch").absolute(), Path(os.environ["PRAXIS_MODELS"]).absolute())
# A namespace package has no file, and is listed as "-".
sources = [s for _, s, _ in items if s != "-" and not any(map(Path(s).is_relative_to, ours))]
credits = extras / installers.NOTICES
credits.write_text(notices.compose(sources, models), "utf-8")

code = PYZ(found.pure)


def program(name, *, console):
    return EXE(
        code,
        found.scripts,
        name=name,
        console=console,
        exclude_binaries=True,
        contents_directory="praxis-runtime",
        icon=str(extras / "praxis.ico") if sys.platform == "win32" else None,
        codesign_identity=os.environ.get("PRAXIS_SIGNING_IDENTITY") or None,
        entitlements_file=str(here / "entitlements.plist"),
    )


# Only on Windows must a program choose between having a terminal and having none.
programs = [program("praxis", console=sys.platform != "darwin")]
if sys.platform == "win32":
    programs.append(program("praxis-window", console=False))
folder = COLLECT(*programs, binaries, data, name="Praxis")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        [(credits.name, str(credits), "DATA")],
        name="Praxis.app",
        icon=str(extras / "praxis.icns"),
        bundle_identifier="org.praxis-workstation.Praxis",
        version=PRAXIS.version,
        info_plist={
            "LSApplicationCategoryType": "public.app-category.medical",
            "LSMinimumSystemVersion": installers.OLDEST_MACOS,
            "NSLocalNetworkUsageDescription": "Praxis reaches the EHR on your practice's network.",
        },
    )
