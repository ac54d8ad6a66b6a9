"""The line under a patient's name: their allergies, and their goals of care."""

from PySide6.QtWidgets import QWidget

from app.care.patients import Card
from engine.views.printouts import naming
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button
from ui.window.kit.parts import STRETCH, column, label, row
from ui.window.kit.theme import Type

_MOST_CHARACTERS = 110
_INCOMPLETE = " (list incomplete)"


class Alerts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._alerts = label(kind=Type.STRONG, tone="critical")
        self._none = label("No allergies recorded", tone="muted")
        self._all = Button("Show all allergies", self._show_all, look="link")
        self.setLayout(row(self._alerts, self._none, self._all))

    def show_card(self, card: Card) -> None:
        self._card, shown = card, _capped(card.allergies)
        alerts = [shown and f"Allergies: {shown}", card.goals_of_care]
        self._alerts.setText("  ·  ".join(filter(None, alerts)))
        self._alerts.setVisible(any(alerts))
        self._none.setVisible(not any(alerts))
        self._all.setVisible(shown != card.allergies)

    def _show_all(self) -> None:
        dialog = Dialog(self, "Allergies", naming(self._card.patient))
        dialog.lay_out(dialog.scrolling(column(label(self._card.allergies), STRETCH)))
        dialog.open()


def _capped(allergies: str) -> str:
    """Cut between names, saying so, and keeping any warning that the list is incomplete."""
    names = allergies.removesuffix(_INCOMPLETE)
    if len(names) <= _MOST_CHARACTERS:
        return allergies
    start = names[:_MOST_CHARACTERS]
    return f"{start.rpartition(', ')[0] or start + '…'} and more{allergies[len(names) :]}"
