"""How many cells a workbook spans, found without loading it.

calamine sets aside memory for every cell up to the farthest, and ends the process if it cannot.
"""

import io
import re
import struct
from collections.abc import Iterator
from functools import reduce
from typing import IO

from sync import limits
from sync.files import open_archive

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})[^<>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([\s/][^<>]*|)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
# An .xls sheet's Dimensions record, for the row and the column after its last.
_XLS_DIMENSIONS = re.compile(rb"\0\x02\x0e\0..\0\0(..[\0\x01]\0).\0(.[\0\x01])\0\0", re.DOTALL)


def of(workbook: bytes) -> int:
    """Raises one of `READ_ERRORS` for an archive that is damaged or unpacks too far."""
    if not workbook.startswith(b"PK"):
        sizes = (struct.unpack("<IH", b"".join(each)) for each in _XLS_DIMENSIONS.findall(workbook))
        return sum(height * width for height, width in sizes)
    cells = 0
    with open_archive(io.BytesIO(workbook), len(workbook)) as archive:
        for member in archive.infolist():
            with archive.open(member) as xml:
                cells += (_of_ods if member.filename == "content.xml" else _of_xlsx)(xml)
    return cells


def _pieces(xml: IO[bytes]) -> Iterator[bytes]:
    """No tag lies across two of them."""
    rest = b""
    while piece := xml.read(limits.MIB):
        whole, end, rest = (rest[-limits.MIB :] + piece).rpartition(b">")
        yield whole + end


def _of_xlsx(xml: IO[bytes]) -> int:
    height, columns = 0, set[bytes]()
    for found in filter(None, map(_FILLED_CELL.findall, _pieces(xml))):
        letters, rows = zip(*found, strict=True)
        columns.update(letters)
        height = max(height, *map(int, set(rows)))
    widths = (reduce(lambda width, letter: 26 * width + letter - 64, each, 0) for each in columns)
    return height * max(widths, default=0)


def _of_ods(xml: IO[bytes]) -> int:
    cells = height = width = row = column = 0
    for piece in _pieces(xml):
        for tag, attributes in _ODS_TAG.findall(piece):
            repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"table":
                cells, height, width, row = cells + height * width, 0, 0, 0
            elif tag == b"table-row":
                row, column = row + repeats, 0
            else:
                column += repeats
                if b"value" in attributes or b"formula" in attributes:
                    height, width = row, max(width, column)
    return cells + height * width
