"""What the connected EHR takes, and what that means for a second workstation."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from app.cards import sharing
from app.cards.routing import Routes
from engine.access import Permission
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button
from ui.window.kit.parts import column, label, section
from ui.window.kit.theme import Type
from ui.window.session import Session


class RoutesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, routes: Routes, shares: bool) -> None:
        vendor = routes.vendor or "No EHR is connected"
        super().__init__(parent, "How approvals reach the chart", vendor, width=600)
        self._session = session
        grid = QGridLayout()
        grid.setHorizontalSpacing(24)
        grid.setColumnStretch(1, 1)
        kinds = routes.kinds | {"Prescriptions": "Never sent by Praxis"}
        for line, (kind, way) in enumerate(kinds.items()):
            grid.addWidget(label(kind, tone="muted", wrap=False), line, 0)
            grid.addWidget(label(way), line, 1)
        may_change = session.workspace.may(Permission.ADMINISTER)
        self.share = QCheckBox("Also share rejections, snoozes, handoffs and work on loops")
        self.share.setChecked(shares)
        self.share.setEnabled(may_change and (routes.can_share or shares))
        self.share.clicked.connect(self._switch)
        how = (
            "Each is written to the EHR as a finished Task that says who did what. Words for a "
            "colleague go with it, and other comments stay here. An administrator switches this "
            "on at each workstation."
            if routes.can_share
            else "That needs an EHR that takes Tasks and can refuse a duplicate."
        )
        two = section(
            "Two workstations",
            label(routes.workstations),
            self.share,
            label(how, Type.SMALL, "muted"),
        )
        set_up = Button("Set up the EHR…", self._set_up) if may_change else None
        self.lay_out(column(grid, two, gap=18), "", None, set_up)
        self.setFocus()

    def _switch(self, on: bool) -> None:
        def refused(error: Exception) -> None:
            if self.is_open:
                self.share.setChecked(not on)
                self.complain(error)

        switch = partial(sharing.switch, self._session.workspace, on)
        self._session.bridge.mutate(switch, None, refused)

    def _set_up(self) -> None:
        self.accept()
        self._session.go("EHR")
