"""What the EHR page shows: the standing of each type of record, and a test's findings."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout

from app.pulling import Freshness, Line, Verdict
from engine.intake.pulls import Check
from ui.window.kit.icons import Icon
from ui.window.kit.parts import bullet, column, label, row
from ui.window.kit.theme import Tone, Type
from ui.wording import pulls as wording

type Mark = tuple[str, Tone]

_GOOD: Mark = ("circle-check", "good")
_NOTE: Mark = ("circle-minus", "muted")
_DOUBT: Mark = ("triangle-alert", "urgent")
_BAD: Mark = ("circle-x", "critical")
VERDICTS = dict.fromkeys(Verdict, _DOUBT) | {
    Verdict.NEVER: ("circle-dashed", "muted"),
    Verdict.FAILED: _BAD,
    Verdict.CURRENT: _GOOD,
}


def coverage(state: Freshness) -> QLayout | None:
    lines = sorted(state.lines, key=lambda line: not line.blinds_rules)
    return column(*(_line(each, state) for each in lines), gap=5) if lines else None


def _line(line: Line, state: Freshness) -> QLayout:
    is_read = line.records and not line.gap
    icon, tone = _DOUBT if line.blinds_rules else _GOOD if is_read else _NOTE
    words = wording.standing(line, state.patients)
    if tone == "good" and state.verdict not in (Verdict.CURRENT, Verdict.INCOMPLETE):
        (icon, tone), words = ("rotate-ccw-clock", "muted"), "Read earlier"
    name, number = (
        label(line.name, wrap=False),
        label(f"{line.records:,}", tone="muted", wrap=False),
    )
    name.setFixedWidth(176)
    number.setFixedWidth(64)
    number.setAlignment(Qt.AlignmentFlag.AlignRight)
    said = label(words, tone="urgent" if line.blinds_rules else "muted")
    return row(Icon(icon, tone, 15, drop=1), name, number, 6, said, gap=8, top=True)


def findings(checks: Sequence[Check]) -> QLayout:
    """Failures first. The types that can be read share a line."""
    readable = [each.name.lower() for each in checks if each.type and each.ok]
    shown = [each for each in checks if not (each.type and each.ok)]
    if readable:
        shown.append(Check("Can be read", True, ", ".join(readable).capitalize()))
    shown.sort(key=lambda each: each.ok is not False)
    marks = {True: _GOOD, None: ("info", "soon"), False: _BAD}
    return column(
        *(
            bullet(*marks[each.ok], label(each.name), label(each.detail, Type.SMALL, "muted"))
            for each in shown
        ),
        gap=8,
    )
