"""Takes a page's request, visit and record through Scrapy's hooks, and gives back the result.

A hook that nobody uses is passed by, so a plain crawl pays nothing for it.
"""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.http import Response
from twisted.python.failure import Failure

from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy import compat
from crawlerproj.engine.scrapy.component import VisitMiddleware
from crawlerproj.engine.scrapy.items import PendingRecord, item_json
from crawlerproj.engine.scrapy.meta import LEASE, SCHEDULED, lease_of
from crawlerproj.errors import CrawlError
from crawlerproj.records import Fate, Lease, Reason, Visit, describe, failed, printable, skipped
from crawlerproj.urls import web_url

_ITEM_SIGNALS = (signals.item_scraped, signals.item_dropped, signals.item_error)
# What became of the item that the present task has put into the pipelines.
_outcome: ContextVar[list[bytes | Fate]] = ContextVar("outcome")
# Holds the request that the present task is downloading for the crawl, until that is over.
_downloading: ContextVar[list[Request]] = ContextVar("downloading")
_POLL, _IDLE_EVERY = 0.02, 1.0  # Seconds.
_DROPS_REMEMBERED = 256
_HELD_BACK = (
    "A start middleware has held back the request for {}. The crawl offers one request at a time,"
    " so `process_start` must pass on or drop each before it asks for the next."
)


class ScrapyHooks:
    def __init__(self, crawler: Crawler) -> None:
        self.steps: list[VisitMiddleware] = []  # Our own spider middlewares, in their order.
        self.has_foreign_middlewares = False
        self.expects_own_requests = False  # A project's code may make requests of its own.
        self.pending: dict[int, PendingRecord] = {}  # By the `id` of each record in the pipelines.
        self.injected: list[str] = []  # URLs that a start middleware has added.
        self._crawler = crawler
        self._watches_start = self._wants_items = self._stopped = False
        self._watches_responses = True
        self._starting: asyncio.Queue[Request | None] = asyncio.Queue()
        self._scheduled: dict[Lease, asyncio.Future[Request | None]] = {}
        self._offered: Request | None = None  # The one that the start middlewares have now.
        self._unscheduled: deque[str] = deque(maxlen=_DROPS_REMEMBERED)
        self._finished = False

    def look_around(self, *, has_parse_page: bool) -> None:
        """Finds out which hooks are in use, once Scrapy has built every component."""
        crawler = self._crawler
        middlewares = compat.spider_middlewares(crawler)
        self.steps = [it for it in middlewares if isinstance(it, VisitMiddleware)]
        self.has_foreign_middlewares = has_parse_page or not all(
            type(it).__module__.startswith("crawlerproj.") for it in middlewares
        )
        self._watches_start = any(hasattr(it, "process_start") for it in middlewares)
        self._watches_responses = compat.has_receivers(crawler, signals.response_received)
        self._watches_responses |= logging.getLogger("scrapy").isEnabledFor(logging.DEBUG)
        self._wants_items = compat.has_pipelines(crawler) or any(
            compat.has_receivers(crawler, signal) for signal in _ITEM_SIGNALS
        )
        for handler, signal in zip(
            (self._scraped, self._dropped, self._failed), _ITEM_SIGNALS, strict=True
        ):
            crawler.signals.connect(handler, signal)

    async def schedule(self, request: Request) -> Request | None:
        """Shows a request to `process_start` and `request_scheduled`. None if one drops it."""
        if not self._watches_start:
            is_watched = compat.has_receivers(self._crawler, signals.request_scheduled)
            return None if is_watched and compat.is_vetoed(self._crawler, request) else request
        if self._stopped:
            return None
        scheduled = self._scheduled[request.meta[LEASE]] = asyncio.Future()
        self._starting.put_nowait(request)
        return await scheduled

    async def start_requests(self) -> AsyncIterator[Request]:
        """What the spider's `start` yields. It ends after `finish`."""
        while request := await self._starting.get():
            lease, self._offered = request.meta[LEASE], request
            yield request
            self._offered = None
            # Scrapy asks for the next only when this one has reached the scheduler, or never will.
            if dropped := self._scheduled.pop(lease, None):
                self._unscheduled.append(lease.url)
                dropped.set_result(None)

    def take(self, request: Request) -> bool:
        """Takes a request from the scheduler, if it is a page's or a further seed's.

        Raises `CrawlError` for a page's request that comes too late.
        """
        if not (lease_of(request) or self.is_link(request)):
            return False
        if self._offered and self._offered.url == request.url:  # It may have been made anew.
            request.meta.update(self._offered.meta | request.meta)
        lease = lease_of(request)
        if lease and (scheduled := self._scheduled.pop(lease, None)):
            scheduled.set_result(request)
        elif lease and lease.url in self._unscheduled:
            raise CrawlError(_HELD_BACK.format(lease.url))
        elif self._finished:
            logger.warning("%s was asked for after the crawl had ended.", request.url)
        elif lease is None:
            self.injected += self.links_among([request])
        return True

    def drop_unscheduled(self) -> None:
        """Gives up the requests that are on their way to the scheduler, and any later ones."""
        self._stopped = True
        while self._scheduled:
            self._scheduled.popitem()[1].set_result(None)

    def finish(self) -> None:
        """Ends the spider's `start`, after which Scrapy closes the spider."""
        self._stopped = self._finished = True
        self._starting.put_nowait(None)

    async def download(self, request: Request) -> Response:
        if not self.expects_own_requests:
            return await compat.download(self._crawler, request, is_watched=self._watches_responses)
        _downloading.set(under_way := [request])
        try:
            return await compat.download(self._crawler, request, is_watched=self._watches_responses)
        finally:
            under_way.clear()

    def is_nested(self, request: Request) -> bool:
        """Whether a downloader middleware made this request while it holds up one of ours."""
        return bool(_downloading.get(None)) and SCHEDULED not in request.meta

    async def wait_for_own_requests(self, has_work: Callable[[], object]) -> None:
        """Waits while requests with their own callbacks are under way, as they may yield links."""
        while self.expects_own_requests and compat.has_requests(self._crawler):
            if self.injected or self._stopped or has_work():
                return
            await asyncio.sleep(_POLL)

    async def announce_idle(self, has_work: Callable[[], object]) -> None:
        """Sends `spider_idle` while requests can still join the crawl, until no handler objects."""
        while compat.is_kept_open(self._crawler):
            if self.injected or self._stopped or has_work():
                return
            await asyncio.sleep(_IDLE_EVERY)

    def links_among(self, requests: list[Request], depth: int = 0) -> list[str]:
        """The URLs of the requests that are links. Any with its own callback goes to Scrapy."""
        for request in requests:
            if not self.is_link(request):
                request.meta.pop(LEASE, None)
                request.meta["depth"] = depth
                self._crawler.engine.crawl(request)
        urls = (web_url(request.url) for request in requests if self.is_link(request))
        return list(filter(None, urls))

    async def through_middlewares(
        self, visit: Visit, response: Response | None
    ) -> tuple[list[Any], Fate | None]:
        """Gives what the spider middlewares make of a visit, and its fate if they lose it."""
        if response is None or not self.has_foreign_middlewares:
            for step in self.steps:
                await step.process_visit(visit)
            return [visit.page], None
        output: list[Any] = []
        try:
            async for it in await compat.run_spider_middlewares(
                self._crawler, lambda result, _: _as_output(visit, result), response
            ):
                output.append(it)
                if not visit.is_recorded:  # It came before the record did.
                    visit.extras.add(id(it))
        except CrawlError:
            raise
        except Exception as error:
            compat.report_spider_error(self._crawler, response)
            if not (isinstance(error, CloseSpider) or (visit.is_recorded and output)):
                return output, failed(Reason.PARSE_ERROR, describe(error))
            visit.is_abandoned = not (visit.is_recorded and output)
        is_lost = not visit.is_recorded
        return output, skipped(Reason.DROPPED, "by a spider middleware") if is_lost else None

    async def record_through_pipelines(
        self, record: Any, pending: PendingRecord, response: Response | None
    ) -> bytes | Fate:
        """Gives a page's record as JSON once it has left the pipelines, or else its fate."""
        if not (self._wants_items or self.has_foreign_middlewares):
            return pending.original
        outcome: list[bytes | Fate] = []
        self.pending[id(record)], token = pending, _outcome.set(outcome)
        try:
            await compat.run_pipelines(self._crawler, record, response)
        finally:
            del self.pending[id(record)]
            _outcome.reset(token)
        return outcome[0]

    async def through_pipelines(self, item: Any, response: Response | None) -> None:
        """Passes on an item that is no page's record, or whose page is stored already."""
        await compat.run_pipelines(self._crawler, item, response)

    def is_link(self, request: Request) -> bool:
        """Whether a request asks for a page to be crawled, and not for a callback of its own."""
        spider = self._crawler.spider
        own = (None, getattr(spider, "parse", None), getattr(spider, "parse_page", None))
        return request.method == "GET" and request.callback in own

    @staticmethod
    def _scraped(item: Any) -> None:
        if (outcome := _outcome.get(None)) is None:
            return
        try:
            outcome.append(item_json(item) if item is not None else _RETURNED_NONE)
        except TypeError as error:
            outcome.append(failed(Reason.PARSE_ERROR, describe(error)))

    @staticmethod
    def _dropped(exception: DropItem) -> None:
        _outcome.get([]).append(skipped(Reason.DROPPED, printable(str(exception))))

    @staticmethod
    def _failed(failure: Failure) -> None:
        detail = f"a pipeline raised {describe(failure.value or Exception())}"
        _outcome.get([]).append(failed(Reason.PARSE_ERROR, detail))


_RETURNED_NONE = skipped(Reason.DROPPED, "a pipeline returned None")


async def _as_output(visit: Visit, result: Response | Failure) -> AsyncIterator[Any]:
    """Stands for the spider's callback. A middleware's `process_spider_input` may have failed."""
    if isinstance(result, Failure) and visit.fate.reason is not Reason.HTTP_ERROR:
        result.raiseException()

    async def output() -> AsyncIterator[Any]:
        yield visit

    return output()
