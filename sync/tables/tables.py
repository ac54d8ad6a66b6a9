"""Finding the tables in a sheet: their headers and rows, without titles, totals and footers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from itertools import zip_longest

from engine.terminology.unrecognized import analytes_in
from sync.tables import vocabulary
from sync.tables.layout import Field, ListOf
from sync.tables.sheets import Line, Sheet
from sync.tables.vocabulary import is_known, known_among, plain

_MOST_TITLE_LINES = 50
_DATA = re.compile(r"[-+<>]?[\d.,/: -]+")
_FURNITURE = re.compile(
    r"#(?![\w/])|[-=*`]{3}|\(?\d[\d,]* (?:rows?|records?|patients?|results?|items?)\b|page \d"
    r"|(?:(?:grand |sub-? ?)?totals?|sum|count|average|mean|end of|printed|generated|exported"
    r"|run (?:by|on|date)|report(?:ed)?|confidential|source|notes?)(?:$|[: ])",
    re.IGNORECASE,
)


@dataclass
class Table:
    sheet: Sheet
    # The names of its sheet and its file, and its title, any of which may say what it lists.
    names: tuple[str, ...]
    line: int
    headers: list[str]
    rows: list[Line]

    @cached_property
    def keys(self) -> list[str]:
        """A plain header for each column, numbered if it is empty or comes again."""
        seen: Counter[str] = Counter()
        keys = []
        for key in (plain(header) or "untitled" for header in self.headers):
            seen[key] += 1
            keys.append(f"{key}{seen[key]}" if seen[key] > 1 else key)
        return keys

    @cached_property
    def labels(self) -> list[str]:
        """What to call each column, no two alike."""
        return [
            header if plain(header) == key else f"{header} (column {at})".strip()
            for at, (header, key) in enumerate(zip(self.headers, self.keys, strict=True), 1)
        ]

    @property
    def is_cut_off(self) -> bool:
        """Whether the last row alone is short, and has no line end."""
        widths = [len(row.cells) >= len(self.headers) for row in self.rows]
        return not self.sheet.ends_cleanly and widths[-1:] == [False] and all(widths[:-1])

    @cached_property
    def named_kind(self) -> ListOf | None:
        called = map(vocabulary.kinds_called, self.names)
        return next((kinds[0] for kinds in called if len(kinds) == 1), None)

    @cached_property
    def is_of_the_past(self) -> bool:
        """Its name says that its rows have ended. A title might only say that it has none such."""
        return any(map(vocabulary.says_ended, self.names[:2]))

    @cached_property
    def is_of_relatives(self) -> bool:
        is_called_so = any(re.search("familyh(?:x|istory)", plain(name)) for name in self.names[:2])
        has_column = not {"relative", "relation", "familymember"}.isdisjoint(self.keys)
        return is_called_so or (has_column and ListOf.PROBLEMS in self.marked_kinds)

    @cached_property
    def marked_kinds(self) -> list[ListOf]:
        said = {each for header in self.headers for each in vocabulary.spellings(header)[:2]}
        return [kind for kind in ListOf if said & vocabulary.marks(kind)]

    @cached_property
    def shape(self) -> str:
        """Where only the name tells such lists apart, the name is part of the shape."""
        vague = not self.marked_kinds and "description" in self.keys
        keys = sorted(filter(None, map(plain, self.headers)))
        keys += ["(ended)"] * self.is_of_the_past + ["(relatives)"] * self.is_of_relatives
        return sha256(repr((keys, vague and str(self.named_kind))).encode()).hexdigest()[:12]

    def column(self, index: int, most: int | None = None) -> list[str]:
        """Its values that are not empty, each once."""
        cells = (row.cells[index] for row in self.rows[:most] if index < len(row.cells))
        return list(filter(None, dict.fromkeys(cells)))


def find(sheet: Sheet, file_name: str) -> Iterator[Table]:
    lines = sheet.lines
    if not lines:
        return
    first = _first_header(lines)
    titles = [line.cells for line in lines[:first]]
    names = (sheet.name, file_name, " ".join(cell for cells in titles for cell in cells))
    header, rows = lines[first], list[Line]()
    could_head, is_furniture = cache(is_known), cache(_FURNITURE.match)
    for line in lines[first + 1 :]:
        cells = line.cells
        lead = cells[0] or next(filter(None, cells))
        if cells == header.cells or cells in titles or _is_a_rule(lead, cells):
            continue
        if could_head(lead) and _heads_a_table(cells):
            yield _table(sheet, names, header, rows)
            header, rows = line, []
        elif not (is_furniture(lead) and _is_sparse(cells, header.cells)):
            rows.append(line)
    yield _table(sheet, names, header, rows)


def _first_header(lines: Sequence[Line]) -> int:
    """The first line of known headers; failing that, the first that is as wide as the rest."""
    top = [_filled(line.cells) for line in lines[:_MOST_TITLE_LINES]]
    widest = max(map(len, top))
    wordy = [at for at, cells in enumerate(top) if not any(map(_DATA.fullmatch, cells))]
    known = (at for at in wordy if known_among(top[at]) >= max(2, widest / 4))
    headed = (at for at in wordy if _heads_a_table(top[at]))
    wide = (at for at, cells in enumerate(top) if len(cells) > widest / 2)
    return next(headed, next(known, next(wide)))


def _heads_a_table(cells: Sequence[str]) -> bool:
    person = vocabulary.headers(None)
    naming = {*person[Field.MRN], *person[Field.PATIENT_ID], *person[Field.BORN]}
    said = {each for cell in cells for each in vocabulary.spellings(cell)}
    is_label = any(cell.endswith(":") for cell in cells) and known_among(cells) < 3
    is_data = any(map(_DATA.fullmatch, cells))
    return known_among(cells) >= 2 and bool(said & naming) and not (is_label or is_data)


def _is_a_rule(lead: str, cells: Sequence[str]) -> bool:
    return not lead[0].isalnum() and not re.search(r"[^\W_]|%", "".join(cells))


def _filled(cells: Sequence[str]) -> list[str]:
    return list(filter(None, cells))


def _is_sparse(cells: Sequence[str], headers: Sequence[str]) -> bool:
    """A total holds its label and numbers. A row about Mr. Count holds words and dates too."""
    rest = _filled(cells)[1:]
    only_numbers = all(re.fullmatch(r"[-+$]?[\d., ]+%?", cell) for cell in rest)
    return only_numbers or len(rest) + 1 <= len(_filled(headers)) / 2


def _table(sheet: Sheet, names: tuple[str, ...], header: Line, rows: list[Line]) -> Table:
    headers = [" ".join(cell.split()) for cell in header.cells]
    if rows and _holds_units(rows[0].cells, headers):
        units = (cell.strip("()[]-") for cell in rows.pop(0).cells)
        pairs = zip_longest(headers, units, fillvalue="")
        headers = [
            name if f"({unit})" in f"{name}()" else f"{name} ({unit})" for name, unit in pairs
        ]
    while rows and _is_remark(rows[-1].cells):
        rows.pop()
    return Table(sheet, names, header.number, headers, rows)


def _holds_units(cells: Sequence[str], headers: Sequence[str]) -> bool:
    lead = next(at for at, header in enumerate(headers) if header)
    cells = [cell.strip("-") for cell in cells]
    filled = _filled(cells)
    has_unit = any(analytes_in(cell.strip("()[]")) for cell in filled)
    return has_unit and not any(cells[lead : lead + 1]) and not any(map(_DATA.fullmatch, filled))


def _is_remark(cells: Sequence[str]) -> bool:
    """A sentence by itself under the table, and not a row with another separator."""
    filled = _filled(cells)
    return len(filled) == 1 and " " in filled[0] and len(re.findall(r"[;\t|]", filled[0])) < 2
