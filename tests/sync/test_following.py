"""The records that follow-through and outreach read."""

from datetime import UTC

import pytest

from engine import facts
from store.intake import records
from tests.support import fhir
from tests.support.fhir import TODAY, ago, coded, resource
from tests.support.importing import Practice

DAUGHTER = resource(
    "RelatedPerson",
    link="patient",
    id="r1",
    name=[{"given": ["Nora"], "family": "Lee"}],
    relationship=[coded(text="daughter")],
)
HER = [{"reference": {"reference": "RelatedPerson/r1"}}]


@pytest.fixture
def practice(workspace, tmp_path):
    return Practice(workspace, tmp_path)


def consent(scope="patient-privacy", status="active", **provision):
    scope = coded(f"scope:{scope}")
    return resource("Consent", link="patient", status=status, scope=scope, provision=provision)


def read(practice, *resources, **fields):
    assert practice.bundle(fhir.patient() | fields, *resources).complete
    return practice.charts()["p1"]


def test_the_current_address_and_preferred_language_are_read(practice):
    town = {"city": "Ely", "state": "NV", "postalCode": "89301"}
    patient = read(
        practice,
        address=[{"use": "old", "line": ["1 Old Rd"]}, {"line": ["2 New Rd"], **town}],
        telecom=[{"system": "email", "value": "a@example.org"}],
        communication=[
            {"language": coded(text="English")},
            {"language": coded(text="Somali"), "preferred": True},
        ],
    ).patient
    assert patient.address == ("2 New Rd", "Ely, NV 89301")
    assert (patient.email, patient.language) == ("a@example.org", "Somali")


@pytest.mark.parametrize(
    ("wish", "opted_out"),
    [
        (consent(type="deny"), True),
        (consent(type="deny", purpose=[{"code": "HMARKT"}]), True),
        (consent(type="deny", purpose=[{"code": "HRESCH"}]), False),
        (consent(type="deny", actor=HER), False),
        (consent("adr", type="deny"), False),
        (consent(status="inactive", type="deny"), False),
        (consent(type="permit"), False),
        (consent(provision=[{"type": "deny", "purpose": [{"code": "HMARKT"}]}]), True),
        (consent(provision=[{"type": "deny", "securityLabel": [{"code": "PSY"}]}]), False),
        (consent() | {"policyRule": coded("act:OPTOUTE")}, True),
        (consent("treatment", type="deny"), False),
        (consent("treatment", type="deny", code=[coded(text="Reminders")]), True),
        (consent(status="rejected", type="permit", code=[coded(text="Reminders")]), True),
        (consent(status="rejected", type="permit"), False),
    ],
)
def test_only_a_refusal_of_contact_is_an_opt_out(practice, wish, opted_out):
    assert read(practice, wish).patient.opted_out is opted_out


@pytest.mark.parametrize(
    ("wishes", "may"),
    [
        ([], False),
        ([consent(type="permit", actor=HER)], True),
        ([consent(type="permit", actor=HER, period={"end": ago(1)})], False),
        ([consent(type="permit", actor=HER), consent(type="deny", actor=HER)], False),
        ([consent(provision=[{"type": "permit", "actor": HER}])], True),
        ([consent(type="permit", actor=HER, provision=[{"type": "deny", "actor": HER}])], False),
    ],
)
def test_a_relative_may_be_told_only_with_consent_in_force(practice, wishes, may):
    proxy = read(practice, DAUGHTER, *wishes).patient.proxy
    assert (str(proxy), proxy.may_be_told(TODAY)) == ("Nora Lee (daughter)", may)


def test_consent_ends_with_the_relationship(practice):
    former = DAUGHTER | {"period": {"end": ago(1)}}
    proxy = read(practice, former, consent(type="permit", actor=HER)).patient.proxy
    assert proxy.consented and not proxy.may_be_told(TODAY)


@pytest.mark.parametrize("role", ["Guardian", "Health care agent", "POA", "Conservator"])
def test_someone_who_acts_for_the_patient_counts_without_a_name(practice, role):
    assert read(practice, contact=[{"relationship": [coded(text=role)]}]).patient.proxy.acts_for


def test_an_address_or_number_that_has_ended_is_not_used(practice):
    ended, open_ended = {"period": {"end": "2020"}}, {"period": {"end": "9999-12-31"}}
    phones = [{"value": "1"} | ended, {"value": "2"} | open_ended]
    patient = read(
        practice,
        address=[{"line": ["1 Old Rd"], "city": "Ely"} | ended],
        telecom=[{"system": "phone"} | each for each in phones],
    ).patient
    assert (patient.address, patient.phone) == ((), "2")


@pytest.mark.parametrize(("word", "opted_out"), [("Y", True), ("N", False)])
def test_an_opt_out_may_be_a_word_in_an_extension(practice, word, opted_out):
    wish = {"url": "http://example.org/do-not-contact", "valueCode": word}
    assert read(practice, extension=[wish]).patient.opted_out is opted_out


def test_an_appointment_keeps_the_time_on_the_wall(practice):
    times = {"start": "2026-12-02T08:20:00-05:00", "end": "2026-12-02T08:50:00-05:00"}
    booked = fhir.appointment() | times
    booked["participant"] += [{"actor": {"reference": "Practitioner/1", "display": "Dr. Oh"}}]
    (visit,) = [f for f in read(practice, booked).facts if isinstance(f, facts.Appointment)]
    assert (f"{visit.starts(UTC):%H:%M}", visit.minutes, visit.clinician) == ("08:20", 30, "Dr. Oh")


def test_a_slot_is_kept_while_it_is_free(practice):
    slot = {"resourceType": "Slot", "id": "s", "status": "free", "start": "2026-12-02T09:00:00Z"}
    for status, free in (("free", 1), ("busy", 0)):
        assert practice.lines(slot | {"status": status}).complete
        assert len(records.current_facts(practice.workspace.db, [[facts.DIARY]])) == free


def test_clerical_records_neither_make_a_chart_whole_nor_damage_it(practice):
    practice.bundle(fhir.patient(), fhir.patient("p2"), DAUGHTER, type="searchset")
    assert "Result" in practice.charts()["p1"].lacks
    assert not practice.lines(resource("MedicationDispense", whenHandedOver="soon")).complete
    assert practice.charts()["p1"].damaged == ()
