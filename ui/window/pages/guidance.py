"""Guideline summaries, and the practice's own policies."""

from datetime import date

from PySide6.QtWidgets import QLayout, QWidget

from app import knowledge
from app.knowledge import Entry
from engine.findings.rule import Rule
from engine.findings.rulebook import all_rules
from engine.knowledge.sections import Kind, Section
from engine.text import count
from ui.window.card.guidance import GUIDELINE, POLICY, quotation
from ui.window.dialogs.policy import PolicyDialog, RetireDialog
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    badge,
    bullet,
    column,
    empty_state,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session

_RETIRED = Badge("Retired", "circle-minus", "muted")
_UPCOMING = Badge("Not yet in effect", "clock", "muted")


class GuidancePage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Guidance")
        self._entries: list[Entry] = []
        self._today = session.workspace.now().date()
        self._just_saved: str | None = None
        self.list = RowList("Guidance", _look, lines=2)
        self.search = SearchBox("Search the guidance", self.list, lambda: self._filter(top=True))
        self._detail = Scroller()
        add = row(Button("Add a policy…", self.add, "N"), STRETCH, margins=(20, 10, 20, 10))
        self.lay_out(self.list, self._detail, above=self.search, below=add)
        self.setFocusProxy(self.search)
        self.list.chosen.connect(self._show_current)
        bind(self, "N", self.add)
        bind(self, "E", self.revise)

    def reload(self) -> None:
        workspace = self.session.workspace
        self.session.bridge.query(
            self, lambda: (knowledge.library(workspace), workspace.as_of.day), self._show
        )

    def _show(self, loaded: tuple[list[Entry], date]) -> None:
        self._entries, self._today = loaded
        own = sum(entry.shown.kind is Kind.POLICY for entry in self._entries)
        summaries = len(self._entries) - own
        self.subtitle.setText(f"{summaries} guideline summaries  ·  {own or 'none'} of your own")
        self._filter()

    def _filter(self, top: bool = False) -> None:
        found = [entry for entry in self._entries if entry.shown.mentions(self.search.text())]
        self.list.show_items(found, self._just_saved, top=top)
        self._just_saved = None
        advice = "Try a drug, a test or a condition."
        self.show_empty(None if found else empty_state("search", "Nothing matches", advice))

    def _show_current(self) -> None:
        if (entry := self.list.current) is None:
            return
        shown = entry.shown
        heading = column(
            row(badge(_badge(entry)), STRETCH),
            label(shown.title, Type.TITLE),
            label(shown.dating, tone="muted"),
            gap=5,
        )
        rules = [_rule_line(rule) for rule in all_rules() if rule.id in shown.rules]
        others = [quotation(each) for each in reversed(entry.versions) if each != shown]
        content = column(
            heading,
            label(shown.text),
            self._actions(entry),
            section("Source", label(shown.source), _small(shown.provenance), gap=2),
            section(f"Shown with {count(len(rules), 'rule')}", *rules, gap=8),
            section("Other versions", *others, gap=8),
            STRETCH,
            gap=20,
            margins=(28, 20, 28, 24),
        )
        self._detail.show_content(panel(content))

    def _actions(self, entry: Entry) -> QLayout | None:
        if entry.shown.kind is not Kind.POLICY:
            return None
        retire = None if entry.versions[-1].retired else Button("Retire…", self.retire)
        return row(Button("Revise…", self.revise, "E"), retire, STRETCH)

    def _last_version(self) -> Section | None:
        entry = self.list.current
        return entry.versions[-1] if entry and entry.shown.kind is Kind.POLICY else None

    def add(self) -> None:
        PolicyDialog(self, self.session, self._today, None, self._saved).open()

    def revise(self) -> None:
        if last := self._last_version():
            PolicyDialog(self, self.session, self._today, last, self._saved).open()

    def retire(self) -> None:
        if last := self._last_version():
            RetireDialog(self, self.session, self._today, last, self._saved).open()

    def _saved(self, policy: Section) -> None:
        self.search.clear()
        self._just_saved = policy.id
        self.session.say(policy.dating)


def _small(text: str) -> QWidget:
    return label(text, Type.SMALL, "muted")


def _rule_line(rule: Rule) -> QLayout:
    return bullet("list-checks", "muted", label(rule.title), _small(rule.why))


def _badge(entry: Entry) -> Badge:
    if entry.current is None:
        return _RETIRED if entry.shown.retired else _UPCOMING
    return POLICY if entry.current.kind is Kind.POLICY else GUIDELINE


def _look(entry: Entry) -> Look:
    shown, state = entry.shown, _badge(entry)
    return Look(shown.id, shown.title, shown.text, state if shown.kind is Kind.POLICY else None)
