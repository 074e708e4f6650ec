"""The generic spider. It starts a run, in which each page has a task of its own."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy_spider_metadata import Args

from crawlerproj.engine.notices import logger
from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy.settings import wire
from crawlerproj.inputs.load import load_options
from crawlerproj.options import Options
from crawlerproj.records import Page

_CHECK_EVERY = 0.05


class SiteSpider(Args[Options], Spider):
    name = "site"
    metadata = {  # noqa: RUF012
        "title": "Site",
        "description": "Crawls a site from its seeds and a few rules, and accounts for every URL.",
    }
    crawlerproj_run: Run

    def __init__(self, **arguments: Any) -> None:
        # Not `Args.__init__`, which knows no config file and sets secrets as attributes.
        Spider.__init__(self, **{name: v for name, v in arguments.items() if name.startswith("_")})
        self.args = load_options(arguments)

    @property
    def run(self) -> Run:
        return self.crawlerproj_run

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        wire(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        has_parse_page = cls.parse_page is not SiteSpider.parse_page
        spider.crawlerproj_run = Run(crawler, spider.args, has_parse_page=has_parse_page)
        crawler.signals.connect(spider._log_summary, signals.engine_stopped)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        self.run.start()
        async for request in self.run.hooks.start_requests():
            yield request

    def parse_page(self, response: Response, record: Page) -> Any:
        """Override it to yield further items or requests for each collected page."""

    def parse(self, response: Response) -> Iterator[Any]:
        yield from ()

    async def closed(self, reason: str) -> None:
        await self.run.end(reason)

    async def _log_summary(self) -> None:
        # On a signal Scrapy would exit without waiting for a spider that is already closing.
        while self.crawler.engine.spider:
            await asyncio.sleep(_CHECK_EVERY)
        if self.settings.getbool("CRAWLERPROJ_LOG_SUMMARY", True):
            logger.info("%s", self.run.summary_text)
