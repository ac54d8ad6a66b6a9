"""FHIR servers on this computer's loopback address: a third party's, and one that misbehaves."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from email.utils import format_datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx
import pytest
import uv

from sync.smart import keys

_one_key = cache(keys.generate)

HOST = "127.0.0.1"
_SEKMET = ["tool", "run", "--from", "sekmet-fhir==0.1.1", "sekmet"]


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    """No backing off, and one real key for all, since making one takes a while."""
    monkeypatch.setattr("sync.fhir.client.FIRST_WAIT", 0)
    monkeypatch.setattr("sync.fhir.bulk.FIRST_POLL", 0)
    monkeypatch.setattr(keys, "generate", _one_key)


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def sekmet(folder, **further_settings):
    """A client of sekmet-fhir, which runs in an environment of its own."""
    command = [uv.find_uv_bin(), *_SEKMET]
    fetched = subprocess.run([*command, "--help"], cwd=folder, capture_output=True, text=True)
    if fetched.returncode:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"sekmet-fhir could not be installed: {fetched.stderr[-500:]}")
    port = free_port()
    base = f"http://{HOST}:{port}/fhir"
    # By default it listens on every interface, and its simulator acts on orders.
    settings = {
        "host": HOST,
        "port": port,
        "base_url": base,
        "simulator": {"enabled": False},
        "log_inbound": False,
    }
    (folder / "settings.yaml").write_text(json.dumps(settings | further_settings))
    serve = [*command, "serve", "--config", "settings.yaml", "--host", HOST]
    log = folder / "log.txt"
    with (
        log.open("w") as output,
        subprocess.Popen(serve, cwd=folder, stdout=output, stderr=output) as process,
        httpx.Client(base_url=base, trust_env=False, timeout=30) as client,
    ):
        try:
            _wait_until_up(client, process, log)
            yield client
        finally:
            process.terminate()


def _wait_until_up(client, process, log):
    deadline = time.monotonic() + 90
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if client.get("metadata").is_success:
                return
        time.sleep(0.1)
    pytest.fail(f"sekmet-fhir did not start: {log.read_text()[-2000:]}")


def answer(status, body=b"", **headers):
    """A fault: this answer, with nothing saved."""
    return lambda request: request.reply(status, body, **headers)


def save_and_hang_up(request):
    request.server.save(request.bundle)


def hang_up(request):
    pass


def outcome(words, code="processing", severity="error"):
    issue = {"severity": severity, "code": code, "diagnostics": words}
    return {"resourceType": "OperationOutcome", "issue": [issue]}


def capabilities(*creatable):
    resources = [{"type": kind, "interaction": [{"code": "create"}]} for kind in creatable]
    ways = [] if creatable else [{"code": "transaction"}]
    rest = [{"mode": "server", "resource": resources, "interaction": ways}]
    return {"resourceType": "CapabilityStatement", "fhirVersion": "4.0.1", "rest": rest}


def searchset(*resources):
    return {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}


class Loopback(ThreadingHTTPServer):
    def __init__(self, handler, tls=None):
        super().__init__((HOST, 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self.server_port}/fhir"
        self.requests, self.now = [], None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self.shutdown()
        self.server_close()


class Replying(BaseHTTPRequestHandler):
    def reply(self, status, body, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        date = format_datetime(self.server.now or datetime.now(UTC), usegmt=True)
        self.send_response_only(status)
        for name, value in {"Content-Length": len(content), "Date": date, **headers}.items():
            self.send_header(name, str(value))
        with suppress(OSError):  # A client that hangs up is part of many tests.
            self.end_headers()
            self.wfile.write(content)


class FaultyServer(Loopback):
    """Like many EHRs it has no conditional create, so whatever is sent twice is saved twice.

    It also ignores search parameters. Each of `post_faults` takes one POST, and `get_faults`
    takes every GET of a path.
    """

    def __init__(self, *resources, handler=None):
        super().__init__(handler or Handler)
        self.resources, self.saved = list(resources), []
        self.post_faults, self.get_faults = [], {}

    @property
    def posts(self):
        return sum(method == "POST" for method, _ in self.requests)

    @property
    def actions(self):
        """The identifier of each action saved, repeats included."""
        return [each["identifier"][0]["value"] for each in self.saved if "identifier" in each]

    def save(self, bundle):
        entries = []
        for entry in bundle["entry"]:
            saved = entry["resource"] | {"id": f"s{len(self.resources)}"}
            self.resources.append(saved)
            self.saved.append(saved)
            location = f"{saved['resourceType']}/{saved['id']}/_history/1"
            entries.append({"response": {"status": "201 Created", "location": location}})
        return {"resourceType": "Bundle", "type": "transaction-response", "entry": entries}


class Handler(Replying):
    def do_GET(self):
        self.server.requests.append(("GET", self.path))
        path = urlsplit(self.path).path.removeprefix("/fhir/")
        kind, _, id = path.partition("/")
        held = [each for each in self.server.resources if each["resourceType"] == kind]
        if fault := self.server.get_faults.get(path):
            fault(self)
        elif path == "metadata":
            self.reply(200, capabilities())
        elif not id:
            self.reply(200, searchset(*held))
        elif found := [each for each in held if each["id"] == id]:
            self.reply(200, found[0])
        else:
            self.reply(404, outcome("Not found"))

    def do_POST(self):
        self.server.requests.append(("POST", self.path))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.bundle = json.loads(body) if "json" in self.headers["Content-Type"] else None
        if self.server.post_faults:
            self.server.post_faults.pop(0)(self)
        else:
            self.accept()

    def accept(self):
        if self.path == "/fhir":
            self.reply(200, self.server.save(self.bundle))
        else:
            (saved,) = self.server.save({"entry": [{"resource": self.bundle}]})["entry"]
            self.reply(201, b"", Location=saved["response"]["location"])
