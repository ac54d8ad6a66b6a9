"""Policies: what happens when an agent's output does a certain thing."""

from functools import partial

from PySide6.QtWidgets import QRadioButton

from app.runtime import controls
from engine.agents.control import Effect, Policy, default_policies
from ui.window.kit.controls import Button
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look
from ui.window.kit.parts import Item, column, label, panel, row, section
from ui.window.kit.theme import Type
from ui.window.pages.governance.base import View, heading
from ui.window.session import Session

_EFFECTS = {
    Effect.ALLOW: (Badge("Allow", "circle-check", "good"), "It goes on the card."),
    Effect.FLAG: (
        Badge("Flag", "flag", "soon"),
        "It goes on the card, is noted in the run's story, and adds to its risk.",
    ),
    Effect.PAUSE: (
        Badge("Pause", "circle-pause", "urgent"),
        "The run waits until someone resumes it.",
    ),
    Effect.REQUIRE_HUMAN_REVIEW: (
        Badge("Hold", "eye", "urgent"),
        "It stays off the card until a person approves it.",
    ),
    Effect.BLOCK: (
        Badge("Block", "ban", "critical"),
        "It never reaches the card, and cannot be approved.",
    ),
}
_OFF = Badge("Off", "circle-minus", "muted")
_LIMITS = (
    "A change applies to runs that start after it. An agent's own boundaries hold whatever is set "
    "here, and no policy hides what a rule found."
)


class PoliciesView(View[Policy]):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Policies", _look)

    def reload(self) -> None:
        self.bridge.query(self, partial(controls.policies, self.workspace), self._show)

    def _show(self, policies: tuple[Policy, ...]) -> None:
        self.subtitle.setText(f"{sum(each.enabled for each in policies)} of {len(policies)} on")
        self.show_rows(policies)

    def show_current(self) -> None:
        policy = self.list.current
        if policy is None or self.is_drawn(policy.condition, policy):
            return
        usual = next(each for each in default_policies() if each.condition is policy.condition)
        options = {
            effect: QRadioButton(look[0].word + " (default)" * (effect is usual.effect))
            for effect, look in _EFFECTS.items()
        }
        lines: list[Item] = []
        for effect, option in options.items():
            meaning = row(label(_EFFECTS[effect][1], Type.SMALL, "muted"), margins=(23, 0, 0, 6))
            lines += [option, meaning]
        choices = panel(column(*lines, gap=0))
        choices.setEnabled(policy.enabled)
        options[policy.effect].setChecked(True)

        def apply() -> None:
            effect = next(each for each, option in options.items() if option.isChecked())
            save = partial(controls.set_policy, self.workspace, policy.condition, effect=effect)
            self.change(save, f"The policy is now to {_EFFECTS[effect][0].word.lower()}")

        save = Button("Save", apply, look="primary")
        save.setEnabled(False)
        options[policy.effect].toggled.connect(save.setDisabled)
        other = "off" if policy.enabled else "on"
        flip = partial(controls.set_policy, self.workspace, policy.condition, not policy.enabled)
        turn = Button(f"Turn {other}", partial(self.change, flip, f"The policy is {other}"))
        items = [
            heading(
                _state(policy), f"{policy.severity.capitalize()} severity", policy.title, _LIMITS
            ),
            section("When an agent's output does this", choices),
        ]
        self.draw(policy.condition, policy, items, save, turn)


def _state(policy: Policy) -> Badge:
    return _EFFECTS[policy.effect][0] if policy.enabled else _OFF


def _look(policy: Policy) -> Look:
    changed = "" if policy in default_policies() else "  ·  Changed"
    return Look(
        policy.condition,
        policy.title,
        f"{policy.severity.capitalize()} severity{changed}",
        _state(policy),
    )
