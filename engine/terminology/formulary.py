"""The drug vocabulary, loaded from `data/drugs`: classes, and the names and codes of drugs.

A table with a `name` is a class. Its members are its `drugs` and whatever it `includes` (other
classes, or ingredients). `drugs` holds entries, one to a line or parted by semicolons:

    ingredient [+ ingredient] [RxNorm codes] [(the form that the names imply)] [: other names]

A combination lists its ingredients in the order in which its label gives their strengths.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from engine.terminology.catalogue import Catalogue, read_tables

Phrase = tuple[str, ...]


class DrugClass(Struct, frozen=True):
    """A set of ingredients. `name` is worded for the middle of a sentence."""

    key: str
    name: str
    ingredients: frozenset[str]

    def __or__(self, other: DrugClass) -> DrugClass:
        return DrugClass(
            f"{self.key}|{other.key}",
            f"{self.name} or {other.name}",
            self.ingredients | other.ingredients,
        )


class Term(Struct, frozen=True, gc=False):
    """What a name stands for. A supply has no ingredients."""

    ingredients: tuple[str, ...] = ()
    form: str = ""


_WORD = re.compile(r"[a-z]+|\d+")
_ENTRY = re.compile(r"([a-z][^:;(\n]*?)((?: \d{3,})*)(?: \((.*?)\))?(?:: ([^;\n]*))?(?:;|\n)")
_TABLES = read_tables("drugs")


def words(text: str) -> Phrase:
    return tuple(_WORD.findall(text.lower()))


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _read_entries() -> tuple[dict[Phrase, Term], dict[str, str], dict[str, set[str]]]:
    terms = {words(name): Term() for name in _listed(_TABLES["reading"]["supplies"])}
    codes: dict[str, str] = {}
    defined: dict[str, set[str]] = {key: set() for key in _TABLES}
    for key, table in _TABLES.items():
        for generic, numbers, form, names in _ENTRY.findall(table.get("drugs", "")):
            term = Term(tuple(generic.split(" + ")), form)
            defined[key].update(term.ingredients)
            for name in _listed(names):
                terms[words(name)] = term
            for number in numbers.split():
                codes[f"rxnorm:{number}"] = f"{generic} {form}"
    for ingredient in set().union(*defined.values()):
        terms.setdefault(words(ingredient), Term((ingredient,)))
    return terms, codes, defined


def _read_products() -> Iterator[tuple[str, str]]:
    for line in _TABLES["products"]["codes"].splitlines():
        template, _, products = line.partition(": ")
        for product in products.split():
            strengths, _, number = product.rpartition("=")
            yield f"rxnorm:{number}", template.format(*strengths.split("/"))


TERMS, _INGREDIENT_CODES, _DEFINED = _read_entries()
_INGREDIENTS: set[str] = set().union(*_DEFINED.values())

# Each code stands for a name, which is then read like any other.
CODE_NAMES = _INGREDIENT_CODES | dict(_read_products())


def _members(key: str) -> frozenset[str]:
    if key in _TABLES:
        included = _listed(_TABLES[key].get("includes", ""))
        return frozenset(_DEFINED[key]).union(*map(_members, included))
    if key not in _INGREDIENTS:
        raise ValueError(f"A drug class includes {key}, which is not defined")
    return frozenset({key})


CLASSES = tuple(
    DrugClass(key, table["name"], _members(key))
    for key, table in _TABLES.items()
    if "name" in table
)
_SINGLES = (DrugClass("_".join(words(name)), name, frozenset({name})) for name in _INGREDIENTS)
DRUG = Catalogue(dict(sorted({entry.key: entry for entry in (*_SINGLES, *CLASSES)}.items())))

CLASS_WORDS = {
    words(name): entry
    for entry in CLASSES
    for name in _listed(_TABLES[entry.key].get("called", ""))
}
ALLERGY_CODES = {
    f"snomed:{number}": name
    for name, numbers in _TABLES["allergy_codes"].items()
    for number in numbers.split()
}

ABSORBED = _members("absorbed")
USUALLY_LOCAL = _members("usually_local")
LEADING_ONLY = frozenset(map(words, _listed(_TABLES["reading"]["leading_only"])))
