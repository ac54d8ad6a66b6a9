"""Which version of each agent serves one patient."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from engine.agents.manifests import REVIEW, Lifecycle, Manifest, Role
from engine.digests import digest


class Roster(Struct, frozen=True):
    serving: tuple[Manifest, ...]
    # They run beside the serving version, to be compared with it and never shown.
    shadows: tuple[Manifest, ...] = ()
    # The specialists that would serve but are switched off or suspended, each with why.
    absent: tuple[tuple[Manifest, str], ...] = ()

    @classmethod
    def for_patient(
        cls, directory: Iterable[Manifest], patient: str, stopped: Callable[[str], str]
    ) -> Roster:
        """`stopped` takes an agent's id, and says why a kill switch holds it, if one does."""
        able = [
            each
            for each in directory
            if REVIEW in each.workflows and each.role is not Role.EXTERNAL
        ]
        chosen = {each.id: each for each in able if each.lifecycle is Lifecycle.ACTIVE}
        chosen |= {
            m.id: m for m in able if m.lifecycle is Lifecycle.CANARY and in_canary(m, patient)
        }
        resting = {
            m.id: m for m in able if m.id not in chosen and m.lifecycle is Lifecycle.SUSPENDED
        }
        serving = tuple(each for each in chosen.values() if not stopped(each.id))
        absent = [
            *((each, stopped(each.id)) for each in chosen.values() if each not in serving),
            *((each, "It is suspended") for each in resting.values()),
        ]
        shadows = (m for m in able if m.lifecycle is Lifecycle.SHADOW and not stopped(m.id))
        return cls(serving, tuple(shadows), tuple(absent))

    def with_role(self, role: Role) -> list[Manifest]:
        return [each for each in self.serving if each.role is role]

    def named(self, id: str) -> Manifest | None:
        return next((each for each in self.serving if each.id == id), None)

    @property
    def by_ref(self) -> dict[str, Manifest]:
        everyone = (*self.serving, *self.shadows, *(each for each, _ in self.absent))
        return {each.ref: each for each in everyone}


def in_canary(agent: Manifest, patient: str) -> bool:
    """The same patients every time, and different ones for each version."""
    return int(digest([agent.ref, patient]), 16) % 100 < agent.canary_percent
