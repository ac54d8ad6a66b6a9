"""A Windows wheel of llama-cpp-python, made without Microsoft's compiler."""

import shutil
from pathlib import Path

from installers.steps import PROJECT, emptied, run
from installers.wine.rig import NATIVE

_WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-win_amd64\n"


def wheels(work: Path) -> Path:
    """The folder that holds it. It is compiled once."""
    folder = work / "llama-wheel"
    if not any(folder.glob("*.whl")):
        source, built = _source(work), work / "native"
        vendored = f"-DLLAMA_SOURCE={source / 'vendor' / 'llama.cpp'}"
        if not (built / "build.ninja").exists():
            run("cmake", "-G", "Ninja", "-S", NATIVE, "-B", built, vendored)
        run("cmake", "--build", built, "--target", "llama")
        _pack(source, built, emptied(folder))
    return folder


def _source(work: Path) -> Path:
    if not any(work.glob("llama_cpp_python-*/")):
        extra = PROJECT["optional-dependencies"]["models"]
        wanted = next(each for each in extra if each.startswith("llama-cpp-python"))
        run("uvx", "pip", "download", "--no-deps", "--no-binary=llama-cpp-python", wanted, cwd=work)
        shutil.unpack_archive(next(work.glob("llama_cpp_python-*.tar.gz")), work)
    return next(work.glob("llama_cpp_python-*/"))


def _pack(source: Path, built: Path, folder: Path) -> None:
    tree = folder / "tree"
    shutil.copytree(source / "llama_cpp", tree / "llama_cpp", ignore=shutil.ignore_patterns("lib"))
    libraries, about = emptied(tree / "llama_cpp/lib"), emptied(tree / f"{source.name}.dist-info")
    for library in built.rglob("*.dll"):
        shutil.copy(library, libraries)
    shutil.copy(source / "PKG-INFO", about / "METADATA")
    shutil.copy(source / "LICENSE.md", about)
    (about / "WHEEL").write_text(_WHEEL, "utf-8")
    run("uvx", "wheel", "pack", tree, "--dest-dir", folder)
