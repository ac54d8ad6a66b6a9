"""What happens when one of a card's keys is pressed."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from app.cards import deciding, preferences
from app.care import noting, patients
from app.care.patients import Card
from app.runtime import history, starting
from engine.agents.conclusion import Remark
from engine.agents.contracts import DraftKind
from engine.cards.handoffs import Kind
from engine.cards.memory import Reason
from engine.cards.outcomes import DecisionCandidate
from engine.dates import spell
from engine.findings.steps import DRUG_VERBS, Step, Verb, assess, tell
from engine.findings.verdicts import Finding
from engine.terminology import DRUG, LAB
from ui.window.card.copying import as_text
from ui.window.dialogs import note
from ui.window.dialogs.approval import ApprovalDialog, EditDialog
from ui.window.dialogs.dismissal import RejectDialog, SnoozeDialog
from ui.window.dialogs.handoff import CallDialog, HandoffDialog
from ui.window.documents.browser import DocumentsDialog
from ui.window.session import Deed, Session


class Decisions:
    """For the card as it was on screen, so that one that loads later is never the one decided."""

    def __init__(
        self, session: Session, parent: QWidget, shown: Card, withhold: Callable[[], None]
    ) -> None:
        self._session, self._parent, self._withhold = session, parent, withhold
        self._workspace, self._shown, self._patient = session.workspace, shown, shown.patient

    @property
    def _card(self) -> DecisionCandidate:
        assert isinstance(self._shown.outcome, DecisionCandidate)
        return self._shown.outcome

    def approve(self, steps: Sequence[Step] | None = None, comment: str = "") -> None:
        prepare = partial(deciding.draft, self._workspace, self._card.id, steps, comment)

        def confirm(approval: deciding.Approval) -> None:
            save = partial(deciding.approve, self._workspace, approval)
            self._save(save, "approval", f"Approved for {self._patient.name}")

        # The dialog opens at once and fills in, so the next key can only go to it.
        dialog = ApprovalDialog(self._parent, self._patient, confirm, self.edit)
        dialog.open()
        self._session.bridge.query("draft", prepare, dialog.show_draft, dialog.show_refusal)

    def edit(
        self, steps: Sequence[Step] | None = None, comment: str = "", offered: Sequence[Step] = ()
    ) -> None:
        def remember(edited: list[Step]) -> None:
            keep = partial(preferences.remember_wording, self._workspace, self._card.steps, edited)
            self._session.bridge.mutate(keep)

        steps = self._shown.steps if steps is None else steps
        EditDialog(
            self._parent, self._patient, steps, comment, self.approve, remember, offered
        ).open()

    def reject(self) -> None:
        RejectDialog(self._parent, self._patient, self._card, self._reject).open()

    def _reject(self, findings: list[Finding], reason: Reason, until: date, comment: str) -> None:
        """Two reasons are facts, which are worth more to the rules than a rejection is."""
        keys = [finding.key for finding in findings]
        save = partial(
            deciding.reject, self._workspace, self._card.id, reason, until, comment, keys
        )
        reject = partial(
            self._save, save, "rejection", f"Rejected for {self._patient.name}: {reason.words}"
        )
        if reason is Reason.DONE_ELSEWHERE and (test := _overdue(findings[0])):
            self.note(note.DONE_ELSEWHERE, test, reject)
            return
        reject()
        if reason is Reason.NOT_TOLERATED and (drugs := _targets(findings, Verb.START)):
            self.note(note.INTOLERANCE, DRUG[drugs[0]].name)

    def snooze(self) -> None:
        def confirm(findings: list[Finding], until: date) -> None:
            keys = [finding.key for finding in findings]
            save = partial(deciding.snooze, self._workspace, self._card.id, until, only=keys)
            self._save(save, "snooze", f"Snoozed {self._patient.name} until {spell(until)}")

        SnoozeDialog(self._parent, self._patient, self._card, confirm).open()

    def ask(self) -> None:
        self._hand_off(Kind.ASK)

    def escalate(self) -> None:
        self._hand_off(Kind.ESCALATE)

    def delegate(self) -> None:
        self._hand_off(Kind.DELEGATE)

    def reply(self) -> None:
        self._hand_off(Kind.REPLY)

    def _hand_off(self, kind: Kind) -> None:
        dialog = HandoffDialog(self._parent, self._session, self._shown, kind)
        dialog.accepted.connect(self._withhold)
        dialog.open()

    def call(self) -> None:
        if about := self._shown.thread.call_about:
            CallDialog(self._parent, self._session, self._shown, about).open()

    def copy(self) -> None:
        """At once, or a quick paste would put the last patient's card in this one's chart."""
        QGuiApplication.clipboard().setText(as_text(self._shown))
        self._session.say(f"Copied the card for {self._patient.name}")
        audit = partial(patients.note_copying, self._workspace, self._patient.id)
        self._session.bridge.mutate(audit)

    def drafts(self) -> None:
        from ui.window.workflows import DraftsDialog  # With printing, it is slow to load.

        DraftsDialog(self._parent, self._session, self._patient).open()

    def documents(self) -> None:
        DocumentsDialog(self._parent, self._session, self._patient).open()

    def note(
        self,
        kind: int = note.DONE_ELSEWHERE,
        about: str = "",
        reject: Callable[[], object] | None = None,
    ) -> None:
        note.NoteDialog(self._parent, self._session, self._patient, kind, about, reject).open()

    def withdraw_note(self, id: int) -> None:
        def withdrawn(_: None) -> None:
            deeds = self._session.deeds
            deeds[:] = [each for each in deeds if (each.kind, each.id) != ("note", id)]
            self._session.say(f"Withdrew the note for {self._patient.name}")

        withdraw = partial(noting.withdraw, self._workspace, self._patient.id, id)
        self._session.bridge.mutate(withdraw, withdrawn)

    def ask_specialists(self) -> None:
        start = partial(starting.start, self._workspace, self._patient.id)
        self._session.bridge.mutate(start, lambda _: self._session.consult())

    def adopt(self, suggestion: Remark) -> None:
        """Into the plan, to be edited and approved like any other step. The rest are on offer."""

        def offer(drafts: dict[str, DraftKind]) -> None:
            kind, text = drafts.pop(suggestion.text), suggestion.text
            others = [_as_step(k, t) for t, k in drafts.items() if k is not DraftKind.NOTE]
            if kind is DraftKind.NOTE:
                self.edit(comment=text, offered=others)
            else:
                self.edit([*self._shown.steps, _as_step(kind, text)], offered=others)

        self._session.bridge.query("draft", self._drafts, offer)

    def _drafts(self) -> dict[str, DraftKind]:
        """The kind of each suggestion that is on the card."""
        shown = {each.text for each in self._shown.remarks}
        runs = history.session(self._workspace, self._card.id).runs
        records = (history.account(self._workspace, run.id).record for run in runs)
        drafts = (d for each in records if each for d in each.reasoning.assessment.drafts)
        return {each.claim.text: each.kind for each in drafts if each.claim.text in shown}

    def _save(self, save: Callable[[], object], kind: str, said: str) -> None:
        self._withhold()
        id = self._card.id
        deed = Deed(kind, self._patient, id, partial(deciding.undo, self._workspace, id))
        self._session.bridge.mutate(save, lambda _: self._session.say(said, deed))


def _as_step(kind: DraftKind, text: str) -> Step:
    """An order in an agent's words has no code, so it goes as a task to place it."""
    return tell(text) if kind is DraftKind.MESSAGE else assess(text)


def _overdue(finding: Finding) -> str:
    """What would settle it once noted. A panel would not: the rules read its values."""
    if not finding.searched or _targets([finding], *DRUG_VERBS):
        return ""
    if finding.part in LAB:
        return finding.part
    panels = {analyte.panel for analyte in LAB}
    tests = _targets([finding], Verb.TEST, Verb.REFER, Verb.VACCINATE)
    return next((test for test in tests if test not in panels), "")


def _targets(findings: Sequence[Finding], *verbs: Verb) -> list[str]:
    return [key for f in findings for step in f.steps if step.verb in verbs for key in step.targets]
