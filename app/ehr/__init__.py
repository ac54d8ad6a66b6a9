"""The practice's EHR: choosing it, signing in to it, and reaching it.

HTTP, OAuth and pydantic take a while to load and most commands need none of them, so they are
imported where they are used.
"""

from app.ehr.access import (
    Summary,
    address,
    authority_in,
    client,
    connection,
    granted_scopes,
    practitioner,
    summary,
)
from app.ehr.connecting import connect, disconnect, public_keys, sign_in, vendors
from app.ehr.trying import try_out
from sync.smart.redirect import PORT as REDIRECT_PORT
from sync.smart.redirect import address as redirect_address

__all__ = [
    "REDIRECT_PORT",
    "Summary",
    "address",
    "authority_in",
    "client",
    "connect",
    "connection",
    "disconnect",
    "granted_scopes",
    "practitioner",
    "public_keys",
    "redirect_address",
    "sign_in",
    "summary",
    "try_out",
    "vendors",
]
