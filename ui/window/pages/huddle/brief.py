"""One patient's pre-visit brief."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.care import huddle
from engine.huddle.brief import Brief
from engine.views.printouts import Printout, naming
from ui import printing
from ui.window import exports
from ui.window.dialogs import source
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import Scroller
from ui.window.session import Session
from ui.window.workflows.sheet import sheet

_WHAT = "a pre-visit brief"


def open_brief(parent: QWidget, session: Session, patient: str) -> None:
    read = partial(huddle.brief, session.workspace, patient)
    session.bridge.query("brief", read, lambda brief: BriefDialog(parent, session, brief).open())


class BriefDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, brief: Brief) -> None:
        super().__init__(parent, "Pre-visit brief", naming(brief.patient), width=900)
        self._session, self._brief, self._whose = session, brief, [brief.patient.id]
        open_source = partial(source.open_source, self, session, brief.patient.id)
        body = Scroller()
        body.show_content(sheet(brief.paper, open_source))
        actions = (
            Button("Print…", self._print, "P"),
            Button("Save PDF…", self._save),
            Button("Open the chart", self._open_chart, "O"),
        )
        self.lay_out(body, "", None, *actions)
        self.setMinimumHeight(min(960, parent.window().height() - 90))
        self.setFocus()
        bind(self, "P", self._print)
        bind(self, "O", self._open_chart)
        for keys, direction in (("PgDown", 1), ("PgUp", -1)):
            bind(self, keys, partial(body.turn_page, direction), repeat=True)

    def _print(self) -> None:
        make = partial(_page, self._brief)
        exports.send_to_printer(self, self._session, make, _WHAT, self._whose)

    def _save(self) -> None:
        brief = self._brief
        exports.save(
            self, self._session, "brief.pdf", lambda: printing.pdf(_page(brief)), _WHAT, self._whose
        )

    def _open_chart(self) -> None:
        self.accept()
        self._session.open_patient(self._brief.patient.id)


def _page(brief: Brief) -> list[Printout]:
    return [brief.on_one_page(printing.fits_one_page)]
