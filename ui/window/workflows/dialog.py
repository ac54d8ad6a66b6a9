"""One dialog for every workflow, with a tab for each."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox, QPlainTextEdit, QTabBar, QWidget

from app.care import workflows
from app.care.workflows import Drafted
from engine.facts import Patient
from engine.views.printouts import Printout, naming
from engine.workflows import all_workflows
from engine.workflows.workflow import Workflow
from ui import printing
from ui.window import exports
from ui.window.dialogs import source
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, bind, field
from ui.window.kit.parts import STRETCH, Scroller, column, divider, empty_state, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.window.workflows import sheet
from ui.window.workflows.sending import SendDialog


class DraftsDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, patient: Patient, name: str = "", about: str = ""
    ) -> None:
        """It opens at the workflow `name`, which alone is told `about`."""
        super().__init__(parent, "Drafts", naming(patient), width=900)
        self._session, self._patient, self._names = session, patient, list(all_workflows())
        self._about = {name: about}
        # A message as it was left, which a look at another tab must not lose.
        self._left: dict[str, tuple[Drafted, str]] = {}
        self.drafted: Drafted | None = None
        self.editor: QPlainTextEdit | None = None
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for number, workflow in enumerate(all_workflows().values()):
            self.tabs.addTab(workflow.title)
            bind(self, f"Ctrl+{number + 1}", partial(self.tabs.setCurrentIndex, number))
        self.question, self.choice = field(""), QComboBox()
        self.choice.activated.connect(lambda: self._ask(self.choice.currentData()))
        self._asks = label(tone="muted", wrap=False)
        self.choice.setMinimumWidth(200)
        asking = row(self._asks, self.choice, self.question, STRETCH, gap=10)
        asking.setStretch(2, 1000)
        self._asking = panel(asking)
        self._body, self._status = Scroller(), label(kind=Type.SMALL, tone="muted", wrap=False)
        self._copy = Button("Copy", self._copy_text)
        self._on_paper = [Button("Print…", self._print), Button("Save PDF…", self._save)]
        self._reword = Button("Word it with the model", self.reword)
        tabs = column(row(self.tabs, STRETCH), divider(), gap=0)
        body = column(tabs, self._asking, self._body, gap=12)
        body.setStretch(2, 1)
        self.lay_out(body, "", self._go_on, self._copy, *self._on_paper, self._reword, self._status)
        self.setMinimumHeight(min(960, parent.window().height() - 90))
        bind(self, "Ctrl+P", self._on_paper[0].click)
        bind(self, "Ctrl+Return", self._go_on)
        self.tabs.setCurrentIndex(self._names.index(name) if name else 0)
        self.tabs.currentChanged.connect(self._turn)
        self._turn()

    @property
    def _name(self) -> str:
        return self._names[self.tabs.currentIndex()]

    @property
    def _workflow(self) -> Workflow:
        return all_workflows()[self._name]

    def _turn(self) -> None:
        if self.drafted and self.editor:
            self._left[self.drafted.workflow] = self.drafted, self._words()
        workflow, about = self._workflow, self._about.get(self._name, "")
        is_typed = bool(workflow.asks and not workflow.choices)
        self._asks.setText(workflow.asks)
        self._asking.setVisible(bool(workflow.asks))
        self.choice.clear()
        for key, words in workflow.choices.items():
            self.choice.addItem(words, key)
        self.choice.setCurrentIndex(self.choice.findData(about))
        self.question.setText(about if is_typed else "")
        for box, is_used in ((self.choice, bool(workflow.choices)), (self.question, is_typed)):
            box.setAccessibleName(workflow.asks)
            box.setVisible(is_used)
        (self.question if is_typed else self._body).setFocus()
        if self.main and workflow.is_message:
            self.main.rename("Review", "Ctrl+Enter")
        elif self.main:
            self.main.rename("Ask" if is_typed else "Close", "Enter")
        if left := self._left.get(self._name):
            self._show(*left)
        else:
            self._ask(about)

    def _ask(self, about: str) -> None:
        self._about[self._name] = about
        self._show_nothing("Reading the chart…")
        read = partial(
            workflows.draft, self._session.workspace, self._name, self._patient.id, about
        )
        self._session.bridge.query("workflow", read, self._show, self._show_nothing)

    def _show_nothing(self, why: object) -> None:
        if self.is_open and self._name not in self._left:
            self._offer(None)
            self._body.show_content(empty_state("file-text", self._workflow.purpose, str(why)))

    def _offer(self, drafted: Drafted | None) -> None:
        self.drafted, self.editor = drafted, None
        self._status.clear()
        self._copy.setEnabled(drafted is not None)
        for button in self._on_paper:
            button.setEnabled(drafted is not None and not self._workflow.is_message)
        self._reword.setVisible(bool(drafted and drafted.can_reword))

    def _show(self, drafted: Drafted, edited: str | None = None) -> None:
        if not self.is_open or drafted.workflow != self._name:
            return
        self._offer(drafted)
        open_source = partial(source.open_source, self, self._session, self._patient.id)
        paper = drafted.paper
        self.choice.setCurrentIndex(self.choice.findData(paper.about))
        if not self._workflow.is_message:
            self._body.show_content(sheet.sheet(paper, open_source))
            return
        editor = self.editor = QPlainTextEdit(tabChangesFocus=True)
        editor.setPlainText(drafted.text if edited is None else edited)
        editor.setAccessibleName("The reply")
        editor.setFixedHeight(190)
        parts = (
            sheet.cautions(paper.cautions),
            editor,
            sheet.byline(paper),
            sheet.grounds(paper, open_source),
        )
        self._body.show_content(panel(column(*parts, STRETCH, gap=12, margins=(0, 0, 10, 0))))
        editor.setFocus()

    def reword(self) -> None:
        """Only when asked, so that words never change under someone who is reading them."""
        if not (plain := self.drafted):
            return
        words = self._words()

        def arrived(worded: Drafted) -> None:
            if self.is_open and self.drafted is plain and self._words() == words:
                self._show(worded)
            elif self.is_open:
                self._status.clear()

        self._reword.hide()
        self._status.setText("The model is writing…")
        self._session.bridge.consult(
            lambda _: workflows.reword(self._session.workspace, plain), arrived, self.complain
        )

    def _words(self) -> str:
        if self.editor:
            return self.editor.toPlainText()
        return self.drafted.text if self.drafted else ""

    def _copy_text(self) -> None:
        QApplication.clipboard().setText(self._words())
        self._status.setText("Copied")
        audit = partial(
            self._session.workspace.audit, "copied a draft", self._patient.id, self._name
        )
        self._session.bridge.mutate(audit)

    def _printouts(self) -> list[Printout]:
        about, cited = naming(self._patient), not self._workflow.for_patient
        return [self.drafted.paper.as_printout(about, cited=cited)] if self.drafted else []

    def _print(self) -> None:
        shown, what = self._printouts(), f"a draft ({self._name})"
        exports.send_to_printer(self, self._session, lambda: shown, what, [self._patient.id])

    def _save(self) -> None:
        make, what = partial(printing.pdf, self._printouts()), f"a draft ({self._name})"
        exports.save(self, self._session, f"{self._name}.pdf", make, what, [self._patient.id])

    def _go_on(self) -> None:
        if self.question.isVisible():
            self._ask(self.question.text())
        elif not self._workflow.is_message:
            self.accept()
        elif self.drafted:
            SendDialog(self, self._session, self.drafted, self._words(), self.accept).open()
