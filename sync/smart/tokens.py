"""Getting a token, and keeping it fresh."""

import re
import threading
import time
from base64 import urlsafe_b64decode
from contextlib import AbstractContextManager
from typing import Protocol
from urllib.parse import quote_plus

import httpx
import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sync.connection import Connection
from sync.errors import CutOff, SignInNeeded, Unanswered, Unreachable
from sync.smart.grant import Grant, is_token
from sync.transport import json_of, loaded, plain_failures

_EARLY = 60  # seconds
_PRACTITIONER = re.compile(r"(?:^|/)(Practitioner/[\w.-]+)$")
_ERROR_CODE = re.compile(r"[a-z_]{1,40}")


class Vault(Protocol):
    def load(self) -> Grant: ...

    def save(self, grant: Grant) -> None: ...

    def alone(self) -> AbstractContextManager[object]:
        """Shuts out other threads and processes."""


class _Issued(Struct):
    access_token: str
    refresh_token: str | None = None
    expires_in: float | None = None
    scope: str | None = None
    id_token: str | None = None


class Tokens:
    def __init__(self, http: httpx.Client, connection: Connection, vault: Vault) -> None:
        self._http, self._connection, self._vault = http, connection, vault
        self._grant = vault.load()
        self._turn = threading.Lock()

    def token(self, rejected: str = "") -> str:
        def is_usable() -> bool:
            return self._grant.is_fresh and self._grant.access != rejected

        with self._turn:
            if not is_usable():
                # A refresh token works once, and a second use can revoke the whole grant.
                with self._vault.alone():
                    self._grant = self._vault.load()
                    if not is_usable():
                        self._grant = renewed(self._http, self._connection, self._grant)
                        self._vault.save(self._grant)
            return self._grant.access


class Fixed:
    """A token that is being tried, and is not yet saved."""

    def __init__(self, token: str) -> None:
        self._token = token

    def token(self, rejected: str = "") -> str:
        if rejected:
            raise SignInNeeded("The EHR does not accept the token")
        return self._token


def renewed(http: httpx.Client, connection: Connection, grant: Grant) -> Grant:
    if connection.auth == "backend" and grant.private_key:
        form = {"grant_type": "client_credentials", "scope": grant.asked}
    elif grant.refresh:
        form = {"grant_type": "refresh_token", "refresh_token": grant.refresh}
    elif connection.auth == "token":
        raise SignInNeeded("The EHR does not accept the token. Sign in again with a new one")
    else:
        raise SignInNeeded("The sign-in to the EHR has ended. Sign in again")
    return exchange(http, connection, grant, form)


def exchange(
    http: httpx.Client, connection: Connection, grant: Grant, form: dict[str, str]
) -> Grant:
    return _granted(_ask(http, connection, grant, connection.token_url, form), grant)


def revoke(http: httpx.Client, connection: Connection, grant: Grant) -> bool:
    """Says whether the EHR ended the sign-in. RFC 7009 lets it decline to end an access token."""
    held = {"refresh_token": grant.refresh, "access_token": grant.access}
    forms = [{"token": token, "token_type_hint": kind} for kind, token in held.items() if token]
    try:
        answers = [_ask(http, connection, grant, connection.revocation_url, f) for f in forms]
    except Unanswered:
        return False
    return all(each.is_success for each in answers[:1])


def _ask(
    http: httpx.Client, connection: Connection, grant: Grant, url: str, form: dict[str, str]
) -> httpx.Response:
    """Asks the sign-in service, once, and never follows it elsewhere."""
    auth = None
    if grant.private_key:
        from sync.smart import keys  # Cryptography takes a while to load.

        signer = (connection.algorithm, connection.client_id, connection.token_url)
        form = form | keys.assertion(grant.private_key, *signer)
    elif grant.client_secret:
        auth = httpx.BasicAuth(quote_plus(connection.client_id), quote_plus(grant.client_secret))
    else:
        form = form | {"client_id": connection.client_id}
    try:
        with plain_failures():
            accept = {"Accept": "application/json"}
            request = http.build_request("POST", url, data=form, headers=accept)
            return loaded(http.send(request, auth=auth, stream=True))
    except CutOff:  # The caller's own request has not left.
        raise Unreachable("The EHR's sign-in service did not answer") from None


def _granted(response: httpx.Response, grant: Grant) -> Grant:
    answer = json_of(response)
    if response.status_code in (400, 401, 403):
        # Only the standard code is shown, because a description can quote what was sent.
        code = _ERROR_CODE.fullmatch(str(answer.get("error", "")))
        advice = "Sign in again" if grant.refresh else "Check how Praxis is registered with it"
        why = code[0].replace("_", " ") if code else response.status_code
        raise SignInNeeded(f"The EHR refused the sign-in ({why}). {advice}")
    try:
        issued = msgspec.convert(answer, _Issued, strict=False)
    except msgspec.ValidationError:
        issued = _Issued("")
    if not (response.is_success and is_token(issued.access_token)):
        raise Unreachable(f"The EHR's sign-in service gave no token ({response.status_code})")
    life = issued.expires_in or 0
    return replace(
        grant,
        access=issued.access_token,
        refresh=issued.refresh_token or grant.refresh,
        renew_at=life and time.time() + max(life - _EARLY, life / 2),
        scopes=issued.scope or grant.scopes or grant.asked,
        user=_user(issued.id_token or "") or grant.user,
    )


def _user(id_token: str) -> str:
    """OpenID Connect lets TLS stand for the signature of what the token endpoint itself sends."""
    try:
        claims = msgspec.json.decode(urlsafe_b64decode(f"{id_token.split('.')[1]}=="), type=dict)
    except IndexError, ValueError, msgspec.DecodeError:
        return ""
    found = _PRACTITIONER.search(str(claims.get("fhirUser")))
    return found[1] if found else ""
