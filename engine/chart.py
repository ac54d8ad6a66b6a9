"""Everything known about one patient, and what is known to be missing."""

from collections.abc import Iterable

from msgspec import Struct

from engine.facts import AnyFact, Fact, Patient
from engine.intake.extents import Extent
from engine.reach import with_wishes

# Each kind of fact, as a clinician would name it.
KINDS = {
    "Patient": "patient details",
    "Visit": "visits",
    "Problem": "diagnoses",
    "Result": "results",
    "Report": "reports",
    "Prescription": "medications",
    "Allergy": "allergies",
    "Vaccination": "vaccinations",
    "Procedure": "procedures",
    "Order": "orders",
    "Message": "messages",
    "Appointment": "appointments",
    "Document": "documents",
}

# No rule reads a consent, but one that was lost may have said "do not contact me".
CONSENT = "Consent"
LOSABLE = frozenset({*KINDS, CONSENT})

# Some sources give results in parts. One that covers the laboratory's may lack the others. Nor
# can a laboratory's results stand in for procedures, as an EHR's observations may.
VITAL_SIGNS, SOCIAL_HISTORY = "VitalSigns", "SocialHistory"
RESULT_PARTS = {
    VITAL_SIGNS: "vital signs",
    SOCIAL_HISTORY: "social history",
    "Procedure": "procedures",
}


def why_lacking(kind: str) -> str:
    return f"The export held no {KINDS.get(kind) or RESULT_PARTS[kind]}"


class Chart(Struct, frozen=True, array_like=True):
    """`facts` run from oldest to newest.

    `lacks` names the kinds of fact that the patient's export held for nobody, and `damaged` the
    kinds of which some record could not be read. `extents` are for kinds that came only in lists.
    """

    patient: Patient
    facts: tuple[AnyFact, ...]
    lacks: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()
    lacks_parts: tuple[str, ...] = ()
    extents: tuple[Extent, ...] = ()

    def is_missing_some(self, kind: type[Fact]) -> bool:
        """Whether facts of this kind were not exported, or could not all be read."""
        return kind.__name__ in (*self.lacks, *self.damaged)

    @classmethod
    def of(
        cls,
        patient: Patient,
        facts: Iterable[AnyFact],
        lacks: Iterable[str] = (),
        damaged: Iterable[str] = (),
        lacks_parts: Iterable[str] = (),
        extents: Iterable[Extent] = (),
    ) -> Chart:
        """The same chart whatever order its facts arrived in."""
        ordered = sorted(facts, key=lambda fact: (fact.when.instant, fact.source))
        lost = set(damaged)
        # Some EHRs keep the opt-out among the patient's own details.
        patient = with_wishes(patient, ordered, unread=bool(lost & {CONSENT, "Patient"}))
        return cls(
            patient,
            tuple(ordered),
            tuple(sorted(lacks)),
            tuple(sorted(lost - {CONSENT})),
            tuple(sorted(lacks_parts)),
            tuple(sorted(extents)),
        )
