"""Third-party notices, from the files that are really in the bundle.

Each file is traced to a package, to Python, to `components.toml` or to a Debian package. One that
cannot be traced stops the build.
"""

import os
import re
import subprocess
import sys
import sysconfig
import textwrap
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distributions
from importlib.resources import files
from pathlib import Path

import msgspec
from msgspec import Struct

from installers.freezing import PRAXIS
from models.library import Entry

_LICENSE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_COMMON_LICENSES = Path("/usr/share/common-licenses")


class Notice(Struct, frozen=True):
    name: str
    license: str
    source: str
    holder: str = ""
    note: str = ""
    # Its own license files. Without any, the standard text of its license is given.
    texts: tuple[str, ...] = ()


class Component(Notice, frozen=True):
    files: str = "(?!)"
    inside: tuple[str, ...] = ()


def compose(sources: Iterable[str], models: Iterable[Entry] = ()) -> str:
    notices = [*_traced({Path(source) for source in sources}), *map(_model, models)]
    notices.sort(key=lambda notice: notice.name.lower())
    listing = "\n".join(f"  {notice.name}: {notice.license}" for notice in notices)
    opening = f"Praxis {PRAXIS.version} includes the work of others, on these terms.\n\n{listing}"
    return f"\n\n{'=' * 80}\n".join([opening, *map(_section, notices), *_standard(notices)]) + "\n"


def _traced(sources: set[Path]) -> Iterator[Notice]:
    owners = {
        os.path.normcase(str(file.locate())): package
        for package in distributions()
        for file in package.files or ()
    }
    table = (files(__package__) / "components.toml").read_bytes()
    components = msgspec.toml.decode(table, type=dict[str, list[Component]])["component"]
    packages: dict[str, Distribution] = {}
    named, strangers = set(), []
    for source in sources:
        matching = {each for each in components if re.match(each.files, source.name.lower())}
        if source.suffix != ".py":
            named |= matching
        if owner := owners.get(os.path.normcase(source)):
            packages[re.sub(r"[_.]", "-", owner.name.lower())] = owner
        elif not (matching or _is_pythons(source)):
            strangers.append(source)
    holders = {"python", *packages}
    yield _python()
    yield from (_package(each) for each in packages.values() if each.name != PRAXIS.name)
    yield from (each for each in components if each in named or holders & set(each.inside))
    yield from _debian(strangers)


def _is_pythons(source: Path) -> bool:
    homes = (sysconfig.get_path("stdlib"), Path(sys.base_prefix) / "DLLs")
    is_standard = any(source.resolve().is_relative_to(Path(home).resolve()) for home in homes)
    is_interpreter = bool(re.match(r"(lib)?python(3|$)", source.name.lower()))
    return is_interpreter or (is_standard and "site-packages" not in source.parts)


def _python() -> Notice:
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    text = next(file for home in homes for file in home.glob("LICENSE*.txt")).read_text("utf-8")
    name = f"Python {sysconfig.get_python_version()}"
    return Notice(name, "PSF-2.0", "https://www.python.org/", texts=(text,))


def _package(package: Distribution) -> Notice:
    about = package.metadata
    classified = [
        each.rpartition(":: ")[2]
        for each in about.get_all("Classifier", [])
        if each.startswith("License ::")
    ]
    stated = about.get("License-Expression") or ", ".join(classified) or about.get("License", "")
    texts = tuple(
        Path(str(file.locate())).read_text("utf-8", "replace")
        for file in package.files or ()
        if file.parts[0].endswith(".dist-info") and _LICENSE_FILE.search(str(file))
    )
    if not (stated or texts):
        raise SystemExit(f"{package.name} states no license")
    return Notice(
        f"{package.name} {package.version}",
        stated.strip().partition("\n")[0] or "See its text",
        f"https://pypi.org/project/{package.name}/{package.version}/",
        texts=texts,
    )


def _model(entry: Entry) -> Notice:
    source, change = f"https://huggingface.co/{entry.origin}", "Converted to GGUF for Praxis."
    return Notice(f"{entry.name} (model)", entry.license.title(), source, note=change)


def _debian(libraries: list[Path]) -> Iterator[Notice]:
    if not libraries:
        return
    owners = {}
    if sys.platform == "linux":
        # By their last two parts, because /lib and /usr/lib are one folder under two names.
        patterns = [f"*/{each.parent.name}/{each.name}" for each in libraries]
        found = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
        owners = {Path(line).name: line.partition(":")[0] for line in found.splitlines()}
    if unknown := [str(each) for each in libraries if each.name not in owners]:
        raise SystemExit(f"Whose are these? Add them to components.toml: {', '.join(unknown)}")
    for name in set(owners.values()):
        text = Path("/usr/share/doc", name, "copyright").read_text("utf-8", "replace")
        source = f"`apt-get source {name}`, on the system that built this"
        yield Notice(name, "See its text", source, texts=(text,))


def _section(notice: Notice) -> str:
    lines = [notice.name, f"License: {notice.license}", f"Source: {notice.source}"]
    if notice.holder:
        lines.append(f"Copyright (c) {notice.holder}")
    note = textwrap.fill(notice.note, 80, break_long_words=False, break_on_hyphens=False)
    return "\n\n".join(filter(None, ["\n".join(lines), note, *map(str.strip, notice.texts)]))


def _standard(notices: list[Notice]) -> Iterator[str]:
    """The full text of each license that is only named above."""
    named = {"GPL-3.0"}  # Qt's LGPL is a set of additions to it.
    for notice in notices:
        if not notice.texts:
            named.update(re.findall(r"[\w.-]+", notice.license))
    for name in sorted(named):
        if (text := files("spdx") / "data" / f"{name}.txt").is_file():
            yield f"{name}\n\n{text.read_text('utf-8').strip()}"
    cited = "".join(text for notice in notices for text in notice.texts)
    for name in sorted(set(re.findall(r"common-licenses/([\w.-]*\w)", cited))):
        if (path := _COMMON_LICENSES / name).is_file():
            yield f"{path}\n\n{path.read_text('utf-8').strip()}"
