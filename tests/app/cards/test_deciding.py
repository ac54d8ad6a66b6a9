"""A decision keeps its meaning when a step is reworded or a record is sent again."""

import pytest
from msgspec.structs import replace

from app.cards import deciding, reviewing
from engine.cards.memory import Reason
from engine.findings.steps import Verb
from tests.support import fhir
from tests.support.cards import card, open_findings
from tests.support.fhir import observation, patient, prescription


def test_a_reworded_task_keeps_its_finding_and_settles_it(practice):
    kidneys = observation("creatinine", 1.2, days=60), observation("creatinine", 1.5)
    practice.bundle(patient(age=76), observation("sodium", 118), *kidneys)
    shown = card(practice)
    (task,) = [step for step in shown.steps if step.text.startswith("Assess volume")]
    own = shown.finding_behind(task)
    assert own.tier < shown.tier
    steps = [shown.steps[0], replace(task, text="Check volume")]
    assert steps[0].verb is Verb.CALL
    approval = deciding.draft(practice.workspace, shown.id, steps)
    as_proposed = deciding.draft(practice.workspace, shown.id, [task]).writes[0]
    assert approval.writes[1].text == as_proposed.text.replace(task.text, "Check volume")
    deciding.approve(practice.workspace, approval)
    assert own.key not in open_findings(practice)


@pytest.mark.parametrize("reason", [Reason.WRONG_DATA, Reason.DISAGREE])
@pytest.mark.parametrize(
    "what, more",
    [
        ("potassium", {}),
        ("loinc:2524-7", {"unit": "mmol/L", "interpretation": [{"coding": [{"code": "HH"}]}]}),
    ],
)
@pytest.mark.parametrize("value, days, is_back", [(6.6, 3, False), (6.6, 1, True), (6.5, 1, True)])
def test_a_result_under_a_new_id_is_not_new_evidence(
    practice, reason, what, more, value, days, is_back
):
    practice.bundle(patient(), observation(what, 6.6, days=3, id="m", **more))
    deciding.reject(practice.workspace, card(practice).id, reason)
    for id in "az":
        practice.lines(observation(what, value, days=days, id=id, **more))
        assert any(key.startswith("crit-") for key in open_findings(practice)) is is_back


def test_a_rejection_ends_when_an_import_raises_the_dose(practice):
    def oxycodone(mg, days):
        sig = [{"text": "1 tab four times daily"}]
        return prescription(f"oxycodone {mg} mg tablet", days, id="mm", dosageInstruction=sig)

    practice.bundle(patient(), oxycodone(20, days=10))
    deciding.reject(practice.workspace, card(practice).id, Reason.DECLINED)
    assert "med-opioid-naloxone" not in open_findings(practice)
    practice.lines(oxycodone(80, days=1))
    assert "dose is higher" in open_findings(practice)["med-opioid-naloxone"].returned


def test_a_call_for_today_is_due_today_whatever_the_tier_allows(practice, workspace):
    practice.bundle(fhir.patient(), fhir.condition("heart failure"), fhir.encounter(5, "IMP"))
    reviewing.refresh(workspace)
    call, reconcile, *_ = deciding.draft(workspace, practice.assessment("p1").outcome.id).writes
    assert "today" in call.entry and "due 1 Dec 2026" in call.entry
    assert "due 3 Dec 2026" in reconcile.entry  # The seventh day from discharge.
