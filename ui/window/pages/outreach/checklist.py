"""One gap's list: the words, who gets them, and who is left out."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget

from app.care import noting
from app.outreach import choosing
from app.outreach.choosing import Listing
from engine.outreach.eligibility import Bar, Channel, Recipient
from engine.outreach.gaps import Gap
from ui.window.kit.controls import Button, Choice
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, column, divider, label, panel, row
from ui.window.kit.theme import Type
from ui.window.pages.outreach.dialogs import ApproveDialog, LetterheadDialog
from ui.window.session import Deed, Session
from ui.wording import outreach as wording

_TICKED = Badge("Included", "square-check", "accent")
_UNTICKED = Badge("Skipped", "square", "muted")
_NOBODY = (
    "Nobody to contact about this. Press L to see who is left out, or choose another gap.",
    "Nobody who is due is left out.",
)


class Checklist(QWidget):
    def __init__(self, session: Session, show_approved: Callable[[int], object]) -> None:
        super().__init__()
        self._session, self._show_approved = session, show_approved
        self._gap: Gap | None = None
        self.listing: Listing | None = None
        # By gap, so that a look at another does not tick anyone again.
        self._unticked: dict[str, set[str]] = defaultdict(set)
        self._title, self._words = label(kind=Type.TITLE), label()
        self._note = label(kind=Type.SMALL, tone="muted")
        self.channel = Choice("How to contact them", {each: each.words for each in Channel})
        self.channel.setFixedWidth(170)
        self.channel.activated.connect(self._load)
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab("To contact")
        self.tabs.addTab("Left out")
        self.tabs.currentChanged.connect(lambda: self._show_people(top=True))
        self.people = RowList("Patients", self._look)
        self.people.doubleClicked.connect(self._toggle)
        self.people.chosen.connect(self._offer)
        self._nobody = label(tone="muted")
        self._nobody.setContentsMargins(20, 14, 20, 0)
        self.approve = Button("Approve", self._approve, "A", "primary")
        self._tick = Button("Skip", self._toggle, "X")
        self._opt_out = Button("Record an opt-out", self._record_opt_out)
        letterhead = Button("Letterhead…", self._edit_letterhead)
        well = panel(row(self._words, margins=(14, 10, 14, 10)), "well")
        top = column(row(self._title, self.channel), well, gap=12, margins=(20, 16, 20, 4))
        actions = self.approve, self._tick, self._opt_out, STRETCH, letterhead
        bottom = column(self._note, row(*actions), margins=(20, 8, 20, 10))
        lists = row(self.tabs, STRETCH), divider(), 4, self._nobody, self.people, divider()
        self.setLayout(column(top, *lists, bottom, gap=0))
        self._offer()

    def commands(self) -> list[tuple[str, Callable[[], object], str]]:
        return [
            ("A", self.approve.click, "Approve this outreach"),
            ("X", self._tick.click, "Skip or include this patient"),
            ("N", partial(self.people.step, 1), "Next patient on the list"),
            ("B", partial(self.people.step, -1), "Back one patient on the list"),
            (
                "L",
                lambda: self.tabs.setCurrentIndex(1 - self.tabs.currentIndex()),
                "Who is left out",
            ),
            ("C", self._next_channel, "Letters, calls or portal messages"),
            ("", self._opt_out.click, "Record that this patient opts out"),
        ]

    def show_gap(self, gap: Gap) -> None:
        self._gap = gap
        self._title.setText(gap.title)
        allowed = choosing.channels(gap)
        self.channel.setEnabled(len(allowed) > 1)
        if self.channel.currentData() not in allowed:
            self.channel.setCurrentIndex(self.channel.findData(str(allowed[0])))
        self._load()

    def _next_channel(self) -> None:
        if self.channel.isEnabled():
            self.channel.setCurrentIndex((self.channel.currentIndex() + 1) % self.channel.count())
            self._load()

    def _load(self) -> None:
        if not self._gap:
            return
        channel, shown = Channel(self.channel.currentData()), self.listing
        if shown and (shown.gap, shown.channel) != (self._gap, channel):
            self.listing = None  # What is not on screen cannot be approved.
            self.people.show_items([])
            self._offer()
        read = partial(choosing.listing, self._session.workspace, self._gap.id, channel)
        self._session.bridge.query(self, read, self._show)

    def _show(self, listing: Listing) -> None:
        is_new, self.listing = self.listing is None, listing
        self._words.setText(" ".join(listing.paragraphs))
        self._note.setText(wording.never(listing))
        self._show_people(top=is_new)

    def _show_people(self, top: bool) -> None:
        if shown := self.listing:
            self.people.show_items(
                shown.left_out if self.tabs.currentIndex() else shown.included, top=top
            )
        self._offer()

    @property
    def _without(self) -> set[str]:
        return self._unticked[self._gap.id if self._gap else ""]

    @property
    def _ticked(self) -> Sequence[Recipient]:
        included = self.listing.included if self.listing else ()
        return [each for each in included if each.patient.id not in self._without]

    def _offer(self) -> None:
        shown, person, number = self.listing, self.people.current, len(self._ticked)
        may = bool(shown and self._session.workspace.may(shown.needs))
        said = f"Approve {wording.contacts(number, shown.channel)}" if shown else "Approve"
        if shown and not may:
            which = "these" if shown.channel is Channel.PORTAL else "the first list"
            said = f"A clinician approves {which}"
        self.approve.rename(said, "A")
        self.approve.setEnabled(may and number > 0)
        self.tabs.setTabText(0, f"To contact ({number:,})")
        self.tabs.setTabText(1, f"Left out ({len(shown.left_out) if shown else 0:,})")
        self._nobody.setText(_NOBODY[self.tabs.currentIndex()])
        self._nobody.setVisible(bool(shown and not self.people.items))
        self._tick.setEnabled(bool(person and not person.barred))
        self._tick.rename(
            "Include" if person and person.patient.id in self._without else "Skip", "X"
        )
        has_opted_out = person and person.barred and person.barred.bar is Bar.OPTED_OUT
        self._opt_out.setEnabled(bool(person and not has_opted_out))

    def _look(self, each: Recipient) -> Look:
        patient = each.patient
        if each.barred:
            state = Badge(each.barred.bar, "circle-minus", "muted")
        else:
            state = _UNTICKED if patient.id in self._without else _TICKED
        return Look(
            patient.id, patient.name, f"Born {patient.when}  ·  {wording.reach(each)}", state
        )

    def _toggle(self) -> None:
        if (person := self.people.current) and not person.barred:
            self._without.symmetric_difference_update({person.patient.id})
            self.people.viewport().update()
            self._offer()

    def _record_opt_out(self) -> None:
        if not (person := self.people.current):
            return
        workspace, patient = self._session.workspace, person.patient

        def recorded(entry: noting.Entry) -> None:
            undo = partial(noting.withdraw, workspace, patient.id, entry.id)
            deed = Deed("note", patient, entry.id, undo)
            self._session.say(f"{patient.name} will get no more reminders", deed)

        self._session.bridge.mutate(partial(noting.opt_out, workspace, patient.id), recorded)

    def _edit_letterhead(self) -> None:
        if self.listing:
            LetterheadDialog(self, self._session, self.listing.letterhead).open()

    def _approve(self) -> None:
        if not (shown := self.listing):
            return
        if shown.channel is Channel.LETTER and not shown.letterhead.name:
            self._edit_letterhead()
        else:
            ApproveDialog(self, self._session, shown, {*self._without}, self._show_approved).open()
