"""Writes a visit's links to the ledger, and passes on its record in place of the visit."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.scrapy.meta import lease_of
from crawlerproj.engine.scrapy.user_callback import call_parse_page, response_for
from crawlerproj.records import Reason, Visit
from crawlerproj.results.selectors import MATCHED
from crawlerproj.store.codec import to_json
from crawlerproj.store.ledger import Source

from .base import VisitMiddleware

# These judge one link, and say nothing of a better one to the same URL.
_OF_ONE_LINK = (Reason.HIDDEN, Reason.NOFOLLOW)


class LedgerMiddleware(VisitMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._matched: set[str] = set()

    async def process_visit(self, visit: Visit) -> None:
        run, links, depth = self.run, visit.links, visit.lease.depth + 1
        if visit.redirect:  # A page that refreshes tends to link to the same place.
            links = [link for link in links if link.key != visit.redirect.key]
        for link in links:
            link.key = link.key or run.keys(link.url)  # A project's middleware may have added it.
        await run.frontier.add(links, Source(depth, visit.lease.id))
        final = (it.url for it in links if not (it.refusal and it.refusal.reason in _OF_ONE_LINK))
        run.recent_links.remember(final, depth)
        visit.is_recorded = True
        if visit.page is not None:
            visit.original = to_json(visit.page)
            if news := set(visit.matched) - self._matched:
                self._matched |= news
                await run.ledger.note(MATCHED, dict.fromkeys(news, True))

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in super().process_spider_output(response, result):
            if isinstance(output, Request) and lease_of(response) is None:
                await self._follow(output, response)
            elif not isinstance(output, Visit):
                yield output
            elif output.page is not None:
                extras = await self._parse_page(output, response)
                output.extras.update(map(id, extras))
                for it in (output.page, *extras):
                    yield it

    async def _follow(self, request: Request, source: Response) -> None:
        """Takes a request that one of the project's own callbacks has yielded."""
        if not self.run.frontier.stopped:  # Or a chain of callbacks would outlast `limit`.
            depth = source.meta.get("depth", 0) + 1
            await self.run.add_urls(self.run.hooks.links_among([request], depth), Source(depth))

    async def _parse_page(self, visit: Visit, fetched: Response) -> list[Any]:
        if not (self.run.has_parse_page and visit.page and visit.lease.answer):
            return []
        body = await self.run.ledger.cache.body_of(visit.lease.answer)
        response = response_for(visit.page, body, fetched)
        return await call_parse_page(self.crawler, response, visit.page)
