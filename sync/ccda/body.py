"""A document's sections as records, each named so that a later document replaces it."""

from collections import Counter
from datetime import date

from msgspec.structs import replace

from engine.chart import KINDS
from engine.dates import Precision, years
from engine.facts import Allergy, AnyFact, Patient, Prescription, Problem, Result, Setting, Visit
from engine.intake.records import Parcel, Stamp
from sync import sources
from sync.ccda import clinical
from sync.ccda.document import FORMAT, Document, acts_in, follows, status_of
from sync.ccda.entries import Statement
from sync.ccda.nodes import Node
from sync.ccda.sections import Section, recognize
from sync.fhir.elements import named

# Evidence is cited by the type that FHIR would give it, whatever format it came in.
_TYPES = {"Problem": "Condition", "Prescription": "MedicationStatement", "Result": "Observation"}
_TYPES |= {"Allergy": "AllergyIntolerance", "Vaccination": "Immunization", "Visit": "Encounter"}
_TYPES |= {"Report": "DiagnosticReport", "Order": "ServiceRequest", "Document": "DocumentReference"}
# History and physical, consultation, imaging, procedure, operative, discharge and progress notes.
_NOTES = ("1.3", "1.4", "1.5", "1.6", "1.7", "1.8", "1.9")
_NOTE_CODES = {"34117-2", "11488-4", "18748-4", "28570-0", "11504-8", "18842-5", "11506-3"}
_PROCEDURE_NOTES = {"28570-0", "11504-8"}
_DISCHARGE_SUMMARY = "18842-5"
_NOTE_ACTIVITY = "4.202"
# What a later summary leaves out has lapsed. An allergy never does: it must be called resolved.
_LAPSING = {"Problem", "Prescription", "Order", "Appointment"}
_SAYS_NOTHING = ("no information", "no data", "none", "not on file", "unknown", "n/a")


class Body:
    def __init__(self, document: Document, patient: Patient) -> None:
        self._document, self._patient = document, patient
        root = document.root
        self._is_summary = not (follows(root, *_NOTES) or (root / "code")["code"] in _NOTE_CODES)
        self._history_before = _history_before(document)
        self._is_whole_record = self._is_summary and self._history_before is None
        self.stamp = Stamp(exported=max(document.when.instant, 0))
        self._roll = sources.roll_name(*document.keeper)
        self._seen: Counter[object] = Counter()
        self._covered: set[str] = set()
        self._parcel = Parcel(covers={patient.source: self._covered})

    def read(self) -> Parcel:
        document, root = self._document, self._document.root
        found: list[tuple[Section | None, Statement]] = []
        narrative = []
        for node in root.inside("section"):
            section = recognize(node)
            statements = self._statements(node, section)
            found += ((section, each) for each in statements)
            prose = "" if statements else (node / "text").prose
            if section and section.is_said_empty(node):
                self._covered.update(section.covers * (section.is_list or self._is_whole_record))
            elif prose and prose.lower().strip(". ") not in _SAYS_NOTHING:
                narrative.append(f"{(node / 'title').words}\n{prose}".strip())
                if section and section.covers and not node["nullFlavor"]:
                    self._parcel.notes.append(section.name)
        title = named(document.title)
        if narrative:
            prose = "\n\n".join(narrative)
            found.append((None, clinical.written(root / "title", title, document.when, prose)))
        if body := root / "component" / "nonXMLBody":
            found.append(
                (None, clinical.note(document, root / "title", title, document.when, body / "text"))
            )
        if (stay := root / "componentOf" / "encompassingEncounter") and (
            visit := self._own_visit(stay, found)
        ):
            found.append((None, visit))
        if (root / "code")["code"] in _PROCEDURE_NOTES:
            events = (each / "serviceEvent" for each in root.all("documentationOf"))
            done = (one for each in events for one in clinical.procedures(document, each))
            found += ((None, each) for each in done if each.facts[0].what)
        self._keep(found)
        return self._parcel

    def _statements(self, node: Node, section: Section | None) -> list[Statement]:
        document = self._document
        acts = acts_in(*node.all("entry"))
        notes = [act for act in acts if follows(act, _NOTE_ACTIVITY)]
        read = [
            each
            for act in acts
            if section and act not in notes
            for each in section.read(document, act)
        ]
        # An entry that names nothing is how a document says that it has no information.
        known = [each for each in read if not each.holds or _says_something(each.facts[0])]
        is_whole = known and not (section and section.is_list and len(known) < len(read))
        if section and is_whole and (section.is_list or self._is_a_history(known)):
            self._covered.update(section.covers)
        return [*known, *(each for act in notes for each in clinical.notes(document, act))]

    def _is_a_history(self, statements: list[Statement]) -> bool:
        if self._history_before is None:
            return self._is_whole_record
        days = (each.facts[0].when.last_day for each in statements)
        return self._is_summary and min(days) < self._history_before

    def _own_visit(
        self, stay: Node, found: list[tuple[Section | None, Statement]]
    ) -> Statement | None:
        """The visit that a note is about, unless a section lists it too."""
        own = next(clinical.visits(self._document, stay))
        visit = own.facts[0]
        assert isinstance(visit, Visit)
        listed = {each.facts[0].when.day for _, each in found if isinstance(each.facts[0], Visit)}
        if not visit.when or visit.when.day in listed or (self._is_summary and not visit.what):
            return None
        is_discharge = (self._document.root / "code")["code"] == _DISCHARGE_SUMMARY
        if is_discharge and visit.setting is Setting.OFFICE:
            visit = replace(visit, setting=Setting.INPATIENT)
        own.facts = (replace(visit, what=visit.what or named(self._document.title)),)
        return own

    def _keep(self, found: list[tuple[Section | None, Statement]]) -> None:
        listed = {
            code
            for section, each in found
            if section and "Problem" in section.covers
            for code in each.facts[0].what.codes
        }
        told_in: dict[object, Section | None] = {}
        for section, statement in sorted(found, key=_precedence):
            if told_in.setdefault(statement.facts, section) is not section:
                continue  # Such as a weight that is among both the results and the vital signs.
            first = statement.facts[0]
            kind = type(first).__name__
            is_on_list = section is not None and kind in section.covers
            # The problem list knows better than a visit's diagnosis whether it is still so.
            if is_on_list or not isinstance(first, Problem) or listed.isdisjoint(first.what.codes):
                self._add(statement, section, self._roll * (is_on_list and kind in _LAPSING))
        if self._is_summary and self.stamp.exported:
            self._parcel.records += (
                sources.roll_call(
                    self._patient, _TYPES.get(kind, kind), self._roll, self.stamp.exported
                )
                for kind in sorted(self._covered & _LAPSING)
            )

    def _add(self, statement: Statement, section: Section | None, roll: str) -> None:
        first = statement.facts[0]
        kind = type(first).__name__
        identity = (kind, *self._document.keeper, *_identity(statement))
        self._seen[identity] += 1
        source = sources.source_name(
            _TYPES.get(kind, kind), *identity, self._seen[identity], roll=roll
        )
        facts = [replace(each, source=source) for each in statement.facts]
        fields = self._fields(statement, section.name if section else KINDS[kind].capitalize())
        content = sources.original(
            FORMAT, statement.act.xml, fields, statement.prose, statement.attachments
        )
        self._parcel.records.append(
            sources.record(self._patient, facts, content, self.stamp)
            if statement.holds
            else sources.voided(self._patient, facts[0], content, self.stamp)
        )

    def _fields(self, statement: Statement, section: str) -> dict[str, str]:
        fact, act = statement.facts[0], statement.act
        codes = (each.rpartition(":") for each in fact.what.codes)
        return {
            "Section": section,
            "Name": ", ".join(fact.what.names),
            **_particulars(fact),
            "Date": str(fact.when) if fact.when else "",
            "Status": status_of(act).capitalize(),
            "Narrative": ""
            if statement.prose or statement.attachments
            else self._document.words(act / "text")[:1000],
            "Codes": ", ".join(
                f"{'local' if ':' in system else system.upper()} {code}"
                for system, _, code in codes
            ),
            "Kept by": self._document.keeper_name,
        }


def _history_before(document: Document) -> date | None:
    """In a summary of one visit or a short time: a section is a history if it goes back past this.

    EHRs give such a summary the same type and sections as one of the whole record.
    """
    root, year = document.root, years(1)
    if visit := document.moment(root / "componentOf" / "encompassingEncounter" / "effectiveTime"):
        return year.before(visit.day)
    period = root / "documentationOf" / "serviceEvent" / "effectiveTime"
    began, ended = document.moment(period), document.moment(period / "high") or document.when
    is_short = began and ended and year.before(ended.day) <= began.day
    return year.before(ended.day) if is_short else None


def _precedence(found: tuple[Section | None, Statement]) -> tuple[bool, bool]:
    """What holds is named first, so that a denial beside it cannot take its place."""
    section, statement = found
    return not statement.holds, not (section and section.is_list)


def _particulars(fact: AnyFact) -> dict[str, str]:
    match fact:
        case Result():
            amount = (
                f"{fact.comparator}{fact.value:g} {fact.unit}" if fact.value is not None else ""
            )
            limits = (
                f"{word} {limit:g}"
                for word, limit in (("from", fact.low), ("to", fact.high))
                if limit is not None
            )
            return {
                "Result": amount or fact.answer.name,
                "Reference range": " ".join(limits),
                "Flag": ", ".join(fact.flags),
                "Comments": fact.note,
            }
        case Prescription():
            return {"Directions": fact.sig, "Ends": str(fact.ends or "")}
        case Problem():
            return {"Ended": str(fact.ended or "")}
        case Allergy():
            return {"Reactions": ", ".join(map(str, fact.reactions))}
    return {}


def _says_something(fact: AnyFact) -> bool:
    return bool(fact.what or (isinstance(fact, Visit) and fact.when) or isinstance(fact, Result))


def _identity(statement: Statement) -> tuple[object, ...]:
    """By what it says, because EHRs reuse their entries' ids, or make new ones at each export."""
    fact = statement.facts[0]
    what = fact.what.codes[0] if fact.what.codes else fact.what.name.casefold()
    if isinstance(fact, Allergy):
        return (what,)
    if isinstance(fact, Result):
        # Without a time of day, only their ids tell two results apart.
        id = statement.act / "id"
        is_timed = fact.when.precision is Precision.TIME
        return what, fact.when.instant, *(() if is_timed else (id["root"], id["extension"]))
    return what, fact.when.iso
