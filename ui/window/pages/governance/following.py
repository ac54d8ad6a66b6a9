"""The follow-through agents' runs: what each called and found, and what the machine made of it."""

from functools import partial

from app.loops import history
from app.loops.history import Listed
from engine.text import count
from ui.window.card.timeline import timeline
from ui.window.dialogs.replay import ReplayDialog
from ui.window.kit.controls import Button
from ui.window.kit.lists import Look
from ui.window.kit.parts import empty_state, section
from ui.window.pages.governance.base import View, heading, moment
from ui.window.pages.loops.badges import STATES
from ui.window.session import Session


class FollowingView(View[Listed]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Follow-through", _look)

    def reload(self) -> None:
        self.bridge.query(self, partial(history.listed, self.workspace), self._show)

    def _show(self, runs: list[Listed]) -> None:
        is_cut = len(runs) >= history.MOST
        self.subtitle.setText(f"The latest {len(runs)}" if is_cut else count(len(runs), "run"))
        self.show_rows(runs)
        advice = "A run is kept whenever a loop's evidence or state changes."
        self.show_empty(None if runs else empty_state("repeat", "No runs yet", advice))

    def show_current(self) -> None:
        if (listed := self.list.current) and not self.is_drawn(listed.number, listed):
            dossier = listed.run.inputs.dossier
            state, name = STATES[listed.run.standing.state], dossier.chart.patient.name
            items = [
                heading(state, moment(dossier.now), name, dossier.loop.title),
                section("How it went", timeline(history.story(listed.run))),
            ]
            self.draw(listed.number, listed, items, Button("Replay", partial(self._replay, listed)))

    def _replay(self, listed: Listed) -> None:
        dialog = partial(ReplayDialog, self, listed.run.inputs.dossier.chart.patient)
        self.bridge.query("replay", partial(history.replay, listed), lambda r: dialog(r).open())


def _look(listed: Listed) -> Look:
    dossier = listed.run.inputs.dossier
    state = STATES[listed.run.standing.state]
    return Look(listed.number, dossier.chart.patient.name, dossier.loop.title, state)
