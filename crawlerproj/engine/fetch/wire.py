"""Lets aiohttp read the replies, and write the header bytes, that browsers do.

It has no setting for either, so both classes here lean on its internals.
"""

import re
import secrets
from collections.abc import Iterable
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from crawlerproj.engine.fetch import heads
from crawlerproj.engine.fetch.heads import InvalidHead

HEAD_BYTES = 256 * 1024  # As in Chromium.
_START_BYTES = 64
_NO_BODY = (b"204", b"304")
_ENDS_A_LINE = re.compile(r"[\r\n\0]")


class TolerantProtocol(ResponseHandler):
    """Hands the parser one well-formed reply for each request, and nothing that follows it.

    A connection is not used again after a reply that needed repair or had bytes to spare.
    """

    _head: bytes | None = None  # What has come of it, while one is awaited.
    _left: int | None = 0  # Bytes of the body to come, if that is known.
    _is_chunked = False
    _last_bytes = b""

    def set_response_params(self, **params: Any) -> None:
        self._head, self._is_chunked = b"", False
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        if self._head is None:
            self._feed_body(data)
            return
        try:
            self._feed_head(self._head + data, seen=len(self._head))
        except InvalidHead as error:
            self.abort()
            self.set_exception(error)

    def _feed_head(self, data: bytes, seen: int) -> None:
        while found := _split(data, seen):
            head, data, was_repaired = found
            if was_repaired:
                self.force_close()
            if head["status"] >= b"200" or head["status"] == b"101":
                self._begin_body(head, data)
                return
            seen = 0  # An interim reply, such as Early Hints, is of no use.
        self._head = data

    def _begin_body(self, head: re.Match[bytes], body: bytes) -> None:
        self._head = None
        if self._skip_payload or head["status"] in _NO_BODY:
            self._left = 0
        else:
            self._left = int(head["length"]) if head["length"] else None
            self._is_chunked = bool(head["chunked"])
        if self._is_chunked:
            # Apart, or the parser would lose the reply over what follows its last chunk.
            super().data_received(head[0])
            self._feed_chunks(body)
        else:
            super().data_received(head[0] + self._within_length(body))

    def _feed_body(self, data: bytes) -> None:
        if data and (self._payload is None or self._payload.is_eof()):
            self._hang_up()
        elif self._is_chunked:
            self._feed_chunks(data)
        else:
            super().data_received(self._within_length(data))

    def _within_length(self, data: bytes) -> bytes:
        if self._left is not None:
            if len(data) > self._left:
                self.force_close()
                data = data[: self._left]
            self._left -= len(data)
        return data

    def _feed_chunks(self, data: bytes) -> None:
        body = self._payload
        self._last_bytes = (self._last_bytes + data[-7:])[-7:]
        super().data_received(data)
        if body is None:
            return
        if body.is_eof():
            if self._payload is not body or not self._last_bytes.endswith(b"0\r\n\r\n"):
                self._hang_up()
        elif self.exception():  # The parser would leave the reader waiting.
            body.set_exception(aiohttp.ClientPayloadError("a chunk is malformed"))

    def _hang_up(self) -> None:
        """Closes the connection, which may be back in the pool already."""
        self.force_close()
        if self.transport:
            self.transport.abort()


def _split(data: bytes, seen: int) -> tuple[re.Match[bytes], bytes, bool] | None:
    """A well-formed head, what follows it, and whether it was repaired. None if it isn't whole."""
    if not seen and (head := heads.WELL_FORMED.match(data, 0, HEAD_BYTES)):
        return head, data[head.end() :], False
    start = heads.START.match(data, 0, _START_BYTES)
    if not start and (len(data) >= _START_BYTES or len(data.lstrip()) >= 8):
        raise InvalidHead("it has no status line")
    end = start and heads.END.search(data, max(start.end(), seen - 2), HEAD_BYTES)
    if not start or not end:
        if len(data) >= HEAD_BYTES:
            raise InvalidHead(f"its headers are over {HEAD_BYTES // 1024} KiB")
        return None
    if head := heads.WELL_FORMED.match(data, 0, end.end()):
        return head, data[head.end() :], False
    head = heads.WELL_FORMED.match(heads.repaired(data[start.end() : end.end()]))
    assert head
    return head, data[end.end() :], True


class VerbatimRequest(aiohttp.ClientRequest):
    """Sends header values that are not UTF-8, given as text with surrogate escapes.

    aiohttp would drop such bytes, so it gets a placeholder that is replaced on the way out.
    """

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        if not "".join(self.headers.values()).isprintable():
            originals = {}
            for name, value in list(self.headers.items()):
                if not value.isprintable() and not _ENDS_A_LINE.search(value):
                    self.headers[name] = placeholder = secrets.token_hex()
                    originals[placeholder.encode()] = value.encode(errors="surrogateescape")
            if conn.protocol is not None and conn.protocol.transport:
                conn.protocol.transport = _FirstWrite(conn.protocol, originals)  # type: ignore[assignment]
        return await super().send(conn)


class _FirstWrite:
    """Stands in for a transport until the head of a request has been written."""

    def __init__(self, protocol: ResponseHandler, originals: dict[bytes, bytes]) -> None:
        assert protocol.transport
        self._protocol, self._transport, self._originals = protocol, protocol.transport, originals

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        for placeholder, original in self._originals.items():
            data = data.replace(placeholder, original, 1)
        self._protocol.transport = self._transport
        self._transport.write(data)

    def writelines(self, parts: Iterable[bytes]) -> None:
        self.write(b"".join(parts))
