"""The headers that lists commonly have."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import rtoml

from sync.tables.layout import Field, ListOf

_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\W*$")
_OF_THE_PATIENT = re.compile(r"^(?:patients?|pat|pt)(?=.{3})")
_LONGEST_HEADER = 200


def plain(header: str) -> str:
    """ "Med. Rec. #" and "med_rec_no" are one header."""
    return re.sub(r"[\W_]", "", header[:_LONGEST_HEADER].casefold().replace("#", "no"))


def split_unit(header: str) -> tuple[str, str]:
    """ "Weight (kg)" as its name and what is in brackets."""
    found = _BRACKETED.search(header[:_LONGEST_HEADER])
    return (header[: found.start()], found[1].strip()) if found else (header, "")


@lru_cache(maxsize=4096)
def spellings(header: str) -> tuple[str, ...]:
    """As it is; without a hint such as "(mm/dd/yyyy)"; and without a leading "Patient"."""
    bare = plain(split_unit(header)[0])
    return plain(header), bare, _OF_THE_PATIENT.sub("", bare)


@cache
def _data() -> dict[str, Any]:
    return rtoml.loads((files(__package__) / "vocabulary.toml").read_text("utf-8"))


def _listed(text: str) -> list[str]:
    return list(filter(None, map(plain, text.split(","))))


@cache
def headers(kind: ListOf | None) -> dict[Field, list[str]]:
    """The fields of a kind of list, each with its headers, the best first."""
    data = _data()
    found = {Field(field): _listed(text) for field, text in data["person"].items()}
    if kind:
        shared = {field: data["shared"][field] for field in _listed(data[kind]["shares"])}
        for field, text in (*data[kind]["fields"].items(), *shared.items()):
            found[Field(field)] = found.get(Field(field), []) + _listed(text)
    return found


@cache
def marks(kind: ListOf) -> frozenset[str]:
    return frozenset(_listed(_data()[kind]["marks"]))


def kinds_called(name: str) -> list[ListOf]:
    """What the name of a file or sheet suggests. "Patient labs" are labs."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    said = {*words, "".join(words), *(word.removesuffix("s") for word in words)}
    found = [kind for kind in ListOf if said.intersection(_listed(_data()[kind]["called"]))]
    for vague in (ListOf.PATIENTS, ListOf.NOTHING):
        if len(found) > 1 and vague in found:
            found.remove(vague)
    return found


@cache
def _known() -> frozenset[str]:
    return frozenset(each for kind in ListOf for names in headers(kind).values() for each in names)


def is_known(header: str) -> bool:
    return not _known().isdisjoint(spellings(header))


def known_among(cells: Iterable[str]) -> int:
    return sum(map(is_known, cells))
