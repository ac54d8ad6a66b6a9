"""Reads the names of drugs from NLM's RxTerms release: the .zip, or the main .txt from it."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sync.files import open_archive

_MAIN = re.compile(r"RxTerms\d*\.txt", re.IGNORECASE)
_CODE = re.compile(r"[0-9]+")
_WANTED = "Choose the release as NLM ships it, such as RxTerms202409.zip or RxTerms202409.txt"

_File = Path | zipfile.Path


class NotRxTerms(Exception):
    def __init__(self, why: str) -> None:
        super().__init__(f"{why}. {_WANTED}")


@contextmanager
def release(path: Path) -> Iterator[tuple[str, Iterator[tuple[str, str]]]]:
    """Its name, and each (code, name) as it is read: retired drugs first, then current ones."""
    try:
        if path.suffix.lower() == ".zip":
            with open_archive(path, path.stat().st_size) as archive:
                members = [zipfile.Path(archive, name) for name in archive.namelist()]
                found = [each for each in members if _MAIN.fullmatch(each.name)]
                if len(found) != 1:
                    raise NotRxTerms(f"{path.name} does not hold one RxTerms release")
                yield found[0].stem, _names(found[0], members)
        elif path.name.lower().startswith("rxtermsarchive"):
            raise NotRxTerms(f"{path.name} holds only the retired drugs")
        else:
            yield path.stem, _names(path, path.parent.iterdir())
    # RuntimeError is how zipfile refuses a password or an unknown compression.
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise NotRxTerms(f"{path.name} could not be unpacked") from error
    except UnicodeDecodeError as error:
        raise NotRxTerms(f"{path.name} is not UTF-8 text") from error


def _names(main: _File, beside: Iterable[_File]) -> Iterator[tuple[str, str]]:
    retired = "rxtermsarchive" + main.name.lower().removeprefix("rxterms")
    for file in beside:
        if file.name.lower() == retired:
            yield from _rows(file)
    current = _rows(main)
    if not (first := next(current, None)):
        raise NotRxTerms(f"{main.name} lists no drugs")
    yield first
    yield from current


def _rows(file: _File) -> Iterator[tuple[str, str]]:
    with file.open("r", encoding="utf-8-sig") as lines:
        header = _fields(lines.readline(1000).upper())
        if not {"RXCUI", "FULL_NAME"} <= set(header):
            raise NotRxTerms(f"{file.name} does not begin with the columns RXCUI|…|FULL_NAME|…")
        code, name = header.index("RXCUI"), header.index("FULL_NAME")
        for number, row in enumerate(map(_fields, lines), 2):
            if not any(row):
                continue
            if len(row) < len(header) or not (_CODE.fullmatch(row[code]) and row[name]):
                raise NotRxTerms(f"{file.name}, line {number}, is not a whole row of RxTerms")
            yield f"rxnorm:{row[code]}", row[name]


def _fields(line: str) -> list[str]:
    """The format has no quoting, so a quotation mark is part of a name."""
    return [" ".join(field.split()) for field in line.split("|")]
