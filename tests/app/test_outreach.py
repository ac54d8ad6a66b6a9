import json

import pytest

from app import pushing
from app.cards import deciding, reviewing
from app.care import noting
from app.errors import Refused
from app.intake import importing
from app.outreach import approving, choosing, sending
from engine.cards.writes import Delivery
from engine.findings.rulebook import all_rules
from engine.findings.verdicts import Tier
from engine.outreach.eligibility import Bar, Channel
from engine.outreach.gaps import GAPS
from sync import files
from tests.support import fhir
from tests.support.colleagues import nurse_in
from tests.support.paper import pages
from ui import printing

LETTER, CALL, PORTAL = Channel
HOME = [{"line": ["2 Elm St"], "city": "Town", "state": "MA", "postalCode": "01234"}]
GUARDIAN = {
    "relationship": [{"coding": [{"code": "GUARD"}], "text": "guardian"}],
    "name": {"text": "Gil Guard"},
    "telecom": [{"system": "phone", "value": "555-0199"}],
}


def woman(id="p1", **fields):
    reach = {"address": HOME, "telecom": [{"system": "phone", "value": "555-0100"}]}
    return fhir.patient(id, 55, "female", **reach | fields)


@pytest.fixture
def admit(practice, workspace):
    choosing.set_letterhead(workspace, "Elm Clinic", ["1 Main St"], "555-0111")

    def admit(*resources):
        practice.bundle(*resources)
        reviewing.refresh(workspace)

    return admit


def standing(workspace, gap="mammogram", channel=LETTER):
    shown = choosing.listing(workspace, gap, channel)
    return {r.patient.id: r.barred and r.barred.bar for r in (*shown.included, *shown.left_out)}


def approve(workspace, channel=LETTER, without=()):
    return approving.approve(workspace, choosing.listing(workspace, "mammogram", channel), without)


def test_every_gap_is_a_routine_rule():
    routine = {each.id for each in all_rules() if each.tier is Tier.ROUTINE}
    assert {gap.rule for gap in GAPS.values()} <= routine


def test_who_is_left_out_and_why(admit, practice, workspace):
    admit(woman("due"))
    admit(woman("done"), fhir.procedure("Screening mammography", of="done"))
    admit(woman("dead", deceasedDateTime=fhir.ago(3)))
    admit(woman("left", active=False))
    admit(woman("ordered"), fhir.order("Screening mammography", of="ordered"))
    admit(woman("ordered-long-ago"), fhir.order("Mammogram", 200, of="ordered-long-ago"))
    admit(woman("homeless", address=[]))
    admit(woman("ill"), fhir.observation("potassium", 6.6, of="ill"))
    admit(woman("booked"), fhir.appointment(3, of="booked"))
    for id in ("hospice", "opted", "rejected"):
        admit(woman(id))
    noting.status(workspace, "hospice", "hospice")
    noting.opt_out(workspace, "opted")
    deciding.reject(workspace, practice.assessment("rejected").outcome.id, None)
    practice.export(woman("unknown"))
    reviewing.refresh(workspace)
    assert standing(workspace) == {
        "due": None,
        "ordered": Bar.ORDERED,
        "ordered-long-ago": Bar.ORDERED,
        "homeless": Bar.UNREACHABLE,
        "ill": Bar.PRESSING,
        "booked": Bar.COMING_IN,
        "opted": Bar.OPTED_OUT,
        "rejected": Bar.IN_HAND,
        "unknown": Bar.UNKNOWN,
    }
    assert choosing.listing(workspace, "mammogram", LETTER).never == 3


def stay_ending(code, system="http://terminology.hl7.org/CodeSystem/discharge-disposition"):
    ending = {"dischargeDisposition": {"coding": [{"system": system, "code": code}]}}
    return fhir.encounter(5, "IMP", hospitalization=ending)


@pytest.mark.parametrize(
    ("record", "is_contacted"),
    [
        (stay_ending("home"), True),
        (stay_ending("50", "http://example.org/local"), True),
        (stay_ending("exp"), False),
        (stay_ending("hosp"), False),
        (stay_ending("50", "https://www.nubc.org/CodeSystem/PatDischargeStatus"), False),
        (stay_ending("428361000124107", "http://snomed.info/sct"), False),
        (fhir.condition("snomed:419099009"), False),
        (fhir.condition("Death of spouse"), True),
        (fhir.observation("loinc:69453-9", valueString="Stroke"), False),
        (fhir.observation("loinc:45755-6", valueString="Yes"), False),
        (fhir.observation("loinc:45755-6", valueString="No"), True),
        (fhir.order("snomed:385763009"), False),
        (woman(deceasedDateTime=fhir.ago(-2)), False),
    ],
)
def test_any_record_of_death_or_hospice_stops_a_letter(admit, workspace, record, is_contacted):
    admit(*([] if record["resourceType"] == "Patient" else [woman()]), record)
    assert bool(choosing.listing(workspace, "mammogram", LETTER).included) is is_contacted


def test_nobody_is_called_after_a_stay_that_ended_in_death(admit, practice):
    for ending, is_called in (("home", True), ("exp", False)):
        admit(woman(), stay_ending(ending) | {"id": "stay"})
        fired = {each.rule for each in practice.assessment("p1").verdicts if each.findings}
        assert ("cv-post-discharge" in fired) is is_called


@pytest.mark.parametrize("channel", Channel)
def test_a_sensitive_topic_never_reaches_a_proxy(admit, workspace, channel):
    admit(woman("ward", contact=[GUARDIAN]))
    admit(woman("own"))
    assert standing(workspace, "cervical", channel) == {"own": None, "ward": Bar.PROXY}
    assert standing(workspace, "mammogram", channel) == {"own": None, "ward": None}


@pytest.mark.parametrize("channel", [LETTER, PORTAL])
def test_the_most_private_topics_are_never_written(workspace, channel):
    with pytest.raises(Refused, match="only by a call"):
        choosing.listing(workspace, "hepatitis-c-hiv", channel)


def test_charts_are_checked_at_approval_and_again_before_printing(admit, practice, workspace):
    for id in "abcde":
        admit(woman(id))
    shown = choosing.listing(workspace, "mammogram", LETTER)
    admit(woman("unseen"))
    practice.lines(woman("a", deceasedBoolean=True))  # Not yet reviewed.
    done = approving.approve(workspace, shown, without={"b"})
    assert (done.contacts, [each.patient.id for each in done.dropped]) == (3, ["a"])
    noting.status(workspace, "c", "hospice")
    mailing = sending.mailing(workspace, done.batch)
    letters = pages(printing.pdf(mailing.as_printouts()))
    assert len(letters) == 2 and mailing.patients == ["d", "e"]
    assert "Dear Sam Tester-d," in letters[0] and "Tester-e" not in letters[0]
    assert "due for a mammogram" in letters[0] and "call us at 555-0111" in letters[0]


def test_a_death_after_the_pinned_day_still_counts(admit, workspace):
    admit(woman(deceasedDateTime=fhir.ago(3)))
    reviewing.review(workspace, fhir.TODAY.replace(month=10))
    with pytest.raises(Refused, match="Nobody"):
        approve(workspace)


def test_nobody_is_reminded_again_too_soon_by_any_channel(admit, workspace, clock):
    admit(woman())
    shown = choosing.listing(workspace, "mammogram", CALL)
    approve(workspace)
    with pytest.raises(Refused, match="Nobody"):
        approving.approve(workspace, shown)
    assert standing(workspace, "colorectal") == {"p1": None}
    clock.advance(days=89)
    assert standing(workspace, channel=CALL) == {"p1": Bar.TOO_SOON}
    clock.advance(days=1)
    assert standing(workspace, channel=CALL) == {"p1": None}
    with pytest.raises(Refused, match="No data has arrived"):
        approve(workspace)


def test_a_list_can_be_canceled_only_until_it_is_printed(admit, workspace):
    admit(woman())
    assert sending.cancel(workspace, approve(workspace).batch) == 1
    again = approve(workspace).batch
    sending.note_issued(workspace, again, sending.mailing(workspace, again))
    with pytest.raises(Refused, match="printed or saved"):
        sending.cancel(workspace, again)


def test_a_portal_message_is_held_back_if_the_patient_then_opts_out(admit, workspace, tmp_path):
    admit(woman("a"))
    admit(woman("b"))
    approve(workspace, PORTAL)
    noting.opt_out(workspace, "b")
    pushing.export(workspace, tmp_path / "bundle.json")
    states = {each.patient.id: each.state for each in pushing.items(workspace)}
    assert states == {"a": Delivery.EXPORTED, "b": Delivery.CANCELLED}
    bundle = (tmp_path / "bundle.json").read_text()
    assert "due for a mammogram" in bundle and "Patient/b" not in bundle


def test_a_nurse_sends_only_the_advice_that_a_clinician_has_approved(admit, workspace):
    admit(woman("a"))
    admit(woman("b"))
    with nurse_in(workspace) as hers:
        with pytest.raises(Refused, match="Only a clinician"):
            approve(hers)
        approve(workspace, without=["b"])
        assert approve(hers, CALL).contacts == 1
        with pytest.raises(Refused, match="Only a clinician"):
            approving.approve(hers, choosing.listing(hers, "colorectal", LETTER))


def permit(of="a", **fields):
    provision = {"type": "permit"}
    return (
        fhir.resource("Consent", of, "patient", id=of, status="active", provision=provision)
        | fields
    )


@pytest.mark.parametrize(
    ("wreck", "other"),
    [
        (json.dumps(permit(provision="deny")), None),
        (json.dumps(permit())[:-12], None),
        # With no telling whose it was, it may have been anyone's.
        ('{"status": "act', Bar.UNKNOWN),
    ],
)
def test_a_consent_that_cannot_be_read_may_be_an_opt_out(admit, workspace, tmp_path, wreck, other):
    def load(*lines):
        (file := tmp_path / "Consent.ndjson").write_text("\n".join(lines))
        with files.gather([file]) as opened:
            importing.import_files(workspace, opened)
        reviewing.refresh(workspace)

    admit(woman("a"))
    admit(woman("b"))
    load(json.dumps(permit("b")), wreck)
    assert standing(workspace) == {"a": Bar.UNKNOWN, "b": other}
    load(json.dumps(permit("b")), json.dumps(permit()))
    assert standing(workspace) == {"a": None, "b": None}
