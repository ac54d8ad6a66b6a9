"""C-CDA documents, through the real importer and rules."""

import random
from base64 import b64encode

import pytest

from app import evidence
from app.care import patients
from engine.facts import (
    Allergy,
    Appointment,
    Document,
    Order,
    Prescription,
    Problem,
    Procedure,
    Result,
    Setting,
    Vaccination,
    Visit,
)
from sync import limits
from tests.support.ccda import (
    act,
    allergy,
    at,
    code,
    day,
    document,
    event,
    medication,
    panel,
    problem,
    related,
    result,
    vaccine,
)
from tests.support.formats import parcel_of

POTASSIUM, DIABETES = "loinc:2823-3 Potassium", "snomed:44054006 Type 2 diabetes"
NEGATED = {"more": 'negationInd="true"'}


def read(kind, text=None, **sections):
    parcel = parcel_of(text or document(**sections))
    assert not parcel.faults
    return [fact for record in parcel.records for fact in record.facts if isinstance(fact, kind)]


@pytest.mark.parametrize(
    "value, expected",
    [
        ('<value xsi:type="PQ" value="4.1" unit="mmol/L"/>', ("", 4.1, "mmol/L", "")),
        ('<value xsi:type="PQ" value="&gt;9" unit="mmol/L"/>', (">", 9, "mmol/L", "")),
        ('<value xsi:type="ST">&lt;2.0 mmol/L</value>', ("<", 2, "mmol/L", "")),
        ('<value xsi:type="ST">Hemolyzed</value>', ("", None, "", "Hemolyzed")),
        ('<value xsi:type="ST">2+</value>', ("", None, "", "2+")),
        ('<value xsi:type="PQ" nullFlavor="UNK"/>', ("", None, "", "")),
        ('<value xsi:type="PQ" value="NaN" unit="mmol/L"/>', ("", None, "mmol/L", "NaN")),
        (
            '<value><low value="6" unit="mmol/L" inclusive="false"/>'
            '<high nullFlavor="PINF"/></value>',
            (">", 6, "mmol/L", ""),
        ),
        (
            '<value><low value="0" unit="mmol/L"/><high value="2" unit="mmol/L"/></value>',
            ("<=", 2, "mmol/L", ""),
        ),
        (
            '<value nullFlavor="OTH"><translation value="4"><originalText>MEQ/L</originalText>'
            "</translation></value>",
            ("", 4, "MEQ/L", ""),
        ),
    ],
)
def test_values(value, expected):
    (found,) = read(Result, results=[panel(result(POTASSIUM, value))])
    assert (found.comparator, found.value, found.unit, found.answer.name) == expected


def test_translations_narrative_flags_and_ranges():
    local = '<code code="K" codeSystem="1.2.9"><originalText><reference value="#k"/></originalText>'
    local += code(POTASSIUM, "translation") + "</code>"
    inside = '<interpretationCode code="HH"/><referenceRange><observationRange>'
    inside += "<text>3.5 - 5.1</text></observationRange></referenceRange>"
    narrative = '<content ID="k">K, <content revised="delete">urine</content>serum</content>'
    (found,) = read(
        Result, results=[result(local, 6.6, "mmol/L", inside=inside)], narrative=narrative
    )
    assert found.what.codes == ("urn:oid:1.2.9:K", "loinc:2823-3")
    assert "K, serum" in found.what.names
    assert (found.flags, found.low, found.high) == (("HH",), 3.5, 5.1)


def test_a_time_without_a_zone_takes_the_documents():
    times = ("20261130220000", "20261201080000+0000", "20261130000000")
    own, zoned, padded = (
        read(Result, results=[result(POTASSIUM, 4, when=t)])[0].when for t in times
    )
    assert own.instant == zoned.instant and own.iso == "2026-11-30"
    assert padded == padded.without_time


@pytest.mark.parametrize(
    "kind, section, entry",
    [
        (Problem, "problems", problem(DIABETES, **NEGATED)),
        (Problem, "problems", problem(DIABETES, concern="nullified")),
        (Problem, "problems", problem(DIABETES, inside="<subject><relatedSubject/></subject>")),
        (Problem, "problems", problem("snomed:160245001 No current problems")),
        (Allergy, "allergies", allergy("Peanut", **NEGATED)),
        (Allergy, "allergies", allergy("Penicillin", ended=20, concern="completed")),
        (Allergy, "allergies", allergy("No known drug allergies")),
        (Prescription, "medications", medication("warfarin", **NEGATED)),
        (Vaccination, "vaccines", vaccine("cvx:141", **NEGATED)),
        (Vaccination, "vaccines", vaccine("cvx:141", mood="INT")),
        (Procedure, "procedures", event("procedure", "cpt:45378", status="aborted")),
        (Procedure, "procedures", event("procedure", "cpt:45378", mood="RQO")),
        (Result, "results", result(POTASSIUM, 7, status="nullified")),
        (Result, "results", result(POTASSIUM, 7, mood="GOL")),
        (Result, "results", result(POTASSIUM, '<value nullFlavor="NA"/>', status="active")),
        (Visit, "encounters", event("encounter", "cpt:99213", mood="APT")),
    ],
)
def test_what_is_denied_planned_or_voided_is_no_fact(kind, section, entry):
    assert read(kind, **{section: [entry]}) == []


def test_whether_a_drug_is_still_taken():
    def taken(*entries):
        return [each.active for each in read(Prescription, medications=entries)]

    completed = medication("warfarin", status="completed")
    # A list in which everything is "completed" says nothing by that word.
    assert taken(completed, medication("digoxin", ended=3, status="completed")) == [True, False]
    assert taken(completed, medication("digoxin", mood="INT")) == [False, True]
    ended = medication("warfarin", status="aborted"), medication("x", status="suspended")
    assert taken(*ended) == [False, False]
    assert [each.on_hold for each in read(Prescription, medications=ended)] == [False, True]


def test_a_dose_and_its_rhythm():
    inside = '<effectiveTime xsi:type="PIVL_TS"><period value="12" unit="h"/></effectiveTime>'
    inside += '<doseQuantity value="500" unit="mg"/>'
    inside += related(
        "COMP", act("substanceAdministration", code("loinc:76662-6"), "<text>With food</text>")
    )
    (found,) = read(Prescription, medications=[medication("metformin", inside=inside)])
    assert (found.dose, found.dose_unit, found.doses_per_day, found.sig) == (
        500,
        "mg",
        2,
        "With food",
    )


def test_an_allergy_with_its_reaction_and_severity():
    severity = act("observation", '<code code="SEV"/>', code("snomed:24484000", "value"))
    hives = act("observation", code("Hives", "value"), related("SUBJ", severity))
    entry = allergy("rxnorm:7980 Penicillin G", concern="completed", inside=related("MFST", hives))
    entry = entry.replace("</act>", related("SUBJ", severity) + "</act>")
    (found,) = read(Allergy, allergies=[entry])
    assert (str(found.what), str(found.reactions[0]), found.severe) == (
        "Penicillin G",
        "Hives",
        True,
    )


def test_encounters_and_the_plan():
    stay = event("encounter", "cpt:99284", inside=related("SUBJ", problem("icd10:I21.4 NSTEMI")))
    asked = event("observation", "loinc:4548-4", days=-7, mood="RQO", status="active")
    booked = event("encounter", "Follow-up", days=-14, mood="APT", status="active")
    text = document(encounters=[stay], plan=[asked, booked])
    assert [(v.setting, str(v.reasons[0])) for v in read(Visit, text)] == [
        (Setting.EMERGENCY, "NSTEMI")
    ]
    assert [str(each.what) for each in read(Problem, text)] == ["NSTEMI"]
    assert [(each.open, each.due.iso) for each in read(Order, text)] == [(True, "2026-12-08")]
    assert [each.when.iso for each in read(Appointment, text)] == ["2026-12-15"]


@pytest.mark.parametrize(
    "sections, status",
    [
        ({"results": [panel(result(POTASSIUM, 4, "mmol/L"))]}, "fired"),
        ({}, "unknown"),
        ({"results": []}, "unknown"),
        ({"results": "A1c 6.9% last month"}, "unknown"),
        ({"vitals": [result("loinc:8867-4", 70, "/min")]}, "unknown"),
        ({"results": [panel(result(POTASSIUM, 4, "mmol/L"))], "kind": "11506-3"}, "unknown"),
    ],
)
def test_only_a_summarys_coded_results_can_make_a_test_overdue(practice, sections, status):
    practice.file(document(problems=[problem(DIABETES)], **sections))
    assert practice.status("dm-a1c-overdue", practice.only.patient.id) == status


def test_none_known_is_not_no_information(practice):
    nothing = '<code nullFlavor="NI"/>'
    practice.file(
        document(allergies=[allergy(nothing, **NEGATED)], medications=[medication(nothing)])
    )
    assert not practice.only.is_missing_some(Allergy)
    assert practice.only.is_missing_some(Prescription) and practice.only.facts == ()


def test_results_without_vital_signs_leave_the_pressure_unknown(practice):
    practice.file(
        document(problems=[problem("icd10:I10")], results=[result(POTASSIUM, 4, "mmol/L")])
    )
    verdicts = practice.assessment(practice.only.patient.id).verdicts
    assert any("no vital signs" in each.reason for each in verdicts)


@pytest.mark.parametrize("order", [1, -1])
def test_a_later_summary_updates_and_doubles_nothing(practice, order):
    def summary(days, value, id, drugs, ended=None):
        results = [
            result(POTASSIUM, value, "mmol/L", f"{day(40)}0930", f'<id root="{id}"/>'),
            result("loinc:4548-4", 7.1, "%", 40, f'<id root="{id}"/>'),
        ]
        return document(
            days,
            results=[panel(*results)],
            medications=map(medication, drugs),
            problems=[problem(DIABETES), problem("Pneumonia", ended=ended)],
            allergies=[allergy("Penicillin" if days else "Latex")],
        )

    both = [
        summary(30, 6.4, "a", ["warfarin", "metformin"]),
        summary(0, 4.4, "b", ["metformin"], 5),
    ]
    for text in both[::order]:
        practice.file(text)
    assert sorted(each.value for each in practice.held(Result)) == [4.4, 7.1]
    assert sorted((str(e.what), e.active) for e in practice.held(Prescription)) == [
        ("metformin", True),
        ("warfarin", False),
    ]
    assert sorted(each.active for each in practice.held(Problem)) == [False, True]
    assert len(practice.held(Allergy)) == 2
    again = practice.file(both[0])
    assert (again.added, again.changed) == (0, 0)


@pytest.mark.parametrize(
    "later", [{"keeper": "9.9"}, {"kind": "11506-3"}, {"medications": "See chart"}]
)
def test_only_the_same_keepers_whole_list_stops_a_drug(practice, later):
    practice.file(document(30, medications=[medication("warfarin")]))
    practice.file(document(0, **{"medications": [medication("metformin")]} | later))
    assert all(each.active for each in practice.held(Prescription))


def test_notes_and_narrative_are_read_as_documents(practice):
    def note(text):
        template = '<templateId root="2.16.840.1.113883.10.20.22.4.202"/>'
        return act("act", template, code("Progress note"), at(3), text)

    packed = b64encode(b"Quit smoking in May").decode()
    notes = [
        note("<text>Feels <content>well</content></text>"),
        note(f'<text representation="B64">{packed}</text>'),
    ]
    table = "<table><tr><td>Warfarin</td><td>5 mg</td></tr></table>"
    imported = practice.file(document(notes=notes, medications=table))
    assert imported.notes[0].endswith("kept as a note: Medications")
    id = practice.only.patient.id
    cited = (
        evidence.cited(practice.workspace, id, each.source, ()) for each in practice.held(Document)
    )
    assert {each.document.text for each in cited} == {
        "Feels well",
        "Quit smoking in May",
        "Medications\nWarfarin | 5 mg",
    }


def test_the_source_is_kept_in_words_and_as_it_came(practice):
    practice.file(document(results=[result(POTASSIUM, 6.6, "mmol/L")]))
    (fact,) = practice.held(Result)
    shown = patients.source_record(practice.workspace, practice.only.patient.id, fact.source)
    assert (shown.format, dict(shown.fields)["Result"]) == ("C-CDA", "6.6 mmol/L")
    assert shown.content.startswith("<observation")


WHOLE = document(results=[panel(result(POTASSIUM, 4.2, "mmol/L"))], medications=[medication("é")])


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{WHOLE}",
        f"\r\n{WHOLE}",
        WHOLE.replace("UTF-8", "UTF-16").encode("utf-16"),
        WHOLE.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        WHOLE.replace(' xmlns="urn:hl7-org:v3"', ""),
        WHOLE.replace(
            "<ClinicalD", "<?xml-stylesheet href='cda.xsl'?><!-- <section> --><ClinicalD"
        ),
    ],
    ids=range(6),
)
def test_however_it_is_saved(content):
    assert [r.facts for r in parcel_of(content).records] == [
        r.facts for r in parcel_of(WHOLE).records
    ]


@pytest.mark.parametrize(
    "content, why",
    [
        ('<section><value xsi:type="PQ"/></section>', "only a fragment"),
        (WHOLE[:-200], "damaged or cut off"),
        (
            WHOLE.replace("<ClinicalD", '<!DOCTYPE x [<!ENTITY e SYSTEM "own.txt">]><ClinicalD'),
            "DOCTYPE",
        ),
        (WHOLE.replace("recordTarget", "other"), "names no patient"),
        (WHOLE.replace("<custodian>", "<recordTarget/><custodian>"), "more than one patient"),
        (WHOLE.replace("<title>", "<a>" * 3000 + "</a>" * 3000 + "<title>"), "depth"),
        (WHOLE + " " * (1 << 20), "at most 1 MiB"),
    ],
    ids=lambda each: each if len(each) < 25 else "",
)
def test_what_is_refused_says_why(monkeypatch, content, why):
    monkeypatch.setattr(limits, "CCDA_DOCUMENT", 1 << 20)
    parcel = parcel_of(content)
    assert parcel.records == [] and why in parcel.faults[0].message


def test_a_cut_off_document_marks_its_patients_chart_alone(practice):
    practice.file(WHOLE), practice.file(document(mrn="9", given="Ann"))
    practice.file(WHOLE[:-200], "later.xml")
    assert {c.patient.mrn: bool(c.damaged) for c in practice.charts().values()} == {
        "4417": True,
        "9": False,
    }
    practice.file(WHOLE, "later.xml")
    assert not any(chart.damaged for chart in practice.charts().values())


def test_no_attribute_can_crash_the_reader():
    text = document(
        results=[panel(result(POTASSIUM, 4, "mmol/L"))],
        medications=[
            medication("x", inside='<effectiveTime><period value="1" unit="h"/></effectiveTime>')
        ],
        problems=[problem(DIABETES)],
        allergies=[allergy("Latex")],
        encounters=[event("encounter", "cpt:99213")],
        plan=[event("act", "Referral", mood="RQO")],
    )
    chance = random.Random(6)
    odd = ["", "0", "-1", "1e999", "nan", "99999999", "00000000", "2026130", "20261129+9999", "²"]
    for _ in range(300):
        pieces = text.split('"')
        for place in chance.sample(range(9, len(pieces), 2), 5):
            pieces[place] = chance.choice(odd)
        assert parcel_of('"'.join(pieces)).records


def test_what_two_sections_both_say_is_read_once():
    weight = result("loinc:29463-7", 80, "kg")
    assert len(read(Result, results=[weight], vitals=[weight])) == 1


def test_an_active_entry_elsewhere_stops_no_drug_and_an_open_concern_keeps_its_allergy():
    text = document(
        medications=[medication("warfarin", status="completed")],
        plan=[medication("apixaban", mood="INT")],
        allergies=[allergy("Penicillin", ended=0)],
    )
    assert [each.active for each in read(Prescription, text)] == [True]
    assert len(read(Allergy, text)) == 1


def test_a_procedure_note_tells_of_its_procedure():
    done = f"<serviceEvent>{code('cpt:45378')}{at(9)}</serviceEvent>"
    done = f"<documentationOf>{done}</documentationOf>"
    text = document(kind="28570-0").replace("<custodian>", f"{done}<custodian>")
    assert [each.what.codes for each in read(Procedure, text)] == [("cpt:45378",)]


@pytest.mark.parametrize("shown, name", [("Creatinine", "urine Creatinine"), ("Unknown", "")])
def test_a_test_with_no_code_keeps_its_name_and_its_panels_specimen(shown, name):
    what = f'<code nullFlavor="UNK" displayName="{shown}"/>'
    (found,) = read(Result, results=[panel(result(what, 30, "mg/dL"), what="Urine microalbumin")])
    assert found.what.name == name


def test_a_flag_given_only_in_words():
    flag = code("Critical high", "interpretationCode")
    (found,) = read(Result, results=[result(POTASSIUM, 6.1, "mmol/L", inside=flag)])
    assert found.flags == ("HH",)


@pytest.mark.parametrize("said, is_taken", [("Discontinued", False), ("Active", True)])
def test_a_completed_medication_is_as_its_row_in_the_narrative_says(said, is_taken):
    drug = medication("Warfarin", status="completed", inside='<text><reference value="#m"/></text>')
    row = f'<text><table><tr ID="m"><td>Warfarin</td><td>{said}</td></tr></table></text>'
    text = document(medications=[drug]).replace("<entry>", f"{row}<entry>")
    assert [each.active for each in read(Prescription, text)] == [is_taken]


@pytest.mark.parametrize("declared, saved", [("utf-16", "utf-8"), ("utf-8", "cp1252")])
def test_a_wrongly_declared_encoding_is_named(declared, saved):
    body = document(family="Peña").rpartition("?>")[2]
    [fault] = parcel_of(f'<?xml version="1.0" encoding="{declared}"?>{body}'.encode(saved)).faults
    assert "encoding that its first line names" in fault.message


@pytest.mark.parametrize(
    "old, new",
    [
        ('<code code="30954-2"/>', ""),
        ('<code code="30954-2"/><title>Results', "<title>Lab Results"),
        ("30954-2", "26436-6"),
        ("</entry>\n<entry>", ""),
        (' codeSystem="2.16.840.1.113883.6.1"', ""),
    ],
    ids=["no code", "another title", "laboratory studies", "one entry", "no code system"],
)
def test_loosely_written_results_are_not_lost(old, new):
    text = document(
        results=[result("loinc:2951-2", 140, "mmol/L"), result(POTASSIUM, 6.8, "mmol/L")]
    )
    assert old in text
    found = read(Result, text.replace(old, new))
    assert [each.what.codes for each in found] == [("loinc:2951-2",), ("loinc:2823-3",)]


@pytest.mark.parametrize(
    "words, is_known",
    [
        ("No known allergies.", True),
        ("None", True),
        ("No known drug allergies; latex: hives", False),
        ("No information", False),
        ("", False),
    ],
)
def test_a_section_may_say_in_words_that_there_are_none(practice, words, is_known):
    practice.file(document(allergies=words))
    assert practice.only.is_missing_some(Allergy) is not is_known
