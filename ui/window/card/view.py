"""A patient's card with its tabs and its decision keys, for whichever page shows one."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from app.care import patients
from app.care.patients import Card
from engine.access import Permission
from ui.window.card.actions import Action
from ui.window.card.alerts import Alerts
from ui.window.card.checks import Checks
from ui.window.card.decisions import Decisions
from ui.window.card.summary import Acts, summary
from ui.window.dialogs.grounds import open_grounds
from ui.window.dialogs.source import open_source
from ui.window.documents.accepting import Verdicts
from ui.window.kit.bar import ButtonBar
from ui.window.kit.controls import Button, bind
from ui.window.kit.lists import RowList
from ui.window.kit.parts import Item, Scroller, column, divider, label, panel, row
from ui.window.kit.staging import Staged
from ui.window.kit.theme import Type
from ui.window.session import Session


class CardView(QWidget):
    def __init__(
        self, session: Session, page: QWidget, tabs: Mapping[str, QWidget] = {}, link: Item = None
    ) -> None:
        """The keys work wherever the focus is in `page`, which may add `tabs` and a `link`."""
        super().__init__()
        self._session, self._page = session, page
        self._wanted: str | None = None
        self._drawn: Card | None = None
        self._upcoming: str | None = None
        self._prepared: dict[str, patients.Prepared] = {}
        # What the keys act on. It is None from the moment that another card is asked for.
        self.card: Card | None = None
        self._name, self._details = label(kind=Type.TITLE), label(tone="muted")
        self._alerts = Alerts()
        self.tabs, self._body = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._summary, self.checks = Scroller(), Checks(self.open_source)
        for name, tab in {"Summary": self._summary, **tabs, "Checks": self.checks}.items():
            self.tabs.addTab(name)
            self._body.addWidget(tab)
        self.tabs.currentChanged.connect(self._turn_to)
        self._buttons = {action: self._button(action) for action in Action}
        self.bar = ButtonBar([*self._buttons.values()])
        lines = row(column(self._details, self._alerts, gap=3, margins=(0, 0, 0, 11)), self.tabs)
        lines.setAlignment(self.tabs, Qt.AlignmentFlag.AlignBottom)
        heading = column(row(self._name, link), lines, gap=2, margins=(28, 12, 28, 0))
        self._content = panel(column(heading, divider(), self._body, divider(), self.bar, gap=0))
        self._content.hide()
        self.setLayout(column(self._content))
        session.bridge.changed.connect(self._forget_prepared)
        session.librarian.advanced.connect(self._catch_up)
        bind(page, "W", self._toggle_checks, "Why flagged, or why not")
        bind(page, "PgDown", partial(self.move_by, 6), "Scroll down", repeat=True)
        bind(page, "PgUp", partial(self.move_by, -6), "Scroll up", repeat=True)

    def _button(self, action: Action) -> Button:
        """A key that is not for this person's role is unlisted, but still says why not."""
        press, may = partial(self.press, action), self._session.workspace.may
        bind(self._page, action.key, press, action.title if may(action.needs) else "")
        return Button(action.word, press, action.key)

    def press(self, action: Action) -> None:
        if not (card := self.card):
            return
        if why := action.why_not(card, self._session.workspace.account):
            self._session.say(why)
        else:
            if action.is_about_the_card:
                self.tabs.setCurrentIndex(0)
            getattr(self._decisions(card), action.name.lower())()

    @property
    def current_tab(self) -> QWidget:
        return self._body.currentWidget() or self._summary

    def _toggle_checks(self) -> None:
        self.tabs.setCurrentIndex(0 if self.current_tab is self.checks else self.tabs.count() - 1)

    def move_by(self, steps: int) -> None:
        """Rows of a list, or eighths of what is in view."""
        if isinstance(tab := self.current_tab, Scroller):
            bar = tab.verticalScrollBar()
            bar.setValue(bar.value() + steps * bar.pageStep() // 8)
        elif rows := tab.findChild(RowList):
            rows.step(steps)

    def _decisions(self, card: Card) -> Decisions:
        return Decisions(self._session, self, card, self._withhold)

    def _withhold(self) -> None:
        self.card = None

    def show_patient(self, patient: str | None, upcoming: str | None = None) -> None:
        """`upcoming` is likely to be asked for next, and is assessed while this card is read."""
        self._upcoming = upcoming
        if patient != self._wanted:
            self.card, self._wanted = None, patient
        if patient is None:
            self._content.hide()
        else:
            prepared = self._prepared.pop(patient, None)
            read = partial(patients.card, self._session.workspace, patient, prepared)
            self._session.bridge.query(self, read, self._show, self._fail)

    def _fail(self, error: Exception) -> None:
        self._content.hide()
        self._session.bridge.failed.emit(str(error))

    def _show(self, card: Card) -> None:
        if card.patient.id != self._wanted:
            return
        self.card = card
        if card != self._drawn:
            self._draw(card)
        self._content.show()
        if self.isVisible():  # Last, or this work would slow the drawing.
            self._look_ahead()
            self._session.librarian.attend(card.patient.id, at_once=card.from_documents is None)

    def _forget_prepared(self) -> None:
        self._prepared = {}

    def _look_ahead(self) -> None:
        def keep(patient: str, prepared: patients.Prepared) -> None:
            self._prepared = {patient: prepared}

        if (patient := self._upcoming) and patient not in self._prepared:
            prepare = partial(patients.prepare, self._session.workspace, patient)
            # Any failure is told when the card is asked for.
            self._session.bridge.index(prepare, partial(keep, patient), lambda _: None)

    def _draw(self, card: Card) -> None:
        before, self._drawn, outcome = self._drawn, card, card.outcome
        self._name.setText(card.patient.name)
        self._details.setText("  ·  ".join(_details(card)))
        self._alerts.show_card(card)
        decisions = self._decisions(card)
        acts = Acts(
            self.open_source,
            partial(open_grounds, self, self._session, card.patient),
            decisions.adopt,
            decisions.ask_specialists,
            decisions.withdraw_note,
            partial(self.press, Action.CALL),
            Verdicts(self, self._session, card.patient),
        )
        # What agents add must not move a card that someone is in the middle of reading.
        in_place = before is not None and before.outcome.id == outcome.id
        self.body = Staged(
            self._summary, summary(card, acts), 16, (28, 16, 28, 24), in_place=in_place
        )
        self._fill_tab(card)

    def _fill_tab(self, card: Card) -> None:
        """The buttons that decide a card are shown only beneath it."""
        if self.current_tab is self.checks:
            self.checks.show_checks(card.verdicts)
        account, is_shown = self._session.workspace.account, self.current_tab is self._summary
        possible = (each for each in Action if not each.why_not(card, account))
        offered = [
            self._buttons[each] for each in possible if is_shown or not each.is_about_the_card
        ]
        first = self._buttons[self._usual(card)]
        for button in self._buttons.values():
            if button.property("look") != (look := "primary" if button is first else ""):
                button.setProperty("look", look)
                button.style().polish(button)
        self.bar.offer(sorted(offered, key=lambda button: button is not first))

    def _usual(self, card: Card) -> Action:
        """What this person is most likely to do next."""
        decides = self._session.workspace.may(Permission.APPROVE)
        if card.thread.chased and not (decides and card.is_critical):
            return Action.CALL
        if decides:
            return Action.APPROVE
        is_theirs = card.thread.holder and card.thread.holder.includes(
            self._session.workspace.account
        )
        return Action.REPLY if is_theirs else Action.ESCALATE

    def _turn_to(self, index: int) -> None:
        self._body.setCurrentIndex(index)
        if self._drawn:
            self._fill_tab(self._drawn)
        # Never into a search box, where the next key would be typed rather than obeyed.
        (self.current_tab if self.current_tab.focusProxy() else self._page).setFocus()

    def _catch_up(self, patient: str) -> None:
        if self.card and self.card.patient.id == patient and self.card.from_documents is None:
            self.show_patient(patient, self._upcoming)

    def open_source(self, source: str) -> None:
        if card := self._drawn:
            open_source(self, self._session, card.patient.id, source)


def _details(card: Card) -> list[str]:
    patient = card.patient
    sex = "" if patient.sex == "unknown" else patient.sex
    parts = [
        f"{'' if card.age is None else card.age} {sex}".strip(),
        f"born {patient.when}" if patient.when else "",
        patient.mrn and f"MRN {patient.mrn}",
        patient.phone,
        "synthetic" if patient.synthetic else "",
    ]
    return [part for part in parts if part]
