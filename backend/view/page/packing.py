"""Makes a part of the page, which is gzipped JSON, without ever holding all of it unpacked."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any, Self

from ....middle.graph.ir import Json

_GZIP = 31  # as zlib's `wbits`. Its header has no date


@dataclass(frozen=True)
class PackedItems:
    """Some items of a list, at least one, which another process has made into JSON."""

    data: bytes

    @classmethod
    def of(cls, items: list[Json]) -> Self:
        return cls(zlib.compress(_json(items)[1:-1], 1))


def packed(data: Json) -> bytes:
    """A value that is an iterator becomes a list, an item at a time. Among those items may be `PackedItems`."""
    packer = zlib.compressobj(6, wbits=_GZIP)
    return b"".join([*map(packer.compress, _pieces(data)), packer.flush()])


def _pieces(data: Json) -> Iterator[bytes]:
    yield b"{"
    for position, (key, value) in enumerate(data.items()):
        yield b"," * bool(position) + _json(key) + b":"
        if isinstance(value, Iterator):
            yield b"["
            for at, item in enumerate(value):
                yield b"," * bool(at) + (zlib.decompress(item.data) if isinstance(item, PackedItems) else _json(item))
            yield b"]"
        else:
            yield _json(value)
    yield b"}"


def _json(data: Any) -> bytes:
    return json.dumps(data, separators=(",", ":"), check_circular=False, default=_expression_json).encode()


def _expression_json(part: Any) -> Json:
    return {"kind": type(part).__name__, **{field.name: getattr(part, field.name) for field in fields(part)}}
