"""Editing a plan, and seeing exactly what approving it will write."""

from collections.abc import Callable, Sequence

import msgspec
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from app.cards.deciding import Approval
from engine.cards.chart_notes import laid_out
from engine.cards.writes import Route, Write
from engine.facts import Patient
from engine.findings.steps import Step, Verb, assess, tell
from engine.text import excerpt
from engine.views.printouts import Style, Text, naming
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, bind, field
from ui.window.kit.parts import STRETCH, Item, Scroller, caption, column, label, panel, row
from ui.window.kit.theme import Type

OnPlan = Callable[[Sequence[Step], str], object]


class ApprovalDialog(Dialog):
    def __init__(
        self, parent: QWidget, patient: Patient, approve: Callable[[Approval], object], edit: OnPlan
    ) -> None:
        super().__init__(parent, "Approve and write to the chart", naming(patient), width=840)
        self._approve, self._edit = approve, edit
        self.approval: Approval | None = None
        self._route = label("Preparing…")
        self._writes = Scroller()
        self._writes.setMinimumHeight(min(720, parent.window().height() - 250))
        change = Button("Edit", self._change, "E")
        self.lay_out(column(self._route, self._writes, gap=10), "Approve", self._confirm, change)
        bind(self, "E", self._change)
        self._writes.setFocus()

    def show_draft(self, draft: Approval) -> None:
        if not self.is_open:
            return
        self.approval = draft
        self._route.setText(f"{draft.route} You can undo this until it is sent or filed.")
        shown = map(show_write, self.approval.writes)
        self._writes.show_content(panel(column(*shown, STRETCH, gap=6, margins=(0, 0, 6, 0))))

    def show_refusal(self, error: Exception) -> None:
        if self.is_open:
            self._route.hide()
            self._writes.hide()
            self.complain(error)
            self.adjustSize()

    def _confirm(self) -> None:
        if self.approval:  # What has not been shown cannot be approved.
            self.accept()
            self._approve(self.approval)

    def _change(self) -> None:
        if self.approval:
            self.reject()
            self._edit(self.approval.steps, self.approval.comment)


def show_write(write: Write, beside: Item = None, *above: Item) -> QWidget:
    first, _, rest = write.text.partition("\n")
    lines: list[Item] = [label(write.text)]
    if write.route in (Route.NOTE, Route.BY_HAND):
        lines = [part for each in laid_out(write.text) for part in _paragraph(each)]
    elif write.resource_type != "Communication" and rest:
        lines = [label(first), label(rest, Type.SMALL, "muted")]
    if beside is None and write.route is Route.BY_HAND:
        beside = label("Not sent", Type.STRONG, "urgent", wrap=False)
    heading = row(caption(write.title), STRETCH, beside)
    return panel(column(heading, *above, *lines, gap=3, margins=(12, 8, 12, 9)), "well")


def _paragraph(text: Text) -> list[Item]:
    if text.marker:
        return [row(label(text.marker, tone="muted", wrap=False), label(text.words), top=True)]
    if text.style is Style.SMALL:
        return [label(text.words, Type.SMALL, "muted")]
    return [label(text.words)] if text.style is Style.BODY else [3, label(text.words, Type.STRONG)]


class EditDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        patient: Patient,
        steps: Sequence[Step],
        comment: str,
        then: OnPlan,
        remember: Callable[[list[Step]], object],
        offered: Sequence[Step] = (),
    ) -> None:
        """`offered` are listed after the steps, unticked."""
        super().__init__(parent, "Edit the next step", naming(patient), width=900)
        self._then, self._remember = then, remember
        self.always = QCheckBox(
            "Use my wording of these details for every patient (never a message)"
        )
        self.rows = [_StepRow(step) for step in (*steps, *offered)]
        for each in self.rows[len(steps) :]:
            each.keep.setChecked(False)
        self.task = field("Another task")
        self.message = field("Message to the patient")
        self.comment = field("Comment for the note", comment)
        grid = QGridLayout()
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        for line, each in enumerate(self.rows):
            grid.addWidget(each.keep, line, 0)
            grid.addWidget(each.words, line, 1)
        grid.setRowMinimumHeight(len(self.rows), 8)
        for line, extra in enumerate((self.task, self.message, self.comment), len(self.rows) + 1):
            grid.addWidget(label(extra.accessibleName(), tone="muted", wrap=False), line, 0)
            grid.addWidget(extra, line, 1)
        body = Scroller()
        body.show_content(panel(column(grid, STRETCH)))
        body.setMinimumHeight(min(grid.sizeHint().height() + 30, parent.window().height() - 240))
        self.lay_out(body, "Review", self._review, self.always)

    def _review(self) -> None:
        steps = [each.edited() for each in self.rows if each.keep.isChecked()]
        for make, words in ((assess, self.task), (tell, self.message)):
            if words.text().strip():
                steps.append(make(words.text().strip()))
        if any(not (s.detail if s.verb is Verb.TELL else s.text) for s in steps):
            self.complain("A step has no words left. Uncheck it to leave it out.")
            return
        if not steps and not self.comment.text().strip():
            self.complain("With no steps this closes the card. Say why in the comment.")
            return
        self.accept()
        if self.always.isChecked():
            self._remember(steps)
        self._then(steps, self.comment.text().strip())


class _StepRow:
    """The test or drug of a step is fixed, so that its code always agrees with its words."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._is_free = step.verb in (Verb.ASSESS, Verb.RECORD)
        name = f"Task for the {step.owner}" if self._is_free else step.text
        self.keep = QCheckBox(excerpt(name, 48).replace("&", "&&"))
        self.keep.setChecked(True)
        whole = ": ".join(filter(None, [step.text, step.detail]))
        self.words = field(name, whole if self._is_free else step.detail)
        self.keep.toggled.connect(self.words.setEnabled)

    def edited(self) -> Step:
        words = self.words.text().strip()
        if not self._is_free:
            return msgspec.structs.replace(self._step, detail=words)
        # A task is known by its text, so that is kept wherever the words still begin with it.
        text = self._step.text
        if words == text or words.startswith(f"{text}:"):
            return msgspec.structs.replace(self._step, detail=words[len(text) + 1 :].strip())
        return msgspec.structs.replace(self._step, text=words, detail="")
