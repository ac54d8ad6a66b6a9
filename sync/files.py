"""The files inside the paths that a person chose: folders, .zip and .gz are opened in place."""

import gzip
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BufferedReader
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

# What a damaged, locked or encrypted file or archive raises.
READ_ERRORS = (OSError, EOFError, zlib.error, LZMAError, BadZipFile, RuntimeError)


class NotOurFormat(Exception):
    """A file holds something that no reader takes. That is a note, not a failure."""


class Unreadable(Exception):
    """Ends the reading of a file, and says why."""


@dataclass(frozen=True)
class InputFile:
    path: PurePosixPath
    size: int
    opener: Callable[[], IO[bytes]]
    # The instant at which it was last saved, if that is known.
    modified: float = 0

    @property
    def suffix(self) -> str:
        """In lower case, and looking through .gz."""
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def _is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    def head(self) -> bytes:
        """Enough of the start to tell its format by. Whoever reads it reports any failure."""
        try:
            with self.open() as stream:
                return stream.read(16 << 10)
        except READ_ERRORS:
            return b""

    def whole(self, largest: int) -> bytes:
        """Raises `Unreadable`. It is measured as it is read, since an archive's sizes can lie."""
        try:
            with self.open() as stream:
                data = stream.read(largest + 1)
        except READ_ERRORS as error:
            raise Unreadable(getattr(error, "strerror", None) or str(error)) from error
        if len(data) > largest:
            raise Unreadable(f"A file of this kind may be at most {largest >> 20} MiB")
        return data

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.opener() as stream:
            if self._is_gzipped:
                # With no second buffer, which would lose the last good lines of a cut-off file.
                yield cast(IO[bytes], gzip.GzipFile(fileobj=stream))
            else:
                yield BufferedReader(cast(BufferedReader, stream), 1 << 16)


@contextmanager
def gather(paths: Iterable[Path]) -> Iterator[list[InputFile]]:
    """In order of name, so that the order of the arguments changes nothing."""
    with ExitStack() as archives:
        files = sorted({file.resolve(): file for path in paths for file in walk(path)}.values())
        yield [member for file in files for member in _members(file, archives)]


def walk(path: Path) -> Iterable[Path]:
    if not path.is_dir():
        return [path]
    inside = (each for each in path.rglob("*") if each.is_file())
    return (each for each in inside if not _is_litter(each.relative_to(path).parts))


def _is_litter(parts: Iterable[str]) -> bool:
    """What operating systems leave in folders and archives."""
    return any(part == "__MACOSX" or (part[0] == "." and part.strip(".")) for part in parts)


def name_of(file: Path) -> str:
    """Its path as text that can be stored, whatever bytes the file system allows."""
    return file.as_posix().encode(errors="replace").decode()


def _members(file: Path, archives: ExitStack) -> list[InputFile]:
    path = PurePosixPath(name_of(file))
    try:
        if file.suffix.lower() != ".zip":
            stat = file.stat()
            return [InputFile(path, stat.st_size, lambda: file.open("rb"), stat.st_mtime)]
        archive = archives.enter_context(ZipFile(file))
    except READ_ERRORS as error:
        return [InputFile(path, 0, partial(_raise, error))]
    return [
        InputFile(
            path / info.filename.lstrip("/"),
            info.file_size,
            partial(archive.open, info),
            _saved(info),
        )
        for info in sorted(archive.infolist(), key=lambda info: info.filename)
        if not info.is_dir() and not _is_litter(PurePosixPath(info.filename).parts)
    ]


def _saved(info: ZipInfo) -> float:
    return time.mktime((*info.date_time, 0, 0, -1))


def _raise(error: Exception) -> IO[bytes]:
    """Defers a failure until the file's turn, where it is reported like any other."""
    raise error
