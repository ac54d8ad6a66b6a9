"""Which descriptions of a patient, from different sources, are of one person.

Only an identifier joins records by itself, and only where the name and birth date bear it out.
Anything less is a question for a person. The answer depends on who is known, never on the order
in which they arrived.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import combinations, pairwise

from msgspec import Struct
from msgspec.structs import replace

from engine.facts import Patient, Sex

# In the id of a patient whom a file described. FHIR ids cannot hold it.
FROM_FILE = "~"
UNNAMED = "Name not recorded"

_TITLES = {"mr", "mrs", "ms", "miss", "dr"}
_GENERATIONS = {"jr", "sr", "ii", "iii", "iv"}
_PLACEHOLDER = re.compile(r"9{7,}|123456789|X+|UNK(?:NOWN)?|NA|NI|NONE|NULL|")
# More people than this with one name and birthday are test data; comparing all pairs would stall.
_LARGEST_CROWD = 30

type Pair = tuple[str, str]


class Likeness(StrEnum):
    """Why two records may be of one person."""

    NAME_AND_BIRTH = "The name and birth date match, but no identifier settles it"
    OTHER_NAME = "An identifier and the birth date match, but the name differs"
    OTHER_BIRTH = "An identifier and the name match, but the birth date differs"
    OTHER_SEX = "An identifier, the name and the birth date match, but the sex differs"
    TWO_CHARTS = "An identifier matches, but the EHR has more than one such chart"
    SHARED_NUMBER = "One has little more than a number, which does not settle it"


class Ruling(Struct, frozen=True):
    """The word of a person or of the EHR. If they are the same, `kept` is the chart that stays."""

    other: str
    kept: str
    same: bool


class Grouping(Struct, frozen=True):
    # For every record, the one whose id its person's chart goes by.
    leads: dict[str, str]
    questions: dict[Pair, Likeness]


def is_from_file(id: str) -> bool:
    return FROM_FILE in id


def words_of(name: str) -> tuple[str, ...]:
    """Given names and then the surname, without case, accents, punctuation or a title."""
    if name == UNNAMED:
        return ()
    letters = unicodedata.normalize("NFKD", name.casefold())
    words = re.findall(r"\w+", re.sub("[\u0300-\u036f'’]", "", letters))
    return (*(word for word in words if word not in _TITLES and word not in _GENERATIONS),)


class _Person:
    def __init__(self, patient: Patient) -> None:
        self.id, self.sex, self.born = patient.id, patient.sex, patient.when.iso
        self.name = words_of(patient.name)
        self.first, self.last = "".join(self.name[:1]), "".join(self.name[-1:])
        self.is_thin = len(self.name) < 2 or len(self.born) < len("2000-01-01")
        self.mrn = _number(patient.mrn)
        split = (each.rpartition("|") for each in patient.identifiers)
        numbers = ((_authority(system), _number(value)) for system, _, value in split)
        self.identifiers = {each for each in (*numbers, ("", self.mrn)) if each[1]}
        # A spreadsheet made from an EHR often names its patients by the EHR's own ids.
        own = set() if is_from_file(self.id) else {_number(self.id)} - {""}
        self.numbers = {number for _, number in self.identifiers} | own
        bare = {number for system, number in self.identifiers if not system}
        self.record_numbers = (bare if self.mrn else self.numbers) | own

    def shares_authority(self, other: _Person) -> bool:
        return any(system for system, _ in self.identifiers & other.identifiers)

    def is_numbered_apart(self, other: _Person) -> bool:
        """One authority gave each a number, and never the same one."""
        both = {each[0] for each in self.identifiers} & {each[0] for each in other.identifiers}
        return bool(both - {"", *(each[0] for each in self.identifiers & other.identifiers)})

    def has_given_names_of(self, other: _Person) -> bool:
        """A middle name may be absent or an initial. "Baby Girl A" is not "Baby Girl B"."""
        unshared = (
            [word for word in one.name[1:-1] if word not in two.name]
            for one, two in ((self, other), (other, self))
        )
        middles = zip(*unshared, strict=False)
        return self.first == other.first and all(
            ours.startswith(theirs) or theirs.startswith(ours) for ours, theirs in middles
        )

    def has_surname_of(self, other: _Person) -> bool:
        """Or a part of it, since systems cut double surnames differently."""
        return self.last in other.name[1:] or other.last in self.name[1:]


def _number(value: str) -> str:
    """Spreadsheets drop leading zeros, and some systems drop hyphens."""
    number = re.sub(r"[\W_]", "", value.upper()).lstrip("0")
    return "" if _PLACEHOLDER.fullmatch(number) else number


def _authority(system: str) -> str:
    name = re.sub(r"^(?:urn:oid:|urn:uuid:|https?://)", "", system.strip().lower()).rstrip("/")
    return "2.16.840.1.113883.4.1" if name == "hl7.org/fhir/sid/us-ssn" else name


def _compare(a: _Person, b: _Person) -> Likeness | bool:
    """True for one person, False for two, or else why someone should look."""
    if a.is_thin or b.is_thin:
        return _compare_thin(a, b)
    named_alike = a.first == b.first and a.has_surname_of(b)
    if a.numbers.isdisjoint(b.numbers):
        reversed_name = (a.first, a.last) == (b.last, b.first)
        return a.born == b.born and (named_alike or reversed_name) and Likeness.NAME_AND_BIRTH
    if a.born != b.born:
        return named_alike and Likeness.OTHER_BIRTH
    if a.is_numbered_apart(b):
        return named_alike and Likeness.NAME_AND_BIRTH  # Twins on one insurance policy are two.
    if not (a.has_given_names_of(b) and (named_alike or a.shares_authority(b))):
        return Likeness.OTHER_NAME
    return Likeness.OTHER_SEX if _differ_in_sex(a, b) else True


def _compare_thin(a: _Person, b: _Person) -> Likeness | bool:
    """With no full name or birth date, nothing that is given may disagree."""
    born_alike = a.born.startswith(b.born) or b.born.startswith(a.born)
    named_alike = set(a.name) <= set(b.name) or set(b.name) <= set(a.name)
    if a.numbers.isdisjoint(b.numbers) or not (born_alike or named_alike):
        return False
    if not (born_alike and named_alike) or _differ_in_sex(a, b) or a.is_numbered_apart(b):
        return Likeness.SHARED_NUMBER
    if (a.name and b.name) or (a.born and b.born) or a.shares_authority(b):
        return True
    # A number alone must be a record number, and not one that another authority gave out.
    is_bare = any(not any(system for system, _ in each.identifiers) for each in (a, b))
    return (is_bare and not a.record_numbers.isdisjoint(b.record_numbers)) or Likeness.SHARED_NUMBER


def _differ_in_sex(a: _Person, b: _Person) -> bool:
    return {a.sex, b.sex} == {Sex.FEMALE, Sex.MALE}


def _candidates(people: Sequence[_Person]) -> Iterator[tuple[_Person, _Person]]:
    crowds: dict[object, list[_Person]] = defaultdict(list)
    for person in people:
        for number in person.numbers:
            crowds[number].append(person)
        if not person.is_thin:
            crowds[person.born, person.first].append(person)
            crowds[person.born, person.last].append(person)
    for crowd in crowds.values():
        if len(crowd) > _LARGEST_CROWD:
            yield from pairwise(sorted(crowd, key=lambda each: (each.born, each.name)))
        elif len(crowd) > 1:
            yield from combinations(crowd, 2)


class _Groups:
    def __init__(self, ids: Iterable[str], apart: Iterable[Pair]) -> None:
        self.of = {id: frozenset([id]) for id in ids}
        self._apart: dict[str, set[str]] = defaultdict(set)
        for a, b in apart:
            self._apart[a].add(b)
            self._apart[b].add(a)

    def are_apart(self, a: str, b: str) -> bool:
        return any(not self.of[b].isdisjoint(self._apart.get(id, ())) for id in self.of[a])

    def join(self, a: str, b: str) -> None:
        if not self.are_apart(a, b):
            both = self.of[a] | self.of[b]
            self.of |= dict.fromkeys(both, both)

    def is_in_ehr(self, id: str) -> bool:
        return not all(map(is_from_file, self.of[id]))


def group(patients: Iterable[Patient], rulings: Sequence[Ruling]) -> Grouping:
    people = {each.id: _Person(each) for each in sorted(patients, key=lambda each: each.id)}
    rulings = [each for each in rulings if each.kept in people and each.other in people]
    groups = _Groups(people, ((each.other, each.kept) for each in rulings if not each.same))
    for ruling in rulings:
        if ruling.same:
            groups.join(ruling.other, ruling.kept)
    found = {(a.id, b.id): _compare(a, b) for a, b in _candidates([*people.values()])}
    matches = sorted(pair for pair, answer in found.items() if answer is True)
    _join_matches(groups, people, matches)

    replaced = {each.other for each in rulings if each.same}
    leads = {
        id: min(
            members,
            key=lambda each: (is_from_file(each), people[each].is_thin, each in replaced, each),
        )
        for id, members in groups.of.items()
    }
    questions: dict[Pair, Likeness] = {}
    for (a, b), answer in sorted(found.items()):
        if answer and leads[a] != leads[b] and not groups.are_apart(a, b):
            first, second = sorted((leads[a], leads[b]), key=lambda id: (is_from_file(id), id))
            is_thin = people[a].is_thin or people[b].is_thin
            rivalry = Likeness.SHARED_NUMBER if is_thin else Likeness.TWO_CHARTS
            questions.setdefault((first, second), rivalry if answer is True else answer)
    return Grouping(leads, questions)


def _join_matches(groups: _Groups, people: Mapping[str, _Person], matches: Sequence[Pair]) -> None:
    """The better known take in the less known, who join only if they fit just one of them.

    Two of the EHR's own charts stay two: it is not for Praxis to say which is written to.
    """

    def standing(id: str) -> int:
        return 0 if groups.is_in_ehr(id) else 2 if people[id].is_thin else 1

    for level in (1, 2):
        ranked = [sorted((standing(id), id) for id in pair) for pair in matches]
        peers = [(a, b) for (low, a), (high, b) in ranked if low == high == level]
        above = [(a, b) for (low, a), (high, b) in ranked if low < high == level]
        if level == 1:
            _join_peers(groups, people, peers)
        suitors: dict[frozenset[str], dict[frozenset[str], Pair]] = defaultdict(dict)
        for known, other in above:
            if not groups.are_apart(known, other):
                suitors[groups.of[other]][groups.of[known]] = known, other
        for choices in suitors.values():
            if len(choices) == 1:
                groups.join(*next(iter(choices.values())))
        if level == 2:
            claimed = {id for members in suitors for id in members}
            _join_peers(groups, people, [pair for pair in peers if claimed.isdisjoint(pair)])


def _join_peers(groups: _Groups, people: Mapping[str, _Person], pairs: Iterable[Pair]) -> None:
    """A record that matches two people, as "Baby Girl" does twins, must not make them one."""
    for a, b in pairs:
        across = ((people[x], people[y]) for x in groups.of[a] for y in groups.of[b])
        if all(x.numbers.isdisjoint(y.numbers) or _compare(x, y) is True for x, y in across):
            groups.join(a, b)


def blend(lead: Patient, others: Iterable[Patient]) -> Patient:
    """The leading record, with what it lacks taken from the person's other records."""
    for other in sorted(others, key=lambda each: each.id):
        blanks = {
            field: getattr(other, field)
            for field in Patient.__struct_fields__
            if field != "active" and _is_blank(field, getattr(lead, field))
        }
        if lead.name.isupper() and words_of(lead.name) == words_of(other.name):
            blanks["name"] = other.name  # Laboratories write in capitals.
        identifiers = (*dict.fromkeys(lead.identifiers + other.identifiers),)
        lead = replace(lead, **blanks | {"identifiers": identifiers})
    return lead


def _is_blank(field: str, value: object) -> bool:
    # A death with no date is still a death.
    return value is None if field == "died" else not value or value in (UNNAMED, Sex.UNKNOWN)
