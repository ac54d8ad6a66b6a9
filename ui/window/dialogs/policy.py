"""Writing, revising and retiring a policy."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from app import knowledge
from engine.findings.rulebook import all_rules
from engine.knowledge.sections import Section
from engine.text import count
from ui.window.dialogs.base import DateField, Dialog
from ui.window.kit import theme
from ui.window.kit.controls import bind, field
from ui.window.kit.parts import STRETCH, caption, column, label, panel, row
from ui.window.session import Session

Saved = Callable[[Section], object]


class _Saving(Dialog):
    def save(self, session: Session, write: Callable[[], Section], then: Saved) -> None:
        """Stays open if it is refused, so that nothing typed is lost."""

        def saved(policy: Section) -> None:
            if self.is_open:
                self.accept()
            then(policy)

        def refused(error: Exception) -> None:
            if self.is_open and self.main:
                self.main.setEnabled(True)
            self.complain(error)

        if self.main:
            self.main.setEnabled(False)
        session.bridge.mutate(write, saved, refused)


class PolicyDialog(_Saving):
    def __init__(
        self, parent: QWidget, session: Session, today: date, last: Section | None, then: Saved
    ) -> None:
        """Revises `last`, or without it adds a policy."""
        about = "It is shown beside the rules that you tie it to, and does not change them."
        super().__init__(parent, "Revise this policy" if last else "Add a policy", about, 620)
        self._session, self._last, self._then = session, last, then
        self.title = field("Title", last.title if last else "", "Title")
        self.text = QPlainTextEdit(placeholderText="What the practice does, and when")
        self.text.setPlainText(last.text if last else "")
        self.text.setTabChangesFocus(True)
        self.text.setAccessibleName("Text")
        self.text.setFixedHeight(110)
        self.filter = field("Find a rule", hint="Find a rule, then check it below")
        self.rules = self._rule_list(last.rules if last else ())
        self._tied = caption("")
        self.effective = DateField("In effect from", today)
        self.filter.textChanged.connect(self._narrow)
        self.rules.itemChanged.connect(self._count)
        self._count()
        ties = column(self._tied, self.filter, panel(column(self.rules, margins=6), "well"), gap=6)
        dated = row(label("In effect from", wrap=False), self.effective, STRETCH)
        self.lay_out(column(self.title, self.text, ties, dated, gap=12), "Save", self._save)
        bind(self, "Ctrl+Return", self.confirm)
        self.title.setFocus()

    def _rule_list(self, tied: tuple[str, ...]) -> QListWidget:
        self._ids, rules = [], QListWidget()
        rules.setAccessibleName("Rules")
        rules.setFixedHeight(120)
        # The style's own empty box cannot be seen on a dark list.
        box = f"border: 1px solid {theme.color('muted').name()}; border-radius: 3px"
        rules.setStyleSheet(f"QListView::indicator:unchecked {{ {box}; }}")
        for rule in sorted(all_rules(), key=lambda rule: (rule.id not in tied, rule.title)):
            item = QListWidgetItem(rule.title, rules)
            item.setCheckState(
                Qt.CheckState.Checked if rule.id in tied else Qt.CheckState.Unchecked
            )
            self._ids.append(rule.id)
        return rules

    def _ticked(self) -> list[str]:
        states = (self.rules.item(n).checkState() for n in range(self.rules.count()))
        return [id for id, s in zip(self._ids, states, strict=True) if s is Qt.CheckState.Checked]

    def _count(self) -> None:
        self._tied.setText(f"Tied to {count(len(self._ticked()), 'rule')}".upper())

    def _narrow(self, words: str) -> None:
        for item in map(self.rules.item, range(self.rules.count())):
            item.setHidden(not all(w in item.text().casefold() for w in words.casefold().split()))

    def _save(self) -> None:
        workspace = self._session.workspace
        given = self.title.text(), self.text.toPlainText(), self._ticked(), self.effective.day
        write = (
            partial(knowledge.revise_policy, workspace, self._last.id, *given)
            if self._last
            else partial(knowledge.add_policy, workspace, *given)
        )
        self.save(self._session, write, self._then)


class RetireDialog(_Saving):
    def __init__(
        self, parent: QWidget, session: Session, today: date, policy: Section, then: Saved
    ) -> None:
        super().__init__(parent, "Retire this policy", policy.title, 460)
        self.effective = DateField("Retired from", today)

        def retire() -> None:
            day = self.effective.day
            write = partial(knowledge.retire_policy, session.workspace, policy.id, day)
            self.save(session, write, then)

        dated = row(label("Retired from", wrap=False), self.effective, STRETCH)
        kept = label("Its versions are kept, and revising it brings it back.", tone="muted")
        self.lay_out(column(dated, kept, gap=12), "Retire", retire)
