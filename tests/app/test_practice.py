from datetime import date

import msgspec
import pytest

from app.cards import deciding, reviewing
from app.practice import decisions, marking, overview, reporting
from app.runtime import controls
from engine.agents.switches import Scope
from engine.cards.memory import Reason
from engine.findings.steps import order
from engine.findings.verdicts import Tier
from engine.practice.figures import Closure, Figures, Tally
from engine.practice.measures import Mark
from engine.practice.patterns import AGENT, Lead
from engine.terminology import LAB
from tests.support import fhir
from tests.support.loops import Office
from tests.support.paper import pages
from ui import printing


@pytest.fixture
def diabetic(practice):
    def admit(id, *a1cs, **fields):
        results = (fhir.observation("a1c", value, days=days, of=id) for value, days in a1cs)
        diagnosis = fhir.condition("snomed:44054006", of=id)
        practice.bundle(fhir.patient(id, 60, **fields), diagnosis, *results)

    return admit


def rate(workspace, measure="a1c-control"):
    return next(r for r in overview.complete(workspace).figures.rates if r.measure == measure)


def test_the_unknown_are_apart_and_past_months_are_there_from_the_start(
    diabetic, practice, workspace
):
    diabetic("improved", (9.1, 200), (7.0, 10))
    diabetic("high", (8.0, 10))
    diabetic("lapsed", (6.5, 400))
    diabetic("died", (6.5, 200), deceasedDateTime=fhir.ago(50))
    practice.bundle(fhir.patient("well"))
    found = rate(workspace)
    assert found.now == Tally(met=1, missed=1, unknown=1)
    assert found.trend[date(2026, 8, 31)] == Tally(met=2, missed=1, unknown=1)
    assert len(found.trend) == 12 and found.groups["Age"] == {"Age 45 to 64": found.now}
    behind = [(patient.id, mark) for patient, mark in overview.behind(workspace, "a1c-control")]
    assert behind == [("high", Mark.MISSED), ("lapsed", Mark.UNKNOWN)]


def test_a_record_that_was_not_exported_is_unknown_rather_than_missed(practice, workspace):
    practice.export(fhir.patient(age=60))
    assert rate(workspace, "colorectal").now == rate(workspace).now == Tally(unknown=1)


def test_only_what_has_changed_is_marked_again(diabetic, practice, workspace, clock):
    diabetic("a", (9.0, 10))
    diabetic("b", (9.0, 10))
    assert rate(workspace).now == Tally(missed=2)
    practice.lines(fhir.observation("a1c", 7.0, of="a"))
    assert [[each.patient for each in due] for due in marking.outstanding(workspace)] == [["a"]] * 2
    assert rate(workspace).now == Tally(met=1, missed=1)
    clock.advance(days=1)
    assert [len(due) for due in marking.outstanding(workspace)] == [2, 0]


@pytest.fixture
def hazardous(practice, workspace):
    for id in "abcdefg":
        drugs = (fhir.prescription(name, of=id) for name in ("apixaban 5 mg", "naproxen 500 mg"))
        practice.bundle(fhir.patient(id, family="Private"), *drugs)
    reviewing.refresh(workspace)
    return lambda id: practice.assessment(id).outcome.id


def test_hazards_pace_and_a_noisy_rule(hazardous, workspace, clock):
    deciding.approve(workspace, deciding.draft(workspace, hazardous("a")))
    clock.advance(days=2)
    reviewing.refresh(workspace)
    for id in "bcdef":
        deciding.reject(workspace, hazardous(id), Reason.SPECIALIST, comment="=Cardiology")
    deciding.undo(workspace)
    found = overview.complete(workspace)
    figures, rule = found.figures, "med-anticoagulant-nsaid"
    assert (figures.hazards[0].rule, figures.hazards[0].patients) == (rule, 7)
    urgent = next(each for each in figures.pace if each.tier is Tier.URGENT)
    assert msgspec.structs.astuple(urgent)[1:] == (5, 2, 1, 2, 2)
    accepted = next(each for each in figures.acceptance if each.rule == rule)
    assert (accepted.approved, accepted.rejected, accepted.is_noisy) == (1, 4, True)
    assert [each.lead for each in found.patterns][:3] == [Lead.TODAY, Lead.HAZARD, Lead.RULE]
    rows = [row for _, row in decisions.feedback(workspace) if row.rule == rule]
    assert [row.action for row in rows] == ["approved", *["rejected"] * 4]
    assert (rows[1].feedback, rows[1].user) == ("specialist manages: =Cardiology", "Dr. Test")
    assert b'"NSAID with an anticoagulant","Patients","hidden"' in reporting.as_spreadsheet(figures)


def test_the_agent_is_handed_no_patient_and_can_be_stopped(hazardous, workspace):
    _, parts = msgspec.json.schema_components([Figures])
    assert set(parts) == {
        *("Figures", "Rate", "Tally", "Hazard", "Pace", "Tier", "Acceptance", "Closure")
    }
    assert b"Private" not in msgspec.json.encode(overview.complete(workspace).figures)
    controls.set_switch(workspace, Scope.AGENT, AGENT, True, "A drill")
    found = overview.overview(workspace)
    assert not found.patterns and "A drill" in found.stopped and found.figures.hazards


def test_a_result_closes_a_loop_and_an_order_does_not(practice, workspace, clock):
    office = Office(practice, clock)
    office.approve(order(LAB.a1c))
    assert overview.overview(workspace).figures.closure == Closure(open=1)
    office.wait(3)
    office.learn(fhir.observation("a1c", 6.0, days=-3))
    assert overview.overview(workspace).figures.closure == Closure(1, median_days={"test": 3})


def test_the_printout_names_what_is_too_small_to_show_and_has_no_row_of_it(diabetic, workspace):
    def printed():
        (page,) = pages(printing.pdf([reporting.as_printout(overview.complete(workspace).figures)]))
        return " ".join(page.split())

    for number in range(3):
        diabetic(f"p{number}", (6.5, 10))
    title = rate(workspace).title
    assert title in printed().partition("too small to show")[2]
    assert printed().count("hidden") == 1  # In the note.
    for number in range(3, 12):
        diabetic(f"p{number}", (6.5, 10))
    assert f"{title} 12 12 0 0 100% 100%" in printed()
