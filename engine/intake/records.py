"""Source records on their way into the workspace, and which of two versions is the newer."""

from collections.abc import Callable

from msgspec import Struct, json, msgpack

from engine.facts import AnyFact

# The last stage of any record.
VOIDED = 6
# Begins the source of a record that only says that the whole of some list came.
ROLL = "Roll:"


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    """Clues to a version's age. Zero means that there is none."""

    updated: float = 0
    revision: int = 0
    exported: float = 0
    # How far along a one-way life the record is: preliminary, final, corrected, voided.
    stage: int = 0
    issued: float = 0
    # The day on which an order, diagnosis or note was written, as an ordinal. It comes before the
    # stage, because an order that was stopped can be written again under the same id.
    written: int = 0
    # Who reported it, for a file that has no time of export to be told from others by.
    witness: str = ""

    @property
    def is_versioned(self) -> bool:
        return bool(self.updated or self.revision)

    def compare(self, other: Stamp) -> int:
        """Positive if this is the newer, negative if the older, zero if nothing can tell."""
        if self == other:
            return 0
        return self.compare_by_source(other) or _first_difference(
            (self.exported, other.exported),
            (0, 0) if VOIDED in (self.stage, other.stage) else (self.written, other.written),
            (self.stage, other.stage),
            (self.issued, other.issued),
        )

    def compare_by_source(self, other: Stamp) -> int:
        """Using only what the source system itself says of the record's version."""
        return _first_difference((self.updated, other.updated), (self.revision, other.revision))


def _first_difference(*pairs: tuple[float, float]) -> int:
    return next((1 if a > b else -1 for a, b in pairs if a and b and a != b), 0)


class Record(Struct, frozen=True, gc=False):
    """One record as received, with the facts read from it.

    `subject` is the patient as the record names them ("Patient/7", or "Patient?system|value"),
    or the record itself when it belongs to no one. `aliases` are a patient's other such names.
    """

    subject: str
    source: str
    kind: str
    content: bytes
    stamp: Stamp
    facts: tuple[AnyFact, ...]
    aliases: tuple[str, ...] = ()


class Original(Struct, frozen=True, tag="original", tag_field="kept"):
    """The content of a record that did not come as FHIR."""

    format: str
    text: str
    fields: list[tuple[str, str]]
    prose: str = ""
    # Each as its media type and its bytes in Base64.
    attachments: list[tuple[str, str]] = []

    @classmethod
    def of(cls, content: bytes) -> Original | None:
        return json.decode(content, type=cls) if content.startswith(b'{"kept":') else None


class Removal(Struct, frozen=True):
    """A record that its source had deleted by the instant `at`. Its subject may be unknown."""

    source: str
    at: float
    subject: str = ""


class Fault(Struct, frozen=True):
    """Something that could not be read. `kinds` are the facts that may have been lost with it.

    `subject` and `source` name its patient and its record, where that much could be made out.
    """

    file: str
    line: int | None
    message: str
    subject: str = ""
    kinds: tuple[str, ...] = ()
    source: str = ""

    def __str__(self) -> str:
        return f"{self.file}{f', line {self.line}' if self.line else ''}: {self.message}"


class Parcel(Struct):
    """What a reader got from one stretch of a file."""

    records: list[Record] = []
    faults: list[Fault] = []
    # The patients for whom these records are everything there is.
    whole: set[str] = set()
    # Valid records of types that Praxis has no use for.
    ignored: int = 0
    # For a source that says so itself: the kinds of fact of which it gives all that a patient
    # ("Patient/7") has, which may be none, and the kinds that it no longer vouches for.
    covers: dict[str, set[str]] = {}
    withholds: dict[str, set[str]] = {}
    removals: list[Removal] = []
    # The ids of patients whom the EHR has merged away, each with the id that replaced it.
    merges: dict[str, str] = {}
    # What a person should know, though nothing was lost.
    notes: list[str] = []

    def add(self, other: Parcel) -> None:
        self.records += other.records
        self.faults += other.faults
        self.whole |= other.whole
        self.ignored += other.ignored
        for ours, theirs in (self.covers, other.covers), (self.withholds, other.withholds):
            ours |= {subject: ours.get(subject, set()) | kinds for subject, kinds in theirs.items()}
        self.removals += other.removals
        self.merges |= other.merges
        self.notes += other.notes

    def __reduce__(self) -> tuple[Callable[[bytes], Parcel], tuple[bytes]]:
        """For the way back from another process: pickle takes longer than the reading did."""
        return _parcel_of, (msgpack.encode(self),)


def _parcel_of(packed: bytes) -> Parcel:
    return msgpack.decode(packed, type=Parcel)
