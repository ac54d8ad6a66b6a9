"""Files of messages: one or many, in a batch or not, framed for the wire or not."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator

from hl7.exceptions import ParseException  # type: ignore[import-untyped]

from engine.facts import Patient
from engine.intake.records import Fault, Parcel, Stamp
from engine.terminology.unrecognized import analytes_in
from engine.text import count
from sync import limits, sources
from sync.files import InputFile, NotOurFormat, Unreadable
from sync.hl7 import segments
from sync.hl7.people import patient_of
from sync.hl7.results import FORMAT, Observation, Order, OrderReader
from sync.hl7.segments import Segment
from sync.values import parse_timestamp

# MLLP frames a message with VT and FS. Files joined end to end have nothing before a header.
_LINE = re.compile(rb"(?:MSH\|\^~|[^\r\n\x0b\x1c\x1a])(?:(?!MSH\|\^~)[^\r\n\x0b\x1c\x1a])*+")
_HEADER = re.compile(rb"MSH[^\w\s]{3}")
_ENVELOPE = re.compile(rb"(FHS|FTS|BHS|BTS)(?:$|[^\w\s](\d*))")
_LINE_END = re.compile(rb"\r\n?|\n")
_CROWDED = f"A message may have at most {limits.HL7_SEPARATORS:,} segments, fields and components"
_LOST = ("Result", "Report")
_OTHER_TYPES = {"ADT": "admission", "ORM": "order", "OML": "order", "SIU": "scheduling"}
_OTHER_TYPES |= {"VXU": "vaccination", "MDM": "document", "ACK": "acknowledgment", "DFT": "billing"}


def read(file: InputFile) -> Iterator[tuple[Parcel, int]]:
    reader = _Reader(str(file.path))
    try:
        yield from reader.parcels(file.whole(limits.HL7_FILE))
    except Unreadable as why:
        yield Parcel(faults=[Fault(str(file.path), None, str(why))]), file.size


class _Reader:
    def __init__(self, file: str) -> None:
        self._file, self._line, self._faults = file, 1, 0
        self._parcel = Parcel()
        self._others: Counter[str] = Counter()

    def parcels(self, data: bytes) -> Iterator[tuple[Parcel, int]]:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unreadable("It is saved as UTF-16; save it as UTF-8")
        message: list[bytes] = []
        counted = in_batch = 0
        is_open = False
        for found in _LINE.finditer(data):
            line = found[0].replace(codecs.BOM_UTF8, b"").replace(b"\0", b"").lstrip()
            envelope = _ENVELOPE.match(line)
            if envelope or _HEADER.match(line):
                self._read(message, is_ended=True)
                yield self._take(), found.start()
                self._line += len(_LINE_END.findall(data, counted, found.start()))
                counted, message = found.start(), [] if envelope else [line]
                in_batch += not envelope
            elif message and line:
                message.append(line)
                if len(message) > limits.HL7_SEPARATORS:
                    raise Unreadable(_CROWDED)
            elif line.startswith((b"PID|", b"OBR|", b"OBX|")):
                raise Unreadable(
                    "It has segments that belong to no message, with no MSH before them"
                )
            if envelope and envelope[1] == b"BHS":
                is_open, in_batch = True, 0
            elif envelope and envelope[1] == b"BTS":
                if int(envelope[2][:9] if envelope[2] else 0) > in_batch:
                    self._fault(
                        f"The batch counts {int(envelope[2][:9])} messages but holds {in_batch}"
                    )
                is_open, in_batch = False, 0
        if not (message or counted or _ENVELOPE.search(data)):
            if data.strip():
                raise Unreadable("It holds no HL7 message: each begins with an MSH segment")
            raise NotOurFormat("empty")
        self._read(message, is_ended=data.rstrip(b" ")[-1:] in b"\r\n\x1c\x1a")
        if is_open:
            self._parcel.notes.append(
                f"{self._file}: its batch has no end (BTS), so it may be cut off"
            )
        self._parcel.faults += (
            Fault(self._file, None, _not_results(*each)) for each in self._others.items()
        )
        yield self._take(), len(data)

    def _take(self) -> Parcel:
        parcel, self._parcel = self._parcel, Parcel()
        self._faults += len(parcel.faults)
        if self._faults > limits.FAULTS:
            raise Unreadable(f"More than {limits.FAULTS:,} messages could not be read")
        return parcel

    def _fault(self, why: str, patient: Patient | None = None, lost: tuple[str, ...] = ()) -> None:
        subject = patient.source if patient else ""
        self._parcel.faults.append(Fault(self._file, self._line, why, subject, lost))

    def _read(self, lines: list[bytes], is_ended: bool) -> None:
        if not lines:
            return
        try:
            _check_size(lines)
            header, *body = segments.parse(self._decode(lines))
            if not header[9]():
                raise ValueError("Its header (MSH-9) does not say what type of message it is")
            if header[9]().upper().partition("_")[0] != "ORU":
                self._others[header[9]()[:7]] += 1
                return
            starts = [at for at, each in enumerate(body) if each.name == "PID"]
            if not starts or any(each.name == "OBR" for each in body[: starts[0]]):
                raise ValueError("It names no patient: there is no PID segment before its results")
            for start, end in zip(starts, [*starts[1:], None], strict=True):
                self._read_patient(header, body[start:end], is_ended or end is not None)
        except (ValueError, ParseException) as why:
            self._fault(str(why))

    def _decode(self, lines: list[bytes]) -> list[str]:
        """In the character set that the header declares. A stray line end is part of its field."""
        declared = re.search(rb"\W8859/([1-9]|15)(?:\W|$)", lines[0])
        encoding = f"iso-8859-{declared[1].decode()}" if declared else "utf-8"
        text = b"\r".join(lines).decode(encoding, errors="replace")
        if "\ufffd" in text:
            self._fault("Some characters are not UTF-8, and MSH-18 names no other character set")
        return re.sub(rf"\r(?![A-Z][A-Z\d]{{2}}(?:{re.escape(text[3])}|\r|$))", "\n", text).split(
            "\r"
        )

    def _read_patient(self, header: Segment, body: list[Segment], is_ended: bool) -> None:
        pid = body[0]
        patient, bad_birth = patient_of(pid)
        if bad_birth:
            self._fault(f"The birth date “{bad_birth[:30]}” is not a date like 19610314", patient)
        if not is_ended and _is_cut(body):
            self._fault(
                f"The file is cut off in its last {body.pop().name} segment", patient, _LOST
            )
            if not body:
                return
        if any(each.is_broken for each in body):
            why = (
                "A line is not a whole segment, so a result may be lost. Was it wrapped or edited?"
            )
            self._fault(why, patient, _LOST)
        content = sources.original(FORMAT, str(pid), sources.details(patient))
        stamp = Stamp(issued=_instant(header[7]()))
        self._parcel.records.append(sources.record(patient, [patient], content, stamp))
        self._parcel.covers[patient.source] = set()  # A message is news, never a history.
        orders = _orders(header, body)
        if not orders and any(each.name == "OBX" for each in body):
            self._fault("Its results (OBX) have no order (OBR) before them", patient, _LOST)
        for order in orders:
            reader = OrderReader(order, patient)
            self._parcel.records += reader.records()
            if reader.bad_dates:
                why = f"“{reader.bad_dates[0][:30]}” is not a time like 202611291430"
                self._fault(why, patient)


def _orders(header: Segment, body: list[Segment]) -> list[Order]:
    """An OBX before any order describes the patient or the visit, and is not a test."""
    orders: list[Order] = []
    notes: list[Segment] = []
    for segment in body:
        if segment.name == "OBR":
            orders.append(Order(header, body[0], segment))
            notes = orders[-1].notes
        elif segment.name == "NTE":
            notes.append(segment)
        elif segment.name == "ORC":
            notes = []
        elif orders and segment.name == "SPM":
            orders[-1].specimens.append(segment)
        elif orders and segment.name == "OBX":
            observations = orders[-1].observations
            if observations and observations[-1].is_continued_by(segment):
                observations[-1].segments.append(segment)
            else:
                observations.append(Observation([segment]))
            notes = observations[-1].notes
    return orders


def _check_size(lines: list[bytes]) -> None:
    """The parser makes several objects for each separator."""
    text = b"".join(lines)
    if len(lines) + sum(map(text.count, set(lines[0][3:8]))) > limits.HL7_SEPARATORS:
        raise ValueError(_CROWDED)


def _is_cut(body: list[Segment]) -> bool:
    """With no line end after it, a last "6" may be what is left of "6.8"."""
    last = body[-1]
    has_statuses = any(each.name == "OBX" and each[11]() for each in body)
    if last.name == "OBX":
        # A sender that gives no statuses may stop at the unit.
        is_measured = bool(analytes_in(last[6]()))
        return len(last) < (11 if has_statuses else 6 if is_measured else 8)
    return last.name in ("PID", "ORC", "OBR")


def _instant(text: str) -> float:
    try:
        return max(parse_timestamp(text).instant, 0)
    except ValueError, OverflowError:
        return 0


def _not_results(type: str, number: int) -> str:
    kind = f"{type} ({_OTHER_TYPES[type]})" if type in _OTHER_TYPES else type
    return f"{count(number, kind + ' message')} left out: only result messages (ORU) are read"
