"""Lets aiohttp read the replies, and write the header bytes, that browsers do.

It has no setting for either, so the classes here lean on its internals.
"""

import re
import secrets
from collections.abc import Iterable
from typing import Any

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from crawlerproj.engine.fetch import heads
from crawlerproj.engine.fetch.chunks import Chunks
from crawlerproj.engine.fetch.heads import InvalidHead

HEAD_BYTES = 256 * 1024  # As in Chromium.
_START_BYTES = 64
_LENGTH_LINE = re.compile(rb"(?im)^content-length:.*\n")
_NO_BODY = (b"204", b"304")
_NOT_OF_THE_BODY = re.compile(rb"[\s\0]*+(?:HTTP/\d|\Z)")  # Padding, or another reply.
_ENDS_A_LINE = re.compile(r"[\r\n\0]")


class TolerantProtocol(ResponseHandler):
    """Hands the parser one well-formed reply for each request, and nothing that follows it.

    A connection is not used again after a reply that needed repair or had bytes to spare.
    """

    ignores_length = False  # The body then ends with the connection.
    has_overrun = False  # The body seemed to go on past its `Content-Length`.
    _head: bytes | None = None  # What has come of it, while one is awaited.
    _left: int | None = 0  # Bytes of the body to come, if that is known.
    _chunks: Chunks | None = None

    def set_response_params(self, **params: Any) -> None:
        self._head = b""
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        if self._head is None:
            self._feed_body(data)
            return
        if not self._head and not self.ignores_length and self._feed_plain_start(data):
            return
        try:
            self._feed_head(self._head + data, seen=len(self._head))
        except InvalidHead as error:
            self.abort()
            self.set_exception(error)

    def _feed_plain_start(self, data: bytes) -> bool:
        """Passes on the usual reply uncopied: a well-formed 200, within its stated length."""
        head = heads.WELL_FORMED.match(data, 0, HEAD_BYTES)
        if not head or head["status"] != b"200" or not head["length"] or self._skip_payload:
            return False
        if (left := head.end() + int(head["length"]) - len(data)) < 0:
            return False
        self._head, self._chunks, self._left = None, None, left
        super().data_received(data)
        return True

    def _feed_head(self, data: bytes, seen: int) -> None:
        while found := _split(data, seen):
            head, data, was_repaired = found
            if was_repaired:
                self.force_close()
            if head["status"] >= b"200" or head["status"] == b"101":
                self._begin_body(head, data)
                return
            if head["status"] == b"100":  # Other interim replies are of no use.
                super().data_received(b"HTTP/1.1 100 Continue\r\n\r\n")
            seen = 0
        self._head = data

    def _begin_body(self, head: re.Match[bytes], body: bytes) -> None:
        self._head = self._chunks = self._left = None
        if self._skip_payload or head["status"] in _NO_BODY:
            self._left = 0
        elif head["chunked"]:
            self._chunks = Chunks()
        elif head["length"] and self.ignores_length:
            self._feed_body(body, _LENGTH_LINE.sub(b"", head[0]))
            return
        elif head["length"]:
            self._left = int(head["length"])
        self._feed_body(body, head[0])

    def _feed_body(self, data: bytes, head: bytes = b"") -> None:
        """Passes on the body's bytes. With none, aiohttp resumes a parser that it has paused."""
        chunks, surplus = self._chunks, None
        if data and (self._left == 0 or (chunks and chunks.surplus is not None)):
            data, surplus = b"", data
        elif data and chunks:
            data, surplus = chunks.feed(data), chunks.surplus
        elif self._left:
            data, surplus = data[: self._left], data[self._left :]
            self._left -= len(data)
        if surplus and not chunks and not _NOT_OF_THE_BODY.match(surplus):
            self.has_overrun = True
        super().data_received(head + data)
        body = self._payload
        if chunks and chunks.is_broken and body is not None:
            body.set_exception(aiohttp.ClientPayloadError("a chunk is malformed"))
            self._hang_up()
        elif surplus and (body is None or body.is_eof()):
            self._hang_up()
        elif surplus:
            self.force_close()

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

    ignores_length = False

    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        if self.ignores_length and isinstance(conn.protocol, TolerantProtocol):
            conn.protocol.ignores_length = True
            conn.protocol.force_close()
        if not "".join(self.headers.values()).isprintable():
            originals = {}
            for name, value in list(self.headers.items()):
                if not value.isprintable() and not _ENDS_A_LINE.search(value):
                    self.headers[name] = placeholder = secrets.token_hex()
                    originals[placeholder.encode()] = value.encode(errors="surrogateescape")
            if conn.protocol is not None and conn.protocol.transport:
                conn.protocol.transport = _FirstWrite(conn.protocol, originals)  # type: ignore[assignment]
        return await super().send(conn)


def has_overrun(reply: aiohttp.ClientResponse) -> bool:
    """Whether more of a reply's body has come than its `Content-Length` allowed."""
    protocol = reply._protocol
    return isinstance(protocol, TolerantProtocol) and protocol.has_overrun


async def until_closed(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """A client middleware that asks the server to hang up, and reads the body until it does."""
    assert isinstance(request, VerbatimRequest)
    request.headers["Connection"], request.ignores_length = "close", True
    return await send(request)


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
