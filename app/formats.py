"""Which reader takes a file. A new format is one more case here."""

import re
from collections.abc import Iterator

from app.tables import reading as lists
from app.workspace import Workspace
from engine.records import Parcel
from sync.fhir import reader as fhir
from sync.files import InputFile

_JSON = (".json", ".ndjson", ".jsonl")
_XML = re.compile(rb"[\xef\xbb\xbf\xfe\xff\s]*<")
_HL7 = re.compile(
    rb"(?:\A|[\r\n])[\xef\xbb\xbf\xfe\xff\s]*(?:MSH|FHS|BHS)(?P<bar>[^\w\s])[^\w\s]{2,5}(?P=bar)"
)


def read(workspace: Workspace, file: InputFile) -> Iterator[tuple[Parcel, int]]:
    """The file's parcels, each with the bytes read so far. Raises `NotOurFormat` if none takes it.

    Readers are imported when needed, because their libraries would slow every command's start.
    """
    if file.suffix in _JSON:
        return fhir.read(file)
    # Without its NULs, UTF-16 is recognized too.
    head = file.head().replace(b"\0", b"")
    # Some systems save a web page as .xls, and a person should be told so.
    is_list = lists.is_spreadsheet(file)
    is_xml = _XML.match(head) if head else file.suffix == ".xml"
    if is_xml and (file.suffix == ".txt" or not is_list):
        from sync.ccda import reader as ccda

        return ccda.read(file)
    if _HL7.search(head) or file.suffix == ".hl7":
        from sync.hl7 import reader as hl7

        return hl7.read(file)
    if is_list:
        return lists.read(workspace.db, file, workspace.now().date())
    return fhir.read(file)
