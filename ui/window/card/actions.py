"""What can be done from a card, and when each is on offer."""

from enum import Enum

from app.care.patients import Card
from engine.access import Account, Permission, refusal
from engine.cards.outcomes import DecisionCandidate


class Action(Enum):
    """In the order of the buttons, which show as many as there is room for."""

    APPROVE = "Approve", "A", "Approve the next step", Permission.APPROVE
    EDIT = "Edit", "E", "Edit the next step", Permission.APPROVE
    REJECT = "Reject", "R", "Reject, with a reason", Permission.APPROVE
    SNOOZE = "Snooze", "S", "Snooze", Permission.APPROVE
    REPLY = "Reply", "B", "Reply, or hand back", Permission.COORDINATE
    ASK = "Ask", "I", "Request information", Permission.COORDINATE
    DELEGATE = "Delegate", "G", "Delegate", Permission.COORDINATE
    ESCALATE = "Escalate", "X", "Escalate to a clinician", Permission.COORDINATE
    COPY = "Copy", "C", "Copy the card", Permission.COORDINATE
    CALL = "Log a call", "T", "Log a call to the patient", Permission.COORDINATE
    NOTE = "Note", "N", "Note something for the rules", Permission.APPROVE
    DRAFTS = "Drafts", "F", "Draft a letter or summary", Permission.CHARTS
    DOCUMENTS = "Documents", "D", "Read their documents", Permission.CHARTS

    def __init__(self, word: str, key: str, title: str, needs: Permission) -> None:
        self.word, self.key, self.title, self.needs = word, key, title, needs

    @property
    def is_about_the_card(self) -> bool:
        return self not in (Action.COPY, Action.CALL, Action.NOTE, Action.DRAFTS, Action.DOCUMENTS)

    def why_not(self, card: Card, account: Account) -> str:
        """Nothing, if it can be done."""
        found = card.outcome
        if not account.may(self.needs):
            return refusal(self.needs)
        if not self.is_about_the_card and (self is not Action.CALL or card.thread.call_about):
            return ""
        if not isinstance(found, DecisionCandidate):
            return f"{card.patient.name} has no open card"
        if card.waits_for_a_call and self.needs is Permission.APPROVE:
            return "What is routine waits until they have been reached"
        if self is Action.SNOOZE and card.is_critical:
            return "A critical card cannot be snoozed"
        if self is Action.REPLY and not card.thread.holder:
            return "Nothing on this card is waiting for a reply"
        return ""
