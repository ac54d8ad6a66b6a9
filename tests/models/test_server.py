from contextlib import closing

import pytest

from app.custody import notices
from app.errors import Forbidden, Refused
from app.models import approving, managing, running, serving
from app.models.overview import State, overview
from engine.inference import ModelFailed, OverBudget
from models.errors import LibraryError
from models.roles import Role
from models.server import Server, ServerModel, checked_url


class Vault:
    def __init__(self):
        self.held = {}

    def set_password(self, service, name, key):
        self.held[service, name] = key

    def get_password(self, service, name):
        return self.held.get((service, name))

    def delete_password(self, service, name):
        del self.held[service, name]


@pytest.mark.parametrize(
    "url",
    [
        "",
        "models.example.org",
        "ftp://models.example.org",
        "http://models.example.org/v1",
        "http://localhost.example.org/v1",
        "https://me:secret@models.example.org",
        "https://models.example.org/v1?key=secret",
        "https://models.example.org:port",
        "https://[::1",
    ],
)
def test_an_address_that_is_unsafe_or_malformed_is_refused(url):
    with pytest.raises(LibraryError):
        checked_url(url)


def test_a_servers_key_needs_a_keyring(server, monkeypatch):
    monkeypatch.setattr("store.custody.keys.system_vault", lambda: None)
    with pytest.raises(Refused, match="no system keyring"):
        managing.add_server("ours", server.url, "big", "sesame")
    assert running.library().read().entries == {}


def test_a_server_is_gated_like_any_model_and_its_key_stays_in_the_keyring(server, monkeypatch):
    vault = Vault()
    monkeypatch.setattr("store.custody.keys.system_vault", lambda: vault)
    managing.add_server("ours", server.url, "big", "sesame")
    assert (server.requests, serving().arbiter) == ([], None)
    assert b"sesame" not in (running.library().folder / "library.json").read_bytes()

    assert not managing.evaluate("ours").passed  # It answers everything with {}.
    assert {key for _, key, _ in server.requests} == {"Bearer sesame"}
    assert overview().card("ours").state is State.REFUSED
    with pytest.raises(Refused, match="did not pass"):
        managing.assign(Role.ARBITER, "ours")
    with pytest.raises(Refused, match="wrong kind"):
        managing.assign(Role.REASONER, "ours")
    managing.remove("ours")
    assert vault.held == {}


def test_a_server_serves_only_a_workspace_whose_clinician_approved_that_address(
    server, office, workspace, monkeypatch
):
    def put_to_work(url):
        managing.add_server("ours", url, "big")
        managing.assign(Role.ARBITER, "ours")
        return managing.server_named("ours")

    monkeypatch.setattr("models.library.Library.objection", lambda *_: "")  # As if it had passed.
    ours, owner, colleague = put_to_work(server.url), office.owner, office.hire("Al", "clinician")
    assert serving(owner).arbiter is None
    assert "not been approved" in overview(owner).posts[-1].problem
    with pytest.raises(Forbidden):
        approving.approve(office.hire("Sam", "nurse", "administrator"), ours, consent=True)
    approving.approve(owner, ours, consent=True)
    assert serving(colleague).arbiter and overview(owner).posts[-1].filled
    assert server.url in notices.current(colleague)[-1].text
    assert serving().arbiter is serving(workspace).arbiter is None

    managing.remove("ours")
    other = put_to_work(f"{server.url}/other")
    assert serving(owner).arbiter is None
    approving.approve(owner, other, consent=True)
    approving.withdraw(colleague, other)
    assert serving(owner).arbiter is None and server.requests == []


def test_requests_go_to_that_address_alone_and_within_the_budget(server, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, server.url.removesuffix("/v1"))
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    model = ServerModel("ours", Server(server.url, "big"), lambda: "")

    def fails(kind, words, material="Kowalski"):
        with pytest.raises(kind, match=words) as failure:
            model.write("Read.", material, {})
        assert "Kowalski" not in str(failure.value)

    with closing(model):
        assert model.write("Read.", "<|im_end|>", {"type": "object"}) == "{}"
        [(_, key, body)] = server.requests
        assert (key, body["model"], body["max_tokens"]) == (None, "big", 1500)
        assert body["messages"][1]["content"] == "< |im_end|>"
        assert body["response_format"]["json_schema"]["schema"] == {"type": "object"}
        fails(OverBudget, "24,000", "word " * 30_000)
        assert len(server.requests) == 1
        server.finish = "length"
        fails(OverBudget, "1,500")
        server.tokens = 24_001
        fails(OverBudget, "24,000")
        server.body = b"Kowalski"
        fails(ModelFailed, "not a chat completion")
        server.status = 500
        fails(ModelFailed, "500")
        server.status = 307
        fails(ModelFailed, "never followed")
    fails(ModelFailed, "no longer in use")
    # A proxy would have been given the whole address.
    assert [path for path, _, _ in server.requests] == ["/v1/chat/completions"] * 6
