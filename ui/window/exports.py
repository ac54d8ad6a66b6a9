"""Saving and printing from the window. What is saved or printed is made off its thread."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtGui import QPageSize
from PySide6.QtPrintSupport import QPrintDialog, QPrinter
from PySide6.QtWidgets import QDialog, QWidget

from app import exporting
from engine.views.printouts import Printout
from ui import printing
from ui.window.kit import choosers
from ui.window.session import Session


def choose_file(parent: QWidget, name: str, then: Callable[[Path], object]) -> None:
    """`name` is suggested, and must name no patient: the system remembers recent files."""
    choosers.new_file(parent, "Save (the file is not encrypted)", name, then)


def save(
    parent: QWidget,
    session: Session,
    name: str,
    make: Callable[[], bytes],
    what: str,
    patients: Sequence[str] = (),
    *,
    online: bool = False,
) -> None:
    """`what` completes "exported…" in the audit log. `online` is for a `make` that asks the EHR."""

    def write(path: Path) -> None:
        session.bridge.mutate(
            lambda: exporting.save(session.workspace, path, make(), what, patients),
            lambda saved: session.say(f"Saved {saved.name}"),
            online=online,
        )

    choose_file(parent, name, write)


def send_to_printer(
    parent: QWidget,
    session: Session,
    make: Callable[[], Sequence[Printout]],
    what: str,
    patients: Sequence[str] = (),
    *,
    online: bool = False,
) -> None:
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName("Praxis")  # Everyone who shares the printer can read this.
    printer.setPageSize(QPageSize(printing.LETTER))
    printer.setFullPage(True)

    def work() -> str:
        printouts = make()
        if file := printer.outputFileName():  # The dialog's "Print to file" is an export.
            pdf = printing.pdf(printouts)
            return (
                f"Saved {exporting.save(session.workspace, Path(file), pdf, what, patients).name}"
            )
        exporting.note_printing(session.workspace, what, patients)
        printing.paint(printer, printouts)
        return "Sent to the printer"

    dialog = QPrintDialog(printer, parent.window())
    dialog.setOption(QPrintDialog.PrintDialogOption.PrintPageRange, False)
    dialog.accepted.connect(lambda: session.bridge.mutate(work, session.say, online=online))
    dialog.finished.connect(dialog.deleteLater)
    QDialog.open(dialog)  # Its own `open` wants a slot.
