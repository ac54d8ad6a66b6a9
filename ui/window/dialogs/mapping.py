"""Checking how a spreadsheet will be read, before it is imported."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QLayout, QWidget

from app.tables import DATES, Field, ListOf, mapping
from app.tables.found import Found
from app.tables.mapping import Preview, Sample
from engine.text import count
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Choice
from ui.window.kit.parts import STRETCH, Scroller, bullet, caption, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import lists as wording

_MOST_PROBLEMS = 20
_LONGEST_EXAMPLE = 22
_HEIGHT = 350


class MappingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        tables: Sequence[Found],
        then: Callable[[list[Found]], object],
    ) -> None:
        about = "Later lists with the same headers are read the same way, without asking."
        super().__init__(parent, "Check how this is read", about, width=1040)
        self._session, self._then = session, then
        self.tables, self._at = list(tables), 0
        # For each table, once it is known.
        self._previews: dict[int, Preview] = {}
        self.table = _choice("List", dict(enumerate(map(_title, tables))), self._turn_to)
        self.kind = _choice("What it lists", {"": "Choose…"} | wording.KINDS, self._set_kind)
        self.columns: list[Choice] = []
        self.answers = {
            name: _choice(question, answers, partial(self._answer, name))
            for name, (question, answers) in wording.QUESTIONS.items()
        }
        self._questions = {
            name: panel(_headed(choice.accessibleName(), choice))
            for name, choice in self.answers.items()
        }
        self._columns, self._rows = Scroller(), Scroller()
        for scroller in (self._columns, self._rows):
            scroller.setFixedHeight(min(_HEIGHT, max(parent.window().height() - 380, 160)))
        left = column(_headed("List", self.table), _headed("Columns", self._columns), gap=14)
        right = column(
            _headed("What it lists", self.kind), _headed("First rows, as read", self._rows), gap=14
        )
        questions = row(*self._questions.values(), STRETCH, gap=14)
        body = column(row(left, right, gap=24), questions, gap=14)
        self.lay_out(body, "Remember and import", self._import)
        self._show_table()
        for at in range(len(tables)):
            self._preview(at)

    @property
    def current(self) -> Found:
        return self.tables[self._at]

    def _turn_to(self, at: str) -> None:
        self._at = int(at)
        self._show_table()

    def _set_kind(self, kind: str) -> None:
        if kind:
            self._change(self.current.as_list_of(ListOf(kind)))
            self._show_table()

    def _set_column(self, at: int, field: str) -> None:
        self._change(self.current.with_column(at, Field(field)))

    def _answer(self, name: str, answer: str) -> None:
        self._change(self.current.answered(**{name: answer}))

    def _change(self, found: Found) -> None:
        self.tables[self._at] = found
        self._previews.pop(self._at, None)
        self.complaint.hide()
        self._show_choices()
        self._preview(self._at)

    def _preview(self, at: int) -> None:
        def keep(preview: Preview) -> None:
            self._previews[at] = preview
            if self.is_open and at == self._at:
                self._show_preview(preview)

        read = partial(mapping.preview, self._session.workspace, self.tables[at])
        self._session.bridge.query((id(self), at), read, keep, self.complain)

    def _show_table(self) -> None:
        found = self.current
        fields = {field: wording.FIELDS[field] for field in found.choices}
        self.columns = [
            _choice(f"What {header} holds", fields, partial(self._set_column, at))
            for at, header in enumerate(found.table.labels)
        ]
        lines = (_column(found, at, choice) for at, choice in enumerate(self.columns))
        self._columns.show_content(panel(column(*lines, STRETCH, gap=6, margins=(0, 0, 8, 0))))
        self._show_choices()
        self._show_preview(self._previews.get(self._at, Preview()))

    def _show_choices(self) -> None:
        layout = self.current.layout
        _select(self.table, self._at)
        _select(self.kind, layout.kind or "")
        for choice, field in zip(self.columns, self.current.fields, strict=False):
            _select(choice, field)
        for name, choice in self.answers.items():
            _select(choice, getattr(layout, name))

    def _show_preview(self, preview: Preview) -> None:
        for name, question in self._questions.items():
            question.setVisible(name == preview.asks or _applies(name, self.current))
        self._rows.show_content(panel(_rows(self.current, preview), "well"))

    def _import(self) -> None:
        for at in range(len(self.tables)):
            preview = self._previews.get(at)
            if preview is None:
                self.complain("Praxis is still reading. Try again in a moment.")
                return
            if not preview.can_import:
                self._turn_to(str(at))
                self.answers.get(preview.asks, self.kind).setFocus()
                self.complain("Settle this first, or choose “Nothing to import”.")
                return
        self.accept()
        self._then(self.tables)


class _SteadyChoice(Choice):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a column must not change what it is.


def _choice(name: str, options: Mapping[Any, str], chosen: Callable[[str], object]) -> Choice:
    choice = _SteadyChoice(name, options)
    choice.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    choice.setMinimumWidth(180)
    choice.activated.connect(lambda _: chosen(choice.currentData()))
    return choice


def _select(choice: Choice, key: object) -> None:
    choice.setCurrentIndex(choice.findData(str(key)))


def _headed(title: str, widget: QWidget) -> QLayout:
    return column(caption(title), widget, gap=5)


def _title(found: Found) -> str:
    return f"{found.title[-60:]}  ·  {count(len(found.table.rows), 'row')}"


def _applies(question: str, found: Found) -> bool:
    kind, fields = found.layout.kind, set(found.fields)
    if kind in (None, ListOf.NOTHING):
        return False
    return bool(getattr(found.layout, question)) or {
        "dates": not fields.isdisjoint(DATES),
        "decimal": kind in (ListOf.RESULTS, ListOf.DRUGS),
        "missing": bool(kind and kind.tells_what_is_current),
        "covers": kind is not ListOf.PATIENTS,
        "history": bool(kind and kind.may_be_filtered),
    }.get(question, False)


def _column(found: Found, at: int, choice: Choice) -> QLayout:
    values = (" ".join(each.split())[:_LONGEST_EXAMPLE] for each in found.table.column(at, 50)[:3])
    examples = label("  ·  ".join(values) or "Empty", Type.SMALL, "muted")
    choice.setFixedWidth(190)
    return row(column(label(found.table.labels[at][:80], Type.STRONG), examples, gap=0), choice)


def _rows(found: Found, preview: Preview) -> QLayout:
    shown = {sample.line for sample in preview.samples}
    later = [each for each in preview.problems if each.line not in shown]
    problems = [
        bullet("triangle-alert", "urgent", label(f"Line {each.line}: {each.message}"))
        for each in later[:_MOST_PROBLEMS]
    ]
    trouble = label(f"{count(len(preview.problems), 'problem')} found", Type.STRONG, "urgent")
    if found.layout.kind is ListOf.NOTHING:
        nothing = "Lists with these headers will be skipped."
    else:
        nothing = "Rows appear here once this is settled." * bool(preview.asks)
    question = bullet("circle-question-mark", "urgent", label(preview.question, Type.STRONG))
    return column(
        panel(column(question, margins=10), "caution") if preview.question else None,
        trouble if preview.problems else None,
        *problems,
        *(map(_sample, preview.samples) if preview.samples else [label(nothing, tone="muted")]),
        STRETCH,
        gap=9,
        margins=14,
    )


def _sample(sample: Sample) -> QLayout:
    whose = wording.person(sample.patient) if sample.patient else "Not imported"
    said = sample.patient and wording.reading(sample)
    lines = (
        label(f"Line {sample.line}  ·  {whose}"[:200], Type.SMALL, "muted"),
        label(said[:400]) if said else None,
        label(sample.problem, tone="urgent") if sample.problem else None,
    )
    if sample.problem:
        return bullet("triangle-alert", "urgent", *lines)
    return bullet("circle-check", "good", *lines)
