"""What an unrecognized term can be mapped to, and which of those it most resembles."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import chain
from statistics import fmean

from msgspec import Struct

from engine.terminology import lab_names
from engine.terminology.analytes import LAB, Analyte
from engine.terminology.codes import CODE, CodeSet
from engine.terminology.drug_names import read_name
from engine.terminology.formulary import CLASS_WORDS, TERMS, words
from engine.terminology.lab_names import Sent
from engine.terminology.marks import DRUG_CLASS, INGREDIENT
from engine.terminology.unrecognized import Kind, Term

_MOST_SUGGESTIONS = 6
_SHORTEST_CLUE = 4
_ALIKE = 0.8


class Option(Struct, frozen=True):
    """`code` is what a mapping adds to the record, and `sort` says what kind of thing it is."""

    code: str
    name: str
    sort: str
    other_names: tuple[str, ...] = ()

    @property
    def is_drug(self) -> bool:
        return self.code.startswith((INGREDIENT, DRUG_CLASS))

    @property
    def analyte(self) -> Analyte | None:
        return _ANALYTES.get(self.code)


_ANALYTES = {f"loinc:{each.loinc[0]}": each for each in LAB if each.loinc}


@cache
def options(kind: Kind) -> tuple[Option, ...]:
    match kind:
        case Kind.MEDICATION:
            return _ingredients()
        case Kind.ALLERGY:
            vaccines = _sets("Vaccine", (each for each in CODE if each.cvx))
            return (*_ingredients(), *_classes(), *vaccines)
        case Kind.RESULT:
            measured = (Option(c, a.name, "Measurement", a.names) for c, a in _ANALYTES.items())
            return (*measured, *_sets("Test", (each for each in CODE if each.loinc)))
        case Kind.DIAGNOSIS:
            return _sets("Diagnosis", filter(_is_diagnosis, CODE))


def _ingredients() -> tuple[Option, ...]:
    names: dict[str, list[str]] = {each: [] for term in TERMS.values() for each in term.ingredients}
    for phrase, term in TERMS.items():
        if len(term.ingredients) == 1 and phrase != words(term.ingredients[0]):
            names[term.ingredients[0]].append(" ".join(phrase))
    return tuple(Option(INGREDIENT + n, n, "Ingredient", tuple(names[n])) for n in sorted(names))


def _classes() -> Iterable[Option]:
    for each in dict.fromkeys(CLASS_WORDS.values()):
        called = tuple(" ".join(phrase) for phrase, named in CLASS_WORDS.items() if named is each)
        yield Option(DRUG_CLASS + each.key, each.name, "Drug class", called)


def _sets(sort: str, sets: Iterable[CodeSet]) -> tuple[Option, ...]:
    return tuple(Option(each.own_code, each.name, sort) for each in sets)


def _is_diagnosis(codes: CodeSet) -> bool:
    return bool(codes.icd10) or any(_is_diagnosis(CODE[part]) for part in codes.includes)


def named(kind: Kind, text: str) -> list[Option]:
    """The options with exactly this code or name, or failing that, this other name."""
    wanted = words(text)
    exact = [each for each in options(kind) if text == each.code or wanted == words(each.name)]
    return exact or [each for each in options(kind) if wanted in map(words, each.other_names)]


def search(kind: Kind, text: str) -> list[Option]:
    """Options whose names hold every word: exact names first, then those that begin with it."""
    wanted, exact = text.casefold().split(), named(kind, text)
    found = (
        each
        for each in options(kind)
        if all(word in " ".join((each.name, *each.other_names)).casefold() for word in wanted)
    )
    start = " ".join(wanted)
    return sorted(found, key=lambda o: (o not in exact, not o.name.casefold().startswith(start)))


def suggest(term: Term, sent: Sequence[Sent] = ()) -> list[Option]:
    """The likeliest first. These are only ever shown to a person, never applied."""
    what, offered = term.what, options(term.kind)
    said = set(words(" ".join(what.names)[:200]))
    if term.kind is Kind.RESULT:
        measurements = {each.analyte: each for each in offered}
        found = [measurements[a] for a in lab_names.likely(what, sent) if a in measurements]
        found = found or [each for each in _resembling(term.kind, said) if not each.analyte]
    else:
        parts = {INGREDIENT + part for name in what.names for part in read_name(name).ingredients}
        found = [each for each in offered if each.code in parts] + _resembling(term.kind, said)
    return list(dict.fromkeys(found))[:_MOST_SUGGESTIONS]


def _resembling(kind: Kind, said: set[str]) -> list[Option]:
    """Options with a name most of whose words were said, misspelled or cut short."""
    heard = dict(sorted(each for word in said for each in _near(kind, word)))
    scores = {
        option: max(fmean(heard.get(word, 0) for word in name) for name in _clues(option))
        for word in heard
        for option in _vocabulary(kind)[word]
    }
    likely = (option for option, score in scores.items() if score > 0.5)
    return sorted(likely, key=lambda each: (-scores[each], len(each.name), each.name))


@lru_cache(maxsize=4096)
def _near(kind: Kind, word: str) -> list[tuple[str, float]]:
    if len(word) < _SHORTEST_CLUE:
        return []
    scores = (
        (known, max(SequenceMatcher(None, word, known).ratio(), _ALIKE * known.startswith(word)))
        for known in _vocabulary(kind)
        if known[0] == word[0]
    )
    return [(known, score) for known, score in scores if score >= _ALIKE]


def _clues(option: Option) -> list[list[str]]:
    """Each of its names, as the words that are long enough to tell it by."""
    names = map(words, (option.name, *option.other_names))
    clues = ([word for word in name if len(word) >= _SHORTEST_CLUE] for name in names)
    return list(filter(None, clues))


@cache
def _vocabulary(kind: Kind) -> dict[str, set[Option]]:
    holders = defaultdict(set)
    for option in options(kind):
        for word in chain(*_clues(option)):
            holders[word].add(option)
    return dict(holders)
