"""The generic spider: leases URLs from the ledger, and turns each response into a visit."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy_spider_metadata import Args
from twisted.python.failure import Failure

from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.fetch.responses import fall_back, fate_by_status, try_again
from crawlerproj.engine.fetch.sitemaps import Sitemaps
from crawlerproj.engine.notices import logger
from crawlerproj.engine.parse.visits import Result, Visits
from crawlerproj.engine.replay import replay
from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy.meta import LEASE, request_for
from crawlerproj.engine.scrapy.settings import wire
from crawlerproj.inputs.load import load_options
from crawlerproj.options import Options
from crawlerproj.records import Lease, Visit
from crawlerproj.rules.retries import backoff

_CHECK_EVERY = 0.05


class SiteSpider(Args[Options], Spider):
    name = "site"
    metadata = {  # noqa: RUF012
        "title": "Site",
        "description": "Crawls a site from its seeds and a few rules, and accounts for every URL.",
    }
    run: Run
    _visits: Visits

    def __init__(self, **arguments: Any) -> None:
        # Not `Args.__init__`, which knows no config file and sets secrets as attributes.
        Spider.__init__(self, **{name: v for name, v in arguments.items() if name.startswith("_")})
        self.args = load_options(arguments)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        wire(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.run = Run(crawler, spider.args)
        spider._visits = Visits(spider.run, crawler.settings.get("CRAWLERPROJ_CHROMIUM"))
        crawler.signals.connect(spider._have_last_word, signals.engine_stopped)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self.run.begin()
            async for page in replay(self.crawler, self.run):
                yield page
            if self.args.sitemap:
                await Sitemaps(self.crawler, self.run).begin()
            # Scrapy takes what is yielded here one at a time, with turns of the loop in between.
            engine = self.crawler.engine
            is_watched = bool(engine.scraper.spidermw.methods["process_start"])
            async for lease in self.run.dispatcher.leases():
                request = request_for(lease.url, {LEASE: lease}, errback=self.download_failed)
                if is_watched:
                    yield request
                else:
                    engine.crawl(request)
        except Exception as error:
            self.run.fail(error)

    async def parse(self, response: Response) -> AsyncIterator[Visit]:
        lease: Lease = response.meta[LEASE]
        fate, frontier = fate_by_status(lease, response), self.run.frontier
        if frontier.stopped or try_again(self.run, lease, fate, response):
            return
        if fate:
            result = Result(response.status, fate)
        else:
            result = await self._visits.read(lease, response)
        if result.transient and lease.tries <= self.args.retries:
            frontier.retry(lease, backoff(lease.tries))
        elif not lease.stale and fall_back(self.run, lease, result.fate_so_far):
            return
        elif await frontier.turn(lease, len(response.body)):
            yield self._visits.visit(lease, result)

    async def download_failed(self, failure: Failure) -> None:
        lease: Lease = failure.request.meta[LEASE]  # type: ignore[attr-defined]
        fate, frontier = fate_of(failure.value or Exception()), self.run.frontier
        if frontier.stopped or try_again(self.run, lease, fate, None):
            return
        # An errback's output bypasses the spider middlewares.
        if await frontier.turn(lease, 0):
            await self.run.finish(lease, fate)

    async def closed(self, reason: str) -> None:
        try:
            await self._visits.close()
        finally:
            await self.run.end(reason)

    async def _have_last_word(self) -> None:
        # On a signal Scrapy would exit without waiting for a spider that is already closing.
        while self.crawler.engine.spider:
            await asyncio.sleep(_CHECK_EVERY)
        if self.settings.getbool("CRAWLERPROJ_LOG_SUMMARY", True):
            logger.info("%s", self.run.summary_text)
