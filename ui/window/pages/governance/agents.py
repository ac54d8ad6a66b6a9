"""Every version of every agent, and moving one through its life."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from app.runtime import credentials, directory, promotion
from app.runtime.credentials import Access
from app.runtime.directory import Amendment, Gate
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.manifests import Lifecycle, Manifest, Role
from engine.agents.models.versions import MODEL_ROLES
from engine.text import count
from ui.window.card.timeline import timeline
from ui.window.dialogs.base import Dialog
from ui.window.dialogs.outside import RegisterDialog
from ui.window.kit import choosers
from ui.window.kit.controls import Button, field
from ui.window.kit.lists import Look
from ui.window.kit.parts import Item, column, label, section
from ui.window.pages.governance import lifecycle
from ui.window.pages.governance.base import View, fact, heading
from ui.window.pages.governance.manifest import in_words
from ui.window.session import Session

_RETIREMENTS = {
    Lifecycle.SUSPENDED: ("Suspend", "It takes no new runs, and each run says that it was absent."),
    Lifecycle.DISABLED: ("Disable", "It takes no new runs until it is reinstated."),
    Lifecycle.DEPRECATED: (
        "Deprecate",
        "This version will never run again. That cannot be undone.",
    ),
}
_ACCESS = {Access.READ: "It may read cards", Access.RUN: "It may read cards and start runs"}


class _Opened(NamedTuple):
    agent: Manifest
    history: list[Amendment]
    access: Access | None
    # How it has compared so far, while it is in shadow.
    shadow: Gate | None


class AgentsView(View[Manifest]):
    def __init__(self, session: Session) -> None:
        add, register = (
            Button("Add a version…", self._choose_file),
            Button("Register…", self._register),
        )
        register.setToolTip("Give an outside agent a credential")
        super().__init__(session, "Agents", _look, add, register)
        self._promoting: set[str] = set()

    def reload(self) -> None:
        self.bridge.query(self, partial(directory.manifests, self.workspace), self._show)

    def _show(self, agents: list[Manifest]) -> None:
        active = sum(each.lifecycle is Lifecycle.ACTIVE for each in agents)
        self.subtitle.setText(f"{count(len({a.id for a in agents}), 'agent')}  ·  {active} active")
        self.show_rows(agents)

    def show_current(self) -> None:
        if agent := self.list.current:
            self.bridge.query(self.list, partial(_open, self.workspace, agent), self._draw)

    def _draw(self, opened: _Opened) -> None:
        agent = opened.agent
        if self.is_drawn(agent.ref, opened):
            return
        names = {each.id: each.name for each in self.list.items}
        outside = agent.role is Role.EXTERNAL
        credential = _ACCESS[opened.access] if opened.access else "None, so it cannot connect"
        items = [
            heading(
                lifecycle.STATES[agent.lifecycle], _gist(agent), agent.name, agent.responsibility
            ),
            None if outside else lifecycle.progress(agent, opened.shadow),
            section(
                "What it may do", fact("Credential", credential * outside), *in_words(agent, names)
            ),
            section("History", timeline(lifecycle.story(agent, opened.history))),
        ]
        self.draw(agent.ref, opened, items, *self._actions(opened))

    def _actions(self, opened: _Opened) -> list[Item]:
        agent, stage = opened.agent, opened.agent.lifecycle
        if stage is Lifecycle.DEPRECATED:
            return [label("A deprecated version never runs again.", tone="muted", wrap=False)]
        resting = stage in _RETIREMENTS
        can_return = resting and (opened.access or agent.role is not Role.EXTERNAL)
        promote = (
            Button("Promote…", partial(self._ask_to_promote, opened), look="primary")
            if stage in lifecycle.GATES
            else None
        )
        can_ask = stage is Lifecycle.ACTIVE and not agent.model_tier and agent.role in MODEL_ROLES
        return [
            promote,
            Button("Add a model version", partial(self.add_model, agent)) if can_ask else None,
            Button("Reinstate…", partial(self._reinstate, agent), look="primary")
            if can_return
            else None,
            Button("Revoke…", partial(self._revoke, agent)) if opened.access else None,
            *(
                Button(f"{verb}…", partial(self._retire, agent, to))
                for to, (verb, _) in _RETIREMENTS.items()
                if not resting or to is Lifecycle.DEPRECATED
            ),
        ]

    def _ask_to_promote(self, opened: _Opened) -> None:
        agent, shadow = opened.agent, opened.shadow
        dialog = Dialog(self, f"Promote {_title(agent)}", width=620)
        needs_review = shadow is not None and shadow.passed
        review = field(
            "A clinician's review", hint="As a clinician, what do you make of its shadow runs?"
        )

        def promote() -> None:
            if needs_review and not review.text().strip():
                dialog.complain("Leaving shadow needs a clinician's review.")
            else:
                dialog.accept()
                self._promote(agent, review.text())

        body = column(*lifecycle.next_gate(agent, shadow), review if needs_review else None, gap=10)
        dialog.lay_out(body, "Try the gate", promote)
        dialog.open()

    def _promote(self, agent: Manifest, review: str) -> None:
        def tried(result: tuple[Manifest, list[Gate]]) -> None:
            self._promoting.remove(agent.ref)
            now, gates = result
            if failed := next((each for each in gates if not each.passed), None):
                self.bridge.failed.emit(f"{_title(agent)} was not promoted. {failed.detail}")
            else:
                self.session.say(f"Promoted {_title(agent)} to {now.lifecycle.words}")

        def refused(error: Exception) -> None:
            self._promoting.remove(agent.ref)
            self.bridge.failed.emit(str(error))

        self.session.say(f"Testing {_title(agent)}…")
        # Asking twice while it is being tested must not take it through two gates.
        if agent.ref not in self._promoting:
            self._promoting.add(agent.ref)
            self.bridge.consult(
                lambda _: promotion.promote(self.workspace, agent.ref, review), tried, refused
            )

    def _retire(self, agent: Manifest, to: Lifecycle) -> None:
        verb, effect = _RETIREMENTS[to]
        if agent.role is Role.GROUNDING:
            effect += " No other agent runs without it."
        save = partial(directory.retire, self.workspace, agent.ref, to)
        self.ask_why(
            f"{verb} {_title(agent)}", effect, verb, save, f"{_title(agent)} is {to.words}"
        )

    def _reinstate(self, agent: Manifest) -> None:
        save = partial(directory.reinstate, self.workspace, agent.ref)
        effect, title = "It goes back to the stage that it had reached.", _title(agent)
        self.ask_why(
            f"Reinstate {title}",
            effect,
            "Reinstate",
            save,
            f"Reinstated {title}",
            hint="Reason (optional)",
        )

    def _revoke(self, agent: Manifest) -> None:
        dialog = Dialog(self, f"Revoke the credential of {agent.name}")
        revoke = partial(credentials.revoke, self.workspace, agent.id)
        said = f"Revoked the credential of {agent.name}"
        effect = label("It stops working at once, and the agent's open runs are canceled.")
        dialog.lay_out(
            effect,
            "Revoke",
            partial(dialog.submit, self.bridge, revoke, lambda _: self.changed(said)),
        )
        dialog.open()

    def _register(self) -> None:
        RegisterDialog(self, self.session).open()

    def _choose_file(self) -> None:
        choosers.file(self, "Add a version of an agent", "Manifests (*.toml)", self.add_version)

    def add_version(self, file: Path) -> None:
        self.bridge.mutate(partial(directory.add_version, self.workspace, file), self._added)

    def add_model(self, agent: Manifest) -> None:
        add = partial(directory.add_model_version, self.workspace, agent.ref)
        self.bridge.mutate(add, self._added)

    def _added(self, draft: Manifest) -> None:
        self.wanted = draft.ref
        self.session.say(f"Added {_title(draft)} as a draft")


def _open(workspace: Workspace, agent: Manifest) -> _Opened:
    access = next((c.access for c in credentials.listed(workspace) if c.agent == agent.id), None)
    on_trial = agent.lifecycle is Lifecycle.SHADOW and workspace.may(Permission.CHARTS)
    shadow = promotion.shadow(workspace, agent) if on_trial else None
    return _Opened(agent, directory.history(workspace, agent), access, shadow)


def _title(agent: Manifest) -> str:
    return f"{agent.name} version {agent.version}"


def _gist(agent: Manifest) -> str:
    return f"Version {agent.version}  ·  {agent.kind}"


def _look(agent: Manifest) -> Look:
    return Look(agent.ref, agent.name, _gist(agent), lifecycle.STATES[agent.lifecycle])
