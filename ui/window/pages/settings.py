"""The practice's settings, as a list of sections. To add one, add its class to `SECTIONS`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from PySide6.QtWidgets import QCheckBox, QStackedWidget, QWidget

from app import settings
from app.cards import preferences
from app.settings import Revision
from engine.cards.preferences import ROUTABLE, Preferences
from engine.findings.steps import Role
from engine.settings import tuning
from engine.settings.tuning import Value
from ui.window.dialogs.settings import Form, PreviewDialog, Wanted
from ui.window.kit import choosers
from ui.window.kit.controls import Button, field
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, Item, Scroller, bullet, column, label, panel, row, section
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session
from ui.wording import settings as wording

_READABLE_WIDTH = 620


class Section(Scroller):
    """A subclass names itself, and in `reload` fetches what it passes to `draw`."""

    title: ClassVar[str]
    gist: ClassVar[str]
    about: ClassVar[str]

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # Reloading is frequent, and must not wipe out what someone is typing.
        self._drawn: object = None

    def reload(self) -> None:
        raise NotImplementedError

    def is_new(self, loaded: object) -> bool:
        changed, self._drawn = loaded != self._drawn, loaded
        return changed

    def draw(self, *items: Item) -> None:
        self.complaint = label(tone="critical")
        heading = column(label(self.title, Type.TITLE), label(self.about, tone="muted"), gap=5)
        content = panel(column(heading, *items, self.complaint, STRETCH, gap=18))
        content.setMaximumWidth(_READABLE_WIDTH)
        whole = row(content, STRETCH, margins=(28, 16, 28, 16))
        whole.setStretch(0, 100)
        self.show_content(panel(whole))

    def complain(self, problem: object) -> None:
        self.complaint.setText(str(problem))

    def propose(self, wanted: Callable[[], Wanted]) -> None:
        self.complaint.clear()
        PreviewDialog(self, self.session, wanted, self.complain).open()


class Numbers(Section):
    prefixes: ClassVar[tuple[str, ...]]

    def reload(self) -> None:
        self.session.bridge.query(
            self, partial(settings.current, self.session.workspace), self._show
        )

    def _show(self, values: dict[str, Value]) -> None:
        own = {key: value for key, value in values.items() if key.startswith(self.prefixes)}
        if self.is_new(own):
            self.form = Form([(tuning.catalogue()[key], value) for key, value in own.items()])
            for box in self.form.fields.values():
                box.returnPressed.connect(self.preview)
            preview = Button("Preview", self.preview, "Enter", "primary")
            defaults = Button("Use the defaults", self.form.fill_defaults)
            self.draw(self.form, row(preview, defaults, STRETCH))

    def preview(self) -> None:
        wanted = self.form.wanted()
        self.propose(lambda: wanted)


class Funnel(Numbers):
    title, gist = "Today's list", "How much it holds, and what counts as new"
    about = (
        "Critical and urgent cards are never held back. “Soon” cards that do not fit lead the "
        "backlog, and move up as you clear Today."
    )
    prefixes = ("today_holds", "reasons_for", "new_for_days", "stale_after_days")


class Weights(Numbers):
    title, gist = "Score", "What orders the cards within a tier"
    about = (
        "Tier always comes first. The weights are shares, so the score runs from 0 to 100 "
        "whatever they add up to."
    )
    prefixes = ("weights.",)


class Deadlines(Numbers):
    title, gist = "Expiry and due dates", "How long cards last, and approved work may take"
    about = (
        "An expired card is checked again before you can act on it. A finding comes back if the "
        "work that you approved is not done in time."
    )
    prefixes = ("expiry_days.", "due_days.")


class Adjustments(Section):
    title, gist = "Your adjustments", "All that differs from the defaults"
    about = (
        "Adjust one rule on the Rules page, or load a file that sets many at once, such as "
        "another vaccine schedule."
    )

    def reload(self) -> None:
        self.session.bridge.query(
            self, partial(settings.adjustments, self.session.workspace), self._show
        )

    def _show(self, changes: list[tuning.Change]) -> None:
        if not self.is_new(changes):
            return
        lines = [bullet("sliders-horizontal", "accent", label(str(each))) for each in changes]
        defaults = {each.setting.key: tuning.DEFAULT for each in changes}
        restore = Button("Restore every default…", partial(self.propose, lambda: defaults))
        self.draw(
            column(*lines) if lines else label("Everything is at its default."),
            row(Button("Load a file…", self._choose), restore if lines else None, STRETCH),
        )

    def _choose(self) -> None:
        choosers.file(self, "Load settings", "Settings (*.toml)", self.load)

    def load(self, path: Path) -> None:
        self.propose(partial(settings.read_pack, path))


class History(Section):
    title, gist = "History", "Who changed what, and when"
    about = "Every version is kept, and each card records the one that it was made with."

    def reload(self) -> None:
        self.session.bridge.query(
            self, partial(settings.history, self.session.workspace), self._show
        )

    def _show(self, revisions: list[Revision]) -> None:
        if self.is_new(revisions):
            nothing = None if revisions else label("Nothing has been changed yet.")
            self.draw(column(*map(_revision, revisions), nothing, gap=10))


def _revision(revision: Revision) -> QWidget:
    version = revision.version
    heading = row(
        label(f"Version {version.number}", Type.STRONG, wrap=False),
        label(wording.who_and_when(revision), Type.SMALL, "muted"),
        gap=12,
    )
    changes = (label(str(change)) for change in revision.changes)
    note = label(f"“{version.note}”", tone="muted") if version.note else None
    return panel(column(heading, *changes, note, gap=5, margins=12), "well")


class Owner(Section):
    title, gist = "Your name", "As it appears on what you approve"
    about = "It goes on your decisions and on the notes sent to the EHR, from now on."

    def reload(self) -> None:
        self.session.bridge.query(self, lambda: self.session.workspace.user, self._show)

    def _show(self, name: str) -> None:
        if self.is_new(name):
            self.name = field("Your name", name)
            self.name.returnPressed.connect(self._save)
            self.draw(self.name, row(Button("Save", self._save, "Enter", "primary"), STRETCH))

    def _save(self) -> None:
        self.complaint.clear()
        rename = partial(self.session.workspace.name_owner, self.name.text())
        self.session.bridge.mutate(rename, lambda _: self.session.say("Saved"), self.complain)


class Habits(Section):
    title, gist = "Your preferences", "Who does what, and how you word it"
    about = "These change how steps are offered to you, never what is found."

    def reload(self) -> None:
        read = partial(preferences.current, self.session.workspace)
        self.session.bridge.query(self, read, self._show)

    def _show(self, chosen: Preferences) -> None:
        if not self.is_new(chosen):
            return
        self._chosen = chosen
        self.mine = {verb: QCheckBox(name) for verb, name in ROUTABLE.items()}
        for verb, box in self.mine.items():
            box.setChecked(chosen.routing.get(verb) is Role.CLINICIAN)
        self.greeting = field("Greeting", chosen.greeting, "Opening words, such as “Hello.”")
        self.sign_off = field("Sign-off", chosen.sign_off, "Closing words, such as your name")
        reworded = (
            bullet("pencil", "muted", label(own), label(usual, Type.SMALL, "muted"))
            for usual, own in chosen.wording.items()
        )
        forget = Button("Forget my wording", partial(self._save, forget=True))
        self.draw(
            section("I do these myself, rather than the nurse", *self.mine.values(), gap=0),
            section("Messages to patients", self.greeting, self.sign_off),
            section("My wording, kept from edits", *reworded),
            row(
                Button("Save", self._save, look="primary"),
                forget if chosen.wording else None,
                STRETCH,
            ),
        )

    def _save(self, forget: bool = False) -> None:
        delegated = {v: role for v, role in self._chosen.routing.items() if role is Role.NURSE}
        own = {verb: Role.CLINICIAN for verb, box in self.mine.items() if box.isChecked()}
        words = self.greeting.text().strip(), self.sign_off.text().strip()
        chosen = Preferences(delegated | own, *words, {} if forget else self._chosen.wording)
        save = partial(preferences.save, self.session.workspace, chosen)
        self.session.bridge.mutate(save, lambda _: self.session.say("Saved"), self.complain)


SECTIONS: list[type[Section]] = [Funnel, Weights, Deadlines, Adjustments, History, Habits, Owner]


class SettingsPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Settings")
        self.subtitle.setText("How Praxis works for this practice")
        self.list: RowList[Section] = RowList("Sections", lambda s: Look(s.title, s.title, s.gist))
        self._stack = QStackedWidget()
        sections = [make(session) for make in SECTIONS]
        for each in sections:
            self._stack.addWidget(each)
        self.lay_out(self.list, self._stack)
        self.list.show_items(sections)
        self.list.chosen.connect(self.reload)

    def reload(self) -> None:
        if shown := self.list.current:
            self._stack.setCurrentWidget(shown)
            shown.reload()
