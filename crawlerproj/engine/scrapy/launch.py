"""Runs a crawl in this process. The reactor can't restart, so that works only once."""

import asyncio
from collections.abc import Mapping
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler, CrawlerProcessBase
from scrapy.settings import Settings
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy.component import run_of
from crawlerproj.engine.scrapy.settings import OWN_REQUESTS

# Without Scrapy's own command there is no feed to write, and nobody to see Scrapy's own stats.
# Nor is there a project, with settings to adopt or code that makes requests.
_UNSEEN = {
    "CRAWLERPROJ_ADOPT_SETTINGS": False,
    "DOWNLOADER_MIDDLEWARES": {OWN_REQUESTS: None},
    "DOWNLOADER_STATS": False,
    "EXTENSIONS_BASE": {},
    "LOG_VERSIONS": [],
    "STATS_CLASS": "scrapy.statscollectors.DummyStatsCollector",
}


def run_crawler(
    process: CrawlerProcessBase, crawler: Crawler, arguments: Mapping[str, Any]
) -> Run | None:
    """Runs a crawler, or raises what kept it from starting. None after an early signal."""
    started = process.crawl(crawler, **arguments)
    failures: list[Failure] = []
    if isinstance(started, Deferred):  # In a project that has chosen another reactor.
        started.addErrback(failures.append)
    if not failures:
        process.start()
    if failures:
        failures[0].raiseException()
    if isinstance(started, asyncio.Future) and started.done() and not started.cancelled():
        started.result()
    return run_of(crawler)


def run_here(arguments: Mapping[str, Any], overrides: Mapping[str, Any]) -> Run | None:
    """Runs the spider with our own settings, wherever the process was started."""
    process = own_process(overrides)
    return run_crawler(process, process.create_crawler("site"), arguments)


def own_process(overrides: Mapping[str, Any]) -> AsyncCrawlerProcess:
    """Installs the reactor, and gives what runs crawlers in it with our own settings."""
    settings = Settings()
    settings.setmodule("crawlerproj.settings", "project")
    settings.setdict(_UNSEEN, "default")  # So that the spider can still add its own extension.
    settings.setdict(dict(overrides), "cmdline")
    return AsyncCrawlerProcess(settings)
