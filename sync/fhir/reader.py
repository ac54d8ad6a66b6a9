"""FHIR files: a resource or a Bundle to a file, or one to a line."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO

import msgspec

from engine.chart import KINDS
from engine.records import Fault, Parcel
from sync import limits
from sync.fhir.decoding import NOT_UTF8, Decoder
from sync.fhir.losses import UNKNOWN_KINDS, kinds_named_in, presume, salvage
from sync.files import READ_ERRORS, InputFile, NotOurFormat, Unreadable

_LINE_SUFFIXES = (".ndjson", ".jsonl")
_PARCEL_BYTES = 2 << 20
_AT_BYTE = re.compile(r" \(byte (\d+)\)")


def read(file: InputFile) -> Iterator[tuple[Parcel, int]]:
    """The file's parcels, each with the bytes read so far. Raises `NotOurFormat` if not FHIR."""
    reader = _Reader(file)
    try:
        with file.open() as stream:
            for parcel in reader.parcels(stream):
                yield parcel, stream.tell()
    except (*READ_ERRORS, Unreadable) as error:
        reader.give_up(getattr(error, "strerror", None) or str(error))
    yield reader.last_parcel(), file.size


class _Reader:
    def __init__(self, file: InputFile) -> None:
        self._name, self._suffix = str(file.path), file.suffix
        self._is_named_json = self._suffix in (".json", *_LINE_SUFFIXES)
        self._decoder = Decoder(self._name)
        # Held to the end, when it is known whether this is FHIR and what kinds of record it holds.
        self._faults: list[Fault] = []
        # A Bulk export names each file after its type, which helps when nothing in it can be read.
        self._kinds = set(kinds_named_in(file.path.name))
        self._has_content = self._is_damaged = False

    def parcels(self, stream: IO[bytes]) -> Iterator[Parcel]:
        lines = _numbered_lines(stream)
        start, first = next(lines, (0, b""))
        self._has_content = bool(first)
        if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and self._is_named_json:
            raise Unreadable("It is saved as UTF-16; save it as UTF-8")
        if not first or not (first.lstrip().startswith((b"{", b"[")) or self._is_named_json):
            return
        if not self._is_one_to_a_line(first):
            self._decode(_joined(first, iter(partial(stream.read, _PARCEL_BYTES), b"")), start)
            return
        size = 0
        for number, line in chain([(start, first)], lines):
            if size > _PARCEL_BYTES or self._decoder.parcel.whole:
                size = 0
                yield self._take()
            size += len(line)
            self._decode(line, number)
            if len(self._faults) + len(self._decoder.parcel.faults) > limits.FAULTS:
                if self._decoder.has_met_fhir or self._is_damaged:
                    raise Unreadable(f"More than {limits.FAULTS:,} records could not be read")
                return

    def _is_one_to_a_line(self, first: bytes) -> bool:
        line = first.strip()
        if self._suffix in _LINE_SUFFIXES:
            return line not in (b"{", b"[")
        return line.endswith(b"}") and line.count(b"{") == line.count(b"}")

    def _decode(self, document: bytes, line: int) -> None:
        try:
            self._decoder.read(document, line)
        except limits.Exceeded as error:
            self._lose(document, line, str(error))
        except UnicodeDecodeError:
            self._lose(document, line, NOT_UTF8)
        except msgspec.DecodeError as error:
            at = _AT_BYTE.search(str(error))
            line += document.rstrip().count(b"\n", 0, int(at[1]) if at else None)
            self._lose(document, line, _AT_BYTE.sub("", str(error)))

    def _lose(self, wreck: bytes, line: int, why: str) -> None:
        self._is_damaged |= self._is_named_json or b"resourceType" in wreck
        self._decoder.parcel.faults.append(salvage(wreck, self._name, line, why))

    def give_up(self, why: str) -> None:
        self._is_damaged = True
        self._decoder.parcel.faults.append(Fault(self._name, None, why, "", UNKNOWN_KINDS))

    def _take(self) -> Parcel:
        parcel, self._decoder.parcel = self._decoder.parcel, Parcel()
        self._kinds.update({record.kind for record in parcel.records})
        self._faults += parcel.faults
        parcel.faults = []
        return parcel

    def last_parcel(self) -> Parcel:
        if not (self._decoder.has_met_fhir or self._is_damaged):
            raise NotOurFormat("not a format that Praxis reads" if self._has_content else "empty")
        parcel = self._take()
        likely = sorted(self._kinds & KINDS.keys())
        parcel.faults = [presume(fault, likely) for fault in self._faults]
        return parcel


def _numbered_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    most = min(_PARCEL_BYTES, limits.FHIR_DOCUMENT)
    read_on, last_filled = partial(stream.readline, most), 0
    for number, line in enumerate(iter(read_on, b""), 1):
        if len(line) == most and not line.endswith(b"\n"):
            line = _joined(line, iter(read_on, b""), until=b"\n")
        # Files that were joined together can have a byte order mark on any line.
        if (content := line.removeprefix(codecs.BOM_UTF8)) and not content.isspace():
            last_filled = number
            yield number, content
        elif number - last_filled > limits.BLANK_LINES:
            raise Unreadable(f"It has more than {limits.BLANK_LINES:,} blank lines in a row")


def _joined(first: bytes, pieces: Iterator[bytes], until: bytes | None = None) -> bytes:
    """In one buffer, so that refusing a document takes no more memory than the limit."""
    whole = BytesIO()
    for piece in chain([first], pieces):
        if whole.tell() + len(piece) > limits.FHIR_DOCUMENT:
            most = limits.FHIR_DOCUMENT // limits.MIB
            raise Unreadable(
                f"One resource or Bundle may be at most {most} MiB; export it as NDJSON"
            )
        whole.write(piece)
        if until and piece.endswith(until):
            break
    return whole.getvalue()
