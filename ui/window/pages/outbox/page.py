"""The list of approvals, made here or at another workstation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from app import pushing
from app.cards import routing, sharing
from app.cards.routing import Routes
from app.cards.sharing import Elsewhere
from app.custody import accounts
from app.pushing import Batch, Item
from engine.cards.writes import Delivery
from ui.window import exports
from ui.window.kit import icons
from ui.window.kit.controls import Button, Choice, bind
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, Scroller, column, empty_state, row
from ui.window.pages.base import ListPage
from ui.window.pages.outbox.detail import Detail, show_elsewhere
from ui.window.pages.outbox.routes import RoutesDialog
from ui.window.session import Session
from ui.wording import cards as wording
from ui.wording import outbox as outbox_wording

_VIEWS = {"here": "Approved at this workstation", "elsewhere": "Decided at other workstations"}


class _Loaded(NamedTuple):
    batches: list[Batch]
    elsewhere: list[Elsewhere]
    routes: Routes
    colleagues: list[str]


class OutboxPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Outbox")
        self._loaded: _Loaded | None = None
        self.detail: Detail | None = None
        self.list: RowList[Batch | Elsewhere] = RowList("Approvals", _look)
        self._pane = Scroller()
        self.view = Choice("Whose decisions", _VIEWS)
        self.send = Button("Send now", self._send, look="primary")
        self.export = Button("Export…", self._choose_file)
        buttons = row(self.send, self.export, Button("Routes…", self.show_routes), STRETCH)
        self.lay_out(self.list, self._pane, above=column(buttons, self.view, gap=8))
        self.list.chosen.connect(self._show_current)
        self.view.currentIndexChanged.connect(self._fill)
        bind(self, "S", self.send.click, "Send what is queued")
        bind(self, "C", partial(self._file, Detail.copy), "Copy it, to file by hand")
        bind(self, "P", partial(self._file, Detail.print), "Print it, to file by hand")

    def reload(self) -> None:
        workspace = self.session.workspace

        def load() -> _Loaded:
            names = [each.name for each in accounts.colleagues(workspace)]
            here, there = pushing.batches(workspace), sharing.elsewhere(workspace)
            return _Loaded(here, there, routing.routes(workspace), names)

        self.session.bridge.query(self, load, self._show)

    def _show(self, loaded: _Loaded) -> None:
        self._loaded, address = loaded, loaded.routes.address
        self.subtitle.setText(f"Connected to {address}" if address else "No EHR is connected")
        states = {item.state for batch in loaded.batches for item in batch.items}
        unsettled = states & {Delivery.QUEUED, Delivery.SENDING, Delivery.UNKNOWN}
        self.send.setEnabled(bool(address and unsettled))
        self.export.setEnabled(Delivery.QUEUED in states)
        self._fill()

    def _fill(self) -> None:
        if not (loaded := self._loaded):
            return
        is_here = self.view.currentData() == "here"
        rows = loaded.batches if is_here else loaded.elsewhere
        self.list.show_items(rows)
        if rows:
            self.show_empty(None)
        elif is_here:
            advice = "What you approve waits here until it is sent, so that you can still undo it."
            self.show_empty(empty_state("send", "Nothing approved yet", advice))
        else:
            title = "Nothing from other workstations"
            self.show_empty(empty_state("monitor", title, loaded.routes.workstations))

    def _show_current(self) -> None:
        current, self.detail = self.list.current, None
        if isinstance(current, Batch) and (loaded := self._loaded):
            connected = bool(loaded.routes.address)
            self.detail = Detail(self, self.session, current, loaded.colleagues, connected)
            self._pane.show_content(self.detail.build())
        elif isinstance(current, Elsewhere):
            self._pane.show_content(show_elsewhere(self.session, current))

    def _file(self, how: Callable[[Detail], None]) -> None:
        if self.detail:
            how(self.detail)

    def show_routes(self) -> None:
        workspace = self.session.workspace
        self.session.bridge.query(
            "routes",
            lambda: (routing.routes(workspace), sharing.is_on(workspace)),
            lambda found: RoutesDialog(self, self.session, *found).open(),
        )

    def _send(self) -> None:
        self.send.setEnabled(False)
        push = partial(pushing.push, self.session.workspace)
        self.session.bridge.labor(push, self._sent, online=True)

    def _sent(self, items: list[Item]) -> None:
        self.session.say(wording.delivered(items))

    def _choose_file(self) -> None:
        name = f"approvals-{self.session.workspace.now():%Y-%m-%d-%H%M}.json"
        exports.choose_file(self, name, self.export_to)

    def export_to(self, path: Path) -> None:
        export = partial(pushing.export, self.session.workspace, path)
        self.session.bridge.mutate(export, self._sent, online=True)


def _look(shown: Batch | Elsewhere) -> Look:
    if isinstance(shown, Elsewhere):
        return Look(shown.decision.id, shown.patient.name, outbox_wording.decided(shown.decision))
    lead = shown.lead
    gist = outbox_wording.gist(shown.items)
    return Look(lead.approval, lead.patient.name, gist, icons.delivery(lead.state))
