"""Writes a visit's links, and then hands its page to the pipelines or ends its lease."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.fetch.redirects import Redirects
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.records import Page, Visit
from crawlerproj.results.selectors import MATCHED
from crawlerproj.store.codec import to_json
from crawlerproj.store.ledger import Source


class LedgerMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._matched: set[str] = set()
        self._redirects = Redirects(crawler, self.run)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if not isinstance(output, Visit):
                yield output
            elif page := await self._record(output):
                yield page

    async def _record(self, visit: Visit) -> Page | None:
        """Links come first, so that a page is never stored while the pages behind it are lost."""
        run, lease = self.run, visit.lease
        links = visit.links
        if visit.redirect:  # A page that refreshes tends to link to the same place.
            links = [link for link in links if link.key != visit.redirect.key]
        await run.frontier.add(links, Source(lease.depth + 1, lease.id))
        if visit.redirect:
            await self._redirects.follow(lease, visit.fate, visit.redirect)
        elif visit.waits_for is not None:
            await run.frontier.put_back(lease, visit.fate.status)
        elif visit.page is None:
            await run.frontier.finish(lease, visit.fate)
        else:
            if news := set(visit.matched) - self._matched:
                self._matched |= news
                await run.ledger.note(MATCHED, dict.fromkeys(news, True))
            run.in_pipelines[lease] = visit, to_json(visit.page)
            run.frontier.pass_turn(lease)
        return visit.page
