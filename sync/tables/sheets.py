"""The cells of a text file or a workbook, as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from sync import limits
from sync.files import READ_ERRORS, InputFile
from sync.tables import spans
from sync.tables.vocabulary import known_among

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DAMAGED = "The workbook is damaged or incomplete. Save it again"
_SEPARATORS = ",\t;|"
_SAMPLE_LINES = 60
# What spreadsheets and their exporters put around text to keep it text: ="007" and '007.
_GUARDED = re.compile(r"""="(.*)"|'(?=[-+=@\d])(.*)""")
_PLAINER = str.maketrans("\xa0\u202f\u2009−‐‑", "   ---", "\ufeff\u200b\u200e\u200f\x1a")
_PLAINER |= {0xFF00 + offset: 0x20 + offset for offset in range(1, 95)}  # Full-width ASCII.


class Unreadable(Exception):
    def __init__(self, why: str, line: int | None = None) -> None:
        super().__init__(why)
        self.line = line


class Line(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    """`name` is empty for a text file, and `separator` for a workbook. Empty lines are left out."""

    name: str
    lines: list[Line]
    separator: str = ""
    # False if the last line has no line end, as when a copy was interrupted.
    ends_cleanly: bool = True


def read(file: InputFile) -> list[Sheet]:
    try:
        with file.open() as stream:
            data = stream.read(limits.LIST_FILE + 1) if file.size <= limits.LIST_FILE else None
    except READ_ERRORS as error:
        raise Unreadable(f"The file could not be opened: {error}") from None
    if data is None or len(data) > limits.LIST_FILE:
        raise Unreadable(f"A list may be {limits.LIST_FILE >> 20} MiB at most. Split it")
    # By content, since EHRs call tab-separated text .xls, and people rename workbooks .csv.
    return _workbook(data) if data.startswith(_WORKBOOK_MARKS) else [_text(data)]


def _text(data: bytes) -> Sheet:
    from charset_normalizer import from_bytes

    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded).rstrip("\0")):
        raise Unreadable("It is neither a workbook nor text. Save it as CSV UTF-8")
    if text.lstrip().startswith("<"):
        raise Unreadable("It is a web page or XML. Open it in Excel and save it as .xlsx")
    separator = max(_SEPARATORS, key=lambda each: _fit(text, each))
    _check_cells(text.count(separator) + max(text.count("\n"), text.count("\r")))
    return Sheet("", _kept(_split(text, separator)), separator, text.endswith(("\n", "\r")))


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in rows:
            yield start, cells
            start = rows.line_num + 1
    except csv.Error:
        raise Unreadable("A cell is too long. A quotation mark may be left open", start) from None


def _fit(text: str, separator: str) -> tuple[int, int]:
    """The right separator reveals the most headers, or else the most lines of one width."""
    rows = [cells for _, cells in islice(_split(text[:65_536], separator), _SAMPLE_LINES)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(map(known_among, rows), default=0), max(widths.values(), default=0)


def _workbook(data: bytes) -> list[Sheet]:
    import python_calamine as calamine

    try:
        _check_cells(spans.of(data))
    except READ_ERRORS as error:
        raise Unreadable(str(error) if str(error) == limits.OVERGROWN else _DAMAGED) from None
    sheets, cells = [], 0
    has_merges = b"opendocument" not in data[:100]  # calamine cannot give an .ods file's.
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            if about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=has_merges)
            _check_cells(cells := cells + (sheet.total_height + 1) * (sheet.total_width + 1))
            values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            rows = [
                [v.value if isinstance(v, calamine.CellError) else _spell(v) for v in row]
                for row in values
            ]
            # A cell merged down several rows speaks for each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            sheets.append(Sheet(about.name, _kept(enumerate(rows, 1))))
    except calamine.PasswordError:
        raise Unreadable("The workbook needs a password. Save a copy without one") from None
    except calamine.CalamineError:
        raise Unreadable(_DAMAGED) from None
    return sheets


def _check_cells(cells: int) -> None:
    if cells > limits.LIST_CELLS:
        raise Unreadable(
            f"A list may span {limits.LIST_CELLS:,} cells at most. "
            "Split it, or clear any stray cell far from the rest"
        )


def _spell(value: object) -> str:
    if isinstance(value, float):
        text = f"{value:.15g}"
        # A number that Excel holds as one is never in doubt, as the text "1.234" would be.
        return text + "0" if text[-4:-3] == "." else text
    return value.isoformat(" ", "seconds") if isinstance(value, datetime) else str(value)


def _kept(rows: Iterable[tuple[int, list[str]]]) -> list[Line]:
    lines: list[Line] = []
    tidy = _Tidied().__getitem__
    for count, (number, raw) in enumerate(rows):
        if count >= limits.LIST_ROWS:
            raise Unreadable(f"A list may have {limits.LIST_ROWS:,} rows at most. Split it")
        if any(cells := list(map(tidy, raw))):
            if any(cells[limits.LIST_COLUMNS :]):
                raise Unreadable(f"A list may have {limits.LIST_COLUMNS:,} columns at most", number)
            lines.append(Line(number, cells))
    return lines


class _Tidied(dict[str, str]):
    """Cells repeat, so each is tidied once, and held in memory once."""

    def __missing__(self, raw: str) -> str:
        text = normalize("NFC", raw).translate(_PLAINER).strip()
        if guarded := _GUARDED.fullmatch(text):
            text = guarded[1] or guarded[2] or ""
        self[raw] = text
        return text
