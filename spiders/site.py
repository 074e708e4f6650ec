"""The generic spider. It starts a run, in which each page has a task of its own."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy_spider_metadata import Args

from crawlerproj.engine.notices import logger
from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.component import run_of
from crawlerproj.engine.scrapy.settings import enforce, wire
from crawlerproj.inputs.load import check_has_seeds, load_options
from crawlerproj.options import Options
from crawlerproj.records import Page

_CHECK_EVERY = 0.05
_INSPECTING = "CRAWLERPROJ_INSPECTING"  # Under `scrapy shell` or `parse`, which open no run.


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
        self.args = load_options(arguments, needs_seeds=False)

    @property
    def run(self) -> Run:
        return self.crawlerproj_run

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        if compat.is_inspecting(cls):
            settings.set(_INSPECTING, True, "spider")
        else:
            wire(settings)
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if crawler.settings.getbool(_INSPECTING):
            return spider
        check_has_seeds(spider.args)
        if crawler.settings.getbool("CRAWLERPROJ_ADOPT_SETTINGS", True):
            from crawlerproj.engine.scrapy.adopted_settings import with_settings
            from crawlerproj.engine.scrapy.ignored_settings import warn_of_ignored

            spider.args = with_settings(spider.args, crawler.settings)
            warn_of_ignored(crawler.settings)
        enforce(crawler.settings)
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

    def parse(self, response: Response) -> Any:
        """Gives a page's record, items and links, for `scrapy parse` and `scrapy shell`."""
        if run_of(self.crawler):  # In a crawl, each page's own task does this.
            return ()
        from crawlerproj.engine.scrapy.inspecting import page_output

        return page_output(response, self.args, self.parse_page)

    async def closed(self, reason: str) -> None:
        if run := run_of(self.crawler):
            await run.end(reason)

    async def _log_summary(self) -> None:
        # On a signal Scrapy would exit without waiting for a spider that is already closing.
        while self.crawler.engine.spider:
            await asyncio.sleep(_CHECK_EVERY)
        if self.settings.getbool("CRAWLERPROJ_LOG_SUMMARY", True):
            logger.info("%s", self.run.summary_text)
