"""One approval: what became of each of its items, and what a person can do about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import starmap

from PySide6.QtWidgets import QApplication, QLayout, QWidget

from app import pushing
from app.cards.sharing import Elsewhere
from app.pushing import Batch, Item, Sheet
from engine.access import Permission
from engine.cards.writes import Delivery, Route
from engine.dates import spell
from engine.facts import Patient
from engine.text import count
from engine.views.printouts import naming
from ui import printing
from ui.window import exports
from ui.window.dialogs.approval import show_write
from ui.window.dialogs.base import HELD_BACK
from ui.window.kit import icons
from ui.window.kit.controls import Button, Choice
from ui.window.kit.parts import STRETCH, badge, column, label, panel, row, section
from ui.window.kit.theme import Type
from ui.window.session import Session
from ui.wording import outbox as wording

_MARGINS = (28, 20, 28, 24)
_WHAT = "a note to file"


@dataclass
class Detail:
    page: QWidget
    session: Session
    batch: Batch
    colleagues: Sequence[str]
    connected: bool

    def build(self) -> QWidget:
        lead, at = self.batch.lead, self.batch.lead.approved_at
        verb = "Decided" if lead.write.route is Route.STATUS else "Approved"
        heading = column(
            row(badge(icons.delivery(lead.state)), STRETCH, self._owner()),
            label(naming(lead.patient), Type.HEADLINE),
            label(f"{verb} by {lead.write.by} on {spell(at.date())} at {at:%H:%M}", tone="muted"),
            gap=5,
        )
        why = wording.reason(lead)
        advice = wording.advice(lead, self.connected)
        told = column(
            label(why, Type.STRONG) if why else None, label(advice) if advice else None, gap=4
        )
        items = [self._item(each) for each in self.batch.by_need]
        content = column(heading, told, self._actions(), *items, STRETCH, gap=12, margins=_MARGINS)
        return panel(content)

    def _owner(self) -> QLayout | None:
        lead = self.batch.lead
        if not lead.state.is_open:
            return None
        names = dict.fromkeys([lead.owner, *self.colleagues])
        choice = Choice("Owner", {name: name for name in names})
        choice.setFixedWidth(190)
        choice.activated.connect(lambda _: self._do(pushing.assign, owner=choice.currentData()))
        return row(label("Owner", tone="muted", wrap=False), choice)

    def _actions(self) -> QLayout:
        lead = self.batch.lead
        actions = []
        if self._fileable:
            actions += [
                Button("Copy", self.copy, "C"),
                Button("Print…", self.print, "P"),
                Button("Save PDF…", self._save),
            ]
        # While it can still be sent, saying this by mistake would keep it from the EHR.
        if any(each.state is not Delivery.QUEUED or not self.connected for each in self._fileable):
            look = "primary" if lead.state is Delivery.TO_FILE else ""
            actions.append(Button("I filed this", self._filed, look=look))
        is_returned = lead.state is Delivery.RETURNED
        if is_returned and self.session.workspace.may(Permission.APPROVE):
            actions.append(Button("Dismiss", partial(self._do, pushing.dismiss)))
        buttons = row(*actions, _opener(self.session, lead.patient, is_returned), STRETCH)
        if not 0 < len(self._fileable) < len(self.batch.items):
            return buttons
        only = f"Filing by hand takes only the {count(len(self._fileable), 'unsent item')}."
        return column(buttons, label(only, Type.SMALL, "muted"), gap=4)

    def _item(self, item: Item) -> QWidget:
        why = wording.reason(item)
        said = why and why != wording.reason(self.batch.lead) and label(why, Type.SMALL)
        state = badge(icons.delivery(item.state))
        return show_write(item.write, state, said or None, self._settling(item))

    def _settling(self, item: Item) -> QLayout | None:
        def button(words: str, *, arrived: bool) -> Button:
            return Button(words, partial(self._do, pushing.settle, item, arrived=arrived))

        match item.state:
            case Delivery.UNKNOWN | Delivery.EXPORTED:
                there = button("It is in the EHR", arrived=True)
                return row(there, button("It is not there: queue it again", arrived=False), STRETCH)
            case Delivery.REJECTED:
                return row(button("Queue it again", arrived=False), STRETCH)
            case Delivery.TO_FILE if item.write.route is not Route.BY_HAND:
                return row(button("Send it instead", arrived=False), STRETCH)
        return None

    @property
    def _fileable(self) -> list[Item]:
        return [each for each in self.batch.items if pushing.can_be_filed(each)]

    def _do(self, act: Callable[..., object], item: Item | None = None, **how: object) -> None:
        id = (item or self.batch.lead).write.id
        self.session.bridge.mutate(partial(act, self.session.workspace, id, **how))

    def _filed(self) -> None:
        filed = partial(pushing.filed, self.session.workspace, self.batch.lead.write.id)
        self.session.bridge.mutate(filed, lambda w: self.session.say(w or "Filed"), online=True)

    def _take(self) -> Sheet:
        return pushing.take_to_file(self.session.workspace, self.batch.lead.write.id)

    def copy(self) -> None:
        def paste(sheet: Sheet) -> None:
            if self.page.window().property(HELD_BACK):  # Locked while the EHR was being asked.
                return
            QApplication.clipboard().setText(sheet.text)
            copied = f"Copied. Paste it into the chart of {sheet.patient.name}"
            self.session.say(". ".join(filter(None, (copied, sheet.caveat))))

        if self._fileable:
            self.session.bridge.mutate(self._take, paste, online=True)

    def print(self) -> None:
        if self._fileable:
            patients = [self.batch.lead.patient.id]
            exports.send_to_printer(
                self.page,
                self.session,
                lambda: [self._take().printout],
                _WHAT,
                patients,
                online=True,
            )

    def _save(self) -> None:
        name = f"note-{self.session.workspace.now():%Y-%m-%d-%H%M%S}.pdf"
        patients = [self.batch.lead.patient.id]
        exports.save(
            self.page,
            self.session,
            name,
            lambda: printing.pdf([self._take().printout]),
            _WHAT,
            patients,
            online=True,
        )


def show_elsewhere(session: Session, shown: Elsewhere) -> QWidget:
    decision = shown.decision
    heading = column(
        label(naming(shown.patient), Type.HEADLINE),
        label(f"{wording.decided(decision)}, at another workstation", tone="muted"),
        gap=5,
    )
    findings = section("About", *map(label, shown.findings))
    plan = section("Plan", *starmap(_step, shown.steps))
    actions = row(_opener(session, shown.patient, pressing=False), STRETCH)
    return panel(column(heading, findings, plan, actions, STRETCH, gap=16, margins=_MARGINS))


def _step(words: str, progress: str) -> QWidget:
    return panel(
        column(label(words), label(progress, Type.SMALL, "muted") if progress else None, gap=1)
    )


def _opener(session: Session, patient: Patient, pressing: bool) -> Button:
    act = partial(session.open_patient, patient.id)
    return (
        Button("Review again", act, look="primary") if pressing else Button("Open the chart", act)
    )
