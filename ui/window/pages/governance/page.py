"""The tabs that hold the views."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.access import Permission
from ui.window.kit.controls import bind
from ui.window.kit.parts import STRETCH, column, divider, row
from ui.window.pages.governance.agents import AgentsView
from ui.window.pages.governance.base import View
from ui.window.pages.governance.following import FollowingView
from ui.window.pages.governance.policies import PoliciesView
from ui.window.pages.governance.runs import RunsView
from ui.window.pages.governance.switches import SwitchesView
from ui.window.session import Session

_VIEWS: dict[str, Callable[[Session], View[Any]]] = {
    "Runs": RunsView,
    "Agents": AgentsView,
    "Kill switches": SwitchesView,
    "Policies": PoliciesView,
    "Follow-through": FollowingView,
}
_OF_PATIENTS = ("Runs", "Follow-through")


class GovernancePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Governance")
        may_read = session.workspace.may(Permission.CHARTS)
        self._session = session
        self.titles = [title for title in _VIEWS if may_read or title not in _OF_PATIENTS]
        # Those that have been shown. Building them all at once would hold the window up.
        self.views: dict[str, View[Any]] = {}
        self._tabs, self._stack = QTabBar(drawBase=False), QStackedWidget()
        self._tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for title in self.titles:
            self._tabs.addTab(title)
        tabs = row(self._tabs, STRETCH, margins=(0, 6, 0, 0))
        self.setLayout(column(tabs, divider(), self._stack, gap=0))
        self._show(0)
        self._tabs.currentChanged.connect(self._show)
        self._tabs.currentChanged.connect(lambda: self.setFocus())
        bind(
            self,
            "W",
            lambda: self._tabs.setCurrentIndex(
                (self._tabs.currentIndex() + 1) % self._tabs.count()
            ),
        )

    def open(self, view: str) -> None:
        """At the top of its list, where whatever needs a person is."""
        self._tabs.setCurrentIndex(self.titles.index(view))
        self.views[view].rewind()

    def _show(self, index: int) -> None:
        title = self.titles[index]
        if title not in self.views:
            self.views[title] = _VIEWS[title](self._session)
            self._stack.addWidget(self.views[title])
        self._stack.setCurrentWidget(self.views[title])
        self.setFocusProxy(self.views[title])
