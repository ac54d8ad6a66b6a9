"""One question to a Writer, and the numbered sources that its answer may cite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from engine.agents.contracts import Claim, InvalidOutput
from engine.agents.models.prompts import Prompt
from engine.inference import OverBudget, Writer

Schema = dict[str, object]

# The most that a tier's model is given to read.
TIER_2_TOKENS, TIER_3_TOKENS = 8000, 24_000
# Fewer than prose has, because a chart is full of numbers and drug names.
_CHARACTERS_A_TOKEN = 3
_LONGEST_SOURCE, _MOST_CITES = 1200, 6
# A grammar nests once for each character, and llama.cpp allows 256 levels.
_LONGEST_STATEMENT = 240


@dataclass(frozen=True)
class Task[T]:
    prompt: Prompt
    material: str
    schema: Schema
    read: Callable[[str], T]

    def put_to(self, writer: Writer) -> T:
        """Raises `ModelFailed`, or `InvalidOutput`: a server need not enforce the schema."""
        return self.read(writer.write(self.prompt.text, self.material, self.schema))


class Strict(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Cited(Strict, frozen=True):
    cites: Annotated[tuple[str, ...], Meta(min_length=1, max_length=_MOST_CITES)]
    text: Annotated[str, Meta(pattern=r"\S", max_length=_LONGEST_STATEMENT)]


def decoded[T](answer: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(answer, type=kind)
    except msgspec.MsgspecError, UnicodeError, RecursionError:
        # The library's message can quote the answer, and with it the record.
        raise InvalidOutput("The answer did not follow the schema") from None


def table(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def several(item: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": item, "minItems": least, "maxItems": most}


def one_of(*words: str) -> Schema:
    return {"type": "string", "enum": list(words)}


def optional(item: Schema) -> Schema:
    return {"anyOf": [{"type": "null"}, item]}


class Sources:
    """As many as the budget holds, under short ids. The material says how many were left out."""

    def __init__(
        self, prompt: Prompt, texts: Mapping[str, str], tokens: int, **facts: object
    ) -> None:
        """`texts` are by locator, the most needed first. `facts` are the rest of the material."""
        self._prompt, self._facts = prompt, {name: v for name, v in facts.items() if v}
        self._locators: dict[str, str] = {}
        self._texts: dict[str, str] = {}
        room = tokens * _CHARACTERS_A_TOKEN - len(prompt.text) - len(_encoded(self._facts)) - 50
        for number, (locator, text) in enumerate(texts.items(), 1):
            shown = text[:_LONGEST_SOURCE] + "…" * (len(text) > _LONGEST_SOURCE)
            if (room := room - len(_encoded({f"S{number}": shown}))) < 0:
                self._facts["sources_left_out"] = len(texts) - len(self._texts)
                break
            self._locators[f"S{number}"], self._texts[f"S{number}"] = locator, shown
        if not self._texts:
            raise OverBudget("The token budget has no room for any source")

    @property
    def statement(self) -> Schema:
        """Citations first, so that the words are written with them in view."""
        words: Schema = {"type": "string", "minLength": 1, "maxLength": _LONGEST_STATEMENT}
        return table(cites=several(one_of(*self._texts), _MOST_CITES, least=1), text=words)

    def claim(self, said: Cited) -> Claim:
        if not self._locators.keys() >= set(said.cites):
            raise InvalidOutput("A statement cites a source that was not given")
        locators = dict.fromkeys(self._locators[id] for id in said.cites)
        return Claim(" ".join(said.text.split()), tuple(locators))

    def task[T](self, schema: Schema, read: Callable[[str], T]) -> Task[T]:
        return Task(self._prompt, _encoded({"sources": self._texts} | self._facts), schema, read)


def _encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()
