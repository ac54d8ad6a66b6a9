"""The watched folder, and what became of each file that arrived in it."""

from functools import partial
from pathlib import Path, PurePosixPath

from PySide6.QtWidgets import QWidget

from app.intake import watching
from app.intake.watching import Arrival
from engine.access import Permission
from engine.dates import spell
from engine.text import count
from ui.window.dialogs.data import choose_paths
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    badge,
    bullet,
    column,
    empty_state,
    label,
    panel,
    row,
)
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session

_IMPORTED = Badge("Imported", "circle-check", "good")
_LEFT_OUT = Badge("Left out", "circle-minus", "muted")
_TROUBLED = Badge("Problems", "triangle-alert", "urgent")
_MOST_PROBLEMS = 20
_ADVICE = (
    "Have your laboratory or EHR save its files in one folder. While Praxis is open, it imports "
    "each file once it is fully written, and never changes or deletes one."
)


class FilesPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Files")
        workspace = session.workspace
        self.list = RowList("Files from the watched folder", _look)
        self._detail = Scroller()
        self._choose = Button("Watch a folder…", self._ask)
        self._stop = Button("Stop watching", partial(self.watch, None))
        self._may_see = workspace.may(Permission.CHARTS)
        self._may_choose = workspace.may(Permission.ADMINISTER) and not workspace.synthetic
        if self._may_choose:
            bind(self, "", self._ask, "Watch a folder")
        self.lay_out(self.list, self._detail, above=row(self._choose, self._stop, STRETCH))
        self._choose.setVisible(self._may_choose)
        self._stop.hide()
        self.list.chosen.connect(self._show_current)

    def reload(self) -> None:
        workspace = self.session.workspace

        def read() -> tuple[Path | None, list[Arrival]]:
            # A file's name may be a patient's.
            return watching.folder(workspace), watching.arrivals(workspace) if self._may_see else []

        self.session.bridge.query(self, read, self._show)

    def _show(self, loaded: tuple[Path | None, list[Arrival]]) -> None:
        folder, arrivals = loaded
        self.subtitle.setText(f"Watching {folder.name}" if folder else "No folder is watched")
        self._choose.rename("Change…" if folder else "Watch a folder…", "")
        self._stop.setVisible(self._may_choose and folder is not None)
        self.list.show_items(arrivals)
        self.show_empty(None if arrivals else self._nothing(folder))

    def _nothing(self, folder: Path | None) -> QWidget:
        if folder and not self._may_see:
            who = "Its files are imported and listed while a clinician or a nurse is signed in."
            return empty_state("folder-clock", f"Watching {folder}", who)
        if folder:
            return empty_state("folder-clock", "No file has arrived yet", f"Watching {folder}")
        if self.session.workspace.synthetic:
            return empty_state("folder-clock", "The demo takes no files", _ADVICE)
        may_import = self.session.workspace.may(Permission.COORDINATE)
        by_hand = (
            Button("Import files now…", self.session.import_asked.emit) if may_import else None
        )
        return empty_state("folder-clock", "Import files as they arrive", _ADVICE, by_hand)

    def _show_current(self) -> None:
        if (arrival := self.list.current) is None:
            return
        taken, problems = arrival.taken, arrival.problems
        faults = (
            bullet(
                "triangle-alert",
                "urgent",
                label(str(each).removeprefix(f"{Path(taken.path).parent.as_posix()}/")),
            )
            for each in problems[:_MOST_PROBLEMS]
        )
        more = len(problems) - _MOST_PROBLEMS
        fine = taken.remark or "All that could be read is in the charts, and has been reviewed"
        content = column(
            row(badge(_badge(arrival)), STRETCH),
            label(PurePosixPath(taken.path).name, Type.HEADLINE),
            label(f"Taken on {_when(arrival)} from {Path(taken.path).parent}", tone="muted"),
            10,
            *faults,
            label(f"And {count(more, 'more problem')}") if more > 0 else None,
            label(
                "Save a corrected file under the same name, and it will be taken again."
                if problems
                else f"{fine}.",
                tone="muted" if problems else "text",
            ),
            STRETCH,
            gap=6,
            margins=(28, 20, 28, 20),
        )
        self._detail.show_content(panel(content))

    def _ask(self) -> None:
        choose_paths(self, lambda paths: self.watch(paths[0]), folder=True)

    def watch(self, folder: Path | None) -> None:
        self.session.bridge.mutate(partial(watching.watch, self.session.workspace, folder))


def _when(arrival: Arrival) -> str:
    return f"{spell(arrival.taken.at.date())} at {arrival.taken.at:%H:%M}"


def _badge(arrival: Arrival) -> Badge:
    return _TROUBLED if arrival.problems else _LEFT_OUT if arrival.taken.remark else _IMPORTED


def _look(arrival: Arrival) -> Look:
    path = arrival.taken.path
    return Look(path, PurePosixPath(path).name, _when(arrival), _badge(arrival))
