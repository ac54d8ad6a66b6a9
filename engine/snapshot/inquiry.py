"""The facts known by one day, indexed by meaning, with the doubts of the rule now asking."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from engine.chart import KINDS, SOCIAL_HISTORY, VITAL_SIGNS, Chart, why_lacking
from engine.dates import AsOf, age_on
from engine.facts import (
    CLERICAL,
    Allergy,
    Appointment,
    Concept,
    Fact,
    Goal,
    Message,
    Prescription,
    Problem,
    Report,
    Result,
    Sex,
    Visit,
)
from engine.findings.evidence import Citable
from engine.findings.verdicts import Deferred, Unknown
from engine.readings import Reading, Unusable
from engine.terminology import CODE, LAB, Analyte, CodeSet
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of
from engine.terminology.lab_names import could_be
from engine.terminology.unrecognized import Kind, is_bare, may_hide_something
from engine.triage.notes import Note

ADULT_AGE = 18
IN_PART = {
    VITAL_SIGNS: {"systolic", "diastolic", "standing_systolic", "heart_rate", "oxygen_saturation"}
    | {"weight", "height", "bmi"},
    SOCIAL_HISTORY: {"smoking_status", "quit_date", "pack_years"},
}

# A task named "Colonoscopy" is no colonoscopy, and drugs have an index of their own.
_UNINDEXED = frozenset((Prescription, *CLERICAL))
# HL7's discharge dispositions, and those of US hospital bills.
_BILLED = r"(?:nubc|\.301\.5|\.12\.112|v2-0112).*"
_DISPOSITIONS = {
    CODE.hospice: f":hosp$|{_BILLED}:5[01]$",
    CODE.death: f":exp$|{_BILLED}:(20|4[012])$",
}
_KIND_NAMED = {kind.__name__: kind for kind in Fact.__subclasses__()}


@lru_cache(maxsize=16384)
def _meaning(what: Concept) -> tuple[Analyte | CodeSet | None, ...]:
    """None marks what might be anything, so that doubts need not look at every fact."""
    analyte = analyte_of(what)
    if analyte is None:
        return (*sets_of(what), None) if may_hide_something(what) else tuple(sets_of(what))
    return (analyte, LAB[analyte.part_of]) if analyte.part_of else (analyte,)


@lru_cache(maxsize=256)
def _ending(disposition: Concept) -> tuple[CodeSet, ...]:
    """Often the only record of hospice care or a death is how a hospital stay ended."""
    return tuple(
        ending
        for ending, pattern in _DISPOSITIONS.items()
        if ending in sets_of(disposition) or any(re.search(pattern, c) for c in disposition.codes)
    )


def why_misdated(fact: Fact) -> str:
    name = str(fact.what)[:60]
    if isinstance(fact, Prescription):
        return f"The prescription for {name} starts on {fact.when}, which is in the future"
    if isinstance(fact, Problem):
        return f"The diagnosis “{name}” is dated {fact.when}, which is in the future"
    name = analyte.name if (analyte := analyte_of(fact.what)) else name
    return f"The {name} result is dated {fact.when}, which is in the future"


class Inquiry:
    def __init__(
        self,
        chart: Chart,
        as_of: AsOf,
        message_notes: Sequence[Note] = (),
        *,
        trusts_dates: bool = False,
    ) -> None:
        """`trusts_dates` takes what is dated in the future as having happened already."""
        self.chart = chart
        self.message_notes = message_notes
        self.as_of = as_of
        self.patient = chart.patient
        self.today = today = as_of.day
        # What the rule now running could not be sure of, and what it looked at.
        self.doubts: list[str] = []
        self.seen: list[Citable] = []
        self.deferred: list[Deferred] = []
        self._unread = {_KIND_NAMED.get(name) for name in (*chart.lacks, *chart.damaged)}
        self._series: dict[Analyte, tuple[list[Reading], list[Unusable]]] = {}
        by_kind: dict[type, list[Any]] = defaultdict(list)
        by_meaning: dict[Analyte | CodeSet | None, list[Any]] = defaultdict(list)
        # What is already here, yet dated after today: by a slip, or as a planned start.
        self._ahead: list[Fact] = []
        died = chart.patient.died
        self.has_died = died is not None and as_of.includes(died)
        # No rule asks about the dead, whose charts are the longest.
        for fact in () if self.has_died else chart.facts:
            if fact.when.day > today and not self._was_known(fact):
                if not (
                    as_of.is_now and isinstance(fact, Result | Report | Problem | Prescription)
                ):
                    continue
                if not trusts_dates:
                    self._ahead.append(fact)
                    continue
            by_kind[type(fact)].append(fact)
            if type(fact) not in _UNINDEXED:
                for meaning in _meaning(fact.what):
                    by_meaning[meaning].append(fact)
            if type(fact) is Visit and fact.disposition:
                for ending in _ending(fact.disposition):
                    by_meaning[ending].append(fact)
        self._by_kind, self._by_meaning = by_kind, by_meaning
        self._bare: dict[type, list[Fact]] = {}
        self._lookalikes: dict[Analyte, list[Result]] = {}
        for fact in by_meaning.get(None, ()):
            self._note_if_unrecognized(fact)

    def _note_if_unrecognized(self, fact: Fact) -> None:
        if type(fact) is Result:
            for analyte in could_be(fact):
                self._lookalikes.setdefault(analyte, []).append(fact)
        elif (type(fact) is Allergy and is_bare(Kind.ALLERGY, fact.what)) or (
            type(fact) is Problem and self.continues(fact) and is_bare(Kind.DIAGNOSIS, fact.what)
        ):
            self._bare.setdefault(type(fact), []).append(fact)

    def _misdated_as[F: Fact](self, subject: Analyte | CodeSet, kind: type[F]) -> list[F]:
        return [f for f in self._ahead if type(f) is kind and subject in _meaning(f.what)]

    def _doubt_unrecognized(self, kind: Kind, facts: Sequence[Fact]) -> None:
        self.doubts += (f"The {kind} “{str(f.what)[:60]}” was not recognized" for f in facts)
        self.seen += facts

    def _was_known(self, fact: Fact) -> bool:
        is_letter = isinstance(fact, Message) and fact.from_patient
        if self.as_of.is_now and (is_letter or isinstance(fact, Allergy)):
            return True  # It is here, so it has happened, whatever its date says.
        return self.as_of.includes(fact.booked if isinstance(fact, Appointment) else fact.when)

    def mentions(self, codes: CodeSet) -> Sequence[Fact]:
        """Records of any kind and standing, oldest first. Finding none leaves no doubt."""
        return self._by_meaning.get(codes, ())

    def doubt(self, reason: str) -> None:
        self.doubts.append(reason)

    def _doubt_if_unread(self, *kinds: type[Fact]) -> None:
        """Any of the kinds could hold the answer, so an export must lack them all to lack it."""
        if self._unread.isdisjoint(kinds):
            return
        names = [kind.__name__ for kind in kinds]
        if all(name in self.chart.lacks for name in names):
            self.doubt(why_lacking(names[0]))
        for name in names:
            if name in self.chart.damaged:
                self.doubt(f"Some {KINDS[name]} could not be read")

    def _doubt_if_part_is_lacking(self, subject: Analyte | CodeSet) -> None:
        for part in self.chart.lacks_parts:
            if subject.key in IN_PART.get(part, ()):
                self.doubt(why_lacking(part))

    def _saw[C: Citable](self, item: C) -> C:
        self.seen.append(item)
        return item

    @cached_property
    def known_age(self) -> int | None:
        born = self.patient.when
        return age_on(self.today, born.day) if born else None

    @property
    def age(self) -> int:
        if self.known_age is None:
            raise Unknown("No date of birth")
        return self.known_age

    @property
    def is_child(self) -> bool:
        return self.known_age is not None and self.known_age < ADULT_AGE

    @property
    def female(self) -> bool:
        if self.patient.sex is Sex.UNKNOWN:
            raise Unknown("Sex is not recorded")
        return self.patient.sex is Sex.FEMALE

    def goal(self, analyte: Analyte) -> Goal | None:
        """The latest personal target that a clinician has set for this measurement."""
        goals: Sequence[Goal] = self._by_kind.get(Goal, ())
        return next((self._saw(g) for g in reversed(goals) if g.analyte == analyte.key), None)

    def continues(self, problem: Problem) -> bool:
        return problem.ended.day > self.today if problem.ended else problem.active
