"""TLS, tokens, and a standalone launch against an authorization server that somebody else wrote."""

import logging
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
import trustme
from joserfc import jwt
from joserfc.jwk import KeySet
from msgspec.structs import replace

from app import ehr, pulling
from app.ehr import access
from app.errors import Cancelled, Refused
from store import config
from sync.errors import SignInNeeded
from tests import oidc
from tests.support.ehrs import Ehr
from tests.support.fhir import observation, patient
from tests.support.servers import HOST, answer, free_port
from tests.support.terminal import Praxis

SCOPES = ["user/Patient.rs", "user/Observation.rs"]
IN_ANOTHER_PROCESS = """
import pathlib, sys
from app import ehr, workspace
key = bytes.fromhex(sys.stdin.readline())
with workspace.Workspace(pathlib.Path(sys.argv[1]), key, False, workspace.system_clock) as opened:
    with ehr.client(opened) as client:
        print(flush=True)
        sys.stdin.readline()
        client.read("Patient/p1")
"""


def over_tls(certificate):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(context)
    return Ehr(context)


def test_a_certificate_from_the_named_authority_is_trusted(workspace, tmp_path):
    authority = trustme.CA()
    file = tmp_path / "ca.pem"
    file.write_bytes(authority.private_key_pem.bytes() + authority.cert_pem.bytes())
    with over_tls(authority.issue_cert(HOST)) as server:
        server.put(patient())
        assert ehr.connect(workspace, server.url, authority=ehr.authority_in(file)) == ""
        assert pulling.pull(workspace).patients == 1
    assert "PRIVATE" not in ehr.summary(workspace).authority


@pytest.mark.parametrize(
    "flaw", ["unknown to the system", "other authority", "other host", "expired"]
)
def test_any_other_certificate_gets_no_request(workspace, clock, flaw):
    authority = trustme.CA()
    issuer = trustme.CA() if flaw == "other authority" else authority
    until = {"not_after": clock.now.replace(year=2020)} if flaw == "expired" else {}
    certificate = issuer.issue_cert("ehr.example" if flaw == "other host" else HOST, **until)
    trusted = "" if flaw == "unknown to the system" else authority.cert_pem.bytes().decode()
    with over_tls(certificate) as server, pytest.raises(Refused, match="is not trusted"):
        ehr.connect(workspace, server.url, "token", secret="secret", authority=trusted)
    assert (server.requests, ehr.address(workspace)) == ([], "")


def test_a_token_is_in_no_message_or_log_and_goes_with_the_connection(server, workspace, caplog):
    caplog.set_level(logging.DEBUG)
    server.tokens = {"first-secret"}
    with pytest.raises(Refused, match="does not accept") as refusal:
        ehr.connect(workspace, server.url, "token", secret="wrong-secret")
    ehr.connect(workspace, server.url, "token", secret="Bearer first-secret\n")
    server.put(patient())
    server.faults["Condition"] = answer(403, {"issue": [{"diagnostics": "Not for first-secret"}]})
    pulling.pull(workspace)
    shown = f"{refusal.value} {caplog.text} {pulling.freshness(workspace)} {ehr.try_out(workspace)}"
    assert "Not for" in shown
    assert "-secret" not in shown
    server.tokens = {"second-secret"}
    with pytest.raises(Refused, match="Sign in again"):
        pulling.pull(workspace)
    assert pulling.freshness(workspace).latest.needs_sign_in
    ehr.sign_in(workspace, "second-secret")
    pulling.pull(workspace)
    assert "may stay valid" in ehr.disconnect(workspace)
    assert access.saved_grant(workspace).access == ""


def test_work_begun_with_one_ehr_never_gets_the_next_ones_token(server, elsewhere, workspace):
    ehr.connect(workspace, server.url, "token", secret="first")
    with ehr.client(workspace) as client:
        ehr.connect(workspace, elsewhere.url, "token", secret="second")
        server.tokens = {"second"}
        with pytest.raises(SignInNeeded):
            client.read("metadata")


def test_a_smart_1_server_and_a_confidential_client(server, workspace):
    def come_back(address):
        asked = dict(parse_qsl(urlsplit(address).query))
        assert {"user/Patient.read", "user/Claim.read", "user/Slot.read"} < {
            *asked["scope"].split()
        }
        for state, status in ("forged", 400), (asked["state"], 200):
            back = httpx.get(
                asked["redirect_uri"], params={"code": state, "state": state}, trust_env=False
            )
            assert back.status_code == status

    parts = [{"url": each, "valueUri": f"{server.url}/{each}"} for each in ("token", "authorize")]
    uris = {"url": "http://fhir-registry.smarthealthit.org/StructureDefinition/oauth-uris"}
    statement = {"resourceType": "CapabilityStatement", "fhirVersion": "4.0.1"}
    security = {"security": {"extension": [uris | {"extension": parts}]}}
    server.faults["metadata"] = answer(200, statement | {"rest": [security]})
    server.faults["token"] = answer(200, {"access_token": "a", "expires_in": "3600"})
    ehr.connect(
        workspace,
        server.url,
        "smart",
        client_id="id",
        secret="s",
        port=free_port(),
        browse=come_back,
    )
    (exchange,) = server.asked("token")
    assert (exchange.form["code"] != "forged", exchange.headers["Authorization"]) == (
        True,
        "Basic aWQ6cw==",
    )
    assert "Staying signed in" in [check.name for check in ehr.try_out(workspace)]


@pytest.mark.parametrize("is_issuer", [True, False])
def test_a_token_is_revoked_only_where_it_came_from(server, elsewhere, workspace, is_issuer):
    revoker = server if is_issuer else elsewhere
    endpoints = {"token_endpoint": "token", "revocation_endpoint": f"{revoker.url}/revoke"}
    server.faults[".well-known/smart-configuration"] = answer(200, endpoints)
    server.faults["token"] = answer(200, {"access_token": "a"})
    revoker.faults["revoke"] = answer(200)
    ehr.connect(workspace, server.url, "backend", client_id="id")
    assert (ehr.disconnect(workspace) == "") == is_issuer
    assert [each.form["token"] for each in revoker.asked("revoke")] == ["a"] * is_issuer


@pytest.mark.parametrize(("offered", "used"), [(None, "RS384"), (["ES384"], "ES384")])
def test_the_assertion_is_signed_as_the_server_asks(server, workspace, offered, used):
    takes = {"token_endpoint": "token", "token_endpoint_auth_signing_alg_values_supported": offered}
    server.faults[".well-known/smart-configuration"] = answer(200, takes)
    server.faults["token"] = answer(200, {"access_token": "a"})
    ehr.connect(workspace, server.url, "backend", client_id="id")
    registered = KeySet.import_key_set(ehr.public_keys(workspace))
    assertion = server.asked("token")[0].form["client_assertion"]
    assert jwt.decode(assertion, registered, [used]).claims["aud"] == f"{server.url}/token"
    assert not any(key.is_private for key in registered)


@pytest.mark.parametrize(
    ("categories", "gap"),
    [(["vital-signs"], "partly read"), (["vital-signs", "laboratory", "social-history"], None)],
)
def test_scopes_that_hide_a_category_leave_a_gap(server, pull, workspace, line, categories, gap):
    granted = " ".join(f"system/Observation.rs?category=urn:c|{each}" for each in categories)
    server.faults[".well-known/smart-configuration"] = answer(200, {"token_endpoint": "token"})
    server.faults["token"] = answer(200, {"access_token": "a", "scope": granted})
    ehr.connect(workspace, server.url, "backend", client_id="id")
    server.put(patient(), observation("weight", 80))
    pull()
    assert (line("Observation").gap, line("Observation").records) == (gap, 1)


@pytest.mark.parametrize("renewed", [False, True])
def test_a_type_that_was_not_granted_is_not_taken_for_empty(server, pull, workspace, line, renewed):
    def grant(token, scope):
        server.tokens = {token}
        server.faults["token"] = answer(200, {"access_token": token, "scope": scope})

    narrow = "system/Patient.rs system/Condition.rs"
    server.faults[".well-known/smart-configuration"] = answer(200, {"token_endpoint": "token"})
    grant("a", "system/*.rs" if renewed else narrow)
    ehr.connect(workspace, server.url, "backend", client_id="id")
    if renewed:
        grant("b", narrow)
    server.put(patient(), observation("weight", 80))
    pull()
    assert line("Procedure").gap == "not offered"
    assert line("Observation").gap is None  # It was given all the same.


def test_a_token_endpoint_that_redirects_is_not_followed(server, elsewhere, workspace):
    server.faults[".well-known/smart-configuration"] = answer(200, {"token_endpoint": "token"})
    server.faults["token"] = answer(307, Location=f"{elsewhere.url}/token")
    with pytest.raises(Refused, match="gave no token"):
        ehr.connect(workspace, server.url, "backend", client_id="id")
    assert elsewhere.requests == []


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    port, script = free_port(), oidc.install(tmp_path_factory.mktemp("oidc"))
    with oidc.smart_ehr(script, ehr.redirect_address(port), SCOPES) as gateway:
        gateway.put(patient(), observation("potassium", 6.6))
        gateway.redirect_port = port
        yield gateway


@pytest.fixture
def launch(provider, workspace):
    details = {"client_id": "praxis", "port": provider.redirect_port, "browse": oidc.browser}
    return partial(ehr.connect, workspace, provider.url, "smart", **details)


def expire(workspace):
    with workspace.writing() as db:
        config.put(db, "ehr grant", grant := replace(access.saved_grant(workspace), renew_at=1))
    return grant


@pytest.mark.slow
def test_a_standalone_launch(launch, practice):
    workspace = practice.workspace
    assert launch() == ""
    assert ehr.practitioner(workspace) == "Practitioner/7"
    assert {each for each in ehr.granted_scopes(workspace) if "/" in each} == set(SCOPES)
    first = expire(workspace)
    pulling.pull(workspace)
    assert practice.values() == [6.6]
    assert access.saved_grant(workspace).refresh not in ("", first.refresh)


@pytest.mark.slow
def test_disconnecting_ends_the_sign_in_at_the_provider(launch, provider, workspace):
    launch()
    token = access.saved_grant(workspace).access
    assert token in provider.tokens
    assert ehr.disconnect(workspace) == ""
    assert token not in provider.tokens


@pytest.mark.slow
def test_threads_and_processes_renew_once_between_them(launch, provider, workspace):
    """The provider revokes the whole grant if a refresh token is used twice."""

    def read(_):
        with ehr.client(workspace) as client:
            client.read("Patient/p1")

    launch()
    expire(workspace)
    provider.requests.clear()
    command = [sys.executable, "-c", IN_ANOTHER_PROCESS, workspace.folder]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as other, ThreadPoolExecutor(4) as pool:
        print(workspace._key.hex(), file=other.stdin, flush=True)
        other.stdout.readline()
        print(file=other.stdin, flush=True)
        list(pool.map(read, range(4)))
    assert other.returncode == 0
    assert (len(provider.requests), len({each.token for each in provider.requests})) == (5, 1)


@pytest.mark.slow
def test_a_revoked_grant_asks_for_another_sign_in(launch, workspace):
    launch()
    spent = expire(workspace)
    pulling.pull(workspace)
    with workspace.writing() as db:
        config.put(db, "ehr grant", spent)
    with pytest.raises(Refused, match=r"invalid grant.*Sign in again"):
        pulling.pull(workspace)
    ehr.sign_in(workspace, browse=oidc.browser)
    assert pulling.pull(workspace).patients == 1


@pytest.mark.slow
def test_a_sign_in_that_is_denied_canceled_or_blocked_saves_nothing(launch, provider, workspace):
    def give_up(stage, share):
        if opened:
            raise Cancelled

    with pytest.raises(Refused, match="access denied"):
        launch(browse=partial(oidc.browser, agrees=False))
    opened = []
    with pytest.raises(Cancelled):
        launch(browse=opened.append, progress=give_up)
    with socket.create_server((HOST, provider.redirect_port)), pytest.raises(Refused, match="port"):
        launch()
    assert ehr.address(workspace) == ""


@pytest.mark.slow
def test_a_launch_from_the_command_line_prints_no_token(provider, tmp_path, monkeypatch):
    monkeypatch.setattr("webbrowser.open", oidc.browser)
    praxis, port = Praxis(tmp_path), provider.redirect_port
    connect = ("ehr", "connect", provider.url, "--auth", "smart", "--client-id", "praxis")
    commands = ((*connect, "--port", port), ("ehr", "sign-in"), ("ehr", "test"))
    printed = "".join(praxis(*words).output for words in commands)
    printed += praxis("pull", status=3).output  # The provider grants only a few types.
    assert "Read 1 patient" in printed and "Diagnoses: Not offered" in printed
    assert not any(each.token in printed for each in provider.requests if each.token)
