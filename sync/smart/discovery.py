"""Where an EHR signs people and systems in, and what to ask it for."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sync.connection import is_private
from sync.errors import Declined, NotFhir, Unanswered
from sync.fhir.client import Client
from sync.transport import json_of, objects


class Endpoints(Struct, frozen=True):
    token_endpoint: str
    authorization_endpoint: str | None = None
    revocation_endpoint: str | None = None
    capabilities: tuple[str, ...] | None = None
    token_endpoint_auth_signing_alg_values_supported: tuple[str, ...] | None = None

    @property
    def algorithm(self) -> str:
        offered = self.token_endpoint_auth_signing_alg_values_supported or ()
        return "ES384" if "ES384" in offered and "RS384" not in offered else "RS384"

    def scopes(self, context: str, reads: Iterable[str], writes: Iterable[str]) -> str:
        """In SMART 2's form if the server takes it, which can ask to create but not to delete."""
        is_v2 = "permission-v2" in (self.capabilities or ())
        read, write = ("rs", "c") if is_v2 else ("read", "write")
        wanted = (*((type, read) for type in reads), *((type, write) for type in writes))
        return " ".join(f"{context}/{type}.{right}" for type, right in wanted)


def discover(client: Client) -> Endpoints:
    found = _well_known(client) or _in_metadata(client)
    if found is None:
        raise Unanswered("The EHR does not say where to sign in, so it may not support SMART")
    token, authorize, revoke = (
        url and str(client.absolute(url))  # SMART 1 allowed relative addresses.
        for url in (found.token_endpoint, found.authorization_endpoint, found.revocation_endpoint)
    )
    if not token or not all(map(is_private, filter(None, (token, authorize)))):
        raise Unanswered("The EHR's sign-in address is not https, so it was not used")
    # A token goes back only to the host that issued it.
    is_issuer = urlsplit(revoke or "")[:2] == urlsplit(token)[:2]
    return replace(
        found,
        token_endpoint=token,
        authorization_endpoint=authorize,
        revocation_endpoint=revoke if is_issuer else None,
    )


def _well_known(client: Client) -> Endpoints | None:
    with suppress(Declined, msgspec.ValidationError):
        accept = {"Accept": "application/json"}
        answer = client.get(".well-known/smart-configuration", headers=accept, signed=False)
        return msgspec.convert(json_of(answer), Endpoints)
    return None


def _in_metadata(client: Client) -> Endpoints | None:
    """Where servers from before SMART 2 say it."""
    with suppress(Declined, NotFhir):
        for rest in objects(json_of(client.get("metadata", signed=False)), "rest"):
            security = rest.get("security")
            for extension in objects(security, "extension") if isinstance(security, dict) else ():
                parts = objects(extension, "extension")
                urls = {str(each.get("url")): str(each.get("valueUri", "")) for each in parts}
                if str(extension.get("url")).endswith("/oauth-uris") and urls.get("token"):
                    return Endpoints(urls["token"], urls.get("authorize"), urls.get("revoke"))
    return None
