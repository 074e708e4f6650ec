"""Connections through a SOCKS proxy, plain or for aiohttp."""

import socket
import ssl
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult


class SocksError(ConnectionError):
    """The proxy can't be reached, refuses the login, or can't reach the host."""


def settings_of(proxy: str) -> tuple[str, bool]:
    """A proxy's URL as python-socks takes it, and whether the proxy looks names up."""
    scheme, rest = proxy.split(":", 1)
    return f"socks{4 if '4' in scheme else 5}:{rest}", scheme != "socks4"


async def connect(proxy: str, host: str, port: int) -> socket.socket:
    """A socket that leads to the host. Raises `SocksError`."""
    from python_socks import ProxyError
    from python_socks.async_.asyncio import Proxy

    url, remote_names = settings_of(proxy)
    try:
        return await Proxy.from_url(url, rdns=remote_names).connect(host, port)
    except (OSError, ProxyError) as error:
        raise SocksError(f"the SOCKS proxy failed: {error}") from error


class SocksConnector(aiohttp.TCPConnector):
    """Makes every connection through one proxy. aiohttp has no public place for this."""

    def __init__(self, *, proxy: str, **settings: Any) -> None:
        settings["resolver"] = _NamesAsTheyAre()
        super().__init__(**settings)
        self._socks_proxy = proxy

    async def _wrap_create_connection(  # type: ignore[override]
        self, factory: Any, *, req: aiohttp.ClientRequest, **settings: Any
    ) -> Any:
        connected = await connect(self._socks_proxy, req.url.raw_host or "", req.url.port or 0)
        tls = {name: settings[name] for name in ("ssl", "server_hostname")}
        try:
            return await self._loop.create_connection(factory, sock=connected, **tls)
        except ssl.SSLError as error:
            raise aiohttp.ClientConnectorSSLError(req.connection_key, error) from error


class _NamesAsTheyAre(AbstractResolver):
    """Looks nothing up, since the proxy may know names that this machine doesn't."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [ResolveResult(hostname=host, host=host, port=port, family=family, proto=0, flags=0)]

    async def close(self) -> None:
        """Nothing is held open."""
