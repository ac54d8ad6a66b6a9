"""Compares what the EHR now gives with what is held, and works out what changes."""

from collections.abc import Collection, Mapping
from hashlib import sha256

from msgspec.structs import replace

from engine.intake.pulls import Found, Gap, Holding, Shortfall, Update
from engine.intake.records import Record
from sync.errors import Declined, Unanswered, Unreachable
from sync.fhir import resolving
from sync.fhir.client import Client
from sync.fhir.resolving import Resolver
from sync.fhir.sorting import id_of, shortfall_of

_GONE = (404, 410)
_NARROWED = Shortfall(Gap.PARTIAL, "The sign-in may read only some kinds of these")
_LEFT_OUT = Shortfall(Gap.NOT_OFFERED, "The sign-in was not granted these")


class Updater:
    """Lasts one pull. Each type may be taken on a thread of its own."""

    def __init__(self, client: Client, drugs: dict[str, Record], afresh: bool = False) -> None:
        """With `afresh`, drugs and files are fetched even for records that have not changed."""
        self._client, self._resolver, self._afresh = client, Resolver(client, drugs), afresh
        # What the server has said is deleted.
        self.deleted: Collection[str] = ()
        # The types that the sign-in may read only some of, and none of.
        self.narrowed: Collection[str] = ()
        self.left_out: Collection[str] = ()

    def identify(self, update: Update, found: Found) -> Record | None:
        """The patient's own record, read now unless it was found. None if there is no chart."""
        source = update.pulled.source
        if not (found.records or found.shortfall):
            found = self._read_patient(update, source)
        update.pulled.has_left, update.pulled.is_unread = False, not found.records
        if found.records:
            self.take(update, "Patient", patient := found.records[-1], found)
            update.merged_into = id_of(resolving.replaced_by(patient))
            update.replaces = sorted(map(id_of, resolving.replaces(patient)))
            return patient
        held = update.pulled.holding("Patient")
        update.pulled.holdings["Patient"] = Holding(held.digests, found.shortfall)
        return None

    def _read_patient(self, update: Update, source: str) -> Found:
        try:
            answer = resolving.read(self._client, source)
        except Unreachable:
            raise
        except Unanswered as error:
            if source in self.deleted or (isinstance(error, Declined) and error.status in _GONE):
                update.gone.append(source)
            return Found(shortfall=shortfall_of(error))
        if source in answer.by_subject:
            return answer.by_subject[source]
        # Asked for a chart that was merged away, some EHRs answer with the one that replaced it.
        for found in answer.by_subject.values():
            if found.records and source in resolving.replaces(found.records[0]):
                update.merged_into = id_of(found.records[0].source)
        return Found(shortfall=Shortfall(Gap.PARTIAL, "The EHR answered with another patient"))

    def take(self, update: Update, type: str, patient: Record, found: Found) -> None:
        if type in self.narrowed:
            found = replace(found, shortfall=found.shortfall or _NARROWED)
        elif type in self.left_out and not found.records:
            # Some servers answer such a search with nothing, as if all were well.
            found = replace(found, shortfall=found.shortfall or _LEFT_OUT)
        held = update.pulled.holding(type)
        now = Holding(dict(held.digests), found.shortfall)
        if not found.is_all:
            now.shortfall = now.shortfall or held.shortfall
        current = {record.source: record for record in found.records}
        is_answered = not found.shortfall or found.shortfall.gap is Gap.PARTIAL
        for source in sorted(held.digests.keys() - current.keys()):
            if source in self.deleted:
                self._drop(update, now, source)
            elif found.is_all and is_answered:
                current |= self._look_for(update, now, source, patient, found)
        for source, record in current.items():
            digest = sha256(record.content).digest()[:8]
            if self._afresh or digest != held.digests.get(source):
                is_whole = self._bring(update, now, record)
                now.digests[source] = digest if is_whole else b""
        update.pulled.holdings[type] = now

    def _look_for(
        self, update: Update, now: Holding, source: str, patient: Record, found: Found
    ) -> Mapping[str, Record]:
        """A record can slip between the pages of a search, so it is asked for by name."""
        try:
            answer = resolving.read(self._client, source)
        except Unreachable:
            raise
        except Unanswered as error:
            is_gone = isinstance(error, Declined) and error.status in _GONE
            # Where nothing can be read by name, a sound answer that lacks it must do.
            if is_gone or (isinstance(error, Declined) and found.records and not found.shortfall):
                self._drop(update, now, source)
            else:
                why = "The EHR has stopped listing records that it listed before"
                now.shortfall = now.shortfall or Shortfall(Gap.PARTIAL, why)
            return {}
        theirs = answer.of(patient)
        now.shortfall = now.shortfall or theirs.shortfall
        if not (theirs.records or theirs.shortfall):
            if resolving.replaced_by(patient):
                del now.digests[source]  # It has gone to the other half of the same chart.
            else:
                self._drop(update, now, source)
        return {record.source: record for record in theirs.records}

    @staticmethod
    def _drop(update: Update, now: Holding, source: str) -> None:
        update.gone.append(source)
        del now.digests[source]

    def _bring(self, update: Update, now: Holding, record: Record) -> bool:
        """Adds the record to the update, and says whether all that it points to came too."""
        drug, subject = resolving.drug_named_by(record), update.pulled.source
        is_whole = True
        try:
            record = self._resolver.with_files(record)
            if drug:
                update.records.append(replace(self._resolver.drug(drug), subject=subject))
        except Unreachable:
            raise
        except Unanswered as error:
            is_whole = False
            if drug and not record.facts[0].what:
                why = f"A prescription's drug could not be read. {error}"
                now.shortfall = Shortfall(Gap.PARTIAL, why)
        update.records.append(replace(record, subject=subject))
        return is_whole
