"""The mentions that would add something to a chart, ready for a clinician to accept."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from msgspec import Struct

from engine import entries
from engine.dates import UNDATED, Moment
from engine.digests import digest
from engine.extraction.documents import Document, Span
from engine.extraction.mentions import Kind, Mention
from engine.facts import (
    Allergy,
    Concept,
    Fact,
    Problem,
    Procedure,
    Report,
    Result,
    Vaccination,
)
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB, CodeSet
from engine.terminology.codes import sets_of
from engine.terminology.drugs import allergens
from engine.text import sentence

# A note and a record of the same event seldom agree to the day.
_SAME_EVENT = timedelta(14)
# Every dose of these counts. Of anything else, only the latest does.
_SERIES = (
    CODE.recombinant_zoster_vaccine,
    CODE.zoster_vaccine,
    CODE.hepatitis_b_vaccine,
    CODE.two_dose_hepatitis_b_vaccine,
)


class Proposal(Struct, frozen=True):
    """`id` changes with the document or the chart. `key` is the fact, wherever it is written."""

    id: str
    key: str
    kind: Kind
    what: str
    when: Moment
    detail: str
    # Why it is unresolved. It can then be accepted only with what is missing filled in.
    doubt: str
    quote: str
    source: str
    spans: tuple[Span, ...]
    title: str
    written: Moment
    # The findings on the patient's card that it bears on.
    bears_on: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        match self.kind:
            case Kind.DONE:
                return sentence(CODE[self.what].name.removeprefix("a "))
            case Kind.MEASURED:
                return sentence(LAB[self.what].name)
            case Kind.INTOLERANCE:
                return f"{sentence(self.what)} not tolerated"
            case Kind.STOPPED:
                return f"{sentence(self.what)} stopped"

    @property
    def has_detail(self) -> bool:
        """Whether it is the kind of fact that has a result or a reaction."""
        return not CODE[self.what].cvx if self.kind is Kind.DONE else self.kind is not Kind.STOPPED

    def __str__(self) -> str:
        when = f", {self.when}" if self.when and self.kind is not Kind.INTOLERANCE else ""
        if self.kind is Kind.MEASURED and self.detail:
            return f"{self.subject} {self.detail} {LAB[self.what].unit}{when}".replace(" %", "%")
        return f"{self.subject}{when}{f': {self.detail}' if self.detail else ''}"


def proposals(
    mentions: Iterable[Mention], documents: Sequence[Document], chart: Snapshot, revision: str
) -> list[Proposal]:
    """Newest first, and each fact once, from the document that says most about it.

    `revision` must change whenever the documents or the chart do.
    """
    by_source = {document.source: document for document in documents}

    def merit(mention: Mention) -> tuple[object, ...]:
        written = by_source[mention.source].date
        clear = not mention.doubt
        return clear, mention.when.day.year, mention.when.day, bool(mention.detail), written

    kept: list[Mention] = []
    for mention in sorted(mentions, key=merit, reverse=True):
        is_new = not any(_covers(other, mention) for other in kept)
        if is_new and not _is_known(mention, by_source[mention.source], chart):
            kept.append(mention)
    kept = [one for one in kept if not any(_is_narrower(other, one) for other in kept)]
    return [_proposal(each, by_source[each.source], revision) for each in kept]


def _proposal(mention: Mention, document: Document, revision: str) -> Proposal:
    said = mention.kind, mention.what, mention.when, mention.detail, mention.doubt
    quote = document.quote(mention.spans)
    # A drug's mention may have only its note's date, which changes as it is copied forward.
    apart = {Kind.INTOLERANCE: "", Kind.STOPPED: quote}.get(
        mention.kind, f"{mention.when} {mention.detail}"
    )
    return Proposal(
        digest([mention, revision])[:10],
        f"{mention.kind} {mention.what} {apart}",
        *said,
        quote,
        document.source,
        mention.spans,
        document.title,
        document.date,
    )


def _sets(key: str) -> frozenset[CodeSet]:
    """A set, and the wider ones that include it."""
    return sets_of(Concept((CODE[key].own_code,)))


def _is_narrower(one: Mention, other: Mention) -> bool:
    """As "Shingrix" is beside "shingles vaccine"."""
    is_same_event = one.kind is other.kind is Kind.DONE and other.when in (one.when, UNDATED)
    return is_same_event and one.what != other.what and CODE[other.what] in _sets(one.what)


def _covers(kept: Mention, mention: Mention) -> bool:
    if (kept.kind, kept.what) != (mention.kind, mention.what):
        return False
    return mention.kind is Kind.INTOLERANCE or _accounts_for(kept.when, mention)


def _accounts_for(known: Moment, mention: Mention) -> bool:
    """Whether an event on a known date is the one mentioned, or makes it old news."""
    if not mention.when:
        return True
    is_series = mention.kind is Kind.DONE and CODE[mention.what] in _SERIES
    is_later_dose = is_series and known.day > mention.when.last_day + _SAME_EVENT
    return bool(known) and known.last_day >= mention.when.day - _SAME_EVENT and not is_later_dose


def _is_known(mention: Mention, document: Document, chart: Snapshot) -> bool:
    if mention.when and mention.when.last_day < chart.patient.when.day:
        return True  # Then it is not about this patient.
    match mention.kind:
        case Kind.INTOLERANCE:
            listed = (allergens(each.what) for each in chart.every(Allergy))
            return allergens(Concept((), (mention.what,))) <= frozenset().union(*listed)
        case Kind.STOPPED:
            stop = entries.stopped(mention.what, mention.when)[0]
            taken = (each.prescription for each in chart.active_medicines)
            return not any(entries.ends(stop, each) for each in taken)
        case Kind.MEASURED if mention.when:
            readings = chart.series(LAB[mention.what])
            return any(_accounts_for(each.when, mention) for each in readings)
        case Kind.MEASURED:
            # A note often repeats a value from the chart without its date.
            recent = document.date.last_day - _SAME_EVENT
            return any(
                each.value == float(mention.detail) or each.when.day >= recent
                for each in chart.series(LAB[mention.what])
            )
        case Kind.DONE:
            codes = CODE[mention.what]
            kinds: list[type[Fact]] = [Vaccination, Procedure, Report, Result]
            kinds += [Problem] if codes.icd10 else []
            facts = [fact for kind in kinds for fact in chart.coded(codes, kind)]
            return any(_accounts_for(fact.when, mention) for fact in facts)


def settles(proposal: Proposal, targets: Sequence[str]) -> bool:
    """Whether it is about a test, vaccine or drug that a finding asks for, or an alternative."""
    if proposal.kind is Kind.MEASURED:
        return proposal.what in targets
    if proposal.kind is Kind.DONE:
        wanted = {
            key for each in targets if each in CODE for key in (each, *CODE[each].alternatives)
        }
        return any(each.key in wanted for each in _sets(proposal.what))
    named = allergens(Concept((), (proposal.what,)))
    return any(named & DRUG[each].ingredients for each in targets if each in DRUG)
