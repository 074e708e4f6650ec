"""Yields the pages stored before a resume, so that feeds and pipelines see the whole crawl."""

import asyncio
from collections.abc import AsyncIterator

from scrapy import signals
from scrapy.crawler import Crawler

from crawlerproj.engine.run import Run
from crawlerproj.records import Page

_AT_ONCE = 64  # Scrapy takes items from `start` however slow the pipelines are.
_CHECK_EVERY = 0.1
_ITEM_ENDS = (signals.item_scraped, signals.item_dropped, signals.item_error)


async def replay(crawler: Crawler, run: Run) -> AsyncIterator[Page]:
    if not run.resumed or run.joined or not crawler.settings.getbool("CRAWLERPROJ_REPLAY", True):
        return
    room = asyncio.Semaphore(_AT_ONCE)
    _help_scraper_close(crawler)

    def item_ended() -> None:
        room.release()

    for signal in _ITEM_ENDS:
        crawler.signals.connect(item_ended, signal)
    for page in run.view.originals():
        await room.acquire()
        yield page
    for signal in _ITEM_ENDS:
        crawler.signals.disconnect(item_ended, signal)


def _help_scraper_close(crawler: Crawler) -> None:
    """Scrapy checks that it may close after each response, but not after an item from `start`.

    So a crawl that is stopped with such an item in its pipelines would wait for ever.
    """
    slot = crawler.engine.scraper.slot
    assert slot
    if slot.closing is None or not slot.is_idle():
        asyncio.get_running_loop().call_later(_CHECK_EVERY, _help_scraper_close, crawler)
    elif not slot.closing.called and crawler.spider:
        slot.closing.callback(crawler.spider)
