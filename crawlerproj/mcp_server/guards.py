"""Checks what a model asks for, since a page that it has read may be steering it."""

import asyncio
import contextlib

from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver
from crawlerproj.errors import UsageError
from crawlerproj.inputs.load import validated
from crawlerproj.option_types.network import seed_url, without_login
from crawlerproj.urls import host_of, hostname_of, web_url

_LOOKUP_TIMEOUT = 3.0


def checked_url(text: str, name: str = "url") -> str:
    """Returns the absolute form of a web address. Raises `UsageError` if it holds a login."""
    try:
        url = seed_url(text)
    except ValueError:
        url = ""
    if not (page := web_url(without_login(url), routes=True) if url else None):
        raise UsageError(f"{name}: give one http or https URL, such as https://example.com/docs/")
    if without_login(url) != url:
        raise UsageError(
            f"{name}: it holds a login, and no tool takes a secret. Leave out `user:password@`."
            " The user can crawl a site that needs one with `crawlerproj crawl`."
        )
    return page


def checked_globs(name: str, patterns: list[str]) -> list[str]:
    """Returns the patterns of `include` or `exclude`, in order. A regex could stall a crawl."""
    globs: list[str] = validated({name: patterns})[name]
    if any(glob.startswith("re:") for glob in globs):
        raise UsageError(f"{name}: regexes are not taken here. Write globs, such as /docs/*")
    return sorted(set(globs))


async def refuse_private(url: str) -> None:
    """Raises `UsageError` for a private address. The crawler checks again as it connects."""
    resolver = GuardedResolver(False, ())
    try:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(resolver.check(hostname_of(host_of(url))), _LOOKUP_TIMEOUT)
    except AddressRefused as error:
        raise UsageError(
            f"{error}, which is refused. Only the user can open private addresses,"
            " by starting this server with --allow-private."
        ) from None
