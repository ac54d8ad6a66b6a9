"""From the JSON of one resource or Bundle to records."""

import re
from collections.abc import Iterable, Iterator, Sized
from functools import lru_cache
from hashlib import sha256
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from engine.chart import KINDS, LOSABLE
from engine.facts import CLERICAL, DIARY, AnyFact, Patient
from engine.intake.records import VOIDED, Fault, Parcel, Record, Removal, Stamp
from sync import limits
from sync.fhir.bundles import Bundle
from sync.fhir.elements import Context, Element, Meta, Resource
from sync.fhir.losses import (
    UNKNOWN_KINDS,
    OperationOutcome,
    kinds_named_in,
    kinds_of,
    presume,
    salvage,
)
from sync.fhir.resources import KIND_OF_TYPE, Known
from sync.values import parse_moment

NOT_UTF8 = "It is not UTF-8 text; save it as UTF-8"

# Statuses that a record passes in one direction only. Any other is stage 3.
_STAGES = {"registered": 1, "draft": 1, "planned": 1, "preliminary": 2, "partial": 2}
_STAGES |= dict.fromkeys(("amended", "corrected", "appended", "completed", "stopped"), 4)
_STAGES |= dict.fromkeys(("finished", "fulfilled", "revoked", "superseded"), 4)
_STAGES |= {"cancelled": 5, "entered-in-error": VOIDED}
_NO_META = Meta()
_CLERICAL = {kind.__name__ for kind in CLERICAL}

# Nearly every writer puts the type first, which spares reading through a record to find it.
_LEADING_TYPE = re.compile(rb'\{[ \t\r\n]*+"resourceType" *: *"([A-Za-z]++)"')
_ARRAY = re.compile(rb"\s*\[")


class Head(Element, frozen=True):
    resource_type: str = ""


class _Found(Struct, gc=False):
    json: bytes | Raw
    resource: Resource
    # The JSON without its spacing.
    content: bytes
    source: str
    address: str


class _Lost(Struct, gc=False):
    json: bytes | Raw
    why: str
    omission: str = ""


_known = msgspec.json.Decoder(Known, strict=False)
_bundle = msgspec.json.Decoder(Bundle)
_head = msgspec.json.Decoder(Head)
_outcome = msgspec.json.Decoder(OperationOutcome)
_syntax = msgspec.json.Decoder(Raw)


class Decoder:
    """Reads the JSON documents of one file into `parcel`."""

    def __init__(self, file: str) -> None:
        self.parcel = Parcel()
        self.has_met_fhir = False
        self._file = file
        self._loose = Context({})
        # The document being read, and how far its lines have been counted.
        self._document, self._offset, self._line = b"", 0, 1

    def read(self, document: bytes, line: int) -> None:
        """Raises `msgspec.DecodeError` for malformed JSON."""
        self._document, self._offset, self._line = document, 0, line
        try:
            self._read(document)
        except RecursionError, msgspec.DecodeError:
            # To name the cause. Measuring every Bundle beforehand would be a third of the work.
            limits.shallow(document)
            raise

    def _read(self, document: bytes) -> None:
        is_array = document[:1] != b"{" and _ARRAY.match(document)
        listed = msgspec.json.decode(document, type=list[Raw]) if is_array else (document,)
        _check_length(listed)
        for json in listed:
            if found := self._decode(json, "", depth=0):
                self._convert(found, self._loose, exported=0)

    def _decode(self, json: bytes | Raw, address: str, depth: int) -> _Found | _Lost | None:
        name = _type_of(json)
        if name:
            self.has_met_fhir = True
        try:
            if name in KIND_OF_TYPE:
                content = limits.shallow(msgspec.json.format(json, indent=-1))
                resource = _resource(content)
                id = str(resource.id).strip() or _stand_in_id(address, content)
                source = f"{name}/{id.removeprefix('urn:uuid:')}"
                return _Found(json, resource, content, source, address)
            if name == "Bundle":
                self._read_bundle(_bundle.decode(json), depth)
                return None
            if name == "OperationOutcome" and (said := _outcome.decode(json).omission):
                return _Lost(json, f"The EHR left something out: {said[:200]}", said)
        except msgspec.ValidationError as error:
            return _Lost(json, f"Not a valid FHIR R4 {name}: {error}")
        except limits.Exceeded:
            raise
        except msgspec.DecodeError, UnicodeDecodeError:
            if depth == 0:
                raise
            return _Lost(json, NOT_UTF8)  # All else was checked when its Bundle was read.
        if depth == 0:  # The syntax of an entry was checked with its Bundle's.
            _syntax.decode(json)
        if not name:
            return _Lost(json, "Not a FHIR resource")
        self.parcel.ignored += 1
        return None

    def _read_bundle(self, bundle: Bundle, depth: int) -> None:
        if depth >= limits.BUNDLES_DEEP:
            raise limits.Exceeded(limits.TOO_DEEP)
        _check_length(bundle.entry or ())
        entries = [
            found
            for entry in bundle.entry or ()
            if entry.resource
            and (found := self._decode(entry.resource, entry.full_url or "", depth + 1))
        ]
        addresses = {each.address: each.source for each in entries if type(each) is _Found}
        context, exported = Context(addresses), _instant(bundle.timestamp or "")
        around, self.parcel = self.parcel, Parcel()
        try:
            for found in entries:
                self._convert(found, context, exported)
            self.parcel.removals += _removals(bundle, exported)
            around.add(_as_a_set(bundle, self.parcel))
        finally:
            self.parcel = around

    def _convert(self, found: _Found | _Lost, context: Context, exported: float) -> None:
        if isinstance(found, _Lost):
            wreck = bytes(found.json)
            fault = salvage(wreck, self._file, self._line_of(wreck), found.why, context)
            if found.omission:
                fault = replace(
                    fault, kinds=kinds_named_in(found.omission, but="Patient") or UNKNOWN_KINDS
                )
            self.parcel.faults.append(fault)
            return
        resource, source = found.resource, found.source
        kind = resource.kind
        subject = source if kind in ("Patient", "Product") else resource.about(context)
        if not subject.startswith("Patient") and kind not in ("Product", "Slot"):
            if resource.needs_patient and not subject:
                self._complain(found, "", "it names no patient")
            else:
                self.parcel.ignored += 1
            return
        try:
            facts = resource.read(source, context)
        except (ValueError, msgspec.ValidationError) as error:
            context.bad_dates.clear()
            self._complain(found, subject, str(error))
            return
        if context.bad_dates:
            written = context.bad_dates[0][:40]
            context.bad_dates.clear()
            self._complain(found, subject, f"“{written}” is not a date like 2026-11-29")
        aliases = _aliases(facts, found.address) if kind == "Patient" else ()
        stamp = _stamp(resource.meta, exported, resource.state, resource.released, resource.written)
        self.parcel.records.append(
            Record(subject, source, kind, found.content, stamp, facts, aliases)
        )

    def _complain(self, found: _Found, subject: str, why: str) -> None:
        line, kinds = self._line_of(bytes(found.json)), kinds_of([type(found.resource).__name__])
        message = f"{found.source}: {why}"
        self.parcel.faults.append(Fault(self._file, line, message, subject, kinds, found.source))

    def _line_of(self, json: bytes) -> int:
        """Counts on from the last fault, so that many faults cost one pass."""
        offset = self._document.find(json, self._offset)
        if offset > 0:
            self._line += self._document.count(b"\n", self._offset, offset)
            self._offset = offset
        return self._line


def _removals(bundle: Bundle, exported: float) -> Iterator[Removal]:
    """A history runs from newest to oldest, so only its first word on a record counts."""
    if not any(entry.is_deletion for entry in bundle.entry or ()):
        return
    latest = {entry.target: entry for entry in reversed(bundle.entry or ())}
    for source, entry in latest.items():
        if entry.is_deletion and source.partition("/")[0] in KIND_OF_TYPE:
            deleted = (entry.response and entry.response.last_modified) or ""
            yield Removal(source, _instant(deleted) or exported)


def _as_a_set(bundle: Bundle, parcel: Parcel) -> Parcel:
    """Adds what shows only when a Bundle's records are taken together."""
    kinds = {record.kind for record in parcel.records} - _CLERICAL
    subjects = {record.subject for record in parcel.records if record.kind != "Product"} - {DIARY}
    patients = {record.subject for record in parcel.records if record.kind == "Patient"}
    owner = next(iter(subjects)) if len(subjects) == 1 else ""
    if owner and "Product" in kinds:
        # Another patient's Bundle may use the same id for another drug.
        parcel.records = [
            record if record.subject == DIARY else replace(record, subject=owner)
            for record in parcel.records
        ]
    likely = KINDS if patients else sorted(LOSABLE & {each.kind for each in parcel.records})
    parcel.faults = [
        presume(replace(fault, subject=fault.subject or owner), likely) for fault in parcel.faults
    ]
    if bundle.is_whole_record(kinds, len(patients)) and all(f.subject for f in parcel.faults):
        parcel.whole = patients
    return parcel


def _resource(content: bytes) -> Resource:
    try:
        resource: Resource = _known.decode(content)
    except msgspec.ValidationError:
        resource = msgspec.convert(
            _without_nulls(msgspec.json.decode(content)), Known, strict=False
        )
    return resource


def _check_length(entries: Sized) -> None:
    if len(entries) > limits.BUNDLE_ENTRIES:
        raise limits.Exceeded(f"It has over {limits.BUNDLE_ENTRIES:,} entries; export it as NDJSON")


def _type_of(json: bytes | Raw) -> str:
    if leading := _LEADING_TYPE.match(json):
        return leading[1].decode()
    try:
        return _head.decode(json).resource_type
    except msgspec.ValidationError, UnicodeDecodeError:
        return ""


@lru_cache(maxsize=1024)
def _stamp(meta: Meta | None, exported: float, state: str, released: str, written: str) -> Stamp:
    meta = meta or _NO_META
    updated, revision = _instant(meta.last_updated), str(meta.version_id)
    return Stamp(
        updated,
        int(revision) if revision.isdecimal() and len(revision) < 18 else 0,
        exported or updated,
        _STAGES.get(state, 3),
        _instant(released or written),
        _day(written),
    )


def _aliases(facts: Iterable[AnyFact], address: str) -> tuple[str, ...]:
    by_uuid = [f"Patient/{address[9:]}"] if address.startswith("urn:uuid:") else []
    patients = (fact for fact in facts if isinstance(fact, Patient))
    return (*by_uuid, *(f"Patient?{each}" for one in patients for each in one.identifiers))


def _stand_in_id(address: str, content: bytes) -> str:
    """A resource that has not been given an id yet is known by its address, or its content."""
    return address.rstrip("/").rpartition("/")[2] or sha256(content).hexdigest()[:32]


def _instant(text: str) -> float:
    try:
        return max(0, parse_moment(text).instant) if text else 0
    except ValueError, OverflowError:
        return 0


def _day(text: str) -> int:
    return parse_moment(text).day.toordinal() if _instant(text) else 0


def _without_nulls(value: Any) -> Any:
    """Data tools write every absent field as null."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value if item is not None]
    return value
