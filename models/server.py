"""A practice's own OpenAI-compatible server, as a Tier 3 model."""

import json
import time
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from msgspec import Struct

from engine.hosts import is_this_computer
from engine.inference import ModelFailed
from models.errors import LibraryError
from models.process import Child
from models.roles import Role


class Server(Struct, frozen=True):
    url: str
    model: str
    has_key: bool = False


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in ("http", "https") or parts.query or parts.fragment:
        raise LibraryError("Give the server's address, such as https://models.example.org/v1")
    if "@" in parts.netloc:
        raise LibraryError("Leave the password out of the address, and give it as the key")
    if parts.scheme == "http" and not is_this_computer(host):
        raise LibraryError("A server on another computer must use https")
    return parts.geturl().rstrip("/")


class ServerModel:
    """A `Writer`. Its requests are made by a child, so that they can be canceled like any other."""

    def __init__(self, id: str, server: Server, key: Callable[[], str]) -> None:
        self.id = id
        self.seconds = 0.0
        self._key, self._closed = key, False
        self._budget = Role.ARBITER.budget
        self._child = Child("models.runtime.client:Client", server.url, server.model, self._budget)

    def write(self, instructions: str, material: str, schema: Mapping[str, object]) -> str:
        if self._closed:
            raise ModelFailed("The server is no longer in use")
        request = instructions, material, json.dumps(schema, default=dict), self._key()
        began = time.monotonic()
        try:
            return str(self._child.call("write", *request, timeout=self._budget.seconds))
        finally:
            self.seconds += time.monotonic() - began

    def close(self) -> None:
        """For good: work that still holds this model must not send anything more."""
        self._closed = True
        self._child.close()
