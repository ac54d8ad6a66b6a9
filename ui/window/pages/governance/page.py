"""The tabs that hold the views."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from engine.access import Permission
from ui.window.kit.parts import STRETCH, bind, column, divider, row
from ui.window.pages.governance.agents import AgentsView
from ui.window.pages.governance.base import View
from ui.window.pages.governance.following import FollowingView
from ui.window.pages.governance.policies import PoliciesView
from ui.window.pages.governance.runs import RunsView
from ui.window.pages.governance.switches import SwitchesView
from ui.window.session import Session


class GovernancePage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName("Governance")
        may_read = session.workspace.may(Permission.CHARTS)
        views: list[View[Any]] = [RunsView(session)] if may_read else []
        views += [AgentsView(session), SwitchesView(session), PoliciesView(session)]
        views += [FollowingView(session)] if may_read else []
        self.views = {each.title: each for each in views}
        self._tabs, self._stack = QTabBar(drawBase=False), QStackedWidget()
        self._tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for each in views:
            self._tabs.addTab(each.title)
            self._stack.addWidget(each)
        tabs = row(self._tabs, STRETCH, margins=(0, 6, 0, 0))
        self.setLayout(column(tabs, divider(), self._stack, gap=0))
        self.setFocusProxy(views[0])
        self._tabs.currentChanged.connect(self._show)
        bind(
            self,
            "W",
            lambda: self._tabs.setCurrentIndex((self._tabs.currentIndex() + 1) % len(views)),
        )

    def open(self, view: str) -> None:
        """At the top of its list, where whatever needs a person is."""
        self._tabs.setCurrentIndex(list(self.views).index(view))
        self.views[view].rewind()

    def _show(self, index: int) -> None:
        self._stack.setCurrentIndex(index)
        self.setFocusProxy(list(self.views.values())[index])
        self.setFocus()
