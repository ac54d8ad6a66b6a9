from contextlib import contextmanager
from urllib.parse import unquote

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from engine.cards.writes import Delivery, Route, Write
from sync.connection import Connection
from sync.errors import Unanswered, Unreachable
from sync.fhir import people
from sync.fhir.client import Client
from sync.fhir.elements import Context
from sync.fhir.envelopes import Envelope
from sync.fhir.server import Server
from sync.fhir.systems import ACTION_SYSTEM
from sync.smart.tokens import Fixed
from sync.transport import open_http
from tests.support import fhir
from tests.support.servers import FaultyServer, answer, hang_up, outcome, searchset

MRN = [{"system": "urn:clinic:mrn", "value": "A,1|2"}]
OURS = fhir.patient(identifier=MRN)
WRITE = Write("w1", Route.RESOURCE, "", "", "", "Task")
TRANSACTION = Envelope("", b'{"entry": [{"resource": {"resourceType": "Task"}}]}', {})
NONSENSE = [b"", b"<html>Sign in</html>", b"[]", b"null", b'{"a": "\xff"}', b'{"a":' * 100_000]


@pytest.fixture
def ehr():
    with FaultyServer() as running:
        yield running


@contextmanager
def connect(url):
    with open_http() as http:
        client = Client(http, url, None)
        client.wait = lambda seconds: None
        yield Server(client)


@pytest.fixture
def server(ehr):
    with connect(ehr.url) as connected:
        yield connected


def fact(patient):
    return msgspec.convert(patient, people.Patient).read(f"Patient/{patient['id']}", Context({}))[0]


def entries(*statuses):
    results = ({"status": status, "location": "Task/7/_history/1"} for status in statuses)
    return {"resourceType": "Bundle", "entry": [{"response": each} for each in results]}


@pytest.mark.parametrize(
    "url",
    [
        "http://ehr.example/fhir",
        "http://127.0.0.1.example/fhir",
        "https://me@ehr.example",
        "https://:secret@ehr.example",
        "https://ehr.example/fhir?token=1",
        "file:///fhir",
        "ehr.example",
    ],
)
def test_an_unsafe_address_is_not_a_connection(url):
    with pytest.raises(ValidationError):
        Connection(url=url)


@pytest.mark.parametrize(
    ("status", "body", "state", "detail"),
    [
        (200, entries("201 Created", "201"), Delivery.CONFIRMED, "Task/7"),
        (200, entries("200 OK", "403"), Delivery.CONFIRMED, "Task/7"),
        (200, entries("422 Invalid", "400"), Delivery.REJECTED, "The EHR refused it (422)"),
        (200, entries("500"), Delivery.UNKNOWN, "The EHR did not confirm it (500)"),
        (200, entries("2 be decided"), Delivery.UNKNOWN, "The EHR did not confirm it (200)"),
        (202, b"", Delivery.UNKNOWN, "The EHR did not confirm it (202)"),
        (403, outcome("No\nscope"), Delivery.REJECTED, "The EHR refused it (403): No scope"),
        (408, b"", Delivery.UNKNOWN, "The EHR did not confirm it (408)"),
        (429, b"", Delivery.QUEUED, "The EHR is busy"),
        (500, entries("201"), Delivery.UNKNOWN, "The EHR did not confirm it (500)"),
    ],
)
def test_what_each_answer_to_a_write_means(ehr, server, status, body, state, detail):
    ehr.post_faults = [answer(status, body)]
    assert server.send(TRANSACTION)[:2] == (state, detail)


@pytest.mark.parametrize("envelope", [TRANSACTION, Envelope("Task", b"{}", {})])
def test_a_refusal_does_not_repeat_the_token(ehr, envelope):
    ehr.post_faults = [answer(403, outcome("Not with secret"))]
    with open_http("") as http:
        receipt = Server(Client(http, ehr.url, Fixed("secret"))).send(envelope)
    assert receipt.detail == "The EHR refused it (403): Not with …"


@pytest.mark.parametrize(
    ("fault", "state"),
    [
        (answer(201), Delivery.CONFIRMED),
        (answer(200, {"resourceType": "Task", "id": "7"}), Delivery.CONFIRMED),
        (answer(200, b"<html>Sign in</html>"), Delivery.UNKNOWN),
        (answer(200, outcome("Hm") | {"id": "7"}), Delivery.UNKNOWN),
        (answer(202), Delivery.UNKNOWN),
        (answer(401), Delivery.QUEUED),
        (answer(429, **{"Retry-After": 1}), Delivery.CONFIRMED),
        (answer(429, **{"Retry-After": 600}), Delivery.QUEUED),
    ],
)
def test_what_each_answer_to_a_plain_create_means(ehr, server, fault, state):
    ehr.post_faults = [fault]
    assert server.send(Envelope("Task", b'{"resourceType": "Task"}', {})).state is state


def test_nonsense_confirms_nothing_and_denies_no_patient(ehr, server):
    for body in NONSENSE:
        ehr.post_faults = [answer(200, body)]
        ehr.get_faults = dict.fromkeys(["metadata", "Patient/p1"], answer(200, body))
        assert server.send(TRANSACTION)[0] is Delivery.UNKNOWN
        with pytest.raises(Unanswered):
            server.address_of(fact(OURS))


def test_no_shape_of_answer_is_taken_for_ours_or_raises(ehr, server):
    junk = st.sampled_from([None, 7, "text", [], [None], [[1]], {}, {"status": 201}])

    def shaped(**fields):
        return junk | st.fixed_dictionaries(fields)

    resource = shaped(resourceType=st.just("Task"), id=junk, identifier=junk)

    @given(junk | st.lists(shaped(resource=resource, response=junk), max_size=2))
    def check(entry):
        fault = answer(200, {"resourceType": "Bundle", "entry": entry, "issue": entry})
        ehr.post_faults, ehr.get_faults = [fault], {"Task": fault}
        assert server.send(TRANSACTION)[0] is Delivery.UNKNOWN
        assert server.find(WRITE, "Patient/p1") is None

    check()


def test_only_a_request_that_never_left_stays_queued(ehr, server):
    ehr.post_faults = [hang_up]
    assert server.send(TRANSACTION)[0] is Delivery.UNKNOWN
    ehr.stop()
    assert server.send(TRANSACTION)[0] is Delivery.QUEUED
    with pytest.raises(Unreachable):
        server.find(WRITE, "Patient/p1")


@pytest.mark.parametrize("status", [301, 303, 307, 308])
def test_a_redirect_is_not_followed(ehr, server, status):
    with FaultyServer(OURS) as elsewhere:
        redirect = answer(status, Location=elsewhere.url)
        ehr.post_faults, ehr.get_faults = [redirect], {"Patient/p1": redirect}
        assert server.send(TRANSACTION)[0] is Delivery.UNKNOWN
        with pytest.raises(Unanswered):
            server.address_of(fact(OURS))
        assert elsewhere.requests == []


def test_a_write_follows_a_redirect_on_the_same_host(ehr, server):
    ehr.post_faults = [answer(307, Location="/fhir/"), answer(200, entries("201"))]
    assert server.send(TRANSACTION).state is Delivery.CONFIRMED
    assert ehr.requests == [("POST", "/fhir"), ("POST", "/fhir/")]


@pytest.mark.parametrize(
    ("base", "link", "asked"),
    [
        ("https://ehr.example/r4", "http://ehr.example/r4?p=2", "https://ehr.example/r4?p=2"),
        ("http://127.0.0.1:81/r4", "http://localhost:81/r4?p=2", "http://127.0.0.1:81/r4?p=2"),
        ("http://127.0.0.1:81/r4", "http://127.0.0.1:82/r4?p=2", None),
        ("https://ehr.example/r4", "http://ehr.example:8080/r4", None),
        ("https://ehr.example/r4", "https://other.example/r4", None),
    ],
)
def test_a_server_that_misnames_itself_is_asked_where_it_was_connected(base, link, asked):
    client = Client(None, base, None)
    url = client.locate(link)
    assert (str(url), client.is_home(url)) == (asked or link, bool(asked))


def test_a_proxy_in_the_environment_is_not_used(ehr, monkeypatch):
    with FaultyServer() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        with connect(ehr.url) as server:
            server.statement()
        assert ehr.requests
        assert proxy.requests == []


def test_a_search_result_must_be_the_thing_asked_for(ehr, server):
    def held(kind, id, value):
        return fhir.resource(kind, id=id, identifier=[{"system": ACTION_SYSTEM, "value": value}])

    others = [held("Task", "1", "w2"), held("Basic", "2", "w1"), held("Task", "../3", "w1")]
    ehr.get_faults["Task"] = answer(200, searchset(*others))
    assert server.find(WRITE, "Patient/p1") is None
    ehr.get_faults["Task"] = answer(200, searchset(*others, held("Task", "4", "w1")))
    assert server.find(WRITE, "Patient/p1") == "Task/4"


@pytest.mark.parametrize(
    ("held", "address"),
    [
        ([OURS], "Patient/p1"),
        ([fhir.patient(family="Married", identifier=MRN)], "Patient/p1"),
        ([fhir.patient(family="Other")], None),
        ([fhir.patient(age=70, identifier=MRN)], None),
        ([fhir.patient(age=70), OURS | {"id": "x"}], "Patient/x"),
        ([OURS | {"id": "x"}, OURS | {"id": "y"}], None),
        ([], None),
    ],
)
def test_where_the_server_keeps_a_patient(ehr, server, held, address):
    ehr.resources = held
    assert server.address_of(fact(OURS)) == address


def test_a_name_without_a_birth_date_identifies_nobody(ehr, server):
    ehr.resources = [fhir.patient(birthDate=None)]
    assert server.address_of(fact(ehr.resources[0])) is None


def test_separators_in_an_identifier_are_escaped(ehr, server):
    server.address_of(fact(OURS))
    assert unquote(ehr.requests[-1][1]) == r"/fhir/Patient?identifier=urn:clinic:mrn|A\,1\|2"
