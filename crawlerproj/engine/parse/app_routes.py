"""Tells an app's routes from dead links, on a static host that sends the app with 404 for both."""

import asyncio
import re
import secrets
from collections.abc import Awaitable, Callable
from urllib.parse import unquote, urlsplit

from crawlerproj.extract import ParsedPage

_MOST_REMEMBERED = 256

# What the app does at a URL: the page that it shows, or where it goes. None if neither is known.
Showing = ParsedPage | str | None


class AppRoutes:
    """Compares what the app shows at a URL with what it shows at a made-up one beside it."""

    def __init__(self) -> None:
        self._made_up = secrets.token_hex(8)
        self._dead_ends: dict[tuple[str, int], str] = {}  # By folder and shell.
        self._lock = asyncio.Lock()

    async def is_route(
        self, url: str, shell: bytes, shown: Showing, show: Callable[[str], Awaitable[Showing]]
    ) -> bool:
        """`show` runs the shell at another URL, which is not requested."""
        parts = urlsplit(url)
        folder, _, name = parts.path.rstrip("/").rpartition("/")
        if not (gist := _gist(shown, name)):
            return False
        if not name:  # Many apps show their home page for any unknown route.
            return isinstance(shown, ParsedPage)
        key = (f"{parts.scheme}://{parts.netloc}{folder}/", hash(shell))
        async with self._lock:
            if key not in self._dead_ends:
                if len(self._dead_ends) >= _MOST_REMEMBERED:
                    del self._dead_ends[next(iter(self._dead_ends))]
                self._dead_ends[key] = _gist(await show(key[0] + self._made_up), self._made_up)
            dead_end = self._dead_ends[key]
        return gist != (dead_end if isinstance(shown, str) else _without(name, dead_end))


def _gist(shown: Showing, name: str) -> str:
    """Where the app goes, or its words less the route's name, which an apology may quote."""
    if isinstance(shown, str):
        return shown
    return _without(name, shown.visible.text) if shown and shown.visible else ""


def _without(name: str, text: str) -> str:
    for spelling in filter(None, (name, unquote(name))):
        text = text.replace(spelling, "")
    return re.sub(r"[\W\d]+", "", text)
