"""Pulling by search, from a server with the quirks of real EHRs."""

import base64
import threading

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from app import ehr, pulling
from app.cards import deciding, queue
from app.errors import Cancelled, Refused
from app.pulling import Verdict
from engine.cards.memory import Reason
from engine.cards.ranking import Worklist
from engine.facts import Prescription, Result
from engine.intake.pulls import TYPES, Gap, Plan
from store.intake import records
from sync.errors import Unanswered
from sync.fhir.resources import KIND_OF_TYPE
from tests.support import oru
from tests.support.ehrs import times
from tests.support.fhir import (
    condition,
    medication,
    observation,
    patient,
    prescription,
    resource,
    updated,
)
from tests.support.servers import answer, hang_up, outcome

METFORMIN_RULE = "med-metformin-egfr-30"
BY_SEARCH_AND_EXPORT = pytest.mark.parametrize(
    "how", [Plan(), Plan("export")], ids=["search", "export"]
)


def verdict(workspace):
    return pulling.freshness(workspace).verdict


def dated(id="p1"):
    return patient(id, meta=updated(9))


def panel(size):
    ids = [f"p{number}" for number in range(1, size + 1)]
    return [each for id in ids for each in (dated(id), observation("potassium", 4, of=id))]


def test_each_type_is_taken_to_carry_the_kind_that_it_is_read_as():
    assert {t: c.kind for t, c in TYPES.items() if c.kind}.items() <= KIND_OF_TYPE.items()


@BY_SEARCH_AND_EXPORT
def test_a_pull_ends_in_a_review(server, pull, workspace, how):
    server.put(patient(), observation("potassium", 6.6))
    assert (pull(how).added, pull(how).added) == (2, 0)
    assert [row.patient.id for row in queue.rows(workspace, Worklist.TODAY)] == ["p1"]


def test_only_changes_are_asked_for_the_second_time(server, pull, practice):
    server.put(*panel(2))
    pull()
    server.put(observation("potassium", 5, days=0))
    assert pull().added == 1
    assert practice.values() == [4, 5]
    assert "_lastUpdated" in server.asked("Observation")[-1].query


@pytest.mark.parametrize(
    "quirk",
    [
        {},
        {"takes_lists": False},
        {"ignores": ["patient"]},
        {"refuses": ["_count"]},
        {"page_size": 1},
    ],
    ids=str,
)
def test_each_patient_gets_their_own_results_and_no_others(server, pull, practice, quirk):
    vars(server).update(quirk)
    server.put(*panel(3), observation("potassium", 9, of="stranger"))
    pull()
    assert [practice.values(id) for id in practice.charts()] == [[4]] * 3
    assert queue.status(practice.workspace).unmatched == 0


def test_patients_are_asked_for_together_where_that_is_seen_to_work(server, pull):
    server.put(*panel(30))
    pull()
    assert len(server.requests) < 30


def test_a_server_that_dates_nothing_is_not_asked_what_has_changed(server, pull, practice):
    server.has_history = False
    server.put(patient(), observation("potassium", 4, id="k"))
    pull()
    server.held["Observation/k"] = observation("potassium", 6.6, id="k")
    pull()
    assert practice.values() == [6.6]


@pytest.mark.parametrize("status", [403, 500, 501])
def test_any_objection_to_asking_for_changes_leads_to_a_plain_search(
    server, pull, practice, status
):
    server.put(*panel(1))
    pull()
    server.faults["Observation"] = lambda r: "_lastUpdated" not in r.query or r.reply(status, b"")
    server.put(observation("potassium", 5, days=0))
    pull()
    assert (practice.values(), practice.charts()["p1"].damaged) == ([4, 5], ())


@pytest.mark.parametrize(
    ("profile", "type", "needs"),
    [
        ("epic", "Observation", "category"),
        ("athena", "MedicationRequest", "intent"),
        ("generic", "Observation", "category"),
        ("generic", "MedicationRequest", "intent"),
    ],
)
def test_a_vendor_gets_the_parameter_it_wants(server, pull, practice, profile, type, needs):
    ehr.connect(practice.workspace, server.url, profile=profile)
    server.faults[type] = lambda r: needs in r.query or r.reply(400, outcome(f"Give {needs}"))
    lab = [{"coding": [{"code": "laboratory"}]}]
    server.put(patient(), observation("egfr", 22, category=lab), prescription("metformin 500 mg"))
    pull()
    pull()
    assert practice.status(METFORMIN_RULE) == "fired"
    is_incremental = any("_lastUpdated" in each.query for each in server.requests)
    assert is_incremental == (profile != "epic")


def withheld(request):
    request.page([], outcome("Some results are withheld", "suppressed", "warning"))


def remark(words):
    return lambda request: request.page([], outcome(words, severity="warning"))


@pytest.mark.parametrize(
    ("fault", "gap"),
    [
        (answer(403), Gap.REFUSED),
        (answer(500), Gap.REFUSED),
        (answer(401), Gap.REFUSED),
        (answer(504), Gap.REFUSED),
        (hang_up, Gap.REFUSED),
        (answer(404), Gap.NOT_OFFERED),
        (answer(400, outcome("Unknown type", "not-supported")), Gap.NOT_OFFERED),
        (answer(200, b"<html>Sign in</html>"), Gap.PARTIAL),
        (withheld, Gap.PARTIAL),
        (remark("Two records were withheld"), Gap.PARTIAL),
        (lambda request: request.page([], total=3), Gap.PARTIAL),
    ],
)
def test_a_type_that_is_not_given_makes_its_rules_unknown(server, pull, practice, line, fault, gap):
    server.put(patient(), observation("egfr", 22), prescription("lisinopril 10 mg"))
    pull()
    assert practice.status(METFORMIN_RULE) == "clear"
    server.faults["MedicationRequest"] = fault
    server.put(observation("potassium", 4))
    assert pull().added == 1
    assert practice.status(METFORMIN_RULE) == "unknown"
    assert (line("MedicationRequest").gap, verdict(practice.workspace)) == (gap, "incomplete")
    assert len(practice.facts(Prescription)) == 1
    del server.faults["MedicationRequest"]
    pull()
    assert practice.status(METFORMIN_RULE) == "clear"


def test_a_remark_or_a_byte_order_mark_is_no_gap(server, pull, practice):
    server.put(*panel(1))
    server.faults["Condition"] = remark("Nothing matched")
    server.faults["Procedure"] = answer(200, '{"resourceType": "Bundle"}'.encode("utf-8-sig"))
    pull()
    assert practice.charts()["p1"].damaged == ()


def test_a_server_that_fails_over_everything_ends_the_pull(server, pull):
    server.put(*panel(1))
    server.faults |= dict.fromkeys([*TYPES, "Patient/p1"], answer(503))
    with pytest.raises(Refused, match="busy"):
        pull()


def test_pages_that_came_count_though_the_next_does_not(server, pull, practice, line):
    server.page_size = 1
    server.put(patient(), observation("potassium", 6.6), observation("sodium", 140))
    server.faults["Observation"] = lambda r: "at" not in r.query or r.reply(404, b"")
    pull()
    assert (practice.values(), line("Observation").gap) == ([6.6], Gap.PARTIAL)


def test_a_list_of_patients_that_breaks_off_drops_nobody(server, pull, practice):
    server.put(*panel(2))
    pull()
    server.page_size = 1
    server.faults["Patient"] = lambda r: "at" not in r.query or r.reply(410, b"")
    assert pull().patients == 1
    state = pulling.freshness(practice.workspace)
    assert (state.verdict, state.patients, state.left) == (Verdict.FAILED, 2, 0)
    server.faults["Patient"] = withheld
    with pytest.raises(Refused, match="list of patients is incomplete"):
        pull()


@BY_SEARCH_AND_EXPORT
def test_a_type_that_nobody_has_is_unknown_until_somebody_does(server, pull, practice, line, how):
    server.put(patient(), observation("egfr", 22), patient("p2"))
    pull(how)
    assert practice.status(METFORMIN_RULE) == "unknown"
    assert line("MedicationRequest").blinds_rules
    server.put(prescription("lisinopril 10 mg", of="p2"))
    pull(how)
    assert practice.status(METFORMIN_RULE) == "clear"


def test_what_is_withheld_of_one_patient_counts_against_no_other(server, pull, practice, line):
    server.put(*panel(3), *(condition("asthma", of=id) for id in ("p1", "p2", "p3")))
    server.faults["Observation"] = lambda r: "p2" not in r.query["patient"] or withheld(r)
    pull()
    assert [id for id, chart in practice.charts().items() if chart.damaged] == ["p2"]
    assert line("Observation").patients == 1


def test_a_refused_type_is_not_asked_for_patient_after_patient(server, pull, line):
    server.put(*panel(25))
    server.faults["Consent"] = answer(403)
    pull()
    assert len({each.query["patient"] for each in server.asked("Consent")}) == 11
    assert (line("Consent").patients, line("Consent").blinds_rules) == (25, False)


@pytest.mark.parametrize("has_history", [True, False])
@BY_SEARCH_AND_EXPORT
def test_a_deleted_record_goes_and_may_return(server, pull, practice, has_history, how):
    server.has_history = has_history
    server.put(*panel(1), wrong := observation("potassium", 6.6, days=0))
    pull(how)
    server.delete(wrong)
    assert pull(how).deleted == 1
    assert practice.values() == [4]
    assert not queue.rows(practice.workspace, Worklist.TODAY)
    server.put(wrong)
    pull(how)
    assert practice.values() == [4, 6.6]


def test_a_deletion_is_noticed_with_no_history_and_no_count(server, pull, practice):
    server.has_history, server.refuses = False, ["_summary"]
    server.put(*panel(1), wrong := observation("potassium", 6.6, days=0))
    pull()
    server.delete(wrong)
    assert (pull().deleted, practice.values()) == (1, [4])


@pytest.mark.parametrize(("fault", "status"), [(answer(403), "clear"), (withheld, "unknown")])
def test_a_laboratorys_feed_stands_in_for_refused_results(server, pull, practice, fault, status):
    mrn = {"system": "CLINIC", "value": "4417", "type": {"coding": [{"code": "MR"}]}}
    diabetic = (prescription("metformin 500 mg"), condition("snomed:44054006"))
    server.put(patient(identifier=[mrn]), *diabetic)
    server.faults["Observation"] = fault
    pull()
    assert practice.status(METFORMIN_RULE) == "unknown"
    egfr = oru.obx(80, "98979-8^eGFR^LN", "mL/min/{1.73_m2}")
    practice.file(oru.message(egfr))
    assert (practice.values(), practice.status(METFORMIN_RULE)) == ([80], status)
    overdue = (each for each in practice.assessment().verdicts if "a1c" in each.rule)
    assert "fired" not in {each.status for each in overdue}


@pytest.mark.parametrize("has_begun", [False, True])
def test_cancel_does_not_wait_for_a_silent_server(server, pull, has_begun):
    asked, over, waited_out = threading.Event(), threading.Event(), []

    def stall(request):
        if has_begun:
            request.reply(200, b"{", **{"Content-Length": 9})
        asked.set()
        waited_out.append(not over.wait(30))

    def cancel(stage, share):
        if asked.is_set():
            raise Cancelled

    server.put(patient())
    server.faults["Condition"] = stall
    with pytest.raises(Cancelled):
        pull(None, cancel)
    over.set()
    assert not any(waited_out)


@pytest.mark.slow
def test_a_type_that_stalls_is_soon_given_up(server, pull, line, monkeypatch):
    monkeypatch.setattr("sync.transport.LONGEST_SILENCE", 2)
    over = threading.Event()
    server.put(*panel(12))
    server.faults["Consent"] = lambda _: over.wait(60) and None
    assert pull().patients == 12
    over.set()
    assert (len(server.asked("Consent")), line("Consent").patients) == (3, 12)


def test_a_record_that_a_search_skips_is_not_deleted(server, pull, practice):
    server.put(*panel(1))
    pull()
    server.faults["Observation"] = lambda request: request.page([])
    assert pull(full=True).deleted == 0
    assert practice.values() == [4]


def test_a_record_moved_to_another_patient_leaves_the_first(server, pull, practice):
    server.has_history = False
    server.put(dated(), dated("p2"), observation("potassium", 6, id="k"))
    pull()
    server.put(observation("potassium", 6, id="k", of="p2"))
    pull()
    assert (practice.values("p1"), practice.values("p2")) == ([], [6])


@BY_SEARCH_AND_EXPORT
def test_a_deleted_patient_leaves_the_panel(server, pull, practice, how):
    server.put(*panel(2))
    pull(how)
    server.delete(patient("p2"))
    pull(how)
    assert list(practice.charts()) == ["p1"]
    assert pulling.freshness(practice.workspace).patients == 1


def link(kind, id):
    return {"link": [{"type": kind, "other": {"reference": f"Patient/{id}"}}]}


@pytest.mark.parametrize("told", ["replaced-by", "replaces", "redirect"])
def test_a_merged_patient_keeps_their_records_and_decisions(server, pull, practice, told):
    workspace, result = practice.workspace, observation("potassium", 6.1, id="k", of="old")
    server.put(patient("old"), result, patient("new"), observation("sodium", 140, of="new"))
    pull()
    (row,) = queue.rows(workspace, Worklist.TODAY)
    deciding.reject(workspace, row.card.id, next(iter(Reason)), comment="Hemolyzed")
    server.put(result | {"subject": {"reference": "Patient/new"}})
    survivor = patient("new") | link("replaces", "old")
    if told == "replaced-by":
        server.put(patient("old", active=False) | link("replaced-by", "new"))
    else:
        server.delete(patient("old"))
        server.put(survivor)
    if told == "redirect":
        server.faults["Patient/old"] = answer(200, survivor)
    for full in (False, True):
        pull(full=full)
        assert list(practice.charts()) == ["new"]
        assert sorted(practice.values("new")) == [6.1, 140]
        assert not practice.charts()["new"].damaged
        assert not queue.rows(workspace, Worklist.TODAY)


def test_an_id_that_is_someone_elses_here_is_left_out(server, pull, practice, line):
    practice.bundle(patient(age=80, gender="female", family="Other"))
    server.put(*panel(1))
    pull()
    assert practice.values() == []
    assert "different person" in line("Patient").why


def test_a_group_narrows_the_pull_and_whoever_leaves_it_is_in_doubt(server, pull, practice):
    def group(*members):
        return resource("Group", None, id="g", member=[*members])

    one, two, three = ({"entity": {"reference": f"Patient/p{n}"}} for n in (1, 2, 3))
    server.put(*panel(3), group(one, two, three | {"period": {"end": "2025"}}))
    pulling.set_plan(practice.workspace, Plan(group="Group/g"))
    pull()
    assert list(practice.charts()) == ["p1", "p2"]
    server.put(group(one, two | {"inactive": True}))
    pull()
    assert [id for id, chart in practice.charts().items() if chart.damaged] == ["p2"]
    assert pulling.freshness(practice.workspace).left == 1


def test_a_practitioner_narrows_it_even_if_the_server_does_not(server, pull, practice):
    server.ignores = ["general-practitioner"]
    server.put(patient(generalPractitioner=[{"reference": "Practitioner/dr"}]), patient("p2"))
    pull(Plan(practitioner="dr"))
    assert list(practice.charts()) == ["p1"]


@BY_SEARCH_AND_EXPORT
def test_a_drug_is_fetched_and_is_unknown_until_it_is(server, pull, practice, how):
    by_reference = prescription(None, medicationReference={"reference": "Medication/m"})
    server.put(patient(), observation("egfr", 22), by_reference)
    pull(how)
    assert practice.status(METFORMIN_RULE) == "unknown"
    server.put(medication("metformin 500 mg", id="m"))
    pull(how)
    assert practice.status(METFORMIN_RULE) == "fired"


def note(url):
    content = [{"attachment": {"contentType": "text/plain", "url": url}}]
    return resource("DocumentReference", id="n", status="current", content=content)


def kept_note(workspace):
    return records.contents(workspace.db, [["Patient/p1"]], ["DocumentReference/n"]).popitem()[1]


WORDS = base64.b64encode(b"Colonoscopy was normal")


@pytest.mark.parametrize(
    "sent", [b"Colonoscopy was normal", {"resourceType": "Binary", "data": WORDS.decode()}]
)
def test_a_binary_is_fetched_once_and_tried_again_until_then(server, pull, workspace, line, sent):
    server.put(patient(), note("Binary/b"))
    server.faults["Binary/b"] = times(1, answer(500))
    pull()
    assert line("Binary").gap is Gap.PARTIAL
    server.faults["Binary/b"] = answer(200, sent)
    pull()
    assert WORDS in kept_note(workspace)
    pull()
    assert not server.asked("Binary/b")


def test_no_link_is_followed_to_another_host(server, elsewhere, pull, workspace, line):
    server.tokens = {"secret"}
    ehr.connect(workspace, server.url, "token", secret="secret")
    server.put(*panel(1), note(f"{elsewhere.url}/Binary/b"))
    away = [{"relation": "next", "url": f"{elsewhere.url}/Observation"}]
    server.faults["Observation"] = lambda request: request.page([], link=away)
    server.faults["Condition"] = answer(302, Location=f"{elsewhere.url}/Condition")
    pull()
    assert elsewhere.requests == []
    assert all("another host" in line(type).why for type in ("Observation", "Condition"))


@pytest.mark.parametrize("next_page", ["Observation?at=0", "Observation?cursor={}"])
def test_pages_that_go_in_a_circle_end(server, pull, line, next_page):
    def circle(request):
        url = next_page.format(len(server.requests))
        request.page([result], link=[{"relation": "next", "url": url}])

    server.put(patient(), result := observation("potassium", 4))
    server.faults["Observation"] = circle
    pull()
    assert "never end" in line("Observation").why
    assert len(server.asked("Observation")) < 200


@pytest.mark.parametrize("until", ["30", "Tue, 01 Dec 2026 01:00:30 GMT"])
def test_a_busy_server_is_left_alone_as_long_as_it_asks(server, pull, practice, monkeypatch, until):
    waits = []
    monkeypatch.setattr("sync.fhir.client.Client.wait", lambda _, seconds: waits.append(seconds))
    server.put(*panel(1))
    server.faults["Patient"] = times(1, answer(429, **{"Retry-After": until}))
    pull()
    assert 25 < max(waits) <= 30
    assert practice.values() == [4]


def test_a_server_that_says_when_to_return_gets_more_tries(server, pull):
    server.put(*panel(1))
    server.faults["Patient"] = times(9, answer(429, **{"Retry-After": 0}))
    assert pull().patients == 1
    server.faults["Patient"] = answer(429, **{"Retry-After": 0})
    with pytest.raises(Refused, match="busy"):
        pull()


def test_a_failed_pull_never_looks_current(server, pull, workspace, clock):
    server.put(*panel(1))
    pull()
    read_at = pulling.freshness(workspace).as_of
    server.faults["Patient"] = answer(429, **{"Retry-After": 3600})
    with pytest.raises(Refused, match="60 minutes of quiet"):
        pull()
    assert len(server.requests) == 1
    assert (verdict(workspace), pulling.freshness(workspace).as_of) == (Verdict.FAILED, read_at)
    server.faults.clear()
    pull()
    clock.advance(days=2)
    assert verdict(workspace) is Verdict.OLD


def test_a_canceled_pull_is_taken_up_where_it_stopped(server, pull, practice, monkeypatch):
    def cancel_halfway(stage, share):
        if share >= 0.5:
            raise Cancelled

    monkeypatch.setattr("app.pulling.visiting.BATCH", 2)
    server.put(*panel(4))
    with pytest.raises(Cancelled):
        pull(None, cancel_halfway)
    assert (len(practice.charts()), verdict(practice.workspace)) == (2, Verdict.FAILED)
    assert pull().added == 4
    asked = [each.query for each in server.asked("Consent")]
    assert [(each["patient"], "_lastUpdated" in each) for each in asked] == [
        ("p3,p4", False),
        ("p1,p2", True),
    ]
    assert [practice.values(id) for id in practice.charts()] == [[4]] * 4


def test_one_pull_at_a_time(server, pull):
    def pull_again(stage, share):
        with pytest.raises(Refused, match="already under way"):
            pull()
        raise Cancelled

    with pytest.raises(Cancelled):
        pull(None, pull_again)


def test_pulls_fall_due_only_after_a_person_has_started_one(server, pull, workspace, clock):
    pull(Plan(practitioner="dr"))
    clock.advance(hours=1)
    assert not pulling.is_due(workspace)
    pull()
    assert not pulling.is_due(workspace)
    clock.advance(hours=1)
    assert pulling.is_due(workspace)
    pulling.set_plan(workspace, Plan(every_minutes=0))
    assert not pulling.is_due(workspace)


def test_one_patient_is_read_again_or_it_is_said_why_not(server, pull, practice, clock):
    server.put(*panel(2))
    pull()
    server.put(*(observation("potassium", 5, days=0, of=id) for id in ("p1", "p2")))
    pulling.pull_patient(practice.workspace, "p1")
    assert (practice.values("p1"), practice.values("p2")) == ([4, 5], [4])
    server.faults["Observation"] = answer(500)
    for _ in range(2):
        with pytest.raises(Unanswered, match="could not be read again"):
            pulling.pull_patient(practice.workspace, "p1")


@pytest.mark.slow
@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    edits=st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from([None, 3, 4, 5])), max_size=4),
    method=st.sampled_from(["search", "export"]),
    has_history=st.booleans(),
)
def test_after_any_edits_the_chart_is_the_servers(
    server, pull, practice, edits, method, has_history
):
    server.has_history = has_history
    server.put(dated())
    for id, value in edits:
        if value:
            server.put(observation("potassium", value, id=id, days=ord(id)))
        elif held := server.held.get(f"Observation/{id}"):
            server.delete(held)
    pull(Plan(method))
    theirs = {k: r["valueQuantity"]["value"] for k, r in server.held.items() if k[0] == "O"}
    assert {each.source: each.value for each in practice.facts(Result)} == theirs


@pytest.mark.parametrize(
    ("fault", "is_unread"), [(answer(403), False), (answer(200, b"<html>"), True)]
)
def test_consents_that_were_lost_are_not_taken_for_none(server, pull, practice, fault, is_unread):
    server.put(*panel(1))
    server.faults["Consent"] = fault
    pull()
    chart = practice.charts()["p1"]
    assert (chart.patient.wishes_unread, chart.damaged) == (is_unread, ())
