"""Values as blobs, and as parameters of queries."""

from compression import zstd
from typing import Any

import msgspec

# Unlike a list of placeholders, this has no limit on length.
AMONG = "IN (SELECT value FROM json_each(?))"

pack = msgspec.msgpack.encode
# Making one takes longer than most blobs do. It has a lock of its own.
_compressor = zstd.ZstdCompressor(1)
_decoders: dict[type, msgspec.msgpack.Decoder[Any]] = {}


def unpack[T](blob: bytes, kind: type[T]) -> T:
    if kind not in _decoders:
        _decoders[kind] = msgspec.msgpack.Decoder(kind)
    value: T = _decoders[kind].decode(blob)
    return value


def squeeze(blob: bytes) -> bytes:
    return _compressor.compress(blob, zstd.ZstdCompressor.FLUSH_FRAME)


def unsqueeze[T](blob: bytes, kind: type[T]) -> T:
    return unpack(zstd.decompress(blob), kind)


def listed(values: object) -> str:
    """The parameter of `AMONG`."""
    return msgspec.json.encode(values).decode()
