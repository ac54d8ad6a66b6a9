"""What a chart says, in a form that owes nothing to the format it arrived in.

Facts keep the source's own codes, names and units. The terminology interprets them at review,
so a better code list needs no new import.

Facts are stored by position: add new fields at the end, with a default.
"""

from datetime import date, datetime, timedelta, timezone, tzinfo
from enum import StrEnum

from msgspec import Struct, structs

from engine.dates import UNDATED, Moment, Precision


class Concept(Struct, frozen=True, array_like=True, gc=False):
    """Something named by codes ("loinc:2823-3") and by words, the best name first."""

    codes: tuple[str, ...] = ()
    names: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.codes or self.names)

    @property
    def name(self) -> str:
        return self.names[0] if self.names else ""

    def merged(self, *others: Concept) -> Concept:
        """One concept with all the codes and names of these, this one's first."""
        if not others:
            return self
        codes = dict.fromkeys(code for each in (self, *others) for code in each.codes)
        names = dict.fromkeys(name for each in (self, *others) for name in each.names)
        return Concept(tuple(codes), tuple(names))

    def __str__(self) -> str:
        if self.names:
            return self.names[0]
        return f"code {self.codes[0].rpartition(':')[2]}" if self.codes else "unnamed"


NOTHING = Concept()


class Fact(Struct, frozen=True, array_like=True, tag=True, gc=False):
    """One statement about a patient. `source` names its record, as "Observation/17"."""

    source: str
    when: Moment
    what: Concept


class Sex(StrEnum):
    FEMALE = "female"
    MALE = "male"
    UNKNOWN = "unknown"


class Proxy(Struct, frozen=True, array_like=True, gc=False):
    """Someone close to a patient. One who `acts_for` them is a guardian or health care agent."""

    name: str
    relationship: str = ""
    phone: str = ""
    acts_for: bool = False
    consented: bool = False
    consent_ends: Moment = UNDATED

    def may_be_told(self, today: date) -> bool:
        return self.consented and self.consent_ends.last_day >= today

    def __str__(self) -> str:
        return f"{self.name} ({self.relationship})" if self.relationship else self.name


class Patient(Fact, frozen=True):
    """`when` is the birth date."""

    id: str
    name: str
    sex: Sex = Sex.UNKNOWN
    died: Moment | None = None
    active: bool = True
    mrn: str = ""
    phone: str = ""
    race: Concept = NOTHING
    clinician: str = ""
    synthetic: bool = False
    identifiers: tuple[str, ...] = ()
    # The lines of an envelope.
    address: tuple[str, ...] = ()
    email: str = ""
    language: str = ""
    # Of reminders and outreach.
    opted_out: bool = False
    proxy: Proxy | None = None
    # The record that this one was merged into, as "Patient/7".
    replaced_by: str = ""
    # A record that could not be read may be an opt-out, or may withdraw a caregiver's consent.
    wishes_unread: bool = False

    @property
    def may_be_reminded(self) -> bool:
        return not (self.opted_out or self.wishes_unread)

    def is_same_person(self, other: Patient) -> bool:
        """The same birth date and name; or, after a marriage, the same first name and identifier.

        An identifier alone is not enough, because twins share an insurance number.
        """
        ours, theirs = self.name.casefold().split(), other.name.casefold().split()
        shared = not set(self.identifiers).isdisjoint(other.identifiers)
        same_name = ours == theirs or (shared and ours[:1] == theirs[:1])
        return self.when.day == other.when.day and same_name

    def is_surely_not(self, other: Patient) -> bool:
        """A correction changes a name or a birth date; a change of both is somebody else."""
        born_apart = bool(self.when and other.when) and self.when.day != other.when.day
        return born_apart and self.name.casefold() != other.name.casefold()


class Setting(StrEnum):
    OFFICE = "office"
    REMOTE = "remote"
    HOME = "home"
    EMERGENCY = "emergency"
    INPATIENT = "inpatient"


class Visit(Fact, frozen=True):
    """An encounter that took place. `ended` is undated when the record gives no end."""

    setting: Setting = Setting.OFFICE
    ended: Moment = UNDATED
    ongoing: bool = False
    reasons: tuple[Concept, ...] = ()
    disposition: Concept = NOTHING


class Problem(Fact, frozen=True):
    """A diagnosis. `when` is its onset, or else the day it was recorded."""

    active: bool = True
    ended: Moment = UNDATED
    confirmed: bool = True
    visit: str = ""


class Result(Fact, frozen=True):
    """A measurement or an answer, as reported. `flags` are HL7 interpretation codes."""

    value: float | None = None
    unit: str = ""
    comparator: str = ""
    answer: Concept = NOTHING
    visit: str = ""
    flags: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    note: str = ""
    preliminary: bool = False
    corrected: bool = False
    # What it was measured on, such as one scale among several.
    device: str = ""


class Report(Fact, frozen=True):
    conclusion: Concept = NOTHING


class Prescription(Fact, frozen=True):
    """An order for a drug, or a statement that the patient takes it. `when` is its start.

    `dose` is one dose in `dose_unit` (a mass, or a count such as tablets); with a range, the most.
    `supply_days` and `quantity` describe one fill. `product` names a separate drug record.
    """

    active: bool = True
    ends: Moment = UNDATED
    sig: str = ""
    route: Concept = NOTHING
    dose: float | None = None
    dose_unit: str = ""
    doses_per_day: float | None = None
    as_needed: bool = False
    course_days: float | None = None
    supply_days: float | None = None
    quantity: float | None = None
    refills: int | None = None
    reasons: tuple[Concept, ...] = ()
    product: str = ""
    # When someone last confirmed that it is taken, if later than its start.
    affirmed: Moment = UNDATED
    # Not active, but meant to be taken again.
    on_hold: bool = False

    def of_product(self, product: Product) -> Prescription:
        what = product.what.merged(self.what)
        return structs.replace(self, what=what, route=self.route or product.form)


class Product(Fact, frozen=True):
    """A drug record that prescriptions refer to. It belongs to no patient."""

    form: Concept = NOTHING


class Allergy(Fact, frozen=True):
    """An allergy or intolerance that has not been refuted or resolved."""

    reactions: tuple[Concept, ...] = ()
    severe: bool = False


class Vaccination(Fact, frozen=True):
    """A dose that was given."""


class Procedure(Fact, frozen=True):
    """A procedure that was done, or is under way."""

    ended: Moment = UNDATED
    outcome: Concept = NOTHING


class Order(Fact, frozen=True):
    """A request for a test or referral. `approved_here` marks one that Praxis wrote."""

    open: bool = True
    due: Moment = UNDATED
    priority: str = "routine"
    approved_here: bool = False
    # Praxis's own identifier for it, which the EHR's copy carries too.
    action: str = ""
    # How its loop has it in hand, if it does.
    followed: str = ""


class Message(Fact, frozen=True):
    text: str = ""
    from_patient: bool = False
    replies_to: tuple[str, ...] = ()


def _wall_time(moment: Moment, utc_offset: int, here: tzinfo | None) -> datetime | None:
    """Many servers write every time in UTC, which then says nothing of the clock on the wall."""
    if moment.precision is not Precision.TIME:
        return None
    zone = timezone(timedelta(minutes=utc_offset)) if utc_offset else here
    return moment.on_the_wall(zone)


class Appointment(Fact, frozen=True):
    """A booked visit. `when` is its start, which is usually still to come."""

    booked: Moment = UNDATED
    clinician: str = ""
    minutes: int = 0
    # In minutes, as the record wrote its start.
    utc_offset: int = 0
    reasons: tuple[Concept, ...] = ()
    attended: bool = False
    # Praxis's own identifier, if it asked for the booking.
    action: str = ""

    def starts(self, here: tzinfo | None) -> datetime | None:
        """By the clock on the wall, if the record gives a time of day."""
        return _wall_time(self.when, self.utc_offset, here)


# The subject under which slots are kept, since they belong to no patient.
DIARY = "Diary"


class Slot(Fact, frozen=True):
    """A time that was free when it was read."""

    clinician: str = ""
    minutes: int = 0
    utc_offset: int = 0
    schedule: str = ""

    def starts(self, here: tzinfo | None) -> datetime | None:
        return _wall_time(self.when, self.utc_offset, here)


class Task(Fact, frozen=True):
    """The EHR's copy of a task that Praxis wrote. `when` is its last change."""

    status: str = ""
    action: str = ""


class Decided(Fact, frozen=True):
    """What a workstation says that it decided, still encoded. `void` if entered in error."""

    told: str = ""
    void: bool = False


class Dispense(Fact, frozen=True):
    """A pharmacy's record of a fill. `orders` name the prescriptions that it is for."""

    handed_over: bool = True
    orders: tuple[str, ...] = ()
    pharmacy: str = ""


class Claim(Fact, frozen=True):
    """One service that was billed. It is never part of a chart."""


class Relative(Fact, frozen=True):
    person: Proxy


class Consent(Fact, frozen=True):
    """A wish about `people`, by record or folded name; with none, about contacting the patient."""

    permits: bool = True
    people: tuple[str, ...] = ()
    ends: Moment = UNDATED


class Document(Fact, frozen=True):
    """A note or outside report. Its text stays in the source record."""

    # It changes with the text, so that nothing quoted from an earlier version passes as fresh.
    digest: str = ""


class Goal(Fact, frozen=True):
    """A personal target or limit for one measurement, in the analyte's own unit."""

    analyte: str = ""
    low: float | None = None
    high: float | None = None


AnyFact = (
    Patient
    | Visit
    | Problem
    | Result
    | Report
    | Prescription
    | Product
    | Allergy
    | Vaccination
    | Procedure
    | Order
    | Message
    | Appointment
    | Document
    | Goal
    | Slot
    | Task
    | Decided
    | Dispense
    | Claim
    | Relative
    | Consent
)
# No rule reads these, so a chart without them is still whole.
CLERICAL = (Slot, Task, Decided, Dispense, Claim, Relative, Consent)
