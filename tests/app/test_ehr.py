import pytest

from app import ehr, pushing
from app.errors import Refused
from app.workspace import Workspace
from tests.support.servers import FaultyServer, answer, capabilities


@pytest.fixture
def server():
    with FaultyServer() as running:
        yield running


def test_connecting_and_disconnecting(workspace, server):
    assert ehr.connect(workspace, f"{server.url}/") == ""
    assert ehr.connection(workspace).base == server.url
    ehr.disconnect(workspace)
    assert ehr.address(workspace) == ""
    with pytest.raises(Refused, match="No EHR is connected"):
        pushing.push(workspace)


@pytest.mark.parametrize(
    "fault",
    [
        answer(200, b"<html>"),
        answer(404),
        answer(200, {"resourceType": "CapabilityStatement", "fhirVersion": "3.0.2"}),
    ],
)
def test_what_is_not_an_r4_server_is_refused(workspace, server, fault):
    server.get_faults = dict.fromkeys(["metadata", "Patient"], fault)
    with pytest.raises(Refused, match="FHIR R4"):
        ehr.connect(workspace, server.url)
    assert ehr.connection(workspace) is None


@pytest.mark.parametrize(
    "said", [answer(404), answer(200, {"resourceType": "CapabilityStatement"})]
)
def test_a_server_need_say_little_of_itself(workspace, server, said):
    server.get_faults["metadata"] = said
    assert ehr.connect(workspace, server.url) == ""


@pytest.mark.parametrize(
    ("software", "given", "profile"),
    [
        ("Epic", {}, "epic"),
        ("Epicenter", {}, "generic"),
        ("Epic", {"profile": "generic"}, "generic"),
    ],
)
def test_a_vendor_that_names_itself_gets_its_profile(workspace, server, software, given, profile):
    server.get_faults["metadata"] = answer(200, capabilities() | {"software": {"name": software}})
    ehr.connect(workspace, server.url, **given)
    assert ehr.connection(workspace).profile == profile


def test_a_server_that_is_down_is_saved_with_a_warning(workspace, server):
    server.stop()
    assert ehr.connect(workspace, server.url).startswith("Saved, but not checked")
    assert ehr.address(workspace) == server.url


def test_the_demo_does_not_even_greet_a_real_server(tmp_path, server):
    with Workspace.open(tmp_path / "demo", synthetic=True) as practice:
        with pytest.raises(Refused, match="test server"):
            ehr.connect(practice, server.url)
        assert server.requests == []
        assert ehr.connect(practice, server.url, test_server=True) == ""
