"""Which reader takes a file. A new format is one more case here."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from app import workers
from app.workspace import Workspace
from engine.intake.records import Parcel
from sync.files import InputFile

_JSON = (".json", ".ndjson", ".jsonl")
# What a person is offered when choosing files.
SUFFIXES = (*_JSON, ".xml", ".hl7", ".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".zip", ".gz")
_XML = re.compile(rb"[\xef\xbb\xbf\xfe\xff\s]*<")
_HL7 = re.compile(
    rb"(?:\A|[\r\n])[\xef\xbb\xbf\xfe\xff\s]*(?:MSH|FHS|BHS)(?P<bar>[^\w\s])[^\w\s]{2,5}(?P=bar)"
)


class Reader(NamedTuple):
    """`parcels` come each with the bytes read so far, or raise `NotOurFormat`."""

    parcels: Callable[[InputFile], Iterator[tuple[Parcel, int]]]
    # On the same terms, the same contents give nothing new. FHIR has none, because what one of
    # its files covers depends on the files beside it.
    terms: str = ""
    # The time that it takes over a byte, as a multiple of FHIR's.
    effort: float = 1
    # If not, another process can do the reading.
    needs_workspace: bool = False


def reader_for(workspace: Workspace, file: InputFile) -> Reader:
    """Readers are imported when needed, since their libraries would slow every command's start."""
    if file.suffix in _JSON:
        return _fhir()
    from app.tables import reading as lists

    # Without its NULs, UTF-16 is recognized too.
    head = file.head().replace(b"\0", b"")
    # Some systems save a web page as .xls, and a person should be told so.
    is_list = lists.is_spreadsheet(file)
    is_xml = _XML.match(head) if head else file.suffix == ".xml"
    if is_xml and (file.suffix == ".txt" or not is_list):
        from sync.ccda import reader as ccda

        return Reader(ccda.read, "C-CDA", effort=10)
    if _HL7.search(head) or file.suffix == ".hl7":
        from sync.hl7 import reader as hl7

        return Reader(hl7.read, "HL7", effort=40)
    if is_list:
        db, today = workspace.db, workspace.now().date()
        return Reader(
            partial(lists.read, db, today=today), lists.terms(db, file), needs_workspace=True
        )
    return _fhir()


def _fhir() -> Reader:
    from sync.fhir import reader as fhir

    return Reader(partial(fhir.read, share=workers.share))
