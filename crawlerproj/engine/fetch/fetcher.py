"""Requests that have no lease, under a page's rules: addresses, robots.txt, pace and retries."""

import asyncio
import time
from collections import defaultdict

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy.meta import download_raw, header, location_of
from crawlerproj.records import Fate, Reason, failed, skipped
from crawlerproj.rules import retries
from crawlerproj.rules.throttle import HostThrottle
from crawlerproj.urls import host_of, origin_of

_OVERLOADED = (429, 503)
_POLL = 0.02  # Seconds.


class Errands:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._crawler, self._run = crawler, run
        self._one_at_a_time: defaultdict[HostQueue, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def refusal(self, url: str) -> Fate | None:
        """None if it may be fetched, which then counts towards `max_requests`."""
        run = self._run
        if run.options.max_requests and run.stats.requests >= run.options.max_requests:
            return skipped(Reason.BUDGET)
        if refusal := (await run.origins.know(origin_of(url))).refusal(url):
            return refusal
        return None if await run.dispatcher.may_request() else skipped(Reason.BUDGET)

    async def fetch(self, url: str, most_bytes: int) -> Response | Fate:
        """Ahead of its host's pages. A redirect is an answer too."""
        run = self._run
        queue = run.dispatcher.paced_line(host_of(url), await run.origins.know(origin_of(url)))
        queue.errands += 1
        try:
            async with self._one_at_a_time[queue]:
                return await self._keep_trying(queue, url, most_bytes)
        finally:
            queue.errands -= 1
            run.frontier.wake(queue)

    async def _keep_trying(self, queue: HostQueue, url: str, most_bytes: int) -> Response | Fate:
        throttle, tries = queue.throttle, 0
        assert throttle
        while True:
            tries += 1
            while throttle.ready_at > time.monotonic() or len(queue.fetching) >= throttle.slots:
                await asyncio.sleep(max(throttle.ready_at - time.monotonic(), _POLL))
            async with self._run.origins.turn(queue.host, throttle.gap):
                answer, asked = await self._try(throttle, url, most_bytes)
            is_transient = isinstance(answer, Fate) and retries.is_transient(answer)
            if not is_transient or asked > retries.MAX_RETRY_AFTER:
                return answer
            again = tries <= self._run.options.retries
            if again or answer.status == 429:  # That one speaks for the whole host.
                announce_wait(queue.host, asked, "Retry-After")
                throttle.pause(time.monotonic() + max(asked, retries.backoff(tries)))
            if not again:
                return answer

    async def _try(
        self, throttle: HostThrottle, url: str, most_bytes: int
    ) -> tuple[Response | Fate, float]:
        """Also gives the wait that the host asks for."""
        sent_at, asked = time.monotonic(), 0.0
        throttle.sent(sent_at)
        try:
            response = await download_raw(self._crawler, url, most_bytes)
        except Exception as error:
            return fate_of(error), asked
        if 200 <= response.status < 300 or location_of(response):
            return response, asked
        if response.status in _OVERLOADED:
            throttle.overloaded(sent_at, time.monotonic(), rate_limited=response.status == 429)
            asked = retries.retry_after(header(response, "Retry-After"))
        return failed(Reason.HTTP_ERROR, f"status {response.status}", response.status), asked
