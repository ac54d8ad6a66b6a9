"""The practice's EHR: choosing it, signing in to it, and reaching it.

HTTP, OAuth and pydantic take a while to load and most commands need none of them, so they are
imported where they are used.
"""

from app.ehr.access import address, client, connection, granted_scopes, practitioner
from app.ehr.connecting import connect, disconnect, public_keys, sign_in, vendors

__all__ = [
    "address",
    "client",
    "connect",
    "connection",
    "disconnect",
    "granted_scopes",
    "practitioner",
    "public_keys",
    "sign_in",
    "vendors",
]
