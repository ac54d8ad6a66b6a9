"""Everything secret about a connection."""

import re
import time

from msgspec import Struct


class Grant(Struct, frozen=True):
    access: str = ""
    refresh: str = ""
    # Seconds since the epoch. Zero means when the server rejects it.
    renew_at: float = 0
    # The scopes that were asked for, and those that were granted.
    asked: str = ""
    scopes: str = ""
    # Who signed in, as "Practitioner/7".
    user: str = ""
    client_secret: str = ""
    private_key: str = ""

    def __repr__(self) -> str:
        return "Grant(…)"

    @property
    def is_fresh(self) -> bool:
        return bool(self.access) and not 0 < self.renew_at <= time.time()


def is_token(text: str) -> bool:
    """Whether it can go in a header."""
    return bool(re.fullmatch("[!-~]+", text))
