"""One order (OBR) and its observations (OBX), as results and a report."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from engine.dates import UNDATED, Moment
from engine.facts import NOTHING, AnyFact, Concept, Patient, Report, Result
from engine.intake.records import VOIDED, Record, Stamp
from engine.terminology.analytes import is_loinc
from sync import sources
from sync.fhir.elements import named
from sync.hl7.segments import Segment, Value
from sync.results import amount_in, flags_of, split_pressure, with_specimen
from sync.values import parse_amount, parse_range, parse_timestamp, zone_of

FORMAT = "HL7 version 2"

_PRELIMINARY, _FINAL, _CORRECTED = "Preliminary", "Final", "Corrected"
_RANKS = {_PRELIMINARY: 1, _FINAL: 2, _CORRECTED: 3}
_PENDING = "Pending"
# HL7's tables 0085 and 0123. Any other status is final; one that has no rank takes a result back.
_STATUSES = {
    **dict.fromkeys("PRS", _PRELIMINARY),
    **dict.fromkeys("ION", _PENDING),
    "C": _CORRECTED,
    "D": "Deleted",
    "W": "Sent for the wrong patient",
    "X": "Could not be obtained",
}
_PROSE = ("TX", "FT")
_CODED = ("CE", "CWE", "CNE", "CF")
_MEDIA = {"PDF": "application/pdf", "RTF": "application/rtf", "HTML": "text/html"}
_LONGEST_ANSWER = 300


@dataclass
class Observation:
    """One OBX, or several that are the lines of one text."""

    segments: list[Segment]
    notes: list[Segment] = field(default_factory=list)

    def __getitem__(self, number: int) -> Value:
        return self.segments[0][number]

    @property
    def type(self) -> str:
        return self[2]().upper()

    def is_continued_by(self, obx: Segment) -> bool:
        is_text = self.type in _PROSE and obx[2]().upper() in _PROSE
        same = all(self[number].text == obx[number].text for number in (3, 11, 14))
        return is_text and same and not parse_amount(self.text)

    @property
    def text(self) -> str:
        if self.type in ("ED", "RP"):
            return ""
        if self.type == "SN":  # A comparator, a number, and for a ratio or range two more parts.
            return "".join(self[5](at) for at in (1, 2, 3, 4)).removeprefix("=")
        if self.type in _CODED:
            return ", ".join(str(each.concept("")) for each in self.segments[0].all(5) if each.text)
        return "\n".join(each.lines(5) for each in self.segments).strip()

    @property
    def attachments(self) -> list[tuple[str, str]]:
        value = self[5]
        if self.type not in ("ED", "RP"):
            return []
        media = _MEDIA.get(value(3).upper(), f"{value(2)}/{value(3)}".lower())
        return [(media, value(5) if self.type == "ED" else "")]


@dataclass
class Order:
    header: Segment
    pid: Segment
    obr: Segment
    observations: list[Observation] = field(default_factory=list)
    notes: list[Segment] = field(default_factory=list)
    specimens: list[Segment] = field(default_factory=list)


class OrderReader:
    def __init__(self, order: Order, patient: Patient) -> None:
        self._order, self._patient = order, patient
        header, obr = order.header, order.obr
        self._sender = header[4]() or header[3]()
        self._zone = zone_of(header[7]())
        self._number = obr[3]() or obr[2]()
        self.bad_dates: list[str] = []
        self._issued = self._moment(obr[22](), header[7]())
        self._collected = self._moment(obr[7](), *(each[17]() for each in order.specimens))
        specimens = (obr[15], *(each[4] for each in order.specimens))
        self._specimen = " ".join(
            "urine" if each() in ("UR", "URC", "URT") else each.text for each in specimens
        )

    def _moment(self, *texts: str) -> Moment:
        for text in filter(None, texts):
            try:
                return parse_timestamp(text, self._zone)
            except ValueError, OverflowError:
                self.bad_dates.append(text)
                break
        return UNDATED

    def records(self) -> Iterator[Record]:
        observations = self._order.observations
        tests = Counter(each[3].text for each in observations)
        seen: Counter[tuple[str, ...]] = Counter()
        for each in observations:
            what, status = self._concept(each[3]), self._status(each[11]())
            # Many laboratories put the time of the result in OBX-14, so the draw comes first.
            is_series = tests[each[3].text] > 1
            own = self._moment(each[14]()) if is_series or not self._collected else UNDATED
            when = own or self._collected or (UNDATED if self.bad_dates else self._issued)
            test = each[3]() or each[3](4) or what.name, each[4].text
            seen[test] += 1
            # "U" makes a preliminary result final without repeating it.
            is_silent = status is _PENDING or (each[11]() == "U" and not each.text)
            if what and not (is_silent or each.attachments):
                source = self._source("Observation", when, *test, seen[test])
                result = self._result(each, source, when, what, status)
                content = self._content(
                    [*each.segments, *each.notes], self._fields(each, what, when, status)
                )
                yield self._record(split_pressure(result) or (result,), content, status)
        yield from self._report()

    def _source(self, type: str, when: Moment, *test: object) -> str:
        """A correction or deletion finds its result by the order's number and the test."""
        order = (self._number, self._collected.iso) if self._number else (when.instant,)
        return sources.source_name(type, self._sender, *order, *test)

    def _concept(self, value: Value) -> Concept:
        what = value.concept(self._sender)
        # Some leave out the system of a LOINC code, whose check digit gives it away.
        for at in (1, 4):
            if not value(at + 2).isalpha() and is_loinc(code := f"loinc:{value(at)}"):
                return Concept((code,)).merged(what)
        return what

    def _status(self, own: str) -> str:
        of_order = self._order.obr[25]()[:1].upper()
        return _STATUSES.get(own[:1].upper() or of_order.replace("A", "P"), _FINAL)

    def _result(
        self, obx: Observation, source: str, when: Moment, what: Concept, status: str
    ) -> Result:
        comparator, value, unit, flag, remark = amount_in(obx.text, _unit(obx[6]))
        answer = NOTHING if value is not None else named(obx.text[:_LONGEST_ANSWER])
        if obx.type in _CODED:
            coded = (each.concept(self._sender) for each in obx.segments[0].all(5))
            answer = NOTHING.merged(*coded)
        low, high = parse_range(obx[7].text)
        return Result(
            source,
            when,
            with_specimen(what, self._specimen, self._order.obr[4](2)),
            value,
            unit,
            comparator,
            answer,
            flags=flags_of((flag, *(each() or each(2) for each in obx.segments[0].all(8)))),
            low=low,
            high=high,
            note=" ".join(f"{remark} {_words([*obx.notes, *self._order.notes])}".split()),
            preliminary=status is _PRELIMINARY,
            corrected=status is _CORRECTED,
        )

    def _report(self) -> Iterator[Record]:
        order = self._order
        what, status = self._concept(order.obr[4]), self._status("")
        statuses = {self._status(each[11]()) for each in order.observations} - {_PENDING}
        if statuses and statuses.isdisjoint(_RANKS):
            status = min(statuses)
        elif status is _PENDING or (not statuses and status in _RANKS):
            return
        standing = [each for each in order.observations if self._status(each[11]()) in _RANKS]
        texts = [e.text for e in standing if e.type in _PROSE or not self._concept(e[3])]
        prose = "\n".join(texts).strip()
        first = order.observations[0][14]() if order.observations else ""
        when = self._collected or self._moment(first) or self._issued
        source = self._source("DiagnosticReport", when, order.obr[4]() or what.name)
        fields = {"Order": str(what), "Collected": str(when), "Status": status}
        content = self._content(
            [*order.notes, *(each for one in order.observations for each in one.segments)],
            fields | {"Text": prose, "Comments": _words(order.notes)},
            prose,
            [each for one in standing for each in one.attachments],
        )
        yield self._record((Report(source, when, what, named(prose)),), content, status)

    def _fields(self, obx: Observation, what: Concept, when: Moment, status: str) -> dict[str, str]:
        return {
            "Test": str(what),
            "Result": f"{obx.text} {_unit(obx[6])}".strip(),
            "Reference range": obx[7].text,
            "Flag": ", ".join(filter(None, (each(2) or each() for each in obx.segments[0].all(8)))),
            "Status": status,
            "Collected": str(when),
            "Comments": _words([*obx.notes, *self._order.notes]),
            "Order": self._concept(self._order.obr[4]).name,
        }

    def _content(
        self,
        segments: Sequence[Segment],
        fields: dict[str, str],
        prose: str = "",
        attachments: Sequence[tuple[str, str]] = (),
    ) -> bytes:
        order = self._order
        text = "\n".join(map(str, (order.header, order.pid, order.obr, *segments)))
        fields |= {"Order number": self._number, "Sent by": self._sender}
        return sources.original(FORMAT, text, fields, prose, attachments)

    def _record(self, facts: Sequence[AnyFact], content: bytes, status: str) -> Record:
        """A final outranks a preliminary whenever it was sent; a deletion goes by its time."""
        stamp = Stamp(issued=max(self._issued.instant, 0), witness=self._sender or FORMAT)
        if status in _RANKS:
            return sources.record(
                self._patient, facts, content, replace(stamp, written=_RANKS[status])
            )
        last = replace(stamp, stage=VOIDED, issued=stamp.issued + 0.5)
        return sources.voided(self._patient, facts[0], content, last)


def _unit(value: Value) -> str:
    is_split_power = value().endswith("10") and value(2)[:1].isdigit()
    if is_split_power:
        return f"{value()}^{value(2)}"
    # A code that is all digits, as SNOMED's are, says less than its text.
    return (value(2) or value()) if value().isdigit() else (value() or value(2))


def _words(notes: Sequence[Segment]) -> str:
    return "\n".join(each.lines(3) for each in notes).strip()
