"""The list of models, and everything that can be done to one."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLayout

from app.models import approving, managing
from app.models.overview import Card, Overview, Role, Server, State, overview
from app.progress import Progress
from ui.window.bridge import Bridge
from ui.window.frame.working import Working
from ui.window.kit import choosers
from ui.window.kit.controls import Button
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, Scroller, caption, column, empty_state, panel, row
from ui.window.pages.base import ListPage
from ui.window.pages.models import views
from ui.window.pages.models.dialogs import ApproveDialog, RemoveDialog, ServerDialog
from ui.window.session import Session
from ui.wording import models as wording

_KINDS = "Models (*.gguf)"


class ModelsPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Models")
        # Its own, so that neither deciding nor sending waits behind a download.
        self.bridge = Bridge(self)
        self.subtitle.setText("Shared by all your workspaces")
        self._just_added: str | None = None
        self.list: RowList[Overview | Card] = RowList("Models", _look)
        self._detail = Scroller()
        self._adders = [
            Button("File…", lambda: choosers.file(self, "Add a model", _KINDS, self.add)),
            Button("Folder…", lambda: choosers.folder(self, "Add a model", self.add)),
            Button("Server…", lambda: ServerDialog(self, session, self._added).open()),
        ]
        add = column(caption("Add your own"), row(*self._adders, STRETCH), margins=(20, 10, 20, 14))
        self.lay_out(self.list, panel(column(Working(self.bridge), self._detail, gap=0)), below=add)
        self.list.chosen.connect(self._show_current)
        self.bridge.changed.connect(session.bridge.changed)
        self.bridge.failed.connect(session.bridge.failed)
        self._busy = False
        session.bridge.closed.connect(lambda: self.bridge.close(lambda: None))

    def reload(self) -> None:
        read = partial(overview, self.session.workspace)
        self.session.bridge.query(self, read, self._show, self._show_trouble)

    def _show(self, whole: Overview) -> None:
        self.list.show_items([whole, *whole.cards], self._just_added)
        self._just_added = None
        self.show_empty(None)

    def _show_trouble(self, error: Exception) -> None:
        self.show_empty(empty_state("triangle-alert", "The models cannot be listed", str(error)))

    def _show_current(self) -> None:
        shown = self.list.current
        if isinstance(shown, Overview):
            words = "Set up search and reading"
            self._detail.show_content(views.roles(shown, self._button(words, self.set_up, True)))
        elif shown:
            self._detail.show_content(views.card(shown, self._actions(shown)))

    def _actions(self, card: Card) -> QLayout:
        name = card.name
        remove = self._button("Remove…", lambda: RemoveDialog(self, self.session, card).open())
        remove.setDisabled(self._busy or card.shipped)
        if card.state is State.AVAILABLE:
            get = self._button(
                f"Download {wording.size(card.megabytes)}", partial(self.get, name), True
            )
            return row(get, STRETCH)
        if card.state is State.CHANGED:
            return row(remove, STRETCH)
        tiers = {role.tier: role for role in reversed(card.roles)}
        evaluate = [
            self._button(
                f"Evaluate for Tier {tier}" if len(tiers) > 1 else "Evaluate",
                partial(self.evaluate, name, role),
                card.state is State.UNTESTED and role is card.roles[0],
            )
            for tier, role in sorted(tiers.items())
        ]
        uses = [self._use(card, r) for r in card.roles if card.passed(r) or r in card.assigned]
        if card.server:
            uses.append(self._approval(card.server, bool(card.approved)))
        if len(uses) > 1:
            return column(row(*uses, STRETCH), row(*evaluate, remove, STRETCH))
        return row(*uses, *evaluate, remove, STRETCH)

    def _approval(self, server: Server, approved: bool) -> Button:
        if approved:
            withdraw = partial(approving.withdraw, self.session.workspace, server)
            return self._button("Withdraw approval", partial(self.bridge.mutate, withdraw))
        return self._button("Approve…", lambda: ApproveDialog(self, self.session, server).open())

    def _use(self, card: Card, role: Role) -> Button:
        duty = wording.DUTIES[role].title.lower()
        if role in card.assigned:
            return self._button(f"Stop using for {duty}", partial(self.assign, role, None))
        first = card.state is State.PASSED and role is next(filter(card.passed, card.roles))
        return self._button(f"Use for {duty}", partial(self.assign, role, card.name), first)

    def _button(self, words: str, act: Callable[[], object], primary: bool = False) -> Button:
        button = Button(words, act, look="primary" if primary else "")
        button.setEnabled(not self._busy)
        return button

    def set_up(self) -> None:
        def work(progress: Progress) -> bool:
            managing.set_up(progress)
            return overview().needs_setting_up

        def done(incomplete: bool) -> None:
            if incomplete:
                self.bridge.failed.emit("A model did not pass on this computer. Its card says why.")
            else:
                self.session.say("Search and reading are set up")

        self._labor(work, done)

    def get(self, name: str) -> None:
        self._labor(partial(managing.get, name), lambda _: self._added(name))

    def add(self, source: Path) -> None:
        self._labor(partial(managing.add, source, None), self._added)

    def evaluate(self, name: str, role: Role) -> None:
        self._labor(
            partial(managing.evaluate, name, role),
            lambda report: self.session.say(f"{name}: {wording.verdict(role.tier, report)}"),
        )

    def assign(self, role: Role, name: str | None) -> None:
        self.bridge.mutate(partial(managing.assign, role, name))

    def _added(self, name: str) -> None:
        self._just_added = name
        self.session.say(f"Added {name}. Evaluate it next.")

    def _labor[T](self, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        def done(result: T) -> None:
            self._set_busy(False)
            then(result)

        def failed(error: Exception) -> None:
            self._set_busy(False)
            self.bridge.failed.emit(str(error) or "Canceled before it had finished")

        self._set_busy(True)
        self.bridge.labor(work, done, failed)

    def _set_busy(self, busy: bool) -> None:
        self._busy = busy
        for button in self._adders:
            button.setEnabled(not busy)
        self._show_current()


def _look(shown: Overview | Card) -> Look:
    if isinstance(shown, Card):
        return Look(shown.name, shown.name, wording.gist(shown), views.BADGES.get(shown.state))
    filled = sum(post.filled for post in shown.posts)
    return Look(
        Overview, "What models do", f"{filled or 'None'} of {len(shown.posts)} roles filled"
    )
