"""One message: who wrote, their words with the telling ones marked, and the chart beside them."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit, QWidget

from app.care.messages import Item
from engine.findings.verdicts import Tier
from engine.text import listed, sentence
from engine.triage.context import Beside
from engine.triage.inbox import Triaged
from engine.triage.reading import Reason, Triage, leading
from ui.window.kit import icons, parts, theme
from ui.window.kit.controls import Pressable
from ui.window.kit.parts import STRETCH, badge, bullet, column, label, panel, row, section
from ui.window.kit.theme import Type
from ui.wording import messages as wording

_MOST_REASONS = 6


def letter(item: Item, open_source: Callable[[str], object]) -> QWidget:
    patient, triaged = item.patient, item.triaged
    message, triage = triaged.message, triaged.triage
    about = [f"Born {patient.when}", patient.mrn and f"MRN {patient.mrn}", patient.phone]
    arrived = [wording.sent(message), message.what.name, wording.state(triaged)]
    heading = column(
        label(patient.name, Type.TITLE),
        label("  ·  ".join(filter(None, about)), tone="muted"),
        gap=3,
    )
    verdict = row(
        badge(icons.TIERS[triaged.urgency]), label(wording.headline(triage), Type.HEADLINE), gap=12
    )
    words = column(
        label("  ·  ".join(filter(None, arrived)), Type.SMALL, "muted"),
        MarkedText(message.text, triage) if message.text.strip() else None,
        gap=6,
        margins=(16, 12, 16, 14),
    )
    chart = section("In the chart", *(_beside(each, open_source) for each in triaged.beside), gap=1)
    found = _found(triage)
    sides = [column(each, STRETCH) for each in (found, chart) if each]
    content = column(
        heading,
        verdict,
        *_cautions(triaged),
        panel(words, "well"),
        row(*sides, gap=28) if sides else None,
        _details(triage),
        STRETCH,
        label(wording.read_by(triage), Type.SMALL, "muted"),
        gap=16,
        margins=(28, 16, 28, 14),
    )
    return panel(content)


def _cautions(triaged: Triaged) -> list[QWidget]:
    obstacle = triaged.triage.unreadable
    is_open_emergency = triaged.urgency is Tier.CRITICAL and not triaged.seen_since
    lines = {
        "phone": is_open_emergency and "Phone them. Do not answer this one in writing.",
        "file-question-mark": obstacle and f"{obstacle}. Read it yourself, or call them.",
        "user-pen": wording.correction(triaged),
    }
    return [
        panel(column(bullet(icon, "urgent", label(text)), margins=(12, 9, 12, 9)), "caution")
        for icon, text in lines.items()
        if text
    ]


def _found(triage: Triage) -> parts.Item:
    aside = (
        bullet("circle-minus", "muted", label(f"{sentence(m.name)}: {m.standing}", tone="muted"))
        for m in wording.set_aside(triage)[:_MOST_REASONS]
    )
    reasons = (_reason(triage, each) for each in leading(triage.reasons)[:_MOST_REASONS])
    return section("In their words", *reasons, *aside, gap=8)


def _reason(triage: Triage, reason: Reason) -> parts.Item:
    look = icons.TIERS[reason.tier]
    quoted = label(wording.quoted(triage, reason), Type.SMALL, "muted")
    icon = "sparkles" if reason.by_model else look.icon
    return bullet(icon, look.tone, label(sentence(reason.name)), quoted)


def _beside(line: Beside, open_source: Callable[[str], object]) -> QWidget:
    body = bullet(_ICONS[line.kind], "muted", label(line.text))
    body.setContentsMargins(0, 2, 4, 3)
    return Pressable(f"Open the record: {line.text}", body, partial(open_source, line.source))


_ICONS = {"change": "arrow-right-left", "result": "flask-conical", "drug": "pill", "fact": "tag"}


def _details(triage: Triage) -> parts.Item:
    known = {
        "Timing": [f"“{each}”" for each in triage.timing[:3]],
        "About": list(triage.intents[:3]),
        "Specialist agents": [wording.specialist(each) for each in triage.specialists[:3]],
    }
    shown = [section(title, label(sentence(listed(each)))) for title, each in known.items() if each]
    return row(*(column(each, STRETCH) for each in shown), gap=28) if shown else None


class MarkedText(QTextEdit):
    """Plain text that is as tall as it needs to be. What counts is bold as well as colored."""

    def __init__(self, text: str, triage: Triage) -> None:
        super().__init__(readOnly=True)
        self._text = text
        # Words take the color of the gravest reason that they are part of.
        tiers = {key: each.tier for each in reversed(triage.reasons) for key in each.concepts}
        counted = (m for m in triage.mentions if m.standing.counts and m.concept in tiers)
        marked = (m if m.by_model else replace(m, tier=tiers[m.concept]) for m in counted)
        self._marked = sorted(marked, key=lambda each: (not each.by_model, each.tier))
        self.setAccessibleName("The message")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setStyleSheet("background: transparent")
        font = QFont(theme.font(Type.BODY))
        font.setPixelSize(15)
        self.setFont(font)
        self.document().setDocumentMargin(0)
        self._paint()

    def _paint(self) -> None:
        cursor, at = QTextCursor(self.document()), 0
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        for end in sorted({len(self._text), *(n for m in self._marked for n in (m.start, m.end))}):
            look = QTextCharFormat()
            for each in (m for m in self._marked if m.start <= at < m.end):
                look.setBackground(
                    theme.color(icons.TIERS[each.tier].tone, 0.1 if each.by_model else 0.2)
                )
                look.setFontWeight(QFont.Weight.Normal if each.by_model else QFont.Weight.DemiBold)
            cursor.insertText(self._text[at:end], look)
            at = end

    def changeEvent(self, event: QEvent) -> None:
        """The marks follow a change between light and dark."""
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and self.isVisible():
            self._paint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setFixedHeight(int(self.document().size().height()) + 2)
