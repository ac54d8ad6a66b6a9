"""What goes into the bundle beyond what PyInstaller finds, and what stays out."""

import re
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import PackagePath, distribution
from pathlib import Path, PurePath

from installers.freezing import PRAXIS, Item

# Libraries import these only if they are there, or only for features that Praxis does not use.
UNUSED_MODULES = [
    *("PySide6.QtNetwork", "PySide6.QtOpenGL", "PIL", "hf_xet"),
    *("curses", "pydoc_data", "readline", "setuptools", "tkinter"),
]

_NATIVE = {
    "llama-cpp-python": r"llama_cpp/lib/(lib)?(llama|ggml[-a-z]*)\.(so|dll|dylib)",
    "sqlite-vec": r"sqlite_vec/vec0\.(so|dll|dylib)",
}
_QT_PLUGINS = re.compile(
    r"platforms/(lib)?q(windows|cocoa|xcb|wayland|offscreen)\."
    r"|(iconengines|imageformats)/(lib)?qsvg"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|platformthemes/libqxdg"
    r"|printsupport/|wayland-decoration-client/|wayland-shell-integration/libxdg"
)
# Translations and OpenGL go unused. The C runtime and the printers are the system's business.
# The last names a folder on the computer that built it.
_UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw|api-ms-win-|ucrtbase|libcups\.|direct_url\.json"
)


def modules() -> list[str]:
    """All of the wheel's, because rules, pages and models are imported by name."""
    found = (file.with_suffix("").parts for file in _own_files() if file.suffix == ".py")
    return [".".join(parts).removesuffix(".__init__") for parts in found]


def data() -> list[tuple[str, str]]:
    return [_placed(file) for file in _own_files() if file.suffix not in (".py", ".pyc")]


def native() -> list[tuple[str, str]]:
    """Libraries that are loaded by path, which PyInstaller cannot see."""
    return [
        _placed(file)
        for name, pattern in _NATIVE.items()
        for file in distribution(name).files or ()
        if re.fullmatch(pattern, file.as_posix())
    ]


def is_wanted(name: str) -> bool:
    path = PurePath(name).as_posix()
    if plugin := re.match(r"PySide6/(?:Qt/)?plugins/(.*)", path):
        return bool(_QT_PLUGINS.match(plugin[1]))
    return not _UNUSED_FILES.search(path)


def trimmed(binaries: list[Item], others: list[Item]) -> tuple[list[Item], list[Item]]:
    """Without what is unwanted, the libraries that only that needed, and links to either."""
    wanted = [_pythons_own(item) for item in binaries if is_wanted(item[0])]
    needed = _reached(wanted)
    kept = [item for item in wanted if _key(item[0]) in needed]
    gone = {_key(name) for name, _, _ in binaries} - needed
    return kept, [item for item in others if is_wanted(item[0]) and not _is_part_of(item, gone)]


def _is_part_of(item: Item, libraries: set[str]) -> bool:
    """A link to one of them, or on macOS anything in its framework."""
    name, _, kind = item
    frameworks = set(re.findall(r"(\w+)\.framework/", name.lower()))
    return bool(frameworks & libraries) or (kind == "SYMLINK" and _key(name) in libraries)


def _pythons_own(item: Item) -> Item:
    """Where Python brings a library that the system has too, it may need its own, newer one."""
    name, _, kind = item
    own = Path(sys.base_prefix, "lib", name)
    return (name, str(own), kind) if kind == "BINARY" and own.is_file() else item


def _reached(binaries: list[Item]) -> set[str]:
    from PyInstaller.depend.bindepend import get_imports

    sources = {_key(name): source for name, source, kind in binaries if kind != "SYMLINK"}
    due, reached = set(_loaded_directly(binaries)), set()
    while due:
        reached.add(name := due.pop())
        due |= {_key(each) for each, _ in get_imports(sources[name])} & sources.keys() - reached
    return reached


def _loaded_directly(binaries: Iterable[Item]) -> Iterator[str]:
    """All but Qt's own libraries and the system's, which something else has to ask for."""
    for name, _, kind in binaries:
        path = PurePath(name)
        is_qt = re.match(r"(lib)?Qt", path.name) and kind != "EXTENSION"
        is_loose = len(path.parts) == 1 and kind == "BINARY" and "python" not in name.lower()
        if kind != "SYMLINK" and not (is_qt or is_loose):
            yield _key(name)


def _key(name: str) -> str:
    return PurePath(name).name.lower()


def _own_files() -> list[PackagePath]:
    files = PRAXIS.files or ()
    return [file for file in files if file.parts[0].isidentifier() and file.parts[0] != "bin"]


def _placed(file: PackagePath) -> tuple[str, str]:
    return str(Path(file.locate())), str(file.parent)
