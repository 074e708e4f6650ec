"""Fetches single pages, a few at once and each within a client's patience."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from crawlerproj.api import Page
from crawlerproj.api.job import Job
from crawlerproj.api.scraping import scrape_options, scraped_page
from crawlerproj.errors import CrawlError
from crawlerproj.mcp_server.answers import MAX_PART
from crawlerproj.mcp_server.background import Background
from crawlerproj.mcp_server.settings import Settings

_AT_ONCE = 4
_DEADLINE = 45.0  # Many clients give up after 60 seconds.
_PATIENCE = {"timeout": 20, "retries": 1}
_KEPT = 8


class Scrapes:
    """Keeps the last few long pages, so that the parts of one come from one response."""

    def __init__(self, settings: Settings) -> None:
        self._options = _PATIENCE | {"allow_private": settings.allow_private}
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._long_pages: dict[str, Page] = {}

    async def page(self, url: str, *, again: bool) -> Page:
        """Returns a page, which is fetched unless it is kept and `again` is false."""
        if not again and url in self._long_pages:
            return self._long_pages[url]
        try:
            async with asyncio.timeout(_DEADLINE), self._turns:
                page = await self._fetch(url)
        except TimeoutError:
            raise CrawlError(
                f"The page did not come within {_DEADLINE:.0f} seconds. Try again later,"
                " or call `crawl` with depth=0, which goes on in the background."
            ) from None
        self._long_pages.pop(url, None)
        if len(page.markdown) > MAX_PART:
            self._long_pages = dict([*self._long_pages.items(), (url, page)][-_KEPT:])
        return page

    async def _fetch(self, url: str) -> Page:
        options = scrape_options({"urls": [url], **self._options})
        with TemporaryDirectory(prefix="crawlerproj-") as folder:
            running = Background(Job(options | {"out": folder}, progress=False, summary=False))
            try:
                await asyncio.wait([running.task])
            finally:
                with anyio.CancelScope(shield=True):  # The SDK cancels every await of a call.
                    await running.stop()
            running.task.result()
            return await asyncio.to_thread(scraped_page, Path(folder))
