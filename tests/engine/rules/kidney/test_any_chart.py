from hypothesis import given, settings
from hypothesis import strategies as st

from engine.findings.verdicts import Status
from engine.snapshot import Snapshot
from tests.support.charts import AS_OF, BOOK, TODAY, chart, diagnosis, drug, lab, person

RULES = [rule for id, rule in BOOK.rules.items() if id.startswith(("dm-", "kid-"))]
VALUES = {
    "a1c": [5.9, 6.5, 8, 11],
    "glucose": [50, 65, 320],
    "fasting_glucose": [110, 130],
    "creatinine": [0.8, 1.4, 2.2, 39],
    "egfr": [1, 25, 45, 60],
    "uacr": [0, 30, 300, 900],
    "potassium": [3.1, 4.4, 5.7],
    "sodium": [127, 151],
    "bicarbonate": [16],
    "ast": [30, 90],
    "alt": [30],
    "platelets": [120],
}
AGO = st.sampled_from([2, 2, 20, 100, 200, 380, 800, None])


@st.composite
def results(draw):
    test = draw(st.sampled_from(sorted(VALUES)))
    comparator = draw(st.sampled_from(["", "", "", "", "<", ">", "<=", ">="]))
    value = draw(st.sampled_from(VALUES[test]))
    return lab(test, f"{comparator}{value}", draw(AGO), hospital=draw(st.integers(0, 5)) == 5)


CODES = ["E11.9", "E10.9", "N18.4", "N17.9", "I10", "I25.10", "R31.9", "R73.03", "E16.2"]
DRUGS = ["metformin", "Lantus", "glipizide", "lisinopril", "Farxiga", "furosemide", "glucagon"]
FACTS = st.one_of(
    st.lists(results(), min_size=3, max_size=8),
    st.builds(diagnosis, st.sampled_from([f"icd10:{code}" for code in CODES]), AGO),
    st.builds(drug, st.sampled_from(DRUGS), ago=AGO),
)
PEOPLE = st.builds(person, st.sampled_from([45, 80, None]), st.sampled_from(["female", "unknown"]))


@settings(max_examples=150)
@given(PEOPLE, st.lists(FACTS, min_size=4, max_size=14))
def test_diabetes_and_kidney_rules_explain_themselves_on_any_chart(patient, facts):
    snapshot = Snapshot(chart(patient, *facts), AS_OF)
    for rule in RULES:
        found = rule.judge(snapshot, TODAY)
        assert found.status is Status.CLEAR or found.reason
        for finding in found.findings:
            assert finding.steps and finding.since <= TODAY and "None" not in finding.headline
