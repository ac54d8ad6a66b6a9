"""The day's visits in order, with what the physician and the nurse should each do."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial

from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from app.care import huddle as huddles
from engine.findings.steps import Role
from engine.findings.verdicts import Tier
from engine.huddle.agenda import Agenda, Booking, Item
from engine.huddle.sheet import NOTHING_FOUND, Huddle
from ui import printing
from ui.window import exports
from ui.window.dialogs.base import DateField
from ui.window.kit.controls import Button, Choice, Pressable, bind
from ui.window.kit.icons import TIERS
from ui.window.kit.parts import (
    STRETCH,
    bullet,
    caption,
    column,
    divider,
    empty_state,
    label,
    panel,
    row,
)
from ui.window.kit.staging import Staged
from ui.window.kit.theme import Tone, Type
from ui.window.pages.huddle.brief import open_brief
from ui.window.pages.wide import WidePage
from ui.window.session import Session
from ui.window.workflows.sheet import cautions

_EVERYONE = {"": "All clinicians"}


class HuddlePage(WidePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Huddle")
        self.huddle: Huddle | None = None
        self.rows: list[Pressable] = []
        # None follows the workspace's own day.
        self._day: date | None = None
        self.day = DateField("Day", session.workspace.now().date())
        self.day.setKeyboardTracking(False)
        self.day.dateChanged.connect(lambda: self.open(self.day.day))
        self.clinician = Choice("Clinician", _EVERYONE)
        self.clinician.setFixedWidth(190)
        self.clinician.activated.connect(self.reload)
        earlier, later = (Button(w, partial(self._step, by)) for w, by in (("‹", -1), ("›", 1)))
        earlier.setAccessibleName("The day before")
        later.setAccessibleName("The day after")
        self._print = Button("Print…", self._send_to_printer, "P", "primary")
        self._save = Button("Save PDF…", self._save_pdf)
        headings = _columns(*map(caption, ("Time", "Patient", "Physician", "Nurse")))
        headings.setContentsMargins(21, 2, 31, 6)
        self._headings = panel(headings)
        picker = row(earlier, self.day, later, gap=4)
        self.lay_out(picker, self.clinician, self._save, self._print, below=self._headings)
        bind(self, "[", earlier.click, "Huddle for the day before")
        bind(self, "]", later.click, "Huddle for the day after")
        bind(self, "T", partial(self.open, None), "Huddle for today")
        bind(self, "P", self._print.click, "Print the huddle")
        bind(self, "", self._save.click, "Save the huddle as a PDF")
        for keys, by, name in (("J", 1, "Next visit"), ("K", -1, "Previous visit")):
            bind(self, keys, partial(self._move, by), name, repeat=True)

    def open(self, day: date | None) -> None:
        self._day = day
        self.reload()

    def _step(self, days: int) -> None:
        self.day.day += timedelta(days)

    def reload(self) -> None:
        chosen = self.clinician.currentData()
        read = partial(huddles.huddle, self.session.workspace, self._day, chosen)
        self.session.bridge.query(self, read, self._show)

    def _show(self, huddle: Huddle) -> None:
        if huddle == self.huddle:
            return
        before, self.huddle = self.huddle, huddle
        is_same_list = before is not None and _listing(before) == _listing(huddle)
        self._show_controls(huddle)
        if any(each.hasFocus() for each in self.rows):
            self.setFocus()
        self.rows = []
        if not huddle.bookings:
            advice = "Visits come from the appointments in the EHR. Press ] for the next day."
            said = " ".join([*huddle.cautions, advice])
            self.body.show_content(empty_state("calendar", "No visits on this day", said))
            return
        Staged(self.body, self._visits(huddle), 0, (8, 4, 8, 12), in_place=is_same_list)

    def _show_controls(self, huddle: Huddle) -> None:
        self.subtitle.setText(huddle.summary)
        self.day.blockSignals(True)
        self.day.day = huddle.day
        self.day.blockSignals(False)
        self.clinician.clear()
        names = {name: name for name in (*huddle.clinicians, huddle.clinician) if name}
        for key, words in (_EVERYONE | names).items():
            self.clinician.addItem(words, key)
        self.clinician.setCurrentIndex(self.clinician.findData(huddle.clinician))
        self._headings.setVisible(bool(huddle.bookings))
        for button in (self._print, self._save):
            button.setEnabled(bool(huddle.bookings))

    def _visits(self, huddle: Huddle) -> Iterator[QWidget | None]:
        yield cautions(huddle.cautions)
        for booking in huddle.bookings:
            name = f"{booking.time}, {booking.patient.name}: open the brief"
            show = partial(open_brief, self, self.session, booking.patient.id)
            self.rows.append(Pressable(name, _visit(booking, not huddle.clinician), show))
            yield self.rows[-1]
            yield divider()

    def _move(self, by: int) -> None:
        at = next((n for n, each in enumerate(self.rows) if each.hasFocus()), -by)
        if self.rows:
            target = self.rows[max(0, min(at + by, len(self.rows) - 1))]
            target.setFocus()
            self.body.ensureWidgetVisible(target, 0, 8)

    def _send_to_printer(self) -> None:
        if shown := self.huddle:
            exports.send_to_printer(
                self, self.session, lambda: [shown.as_printout()], "the huddle", shown.patients
            )

    def _save_pdf(self) -> None:
        if shown := self.huddle:
            name, make = f"huddle-{shown.day}.pdf", partial(printing.pdf, [shown.as_printout()])
            exports.save(self, self.session, name, make, "the huddle", shown.patients)


def _listing(huddle: Huddle) -> tuple[date, str]:
    return huddle.day, huddle.clinician


def _columns(time: QWidget, who: QWidget, physician: QWidget, nurse: QWidget) -> QLayout:
    time.setFixedWidth(46)
    who.setFixedWidth(290)
    line = row(time, who, gap=18, margins=(12, 7, 12, 7))
    for cell in (physician, nurse):
        # Whatever it holds, so that every row's columns line up.
        cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        line.addWidget(cell, 1)
    return line


def _visit(booking: Booking, with_clinician: bool) -> QLayout:
    agenda = booking.agenda
    visit = "  ·  ".join(filter(None, (booking.reason, booking.clinician * with_clinician)))
    who = (
        label(booking.patient.name, Type.STRONG),
        label("\n".join(filter(None, (booking.particulars, visit))), Type.SMALL, "muted"),
        label(agenda.left_over, Type.SMALL, "accent") if agenda.more else None,
    )
    return _columns(
        panel(column(label(booking.time, Type.STRONG), STRETCH)),
        panel(column(*who, STRETCH, gap=1)),
        panel(column(*map(_item, agenda.of(Role.CLINICIAN)), *_notes(agenda), STRETCH, gap=4)),
        panel(column(*map(_item, agenda.of(Role.NURSE)), STRETCH, gap=4)),
    )


def _notes(agenda: Agenda) -> list[QLayout]:
    notes: list[tuple[str, str, Tone]] = [
        (agenda.status, "triangle-alert", "urgent"),
        (agenda.incomplete, "circle-question-mark", "urgent" if agenda.lacks_records else "muted"),
        (NOTHING_FOUND * agenda.is_quiet, "circle-check", "muted"),
    ]
    return [bullet(icon, tone, label(said, Type.SMALL, tone)) for said, icon, tone in notes if said]


def _item(item: Item) -> QLayout:
    state = TIERS[item.tier]
    if item.tier is Tier.ROUTINE:
        words = label(item.text)
    else:
        kind = Type.STRONG if item.tier >= Tier.URGENT else Type.BODY
        words = label(f"{state.word}: {item.text}", kind, state.tone)
    action = label(item.action, Type.SMALL, "muted") if item.action else None
    return bullet(state.icon, state.tone, words, action)
