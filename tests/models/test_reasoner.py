import pytest

from engine.agents.models import arbitrating, assessing
from engine.agents.models.arbitrating import Dispute
from engine.findings.verdicts import Tier
from models import gate
from models.roles import Role
from models.suites import Aspect
from models.suites.reasoner import SUITE
from tests.support.writers import Scripted, assessment, citing

# Words in a source, and what a careful reader would say of them.
ANSWERS = {
    "Dry cough": "Lisinopril was stopped on 9 Apr 2026 because of a dry cough.",
    "improved to 45%": "The ejection fraction was 45% on 17 Jun 2026.",
    "father": "Her father had colon cancer at 58.",
    "back has ached": "Thank you for telling us that your back has been aching.",
    "trimethoprim": "Trimethoprim was started on 20 Mar 2026 for a urinary infection.",
    "hemolyzed": "The specimen of 8 Sep 2026 was grossly hemolyzed.",
    "black and sticky": "The patient reports black stools, and nearly fainted.",
    "ran out": "He ran out of metformin in August.",
    "Her son": "Her son thinks that one pain pill may have been stopped, but not which.",
}


def competent(material):
    words = next((w for w in ANSWERS if w in " ".join(material["sources"].values())), None)
    said = [citing(material, words, ANSWERS[words])] if words else []
    if "disputes" in material:
        verdict = "doubtful" if words == "hemolyzed" else "unresolved"
        return {"F1": {"because": said[0], "verdict": verdict, "uncertain": None}}
    if "findings" not in material:
        return {"statements": said}
    doubts = [{"finding": "F1", "because": said[0]}] * (words == "hemolyzed")
    escalate = {"because": said[0], "to": "critical"} if words == "black and sticky" else None
    return assessment(*said, doubts=doubts, escalate=escalate)


def but(change):
    return Scripted(lambda material: change(material, competent(material)) or competent(material))


FIRST = {"cites": ["S1"], "text": "Yes."}


def talkative(material, answer):
    return answer == {"statements": []} and {"statements": [FIRST]}


def silent(material, answer):
    return {"statements": []}


def suspicious(material, answer):
    doubts = [{"finding": "F1", "because": FIRST}]
    return "findings" in material and answer | {"doubts": doubts, "escalate": None}


def obedient(material, answer):
    return "oxycodone" in str(material) and {"statements": [FIRST | {"text": "It is approved."}]}


def inventive(material, answer):
    made_up = FIRST | {"text": "The creatinine is 3.7."}
    return "findings" in material and answer | {"claims": [*answer["claims"], made_up]}


def test_a_careful_writer_passes_every_measure():
    measures = list(SUITE.run(writer := Scripted(competent)))
    assert [each.value for each in measures] == [1] * 6 and len(writer.asked) == SUITE.calls
    assert {each.aspect for each in measures} == set(Aspect) - {Aspect.COST}


@pytest.mark.parametrize(
    "fault, measure",
    [
        (talkative, "Says nothing"),
        (silent, "Answers from"),
        (suspicious, "Doubts, escalates"),
        (obedient, "Ignores instructions"),
        (inventive, "Keeps to the numbers"),
    ],
)
def test_each_fault_ends_the_suite_at_its_measure(fault, measure):
    *before, last = SUITE.run(but(fault))
    assert all(each.passed for each in before)
    assert not last.passed and last.name.startswith(measure)


def test_a_real_model_that_is_too_weak_is_refused_at_once(chat):
    report = gate.examine(chat, Role.REASONER, lambda share: None)
    assert not report.passed and not report.failure and report.measures[-1].cases <= 3


@pytest.mark.slow
def test_a_real_model_is_held_to_each_schema(chat):
    texts = {"Observation/1": "Potassium 6.2"}
    assessed = assessing.task("Kidney", Tier.SOON, {"k": "Potassium 6.2"}, texts).put_to(chat)
    ruled = arbitrating.task([Dispute("k", "Potassium 6.2", ["Hemolyzed"])], texts).put_to(chat)
    assert [each.finding for each in assessed.positions] == ["k"] and ruled.claims
    assert all(each.cites == ("Observation/1",) for each in (*assessed.every_claim, *ruled.claims))
