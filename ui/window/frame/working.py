"""The progress of long work, and the way to cancel it."""

from PySide6.QtWidgets import QFrame, QProgressBar

from ui.window.bridge import Bridge
from ui.window.kit.controls import Button
from ui.window.kit.parts import label, row


class Working(QFrame):
    """Shown only while long work is under way."""

    def __init__(self, bridge: Bridge) -> None:
        super().__init__()
        self._stage, self._bar = label(wrap=False), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.cancel = Button("Cancel", bridge.cancel, look="link")
        self.setLayout(row(self._stage, self._bar, self.cancel, gap=16, margins=(20, 6, 14, 6)))
        self.hide()
        bridge.progressed.connect(self._show)

    def _show(self, stage: str, share: float) -> None:
        self._stage.setText(f"{stage}…")
        self._bar.setValue(round(100 * share))
        self.setVisible(bool(stage))
