"""Files that were read before without a problem, and need not be read again."""

from hashlib import file_digest
from io import BufferedReader
from typing import cast

from msgspec import Struct
from sqlite_utils import Database

from engine.intake.records import Parcel
from store.intake import imports
from sync import limits
from sync.files import READ_ERRORS, InputFile


class Gave(Struct):
    """`terms` are whatever besides its contents decides how a file is read."""

    terms: str
    patients: set[str] = set()
    records: int = 0
    ignored: int = 0

    def add(self, parcel: Parcel) -> None:
        counted = [each for each in parcel.records if each.kind]
        self.patients.update(each.subject.removeprefix("Patient/") for each in counted)
        self.records += len(counted)
        self.ignored += parcel.ignored


def digest_of(file: InputFile) -> bytes:
    """Empty if it cannot be read, which its reader will report."""
    if file.size > limits.FHIR_DOCUMENT and file.suffix not in (".ndjson", ".jsonl"):
        return b""  # It is likely to be refused, and that should be quick.
    try:
        with file.opener() as stream:
            return file_digest(cast(BufferedReader, stream), "sha256").digest()
    except READ_ERRORS:
        return b""


def recall(db: Database, digest: bytes, terms: str) -> Gave | None:
    gave = imports.known_file(db, digest, Gave)
    return gave if gave and gave.terms == terms else None
