"""Asking, escalating, delegating, replying, and logging a call."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from app.cards import handoffs, sharing
from app.cards.handoffs import Made
from app.care.patients import Card
from engine.access import Permission
from engine.cards.handoffs import Kind, Reach, Recipient
from engine.cards.outcomes import DecisionCandidate
from engine.findings.verdicts import Tier
from engine.text import sentence
from engine.views.printouts import naming
from ui.window.dialogs.base import DateField, Dialog, Options
from ui.window.kit.controls import Choice, field
from ui.window.kit.parts import column, divider, label, row
from ui.window.kit.theme import Type
from ui.window.session import Deed, Session
from ui.wording import handoffs as wording

# The title, the button, and what to write.
_WORDS = {
    Kind.ASK: ("Request information", "Ask", "What do you need to know?"),
    Kind.ESCALATE: ("Escalate to a clinician", "Escalate", "What worries you? (optional)"),
    Kind.DELEGATE: ("Delegate", "Delegate", "What should they do? (optional)"),
    Kind.REPLY: ("Reply", "Reply", "What did you find, or do?"),
    Kind.CONTACT: ("Log a call", "Log it", "Who you spoke to, and what was said (optional)"),
}


class _Handing(Dialog):
    def __init__(self, parent: QWidget, session: Session, card: Card, kind: Kind) -> None:
        title, self._action, hint = _WORDS[kind]
        super().__init__(parent, title, naming(card.patient), width=620)
        self._session, self._workspace, self._patient = session, session.workspace, card.patient
        self.words = field(hint, hint=hint)

    def _save(self, save: Callable[[], Made]) -> None:
        self.submit(self._session.bridge, save, self._tell)

    def _tell(self, made: Made) -> None:
        patient, name = self._patient, "call" if made.handoff.reach else "handoff"
        undo = partial(handoffs.take_back, self._workspace, patient.id, made.id)
        deed = Deed(name, patient, made.id, undo)
        self._session.say(f"{patient.name}: {wording.handed_off(made)}", deed)


class HandoffDialog(_Handing):
    def __init__(self, parent: QWidget, session: Session, card: Card, kind: Kind) -> None:
        super().__init__(parent, session, card, kind)
        assert isinstance(card.outcome, DecisionCandidate)
        self._kind, self._card = kind, card.outcome
        tier, today = self._card.tier, card.as_of
        self.to = Choice("To", {})
        self.until = DateField("Due", handoffs.usual_day(tier, today), after=today)
        self._has_date = kind in (Kind.ASK, Kind.DELEGATE) and tier is not Tier.CRITICAL
        terms = None
        if kind is not Kind.REPLY:
            due = (label("Due", wrap=False), self.until) if self._has_date else ()
            terms = row(label("To", wrap=False), self.to, *due)
            colleagues = partial(handoffs.recipients, self._workspace, kind)
            session.bridge.query("recipients", colleagues, self._offer)
        effect = wording.effect(kind, tier, self._workspace.may(Permission.APPROVE))
        about = label(self._card.what_changed)
        self.effect = label(effect, Type.SMALL, "muted")
        session.bridge.query("is shared", partial(sharing.is_live, self._workspace), self._warn)
        body = column(about, divider(), self.words, terms, self.effect, gap=10)
        self.lay_out(body, self._action, self._confirm)
        self.words.setFocus()

    def _warn(self, is_shared: bool) -> None:
        if is_shared and self.is_open:
            self.effect.setText(f"{self.effect.text()} {wording.SHARED}")

    def _offer(self, recipients: list[Recipient]) -> None:
        for each in recipients if self.is_open else ():
            self.to.addItem(sentence(each.name), each.id)

    def _confirm(self) -> None:
        id, words, to = self._card.id, self.words.text(), self.to.currentData() or ""
        until = self.until.day if self._has_date else None
        if self._kind is Kind.REPLY:
            self._save(partial(handoffs.reply, self._workspace, id, words))
        else:
            self._save(
                partial(handoffs.hand_off, self._workspace, id, self._kind, words, to, until)
            )


class CallDialog(_Handing):
    def __init__(self, parent: QWidget, session: Session, card: Card, about: str) -> None:
        super().__init__(parent, session, card, Kind.CONTACT)
        self._about = about
        may_stop = self._workspace.may(Permission.APPROVE)
        self._ways = [each for each in Reach if may_stop or each is not Reach.GAVE_UP]
        self.outcomes = Options(self, (each.words.capitalize() for each in self._ways))
        number = label(card.patient.phone or "No phone number on record", Type.TITLE)
        note = "Until they are reached, a critical item stays at the top of Today."
        ways = column(*self.outcomes.buttons(), gap=0)
        body = column(number, ways, self.words, label(note, Type.SMALL, "muted"), gap=10)
        self.lay_out(body, self._action, self._confirm)
        self.setFocus()

    def _confirm(self) -> None:
        if self.outcomes.checkedId() < 0:
            self.complain("Say how it went, by its number or with the mouse.")
            return
        reach, words = self._ways[self.outcomes.checkedId()], self.words.text()
        self._save(partial(handoffs.log_call, self._workspace, self._about, reach, words))
