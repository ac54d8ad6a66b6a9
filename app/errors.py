"""The ways a use case can say no. Each message is written for the person who asked."""

from store.database import plain
from store.errors import NeedsPassphrase, NoKeyring, NotAdmitted, StoreError

__all__ = [
    "EXPECTED",
    "Cancelled",
    "Forbidden",
    "NeedsPassphrase",
    "NoKeyring",
    "NotAdmitted",
    "Refused",
    "SignedOut",
    "StoreError",
    "plain",
]


class Refused(Exception):
    pass


class Forbidden(Refused):
    """The person's roles do not allow it."""


class SignedOut(Forbidden):
    def __init__(self) -> None:
        super().__init__("Your access has been changed or removed; sign in again")


class Cancelled(Exception):
    """Raised by a progress callback to stop long work, which then leaves nothing behind."""


# Anything else that a use case raises is a bug, once `plain` has put it in words.
EXPECTED = (Refused, StoreError, OSError)
