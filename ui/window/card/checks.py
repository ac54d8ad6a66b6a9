"""Every rule's verdict on one patient: the answer to "why was she not flagged?"."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.findings.rule import Rule
from engine.findings.verdicts import Verdict
from ui.window.card.citations import OpenSource, citations
from ui.window.kit.icons import STATUSES
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Item,
    Scroller,
    badge,
    column,
    divider,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type

Check = tuple[Rule, Verdict]


class Checks(QWidget):
    def __init__(self, open_source: OpenSource) -> None:
        super().__init__()
        self._open_source = open_source
        self._checks: list[Check] = []
        self.list = RowList("Checks", _look)
        self.search = SearchBox("Filter the checks", self.list, self._filter)
        self._detail = Scroller()
        self.list.chosen.connect(self._show_detail)
        chooser = panel(column(row(self.search, margins=(16, 12, 16, 0)), self.list))
        halves = row(chooser, divider(upright=True), self._detail, gap=0)
        halves.setStretch(0, 4)
        halves.setStretch(2, 5)
        self.setLayout(halves)

    def show_checks(self, checks: Sequence[Check]) -> None:
        """Those with something to say about this patient come first."""
        order = list(STATUSES)
        self._checks = sorted(
            checks, key=lambda c: (min(order.index(c[1].status), 2), not c[1].evidence, -c[0].tier)
        )
        self._filter()

    def _filter(self) -> None:
        matching = [
            (rule, verdict)
            for rule, verdict in self._checks
            if self.search.matches(rule.title, rule.specialty, rule.logic, _gist(verdict))
        ]
        self.list.show_items(matching, top=True)

    def _show_detail(self) -> None:
        if self.list.current is None:
            self._detail.show_content(QWidget())
            return
        rule, verdict = self.list.current
        said = dict.fromkeys([verdict.reason, *(finding.headline for finding in verdict.findings)])
        heading = column(
            row(badge(STATUSES[verdict.status]), STRETCH),
            label(rule.title, Type.HEADLINE),
            *(label(text) for text in said if text),
            gap=5,
        )
        looked_at = section("Looked at", *citations(verdict.evidence, self._open_source), gap=2)
        content = column(heading, looked_at, *about(rule), STRETCH, gap=16, margins=20)
        self._detail.show_content(panel(content))


def about(rule: Rule) -> list[Item]:
    source = rule.source
    return [
        section("Why it matters", label(rule.why)),
        section("When it fires", label(rule.logic)),
        section(
            "Source",
            label(source.name),
            label(f"{source.checked}. Rule version {rule.version}.", Type.SMALL, "muted"),
            label(source.link, Type.SMALL, "muted") if source.link else None,
            gap=2,
        ),
    ]


def _gist(verdict: Verdict) -> str:
    seen = (f"{each.says}, {each.when}" for each in verdict.evidence)
    return verdict.reason or next(seen, "Nothing in the record calls for it")


def _look(check: Check) -> Look:
    rule, verdict = check
    return Look(rule.id, rule.title, _gist(verdict), STATUSES[verdict.status])
