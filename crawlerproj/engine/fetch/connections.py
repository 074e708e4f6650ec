"""The crawl's HTTP clients, whose pools bound their idle sockets over all hosts."""

from functools import partial
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection

from crawlerproj.engine.fetch.body import READ_BYTES
from crawlerproj.engine.fetch.wire import HEAD_BYTES, TolerantProtocol, VerbatimRequest
from crawlerproj.socks import SocksConnector

_KEEP_ALIVE = 5  # Seconds.
_MOST_HEADERS = 4096


class BoundedConnector(aiohttp.TCPConnector):
    """Closes the connection that has been idle longest. aiohttp's `limit` counts only busy ones."""

    def __init__(self, resolver: AbstractResolver, most_idle: int, **more: Any) -> None:
        # The resolver has its own cache, and so checks the addresses of each connection.
        super().__init__(
            limit=0, resolver=resolver, use_dns_cache=False, keepalive_timeout=_KEEP_ALIVE, **more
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


class Clients:
    """One client for each SOCKS proxy, and one for all other requests."""

    def __init__(self, resolver: AbstractResolver, most_idle: int) -> None:
        self._resolver, self._most_idle = resolver, most_idle
        self._clients: dict[str | None, aiohttp.ClientSession] = {}
        self._connectors: list[BoundedConnector] = []

    @property
    def has_busy_sockets(self) -> bool:
        return any(connector.has_busy_sockets for connector in self._connectors)

    def through(self, socks_proxy: str | None) -> aiohttp.ClientSession:
        if socks_proxy not in self._clients:
            self._clients[socks_proxy] = aiohttp.ClientSession(
                connector=self._new_connector(socks_proxy),
                read_bufsize=READ_BYTES,
                cookie_jar=aiohttp.DummyCookieJar(),
                auto_decompress=False,
                timeout=aiohttp.ClientTimeout(total=None),
                max_line_size=HEAD_BYTES,
                max_field_size=HEAD_BYTES,
                max_headers=_MOST_HEADERS,
                request_class=VerbatimRequest,
            )
        return self._clients[socks_proxy]

    def close_idle(self) -> None:
        for connector in self._connectors:
            connector.close_idle()

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _new_connector(self, socks_proxy: str | None) -> BoundedConnector:
        connector = (
            _BoundedSocksConnector(self._resolver, self._most_idle, proxy=socks_proxy)
            if socks_proxy
            else BoundedConnector(self._resolver, self._most_idle)
        )
        self._connectors.append(connector)
        return connector


class _BoundedSocksConnector(BoundedConnector, SocksConnector):
    pass
