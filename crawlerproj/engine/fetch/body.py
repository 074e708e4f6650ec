"""Reads a response's body: inflated, within a size limit, and as fast as memory allows."""

from collections.abc import Awaitable, Callable

import aiohttp

from crawlerproj.engine.fetch.decompress import Inflater
from crawlerproj.engine.frontier.byte_budget import SMALL_PAGE

READ_BYTES = 64 * 1024
_LEAST_READ = 8 * 1024
_INFLATION = 5  # Of typical HTML.

# Is told the bytes that are in memory and those that are wanted in all, and waits for room.
Reserve = Callable[[int, int], Awaitable[None]]


class BodyReader:
    def __init__(
        self, reply: aiohttp.ClientResponse, limit: int, reserve: Reserve | None = None
    ) -> None:
        encoding = ",".join(reply.headers.getall("Content-Encoding", ()))
        self._stream, self._inflater = reply.content, Inflater(encoding, limit)
        self._limit, self._reserve = limit, reserve
        self._inflation = _INFLATION if encoding else 1
        length = reply.content_length or 0
        # One that is too long is given up after its first bytes.
        self._expected = length * self._inflation if 0 < length <= limit else SMALL_PAGE
        self._chunks: list[bytes] = []
        self._size = self._reserved = 0

    async def read_past(self, size: int) -> bytes:
        """All that has been read, once that is the whole body or more than `size` bytes."""
        while self._size <= size:
            chunk = b"" if self._stream.at_eof() else await self._next_chunk()
            if not chunk:
                self._inflater.finish()
                break
            self._chunks.append(self._inflater.feed(chunk))
            self._size += len(self._chunks[-1])
        return b"".join(self._chunks)

    def close(self) -> None:
        """Frees the chunks, which an error's traceback would otherwise keep in memory."""
        self._chunks.clear()

    async def _next_chunk(self) -> bytes:
        if self._reserve is None:
            return await self._stream.readany()
        if self._size >= self._reserved:
            self._reserved = min(max(self._expected, 2 * self._size), self._limit + 1)
            await self._reserve(self._size, self._reserved)
        room = (self._reserved - self._size) // self._inflation
        return await self._stream.read(min(max(room, _LEAST_READ), READ_BYTES))
