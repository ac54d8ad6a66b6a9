"""What a list is of, what each column holds, and a person's answers about how it is written."""

from enum import StrEnum, auto
from typing import Literal

from msgspec import Struct


class ListOf(StrEnum):
    PATIENTS = auto()
    RESULTS = auto()
    DRUGS = auto()
    PROBLEMS = auto()
    ALLERGIES = auto()
    VACCINES = auto()
    PROCEDURES = auto()
    APPOINTMENTS = auto()
    VISITS = auto()
    # A person's word that it is not to be imported.
    NOTHING = auto()

    @property
    def fact(self) -> str:
        return _FACTS[self]

    @property
    def tells_what_is_current(self) -> bool:
        """Its rows are states that can end, where those of other lists are events."""
        return self in (ListOf.DRUGS, ListOf.PROBLEMS, ListOf.ALLERGIES, ListOf.APPOINTMENTS)

    @property
    def may_be_filtered(self) -> bool:
        """Such lists are often of one test, or of one year."""
        return self in (ListOf.RESULTS, ListOf.VACCINES, ListOf.PROCEDURES)


_FACTS = {
    ListOf.PATIENTS: "Patient",
    ListOf.RESULTS: "Result",
    ListOf.DRUGS: "Prescription",
    ListOf.PROBLEMS: "Problem",
    ListOf.ALLERGIES: "Allergy",
    ListOf.VACCINES: "Vaccination",
    ListOf.PROCEDURES: "Procedure",
    ListOf.APPOINTMENTS: "Appointment",
    ListOf.VISITS: "Visit",
}


class Field(StrEnum):
    """What a column can hold. `vocabulary.toml` says which lists have it, and by what headers."""

    IGNORE = auto()

    MRN = auto()
    PATIENT_ID = auto()
    PATIENT_NAME = auto()
    FIRST_NAME = auto()
    MIDDLE_NAME = auto()
    LAST_NAME = auto()
    BORN = auto()
    AGE = auto()
    SEX = auto()
    DIED = auto()
    PHONE = auto()
    EMAIL = auto()
    ADDRESS = auto()
    CITY = auto()
    STATE = auto()
    ZIP = auto()
    LANGUAGE = auto()
    RACE = auto()
    CLINICIAN = auto()

    NAME = auto()
    # "Medication 2" or "Dx3", beside the first.
    ANOTHER = auto()
    CODE = auto()
    SYSTEM = auto()
    LOINC = auto()
    ICD10 = auto()
    ICD9 = auto()
    SNOMED = auto()
    RXNORM = auto()
    NDC = auto()
    CVX = auto()
    CPT = auto()

    DATE = auto()
    TIME = auto()
    END = auto()
    STATUS = auto()
    ACTIVE = auto()
    STOPPED = auto()
    VISIT = auto()
    NOTE = auto()
    REASON = auto()

    VALUE = auto()
    COMPARATOR = auto()
    UNIT = auto()
    FLAG = auto()
    CRITICAL = auto()
    RANGE = auto()
    LOW = auto()
    HIGH = auto()
    SPECIMEN = auto()
    PANEL = auto()
    ACCESSION = auto()
    # With a column for each test: its values, and the "A1c date" or "A1c unit" beside it.
    MEASUREMENT = auto()
    ITS_DATE = auto()
    ITS_UNIT = auto()
    ITS_FLAG = auto()

    GENERIC = auto()
    STRENGTH = auto()
    DOSE = auto()
    SIG = auto()
    FREQUENCY = auto()
    ROUTE = auto()
    QUANTITY = auto()
    REFILLS = auto()
    SUPPLY = auto()
    RENEWED = auto()

    REACTION = auto()
    SEVERITY = auto()
    SETTING = auto()
    MINUTES = auto()


CODE_SYSTEMS = (
    *(Field.LOINC, Field.ICD10, Field.ICD9, Field.SNOMED),
    *(Field.RXNORM, Field.NDC, Field.CVX, Field.CPT),
)
# What an ANOTHER column may be another of, the likeliest first.
NAMING = (Field.NAME, Field.CODE, Field.ICD10, Field.ICD9)
DATES = {
    Field.DATE,
    Field.END,
    Field.STOPPED,
    Field.RENEWED,
    Field.ITS_DATE,
    Field.BORN,
    Field.DIED,
}
# Several columns may hold each of these.
REPEATABLE = (
    *(Field.IGNORE, Field.ANOTHER),
    *(Field.MEASUREMENT, Field.ITS_DATE, Field.ITS_UNIT, Field.ITS_FLAG),
)

type DateOrder = Literal["", "month-first", "day-first"]
type DecimalMark = Literal["", "point", "comma"]


class Layout(Struct, frozen=True):
    """`columns` go by plain header, so their order and case do not matter. "" is no answer."""

    kind: ListOf | None = None
    columns: dict[str, Field] = {}
    dates: DateOrder = ""
    decimal: DecimalMark = ""
    # For a two-digit birth year that fits both a child and a centenarian.
    century: Literal["", "1900s", "2000s"] = ""
    # What becomes of a row that an earlier list had and a newer one lacks.
    missing: Literal["", "ended", "kept"] = ""
    # For whom it is complete: all on the patient lists, or just those it names.
    covers: Literal["", "everyone", "named", "nobody"] = ""
    # Whether it is of every test, vaccine or procedure ever, or only of those and the months in it.
    history: Literal["", "whole", "partial"] = ""
    # Rises when a person changes it, so that rows are read afresh even if they are the same.
    revision: int = 0


_HOW = "In the window, drop the file on Praxis; or run: praxis lists map FILE"
# How to answer each question.
ADVICE = {
    "kind": f"Say what it is. {_HOW} --kind results (or patients, drugs, nothing…)",
    "columns": f'Say what the columns are. {_HOW} --column "HEADER=FIELD"',
    "dates": f"Say which comes first. {_HOW} --dates month-first (or day-first)",
    "decimal": f"Say which is the decimal mark. {_HOW} --decimal point (or comma)",
    "century": f"Write the year in full, or say which. {_HOW} --century 1900s (or 2000s)",
    "missing": f"Say whether such rows have ended. {_HOW} --missing ended (or kept)",
}


class Unclear(Exception):
    """A question for a person. `setting` names the part of the layout that answers it."""

    def __init__(self, why: str, setting: str, line: int | None = None) -> None:
        super().__init__(why)
        self.setting, self.line = setting, line


class BadCell(Exception):
    """Costs one row."""
