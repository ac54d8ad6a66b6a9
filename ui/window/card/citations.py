"""Evidence as lines that open the record behind them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.findings.verdicts import Evidence
from ui.window.kit.controls import Pressable
from ui.window.kit.icons import Icon
from ui.window.kit.parts import Item, label, row
from ui.window.kit.theme import Type

OpenSource = Callable[[str], object]


def citations(evidence: Sequence[Evidence], open_source: OpenSource) -> Iterable[QWidget]:
    return (citation(each, label(each.says), open_source) for each in evidence)


def citation(cited: Evidence, words: Item, open_source: OpenSource) -> QWidget:
    when = label(cited.when, Type.SMALL, "muted", wrap=False)
    line = row(Icon("file-text", "accent", 15, 1), words, when, gap=10, top=True)
    line.setContentsMargins(0, 2, 4, 2)
    name = f"Open the record: {cited.says}, {cited.when}"
    return Pressable(name, line, partial(open_source, cited.source))
