"""Every rule as this practice has set it, with the guidance behind it."""

from functools import partial

from PySide6.QtWidgets import QLayout

from app import knowledge
from app.cards import reviewing
from app.workspace import Workspace
from engine.findings.rule import Rule
from engine.knowledge.sections import Section
from engine.settings import tuning
from ui.window.card.checks import about
from ui.window.card.guidance import quotation
from ui.window.dialogs.settings import RuleDialog
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import TIERS
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    badge,
    column,
    divider,
    empty_state,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Tone, Type
from ui.window.pages.base import ListPage
from ui.window.session import Session
from ui.wording import settings as wording

Guided = tuple[Rule, list[Section]]


class RulesPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Rules")
        self._rules: list[Guided] = []
        self.list = RowList("Rules", _look)
        self.search = SearchBox("Search the rules", self.list, lambda: self._filter(top=True))
        self._detail = Scroller()
        self._edit = Button("Adjust…", self.edit, "E", "primary")
        caution = label(wording.UNREVIEWED, Type.SMALL, "muted")
        bar = row(self._edit, caution, gap=16, margins=(28, 10, 28, 10))
        whole = column(self._detail, divider(), bar, gap=0)
        self.lay_out(self.list, panel(whole), above=self.search)
        self.setFocusProxy(self.search)
        self.list.chosen.connect(self._show_current)
        bind(self, "E", self.edit)
        for keys, direction in (("PgDown", 1), ("PgUp", -1)):
            bind(self, keys, partial(self._detail.turn_page, direction), repeat=True)

    def reload(self) -> None:
        self.session.bridge.query(self, partial(_read, self.session.workspace), self._show)

    def _show(self, rules: list[Guided]) -> None:
        self._rules = rules
        adjusted = sum(_is_adjusted(rule) for rule, _ in rules)
        self.subtitle.setText(f"{len(rules)} rules  ·  {adjusted or 'none'} adjusted")
        self._filter()

    def _filter(self, top: bool = False) -> None:
        found = [
            (rule, guidance)
            for rule, guidance in self._rules
            if self.search.matches(
                rule.title, _gist(rule), str(rule.tier), rule.why, rule.logic, rule.source.name
            )
        ]
        self.list.show_items(found, top=top)
        advice = "Try a drug, a test, a specialty or a tier."
        self.show_empty(None if found else empty_state("search", "No rule matches", advice))

    def _show_current(self) -> None:
        if self.list.current is None:
            return
        rule, guidance = self.list.current
        heading = column(
            row(badge(TIERS[rule.tier]), label(rule.specialty, tone="muted"), gap=12),
            label(rule.title, Type.TITLE),
            gap=5,
        )
        *what, source = about(rule)
        cited = section("Guidance", *map(quotation, guidance), gap=8)
        content = column(heading, *what, _thresholds(rule), source, cited, STRETCH, gap=18)
        content.setContentsMargins(28, 20, 28, 24)
        self._detail.show_content(panel(content))
        self._edit.setEnabled(bool(wording.tunables(rule)))

    def edit(self) -> None:
        if self.list.current and self._edit.isEnabled():
            RuleDialog(self, self.session, self.list.current[0]).open()


def _read(workspace: Workspace) -> list[Guided]:
    rules = reviewing.rulebook(workspace).rules
    guidance = knowledge.for_rules(workspace, rules)
    return [(rule, [each for each in guidance if id in each.rules]) for id, rule in rules.items()]


def _thresholds(rule: Rule) -> QLayout | None:
    lines = []
    for setting, value in wording.tunables(rule):
        is_default = value == setting.default
        if not (is_default and setting.name == tuning.TIER):
            name = label(setting.label, tone="muted")
            name.setFixedWidth(190)
            tone: Tone = "text" if is_default else "accent"
            lines.append(row(name, label(wording.value(setting, value), Type.STRONG, tone)))
    return section("Thresholds", *lines, gap=4)


def _is_adjusted(rule: Rule) -> bool:
    return any(value != setting.default for setting, value in wording.tunables(rule))


def _gist(rule: Rule) -> str:
    return f"{rule.specialty}  ·  Adjusted" if _is_adjusted(rule) else rule.specialty


def _look(guided: Guided) -> Look:
    rule = guided[0]
    return Look(rule.id, rule.title, _gist(rule), TIERS[rule.tier])
