"""A loopback server that takes notes as Epic is documented to, on a very bad day."""

import json
from collections import Counter, defaultdict
from random import Random
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from tests.support.servers import FaultyServer, Handler, outcome, searchset
from tests.support.workstations import words_of

FAULTS = ("cut after saving", "cut", "500 after saving", "500", "hidden", "429", "403", "expired")


class EpicLike(FaultyServer):
    """It ignores conditional create, drops identifiers and keeps the words in a Binary.

    Its /metadata overstates. `trouble` is the share of writes that meet a fault.
    """

    def __init__(self, *resources, trouble=0.0, seed=1):
        super().__init__(handler=_Handler)
        self.trouble, self.dice, self.met = trouble, Random(seed), Counter()
        self.scopes, self.token = "system/*.read system/DocumentReference.write", ""
        self.notes, self.by_address, self.by_patient = [], {}, defaultdict(list)
        for each in resources:
            self.hold(each)

    def hold(self, resource):
        self.by_address[f"{resource['resourceType']}/{resource['id']}"] = resource
        patient = resource.get("subject", {}).get("reference", "").partition("/")[2]
        self.by_patient[resource["resourceType"], patient].append(resource)

    def file(self, note, *, findable=True):
        id = f"n{len(self.notes)}"
        self.notes.append(words_of(note))
        attachment = note["content"][0]["attachment"]
        self.hold({"resourceType": "Binary", "id": id, **attachment})
        linked = {"attachment": {"contentType": "text/plain", "url": f"Binary/{id}"}}
        kept = {k: v for k, v in note.items() if k not in ("identifier", "extension", "meta")}
        if findable:
            self.hold(kept | {"id": id, "content": [linked]})
        return f"DocumentReference/{id}"

    def copies(self):
        """How many times it holds each Praxis reference."""
        return Counter(text.rpartition(" ")[2] for text in self.notes)


class _Handler(Handler):
    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        path, query = url.path.removeprefix("/fhir/"), dict(parse_qsl(url.query))
        if path == "metadata":
            self.reply(200, _STATEMENT)
        elif path == ".well-known/smart-configuration":
            self.reply(200, {"token_endpoint": f"{server.url}/token"})
        elif not self._is_signed_in():
            self.reply(401, b"")
        elif "/" in path:
            found = server.by_address.get(path)
            self.reply(200 if found else 404, found or outcome("Not found"))
        elif "patient" in query:
            patient = query["patient"].removeprefix("Patient/")
            self.reply(200, searchset(*server.by_patient[path, patient]))
        else:
            self.reply(400, outcome("A patient is required"))

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/fhir/token":
            server.token = uuid4().hex
            issued = {"access_token": server.token, "token_type": "Bearer", "expires_in": 3600}
            self.reply(200, issued | {"scope": server.scopes})
        elif not self._is_signed_in():
            self.reply(401, b"")
        elif self.path != "/fhir/DocumentReference":
            server.met["not a note"] += 1
            self.reply(405, outcome("Not supported"))
        elif not (note := json.loads(body)).get("context", {}).get("encounter"):
            self.reply(400, outcome("An encounter is required"))
        else:
            self._take(note)

    def _take(self, note):
        server = self.server
        fault = server.dice.choice(FAULTS) if server.dice.random() < server.trouble else ""
        server.met[fault] += 1
        match fault:
            case "":
                self.reply(201, b"", Location=server.file(note))
            case "cut after saving" | "hidden":
                server.file(note, findable=fault != "hidden")
            case "500 after saving":
                server.file(note)
                self.reply(500, b"")
            case "expired":
                server.token = ""
                self.reply(401, b"")
            case "429":
                self.reply(429, b"", **{"Retry-After": 0} if server.dice.random() < 0.5 else {})
            case "403" | "500":
                self.reply(int(fault), outcome("No"))

    def _is_signed_in(self):
        return self.server.token and self.headers["Authorization"] == f"Bearer {self.server.token}"


_CLAIMED = {"interaction": [{"code": "create"}], "conditionalCreate": True}
_STATEMENT = {
    "resourceType": "CapabilityStatement",
    "fhirVersion": "4.0.1",
    "rest": [
        {
            "mode": "server",
            "resource": [
                {"type": kind, **_CLAIMED}
                for kind in ("DocumentReference", "ServiceRequest", "Task")
            ],
        }
    ],
}
