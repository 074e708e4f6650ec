"""The one way out of Chromium: a proxy on loopback that holds every connection to the policy.

Interception inside the browser never sees a WebSocket or the address that a name resolves to.
"""

import asyncio
import base64
import contextlib
import secrets
from collections.abc import Iterator
from urllib.parse import SplitResult, unquote, urlsplit

from crawlerproj import socks
from crawlerproj.browser.jobs import Access
from crawlerproj.proxies import is_socks
from crawlerproj.tls import client_context

USER = "crawlerproj"
# Answered by the proxy itself. Chromium can't log in for a WebSocket unless it has done so before.
LOGIN_URL = "http://login.crawlerproj.invalid/"

_HEAD_BYTES = 256 * 1024
_CHUNK_BYTES = 64 * 1024
_CONNECT_SECONDS = 10  # For each address but the last, which has as long as the browser waits.
_HOP_HEADERS = ("connection", "keep-alive", "proxy-authorization", "proxy-connection")
_BROKEN = (OSError, EOFError, ValueError, asyncio.LimitOverrunError)

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class FilteringProxy:
    def __init__(self, access: Access, *, verify_tls: bool) -> None:
        # Any process on the machine can reach the port, and the user's proxy lies behind it.
        self.password = secrets.token_urlsafe()
        self.port = 0
        self._access = access
        self._verify_tls = verify_tls
        self._server: asyncio.Server | None = None
        self._relays: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        if self._server is None:
            self._server = await asyncio.start_server(
                self._accept, "127.0.0.1", 0, limit=_HEAD_BYTES
            )
            self.port = self._server.sockets[0].getsockname()[1]

    async def close(self) -> None:
        if self._server:
            self._server.close()
        for relay in self._relays:
            relay.cancel()
        await asyncio.gather(*self._relays, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relay = asyncio.create_task(self._serve((reader, writer)))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)

    async def _serve(self, client: _Streams) -> None:
        reader, writer = client
        # A refused or failed connection is just closed: a page would take a 403 for the site's.
        # uvloop raises RuntimeError for a write to a connection that has closed.
        with contextlib.closing(writer), contextlib.suppress(RuntimeError, *_BROKEN):
            line, *headers = await _read_head(reader)
            method, target, _ = line.split(" ")
            if not self._logged_in(headers):
                challenge = f'Proxy-Authenticate: Basic realm="{USER}"'
                writer.write(_empty_response("407 Proxy Authentication Required", challenge))
            elif target == LOGIN_URL:
                writer.write(_empty_response("204 No Content"))
            elif method == "CONNECT":
                await self._tunnel(client, target)
            else:
                await self._forward(client, method, target, headers)

    def _logged_in(self, headers: list[str]) -> bool:
        expected = _basic(USER, self.password).encode()
        return any(
            secrets.compare_digest(header.partition(":")[2].strip().encode(), expected)
            for header in headers
            if _name(header) == "proxy-authorization"
        )

    async def _tunnel(self, client: _Streams, authority: str) -> None:
        (reader, writer), proxy = await self._connect(f"https://{authority.removesuffix(':443')}/")
        with contextlib.closing(writer):
            if proxy:
                request = f"CONNECT {authority} HTTP/1.1"
                writer.write(_head(request, f"Host: {authority}", *_login(proxy)))
                if _status(await _read_head(reader)) != 200:
                    return
            client[1].write(_head("HTTP/1.1 200 Connected"))
            with _sending(client[0], writer):
                await _copy(reader, client[1])

    async def _forward(self, client: _Streams, method: str, url: str, headers: list[str]) -> None:
        """One request a connection, so that bodies pass unparsed and no request goes unchecked."""
        if not url.startswith("http://"):
            return
        (reader, writer), proxy = await self._connect(url)
        with contextlib.closing(writer):
            target = url if proxy else url[url.index("/", len("http://")) :]
            writer.write(_head(f"{method} {target} HTTP/1.1", *_closing(headers), *_login(proxy)))
            with _sending(client[0], writer):
                while _status(response := await _read_head(reader)) < 200:
                    pass
                if _status(response) != 407:  # Chromium would take it for ours.
                    client[1].write(_head(response[0], *_closing(response[1:])))
                    await _copy(reader, client[1])

    async def _connect(self, url: str) -> tuple[_Streams, SplitResult | None]:
        """A connection to the URL's host, or to the user's proxy, which is then given too."""
        host, port = _endpoint(urlsplit(url))
        if upstream := self._access.proxy(url):
            try:
                await self._access.addresses(host, port)
            except PermissionError:
                raise
            except OSError:
                pass  # The user's proxy may know a name that this machine doesn't.
            if is_socks(upstream):
                connected = await socks.connect(upstream, host, port)
                return await asyncio.open_connection(sock=connected, limit=_HEAD_BYTES), None
            proxy = urlsplit(upstream)
            tls = client_context(verify=self._verify_tls) if proxy.scheme == "https" else None
            streams = await asyncio.open_connection(*_endpoint(proxy), ssl=tls, limit=_HEAD_BYTES)
            return streams, proxy
        *others, last = await self._access.addresses(host, port)
        for address in others:
            with contextlib.suppress(OSError):
                async with asyncio.timeout(_CONNECT_SECONDS):
                    return await asyncio.open_connection(address, port, limit=_HEAD_BYTES), None
        return await asyncio.open_connection(last, port, limit=_HEAD_BYTES), None


@contextlib.contextmanager
def _sending(client: asyncio.StreamReader, server: asyncio.StreamWriter) -> Iterator[None]:
    """Pass on what the browser sends meanwhile, and hang up on the server when it does."""

    async def send() -> None:
        with contextlib.closing(server), contextlib.suppress(RuntimeError, OSError):
            await _copy(client, server)

    task = asyncio.create_task(send())
    try:
        yield
    finally:
        task.cancel()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while chunk := await reader.read(_CHUNK_BYTES):
        writer.write(chunk)
        await writer.drain()


async def _read_head(reader: asyncio.StreamReader) -> list[str]:
    lines, size = [], 0
    while line := (await reader.readuntil(b"\n")).rstrip(b"\r\n"):
        lines.append(line.decode("latin-1"))
        if (size := size + len(line)) > _HEAD_BYTES:
            raise ValueError("The headers are too long")
    return lines


def _head(*lines: str) -> bytes:
    return "\r\n".join([*lines, "", ""]).encode("latin-1")


def _empty_response(status: str, *headers: str) -> bytes:
    return _head(f"HTTP/1.1 {status}", *headers, "Content-Length: 0", "Connection: close")


def _status(response: list[str]) -> int:
    _version, code, *_ = " ".join(response[:1]).split()
    return int(code)


def _name(header: str) -> str:
    return header.partition(":")[0].lower()


def _closing(headers: list[str]) -> list[str]:
    return [*(line for line in headers if _name(line) not in _HOP_HEADERS), "Connection: close"]


def _endpoint(url: SplitResult) -> tuple[str, int]:
    if not url.hostname:
        raise ValueError("The URL has no host")
    return url.hostname, url.port or (443 if url.scheme == "https" else 80)


def _login(proxy: SplitResult | None) -> list[str]:
    if not proxy or proxy.username is None:
        return []
    user, password = unquote(proxy.username), unquote(proxy.password or "")
    return [f"Proxy-Authorization: {_basic(user, password)}"]


def _basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
