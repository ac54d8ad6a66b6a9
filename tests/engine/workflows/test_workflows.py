import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.extraction.documents import Document, Passage
from engine.workflows import all_workflows
from engine.workflows.workflow import Request, Searched, Unsuitable
from tests.engine.workflows.drafting import draft, said
from tests.support import charts
from tests.support.agents import HYPERKALEMIA
from tests.support.charts import (
    allergy,
    diagnosis,
    drug,
    lab,
    message,
    ordered,
    person,
    pressure,
    procedure,
    visit,
    when,
)

DIABETES, HYPERTENSION = diagnosis("type 2 diabetes"), diagnosis("hypertension")
CKD = diagnosis("chronic kidney disease")
FACTS = [
    *HYPERKALEMIA,
    *(DIABETES, HYPERTENSION, CKD, diagnosis("heart failure"), diagnosis("atrial fibrillation")),
    *(diagnosis("coronary artery disease", ago=None), diagnosis("hospice care"), person(None)),
    *(lab("egfr", "<60"), lab("egfr", 22), lab("a1c", 9.6), lab("ldl", 140, unit="furlongs")),
    *(lab("ejection_fraction", 30), pressure(170, 95), lab("inr", 6.1), drug("warfarin 5 mg")),
    *(drug("zzz"), allergy("statin"), allergy("lisinopril", "angioedema"), visit(5, "inpatient")),
]


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from(FACTS), max_size=10),
    st.sampled_from([(), ("Prescription",), ("Result", "Allergy")]),
)
def test_every_line_of_every_draft_cites_this_chart(items, lacks):
    items = [*items, message("I feel dizzy")]
    found = charts.review(*items, lacks=lacks)
    chart = found.snapshot.chart
    sources = {fact.source for fact in (chart.patient, *chart.facts)}
    for name, workflow in all_workflows().items():
        paper = workflow.draft(Request(found, charts.BOOK, "potassium" * (name == "ask")))
        assert paper.lines and paper.as_text()
        assert {e.source for line in paper.lines for e in line.evidence} <= sources


def test_nothing_is_drafted_for_the_dead():
    with pytest.raises(Unsuitable, match="Died on"):
        draft("handout", person(died=when(3)))


def test_a_summary_leads_with_who_they_are_and_what_is_wrong():
    paper = draft("summary", person(70, "female"), HYPERTENSION, DIABETES, *HYPERKALEMIA)
    assert paper.lead[0].text == "70-year-old woman with type 2 diabetes and hypertension."
    assert said(paper, "Needs attention").startswith("Critical: Potassium 6.2")
    assert "Potassium 6.2 mmol/L on 30 Nov 2026. High. Was 4.6" in said(paper, "Results")


@pytest.mark.parametrize("name", ["summary", "handout", "referral"])
def test_a_list_that_could_not_be_read_is_not_called_empty(name):
    assert "No allergies recorded" in said(draft(name, HYPERTENSION))
    unread = said(draft(name, HYPERTENSION, lacks=["Allergy", "Prescription"]))
    assert "allergies could not be read" in unread and "medications could not be read" in unread
    assert "No allergies" not in unread


def test_an_unread_allergy_list_rules_nothing_out():
    asked = draft("ask", drug("lisinopril"), about="Allergic to lisinopril?", lacks=["Allergy"])
    assert "Cannot tell" in asked.as_text() and "No allergy" not in asked.as_text()


def test_a_handout_gives_the_crisis_line_after_thoughts_of_suicide():
    assert "988" in draft("handout", lab("phq9_self_harm", 2)).as_text()


def test_a_handout_gives_no_directions_for_a_drug_that_the_card_would_hold():
    items = (drug("atorvastatin 20 mg", "One at night"), drug("lisinopril 20 mg", "One a day"))
    text = draft("handout", *items, lab("potassium", 6.4)).as_text(cited=False)
    assert "One at night" in text and "One a day" not in text
    assert "call the office right away" in text and "Sources" not in text


COMPLETE = (CKD, lab("egfr", 27), lab("uacr", 400), pressure(128, 76))


@pytest.mark.parametrize(
    "items, gaps, disposition",
    [
        (COMPLETE, {}, "Ready to send"),
        (COMPLETE[:2], {}, "Not ready. Still needed: urine albumin/creatinine ratio and blood"),
        (
            (*COMPLETE[:3], pressure(128, 76, ago=400)),
            {},
            "Not ready. Still needed: blood pressure",
        ),
        ((*COMPLETE, lab("potassium", 6.5)), {}, "Treat the acute problem first"),
        ((*COMPLETE, ordered("Referral to nephrology")), {}, "Already referred"),
        ((*COMPLETE, visit(60, reason="Nephrology consultation")), {}, "Already under their care"),
        ((CKD,), {"lacks": ["Result"]}, "Cannot tell"),
        ((lab("egfr", 95),), {}, "No reason found"),
    ],
)
def test_a_referral_has_one_disposition(items, gaps, disposition):
    (lead,) = draft("referral", *items, about="nephrology", **gaps).lead
    assert str(lead).startswith(disposition)


def test_a_run_of_citations_is_a_range():
    falling = [lab("egfr", 25 + 5 * n, 2 + 150 * n) for n in range(5)]
    assert "[2–6]" in draft("referral", *falling, about="nephrology").as_text()


def test_a_referral_that_cannot_wait_is_not_held_up_by_its_checklist():
    paper = draft("referral", diagnosis("mechanical heart valve"), drug("apixaban 5 mg"))
    assert paper.title.endswith("cardiology") and paper.lead[0].text == "Send now"


@pytest.mark.parametrize(
    "items, expected",
    [
        ((DIABETES, lab("egfr", 38)), "Metformin: not now. Latest eGFR 38. Wait until eGFR is"),
        ((DIABETES, diagnosis("diabetic ketoacidosis")), "SGLT2 inhibitor: ruled out. History of"),
        ((DIABETES, diagnosis("pancreatitis")), "GLP-1 receptor agonist: ruled out"),
        ((DIABETES, allergy("insulin glargine")), "Insulin: ruled out. Allergic to"),
        ((DIABETES, drug("zzz")), "Insulin: cannot tell. The medication “zzz” was not recognized"),
        ((DIABETES, diagnosis("hospice care")), "Insulin: ruled out. In hospice care"),
        ((HYPERTENSION, lab("sodium", 131)), "Thiazide: not now. Latest sodium 131"),
        ((HYPERTENSION, drug("furosemide 20 mg")), "Thiazide: not needed. Takes furosemide"),
        ((HYPERTENSION, diagnosis("angioedema")), "If chosen: Start an ARB"),
        ((HYPERTENSION, *HYPERKALEMIA), "taking lisinopril. On the card: Hold lisinopril"),
        ((HYPERTENSION, *HYPERKALEMIA), "Thiazide: not now"),
        ((diagnosis("coronary artery disease"),), "Statin: advised"),
        (
            (diagnosis("heart failure"), lab("egfr", 60, ago=30), lab("egfr", 40)),
            "SGLT2 inhibitor: not now. eGFR 40",
        ),
    ],
)
def test_options_say_what_rules_each_out(items, expected):
    assert expected in said(draft("options", *items))


def test_work_up_is_not_asked_for_twice():
    work_up = said(draft("options", *HYPERKALEMIA, ordered("ECG", ago=0)), "Work-up")
    assert "Order ECG. Already ordered" in work_up and "Order basic metabolic panel" in work_up


ASKED = (*HYPERKALEMIA, procedure("colonoscopy"), allergy("penicillin"), DIABETES)


@pytest.mark.parametrize(
    "question, expected",
    [
        ("What was the last potassium?", "Potassium 6.2"),
        ("When was his last colonoscopy?", "Colonoscopy, 1 Dec 2025"),
        ("Is he on an ACE inhibitor?", "Lisinopril 20 mg"),
        ("Can he have amoxicillin?", "Allergy or intolerance: penicillin"),
        ("Any allergies?", "Penicillin"),
        ("Allergic to lisinopril?", "No allergy to that drug is on the list"),
        ("What is he taking?", "Spironolactone 25 mg"),
        ("Does he have diabetes?", "(active)"),
        ("Has he had a seizure?", "Found nothing"),
        ("the", "Found nothing"),
    ],
)
def test_a_question_is_answered_from_the_record(question, expected):
    assert expected in said(draft("ask", *ASKED, about=question))


def test_a_passage_is_quoted_only_if_it_is_about_the_question():
    text = "She cooks with a salt substitute."
    note = Document("Document/1", "", when(3), "Note", text, unread="Page 2 is a picture")

    def search(question):
        return Searched([Passage.of(note, (0, len(text)))], [note])

    (quoted,) = draft("ask", about="Does she use salt substitutes?", search=search).parts[0].lines
    assert (quoted.text, quoted.span) == (f"“{text}”", (0, len(text)))
    nothing = draft("ask", about="Does she drive or cook meth at night?", search=search)
    assert nothing.lead[0].text == "Found nothing" and "Page 2 is a picture" in nothing.cautions[0]


def test_a_passage_that_is_only_near_in_meaning_is_not_called_an_answer():
    note = Document("Document/1", "", when(3), "Note", "Winded on the stairs.")
    found = Searched([Passage.of(note, (0, 21))], [note], by_meaning=True)
    paper = draft("ask", about="Any dyspnea?", search=lambda question: found)
    assert paper.lead[0].text == "Found nothing" and paper.verbatim and "Winded" in said(paper)
