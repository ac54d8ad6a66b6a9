"""A run recomputed from its frozen inputs, with both results if they differ."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from app.cards.replaying import Replay
from engine.facts import Patient
from engine.text import sentence
from engine.views.printouts import naming
from ui.window.dialogs.base import Dialog
from ui.window.kit.parts import STRETCH, bullet, caption, column, label, panel, row
from ui.window.kit.theme import Type


class ReplayDialog(Dialog):
    def __init__(self, parent: QWidget, patient: Patient, replay: Replay) -> None:
        super().__init__(parent, "Replay", naming(patient), width=840 if replay.then else 560)
        if replay.same:
            how = label("Recomputed from its frozen inputs, the run gives what was recorded.")
            self.lay_out(bullet("circle-check", "good", label("The same result", Type.STRONG), how))
            return
        verdict = label("A different result", Type.STRONG), label(replay.detail)
        both = None
        if replay.then or replay.now:
            sides = _side("Then", replay.then, replay.now), _side("Now", replay.now, replay.then)
            both = self.scrolling(row(*(column(each) for each in sides), gap=12))
        self.lay_out(column(bullet("triangle-alert", "urgent", *verdict), both, gap=14))


def _side(title: str, lines: Sequence[str], other: Sequence[str]) -> QWidget:
    said = (
        bullet("equal", "muted", label(_plain(each), tone="muted"))
        if each in other
        else bullet("equal-not", "urgent", label(_plain(each), Type.STRONG))
        for each in lines
    )
    return panel(column(caption(title), *said, STRETCH, gap=6, margins=12), "well")


def _plain(line: str) -> str:
    return sentence(line.replace("_", " "))
