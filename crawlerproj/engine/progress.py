"""Progress: a live line or plain lines in a log, and samples for the report's chart."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from itertools import islice

from scrapy import signals
from scrapy.crawler import Crawler

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.errors import CrawlError
from crawlerproj.records import Outcome
from crawlerproj.results.report.console import plural
from crawlerproj.results.report.timeline import TIMELINE, sample, until_next_sample

# A setting for whoever shows progress live: it is called often, with the line to show.
DISPLAY = "CRAWLERPROJ_PROGRESS_DISPLAY"

_LIVE_EVERY = 0.2
_LOG_EVERY = 10.0
_SHOWN = (Outcome.QUEUED, Outcome.TRAVERSED, Outcome.DUPLICATE, Outcome.SKIPPED, Outcome.FAILED)


class Progress(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._display: Callable[[str], None] | None = crawler.settings.get(DISPLAY)
        self._tasks: list[asyncio.Task[None]] = []
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.engine_stopped)

    async def _start(self) -> None:
        run = self.run
        seeds = run.seeds.urls
        what = seeds[0] + (f" and {len(seeds) - 1:,} more" if len(seeds) > 1 else "")
        doing = "Joining the crawl of" if run.joined else "Resuming" if run.resumed else "Crawling"
        logger.info("%s %s in %s", doing, what, run.folder.path)
        if run.coordinator.is_shared:
            logger.info("Its crawl_id is %s.", run.options.crawl_id)
        self._tasks = [asyncio.create_task(self._report()), asyncio.create_task(self._sample())]

    def _stop(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def _sample(self) -> None:
        run = self.run
        with contextlib.suppress(CrawlError):  # The run's next commit meets the same fault.
            while run.summary is None:
                if run.coordinator.leads:
                    await run.ledger.note(TIMELINE, sample(run.seconds, run.stats.collected))
                await asyncio.sleep(until_next_sample(run.seconds))

    async def _report(self) -> None:
        stats = self.run.stats
        started, before = time.monotonic(), stats.requests
        while True:
            await asyncio.sleep(_LIVE_EVERY if self._display else _LOG_EVERY)
            rate = (stats.requests - before) / (time.monotonic() - started)
            counts = [f"{stats.outcomes[kind]:,} {kind}" for kind in _SHOWN if stats.outcomes[kind]]
            line = ", ".join([plural(stats.collected, "page"), *counts, f"{rate:,.1f} requests/s"])
            if waiting := self.run.waiting_branches:
                more = f" and {len(waiting) - 1} more" if len(waiting) > 1 else ""
                line += f"; last in line: {waiting[0]}{more}"
            for host, why in islice(self.run.outages.waiting.items(), 1):
                line += f"; waiting for {host} ({why})"
            (self._display or logger.info)(self.run.stage or line)
