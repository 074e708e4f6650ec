"""Streams a response's body to a temporary file, if it is of a wanted type."""

import hashlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import aiohttp

from crawlerproj.content_types import media_type
from crawlerproj.engine.fetch.body import READ_BYTES
from crawlerproj.engine.fetch.decompress import Inflater
from crawlerproj.engine.fetch.errors import Abandoned, TooLarge
from crawlerproj.engine.fetch.heads import content_type_of
from crawlerproj.engine.fetch.wire import has_overrun
from crawlerproj.errors import StorageError
from crawlerproj.records import printable
from crawlerproj.rules import files

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

WHOLE_STATUSES = (200, 203)
_PROGRESS_BYTES = 1024  # So many renew `timeout`.
_PACKED_READ = 4096  # gzip can make a thousand times as much of it.
_SNIFFED_BYTES = 16


class Received(NamedTuple):
    media_type: str
    name: str  # What the server calls it.
    size: int = 0
    sha256: str = ""  # Empty if the body was not wanted.


class Receiver:
    """The `Sink` of one file. Each try starts `path` afresh."""

    def __init__(self, run: "Run", path: Path) -> None:
        self._run, self.path = run, path
        self.received: Received | None = None

    async def __call__(self, reply: aiohttp.ClientResponse, renew: Callable[[], None]) -> None:
        self.received = None
        if reply.status not in WHOLE_STATUSES:
            return
        served = printable(media_type(content_type_of(reply.headers.getall("Content-Type", [""]))))
        disposition = reply.content_disposition
        name = printable((disposition and disposition.filename) or "")
        name = name or files.last_segment(str(reply.url))
        chunks, start = self._chunks(reply, name, renew), b""
        while files.is_vague(served) and len(start) < _SNIFFED_BYTES:
            if (chunk := await anext(chunks, None)) is None:
                break
            start += chunk
        kind, options = files.type_of(served, name, start), self._run.options
        if not any(files.is_wanted(it, options.download) for it in (kind, served or kind)):
            self.received = Received(kind, name)
            return
        if (reply.content_length or 0) > options.max_bytes:
            raise TooLarge(options.max_bytes)
        try:
            self.received = Received(kind, name, *await self._write(start, chunks))
        except StorageError as error:  # No fault of the file's, so the run stops.
            self._run.fail(error)
            raise Abandoned from None

    async def _write(self, start: bytes, chunks: AsyncIterator[bytes]) -> tuple[int, str]:
        digest, size, writing = hashlib.sha256(), 0, self._run.folder.writing
        with writing():
            file = self.path.open("wb")
        try:
            chunk: bytes | None = start
            while chunk is not None:
                if (size := size + len(chunk)) > self._run.options.max_bytes:
                    raise TooLarge(self._run.options.max_bytes)
                digest.update(chunk)
                with writing():  # Not around the reads, whose errors are the network's.
                    file.write(chunk)
                chunk = await anext(chunks, None)
        finally:
            with writing():
                file.close()
        return size, digest.hexdigest()

    async def _chunks(
        self, reply: aiohttp.ClientResponse, name: str, renew: Callable[[], None]
    ) -> AsyncIterator[bytes]:
        encoding = ",".join(reply.headers.getall("Content-Encoding", ()))
        if name.lower().endswith((".gz", ".tgz")) and encoding in ("gzip", "x-gzip"):
            encoding = ""  # Servers label such a file so, though it is meant to stay packed.
        inflater, unrenewed = Inflater(encoding, self._run.options.max_bytes), 0
        while data := await reply.content.read(_PACKED_READ if encoding else READ_BYTES):
            chunk = inflater.feed(data)
            if (unrenewed := unrenewed + len(chunk)) >= _PROGRESS_BYTES:
                unrenewed = 0
                renew()
            yield chunk
        inflater.finish()
        if has_overrun(reply):
            raise aiohttp.ClientPayloadError("the body is longer than its Content-Length")
