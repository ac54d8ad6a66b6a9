"""What pulls have brought of each type of record, and what they have left out."""

from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple

from msgspec import Struct

from engine.chart import CONSENT, KINDS
from engine.intake.records import Record


class Category(NamedTuple):
    name: str
    # The kind of fact that rules miss without it, if any.
    kind: str = ""


# What is read for each patient.
TYPES = {
    "Observation": Category("Results and vital signs", "Result"),
    "Condition": Category("Diagnoses", "Problem"),
    "MedicationRequest": Category("Prescriptions", "Prescription"),
    "MedicationStatement": Category("Reported medications", "Prescription"),
    "AllergyIntolerance": Category("Allergies", "Allergy"),
    "Immunization": Category("Vaccinations", "Vaccination"),
    "Encounter": Category("Visits", "Visit"),
    "Procedure": Category("Procedures", "Procedure"),
    "DiagnosticReport": Category("Reports", "Report"),
    "ServiceRequest": Category("Orders", "Order"),
    "Appointment": Category("Appointments", "Appointment"),
    "Communication": Category("Messages", "Message"),
    "DocumentReference": Category("Documents", "Document"),
    "Goal": Category("Goals"),
    "Task": Category("Tasks"),
    "MedicationDispense": Category("Pharmacy fills"),
    "RelatedPerson": Category("Relatives"),
    "Consent": Category("Consents"),
}
CATEGORIES = {
    "Patient": Category("Patient details", "Patient"),
    **TYPES,
    "Binary": Category("Attached files"),
}


class Gap(StrEnum):
    REFUSED = "refused"
    NOT_OFFERED = "not offered"
    # Withheld, cut short or unreadable.
    PARTIAL = "partly read"

    def costs(self, type: str) -> bool:
        """Whether a rule might have needed what is missing."""
        # Many EHRs keep every medication as a request, and do not have this type at all.
        is_spare = type == "MedicationStatement" and self is Gap.NOT_OFFERED
        return bool(CATEGORIES[type].kind) and not is_spare


class Shortfall(Struct, frozen=True, array_like=True):
    gap: Gap
    why: str


class Found(Struct):
    """What one look at the EHR gave, of one type of record for one patient."""

    records: list[Record] = []
    # Everything was asked for, rather than what had changed.
    is_all: bool = True
    shortfall: Shortfall | None = None

    def add(self, other: Found) -> None:
        self.records += other.records
        self.shortfall = self.shortfall or other.shortfall


class Holding(Struct, array_like=True):
    """One type of record for one patient, as of the last look."""

    # A digest of each record as it was sent. It is empty while its drug or file is still to come.
    digests: dict[str, bytes] = {}
    shortfall: Shortfall | None = None

    @property
    def is_whole(self) -> bool:
        return not self.shortfall and all(self.digests.values())


class Pulled(Struct):
    """What has been pulled for one patient."""

    id: str
    holdings: dict[str, Holding] = {}
    # By the server's clock, the time from which changes are still to be read.
    since: datetime | None = None
    read_at: datetime | None = None
    read_whole_at: datetime | None = None
    # They are no longer among the patients who are pulled.
    has_left: bool = False
    # Their own record could not be read last time, so nothing else was asked for.
    is_unread: bool = False

    @property
    def source(self) -> str:
        return f"Patient/{self.id}"

    def holding(self, type: str) -> Holding:
        return self.holdings.get(type) or Holding()

    @property
    def shortfalls(self) -> dict[str, Shortfall]:
        found = {type: held.shortfall for type, held in self.holdings.items() if held.shortfall}
        if any(not (held.shortfall or held.is_whole) for held in self.holdings.values()):
            found["Binary"] = Shortfall(Gap.PARTIAL, "The EHR did not give every attached file")
        return found

    @property
    def kinds_barred(self) -> set[str]:
        """Those kinds short that the EHR gives none of, for which a file may stand in."""
        if self.has_left or self.is_unread:
            return set()
        in_part = (
            CATEGORIES[type].kind
            for type, lost in self.shortfalls.items()
            if lost.gap is Gap.PARTIAL or self.holding(type).digests
        )
        return self.kinds_short.difference(in_part, [CONSENT])

    @property
    def kinds_short(self) -> set[str]:
        """The kinds of fact of which the EHR may have more."""
        if self.has_left or self.is_unread:
            return set(KINDS)
        short = {CATEGORIES[type].kind for type, s in self.shortfalls.items() if s.gap.costs(type)}
        # Many EHRs give nobody's consents. That is not the same as giving some and losing one.
        lost = self.shortfalls.get(CONSENT)
        is_lost = lost and (lost.gap is Gap.PARTIAL or self.holding(CONSENT).digests)
        return short | {CONSENT} if is_lost else short


class Update(Struct):
    """A patient as now pulled, and what that changes."""

    pulled: Pulled
    records: list[Record] = []
    gone: list[str] = []
    # The id of the patient who replaced this one.
    merged_into: str = ""
    # The ids of those who were merged into this one.
    replaces: list[str] = []


class Plan(Struct, frozen=True):
    """Whom to pull, how, and how often. With neither a group nor a practitioner, everyone."""

    method: Literal["search", "export"] = "search"
    group: str = ""
    practitioner: str = ""
    # While the window is open. Zero means only when asked.
    every_minutes: int = 60

    @property
    def whom(self) -> tuple[str, str]:
        return self.group, self.practitioner


class Check(Struct, frozen=True):
    """One finding of a test of the connection. `ok` is None for what is only worth knowing."""

    name: str
    ok: bool | None
    detail: str
    # The type of record that was tried, if any.
    type: str = ""


class Attempt(Struct, frozen=True):
    """The latest pull. One that has not ended is under way, or was interrupted."""

    began: datetime
    plan: Plan
    ended: datetime | None = None
    failure: str = ""
    needs_sign_in: bool = False

    @property
    def is_done(self) -> bool:
        return bool(self.ended) and not self.failure
