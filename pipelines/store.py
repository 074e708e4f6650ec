"""Stores each page as it leaves the pipelines, in one transaction with its lease's end."""

from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from crawlerproj.engine.scrapy.component import Component
from crawlerproj.engine.scrapy.items import item_json
from crawlerproj.engine.scrapy.meta import lease_of
from crawlerproj.records import Fate, Reason, describe, failed, printable, skipped
from crawlerproj.store.ledger import StoredPage


class StorePipeline(Component):
    """Listens to signals, which name an item's response whatever a pipeline made of the item.

    So it also comes after every other pipeline, and hears of the items that never reach it.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._store, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._failed, signals.item_error)

    async def _store(self, item: Any, response: Response | None) -> None:
        lease = lease_of(response)
        if lease is None or lease not in self.run.in_pipelines:
            return
        if item is None:
            await self._lose(response, skipped(Reason.DROPPED, "a pipeline returned None"))
            return
        visit, original = self.run.in_pipelines[lease]
        try:
            record = item_json(item)
        except TypeError as error:
            await self._lose(response, failed(Reason.PARSE_ERROR, describe(error)))
            return
        page = StoredPage(record, original, visit.content_hash, visit.fingerprint)
        await self.run.finish(lease, visit.fate, page)

    async def _dropped(self, response: Response | None, exception: DropItem) -> None:
        await self._lose(response, skipped(Reason.DROPPED, printable(str(exception))))

    async def _failed(self, response: Response | None, failure: Failure) -> None:
        detail = f"a pipeline raised {describe(failure.value or Exception())}"
        await self._lose(response, failed(Reason.PARSE_ERROR, detail))

    async def _lose(self, response: Response | None, fate: Fate) -> None:
        lease = lease_of(response)
        if response and lease and lease in self.run.in_pipelines:
            await self.run.finish(lease, fate._replace(status=response.status))
