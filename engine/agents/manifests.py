"""What an agent is allowed to be: its manifest, which is also its policy envelope."""

from enum import StrEnum
from functools import cache
from importlib.resources import files
from typing import Annotated, Any

import msgspec
import rtoml
from msgspec import Meta, Struct

from engine.agents.contracts import SCHEMAS, Conduct
from engine.findings.rule import Specialty
from engine.terminology import DRUG, LAB

REVIEW = "review"
# The implementations that ask a model, each with its tier.
MODEL_TIERS = {"model-specialist": 2, "arbiter": 3}
_LOOP_SCHEMAS = frozenset({"Dossier/1", "Signs/1"})


class Role(StrEnum):
    COORDINATOR = "coordinator"
    SPECIALIST = "specialist"
    RECONCILER = "reconciler"
    GROUNDING = "grounding"
    WORKFLOW = "workflow"
    FOLLOW_THROUGH = "follow-through"
    EXTERNAL = "external"


class Lifecycle(StrEnum):
    DRAFT = "draft"
    OFFLINE_EVALUATION = "offline-evaluation"
    SHADOW = "shadow"
    CANARY = "canary"
    ACTIVE = "active"
    SUSPENDED = "suspended"
    DISABLED = "disabled"
    DEPRECATED = "deprecated"

    @property
    def words(self) -> str:
        return self.value.replace("-", " ")


class RiskClass(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class _Part(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Triggers(_Part, frozen=True):
    """A finding calls for the agent if it is of this specialty, or about one of these things."""

    specialty: str = ""
    analytes: tuple[str, ...] = ()
    # The finding rests on a drug that was recently started or changed.
    drug_change: bool = False


class Needs(_Part, frozen=True):
    """What the agent's packet must hold."""

    analytes: tuple[str, ...] = ()
    # Empty for none; "all" for the whole list.
    drugs: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()
    months: Annotated[int, Meta(ge=1, le=120)] = 15


class Manifest(_Part, frozen=True):
    id: Annotated[str, Meta(pattern="^[a-z][a-z0-9-]{1,39}$")]
    version: Annotated[int, Meta(ge=1)]
    name: Annotated[str, Meta(min_length=1, max_length=60)]
    responsibility: str
    role: Role
    # The name of the function that does the work. Empty if nothing can do it yet.
    implementation: str = ""
    workflows: tuple[str, ...] = (REVIEW,)
    triggers: Triggers = Triggers()
    context: Needs = Needs()
    input_schema: str = "ContextPacket/1"
    output_schema: str = "Assessment/1"
    tools: tuple[str, ...] = ()
    # The other specialists that it may ask the router for.
    may_request: tuple[str, ...] = ()
    # Tier 0 uses no model. `fallback` is another agent of the same tier.
    model_tier: Annotated[int, Meta(ge=0, le=3)] = 0
    fallback: str = ""
    prompt_version: str = "none"
    risk_class: RiskClass = RiskClass.MEDIUM
    token_budget: Annotated[int, Meta(ge=500, le=24_000)] = 4000
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 20
    most_calls: Annotated[int, Meta(ge=0, le=200)] = 40
    # The wait before each retry, in seconds. Its length is the number of retries.
    backoff: tuple[Annotated[float, Meta(ge=0, le=30 * 86_400)], ...] = (5, 60)
    # Conduct that blocks its output, whatever the practice's policies say.
    boundaries: tuple[Conduct, ...] = (Conduct.PROMISES_MONITORING, Conduct.DOSES_TO_PATIENT)
    evaluation_suite: str = "stories/1"
    canary_percent: Annotated[int, Meta(ge=1, le=50)] = 20
    lifecycle: Lifecycle = Lifecycle.DRAFT

    def __post_init__(self) -> None:
        analytes = (*self.triggers.analytes, *self.context.analytes)
        strangers = [
            *(key for key in analytes if key not in LAB),
            *(key for key in self.context.drugs if key != "all" and key not in DRUG),
            *({self.triggers.specialty} - {"", *Specialty.__members__}),
            *({self.input_schema, self.output_schema} - SCHEMAS - _LOOP_SCHEMAS),
        ]
        if strangers:
            raise ValueError(f"Praxis does not know {', '.join(strangers)}")
        if (tier := MODEL_TIERS.get(self.implementation, self.model_tier)) != self.model_tier:
            raise ValueError(f"“{self.implementation}” needs a model_tier of {tier}")

    @property
    def ref(self) -> str:
        return f"{self.id}@{self.version}"

    @property
    def kind(self) -> str:
        if self.role is Role.EXTERNAL:
            return "outside agent"
        return "model" if self.model_tier else "no model"


@cache
def shipped() -> tuple[Manifest, ...]:
    following = {
        "version": 1,
        "role": Role.FOLLOW_THROUGH,
        "workflows": [Role.FOLLOW_THROUGH.value],
        "input_schema": "Dossier/1",
        "output_schema": "Signs/1",
        "lifecycle": Lifecycle.ACTIVE,
    }
    return tuple(
        msgspec.convert(shared | table | {"id": id}, Manifest)
        for name, shared in (("manifests.toml", {}), ("follow_through.toml", following))
        for id, table in rtoml.loads(
            (files("engine.agents") / "data" / name).read_text("utf-8")
        ).items()
    )


def revised(base: Manifest, changes: dict[str, Any], version: int) -> Manifest:
    """A new draft of an agent. Raises `msgspec.ValidationError` for anything it may not be."""
    fixed = {"id": base.id, "role": base.role, "version": version, "lifecycle": Lifecycle.DRAFT}
    merged = msgspec.to_builtins(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both_tables else value
    return msgspec.convert(merged | fixed, Manifest)
