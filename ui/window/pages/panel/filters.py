"""The panel's filters, and saving what they are set to."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from app.care import panel
from engine.views.panel import Query
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Choice, field
from ui.window.kit.parts import column, label
from ui.window.session import Session

_CONTROL = Qt.KeyboardModifier.ControlModifier


class Filter(Choice):
    """One of many, or none. Typing jumps to a choice. `then` hears only what a person chose."""

    def __init__(self, name: str, then: Callable[[], object]) -> None:
        super().__init__(name, {"": name})
        self._offered: Sequence[str] = ()
        self.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMaxVisibleItems(16)
        self.setObjectName("filter")
        self.activated.connect(lambda: then())

    @property
    def chosen(self) -> str:
        return self.currentText() if self.currentIndex() > 0 else ""

    def choose(self, text: str) -> None:
        """A saved list may name what nobody has any longer, and must not then show everyone."""
        if text and self.findText(text) < 0:
            self.addItem(text)
        self.setCurrentIndex(self.findText(text) if text else 0)

    def offer(self, choices: Sequence[str]) -> None:
        if choices != self._offered:
            self._offered, chosen = choices, self.chosen
            self.model().removeRows(1, self.count() - 1)
            self.addItems(choices)
            self.choose(chosen)

    def event(self, event: QEvent) -> bool:
        """Letters spell a choice here, whatever they do on the rest of the page."""
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.ShortcutOverride:
            event.setAccepted(event.text().isalnum() and not event.modifiers() & _CONTROL)
            return True
        return super().event(event)

    def showPopup(self) -> None:
        widest = max(map(self.fontMetrics().horizontalAdvance, self._offered), default=0)
        self.view().setMinimumWidth(min(480, widest + 40))
        super().showPopup()


class SaveDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, query: Query, taken: Collection[str]
    ) -> None:
        about = "It keeps the search, filters and order, so who is on it follows the charts."
        super().__init__(parent, "Save this list", about)
        self._session, self._query = session, query
        self.name = field("Name", ", ".join(query.filters.values())[:60], "Name")
        warning = label(tone="urgent")

        def warn() -> None:
            warning.setText("This replaces the list of that name." * (self.name.text() in taken))

        self.name.textChanged.connect(lambda: warn())
        warn()
        self.name.selectAll()
        self.lay_out(column(self.name, warning), "Save", self._save)

    def _save(self) -> None:
        session = self._session
        save = partial(panel.save_list, session.workspace, self.name.text(), self._query)
        self.submit(session.bridge, save, lambda name: session.say(f"Saved the list “{name}”"))
