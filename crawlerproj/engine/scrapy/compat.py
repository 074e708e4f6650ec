"""Every call into Scrapy that its documentation does not promise.

tests/engine/test_compat.py checks each against the installed version.
"""

import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DontCloseSpider, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.sitemap import Sitemap
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

if TYPE_CHECKING:
    from scrapy.commands import BaseRunSpiderCommand

__all__ = ["CookieJar", "Sitemap"]  # Classes that other modules take from here.


def create_crawler(command: "BaseRunSpiderCommand", spider: str) -> Crawler:
    """Makes a spider's crawler as Scrapy's own `crawl` command does."""
    return command._create_crawler(spider)


def is_running(crawler: Crawler) -> bool:
    """Whether the engine has started, and has not been told to stop."""
    return crawler.engine.running


def is_paused(crawler: Crawler) -> bool:
    return crawler.engine.paused


def has_requests(crawler: Crawler) -> bool:
    """Whether a request is scheduled or under way, besides the one of `holding_open`."""
    slot = crawler.engine._slot
    return slot is not None and (len(slot.inprogress) > 1 or slot.scheduler.has_pending_requests())


def callback_output(result: Any) -> Iterator[Any]:
    """What a plain callback has returned or yields, be that nothing, one item or many."""
    yield from arg_to_iter(result)


def response_class(url: str, headers: Headers, body: bytes) -> type[Response]:
    """The class that Scrapy's own download handlers would give a response."""
    from scrapy.responsetypes import responsetypes  # It reads a table of media types.

    return responsetypes.from_args(headers=headers, url=url, body=body)


def is_closing(crawler: Crawler) -> bool:
    """Whether Scrapy has begun to close the spider, for which it has no signal."""
    slot = crawler.engine._slot
    return slot is None or slot.closing is not None or not crawler.engine.running


@contextmanager
def holding_open(crawler: Crawler) -> Iterator[None]:
    """Makes Scrapy wait, before it closes the downloader and the pipelines, as for a request."""
    slot, token = crawler.engine._slot, Request("data:,")
    assert slot
    slot.add_request(token)
    try:
        yield
    finally:
        slot.remove_request(token)


def is_inspecting(spider: type[Spider]) -> bool:
    """Whether a crawler is being made for a command that fetches pages itself.

    `scrapy parse` and `fetch` replace the spider's `start`. `shell` shows only in the call stack.
    """
    callers = (frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None))
    return spider.start.__module__.startswith("scrapy.commands.") or (
        "scrapy.commands.shell" in callers
    )


def has_receivers(crawler: Crawler, signal: object) -> bool:
    return any(True for _ in getAllReceivers(crawler.signals.sender, signal))


def is_vetoed(crawler: Crawler, request: Request) -> bool:
    """Sends `request_scheduled`, and says whether a handler raised `IgnoreRequest`."""
    results = crawler.signals.send_catch_log(
        signals.request_scheduled, request=request, spider=crawler.spider, dont_log=IgnoreRequest
    )
    return any(isinstance(it, Failure) and isinstance(it.value, IgnoreRequest) for _, it in results)


def is_kept_open(crawler: Crawler) -> bool:
    """Sends `spider_idle`, and says whether a handler raised `DontCloseSpider`."""
    results = crawler.signals.send_catch_log(
        signals.spider_idle, spider=crawler.spider, dont_log=(DontCloseSpider, CloseSpider)
    )
    errors = (it.value for _, it in results if isinstance(it, Failure))
    return any(isinstance(error, DontCloseSpider) for error in errors)


def spider_middlewares(crawler: Crawler) -> list[Any]:
    """The enabled spider middlewares, in the order in which they see the spider's output."""
    return list(reversed(crawler.engine.scraper.spidermw.middlewares))


async def run_spider_middlewares(
    crawler: Crawler,
    callback: Callable[[Response | Failure, Request], Awaitable[AsyncIterator[Any]]],
    response: Response,
) -> AsyncIterator[Any]:
    """Passes a response through the spider middlewares to a callback, and gives its output."""
    assert response.request
    manager: Any = crawler.engine.scraper.spidermw
    output: AsyncIterator[Any] = await manager.scrape_response_async(
        callback, response, response.request
    )
    return output


def report_spider_error(crawler: Crawler, response: Response) -> None:
    """Logs and counts the exception being handled. `CloseSpider` closes the spider."""
    assert response.request
    failure = Failure()  # type: ignore[no-untyped-call]
    crawler.engine.scraper.handle_spider_error(failure, response.request, response)


def has_pipelines(crawler: Crawler) -> bool:
    """Whether any enabled pipeline processes items."""
    return bool(crawler.engine.scraper.itemproc.methods["process_item"])


async def run_pipelines(crawler: Crawler, item: Any, response: Response | None) -> None:
    """Passes an item through the pipelines, with Scrapy's logging and its item signals."""
    await crawler.engine.scraper.start_itemproc_async(item, response=response)


async def download(crawler: Crawler, request: Request, *, is_watched: bool) -> Response:
    """Downloads a request. Unless anyone watches for responses, the engine's part is left out."""
    downloader = crawler.engine.downloader
    if is_watched or not isinstance(downloader, DirectDownloader):
        return await crawler.engine.download_async(request)
    result: Request | Response = request
    while isinstance(result, Request):
        request = result
        downloader.active.add(request)
        result = await downloader.through_middlewares(request)
    result.request = result.request or request
    return result


class DirectDownloader(Downloader):
    """Scrapy's downloader less its queue for each host, as the dispatcher has made requests wait.

    A project's middlewares and signal handlers see what they would with Scrapy's own.
    """

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        self.active.add(request)
        return deferred_from_coro(self.through_middlewares(request))

    async def through_middlewares(self, request: Request) -> Response | Request:
        try:
            return await self.middleware.download_async(self._transfer, request)
        finally:
            self.active.remove(request)

    async def _transfer(self, request: Request) -> Response:
        send, spider = self.signals.send_catch_log, self.crawler.spider
        send(signals.request_reached_downloader, request=request, spider=spider)
        try:
            response = await self.handlers.download_request_async(request)
            send(signals.response_downloaded, response=response, request=request, spider=spider)
            return response
        finally:
            send(signals.request_left_downloader, request=request, spider=spider)
