"""The files inside the paths that a person chose: folders, .zip and .gz are opened in place."""

import gzip
import time
import zlib
from collections.abc import Buffer, Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from io import BufferedReader, RawIOBase
from lzma import LZMAError
from math import inf
from pathlib import Path, PurePosixPath
from typing import IO, cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from sync import limits

# What a damaged, locked or encrypted file or archive raises.
READ_ERRORS = (OSError, EOFError, zlib.error, LZMAError, BadZipFile, RuntimeError, UnicodeError)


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
    # The most that a .gz inside an archive may unpack to, or the two ratios would multiply.
    room: float = inf

    @property
    def suffix(self) -> str:
        """In lower case, and looking through .gz."""
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def _is_gzipped(self) -> bool:
        return self.path.suffix.lower() == ".gz"

    @property
    def likely_size(self) -> int:
        """When unpacked, which a .gz does not say."""
        return self.size * (20 if self._is_gzipped else 1)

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
                data = stream.read(largest + 1) if self.size <= largest else None
        except READ_ERRORS as error:
            raise Unreadable(getattr(error, "strerror", None) or str(error)) from error
        if data is None or len(data) > largest:
            raise Unreadable(f"A file of this kind may be at most {largest >> 20} MiB")
        return data

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.opener() as stream:
            raw = _Gunzipped(stream, self.room) if self._is_gzipped else cast(RawIOBase, stream)
            yield BufferedReader(raw, 1 << 16)


class _Gunzipped(RawIOBase):
    """Measured as it is read, since a .gz does not say how large it is."""

    def __init__(self, packed: IO[bytes], room: float) -> None:
        self._packed, self._room, self._given = packed, room, 0
        self._file = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._given

    def readinto(self, buffer: Buffer, /) -> int:
        # One read at a time, or the last good lines of a cut-off file would be lost.
        size = self._file.readinto1(memoryview(buffer)[: limits.MIB])
        self._given += size
        if self._given > self._room or limits.is_overgrown(self._packed.tell(), self._given):
            raise OSError(limits.OVERGROWN)
        return size


class _Archive(ZipFile):
    def __reduce__(self) -> tuple[Callable[[str], ZipFile], tuple[str | None]]:
        """Another process opens it for itself."""
        return _reopened, (self.filename,)


@lru_cache(maxsize=1)
def _reopened(path: str) -> ZipFile:
    return ZipFile(path)


def open_archive(stream: Path | IO[bytes], size: int) -> ZipFile:
    """Refuses one that says it is a bomb. zipfile gives no more of a member than it declares."""
    archive = _Archive(stream)
    if limits.is_overgrown(size, sum(info.file_size for info in archive.infolist())):
        archive.close()
        raise OSError(limits.OVERGROWN)
    return archive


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
            return [InputFile(path, stat.st_size, partial(_open_plain, file), stat.st_mtime)]
        archive = archives.enter_context(open_archive(file, file.stat().st_size))
    except READ_ERRORS as error:
        return [InputFile(path, 0, partial(_raise, error))]
    for info in archive.infolist():  # As some Windows tools write them.
        info.filename = info.filename.replace("\\", "/")
    return [
        InputFile(
            path / info.filename.lstrip("/"),
            info.file_size,
            partial(archive.open, info),
            _saved(info),
            limits.EXPANSION * info.compress_size + limits.SMALL_UNPACKED / len(archive.filelist),
        )
        for info in sorted(archive.infolist(), key=lambda info: info.filename)
        if not info.is_dir() and not _is_litter(PurePosixPath(info.filename).parts)
    ]


def _open_plain(file: Path) -> IO[bytes]:
    return file.open("rb")


def _saved(info: ZipInfo) -> float:
    return time.mktime((*info.date_time, 0, 0, -1))


def _raise(error: Exception) -> IO[bytes]:
    """Defers a failure until the file's turn, where it is reported like any other."""
    raise error
