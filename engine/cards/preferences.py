"""How one clinician likes work routed and worded. These never change what is found."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from engine.findings.steps import Role, Step, Verb

# The kinds of step that either role can take, as a clinician would name them.
ROUTABLE = {
    Verb.CALL: "Calls",
    Verb.TEST: "Test orders",
    Verb.VACCINATE: "Vaccines",
    Verb.TELL: "Messages",
}


class Preferences(Struct, frozen=True):
    routing: dict[Verb, Role] = {}
    greeting: str = ""
    sign_off: str = ""
    # The clinician's own detail for a step, by the step's standard wording.
    wording: dict[str, str] = {}

    def apply(self, steps: Iterable[Step]) -> tuple[Step, ...]:
        return tuple(map(self._apply, steps))

    def _apply(self, step: Step) -> Step:
        detail = self.wording.get(str(step), step.detail)
        if step.verb is Verb.TELL and detail == step.detail:
            detail = " ".join(filter(None, (self.greeting, detail, self.sign_off)))
        return replace(step, detail=detail, owner=self.routing.get(step.verb, step.owner))
