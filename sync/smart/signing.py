"""The first sign-in: find where, choose the scopes, and ask."""

from collections.abc import Callable
from contextlib import suppress

import httpx
from msgspec.structs import replace

from sync.connection import Connection
from sync.errors import SignInNeeded
from sync.fhir.client import Client
from sync.fhir.resources import KIND_OF_TYPE
from sync.profiles import profiles
from sync.smart import discovery, launch
from sync.smart.grant import Grant
from sync.smart.tokens import renewed

_READS = (*KIND_OF_TYPE, "Binary", "Claim", "Group", "Practitioner", "Schedule")


def sign_in(
    http: httpx.Client,
    client: Client,
    connection: Connection,
    grant: Grant,
    browse: Callable[[str], object],
) -> tuple[Connection, Grant]:
    found = discovery.discover(client)
    urls = {"token_url": found.token_endpoint, "revocation_url": found.revocation_endpoint or ""}
    connection = connection.model_copy(update=urls | {"algorithm": found.algorithm})
    writes = profiles()[connection.profile].creates
    if connection.auth == "backend":
        # Some servers let only a wildcard read an export or the history. Others refuse a request
        # that names anything they would not grant, so it narrows until it is accepted.
        requests = (((*_READS, "*"), writes), (_READS, writes), (_READS, ()), (["*"], ()))
        offers = [found.scopes("system", *request) for request in requests]
        *first, last = [connection.scopes] if connection.scopes else offers
        for asked in first:
            with suppress(SignInNeeded):
                return connection, renewed(http, connection, replace(grant, asked=asked))
        return connection, renewed(http, connection, replace(grant, asked=last))
    if not found.authorization_endpoint:
        raise SignInNeeded("This EHR does not let people sign in. Try Backend Services")
    usual = f"openid fhirUser offline_access {found.scopes('user', _READS, writes)}"
    grant = replace(grant, asked=connection.scopes or usual)
    return connection, launch.sign_in(
        http, connection, found.authorization_endpoint, grant, browse, client.check
    )
