"""The headers that lists commonly have."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations
from typing import Any

import rtoml

from sync.tables.layout import Field, ListOf

_BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]\W*$")
_DOSE_IN = re.compile(r"(dose|dosage|strength)[ _](mc?g)", re.IGNORECASE)
_OF_THE_PATIENT = re.compile(r"^(?:patients?|pat|pt)(?=.{3})")
_LONGEST_HEADER = 200


def plain(header: str) -> str:
    """ "Med. Rec. #" and "med_rec_no" are one header."""
    return re.sub(r"[\W_]", "", header[:_LONGEST_HEADER].casefold().replace("#", "no"))


def split_unit(header: str) -> tuple[str, str]:
    """ "Weight (kg)" or "dose_mg" as its name and its unit."""
    if dose := _DOSE_IN.fullmatch(header):
        return dose[1], dose[2]
    found = _BRACKETED.search(header[:_LONGEST_HEADER])
    return (header[: found.start()], found[1].strip()) if found else (header, "")


@lru_cache(maxsize=4096)
def spellings(header: str) -> tuple[str, ...]:
    """As it is; without a hint such as "(mm/dd/yyyy)"; and without a leading "Patient".

    If none of these is known, the second is a known header that says the same in other words.
    """
    name = split_unit(header)[0]
    found = plain(header), plain(name), _OF_THE_PATIENT.sub("", plain(name))
    if _known().isdisjoint(found) and (same := _in_other_words(name)):
        return found[0], same, found[2]
    return found


def _in_other_words(header: str) -> str:
    """With as few of its words left out as will do."""
    gist = _gist(header)
    filler = sorted(gist.intersection(_listed(_data()["filler"])))
    spare = (each for size in range(4) for each in combinations(filler, size))
    return next(filter(None, (_by_gist().get(gist.difference(each)) for each in spare)), "")


def without_subject(header: str, kind: ListOf) -> str:
    """In a list of drugs, "med_end_date" is its "end date"."""
    first, *rest = words_in(header[:_LONGEST_HEADER]) or [""]
    return spellings(" ".join(rest))[1] if kind in kinds_called(first) else ""


def split_number(header: str) -> tuple[str, int]:
    """ "Dx 2 code" as "dxcode" and 2. With no number, 0."""
    words = words_in(header[:_LONGEST_HEADER])
    number = next((int(word) for word in words if word.isdecimal()), 0)
    return "".join(word for word in words if not word.isdecimal()), number


def words_in(text: str) -> list[str]:
    text = re.sub(r"(?i)(?<=icd)[\W_]", "", text)
    return re.findall(
        r"icd(?:9|10)|[a-z]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    )


def _gist(header: str) -> frozenset[str]:
    """ "Coll Dt" and "date of collection" have one."""
    words = words_in(re.sub(r"#(?! ?\d)", " number ", header[:_LONGEST_HEADER]))
    found = {_data()["short"].get(word, word) for word in words} - {"of"}
    return frozenset(found - {"time"} if "date" in found else found)


@cache
def _by_gist() -> dict[frozenset[str], str]:
    return {_gist(each): plain(each) for each in reversed(_all_headers())}


def _all_headers() -> list[str]:
    data = _data()
    groups = (data["person"], data["shared"], *(data[kind]["fields"] for kind in ListOf))
    return [each for group in groups for text in group.values() for each in text.split(",") if each]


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
    words = words_in(re.sub(r"\d", " ", name))
    said = {*words, "".join(words), *(word.removesuffix("s") for word in words)}
    found = [kind for kind in ListOf if said.intersection(_listed(_data()[kind]["called"]))]
    for vague in (ListOf.PATIENTS, ListOf.NOTHING):
        if len(found) > 1 and vague in found:
            found.remove(vague)
    return found


def says_ended(name: str) -> bool:
    """Whether a file or sheet is called only such a thing as "Discontinued meds 2026"."""
    words = set(words_in(re.sub(r"\d", " ", name)))
    ended = words.intersection(_listed(_data()["ended"]))
    rest = words - ended - {"list", "export", "report"}
    return bool(ended) and all(
        any(kind.tells_what_is_current for kind in kinds_called(word)) for word in rest
    )


@cache
def _known() -> frozenset[str]:
    return frozenset(map(plain, _all_headers()))


def is_known(header: str) -> bool:
    return not _known().isdisjoint(spellings(header))


def known_among(cells: Iterable[str]) -> int:
    return sum(map(is_known, cells))
