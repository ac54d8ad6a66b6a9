"""The list of loops, and the keys that work the one that is showing."""

from collections.abc import Callable
from functools import partial

from app.loops import emergencies, following, overview, working
from app.loops.overview import Opened, Row
from engine.access import Permission
from engine.loops.dossier import Shows
from engine.loops.goals import Kind
from engine.loops.states import NEEDS_A_PERSON, Next, Party, State
from engine.text import sentence
from engine.views.printouts import Printout
from ui import printing
from ui.window import exports
from ui.window.dialogs.source import open_source
from ui.window.kit.controls import Button, bind
from ui.window.kit.lists import Look
from ui.window.kit.parts import Item, empty_state
from ui.window.pages.governance.base import View
from ui.window.pages.loops import dialogs
from ui.window.pages.loops.badges import STATES
from ui.window.pages.loops.detail import detail
from ui.window.pages.loops.forms import Forms
from ui.window.session import Deed, Session

_REPORT = "the exception report"

type Act = Callable[[Opened], object]


class LoopsPage(View[Row]):
    def __init__(self, session: Session) -> None:
        self._switch = Button("Show ended", self._toggle, "D")
        # Each listed loop, with all that its row stands for.
        self._sets: dict[str, list[Row]] = {}
        report = Button("Report", self._print, "P")
        super().__init__(session, "Loops", self._look, self._switch, report)
        self._is_open = True
        # None from a key press until the loop has been read again, so that none acts on another.
        self.shown: Opened | None = None
        forms = Forms(self)
        self._next: dict[Next, Act] = {
            Next.GIVE_WORDING: forms.give_wording,
            Next.ANSWER: forms.decide,
            Next.REMIND: forms.remind,
            Next.CALL: forms.call,
            Next.CALL_CAREGIVER: forms.call_caregiver,
            Next.CALL_PHARMACY: forms.call_pharmacy,
            Next.BOOK: forms.book,
            Next.CONFIRM: forms.confirm,
            Next.SEND: lambda _: session.go("Outbox"),
            Next.TRY_AGAIN: forms.try_again,
        }
        self._keys: dict[str, tuple[str, Act]] = {
            "T": ("Call", forms.call),
            "R": ("Remind", forms.remind),
            "B": ("Book", forms.book),
            "F": ("Pharmacy", forms.call_pharmacy),
            "N": ("Result", forms.note_result),
            "A": ("Decide", forms.decide),
        }
        for key, (name, _) in self._keys.items():
            bind(self, key, partial(self._press, key), f"{name}…")
        for key, name, act in (
            ("E", "Record an emergency", forms.emergency),
            ("O", "Open the patient", self._open_patient),
            ("", "Check this loop with the EHR now", self._check),
            ("", "Undo the last entry on this loop", self._undo),
        ):
            bind(self.list, key, partial(self._with_shown, act), name)
        bind(self.list, "Return", self.take_next)
        bind(self.list, "Enter", self.take_next, "Take the next step")
        bind(self, "D", self._toggle, "Show open or ended loops")
        bind(self, "P", self._print, "Print the exception report")
        bind(self, "Shift+P", self._save_report, "Save the exception report as a PDF")
        bind(self, "W", self._edit_wording, "Emergency wording…")

    def open(self, id: str) -> None:
        self._is_open, self.wanted = True, id
        self.reload()

    def reload(self) -> None:
        listed = partial(overview.listed, self.workspace, is_open=self._is_open)
        self.bridge.query(self, listed, self._show)
        # If this finds news, the page is told to reload.
        self.bridge.consult(partial(following.catch_up, self.workspace))

    def _show(self, rows: list[Row]) -> None:
        due = sum(each.standing.state in NEEDS_A_PERSON for each in rows)
        tally = f"{len(rows):,} open  ·  {due or 'none'} to act on"
        self.subtitle.setText(tally if self._is_open else "Closed or ended in the last 90 days")
        self._switch.setText("Show ended" if self._is_open else "Show open")
        chosen = self.wanted or (self.list.current and self.list.current.loop.id)
        sets = overview.together(rows)
        leads = [next((r for r in each if r.loop.id == chosen), each[0]) for each in sets]
        # The rows that are being replaced are still looked at, to keep the selection.
        self._sets |= {lead.loop.id: each for lead, each in zip(leads, sets, strict=True)}
        self.show_rows(leads)
        title = "No loop is open" if self._is_open else "None has ended lately"
        advice = "Approving a test, a referral, a new drug or a hold opens one. A result closes it."
        words = Button("Emergency wording…", self._edit_wording, "W")
        self.show_empty(None if rows else empty_state("repeat", title, advice, words))

    def show_current(self) -> None:
        if not (self.shown and self.shown.row == self.list.current):
            self.shown = None
        if row := self.list.current:
            self.bridge.query(
                self.list, partial(overview.opened, self.workspace, row.loop.id), self._draw
            )

    def _draw(self, opened: Opened) -> None:
        row = opened.row
        if not (self.list.current and self.list.current.loop.id == row.loop.id):
            return
        self.shown = opened
        others = [each for each in self._sets[row.loop.id] if each.loop.id != row.loop.id]
        if not self.is_drawn(row.loop.id, (opened, others)):
            source = partial(open_source, self, self.session, row.patient.id)
            items = detail(opened, source, others, self.open)
            self.draw(row.loop.id, (opened, others), items, *self._buttons(opened))

    def _buttons(self, opened: Opened) -> list[Item]:
        step = opened.row.standing.next
        first = self._next.get(step) if self._may_take(opened) else None
        others = (key for key in self._open_keys(opened) if self._keys[key][1] != first)
        can_undo = opened.can_undo and not opened.row.standing.state.is_open
        return [
            first and Button(sentence(step), partial(self._with_shown, first), "Enter", "primary"),
            *(Button(f"{self._keys[key][0]}…", partial(self._press, key), key) for key in others),
            Button("Undo the last entry", partial(self._with_shown, self._undo))
            if can_undo
            else None,
            Button("Patient", partial(self._with_shown, self._open_patient), "O"),
        ]

    def _may_take(self, opened: Opened) -> bool:
        standing = opened.row.standing
        is_clinical = standing.next is not Next.NOTHING and standing.waiting_on is Party.CLINICIAN
        return not is_clinical or self.workspace.may(Permission.APPROVE)

    def _open_keys(self, opened: Opened) -> list[str]:
        kind, state = opened.row.loop.kind, opened.row.standing.state
        offered = {
            "T": True,
            "R": bool(opened.showing(Shows.REMINDER)),
            "B": kind in (Kind.VISIT, Kind.REFERRAL) and state is not State.BOOKED,
            "F": kind is Kind.FILL,
            "N": kind is Kind.TEST and self.workspace.may(Permission.APPROVE),
            "A": self.workspace.may(Permission.APPROVE),
        }
        is_workable = state.is_open and state is not State.EMERGENCY
        return [key for key, is_offered in offered.items() if is_offered and is_workable]

    def _with_shown(self, act: Act) -> None:
        if self.shown:
            act(self.shown)

    def _press(self, key: str) -> None:
        if self.shown and key in self._open_keys(self.shown):
            self._keys[key][1](self.shown)

    def take_next(self) -> None:
        if (opened := self.shown) is None:
            return
        if not self._may_take(opened):
            self.session.say("This step is for a clinician")
        elif act := self._next.get(opened.row.standing.next):
            act(opened)

    def recorded(self, row: Row) -> None:
        """Moves on to the next loop, unless this one still needs a person."""
        undo = Deed(
            "entry", row.patient, row.loop.id, partial(working.undo, self.workspace, row.loop.id)
        )
        self.session.say(f"{row.patient.name}: {row.standing.says}", undo)
        rows, position = self.list.items, self.list.currentIndex().row()
        if row.standing.state in NEEDS_A_PERSON:
            self.wanted = row.loop.id
        elif position + 1 < len(rows):
            self.wanted = rows[position + 1].loop.id
        self.shown = None

    def _check(self, opened: Opened) -> None:
        check = partial(following.check, self.workspace, opened.row.patient.id, opened.row.loop.id)
        self.bridge.mutate(check, lambda _: self.session.say("Checked"), online=True)

    def _undo(self, opened: Opened) -> None:
        self.change(partial(working.undo, self.workspace, opened.row.loop.id), "Undone")

    def _open_patient(self, opened: Opened) -> None:
        self.session.open_patient(opened.row.patient.id)

    def _toggle(self) -> None:
        self._is_open, self.shown = not self._is_open, None
        self.rewind()

    def _edit_wording(self) -> None:
        dialog = partial(dialogs.WordingDialog, self, self.session)
        self.bridge.query(
            "wording", partial(emergencies.current, self.workspace), lambda now: dialog(now).open()
        )

    def _with_report(self, then: Callable[[list[Printout], list[str]], object]) -> None:
        def make() -> tuple[list[Printout], list[str]]:
            found = overview.exceptions(self.workspace)
            ids = {row.patient.id for rows in found.values() for row in rows}
            return [overview.report(found, self.workspace.now().date())], sorted(ids)

        self.bridge.query("report", make, lambda made: then(*made))

    def _print(self) -> None:
        send = partial(exports.send_to_printer, self, self.session)
        self._with_report(lambda sheets, ids: send(lambda: sheets, _REPORT, ids))

    def _save_report(self) -> None:
        save = partial(exports.save, self, self.session, "exception-report.pdf")
        self._with_report(lambda sheets, ids: save(partial(printing.pdf, sheets), _REPORT, ids))

    def _look(self, row: Row) -> Look:
        titles = "  ·  ".join(each.loop.title for each in self._sets[row.loop.id])
        return Look(row.loop.id, row.patient.name, titles, STATES[row.standing.state])
