"""Where granted scopes let the EHR leave records out of its answers without saying so."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import parse_qsl

_READ = re.compile(r"(?:user|system)/(\w+|\*)\.(?:read|\*|c?r?u?d?s|c?ru?d?)(?:\?(.*))?")
# Some EHRs grant a type only category by category. These are all that rules read.
_ENOUGH = {
    "Observation": {"laboratory", "vital-signs", "social-history"},
    "Condition": {"problem-list-item", "encounter-diagnosis"},
    "DocumentReference": {"clinical-note"},
}


def narrowed(granted: Iterable[str]) -> set[str]:
    """The types that may be read only in part, as with `user/Observation.rs?category=survey`."""
    whole: set[str] = set()
    categories: dict[str, set[str]] = defaultdict(set)
    for type, query in (found.groups() for found in map(_READ.fullmatch, granted) if found):
        match parse_qsl(query or ""):
            case []:
                whole.add(type)
            case [("category", codes)]:
                categories[type] |= {code.rpartition("|")[2] for code in codes.split(",")}
            case _:
                categories.setdefault(type, set())
    whole |= {type for type, needed in _ENOUGH.items() if needed <= categories.get(type, set())}
    return set() if "*" in whole else categories.keys() - whole


def left_out(granted: Iterable[str], types: Iterable[str]) -> set[str]:
    """The types that may not be read at all. A grant that names no type says nothing of any."""
    named = {found[1] for found in map(_READ.fullmatch, granted) if found}
    return set(types) - named if named and "*" not in named else set()
