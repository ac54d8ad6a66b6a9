"""Sorts what a server sends by the patient whom each record itself names."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from engine.intake.pulls import Found, Gap, Shortfall
from engine.intake.records import Record
from sync import limits
from sync.errors import Declined, Unanswered
from sync.fhir.bundles import Bundle
from sync.fhir.decoding import Decoder


class Sorted:
    def __init__(self, type: str, resources: Iterable[bytes] = ()) -> None:
        self._type = type
        self.by_subject: dict[str, Found] = defaultdict(Found)
        self.drugs: dict[str, Record] = {}
        # What was lost or withheld with no telling whose.
        self.shortfall: Shortfall | None = None
        # Why nothing at all was sent.
        self.error: Unanswered | None = None
        self.add(resources)

    def add(self, resources: Iterable[bytes]) -> None:
        decoder = Decoder("")
        for resource in resources:
            try:
                decoder.read(resource, 0)
            except msgspec.DecodeError, UnicodeDecodeError:
                self.shortfall = Shortfall(Gap.PARTIAL, "A record was cut short, or is not JSON")
        for record in decoder.parcel.records:
            if record.source.startswith(f"{self._type}/"):
                self.by_subject[record.subject].records.append(record)
            elif record.kind == "Product":
                self.drugs[record.source] = record
        for fault in decoder.parcel.faults:
            lost = Shortfall(Gap.PARTIAL, fault.message)
            if fault.subject:
                self.by_subject[fault.subject].shortfall = lost
            else:
                self.shortfall = lost

    def of(self, patient: Record) -> Found:
        """Never anyone else's, whatever was asked for."""
        found = Found()
        for name in names(patient) & self.by_subject.keys():
            found.add(self.by_subject[name])
        found.shortfall = found.shortfall or self.shortfall
        return found


def names(patient: Record) -> set[str]:
    return {patient.source, *patient.aliases}


def id_of(source: str) -> str:
    return source.partition("/")[2]


def entries(page: bytes) -> list[bytes]:
    """A Bundle's resources, exactly as they were sent."""
    try:
        bundle = msgspec.json.decode(limits.shallow(page), type=Bundle)
    except msgspec.DecodeError:
        raise Unanswered("The EHR's answer is not a valid Bundle") from None
    return [bytes(entry.resource) for entry in bundle.entry or () if entry.resource]


def shortfall_of(error: Unanswered) -> Shortfall:
    if not isinstance(error, Declined):
        return Shortfall(Gap.PARTIAL, str(error))
    # Any other error is a refusal, since DrChrono refuses with 500.
    return Shortfall(Gap.NOT_OFFERED if error.unsupported else Gap.REFUSED, str(error))
