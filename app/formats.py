"""Which reader takes a file. A new format is one more case here."""

from collections.abc import Iterator

from app.workspace import Workspace
from engine.records import Parcel
from sync.fhir import reader as fhir
from sync.files import InputFile


def read(workspace: Workspace, file: InputFile) -> Iterator[tuple[Parcel, int]]:
    """The file's parcels, each with the bytes read so far. Raises `NotOurFormat` if none takes it.

    Readers are imported when needed, because their libraries would slow every command's start.
    """
    return fhir.read(file)
