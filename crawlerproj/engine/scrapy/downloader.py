"""Scrapy's downloader less its queue for each host, since the dispatcher has made requests wait."""

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred


class DirectDownloader(Downloader):
    """A project's middlewares and signal handlers see what they would with Scrapy's own."""

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        self.active.add(request)
        return deferred_from_coro(self._through_middlewares(request))

    async def _through_middlewares(self, request: Request) -> Response | Request:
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
