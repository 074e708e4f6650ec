"""The address policy for what clients name, asked early so that the refusal can say why.

Crawls and webhooks are held to it again as they connect.
"""

import asyncio
import contextlib
from collections.abc import Sequence

from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver
from crawlerproj.rules.addresses import literal_kind
from crawlerproj.urls import host_of, hostname_of, web_url

_MAX_LOOKUPS = 16
_LOOKUP_TIMEOUT = 3.0


async def first_private_url(urls: Sequence[str], *, allow_private: bool) -> tuple[int, str] | None:
    """The position of a URL at a private address, and why it is refused."""
    if allow_private:
        return None
    positions = await asyncio.to_thread(_hostnames, urls)
    resolver, refused = GuardedResolver(False, ()), []

    async def check(hostname: str) -> None:
        try:
            await resolver.check(hostname)
        except AddressRefused as error:
            refused.append((positions[hostname], f"{error}, which this service may not contact"))

    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.gather(*map(check, positions)), _LOOKUP_TIMEOUT)
    return min(refused, default=None)


def _hostnames(urls: Sequence[str]) -> dict[str, int]:
    """Every private address that is written as one, and the first few names."""
    positions: dict[str, int] = {}
    for position, url in enumerate(urls):
        hostname = hostname_of(host_of(web_url(url) or url))
        capacity = _MAX_LOOKUPS * (1 if literal_kind(hostname) in (None, "public") else 2)
        if len(positions) < capacity:
            positions.setdefault(hostname, position)
    return positions
