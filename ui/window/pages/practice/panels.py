"""The parts of the Practice page."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLayout, QSizePolicy, QWidget

from engine.practice.figures import Acceptance, Closure, Figures, Hazard, Pace, Rate, percent
from engine.practice.patterns import Lead, Pattern
from ui.window.kit.controls import Fold, Pressable
from ui.window.kit.icons import TIERS, Badge, Icon
from ui.window.kit.parts import STRETCH, Item, badge, bullet, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.pages.practice.charts import Bar, Trend, shares
from ui.wording import practice as wording

type Follow = Callable[[Lead, str], object]

_LEADS = {
    Lead.TODAY: Badge("Go to Today", "clock-alert", "critical"),
    Lead.LOOPS: Badge("See the open loops", "repeat", "urgent"),
    Lead.HAZARD: Badge("See the patients", "pill", "critical"),
    Lead.RULE: Badge("Adjust the rule", "volume-2", "urgent"),
    Lead.OUTREACH: Badge("Start outreach", "mail", "accent"),
    Lead.MEASURE: Badge("Look closer", "chart-line", "soon"),
}
_NOISY = Badge("Noisy", "volume-2", "urgent")
_SHOWN = 6


def grid(cells: Sequence[QWidget], across: int) -> QLayout:
    layout = QGridLayout()
    layout.setSpacing(12)
    for number, cell in enumerate(cells):
        cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout.addWidget(cell, *divmod(number, across))
    for number in range(across):
        layout.setColumnStretch(number, 1)
    return layout


def pattern(found: Pattern, follow: Follow) -> QWidget:
    lead = _LEADS[found.lead]
    words = label(found.headline, Type.STRONG), label(found.grounds, Type.SMALL, "muted")
    line = bullet(lead.icon, lead.tone, *words, STRETCH, label(lead.word, Type.SMALL, "accent"))
    line.setContentsMargins(14, 12, 14, 12)
    act = partial(follow, found.lead, found.subject)
    return Pressable(f"{found.headline}. {lead.word}", line, act, "choice")


def tile(rate: Rate, follow: Follow) -> QWidget:
    figure = row(label(percent(rate.now.share), Type.DISPLAY, wrap=False), gap=16)
    figure.addWidget(Trend(rate), 1)
    lines = column(
        label(rate.title, Type.STRONG),
        STRETCH,
        figure,
        shares(rate.now),
        label(f"{rate.now}\n{wording.change(rate)}", Type.SMALL, "muted"),
        gap=5,
        margins=(14, 12, 14, 10),
    )
    name = f"{rate.title}: {percent(rate.now.share)}, {rate.now}"
    return Pressable(name, lines, partial(follow, Lead.MEASURE, rate.measure), "choice")


def legend() -> QLayout:
    keys: list[Item] = []
    for words, color in (
        ("Met", "accent"),
        ("Missed", "edge"),
        ("Unknown, not in the rate", "urgent"),
    ):
        swatch = Bar((1, color))
        swatch.setFixedWidth(14)
        keys += [8, swatch, label(words, Type.SMALL, "muted", wrap=False)]
    return row(STRETCH, *keys, gap=5)


def _box(title: str, gist: str, *lines: Item) -> QWidget:
    said = label(gist, Type.SMALL, "muted")
    heading = column(label(title, Type.HEADLINE), said, gap=3, margins=(7, 0, 7, 6))
    return panel(column(heading, *lines, STRETCH, gap=2, margins=(10, 14, 10, 12)), "well")


def _longest_folded[T](items: Sequence[T], line: Callable[[T], QWidget]) -> list[QWidget]:
    rest = items[_SHOWN:]
    fold = [Fold(f"{len(rest)} more", lambda: column(*map(line, rest), gap=2))] if rest else []
    return [*map(line, items[:_SHOWN]), *fold]


def hazards(figures: Figures, follow: Follow) -> QWidget:
    def line(hazard: Hazard) -> QWidget:
        number = label(f"{hazard.patients:,}", Type.STRONG, wrap=False)
        bar = Bar((hazard.patients, "critical"), whole=figures.hazards[0].patients)
        bar.setFixedWidth(90)
        words = row(label(hazard.title), number, bar, gap=10, margins=(6, 4, 6, 4))
        act = partial(follow, Lead.HAZARD, hazard.rule)
        return Pressable(f"{hazard.title}: see the patients", words, act)

    lines = _longest_folded(figures.hazards, line)
    return _box("Hazardous prescribing", wording.hazards(figures), *lines)


def acceptance(figures: Figures, follow: Follow) -> QWidget:
    def line(rule: Acceptance) -> QWidget:
        words = column(label(rule.title), label(str(rule), Type.SMALL, "muted"), gap=1)
        share = label(percent(rule.tally.share), Type.STRONG, wrap=False)
        parts = words, badge(_NOISY) if rule.is_noisy else None, share, Icon("settings", size=14)
        act = partial(follow, Lead.RULE, rule.rule)
        return Pressable(f"{rule.title}: adjust", row(*parts, gap=10, margins=(6, 4, 6, 4)), act)

    gist = f"Findings approved, of those approved or rejected in {figures.window} days."
    lines = _longest_folded(figures.acceptance, line)
    return _box("Acceptance by rule", gist if lines else "No card has been decided lately.", *lines)


def pace(figures: Figures) -> QWidget:
    def line(each: Pace) -> QLayout:
        tier = badge(TIERS[each.tier])
        tier.setFixedWidth(84)
        is_late = each.longest_wait > 1
        waiting = label(wording.waiting(each), Type.SMALL, "urgent" if is_late else "muted", False)
        return row(tier, label(wording.decided(each)), waiting, gap=10, margins=(7, 4, 7, 4))

    gist = f"From a card's first day to its decision, over {figures.window} days."
    return _box("Time to review", gist, *map(line, figures.pace))


def closure(loops: Closure, follow: Follow) -> QWidget:
    if not loops.total:
        return _box("Loop closure", wording.closure(loops))
    on_time = loops.open - loops.overdue
    parts = (loops.closed, "good"), (loops.ended_otherwise, "muted"), (on_time, "edge")
    figure = label(percent(loops.closed / loops.total), Type.DISPLAY)
    lines = column(figure, Bar(*parts, (loops.overdue, "urgent")), label(wording.closure(loops)))
    lines.setContentsMargins(6, 2, 6, 6)
    line = Pressable("See the open loops", lines, partial(follow, Lead.LOOPS, ""))
    return _box("Loop closure", "A result closes a loop; an order does not.", line)
