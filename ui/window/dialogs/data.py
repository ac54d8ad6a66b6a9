"""Choosing files to import, and reporting on them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.intake.formats import SUFFIXES
from ui.window.dialogs.base import Dialog
from ui.window.kit import choosers
from ui.window.kit.choosers import OnPaths
from ui.window.kit.controls import Button
from ui.window.kit.parts import Item, column, label

_MOST_LINES = 500


def choose_paths(parent: QWidget, then: OnPaths, *, folder: bool) -> None:
    if folder:
        choosers.folder(parent, "Import", lambda path: then([path]))
    else:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        choosers.files(parent, "Import", f"Records and lists ({patterns})", then)


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, take: OnPaths, preview: OnPaths) -> None:
        super().__init__(parent, "Import from the EHR")

        def choose(then: OnPaths, folder: bool = False) -> None:
            self.accept()
            choose_paths(parent, then, folder=folder)

        advice = label(
            "Choose FHIR exports, C-CDA documents, HL7 results, or CSV and Excel lists, loose or "
            "in a .zip. You can also drop files on the window. Importing the same files again "
            "changes nothing."
        )
        folder = Button("Choose a folder…", lambda: choose(take, folder=True))
        remap = Button("Preview a list…", lambda: choose(preview))
        self.lay_out(advice, "Choose files…", lambda: choose(take), folder, remap)


class ReportDialog(Dialog):
    """A few sentences, and a list that may be long."""

    def __init__(
        self, parent: QWidget, title: str, summary: str, lines: Sequence[object], *others: Item
    ) -> None:
        super().__init__(parent, title, width=720)
        more = [f"…and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setPlainText("\n".join([*map(str, lines[:_MOST_LINES]), *more]))
        self.details.setAccessibleName("Details")
        self.lay_out(
            column(label(summary), self.details if lines else None, gap=12), "", None, *others
        )
