"""The sections that are read, and what each says of how complete a kind of fact is."""

import re
from typing import NamedTuple

from engine.chart import SOCIAL_HISTORY, VITAL_SIGNS
from engine.intake.extents import LABORATORY
from sync.ccda import clinical, medications, results
from sync.ccda.document import follows
from sync.ccda.entries import EntryReader
from sync.ccda.nodes import Node


class Section(NamedTuple):
    name: str
    read: EntryReader
    # Its LOINC code, and the end of the OID of its template.
    code: str
    template: str
    # What its entries are the whole of, in a summary of the record.
    covers: tuple[str, ...] = ()
    # It gives all that is current even in the note of one visit.
    is_list: bool = False

    def is_said_empty(self, section: Node) -> bool:
        """With no entries, its text says only such a thing as "No known allergies"."""
        words = (section / "text").words.lower().strip(". ")
        subject = self.name.lower().removesuffix("ies").removesuffix("s")
        none = rf"none(?: known)?|nkd?a|no (?:(?:known|active|current|drug) )*{subject}(?:s|y|ies)?"
        return bool(re.fullmatch(none, words)) and not (section["nullFlavor"] or section / "entry")


_SECTIONS = [
    Section("Problems", clinical.problems, "11450-4", "2.5", ("Problem",), is_list=True),
    Section("Medications", medications.medications, "10160-0", "2.1", ("Prescription",), True),
    Section("Allergies", clinical.allergies, "48765-2", "2.6", ("Allergy",), is_list=True),
    Section("Immunizations", medications.vaccinations, "11369-6", "2.2", ("Vaccination",)),
    Section("Results", results.results, "30954-2", "2.3", (LABORATORY, "Report")),
    Section("Laboratory studies", results.results, "26436-6", "none"),
    Section("Laboratory report", results.results, "11502-2", "none"),
    Section("Vital signs", results.observations, "8716-3", "2.4", (VITAL_SIGNS,)),
    Section("Social history", results.observations, "29762-2", "2.17", (SOCIAL_HISTORY,)),
    Section("Procedures", clinical.procedures, "47519-4", "2.7", ("Procedure",)),
    Section("Encounters", clinical.visits, "46240-8", "2.22", ("Visit",)),
    Section("Plan", clinical.plans, "18776-5", "2.10", ("Order", "Appointment")),
    Section("Assessment and plan", clinical.plans, "51847-2", "2.9"),
    Section("Reason for referral", clinical.plans, "42349-1", "none"),
    Section("Mental status", results.observations, "10190-7", "2.56"),
    Section("Functional status", results.observations, "47420-5", "2.14"),
    Section("Past illness", clinical.past_problems, "11348-0", "2.20"),
    Section("Discharge diagnoses", clinical.problems, "11535-2", "2.24"),
    Section("Discharge diagnoses", clinical.problems, "78375-3", "2.24"),
    Section("Discharge medications", medications.medications, "10183-2", "2.11"),
    Section("Discharge medications", medications.medications, "75311-1", "2.11"),
]
_BY_CODE = {each.code: each for each in _SECTIONS}
# For a section that has no code.
_BY_TITLE = {each.name.lower(): each for each in _SECTIONS} | {
    title: _BY_CODE[code]
    for code, titles in {
        "11450-4": ("problem list", "active problems", "conditions"),
        "10160-0": ("medication list", "current medications", "active medications"),
        "30954-2": ("labs", "lab results", "laboratory results"),
        "8716-3": ("vitals",),
    }.items()
    for title in titles
}


def recognize(section: Node) -> Section | None:
    claimed = (each for each in _SECTIONS if follows(section, each.template, f"{each.template}.1"))
    code = (section / "code")["code"]
    titled = None if code else _BY_TITLE.get((section / "title").words.lower())
    return _BY_CODE.get(code) or next(claimed, titled)
