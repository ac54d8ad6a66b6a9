"""FHIR files: a resource or a Bundle to a file, or one to a line."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import chain
from typing import IO, NamedTuple

import msgspec

from engine.chart import LOSABLE
from engine.intake.records import Fault, Parcel
from sync import limits
from sync.fhir.decoding import NOT_UTF8, Decoder
from sync.fhir.losses import UNKNOWN_KINDS, kinds_named_in, presume, salvage
from sync.files import READ_ERRORS, InputFile, NotOurFormat, Unreadable

_LINE_SUFFIXES = (".ndjson", ".jsonl")
_STRETCH_BYTES = 1 << 20
_AT_BYTE = re.compile(r" \(byte (\d+)\)")


type _Lines = list[tuple[int, bytes]]
# Like `map`, but it may use other processes. Its last argument weighs a job.
type Share = Callable[
    [Callable[[_Lines], _Stretch], Iterable[_Lines], Callable[[_Lines], float]], Iterable[_Stretch]
]


def read(file: InputFile, share: Share) -> Iterator[tuple[Parcel, int]]:
    """The file's parcels, each with the bytes read so far. Raises `NotOurFormat` if not FHIR."""
    reader = _Reader(file, share)
    try:
        with file.open() as stream:
            for parcel in reader.parcels(stream):
                yield parcel, reader.position
    except (*READ_ERRORS, Unreadable) as error:
        reader.give_up(error)
    yield reader.last_parcel(), file.size


class _Stretch(NamedTuple):
    """What some whole documents held."""

    parcels: list[Parcel]
    size: int
    # Rather than something else that is written in JSON.
    is_fhir: bool


class _Reader:
    def __init__(self, file: InputFile, share: Share) -> None:
        self._name, self._suffix, self._share = str(file.path), file.suffix, share
        self._is_named_json = self._suffix in (".json", *_LINE_SUFFIXES)
        # Held to the end, when it is known whether this is FHIR and what kinds of record it holds.
        self._faults: list[Fault] = []
        # A Bulk export names each file after its type, which helps when nothing in it can be read.
        self._kinds = set(kinds_named_in(file.path.name))
        self._has_content = self._is_fhir = False
        self._broke_off: Exception | None = None
        self.position = 0

    def parcels(self, stream: IO[bytes]) -> Iterator[Parcel]:
        lines = _numbered_lines(stream)
        start, first = next(lines, (0, b""))
        self._has_content = bool(first)
        if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and self._is_named_json:
            raise Unreadable("It is saved as UTF-16; save it as UTF-8")
        if not first or not (first.lstrip().startswith((b"{", b"[")) or self._is_named_json):
            return
        decode = partial(_decode, self._name, self._is_named_json)
        if not self._is_one_to_a_line(first):
            whole = _joined(first, iter(partial(stream.read, _STRETCH_BYTES), b""))
            yield from self._take(decode([(start, whole)]))
            return
        for stretch in self._share(
            decode, self._in_stretches(chain([(start, first)], lines)), _weight
        ):
            yield from self._take(stretch)
            if len(self._faults) > limits.FAULTS:
                if self._is_fhir:
                    del self._faults[limits.FAULTS + 1 :]
                    raise Unreadable(f"More than {limits.FAULTS:,} records could not be read")
                return
        if self._broke_off:
            raise self._broke_off

    def _is_one_to_a_line(self, first: bytes) -> bool:
        line = first.strip()
        if self._suffix in _LINE_SUFFIXES:
            return line not in (b"{", b"[")
        return line.endswith(b"}") and line.count(b"{") == line.count(b"}")

    def _in_stretches(self, lines: Iterator[tuple[int, bytes]]) -> Iterator[_Lines]:
        """If the file breaks off, the lines before that are still read."""
        stretch, size = [], 0
        try:
            for line in lines:
                stretch.append(line)
                size += len(line[1])
                if size > _STRETCH_BYTES:
                    yield stretch
                    stretch, size = [], 0
        except (*READ_ERRORS, Unreadable) as error:
            self._broke_off = error
        yield stretch

    def _take(self, stretch: _Stretch) -> Iterator[Parcel]:
        self._is_fhir |= stretch.is_fhir
        self.position += stretch.size
        for parcel in stretch.parcels:
            self._kinds.update({record.kind for record in parcel.records})
            self._faults += parcel.faults
            parcel.faults = []
            if self._is_fhir:
                yield parcel

    def give_up(self, error: Exception) -> None:
        why = getattr(error, "strerror", None) or str(error)
        self._is_fhir = True
        self._faults.append(Fault(self._name, None, why, "", UNKNOWN_KINDS))

    def last_parcel(self) -> Parcel:
        if not self._is_fhir:
            raise NotOurFormat("not a format that Praxis reads" if self._has_content else "empty")
        likely = sorted(self._kinds & LOSABLE)
        return Parcel(faults=[presume(fault, likely) for fault in self._faults])


def _decode(file: str, is_named_json: bool, documents: _Lines) -> _Stretch:
    decoder, parcels, faults, is_damaged = Decoder(file), [], 0, False
    for line, document in documents:
        if fault := _fault_in(decoder, file, line, document):
            is_damaged |= is_named_json or b"resourceType" in document
            decoder.parcel.faults.append(fault)
        if faults + len(decoder.parcel.faults) > limits.FAULTS:
            break
        if decoder.parcel.whole:
            faults += len(decoder.parcel.faults)
            parcels.append(decoder.parcel)
            decoder.parcel = Parcel()
    is_fhir = decoder.has_met_fhir or is_damaged
    return _Stretch([*parcels, decoder.parcel], _size(documents), is_fhir)


def _fault_in(decoder: Decoder, file: str, line: int, document: bytes) -> Fault | None:
    """Reads the document, unless it is not JSON."""
    try:
        decoder.read(document, line)
    except limits.Exceeded as error:
        return salvage(document, file, line, str(error))
    except UnicodeDecodeError:
        return salvage(document, file, line, NOT_UTF8)
    except msgspec.DecodeError as error:
        at = _AT_BYTE.search(str(error))
        line += document.rstrip().count(b"\n", 0, int(at[1]) if at else None)
        return salvage(document, file, line, _AT_BYTE.sub("", str(error)))
    return None


def _size(documents: _Lines) -> int:
    return sum([len(document) for _, document in documents])


def _weight(documents: _Lines) -> float:
    return _size(documents) / _STRETCH_BYTES


def _numbered_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    most = min(_STRETCH_BYTES, limits.FHIR_DOCUMENT)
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
