"""What the four views share: a list, the chosen one's detail, and what can be done to it."""

from collections.abc import Callable, Hashable, Sequence
from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from engine.dates import spell
from engine.text import sentence
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, bind, field
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, Item, Scroller, badge, column, divider, label, panel, row
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session


class View[T](ListPage):
    def __init__(
        self,
        session: Session,
        title: str,
        look: Callable[[T], Look],
        *buttons: Button,
        lines: int = 1,
    ) -> None:
        super().__init__(session, title)
        self.workspace, self.bridge = session.workspace, session.bridge
        self.list = RowList(title, look, lines)
        # The key of a row to move to once the list holds it.
        self.wanted: Hashable = None
        self._rewinding = False
        self._detail = Scroller()
        self._drawn: tuple[Hashable, object] = None, None
        self._bar = panel(row())
        self._whole = column(self._detail, divider(), self._bar, gap=0)
        above = row(*buttons, STRETCH) if buttons else None
        self.lay_out(self.list, panel(self._whole), above=above)
        self.list.chosen.connect(self.show_current)
        for keys, direction in (("PgDown", 1), ("PgUp", -1)):
            bind(self, keys, partial(self._detail.turn_page, direction), repeat=True)

    def show_current(self) -> None:
        raise NotImplementedError

    def rewind(self) -> None:
        self._rewinding = True
        self.reload()

    def show_rows(self, rows: Sequence[T]) -> None:
        self.list.show_items(rows, self.wanted, top=self._rewinding)
        self.wanted, self._rewinding = None, False
        self.show_current()

    def is_drawn(self, key: Hashable, shown: object) -> bool:
        """Reloading is frequent, and must not close what someone has unfolded."""
        return self._drawn == (key, shown)

    def draw(self, key: Hashable, shown: object, items: Sequence[Item], *actions: Item) -> None:
        content = panel(column(*items, STRETCH, gap=18, margins=(28, 18, 28, 24)))
        self._detail.show_content(content, in_place=key == self._drawn[0])
        self._drawn = key, shown
        before, self._bar = self._bar, panel(row(*actions, STRETCH, margins=(28, 10, 28, 10)))
        if before.isAncestorOf(self.focusWidget()):
            self.setFocus()
        self._whole.replaceWidget(before, self._bar)
        before.hide()
        before.deleteLater()

    def change(self, write: Callable[[], object], said: str) -> None:
        self.bridge.mutate(write, lambda _: self.changed(said))

    def changed(self, said: str) -> None:
        """Any change here may let a run go on."""
        self.session.say(said)
        self.session.consult()

    def ask_why(
        self,
        title: str,
        about: str,
        action: str,
        save: Callable[[str], object],
        said: str,
        above: QLayout | None = None,
        hint: str = "Reason",
    ) -> None:
        dialog, why = Dialog(self, title, about, width=620), field(hint, hint=hint)

        def submit() -> None:
            dialog.submit(
                self.bridge, partial(save, why.text().strip()), lambda _: self.changed(said)
            )

        dialog.lay_out(
            column(dialog.scrolling(above) if above else None, why, gap=12), action, submit
        )
        why.setFocus()
        dialog.open()


def heading(state: Badge, aside: str, title: str, *lines: str) -> QLayout:
    top = row(badge(state), label(aside, tone="muted"), gap=12)
    below = (label(sentence(line), tone="muted") for line in lines if line)
    return column(top, label(title, Type.TITLE), *below, gap=5)


def fact(name: str, value: str) -> QLayout | None:
    return named(name, label(value)) if value else None


def named(name: str, value: QWidget | QLayout) -> QLayout:
    title = label(name, tone="muted", wrap=False)
    title.setFixedWidth(130)
    return row(title, value, top=isinstance(value, QLayout) or value.inherits("QLabel"))


def moment(at: datetime) -> str:
    local = at.astimezone()
    return f"{spell(local.date())} at {local:%H:%M}"
