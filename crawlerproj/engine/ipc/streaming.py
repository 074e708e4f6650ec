"""Ties a crawl to whoever takes its pages: it keeps to their pace, and stops when they leave."""

import asyncio
import contextlib
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler

from crawlerproj.engine.ipc.consumer import Consumer
from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.items import item_json
from crawlerproj.engine.scrapy.meta import LEASE

_CONSUMER = "CRAWLERPROJ_CONSUMER"
_WATCH_EVERY = 0.02


def settings_for(consumer: Consumer) -> dict[str, Any]:
    return {
        _CONSUMER: consumer,
        "ITEM_PIPELINES": {StreamPipeline: 999},  # Last before the store.
        "CRAWLERPROJ_REPLAY": consumer.wants_pages,
    }


class StreamPipeline(Component):
    """Holds each page until it is taken, and the frontier lets only so many into the pipelines.

    So a run can't end with a page untaken, only be interrupted, and a resume yields them all.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._consumer: Consumer = crawler.settings[_CONSUMER]
        self._waiting: set[asyncio.Event] = set()
        self._holding = self._consumer.wants_pages
        self._watcher: asyncio.Task[None] | None = None
        crawler.signals.connect(self._start, signals.engine_started)
        if self._consumer.wants_urls:
            crawler.signals.connect(self._requested, signals.request_scheduled)

    async def process_item(self, item: Any) -> Any:
        if self._holding:
            loop, taken = asyncio.get_running_loop(), asyncio.Event()

            def on_taken() -> None:
                with contextlib.suppress(RuntimeError):  # The loop has ended meanwhile.
                    loop.call_soon_threadsafe(taken.set)

            self._consumer.offer(item_json(item), on_taken)
            self._waiting.add(taken)
            await taken.wait()
            self._waiting.remove(taken)
        return item

    def _requested(self, request: Request) -> None:
        lease = request.meta.get(LEASE)
        if lease and lease.tries == 1 and not lease.probe:
            self._consumer.requested(lease.url)

    async def _start(self) -> None:
        self._consumer.began(self.run.folder.path, self.run.options.crawl_id)
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        # Scrapy has no signal for having begun to stop, and waits for the pages that we hold.
        while not compat.is_running(self.crawler):
            await asyncio.sleep(_WATCH_EVERY)
        while compat.is_running(self.crawler) and not self._consumer.left:
            await asyncio.sleep(_WATCH_EVERY)
        # Only once it is stopping, or the run might end as if they had been taken.
        asyncio.get_running_loop().call_later(_WATCH_EVERY, self._let_go)
        if compat.is_running(self.crawler):
            await self.crawler.stop_async()

    def _let_go(self) -> None:
        self._holding = False
        for taken in self._waiting:
            taken.set()
