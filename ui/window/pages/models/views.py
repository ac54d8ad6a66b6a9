"""The two things shown beside the list: the roles, and one model's card."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QLayout, QWidget

from app.models.overview import Card, Overview, Post, Report, State
from ui.window.kit.icons import Badge, Icon
from ui.window.kit.parts import (
    STRETCH,
    Item,
    badge,
    bullet,
    column,
    divider,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Tone, Type
from ui.wording import models as wording

_MARKS: dict[State, tuple[str, Tone]] = {
    State.SERVING: ("circle-check", "good"),
    State.PASSED: ("check", "soon"),
    State.REFUSED: ("circle-x", "critical"),
    State.UNTESTED: ("circle-question-mark", "muted"),
    State.CHANGED: ("triangle-alert", "urgent"),
}
BADGES = {state: Badge(wording.STATES[state], *mark) for state, mark in _MARKS.items()}
_TIERS = {1: "Tier 1  ·  small and quick", 2: "Tier 2  ·  optional", 3: "Tier 3  ·  off by default"}


def roles(whole: Overview, set_up: QWidget) -> QFrame:
    promise = (
        "Every card is complete without a model. A model may raise a priority, but never lowers "
        "one or closes anything, and it serves only after passing a test on this computer."
    )
    heading = column(label("What models do", Type.TITLE), label(promise, tone="muted"), gap=5)
    tiers = [
        section(title, *(_post(post) for post in whole.posts if post.role.tier == tier), gap=12)
        for tier, title in _TIERS.items()
    ]
    return _sheet(heading, _invitation(whole, set_up), *tiers)


def _invitation(whole: Overview, set_up: QWidget) -> QFrame | None:
    if whole.obstacle:
        return _caution(f"{whole.obstacle}.")
    if not whole.needs_setting_up:
        return None
    steps = "Tests the models that are here, and puts them to work."
    if megabytes := whole.megabytes_to_set_up:
        steps = (
            f"Downloads {wording.size(megabytes)} from the publishers on Hugging Face, tests it "
            "here, and puts it to work. Nothing about your patients is sent."
        )
    return panel(row(label(steps), set_up, gap=20, margins=(16, 14, 16, 14)), "well")


def _post(post: Post) -> QLayout:
    duty = wording.DUTIES[post.role]
    mark: tuple[str, Tone] = ("circle-dashed", "muted")
    if post.model:
        mark = _MARKS[State.SERVING if post.filled else State.CHANGED]
    what = bullet(*mark, label(duty.title, Type.STRONG), label(duty.does, Type.SMALL, "muted"))
    holder = label(wording.holder(post), Type.STRONG if post.filled else Type.BODY, mark[1])
    holder.setAlignment(Qt.AlignmentFlag.AlignTop)
    line = row(what, holder, gap=20)
    line.setStretch(0, 3)
    line.setStretch(1, 2)
    return line


def card(shown: Card, actions: QLayout) -> QFrame:
    state = BADGES.get(shown.state)
    heading = column(
        row(badge(state), STRETCH) if state else None,
        label(shown.name, Type.TITLE),
        label(wording.gist(shown), tone="muted"),
        gap=5,
    )
    changed = shown.state is State.CHANGED
    reports = [] if changed else [_report(*each) for each in sorted(shown.reports.items())]
    return _sheet(
        heading,
        _caution(wording.CHANGED) if changed else label(shown.note) if shown.note else None,
        actions,
        *reports,
        label(wording.LIMITS_OF_THE_GATE, Type.SMALL, "muted") if reports else None,
        section("About", *(_fact(*each) for each in wording.facts(shown).items()), gap=4),
    )


def _report(tier: int, report: Report) -> QLayout | None:
    table = QGridLayout()
    table.setHorizontalSpacing(14)
    table.setVerticalSpacing(7)
    table.setColumnStretch(1, 1)
    for line, each in enumerate(report.measures):
        icon, tone = _MARKS[State.SERVING if each.passed else State.REFUSED]
        mark = Icon(icon, tone, 15)
        mark.setAccessibleName("Met" if each.passed else "Not met")
        score = label(wording.score(each), Type.STRONG, "text" if each.passed else tone, wrap=False)
        score.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        cells = (
            mark,
            label(each.name),
            _aside(each.aspect.title()),
            score,
            _aside(wording.limit(each)),
        )
        for place, cell in enumerate(cells):
            table.addWidget(cell, line, place)
    failure = label(f"{report.failure}.", tone="critical") if report.failure else None
    occasion = label(wording.occasion(report), Type.SMALL, "muted")
    results = column(table, failure, divider(), occasion, gap=10, margins=(16, 14, 16, 12))
    return section(wording.verdict(tier, report), panel(results, "well"))


def _fact(name: str, value: str) -> QLayout:
    title, text = _aside(name), label(value, Type.SMALL)
    title.setFixedWidth(96)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return row(title, text, top=True)


def _aside(text: str) -> QLabel:
    return label(text, Type.SMALL, "muted", wrap=False)


def _caution(text: str) -> QFrame:
    return panel(column(bullet("triangle-alert", "urgent", label(text)), margins=12), "caution")


def _sheet(*items: Item) -> QFrame:
    return panel(column(*items, STRETCH, gap=20, margins=(28, 20, 28, 24)))
