"""Content encodings, undone within a size limit.

The HTTP client could do this, but it takes half a gzip stream for a whole body.
"""

import sys
import zlib
from collections.abc import Callable
from typing import Protocol

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_MOST_LAYERS = 3


class BrokenBody(Exception):
    """A compressed body is corrupt, or stops before its end."""


class _Stream(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


class _Brotli:
    unused_data = b""

    def __init__(self) -> None:
        self._stream = brotli.Decompressor()

    @property
    def eof(self) -> bool:
        return bool(self._stream.is_finished())

    def decompress(self, data: bytes, max_length: int, /) -> bytes:
        return bytes(self._stream.process(data, output_buffer_limit=max_length))


def _deflate(start: bytes) -> _Stream:
    """Some servers leave out the zlib header, whose first byte ends in 8."""
    return zlib.decompressobj(zlib.MAX_WBITS if start[0] & 15 == 8 else -zlib.MAX_WBITS)


def _gzip(start: bytes) -> _Stream:
    return zlib.decompressobj(16 + zlib.MAX_WBITS)


# How to open each encoding, and the first byte of a further frame that may follow the first.
_CODECS: dict[str, tuple[Callable[[bytes], _Stream], bytes | None]] = {
    "gzip": (_gzip, b"\x1f"),
    "x-gzip": (_gzip, b"\x1f"),
    "deflate": (_deflate, None),
    "br": (lambda start: _Brotli(), None),
    "zstd": (lambda start: zstd.ZstdDecompressor(), b"\x28"),
}


class _Layer:
    def __init__(self, name: str, limit: int) -> None:
        self._open, self._next_frame = _CODECS[name]
        self._stream: _Stream | None = None
        self._trailing = False
        self.room = limit + 1

    @property
    def whole(self) -> bool:
        return self._stream is None or self._stream.eof

    def feed(self, data: bytes) -> bytes:
        parts = []
        while data and self.room > 0 and not self._trailing:
            if self._stream and self._stream.eof and data[:1] != self._next_frame:
                self._trailing = True  # Such as a cache's comment, which browsers ignore.
                break
            if self._stream is None or self._stream.eof:
                self._stream = self._open(data)
            parts.append(self._stream.decompress(data, self.room))
            self.room -= len(parts[-1])
            data = self._stream.unused_data if self._stream.eof else b""
        return b"".join(parts)


class Inflater:
    """Stops inflating once it has given more than `limit` bytes."""

    def __init__(self, content_encoding: str, limit: int) -> None:
        names = [name.strip() for name in content_encoding.lower().split(",")]
        known = [name for name in reversed(names) if name in _CODECS]
        self._layers = [_Layer(name, limit) for name in known[:_MOST_LAYERS]]

    def feed(self, data: bytes) -> bytes:
        try:
            for layer in self._layers:
                data = layer.feed(data)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            raise BrokenBody from error
        return data

    def finish(self) -> None:
        if not all(layer.whole for layer in self._layers):
            raise BrokenBody
