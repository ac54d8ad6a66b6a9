"""Printouts to PDF or to a printer, on US Letter, from any thread and with or without a display.

This loads Qt, so a command imports it only once it has something to print.
"""

import sys
from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QFontDatabase, QPagedPaintDevice, QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from app.errors import Refused
from engine.views.printouts import Printout
from ui.printing.pages import paginate
from ui.printing.typesetting import INCH

LETTER = QPageSize.PageSizeId.Letter


def pdf(printouts: Sequence[Printout]) -> bytes:
    """Each printout begins a page, and numbers its own."""
    _start_qt()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("Praxis")
    writer.setPageSize(QPageSize(LETTER))
    writer.setPageMargins(QMarginsF())
    paint(writer, printouts)
    return bytes(buffer.data().data())


def paint(device: QPagedPaintDevice, printouts: Sequence[Printout]) -> None:
    if not printouts:
        raise Refused("There is nothing to print")
    painter = QPainter()
    if not painter.begin(device):
        raise Refused("The printer could not be started")
    try:
        painter.scale(device.logicalDpiX() / INCH, device.logicalDpiY() / INCH)
        for number, page in enumerate(page for each in printouts for page in paginate(each)):
            if number:
                device.newPage()
            for mark in page:
                mark.paint(painter)
    finally:
        painter.end()


def fits_one_page(printout: Printout) -> bool:
    _start_qt()
    return len(paginate(printout)) == 1


def _start_qt() -> None:
    if not QApplication.instance():
        # Elsewhere there is always a desktop, and only its own platform knows the fonts.
        QApplication(["praxis", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise Refused("This computer has no fonts to print with. Install one, such as DejaVu Sans")
