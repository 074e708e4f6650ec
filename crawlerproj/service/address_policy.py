"""Checks the URLs in a request against the address policy, so that a rejection can say why.

Crawls and webhooks are checked again as they connect.
"""

import asyncio
import contextlib
from collections.abc import Sequence

from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver
from crawlerproj.rules.addresses import literal_kind
from crawlerproj.urls import host_of, hostname_of, web_url

_MAX_LOOKUPS = 16
_MAX_LITERALS = 1024  # These need no lookup.
_LOOKUP_TIMEOUT = 3.0


async def first_private_url(urls: Sequence[str], *, allow_private: bool) -> tuple[int, str] | None:
    """Returns the position of the first URL at a private address, and a message about it."""
    refused = await private_hosts(urls, allow_private=allow_private)
    return min(refused.values(), default=None)


async def private_hosts(urls: Sequence[str], *, allow_private: bool) -> dict[str, tuple[int, str]]:
    """Maps each private hostname that was found to the position of its first URL, and a message."""
    if allow_private:
        return {}
    positions = await asyncio.to_thread(_hostnames, urls)
    resolver, refused = GuardedResolver(False, ()), {}

    async def check(hostname: str) -> None:
        try:
            await resolver.check(hostname)
        except AddressRefused as error:
            refused[hostname] = positions[hostname], f"{error}, which this service may not contact"

    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*map(check, positions)), _LOOKUP_TIMEOUT)
    return refused


def hostname_in(url: str) -> str:
    return hostname_of(host_of(web_url(url) or url))


def _hostnames(urls: Sequence[str]) -> dict[str, int]:
    """Picks the hostnames to check, and maps each to the position of its first URL.

    Only the first few are taken, with many more places for literal private addresses.
    """
    positions: dict[str, int] = {}
    for position, url in enumerate(urls):
        hostname = hostname_in(url)
        is_private = literal_kind(hostname) not in (None, "public")
        if len(positions) < (_MAX_LITERALS if is_private else _MAX_LOOKUPS):
            positions.setdefault(hostname, position)
    return positions
