"""Fetches single pages in warm workers, each within a client's patience."""

import asyncio

from crawlerproj import document_types
from crawlerproj.api import Page
from crawlerproj.api.pool import ScrapePool
from crawlerproj.errors import CrawlError
from crawlerproj.mcp_server.answers import MAX_PART
from crawlerproj.mcp_server.settings import Settings

_AT_ONCE = 4
_DEADLINE = 45.0  # Many clients give up after 60 seconds.
_RESPONSE_TIMEOUT = 20.0
_KEPT = 8


class Scrapes:
    """Keeps the last few long pages, so that the parts of one come from one response."""

    def __init__(self, settings: Settings) -> None:
        self._allow_private = settings.allow_private
        self._pool = ScrapePool(_AT_ONCE)
        self._long_pages: dict[str, Page] = {}

    async def page(self, url: str, *, again: bool) -> Page:
        """Returns a page, which is fetched unless it is kept and `again` is false."""
        if not again and url in self._long_pages:
            return self._long_pages[url]
        scraping = self._pool.scrape(
            url,
            timeout=_RESPONSE_TIMEOUT,
            retries=1,
            allow_private=self._allow_private,
            documents=document_types.is_installed(),
        )
        # The SDK cancels every await of a call, those that clean up too. The task hears it once.
        task = asyncio.create_task(asyncio.wait_for(scraping, _DEADLINE))
        try:
            page = await asyncio.shield(task)
        except TimeoutError:
            raise CrawlError(
                f"The page did not come within {_DEADLINE:.0f} seconds. Try again later,"
                " or call `crawl` with depth=0, which goes on in the background."
            ) from None
        finally:
            task.cancel()
        self._long_pages.pop(url, None)
        if len(page.markdown) > MAX_PART:
            self._long_pages = dict([*self._long_pages.items(), (url, page)][-_KEPT:])
        return page

    async def close(self) -> None:
        """Ends the workers."""
        await self._pool.close()
