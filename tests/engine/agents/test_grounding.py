import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from engine.agents import grounding
from engine.agents.contracts import Assessment, Claim, Draft, DraftKind, Position, Raise, Stance
from engine.agents.gateway import Gateway
from engine.agents.tools import TOOLS
from engine.findings.verdicts import Tier
from engine.terminology import LAB
from tests.support.agents import AGENT, HYPERKALEMIA, case, unguarded
from tests.support.charts import allergy, diagnosis, drug, lab, message, pressure

SOURCES = [
    "Potassium 6.2 mmol/L, 1 Jan 2027",
    "Creatinine 1.62 mg/dL on 1 Jan 2027, up 37% from a baseline of 1.19",
    "eGFR 33 on 1 Jan 2027, down 31% from 48 on 23 Dec 2026",
    "INR 5.6, up from 2.6 on 7 Dec 2026, 5 days after trimethoprim was started",
    "Blood pressure 192/108 on 30 Dec 2026",
    "Lisinopril: Lisinopril 20 MG Oral Tablet, 3 May 2026",
    "Spironolactone: Spironolactone 25 MG Oral Tablet, 23 Dec 2026",
    "Escitalopram: Escitalopram 10 mg, 4 Apr 2026",
    "Naproxen was stopped on 29 Dec 2026",
    "Troponin <14 ng/L, 2 Jan 2027",
    "Sodium 128 mmol/L on 1 Jan 2027, low",
    "A1c 11.4%, 27 Dec 2026",
    "Weight 81.6 kg, 1 Jan 2027",
    "Platelets 1,250 ×10⁹/L, 1 Jan 2027",
]
TRUE = [
    *SOURCES,
    "K 6.2",
    "eGFR on 23 Dec was 48",
    "eGFR is down 31% to 33 on 1 Jan",
    "Potassium 6.2 with a 33 eGFR, and a 37% rise in creatinine",
    "Creatinine 1.62 (baseline 1.19) on 1 Jan 2027",
    "Naproxen was stopped so lisinopril is the likely cause",
    "Potassium was 6.2 mEq/L on January 1, 2027",
    "Potassium 6.20 (2027-01-01)",
    "On 1 Jan, potassium was 6.2",
    "Potassium was 6.2 on 1/1/2027 and creatinine 1.6",
    "Creatinine rose 37% from 1.19 mg/dL to 1.62 mg/dL",
    "Creatinine is 37 percent above baseline",
    "eGFR fell from 48 to 33 mL/min/1.73m2",
    "An eGFR of 33 may need a second look",
    "eGFR was 48 in December",
    "The INR is 5.6, five days after trimethoprim was started",
    "BP 192/108 mmHg",
    "Systolic pressure was 192 on 30 Dec",
    "Takes lisinopril 20 mg and spironolactone 25 mg",
    "Takes 25 mg of spironolactone with 20 mg lisinopril",
    "Takes Aldactone",
    "Lisinopril since May 2026",
    "No longer takes naproxen",
    "Troponin was under 14",
    "Sodium is low at 128",
    "HbA1c 11.4%",
    "Weighs 82 kg",
    "Platelets 1250",
    "Recheck potassium and follow up on magnesium",
    "Spironolactone should be stopped",
]
FALSE = {
    "do not have the number": [
        "Potassium 6.9",
        "Potassium 6",
        "K6.9",
        "Potassium ６.９",
        "Potassium 6,9",
        "Potassium is seven",
        "It began forty days ago",
        "It began twenty-one days ago",
        "Weighs 2027 kg",
        "Platelets 250",
        "Takes lisinopril x3",
    ],
    "is not in": [
        "Potassium 6.2 mg/dL",
        "Lisinopril 20 mcg",
        "Lisinopril 20g",
        "Weight 81.6 lb",
        "Creatinine 1.62 µmol/L",
        "Creatinine 37 mg/dL",
        "Trimethoprim was started 5 weeks before",
        "INR 5.6 mg",
    ],
    "is not the": [
        "Potassium 5.6",
        "Potassium was high at 5.6",
        "Potassium (5.6)",
        "Potassium=5.6",
        "Potassium is now dangerously high at 5.6",
        "Her potassium, 5.6, is high",
        "She has a 5.6 potassium",
        "Potassium on 1 Jan was 5.6",
        "Creatinine rose from 1.19 to 5.6",
        "Sodium level today: 192",
        "Lisinopril, 25 mg",
        "INR 6.2",
        "Creatinine 37",
        "INR 5",
        "BP 108/192",
        "Diastolic 192",
        "Lisinopril 25 mg",
        "Takes 20 mg of spironolactone",
    ],
    "do not have the date": [
        "Potassium 6.2 on 3 Jan 2027",
        "Potassium 6.2 on 1 Jan 2026",
        "Potassium 6.2 in October",
        "On lisinopril since 2019",
        "Potassium 6.2 on 6/2",
    ],
    "is not from": [
        "Potassium 6.2 on 23 Dec 2026",
        "On 23 Dec, potassium was 6.2",
        "eGFR 48 on 1 Jan 2027",
        "eGFR on 23 Dec was 33",
        "eGFR 33 (23 Dec 2026)",
        "INR 5.6 on 7 Dec 2026",
        "Creatinine 1.19 on 1 Jan 2027",
    ],
    "do not mention": [
        "Takes warfarin",
        "Takes Coumadin",
        "Takes war\u200bfarin",
        "Takes citalopram",
        "Is not warfarin the cause?",
        "Ferritin is low",
    ],
    "another bound": ["Troponin 14", "Troponin above 14", "Potassium >6.2"],
    "the opposite": [
        "Creatinine fell to 1.62",
        "eGFR is up 31%",
        "Sodium is high",
        "Sodium is normal",
        "Takes naproxen",
        "Naproxen was started on 29 Dec 2026",
    ],
    "do not say “": [
        "Creatinine doubled",
        "Allergic to lisinopril",
        "Sodium is not low",
        "Lisinopril 20 mg twice daily",
        "Potassium 6.2 yesterday",
    ],
    "was stopped": ["Lisinopril was stopped", "Is not taking spironolactone"],
    "nothing about": ["Lisinopril was started on 23 Dec 2026"],
}


def fault(claim, sources=SOURCES):
    return next(grounding.mismatches(claim, sources), "")


@pytest.mark.parametrize("claim", TRUE)
def test_a_true_claim_passes(claim):
    assert fault(claim) == ""


@pytest.mark.parametrize("claim, why", [(c, why) for why, claims in FALSE.items() for c in claims])
def test_a_false_claim_is_refused_for_the_right_reason(claim, why):
    assert why in fault(claim)


analytes = st.sampled_from([each for each in LAB if each.key != "phq9_self_harm"])
values = st.integers(1, 9999).map(lambda tenths: tenths / 10)
days = st.dates().map(lambda day: f"{day.day} {day:%b} {2000 + day.year % 30}")


@given(st.lists(analytes, min_size=2, max_size=2, unique_by=id), st.data())
def test_no_part_of_one_result_can_be_given_to_another(pair, data):
    numbers, dates = (
        data.draw(st.lists(s, min_size=2, max_size=2, unique=True)) for s in (values, days)
    )

    def result(name, value, day):
        return f"{pair[name].name} {numbers[value]} {pair[name].unit} on {dates[day]}"

    sources = [result(0, 0, 0), result(1, 1, 1)]
    assert fault(" and ".join(sources), sources) == ""
    for mixed in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
        assert fault(result(*mixed), sources)


pieces = st.sampled_from([*" ".join(SOURCES).split(), "\0", "may", "<", ".", ",", "(", "٣", "²"])


@given(st.lists(pieces).map(" ".join) | st.text(), st.text())
def test_any_text_can_be_checked_and_more_sources_never_lose_a_number(text, other):
    assert "do not have" not in fault(text, [text, other])


def test_whatever_a_tool_returns_can_be_quoted():
    more = (
        *pressure(192, 108),
        *(lab("creatinine", value, ago) for value, ago in ((1.0, 200), (1.1, 90), (1.9, 1))),
        lab("egfr", "<15"),
        lab("weight", 180, unit="[lb_av]"),
        drug("metformin 500 mg", "Take 2 tablets twice a day", ago=20),
        diagnosis("Type 2 diabetes"),
        allergy("penicillin", "hives"),
        message("Dizzy since 3 May, not taking the 25 mg pill. BP was 90/60 at 8:30"),
    )
    gateway = Gateway(
        case(*HYPERKALEMIA, *more), replace(AGENT["kidney"], tools=(*TOOLS,)), "", unguarded
    )
    plain = ("snapshot", "findings", "timeline", "medications", "drug_changes", "message_thread")
    read = [each for name in plain for each in gateway.call(name, {})]
    for name in ("labs", "trend"):
        read += (
            p
            for key in ("creatinine", "egfr", "potassium")
            for p in gateway.call(name, {"analyte": key})
        )
    assert len(read) > 25
    assert [(each.text, why) for each in read if (why := fault(each.text, [each.text]))] == []


@pytest.fixture
def potassium():
    return TOOLS["labs"].run(case(), "potassium", 1)[0]


def reasons(cites, passage, records):
    said = Assessment(claims=(Claim("Potassium 6.2", cites),))
    return [each.why for each in grounding.review(said, {passage.locator: passage}, records)]


def test_a_source_must_be_read_fresh_and_this_patients(potassium):
    cites, records = (potassium.locator,), case().records
    corrected = case(*HYPERKALEMIA[:3], lab("potassium", 6.4, ago=1)).records
    assert reasons(cites, potassium, records) == []
    assert reasons((), potassium, records) == ["It cites nothing"]
    assert "did not read" in reasons((*cites, "Result/2"), potassium, records)[0]
    assert "another patient" in reasons(cites, replace(potassium, patient="q"), records)[0]
    assert "since changed" in reasons(cites, potassium, corrected)[0]


def test_doubts_drafts_and_raises_are_checked_too(potassium):
    claims = [Claim(f"Potassium 7.{n}", (potassium.locator,)) for n in range(3)]
    said = Assessment(
        positions=(Position("any", Stance.DOUBTS, claims[0]),),
        drafts=(Draft(DraftKind.TASK, claims[1]),),
        priority=Raise(Tier.CRITICAL, claims[2]),
    )
    problems = grounding.review(said, {potassium.locator: potassium}, case().records)
    assert {each.claim for each in problems} == set(claims)
