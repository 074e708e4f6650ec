"""A connection pool that bounds its idle sockets over all hosts."""

from functools import partial
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from crawlerproj.engine.fetch.wire import TolerantProtocol

_KEEP_ALIVE = 5  # Seconds.


class BoundedConnector(aiohttp.TCPConnector):
    """Closes the connection that has been idle longest. aiohttp's `limit` counts only busy ones."""

    def __init__(self, resolver: AbstractResolver, most_idle: int) -> None:
        # The resolver has its own cache, and so checks the addresses of each connection.
        super().__init__(
            limit=0, resolver=resolver, use_dns_cache=False, keepalive_timeout=_KEEP_ALIVE
        )
        self._factory: partial[Any] = partial(TolerantProtocol, loop=self._loop)
        self._most_idle = most_idle
        self._idle: dict[ResponseHandler, None] = {}  # Oldest first. Some have closed since.
        self._busy = 0

    @property
    def has_busy_sockets(self) -> bool:
        return self._busy > 0

    async def connect(self, *arguments: Any, **keywords: Any) -> Connection:
        connection = await super().connect(*arguments, **keywords)
        if (protocol := connection.protocol) is not None:
            self._idle.pop(protocol, None)
            self._busy += 1
            connection.add_callback(lambda: self._note_idle(protocol))
        return connection

    def close_idle(self, keep: int = 0) -> None:
        while len(self._idle) > keep:
            oldest = next(iter(self._idle))
            del self._idle[oldest]
            oldest.abort()  # A polite end of TLS would keep the socket until the server answers.

    def _note_idle(self, protocol: ResponseHandler) -> None:
        self._busy -= 1
        self.close_idle(keep=self._most_idle - 1)
        self._idle[protocol] = None
