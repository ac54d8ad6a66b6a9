"""The ways a use case can say no. Each message is written for the person who asked."""

from store.errors import NeedsPassphrase, StoreError, WrongPassphrase

__all__ = ["EXPECTED", "Cancelled", "NeedsPassphrase", "Refused", "StoreError", "WrongPassphrase"]


class Refused(Exception):
    pass


class Forbidden(Refused):
    """The person's roles do not allow it."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work, which then leaves nothing behind."""


# Anything else that a use case raises is a bug.
EXPECTED = (Refused, StoreError, OSError)
