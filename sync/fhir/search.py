"""Searching for patients' records, in whatever way this server turns out to allow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import quote

from engine.intake.pulls import Found, Gap, Shortfall
from engine.intake.records import Record
from sync.errors import CutOff, Declined, Faltering, SignInNeeded, Unanswered, Unreachable
from sync.fhir.client import Client, Query
from sync.fhir.sorting import Sorted, entries, id_of, shortfall_of
from sync.profiles import Profile, vendors_queries

_PAGE = "500"
_LONGEST_LIST = 1500  # Characters, which keeps an address within what gateways allow.
# One patient's chart may be closed to us. This many in a row, and it is the type that is.
REFUSALS_TO_BELIEVE = 10
# Each of these has cost a long wait, so fewer are enough.
_STALLS_TO_BELIEVE = 2
_MOST_TRIALS = 3
# Some servers send a few empty pages on their way to more.
_MOST_BARREN_PAGES = 100


def instant(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S}Z"


def path_of(source: str) -> str:
    """An id is the server's own text, and must not be able to name another path."""
    type, _, id = source.partition("/")
    return f"{type}/{quote(id, safe='') if id.strip('.') else '%2E' * len(id)}"


class Searcher:
    """Lasts one pull. Each type may be searched on a thread of its own."""

    def __init__(self, client: Client, profile: Profile) -> None:
        self._client, self._profile = client, profile
        self.drugs: dict[str, Record] = {}
        # A server that does not take a list of patients may answer one with nothing at all.
        self._takes_lists, self._trials = False, 0
        self._unlisted: set[str] = set()
        self._plain: set[str] = set()
        self._demanded: dict[str, Sequence[Query]] = {}
        self._refusals: Counter[str] = Counter()
        self._stalls: Counter[str] = Counter()
        self._closed: dict[str, Shortfall] = {}
        # Types that the server would not count.
        self.uncounted: set[str] = set()

    def learn(self, patients: Sequence[Record]) -> None:
        """Lists are used only once one has brought records of several of its patients."""
        if self._takes_lists or self._trials >= _MOST_TRIALS or len(patients) < 2:
            return
        self._trials += 1
        listed = next(_lists(patients))
        for type in ("Encounter", "Condition", "Observation"):
            with suppress(Unanswered):
                query = {**self._queries(type)[0], **_naming(listed), "_count": _PAGE}
                answer = Sorted(type, entries(self._client.get(type, query).content))
                if sum(bool(answer.of(each).records) for each in listed) > 1:
                    self._takes_lists = True
                    return

    def find(
        self, type: str, patients: Sequence[Record], since: datetime | None = None
    ) -> dict[str, Found]:
        """By the patient's "Patient/id". Raises only if nothing more can be read at all."""
        found: dict[str, Found] = {}
        for some in self._groups(type, patients):
            found |= self._find(type, some, since)
        return found

    def total(self, type: str, patients: Sequence[Record]) -> int | None:
        """How many records the server has for these patients, if it will say."""
        total = 0
        for some in self._groups(type, patients):
            for query in self._queries(type):
                try:
                    bundle = self._client.read(
                        type, {**query, **_naming(some), "_summary": "count"}
                    )
                except Unanswered:
                    bundle = {}
                if not isinstance(bundle.get("total"), int):
                    self.uncounted.add(type)
                    return None
                total += bundle["total"]
        return total

    def search(self, type: str, query: Query, since: datetime | None = None) -> Sorted:
        """Every page. What only makes a search quicker is dropped if the server objects to it."""
        if type not in self._plain:
            quicker = {"_count": _PAGE}
            if since:
                quicker["_lastUpdated"] = f"ge{instant(since)}"
            if type in ("MedicationRequest", "MedicationStatement") and self._profile.includes:
                quicker["_include"] = f"{type}:medication"
            try:
                return self._read(type, {**query, **quicker})
            except Declined as error:
                if error.status == 404:
                    raise
        answer = self._read(type, query)
        self._plain.add(type)
        return answer

    def _queries(self, type: str) -> Sequence[Query]:
        return self._demanded.get(type) or self._profile.queries(type)

    def _groups(self, type: str, patients: Sequence[Record]) -> Iterator[Sequence[Record]]:
        listed = self._takes_lists and type not in self._unlisted
        return _lists(patients) if listed else ([each] for each in patients)

    def _find(self, type: str, some: Sequence[Record], since: datetime | None) -> dict[str, Found]:
        if closed := self._closed.get(type):
            return {each.source: Found(shortfall=closed) for each in some}
        answers = self._ask_all(type, some, since)
        if len(some) > 1 and any(answer.shortfall for answer in answers):
            # One by one, so that what is withheld of one patient counts against no other.
            alone = {p.source: self._find(type, [p], since)[p.source] for p in some}
            if not any(each.shortfall for each in alone.values()):
                self._unlisted.add(type)
            return alone
        refusals = [a.shortfall for a in answers if a.shortfall and not a.by_subject]
        is_refused = len(refusals) == len(answers) and refusals[0].gap is not Gap.PARTIAL
        self._refusals[type] = self._refusals[type] + 1 if is_refused else 0
        is_stalled = is_refused and isinstance(answers[0].error, CutOff | Faltering)
        self._stalls[type] = self._stalls[type] + 1 if is_stalled else 0
        if self._stalls[type] >= _STALLS_TO_BELIEVE or self._refusals[type] >= REFUSALS_TO_BELIEVE:
            self._closed[type] = refusals[0]
        found = {each.source: Found(is_all=since is None or type in self._plain) for each in some}
        for answer in answers:
            self.drugs |= answer.drugs
            for each in some:
                found[each.source].add(answer.of(each))
        return found

    def _ask_all(self, type: str, some: Sequence[Record], since: datetime | None) -> list[Sorted]:
        """A server that will not search by patient alone may want what some vendor wants."""
        answers = [self._ask(type, query, some, since) for query in self._queries(type)]
        error, others = answers[0].error, vendors_queries(type)
        is_objection = isinstance(error, Declined) and error.status in (400, 422)
        if is_objection and len(some) == 1 and others and others != self._queries(type):
            again = [self._ask(type, query, some, since) for query in others]
            if not again[0].error:
                self._demanded[type] = others
                return again
        return answers

    def _ask(
        self, type: str, query: Query, some: Sequence[Record], since: datetime | None
    ) -> Sorted:
        try:
            return self.search(type, {**query, **_naming(some)}, since)
        except Unanswered as error:
            failed = Sorted(type)
            failed.error, failed.shortfall = error, shortfall_of(error)
            if isinstance(error, SignInNeeded | CutOff | Faltering):
                # Some servers say 401, time out or hang up over one type. This raises if it is all.
                with suppress(Declined):
                    self._client.read(path_of(some[0].source))
                failed.shortfall = Shortfall(Gap.REFUSED, "The EHR would not answer for this type")
            elif isinstance(error, Unreachable):
                raise
            return failed

    def _read(self, type: str, query: Query) -> Sorted:
        """The pages that came are kept, even if a later one does not."""
        answer, promised, sent = Sorted(type), 0, set[int]()
        has_begun, barren = False, 0
        try:
            for bundle, page in self._client.pages_as_sent(type, query):
                answer.add(resources := entries(page))
                barren = barren + 1 if sent.issuperset(map(hash, resources)) else 0
                sent |= set(map(hash, resources))
                promised = total if isinstance(total := bundle.get("total"), int) else promised
                has_begun = True
                if barren > _MOST_BARREN_PAGES:
                    raise Unanswered("The EHR's pages never end")
        except Unanswered as error:
            if isinstance(error, Unreachable) or not has_begun:
                raise
            answer.shortfall = Shortfall(Gap.PARTIAL, str(error))
        if len(sent) < promised:
            why = f"The EHR counted {promised:,} records but sent {len(sent):,}"
            answer.shortfall = answer.shortfall or Shortfall(Gap.PARTIAL, why)
        return answer


def _naming(patients: Sequence[Record]) -> dict[str, str]:
    return {"patient": ",".join(id_of(each.source) for each in patients)}


def _lists(patients: Sequence[Record]) -> Iterator[Sequence[Record]]:
    size = max(1, _LONGEST_LIST // max((len(each.source) for each in patients), default=1))
    return (patients[start : start + size] for start in range(0, len(patients), size))
