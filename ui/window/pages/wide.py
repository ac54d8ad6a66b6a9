"""The shape of a page that has no list: a title and its controls, above whatever scrolls."""

from functools import partial

from PySide6.QtCore import Qt

from ui.window.kit.controls import bind
from ui.window.kit.parts import STRETCH, Item, Scroller, column, divider, label, row
from ui.window.kit.theme import Type
from ui.window.pages.base import Page
from ui.window.session import Session


class WidePage(Page):
    def __init__(self, session: Session, title: str) -> None:
        super().__init__(session, title)
        self.subtitle, self.body = label(kind=Type.SMALL, tone="muted", wrap=False), Scroller()
        self.subtitle.setMinimumWidth(1)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for keys, direction in (("PgDown", 1), ("PgUp", -1)):
            bind(self, keys, partial(self.body.turn_page, direction), repeat=True)

    def lay_out(self, *controls: Item, below: Item = None) -> None:
        words = column(label(self.title, Type.TITLE, wrap=False), self.subtitle, gap=3)
        heading = row(words, STRETCH, *controls, margins=(20, 14, 20, 12))
        self.setLayout(column(heading, below, divider(), self.body, gap=0))
