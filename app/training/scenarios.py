"""The scenarios, which are data. Each has a patient of its own."""

from enum import StrEnum
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from app.errors import Refused
from app.synthetic.record import patient_id
from app.synthetic.stories.flagged import FLAGGED
from app.synthetic.stories.followed import FOLLOWED
from app.synthetic.stories.script import Script
from app.synthetic.stories.taught import TAUGHT

CAVEAT = (
    "The teaching points and the patients' responses were written by a language model. "
    "No clinician has reviewed them."
)

_STORIES: dict[str, Script] = {each.person.family: each for each in (*FLAGGED, *FOLLOWED, *TAUGHT)}


class Mishap(StrEnum):
    LATE_RESULT = "late result"
    LOST_ANSWER = "lost answer"
    REFUSAL = "refusal"
    FALSE_CLAIM = "false claim"
    NO_SHOW = "no show"


class Scenario(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    title: str
    # The family name of a synthetic story's patient.
    story: str
    briefing: str
    nurse: str
    physician: str
    points: tuple[str, ...]
    mishap: Mishap | None = None
    # Results are `better` once the EHR has a task that begins with `remedy`, and `worse` till then.
    remedy: str = ""
    better: dict[str, float] = {}
    worse: dict[str, float] = {}

    @property
    def script(self) -> Script:
        return _STORIES[self.story]

    @property
    def patient(self) -> str:
        return patient_id(scenarios().index(self) + 1)

    @property
    def name(self) -> str:
        return f"{self.script.person.given} {self.story}"


@cache
def scenarios() -> list[Scenario]:
    data = (files(__package__) / "scenarios.toml").read_bytes()
    return msgspec.toml.decode(data, type=dict[str, list[Scenario]])["scenario"]


def named(id: str) -> Scenario:
    if found := next((each for each in scenarios() if each.id == id), None):
        return found
    raise Refused(f"Name a scenario: {', '.join(each.id for each in scenarios())}")


def about(patient: str) -> Scenario | None:
    return next((each for each in scenarios() if each.patient == patient), None)


def suffering(mishap: Mishap) -> Scenario:
    return next(each for each in scenarios() if each.mishap is mishap)
