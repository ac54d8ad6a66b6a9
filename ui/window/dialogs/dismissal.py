"""Rejecting and snoozing."""

from collections.abc import Callable
from datetime import date, timedelta

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from app.cards import deciding
from engine.cards.memory import Reason, closes_for_good
from engine.cards.outcomes import DecisionCandidate
from engine.facts import Patient
from engine.findings.verdicts import Finding, Tier
from engine.text import excerpt
from engine.views.printouts import naming
from ui.window.dialogs.base import DateField, Dialog, Options
from ui.window.kit.controls import field
from ui.window.kit.parts import STRETCH, Item, column, divider, label, row

_SNOOZES = {"Tomorrow": 1, "In 3 days": 3, "In a week": 7, "In a month": 30}


class _Dismissal(Dialog):
    """Of all of a card's findings, or of those that are left ticked."""

    def __init__(
        self, parent: QWidget, title: str, patient: Patient, card: DecisionCandidate
    ) -> None:
        super().__init__(parent, title, naming(patient), width=620)
        self._findings = card.findings
        self.ticks = [QCheckBox(excerpt(f.headline, 80).replace("&", "&&")) for f in card.findings]
        for tick in self.ticks:
            tick.setChecked(True)

    def _lay_out(self, action: str, *body: Item) -> None:
        what = column(*self.ticks, gap=0) if self.ticks[1:] else label(self._findings[0].headline)
        self.lay_out(column(what, divider(), *body, gap=10), action, self._confirm)
        self.setFocus(Qt.FocusReason.OtherFocusReason)

    def _confirm(self) -> None:
        ticked = zip(self._findings, self.ticks, strict=True)
        if chosen := [finding for finding, tick in ticked if tick.isChecked()]:
            self._dismiss(chosen)
        else:
            self.complain("Check at least one finding.")

    def _dismiss(self, findings: list[Finding]) -> None:
        raise NotImplementedError


class RejectDialog(_Dismissal):
    def __init__(
        self,
        parent: QWidget,
        patient: Patient,
        card: DecisionCandidate,
        then: Callable[[list[Finding], Reason, date, str], object],
    ) -> None:
        super().__init__(parent, "Reject, because…", patient, card)
        self._then = then
        self.reasons = Options(self, (reason.words.capitalize() for reason in Reason))
        today = card.created_at
        self.until = DateField("Stays away until", today + deciding.REJECTION_LASTS, after=today)
        self.comment = field("Comment", hint="Comment (optional)")
        terms: list[Item] = []
        if card.tier is Tier.CRITICAL:
            terms.append(label("This closes a critical finding under your name.", tone="critical"))
        if not all(map(closes_for_good, card.findings)):
            lead = "The rest stay" if any(map(closes_for_good, card.findings)) else "Stays"
            away = label(f"{lead} away until", wrap=False)
            terms.append(row(away, self.until, label("unless it gets worse", wrap=False), STRETCH))
        self._lay_out("Reject", column(*self.reasons.buttons(), gap=0), *terms, self.comment)

    def _dismiss(self, findings: list[Finding]) -> None:
        if self.reasons.checkedId() < 0:
            self.complain("Choose a reason, by its number or with the mouse.")
            return
        self.accept()
        reason = list(Reason)[self.reasons.checkedId()]
        self._then(findings, reason, self.until.day, self.comment.text())


class SnoozeDialog(_Dismissal):
    def __init__(
        self,
        parent: QWidget,
        patient: Patient,
        card: DecisionCandidate,
        then: Callable[[list[Finding], date], object],
    ) -> None:
        super().__init__(parent, "Snooze until…", patient, card)
        self._today, self._then = card.created_at, then
        self.until = DateField("Comes back on", self._today, after=self._today)
        self.spans = Options(self, _SNOOZES)
        self.spans.idClicked.connect(self._choose)
        self.spans.button(list(_SNOOZES.values()).index(deciding.SNOOZE_DAYS.of(card.tier))).click()
        sooner = label("or sooner if it gets worse", wrap=False)
        terms = row(label("Comes back on", wrap=False), self.until, sooner, STRETCH)
        self._lay_out("Snooze", column(*self.spans.buttons(), gap=0), terms)

    def _choose(self, position: int) -> None:
        self.until.day = self._today + timedelta(list(_SNOOZES.values())[position])

    def _dismiss(self, findings: list[Finding]) -> None:
        self.accept()
        self._then(findings, self.until.day)
