"""Editing settings. Every change is seen as its effect on Today before it is applied."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLayout, QLineEdit, QRadioButton, QWidget

from app import settings
from app.errors import Cancelled
from app.settings import Move, Preview
from engine.cards.ranking import Worklist
from engine.findings.rule import Rule
from engine.findings.verdicts import Tier
from engine.settings import tuning
from engine.settings.tuning import Setting, Value
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, field
from ui.window.kit.icons import TIERS
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    bullet,
    caption,
    column,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import settings as wording

Wanted = Mapping[str, object]

_MOST_NAMED = 50


class Form(QWidget):
    """A line for each setting, with its default and what it allows."""

    edited = Signal()

    def __init__(self, tunables: Sequence[tuple[Setting, Value]]) -> None:
        super().__init__()
        self._settings = [setting for setting, _ in tunables]
        self.fields: dict[str, QLineEdit] = {}
        self.tiers = QButtonGroup(self)
        self.setLayout(column(*(self._line(*each) for each in tunables), gap=10))

    def _line(self, setting: Setting, value: Value) -> QLayout:
        hint = f"Default {tuning.spell(setting.default)}"
        if isinstance(value, Tier):
            for tier in tuning.MOVABLE_TIERS:
                self.tiers.addButton(QRadioButton(TIERS[tier].word), tier)
            self.tiers.button(value).setChecked(True)
            control: QWidget = panel(row(*self.tiers.buttons(), gap=14))
        else:
            hint += f"  ·  {setting.least:g} to {setting.most:g}"
            control = box = self.fields[setting.key] = field(setting.label, tuning.spell(value))
            box.setFixedWidth(84)
            box.setAlignment(Qt.AlignmentFlag.AlignRight)
            box.textChanged.connect(lambda: self.edited.emit())
        words = column(label(setting.label), label(hint, Type.SMALL, "muted"), gap=1)
        return row(words, control, gap=16)

    def wanted(self) -> Wanted:
        typed = {key: box.text() for key, box in self.fields.items()}
        return {
            each.key: typed[each.key] if each.key in typed else str(Tier(self.tiers.checkedId()))
            for each in self._settings
        }

    def fill_defaults(self) -> None:
        for each in self._settings:
            if isinstance(each.default, Tier):
                self.tiers.button(each.default).setChecked(True)
            else:
                self.fields[each.key].setText(tuning.spell(each.default))


class RuleDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, rule: Rule) -> None:
        super().__init__(parent, rule.title, "You will see who this affects before it applies.")
        self._session, self._rule = session, rule
        self.form = Form(wording.tunables(rule))
        self.logic = label(rule.logic)
        self.form.edited.connect(self._restate)
        lines = Scroller()
        _fit(lines, column(self.form, STRETCH, gap=0), 512, tallest=270)
        content = column(panel(row(self.logic, margins=12), "well"), lines, gap=16)
        defaults = Button("Use the defaults", self.form.fill_defaults)
        self.lay_out(content, "Preview", self._preview, defaults)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))
        # From any other, the arrow keys would move without choosing.
        if tier := self.form.tiers.checkedButton():
            tier.setFocus()

    def _restate(self) -> None:
        """Shows the rule as it would read, which says what each number means."""
        thresholds = dict(self._rule.thresholds)
        for key, box in self.form.fields.items():
            with suppress(tuning.BadSetting):
                setting = tuning.catalogue()[key]
                thresholds[setting.name] = setting.read(box.text())
        self.logic.setText(replace(self._rule, thresholds=thresholds).logic)
        self.complaint.hide()

    def _preview(self) -> None:
        wanted = self.form.wanted()
        PreviewDialog(self, self._session, lambda: wanted, self.complain, self.accept).open()


class PreviewDialog(Dialog):
    """Opens at once, and can apply nothing until the effect is on screen."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        wanted: Callable[[], Wanted],
        refused: Callable[[Exception], object],
        applied: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(parent, "What this would change", width=620)
        self._session, self._refused, self._applied = session, refused, applied
        self.preview: Preview | None = None
        self.note = field("Reason for the change", hint="Why, for the history (optional)")
        self._effect = Scroller()
        self._effect.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._effect.setAccessibleName("The effect on Today")
        self._effect.show_content(label("Trying it on every patient…", tone="muted"))
        self.lay_out(column(self._effect, self.note, gap=12), "Apply", self._apply)
        self._allow(False)
        self.note.setFocus()
        session.bridge.query(
            "preview",
            lambda: settings.preview(session.workspace, wanted(), self._stop_if_closed),
            self._show,
            self._fail,
        )

    def _stop_if_closed(self, stage: str, share: float) -> None:
        if not self.is_open:
            raise Cancelled

    def _allow(self, allowed: bool) -> None:
        if self.main:
            self.main.setEnabled(allowed)

    def _fail(self, error: Exception) -> None:
        if self.is_open:
            self.reject()
            self._refused(error)

    def _show(self, preview: Preview) -> None:
        if self.is_open:
            self.preview = preview
            _fit(self._effect, _effect(preview), 572, tallest=380)
            self.adjustSize()
            self._allow(True)

    def _apply(self) -> None:
        session, preview, note = self._session, self.preview, self.note.text()
        if preview is None:
            return
        self.accept()
        self._applied()
        session.bridge.labor(
            lambda progress: settings.apply(session.workspace, preview, note, progress),
            lambda version: session.say(f"Saved as version {version} of the settings"),
        )


def _fit(scroller: Scroller, content: QLayout, width: int, tallest: int) -> None:
    """As tall as its content, unless that would outgrow a small screen."""
    content.setContentsMargins(0, 0, 4, 0)
    scroller.show_content(panel(content))
    scroller.setFixedHeight(min(tallest, content.totalHeightForWidth(width) + 4))


def _effect(preview: Preview) -> QLayout:
    changes = [bullet("sliders-horizontal", "accent", label(str(c))) for c in preview.changes]
    sizes = row(gap=10)
    for name, (before, after) in preview.sizes.items():
        sizes.addWidget(_size(name, before, after), 1)
    groups = [
        section(f"{title} ({len(moves)})", *_people(moves), gap=8)
        for title, moves in wording.moves(preview)
    ]
    nobody = None if groups else label(wording.nobody_moves(preview), tone="muted")
    return column(column(*changes, gap=6), sizes, *groups, nobody, STRETCH, gap=16)


def _size(name: Worklist, before: int, after: int) -> QWidget:
    same = before == after
    figure = f"{after:,}" if same else f"{before:,} → {after:,}"
    shown = label(figure, Type.HEADLINE, "text" if same else "accent", wrap=False)
    return panel(column(caption(str(name)), shown, gap=3, margins=(12, 10, 12, 10)), "well")


def _people(moves: Sequence[Move]) -> list[QLayout | QWidget]:
    more = len(moves) - _MOST_NAMED
    return [
        *map(_person, moves[:_MOST_NAMED]),
        *([label(f"…and {more:,} more", tone="muted")] if more > 0 else []),
    ]


def _person(move: Move) -> QLayout:
    where = label(wording.move(move), Type.SMALL, "muted", wrap=False)
    name = row(label(move.patient.name, Type.STRONG), where)
    return column(name, label(move.headline, Type.SMALL, "muted"), gap=1)
