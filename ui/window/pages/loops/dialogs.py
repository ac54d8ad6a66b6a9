"""The forms with which a loop is worked."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from app.loops import emergencies, working
from app.loops.overview import Opened, Row
from app.loops.working import Prepared
from engine.access import Permission
from engine.loops import acts
from engine.loops.acts import Did
from engine.loops.dossier import Sign
from engine.loops.goals import Kind
from engine.loops.wording import PROPOSED_EMERGENCY_WORDING, EmergencyWording
from engine.views.printouts import naming
from ui.window.dialogs.approval import show_write
from ui.window.dialogs.base import DateField, Dialog, Options
from ui.window.kit.controls import Button, bind, field
from ui.window.kit.parts import STRETCH, Item, caption, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import loops as wording

type Done = Callable[[Row], object]


def script(title: str, words: str) -> QWidget:
    return panel(column(caption(title), label(words), gap=4, margins=(12, 8, 12, 10)), "well")


class _LoopDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, opened: Opened, title: str, done: Done):
        reach = wording.reaching(opened.row.patient, opened.today)
        super().__init__(parent, title, f"{naming(opened.row.patient)}\n{reach}", width=620)
        self.session, self.workspace, self.id = session, session.workspace, opened.row.loop.id
        self._done = done

    def save(self, write: Callable[[], Row], *, online: bool = False) -> None:
        self.submit(self.session.bridge, write, self._done, online)


class RecordDialog(_LoopDialog):
    """One of several things that may have happened. None is chosen until a person chooses it."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        opened: Opened,
        done: Done,
        title: str,
        choices: Sequence[Did],
        above: Item = None,
    ) -> None:
        super().__init__(parent, session, opened, title, done)
        may_decide = self.workspace.may(Permission.APPROVE)
        kind = opened.row.loop.kind
        self._choices = [
            d for d in choices if d.suits(kind) and (may_decide or d not in acts.CLINICAL)
        ]
        self.options = Options(self, (_words(each, kind) for each in self._choices))
        self.note = field("Note", hint="Note (optional)")
        self.date = DateField("Date", opened.today + timedelta(7), opened.today - timedelta(1))
        self._when = panel(row(label("Date", tone="muted", wrap=False), self.date, STRETCH))
        self._when.hide()
        self.options.idClicked.connect(self._chosen)
        choices_shown = column(*self.options.buttons(), gap=6)
        self.lay_out(
            column(above, choices_shown, self._when, self.note, gap=12), "Record", self._record
        )
        self.setFocus()
        if len(self._choices) == 1:
            self.options.button(0).click()

    def _chosen(self, position: int) -> None:
        did = self._choices[position]
        self._when.setVisible(did in acts.DATED)
        needed = "How do you know?" if did is Did.SEEN else "Why?"
        self.note.setPlaceholderText(needed if did in acts.EXPLAINED else "Note (optional)")
        (self.date if did in acts.DATED else self.note).setFocus()

    def _record(self) -> None:
        if self.options.checkedId() < 0:
            self.complain("Choose one, by its number.")
            return
        did = self._choices[self.options.checkedId()]
        day = self.date.day if did in acts.DATED else None
        self.save(partial(working.record, self.workspace, self.id, did, self.note.text(), day))


def _words(did: Did, kind: Kind) -> str:
    return "Keep holding it" if (did, kind) == (Did.POSTPONED, Kind.RESTART) else did.words


class ReminderDialog(_LoopDialog):
    def __init__(
        self, parent: QWidget, session: Session, opened: Opened, done: Done, prepared: Prepared
    ) -> None:
        super().__init__(parent, session, opened, "Send a reminder", done)
        self.text = _editor(self, "Reminder", prepared.text)
        rule = "It may hold no clinical details, and no promise that anyone is watching."
        if not self.workspace.may(Permission.APPROVE):
            self.text.setReadOnly(True)
            rule = "Only a clinician may change these words."
        below = label(f"{rule} {prepared.route}", Type.SMALL, "muted")
        self.lay_out(column(self.text, below), "Approve", self._approve)
        self.setFocus()

    def _approve(self) -> None:
        workspace, words = self.workspace, self.text.toPlainText()
        self.save(lambda: working.approve(workspace, working.reminder(workspace, self.id, words)))


class BookingDialog(_LoopDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        opened: Opened,
        done: Done,
        offers: Sequence[Sign],
        otherwise: Callable[[], object],
    ) -> None:
        super().__init__(parent, session, opened, "Book a time", done)
        self._offers = offers
        self._prepared: Prepared | None = None
        self.options = Options(self, (each.says + _lateness(each, opened) for each in offers))
        self.agreed = field(
            "Who agreed, and how", hint="Who agreed, and how? “The patient, by phone”"
        )
        self._preview = column(gap=6)
        self.options.idClicked.connect(self._prepare)

        def instead() -> None:
            self.reject()
            otherwise()

        bind(self, "0", instead)
        body = column(column(*self.options.buttons(), gap=6), self._preview, self.agreed, gap=12)
        self.lay_out(body, "Book", self._book, Button("None of these…", instead, "0"))
        self.setFocus()

    def _prepare(self, position: int) -> None:
        self._prepared = None
        self.agreed.setFocus()
        prepare = partial(working.booking, self.workspace, self.id, self._offers[position].source)
        self.session.bridge.query("booking", prepare, self._show, self.complain)

    def _show(self, prepared: Prepared) -> None:
        if not self.is_open:
            return
        if (before := self._preview.takeAt(0)) and (old := before.widget()):
            old.deleteLater()
        route = label(prepared.route, Type.SMALL, "muted")
        self._preview.addWidget(panel(column(*map(show_write, prepared.writes), route)))
        self._prepared = prepared
        self.resize(self.width(), self.heightForWidth(self.width()))

    def _book(self) -> None:
        if self._prepared is None:
            self.complain("Choose a time, by its number.")
        else:
            book = partial(working.approve, self.workspace, self._prepared, self.agreed.text())
            self.save(book, online=True)


def _lateness(offer: Sign, opened: Opened) -> str:
    return "  (after it is due)" if offer.day and offer.day > opened.due >= opened.today else ""


class WordingDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, now: EmergencyWording | None) -> None:
        about = "What staff say to a patient who reports severe symptoms. Praxis never sends it."
        super().__init__(parent, "Emergency wording", about, width=620)
        state = (
            f"Version {now.version}, approved by {now.by}."
            if now
            else "This is a proposal. It is not used until a clinician approves it."
        )
        self.text = _editor(self, "Wording", now.text if now else PROPOSED_EMERGENCY_WORDING)
        body = column(self.text, label(state, Type.SMALL, "muted"))

        def approve() -> None:
            save = partial(emergencies.approve, session.workspace, self.text.toPlainText())
            self.submit(
                session.bridge, save, lambda new: session.say(f"Approved version {new.version}")
            )

        may_approve = session.workspace.may(Permission.APPROVE)
        self.text.setReadOnly(not may_approve)
        self.lay_out(body, *(("Approve", approve) if may_approve else ()))
        self.setFocus()


def _editor(dialog: Dialog, name: str, text: str) -> QPlainTextEdit:
    editor = QPlainTextEdit(tabChangesFocus=True, plainText=text)
    editor.setAccessibleName(name)
    editor.setFixedHeight(96)
    bind(dialog, "Ctrl+Return", dialog.confirm)
    return editor
