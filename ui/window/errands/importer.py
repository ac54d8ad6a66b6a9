"""The way from chosen or dropped files to the report of their import."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.cards import reviewing
from app.intake import importing
from app.intake.importing import Imported
from app.progress import Progress
from app.tables import mapping
from app.tables.found import Found
from engine.agents.runs import Trigger
from ui.window.dialogs.data import ImportDialog, ReportDialog
from ui.window.dialogs.mapping import MappingDialog
from ui.window.session import Session
from ui.wording import imports as wording


class Importer:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session

    def ask(self) -> None:
        ImportDialog(self._parent, self.take, partial(self.take, always_preview=True)).open()

    def take(self, paths: list[Path], always_preview: bool = False) -> None:
        """A spreadsheet is shown first if its headers are new, or it raises a question."""
        workspace = self._session.workspace
        find = mapping.find if always_preview else mapping.in_need_of_a_look

        def look(progress: Progress) -> list[Found]:
            importing.refuse_if_demo(workspace)
            progress("Looking at the files", 0)
            return find(workspace, paths)

        self._session.bridge.labor(look, partial(self._preview, paths))

    def _preview(self, paths: list[Path], tables: list[Found]) -> None:
        if tables:
            MappingDialog(self._parent, self._session, tables, partial(self._import, paths)).open()
        else:
            self._import(paths, [])

    def _import(self, paths: list[Path], mapped: Sequence[Found]) -> None:
        workspace = self._session.workspace

        def work(progress: Progress) -> Imported:
            # One transaction, so that the queue is never behind the charts.
            with workspace.writing():
                result = mapping.import_as(workspace, paths, mapped, progress)
                reviewing.refresh(workspace, progress=progress)
                return result

        self._session.bridge.labor(work, self._report)

    def _report(self, result: Imported) -> None:
        # After the first card, which would take twice as long to draw beside them.
        self._session.bridge.when_idle(partial(self._session.consult, Trigger.CHANGE))
        title = "Imported" if result.complete else "Imported, but not everything could be read"
        lines = [*result.problems, *result.notes]
        ReportDialog(self._parent, title, wording.imported(result), lines).open()
