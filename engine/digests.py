"""A short name for a value, which changes whenever the value does."""

from hashlib import sha256

import msgspec


def digest(value: object) -> str:
    return sha256(msgspec.msgpack.encode(value, order="deterministic")).hexdigest()[:16]
