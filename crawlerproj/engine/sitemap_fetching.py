"""Downloads a sitemap under the same rules as a page: addresses, robots.txt, pace and retries."""

import asyncio
import time

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.faults import fate_of
from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.run import Run
from crawlerproj.engine.sitemap_files import MAX_BYTES
from crawlerproj.engine.wire import RAW_BYTES, header, location_of, request_for
from crawlerproj.records import Fate, Reason, failed, skipped
from crawlerproj.results.sitemaps import SitemapNote
from crawlerproj.rules import retries
from crawlerproj.rules.pace import Pace
from crawlerproj.urls import host_of, origin_of

_MAX_REDIRECTS = 5
_OVERLOADED = (429, 503)


class SitemapFetcher:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._crawler, self._run = crawler, run

    async def fetch(self, note: SitemapNote) -> Response | Fate:
        """Counts its requests in `note`."""
        run, url = self._run, note["url"]
        for _ in range(_MAX_REDIRECTS + 1):
            if run.options.max_requests and run.tally.requests >= run.options.max_requests:
                return skipped(Reason.BUDGET)
            origin = run.origins.get(origin_of(url)) or await run.origins.load(origin_of(url))
            if refusal := origin.refusal(url):
                return refusal
            if not await run.dispatcher.may_request():
                return skipped(Reason.BUDGET)
            note["requests"] += 1
            answer = await self._keep_trying(url, run.dispatcher.pace_of(host_of(url), origin))
            if isinstance(answer, Fate) or not (target := location_of(answer)):
                return answer
            url = target
        return failed(Reason.REDIRECT_LOOP)

    async def _keep_trying(self, url: str, pace: Pace) -> Response | Fate:
        tries = 0
        while True:
            tries += 1
            await asyncio.sleep(max(0.0, pace.ready_at - time.monotonic()))
            if self._run.crew:
                await self._run.crew.wait_turn(host_of(url), pace.gap)
            sent_at, asked = time.monotonic(), 0.0
            pace.sent(sent_at)
            try:
                response = await self._download(url)
            except Exception as error:
                fate = fate_of(error)
            else:
                if 200 <= response.status < 300 or location_of(response):
                    return response
                fate = failed(Reason.HTTP_ERROR, f"status {response.status}", response.status)
                if response.status in _OVERLOADED:
                    pace.overloaded(sent_at, time.monotonic(), rate_limited=response.status == 429)
                    asked = retries.retry_after(header(response, "Retry-After"))
            if not retries.is_passing(fate) or asked > retries.MAX_RETRY_AFTER:
                return fate
            again = tries <= self._run.options.retries
            if again or fate.status == 429:  # That one speaks for the whole host.
                announce_wait(host_of(url), asked, "Retry-After")
                pace.pause(time.monotonic() + max(asked, retries.backoff(tries)))
            if not again:
                return fate

    async def _download(self, url: str) -> Response:
        request = request_for(url, {RAW_BYTES: MAX_BYTES})
        # Shielded, because Scrapy's own bookkeeping of a request doesn't survive a cancel.
        download = asyncio.ensure_future(self._crawler.engine.download_async(request))
        download.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(download)
