"""The only way from an agent to a chart. Every call is checked, and every call is recorded."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import msgspec

from engine.agents.contracts import Call, Passage
from engine.agents.manifests import Manifest
from engine.agents.tools import EXECUTION, TOOLS, Tool
from engine.digests import digest
from engine.findings.verdicts import Unknown

# Takes an agent's id and a tool's name, and says why that is stopped now, if it is.
Guard = Callable[[str, str], str]


class ToolRefused(Exception):
    """The agent may go on without this call."""


class Stopped(Exception):
    """A kill switch has ended the agent's turn."""


class Gateway:
    def __init__(
        self,
        case: object,
        agent: Manifest,
        run: str,
        guard: Guard,
        calls: Iterable[Call] = (),
        passages: Iterable[Passage] = (),
        log: list[Call] | None = None,
        tools: Mapping[str, Tool] = TOOLS,
    ) -> None:
        """Each of the `tools` is handed the `case`.

        `calls` and `passages` are what this agent has already done in this run.
        Each new call also goes in `log`, which outlives a turn that never ends.
        """
        self._log = [] if log is None else log
        self._case, self._agent, self._run, self._guard = case, agent, run, guard
        self._tools = tools
        self.calls = list(calls)
        self.passages = {each.locator: each for each in passages}

    def call(self, name: str, parameters: Mapping[str, object]) -> Any:
        # Only a hash is kept, because parameters can hold words about the patient.
        hashed = digest([self._run, sorted(map(repr, parameters.items()))])
        known = name if name in self._tools or name in EXECUTION.values() else "unknown"
        key, refused = digest([self._agent.ref, known, hashed]), "It failed"
        try:
            result = self._checked(name, parameters)
        except (Stopped, ToolRefused) as refusal:
            refused = str(refusal)
            raise
        else:
            refused = ""
            for each in result if isinstance(result, list) else ():
                if isinstance(each, Passage):
                    self.passages[each.locator] = each
            return result
        finally:
            if len(self.calls) <= self._agent.most_calls:
                self.calls.append(Call(known, hashed, key, refused))
                self._log.append(self.calls[-1])

    def _checked(self, name: str, parameters: Mapping[str, object]) -> Any:
        if why := self._guard(self._agent.id, name):
            raise Stopped(why)
        if name in EXECUTION.values():
            raise ToolRefused("That needs a clinician's approval; prepare a draft instead")
        if name not in self._agent.tools or name not in self._tools:
            raise ToolRefused("That tool is not on this agent's list")
        if len(self.calls) >= self._agent.most_calls:
            raise ToolRefused("This run has used all its calls")
        try:
            typed = msgspec.convert(parameters, self._tools[name].parameters)
        except msgspec.ValidationError as error:
            raise ToolRefused(f"Wrong parameters for {name}") from error
        try:
            return self._tools[name].run(self._case, *msgspec.structs.astuple(typed))
        except Unknown as gap:
            raise ToolRefused(str(gap)) from None
