from datetime import timedelta

import pytest

from app.cards import deciding, reviewing
from app.care import huddle
from app.errors import Refused
from engine.findings.steps import Role, order
from engine.findings.verdicts import Tier
from engine.terminology import LAB
from tests.support import fhir
from tests.support.loops import Office
from tests.support.paper import pages
from ui import printing


def visit(of="p1", at="09:00", clinician="Dr. Ames", in_days=0):
    people = [{"reference": f"Patient/{of}"}, {"reference": "Practitioner/1", "display": clinician}]
    start = f"{fhir.ago(-in_days)}T{at}:00-05:00"
    return fhir.appointment(start=start, participant=[{"actor": each} for each in people])


@pytest.fixture
def day(practice):
    def admit(*resources, **choices):
        practice.bundle(*resources)
        reviewing.refresh(practice.workspace)
        return huddle.huddle(practice.workspace, **choices)

    return admit


def test_visits_are_in_order_for_any_day_and_clinician(day, workspace):
    day(fhir.patient("a"), visit("a", "14:00"), visit("a", "23:30", in_days=1))
    today = day(fhir.patient("b"), visit("b", "08:15", "Dr. Boyd"))
    assert [(each.time, each.patient.id) for each in today.bookings] == [
        ("08:15", "b"),
        ("14:00", "a"),
    ]
    assert huddle.huddle(workspace, clinician="boyd").patients == ["b"]
    assert huddle.huddle(workspace, fhir.TODAY + timedelta(1)).patients == ["a"]
    assert huddle.huddle(workspace, fhir.TODAY + timedelta(2)).patients == []
    with pytest.raises(Refused, match=r"could be Dr\. Ames or Dr\. Boyd"):
        huddle.huddle(workspace, clinician="Dr")


def test_three_items_lead_with_the_gravest_and_are_split_by_role(day):
    (booking,) = day(fhir.patient(age=60), fhir.observation("potassium", 6.6), visit()).bookings
    first, *others = booking.agenda.items
    assert (first.tier, first.owner) == (Tier.CRITICAL, Role.CLINICIAN) and "6.6" in first.text
    assert len(others) == 2 and booking.agenda.more > 0
    assert "Colorectal" in booking.agenda.of(Role.NURSE)[0].text


def test_gaps_that_share_an_item_are_said_in_one_sentence(day):
    (booking,) = day(fhir.patient(age=30), visit()).bookings
    (item,) = (each for each in booking.agenda.items if "HIV" in each.text)
    assert item.text == "One-time hepatitis C screening and one-time HIV screening are due"
    assert item.action.count("Order") == item.action.count("unless they decline") == 1


def test_no_critical_finding_is_left_out_for_lack_of_room(day):
    values = {"potassium": 6.8, "sodium": 115, "hemoglobin": 5.5, "platelets": 8, "calcium": 14.5}
    found = day(fhir.patient(), visit(), *(fhir.observation(*each) for each in values.items()))
    assert len(found.bookings[0].agenda.items) == 3
    (sheet,) = pages(printing.pdf([found.as_printout()]))
    assert [name for name in values if name[:-1] not in sheet.lower()] == []


def test_what_waits_for_the_visit_is_on_the_sheet(day, practice):
    found = day(fhir.patient(), fhir.observation("ldl", 220), visit())
    assert practice.assessment().outcome.set_aside
    assert "220" in found.bookings[0].agenda.items[0].text


def test_an_approved_critical_value_is_still_shown_and_a_rejected_one_is_not(
    day, practice, workspace
):
    day(fhir.patient(), fhir.observation("potassium", 6.6), visit())
    card = practice.assessment().outcome.id
    deciding.approve(workspace, deciding.draft(workspace, card))
    first = huddle.huddle(workspace).bookings[0].agenda.items[0]
    assert "6.6" in first.text and first.action.startswith("Already approved")
    deciding.undo(workspace)
    deciding.reject(workspace, card, None)
    assert "6.6" not in str(huddle.huddle(workspace).bookings[0].agenda)


def test_an_incomplete_chart_and_old_data_say_so(practice, workspace, clock):
    practice.export(fhir.patient(), visit())
    reviewing.refresh(workspace)
    clock.advance(days=30)
    found = huddle.huddle(workspace, fhir.TODAY)
    (sheet,) = pages(printing.pdf([found.as_printout()]))
    assert "Chart incomplete" in sheet and "visits and findings may be missing" in sheet
    assert "Nothing open" not in sheet


def brief_of(workspace):
    page = huddle.brief(workspace, "p1").on_one_page(printing.fits_one_page)
    (only,) = pages(printing.pdf([page]))
    return only


def test_a_brief_holds_only_what_is_confirmed(day, workspace):
    day(
        fhir.patient(),
        fhir.condition("Gout"),
        fhir.condition("Lupus", verification="provisional"),
        fhir.observation("ldl", 131, status="preliminary"),
        fhir.document("Had a colonoscopy in 2019"),
    )
    page = brief_of(workspace)
    assert "Gout" in page and page.count("1 not yet confirmed") == 2 and "Left off" not in page
    assert not any(each in page for each in ("Lupus", "131", "2019"))


def test_a_long_brief_fits_one_page_and_says_what_it_left_off(day, workspace):
    day(
        fhir.patient(age=70),
        fhir.observation("potassium", 6.6),
        fhir.allergy("Penicillin"),
        *(fhir.condition(f"Problem number {n} of a long list") for n in range(90)),
        *(fhir.prescription(f"Compound {n} {'x' * 90}") for n in range(70)),
    )
    page = brief_of(workspace)
    assert "Potassium 6.6" in page and "Penicillin" in page
    left_off = page.partition("Left off to fit one page:")[2]
    assert f"medications ({70 - page.count('• Compound')})" in left_off
    assert f"problems ({90 - page.count('long list')})" in left_off


def test_open_loops_are_on_the_brief_and_a_stalled_one_is_a_question(practice, workspace, clock):
    office = Office(practice, clock)
    office.approve(order(LAB.a1c))
    page = brief_of(workspace)
    assert "A1c" in page.partition("Open loops")[2][:40] and "Open questions" not in page
    stay = fhir.encounter(-9, "IMP")
    office.wait(10)
    office.learn(stay | {"status": "in-progress", "period": {"start": fhir.ago(-9)}})
    office.learn(stay)
    assert "Admitted on" in brief_of(workspace).partition("Open questions")[2]


def test_a_reading_that_was_never_repeated_is_not_called_an_incomplete_chart(practice, workspace):
    practice.bundle(
        fhir.patient(), fhir.condition("hypertension"), fhir.pressure(145, 84, days=250), visit()
    )
    reviewing.refresh(workspace)
    (booking,) = huddle.huddle(workspace, fhir.TODAY).bookings
    assert booking.agenda.incomplete.startswith("Not fully checked. ")
