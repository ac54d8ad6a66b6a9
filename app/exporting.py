"""The one way that anything leaves the workspace as a file or on paper."""

import csv
import io
import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from app.errors import Refused
from app.workspace import Workspace

# A spreadsheet runs a cell that begins with one of these, or with its full-width twin.
_FORMULA = tuple("=+-@＝＋－＠")


def save(
    workspace: Workspace, path: Path, content: bytes, what: str, patients: Iterable[str] = ()
) -> Path:
    """Audited, readable only by its owner, and whole or not at all. It replaces an older file."""
    path = path.resolve()
    if path.is_relative_to(workspace.folder.resolve()):
        raise Refused("An export is not encrypted, so it cannot go in the workspace's folder")
    if not path.parent.is_dir():
        raise Refused(f"There is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise Refused(f"{path} is not a file")
    # Beside its destination, so that nothing is written anywhere the person did not choose.
    handle, name = tempfile.mkstemp(".part", ".praxis-", path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        # First, because an entry with no file does less harm than a file with no entry.
        _audit(workspace, f"exported {what}", patients, path.name)
        return Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def note_printing(workspace: Workspace, what: str, patients: Iterable[str] = ()) -> None:
    _audit(workspace, f"printed {what}", patients)


def _audit(workspace: Workspace, action: str, patients: Iterable[str], detail: str = "") -> None:
    with workspace.writing():
        for patient in dict.fromkeys(patients) or [""]:
            workspace.audit(action, patient, detail)


def spreadsheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV in which no text can run as a formula. The byte-order mark tells Excel it is UTF-8."""
    text = io.StringIO()
    # Quoted, so that a program which splits at semicolons finds no new cell inside one.
    writer = csv.writer(text, quoting=csv.QUOTE_STRINGS)
    writer.writerows([_inert(cell) for cell in row] for row in (header, *rows))
    return text.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA) else text
