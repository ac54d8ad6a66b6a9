"""What a tool is, and what tools share."""

from collections.abc import Callable
from enum import StrEnum
from inspect import Parameter, getdoc, signature
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from engine.agents.case import Case
from engine.agents.contracts import Passage
from engine.findings.evidence import Citable, cite, fact_of
from engine.findings.verdicts import Unknown
from engine.terminology import LAB, Analyte
from engine.text import sentence

Words = Annotated[str, Meta(min_length=1, max_length=400)]
Few = Annotated[int, Meta(ge=1, le=50)]


class Kind(StrEnum):
    READ = "read"
    SEARCH = "search"
    COMPUTE = "compute"
    PREPARE = "prepare"


class Lead(Struct, frozen=True):
    """Where to read. It is not evidence."""

    locator: str
    hint: str


class Tool(Struct, frozen=True):
    name: str
    kind: Kind
    about: str
    parameters: type[Struct]
    run: Callable[..., Any]


TOOLS: dict[str, Tool] = {}


def tool[F: Callable[..., object]](kind: Kind, into: dict[str, Tool] = TOOLS) -> Callable[[F], F]:
    def register(run: F) -> F:
        fields: list[Any] = [
            (
                each.name,
                each.annotation,
                *([] if each.default is Parameter.empty else [each.default]),
            )
            for each in list(signature(run).parameters.values())[1:]
        ]
        parameters = msgspec.defstruct(run.__name__, fields, forbid_unknown_fields=True)
        into[run.__name__] = Tool(run.__name__, kind, getdoc(run) or "", parameters, run)
        return run

    return register


def quote(case: Case, item: Citable, part: str = "") -> Passage:
    (said,) = cite([item])
    locator = f"{said.source}#{part}" if part else said.source
    return case.passage(locator, f"{said.says}, {said.when}", [said.source])


def worked_out(case: Case, locator: str, text: str, *basis: Citable) -> list[Passage]:
    return [case.passage(locator, sentence(text), (fact_of(each).source for each in basis))]


def analyte_named(key: str) -> Analyte:
    if key not in LAB:
        raise Unknown(f"Not a known measurement; use one of {', '.join(a.key for a in LAB)}")
    return LAB[key]
