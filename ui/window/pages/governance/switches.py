"""Kill switches: those that are set, and setting another."""

from functools import partial

from app.runtime import controls
from app.workspace import Workspace
from engine.agents.switches import Scope, Switch
from engine.text import sentence
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, Choice, field
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look
from ui.window.kit.parts import column, empty_state, label, section
from ui.window.kit.theme import Type
from ui.window.pages.governance.base import View, fact, heading, moment, named
from ui.window.session import Session

Targets = dict[Scope, dict[str, str]]

_SCOPES = {
    Scope.GLOBAL: "Everything, with no exceptions",
    Scope.PRACTICE: "The whole practice",
    Scope.COHORT: "Patients with a diagnosis",
    Scope.AGENT: "One agent",
    Scope.TOOL: "One tool",
    Scope.INTEGRATION: "One integration",
}
_STATES = {
    True: Badge("Stopped", "octagon-x", "critical"),
    False: Badge("Exception", "circle-check", "good"),
}
_ABOUT = (
    "A kill switch stops agents, and what is sent, at once. It never stops a rule, hides a finding "
    "or keeps anyone from reading."
)
_PRECEDENCE = "The most specific switch wins, except that a stop on everything always holds."


class SwitchesView(View[Switch]):
    def __init__(self, session: Session) -> None:
        self._targets: Targets = {}
        super().__init__(session, "Kill switches", self._look, Button("Set a switch…", self._set))

    def reload(self) -> None:
        self.bridge.query(self, partial(_read, self.workspace), self._show)

    def _show(self, loaded: tuple[list[Switch], Targets]) -> None:
        switches, self._targets = loaded
        self.subtitle.setText(f"{sum(each.stopped for each in switches) or 'Nothing'} stopped")
        self.show_rows(sorted(switches, key=lambda each: list(Scope).index(each.scope)))
        self.show_empty(None if switches else empty_state("power", "No switch is set", _ABOUT))

    def _name(self, switch: Switch) -> str:
        target = self._targets[switch.scope].get(switch.target, switch.target)
        return sentence(target) if target else _SCOPES[switch.scope]

    def _look(self, switch: Switch) -> Look:
        key = switch.scope, switch.target
        return Look(key, self._name(switch), switch.reason, _STATES[switch.stopped])

    def show_current(self) -> None:
        if not (switch := self.list.current):
            return
        scope = _SCOPES[switch.scope] if switch.target else ""
        facts = (
            fact("Reason", switch.reason),
            fact("Set by", f"{switch.by}, as {switch.role}"),
            fact("Since", moment(switch.at)),
        )
        items = [
            heading(_STATES[switch.stopped], scope, self._name(switch)),
            column(*facts, gap=6),
            section("How switches work", label(f"{_ABOUT} {_PRECEDENCE}")),
        ]
        clear = Button("Clear the switch…", partial(self._clear, switch), look="primary")
        self.draw(self._look(switch).key, switch, items, clear)

    def _clear(self, switch: Switch) -> None:
        dialog = Dialog(self, "Clear the switch", self._name(switch))
        reason = field("Reason")

        def clear() -> None:
            given = switch.scope, switch.target, None, reason.text()
            save = partial(controls.set_switch, self.workspace, *given)
            dialog.submit(self.bridge, save, lambda _: self.changed("Cleared the switch"))

        dialog.lay_out(named("Reason", reason), "Clear", clear)
        dialog.open()

    def _set(self) -> None:
        if self._targets:
            SwitchDialog(self, self._targets).open()


class SwitchDialog(Dialog):
    def __init__(self, view: SwitchesView, targets: Targets) -> None:
        super().__init__(view, "Set a kill switch", _ABOUT)
        self._view, self._targets = view, targets
        self.scope, self.target = Choice("Scope", _SCOPES), Choice("Which", {})
        self.effect = Choice("Effect", {"stop": "Stop", "allow": "Allow, despite a wider stop"})
        self.reason = field("Reason")
        boxes = self.scope, self.target, self.effect, self.reason
        rows = (named(each.accessibleName(), each) for each in boxes)
        self.lay_out(column(*rows, label(_PRECEDENCE, Type.SMALL, "muted")), "Set", self._save)
        self.scope.currentIndexChanged.connect(self._list_targets)
        self._list_targets()
        self.reason.setFocus()

    def _list_targets(self) -> None:
        scope = Scope(self.scope.currentData())
        self.target.clear()
        for key, name in sorted(self._targets[scope].items(), key=lambda pair: pair[1].casefold()):
            self.target.addItem(sentence(name) if name else "All", key)
        self.target.setEnabled("" not in self._targets[scope])
        # Nothing is wider than everything, so it can be no exception.
        self.effect.setEnabled(scope is not Scope.GLOBAL)
        if scope is Scope.GLOBAL:
            self.effect.setCurrentIndex(0)

    def _save(self) -> None:
        view, key = self._view, (Scope(self.scope.currentData()), self.target.currentData())
        stopped = self.effect.currentData() == "stop"
        save = partial(controls.set_switch, view.workspace, *key, stopped, self.reason.text())

        def saved(_: None) -> None:
            view.wanted = key
            view.changed("The switch is set")

        self.submit(view.bridge, save, saved)


def _read(workspace: Workspace) -> tuple[list[Switch], Targets]:
    return controls.switches(workspace), {each: controls.targets(workspace, each) for each in Scope}
