"""An EHR to pull from, on the loopback address, with the quirks and faults that real ones have."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.servers import Loopback, Replying, capabilities, outcome


def name(resource):
    return f"{resource['resourceType']}/{resource['id']}"


def owner(resource):
    link = resource.get("subject") or resource.get("patient") or resource.get("for") or {}
    return link.get("reference", "").removeprefix("Patient/")


def ndjson(resources):
    return "".join(f"{json.dumps(each)}\n" for each in resources).encode()


class Ehr(Loopback):
    """`faults` maps a path to a function of the request. One that returns True lets it through."""

    page_size = 50
    has_history = takes_lists = True
    # Search parameters that it takes no notice of, and those that it refuses.
    ignores = refuses = ()
    # The tokens that it accepts. With None, it asks for none.
    tokens = None

    def __init__(self, tls=None):
        super().__init__(_Request, tls)
        self.now = datetime(2026, 12, 1, tzinfo=UTC)
        self.held, self.changed, self.deleted = {}, {}, {}
        self.faults = {}
        self.job, self.files, self.manifest = None, {}, {}

    def handle_error(self, request, address):
        """A client that hangs up is part of many tests."""

    def put(self, *resources):
        for each in resources:
            self.held[name(each)], self.changed[name(each)] = each, self.now
            self.deleted.pop(name(each), None)
        self.now += timedelta(hours=1)

    def delete(self, *resources):
        for each in resources:
            del self.held[name(each)]
            self.deleted[name(each)] = self.now
        self.now += timedelta(hours=1)

    def asked(self, path):
        return [each for each in self.requests if each.route == path]

    def search(self, type, query):
        query = {key: value for key, value in query.items() if key not in self.ignores}
        found = [each for each in self.held.values() if each["resourceType"] == type]
        if wanted := query.get("patient"):
            ids = wanted.split(",") if self.takes_lists else [wanted]
            found = [each for each in found if owner(each) in ids]
        if since := query.get("_lastUpdated"):
            found = [r for r in found if self.changed[name(r)] >= datetime.fromisoformat(since[2:])]
        for key in query.keys() & {"category", "intent", "general-practitioner"}:
            found = [each for each in found if f'"{query[key]}"' in json.dumps(each)]
        return found

    def export(self, query, group=None):
        since = datetime.fromisoformat(query.get("_since", "2000-01-01T00:00:00Z"))
        members = group and json.dumps(self.held[f"Group/{group}"])
        by_type = {}
        for key, each in self.held.items():
            whose = f"Patient/{owner(each)}" if owner(each) else key
            if self.changed[key] >= since and (not group or f'"{whose}"' in members):
                by_type.setdefault(each["resourceType"], []).append(each)
        self.files = {type: ndjson(found) for type, found in by_type.items()}
        self.job = {
            "transactionTime": self.now.isoformat(),
            "requiresAccessToken": self.tokens is not None,
            "output": [
                {"type": type, "url": f"{self.url}/files/{type}", "count": len(found)}
                for type, found in sorted(by_type.items())
            ],
        }
        gone = [key for key, at in self.deleted.items() if at >= since and "_since" in query]
        if gone:
            entries = [{"request": {"method": "DELETE", "url": key}} for key in gone]
            bundle = {"resourceType": "Bundle", "type": "transaction", "entry": entries}
            self.files["deleted"] = ndjson([bundle])
            self.job["deleted"] = [{"type": "Bundle", "url": f"{self.url}/files/deleted"}]


class _Request(Replying):
    def _serve(self):
        server, address = self.server, urlsplit(self.path)
        self.route, self.query = address.path.removeprefix("/fhir/"), dict(parse_qsl(address.query))
        self.form = dict(
            parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode())
        )
        self.token = (self.headers["Authorization"] or "").removeprefix("Bearer ")
        server.requests.append(self)
        fault = server.faults.get(self.route)
        if fault and not fault(self):
            return
        if server.tokens is not None and self.token not in server.tokens:
            self.reply(401, outcome(f"{self.token} is not valid"))
        elif refused := self.query.keys() & server.refuses:
            self.reply(400, outcome(f"{min(refused)} is not supported"))
        else:
            self._answer(server, *self.route.split("/"))

    do_GET = do_POST = do_DELETE = _serve

    def _answer(self, server, *path):
        match path:
            case ["metadata"]:
                self.reply(200, capabilities())
            case ["_history"]:
                self._history(server)
            case ["Patient", "$export"] | ["Group", _, "$export"]:
                server.export(self.query, path[1] if path[0] == "Group" else None)
                self.reply(202, b"", **{"Content-Location": f"{server.url}/job"})
            case ["job"] if self.command == "DELETE":
                server.job = None
                self.reply(202, b"")
            case ["job"] if server.job:
                self.reply(200, server.job | server.manifest)
            case ["files", file] if server.job:
                self.reply(200, server.files[file])
            case [type] if type[0].isupper():
                self.page(server.search(type, self.query))
            case _ if self.route in server.held:
                self.reply(200, server.held[self.route])
            case _:
                self.reply(410 if self.route in server.deleted else 404, outcome("Not here"))

    def _history(self, server):
        since = datetime.fromisoformat(self.query["_since"])
        gone = [key for key, at in server.deleted.items() if at >= since]
        entries = [{"request": {"method": "DELETE", "url": key}} for key in gone]
        history = {"resourceType": "Bundle", "type": "history", "entry": entries}
        self.reply(*((200, history) if server.has_history else (404, b"")))

    def page(self, found, *remarks, **fields):
        start = int(self.query.get("at", 0))
        end = start if "_summary" in self.query else start + self.server.page_size
        following = f"{self.server.url}/{self.route}?{urlencode(self.query | {'at': end})}"
        bundle = {
            "resourceType": "Bundle",
            "type": "searchset",
            "total": len(found),
            "link": [{"relation": "next", "url": following}] * (start < end < len(found)),
            "entry": [{"resource": each} for each in (*found[start:end], *remarks)],
        }
        self.reply(200, bundle | fields)


def times(number, fault):
    """The fault takes this many requests, and lets the rest through."""
    left = iter(range(number))
    return lambda request: next(left, None) is None or fault(request)
