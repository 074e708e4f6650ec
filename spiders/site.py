"""The generic spider: leases URLs from the ledger, and turns each response into a visit."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy_spider_metadata import Args
from twisted.python.failure import Failure

from crawlerproj.engine.answers import fate_by_status, try_again
from crawlerproj.engine.faults import fate_of
from crawlerproj.engine.notices import logger
from crawlerproj.engine.replay import replay
from crawlerproj.engine.run import Run
from crawlerproj.engine.visits import visit_of
from crawlerproj.engine.wire import LEASE, header, request_for
from crawlerproj.engine.wiring import wire
from crawlerproj.extract import Reading
from crawlerproj.inputs.load import load_options
from crawlerproj.options import Options
from crawlerproj.records import Body, Fate, Lease, Reason, Visit, describe, failed
from crawlerproj.results.pages import read_body, recipe_for


class SiteSpider(Args[Options], Spider):
    name = "site"
    metadata = {  # noqa: RUF012
        "title": "Site",
        "description": "Crawls a site from its seeds and a few rules, and accounts for every URL.",
    }
    run: Run

    def __init__(self, **arguments: Any) -> None:
        # Not `Args.__init__`, which knows no config file and sets secrets as attributes.
        Spider.__init__(self, **{name: v for name, v in arguments.items() if name.startswith("_")})
        self.args = load_options(arguments)
        self._recipe = recipe_for(self.args)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        wire(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.run = Run(crawler, spider.args)
        crawler.signals.connect(spider._log_summary, signals.engine_stopped)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self.run.begin()
            async for page in replay(self.crawler, self.run):
                yield page
            async for lease in self.run.dispatcher.leases():
                yield request_for(lease.url, {LEASE: lease}, errback=self.download_failed)
        except Exception as error:
            self.run.fail(error)

    async def parse(self, response: Response) -> AsyncIterator[Visit]:
        lease: Lease = response.meta[LEASE]
        fate = fate_by_status(response)
        if self.run.frontier.stopped or try_again(self.run, lease, fate, response):
            return
        body = Body(response.body, header(response, "Content-Type"))
        answer = fate or self._read(lease, body, response.status)
        # The lease's depth and parent are final only once its turn has come.
        if await self.run.frontier.turn(lease, len(response.body)):
            yield visit_of(lease, answer, body, response.status, self.args)

    async def download_failed(self, failure: Failure) -> None:
        lease: Lease = failure.request.meta[LEASE]  # type: ignore[attr-defined]
        fate, frontier = fate_of(failure.value or Exception()), self.run.frontier
        if frontier.stopped or try_again(self.run, lease, fate, None):
            return
        # An errback's output bypasses the spider middlewares.
        if await frontier.turn(lease, 0):
            await self.run.finish(lease, fate)

    async def closed(self, reason: str) -> None:
        await self.run.end(reason)

    def _read(self, lease: Lease, body: Body, status: int) -> Reading | Fate:
        wanted = self.run.scope.collects(lease.url) and not lease.probe
        try:
            return read_body(body, lease.url, self._recipe if wanted else None)
        except Exception as error:
            return failed(Reason.PARSE_ERROR, describe(error), status)

    def _log_summary(self) -> None:
        if self.settings.getbool("CRAWLERPROJ_LOG_SUMMARY", True):
            logger.info("%s", self.run.summary)
