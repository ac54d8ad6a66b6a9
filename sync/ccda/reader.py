"""One C-CDA file: its records, or the reason why it has none."""

import re
from collections.abc import Iterator

from lxml.etree import ErrorTypes, XMLSyntaxError

from engine.chart import KINDS
from engine.intake.records import Fault, Parcel
from sync import limits, sources
from sync.ccda import nodes
from sync.ccda.body import Body
from sync.ccda.document import FORMAT, Document
from sync.ccda.people import patient_of
from sync.files import InputFile, NotOurFormat, Unreadable

_PARTS = {"section", "component", "structuredBody", "entry", "entryRelationship", "recordTarget"}
_PARTS |= {"act", "observation", "organizer", "substanceAdministration", "procedure", "encounter"}
# Which text that really is UTF-16 could not say in single bytes.
_SAYS_UTF16 = re.compile(rb"encoding=.utf-16", re.IGNORECASE)
_FIRST_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?([A-Za-z][\w.-]*)", re.DOTALL)


def read(file: InputFile) -> Iterator[tuple[Parcel, int]]:
    """Raises `NotOurFormat` for XML of some other kind."""
    name, data = str(file.path), b""
    try:
        # XML allows nothing before its declaration, but exports often begin with a blank line.
        data = file.whole(limits.CCDA_DOCUMENT).lstrip()
        parcel = _read(data, name)
    except XMLSyntaxError as error:
        parcel = Parcel(faults=[_wreck(data, name, error)])
    except (Unreadable, ValueError) as why:
        parcel = Parcel(faults=[Fault(name, None, str(why))])
    yield parcel, file.size


def _read(data: bytes, name: str) -> Parcel:
    # Fragments are seldom well-formed, since their namespaces were declared around them.
    if (tag := _first_tag(data)) in _PARTS:
        raise Unreadable(
            f"It is only a fragment of a C-CDA document (<{tag}>), and names no patient; "
            "export the whole document"
        )
    if not data:
        raise NotOurFormat("empty")
    if tag in ("", "ClinicalDocument") and data.count(b"<") + data.count(b"=") > limits.CCDA_TAGS:
        raise Unreadable(f"A document may have at most {limits.CCDA_TAGS:,} tags and attributes")
    root = nodes.parse(data) if tag in ("", "ClinicalDocument") else nodes.ABSENT
    if root.name != "ClinicalDocument":
        is_fhir = b"http://hl7.org/fhir" in data[:2000]
        raise NotOurFormat("FHIR as XML; export it as JSON" if is_fhir else "XML, but not C-CDA")
    document = Document(root)
    patient = patient_of(document)
    body = Body(document, patient)
    parcel = body.read()
    content = sources.original(FORMAT, (root / "recordTarget").xml, sources.details(patient))
    parcel.records.insert(0, sources.record(patient, [patient], content, body.stamp))
    if sections := ", ".join(dict.fromkeys(parcel.notes)):
        parcel.notes = [f"{name}: text without coded entries, kept as a note: {sections}"]
    for time in {each.line: each for each in document.bad_dates[:20]}.values():
        why = f"“{time['value'][:30]}” is not a date like 20261129, so it was read as unknown"
        parcel.faults.append(Fault(name, time.line, why, patient.source))
    return parcel


def _first_tag(data: bytes) -> str:
    tags = _FIRST_TAG.finditer(data[: 1 << 16].decode(errors="replace"))
    return next((found[1] for found in tags if found[1]), "")


def _wreck(data: bytes, name: str, error: XMLSyntaxError) -> Fault:
    """Nothing is taken from a damaged document, but its patient's chart says that one was lost."""
    cause = re.sub(r", line \d+, column \d+.*", "", error.msg).strip()
    why = f"It is damaged or cut off, so none of it was read: {cause}"
    if error.code == ErrorTypes.ERR_INVALID_ENCODING or _SAYS_UTF16.search(data[:100]):
        why = "Its text is not in the encoding that its first line names. Export it as UTF-8"
    fault = Fault(name, error.lineno, why)
    try:
        patient = patient_of(Document(nodes.parse(data, recover=True)))
    except ValueError, XMLSyntaxError:
        return fault
    return Fault(name, fault.line, fault.message, patient.source, (*KINDS,))
