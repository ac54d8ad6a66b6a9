"""The lexicon's data files, read once and only when there is a message to read."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any, Literal

import msgspec
import rtoml
from msgspec import Struct

from engine.findings.verdicts import Tier
from engine.triage.phrases import Phrasebook
from engine.triage.spelling import Speller

_DATA = files("engine.triage") / "data"
_TierName = Literal["routine", "soon", "urgent", "critical"]


class _Graded(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    urgency: _TierName = "routine"

    @property
    def tier(self) -> Tier:
        return Tier[self.urgency.upper()]


class Concept(_Graded, frozen=True):
    """A symptom; or, if routine, a circumstance that matters only together with one."""

    say: str = ""
    # In the same sentence, these show that the words mean something milder.
    unless: str = ""
    specialists: tuple[str, ...] = ()
    # It holds however long ago it began, as a transplant does.
    lasting: bool = False
    # It is named only when nothing more exact is: "pain" adds nothing to "chest pain".
    vague: bool = False
    # What to show beside it from the chart: drug classes and measurements.
    drugs: tuple[str, ...] = ()
    labs: tuple[str, ...] = ()


class Combination(_Graded, frozen=True):
    """Each part of `needs` lists concepts, any one of which will do."""

    needs: tuple[str, ...] = ()


class Band(Struct, frozen=True, array_like=True):
    low: float
    high: float
    concept: str


class Measure(Struct, frozen=True, forbid_unknown_fields=True):
    """A number that follows one of `say`, or comes just before one of `units`."""

    bands: tuple[Band, ...]
    say: str = ""
    units: str = ""


class Lexicon:
    def __init__(self) -> None:
        language, cues = table("language.toml"), table("cues.toml")
        symptoms = {k: v for name in _symptom_files() for k, v in table(name).items()}
        self.concepts = msgspec.convert(symptoms, dict[str, Concept])
        self.combinations = msgspec.convert(table("combinations.toml")["when"], list[Combination])
        self.measures = msgspec.convert(table("measures.toml"), dict[str, Measure])
        self.intents: dict[str, str] = cues.pop("intents")
        self.foreign = frozenset(language["foreign"].split())
        phrases = {
            **cues,
            **self.intents,
            **{key: concept.say for key, concept in self.concepts.items()},
            **{f"{key} unless": concept.unless for key, concept in self.concepts.items()},
            **{f"{key} label": measure.say for key, measure in self.measures.items()},
            **{f"{key} unit": measure.units for key, measure in self.measures.items()},
        }
        self.phrasebook = Phrasebook(phrases, table("groups.toml"))
        slips = {slip: word for word, each in language["slips"].items() for slip in each.split()}
        ordinary = frozenset(language["ordinary"].split())
        self.speller = Speller(self.phrasebook.vocabulary, ordinary, slips)


@cache
def lexicon() -> Lexicon:
    return Lexicon()


@cache
def lexicon_version() -> str:
    names = [*sorted(file.name for file in _DATA.iterdir() if file.is_file()), *_symptom_files()]
    return sha256("".join(map(_text, names)).encode()).hexdigest()[:12]


def table(name: str) -> dict[str, Any]:
    return rtoml.loads(_text(name))


def _text(name: str) -> str:
    return _DATA.joinpath(name).read_text("utf-8")


def _symptom_files() -> list[str]:
    return sorted(f"symptoms/{file.name}" for file in (_DATA / "symptoms").iterdir())
