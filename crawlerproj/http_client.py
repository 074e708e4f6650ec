"""HTTP clients for what is not a page: webhooks, a language model, the taxonomy."""

from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.http import HttpProcessingError

from crawlerproj.proxies import is_socks
from crawlerproj.records import describe
from crawlerproj.socks import SocksConnector
from crawlerproj.tls import client_context

CONNECTION_ERRORS = (aiohttp.ClientError, OSError)


def new_client(
    proxy: str | None, resolver: AbstractResolver | None = None, **settings: Any
) -> aiohttp.ClientSession:
    """A client that trusts what the system does. `resolver` is for direct connections only."""
    connector: aiohttp.TCPConnector
    if proxy and is_socks(proxy):
        connector = SocksConnector(proxy=proxy, ssl=client_context())
        return aiohttp.ClientSession(connector=connector, **settings)
    connector = aiohttp.TCPConnector(resolver=None if proxy else resolver, ssl=client_context())
    return aiohttp.ClientSession(connector=connector, proxy=proxy, **settings)


def cause_of(error: Exception) -> str:
    """Why a request failed. The client's own words for a proxy's reply quote its password."""
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status}"
    if isinstance(error, aiohttp.ClientResponseError):
        is_garbled = isinstance(error.__cause__, HttpProcessingError)
        return "the reply is not valid HTTP" if is_garbled else f"status {error.status}"
    return describe(error)
