"""One run: each agent takes its turn through the gateway, and then the machine decides."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from msgspec import Struct
from msgspec.structs import replace

from engine.agents.contracts import Call
from engine.agents.gateway import Gateway, Guard, Stopped, ToolRefused
from engine.agents.manifests import Lifecycle, Manifest
from engine.loops import acts, ladder, machine
from engine.loops.agents import AGENTS, Errand
from engine.loops.dossier import Dossier, Fetched, Outside, Shows, Sign
from engine.loops.states import Standing
from engine.loops.tools import TOOLS, Desk

# What waits for a person to use it. It lapses when its agent is stopped; what was found does not.
_PREPARED = (Shows.OFFER, Shows.REMINDER, Shows.SCRIPT, Shows.CAREGIVER_PROMPT, Shows.CAUTION)


class Turn(Struct, frozen=True):
    agent: str
    signs: tuple[Sign, ...]
    calls: tuple[Call, ...] = ()
    # Why it did not run, or did not finish.
    stopped: str = ""


class Inputs(Struct, frozen=True):
    dossier: Dossier
    agents: tuple[Manifest, ...]
    # The run before: where it left the loop, and what each agent said.
    before: Standing | None
    earlier: Mapping[str, tuple[Sign, ...]]
    fetched: Fetched


class Run(Struct, frozen=True):
    """All that a replay needs."""

    inputs: Inputs
    turns: tuple[Turn, ...]
    standing: Standing

    @property
    def signs(self) -> list[Sign]:
        return [sign for turn in self.turns for sign in turn.signs]

    def showing(self, *shows: Shows) -> list[Sign]:
        return [sign for sign in self.signs if sign.shows in shows]

    @property
    def slot(self) -> str | None:
        """The one that the patient agreed to. If it was refused, it is not offered again."""
        act = acts.last(self.inputs.dossier.acts, *acts.BOOKINGS)
        return act.slot.source if act and act.slot and self.standing.state.is_open else None

    @property
    def upshot(self) -> object:
        return (
            self.standing,
            self.inputs.dossier.acts,
            [(turn.agent, turn.signs, turn.stopped) for turn in self.turns],
        )


def run(inputs: Inputs, guard: Guard, outside: Outside | None = None) -> Run:
    dossier, by_id = inputs.dossier, {each.id: each for each in inputs.agents}
    desk, climber = Desk(dossier, inputs.fetched, outside), by_id[ladder.climber(dossier.loop)]
    waits = [timedelta(seconds=each) for each in climber.backoff]
    turns: list[Turn] = []
    for id, (_, kinds) in AGENTS.items():
        if dossier.loop.kind in kinds:
            turns.append(_take(desk, by_id[id], inputs.earlier.get(id, ()), guard))
            standing = machine.settle(dossier, [s for turn in turns for s in turn.signs], waits)
            if not standing.state.is_open:
                break
    before = inputs.before
    # What has no date of its own dates from when it was first seen.
    if before and (before.state, before.says) == (standing.state, standing.says):
        standing = replace(standing, since=min(before.since, standing.since))
    return Run(replace(inputs, fetched=desk.fetched), tuple(turns), standing)


def _take(desk: Desk, agent: Manifest, earlier: Sequence[Sign], guard: Guard) -> Turn:
    gateway = Gateway(desk, agent, desk.dossier.loop.id, guard, tools=TOOLS)
    signs: list[Sign] = []
    try:
        if agent.lifecycle is not Lifecycle.ACTIVE:
            raise Stopped(f"It is {agent.lifecycle.words}")
        if why := guard(agent.id, ""):
            raise Stopped(why)
        for sign in AGENTS[agent.id][0](Errand(desk.dossier, agent, gateway, earlier)):
            signs.append(sign)
    except ToolRefused as refusal:
        signs.append(Sign(Shows.CAUTION, str(refusal)))
    except Stopped as stop:
        found = (each for each in earlier if each.shows not in _PREPARED)
        return Turn(agent.id, (*dict.fromkeys([*signs, *found]),), (*gateway.calls,), str(stop))
    return Turn(agent.id, tuple(signs), tuple(gateway.calls))


def again(then: Run) -> Run:
    """From the frozen inputs, with the EHR's answers and the kill switches as they were."""
    stops = {
        (turn.agent, turn.calls[-1].tool if turn.calls else ""): turn.stopped for turn in then.turns
    }
    return run(then.inputs, lambda agent, tool: stops.get((agent, tool), ""))
