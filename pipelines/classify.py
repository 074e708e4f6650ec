"""Gives each page its IAB categories, before anyone else's pipeline sees it."""

import asyncio
import hashlib
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.errors import CrawlError
from crawlerproj.models.classifier import Categories, text_of
from crawlerproj.models.enough import has_enough_text
from crawlerproj.models.faults import ModelFailure
from crawlerproj.records import Page
from crawlerproj.results.categories import ERROR
from crawlerproj.store.codec import to_json

_TOPIC = "categories"  # Of the ledger's memos.


class ClassifyPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.run.models.classifier is None:
            raise NotConfigured
        self._classifier = self.run.models.classifier
        self._asking: dict[str, asyncio.Task[Categories]] = {}
        self.run.frontier.on_stop(self._stop_asking)

    async def process_item(self, item: Any) -> Any:
        pending = self.run.hooks.pending.get(id(item))
        if pending is None or not isinstance(item, dict):  # No record, or one from before a resume.
            return item
        if not await self._classify(item):
            pending.stays_queued = True
            raise DropItem("The crawl is stopping, so this page stays queued.", log_level="DEBUG")
        pending.original = to_json(item)
        return item

    async def _classify(self, page: Page) -> bool:
        """Adds a page's categories. False if it is to wait for the crawl to be resumed."""
        try:
            categories = await self._categories(text_of(page))
        except ModelFailure as failure:
            page |= {"categories": [], ERROR: str(failure)}
            self.run.stats.count("classify/failed")
            return True
        except CrawlError as error:
            self.run.fail(error)
            return False
        page["categories"] = categories
        return categories is not None

    async def _categories(self, text: str) -> Categories | None:
        if not has_enough_text(text):
            return []
        key = hashlib.sha256(f"{self._classifier.identity}\n{text}".encode()).hexdigest()
        known: Categories | None = await self.run.memos.recall(_TOPIC, key)
        if known is not None:
            self.run.stats.count("classify/cached")
            return known
        if not self.run.frontier.stopped:
            asking = self._asking.get(key) or asyncio.create_task(self._ask(key, text))
            self._asking[key] = asking
            await asyncio.wait([asking])
            self._asking.pop(key, None)
            if not asking.cancelled():
                return asking.result()
        if self.run.out_of_time:
            raise ModelFailure("`max_time` ran out first")
        return None

    async def _ask(self, key: str, text: str) -> Categories:
        categories = await self._classifier.classify(text)
        await self.run.memos.keep(_TOPIC, key, categories)
        self.run.stats.count("classify/asked")
        return categories

    def _stop_asking(self) -> None:
        for asking in self._asking.values():
            asking.cancel()
