"""SMART's standalone launch: a person signs in with their own browser, which comes back here."""

import secrets
import sys
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl

import httpx
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from sync.connection import Connection
from sync.errors import SignInNeeded
from sync.smart import redirect
from sync.smart.grant import Grant
from sync.smart.tokens import exchange

PATIENCE = 300  # seconds


def sign_in(
    http: httpx.Client,
    connection: Connection,
    authorize_url: str,
    grant: Grant,
    browse: Callable[[str], object],
    check: Callable[[], None],
) -> Grant:
    """`check` is called while waiting, and may raise to give up."""
    state, verifier = secrets.token_urlsafe(32), secrets.token_urlsafe(64)
    back = redirect.address(connection.port)
    address = prepare_grant_uri(
        authorize_url,
        connection.client_id,
        "code",
        back,
        grant.asked,
        state,
        aud=connection.base,
        code_challenge=create_s256_code_challenge(verifier),
        code_challenge_method="S256",
    )
    try:
        listener = _Listener(connection.port, state)
    except OSError:
        raise SignInNeeded(f"Another program is using port {connection.port}") from None
    with listener:
        threading.Thread(target=listener.serve_forever, args=[0.05], daemon=True).start()
        try:
            browse(address)
            answer = listener.answer(check)
        finally:
            listener.shutdown()
    if "code" not in answer:
        why = answer.get("error", "no reason given")[:40].replace("_", " ")
        raise SignInNeeded(f"The EHR did not allow the sign-in ({why})")
    form = {"grant_type": "authorization_code", "code": answer["code"]}
    proof = {"redirect_uri": back, "code_verifier": verifier}
    return exchange(http, connection, grant, form | proof)


class _Listener(ThreadingTCPServer):
    """Threaded, because browsers open spare connections and leave them idle."""

    daemon_threads = True
    # On Windows this would let another program share the port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int, state: str) -> None:
        super().__init__((redirect.HOST, port), _Callback)
        self.state = state
        self.answers: SimpleQueue[dict[str, str]] = SimpleQueue()

    def answer(self, check: Callable[[], None]) -> dict[str, str]:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            try:
                return self.answers.get(timeout=0.1)
            except Empty:
                check()
        raise SignInNeeded(f"Nobody signed in within {PATIENCE // 60} minutes")


class _Callback(BaseHTTPRequestHandler):
    server: _Listener
    timeout = 10

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        answer = dict(parse_qsl(query))
        state = answer.get("state", "").encode()
        if path == redirect.PATH and secrets.compare_digest(state, self.server.state.encode()):
            self.server.answers.put(answer)
            self._reply(200, "You can close this tab and go back to Praxis.")
        else:
            self._reply(400, "This is not the sign-in that Praxis is waiting for.")

    def _reply(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """The address holds the authorization code."""
