"""Values as blobs."""

from compression import zstd
from typing import Any

import msgspec

pack = msgspec.msgpack.encode
_decoders: dict[type, msgspec.msgpack.Decoder[Any]] = {}


def unpack[T](blob: bytes, kind: type[T]) -> T:
    if kind not in _decoders:
        _decoders[kind] = msgspec.msgpack.Decoder(kind)
    value: T = _decoders[kind].decode(blob)
    return value


def squeeze(blob: bytes) -> bytes:
    return zstd.compress(blob, 1)


def unsqueeze[T](blob: bytes, kind: type[T]) -> T:
    return unpack(zstd.decompress(blob), kind)


def listed(values: object) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on length."""
    return msgspec.json.encode(values).decode()
