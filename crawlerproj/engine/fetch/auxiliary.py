"""Requests that have no lease, under a page's rules: addresses, robots.txt, throttle and budget."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.engine.fetch.fetcher import Attempt, Fetcher
from crawlerproj.engine.fetch.robots import Origins
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.options import Options
from crawlerproj.records import Fate, Reason, skipped
from crawlerproj.urls import host_of, origin_of

_POLL = 0.02  # Seconds.


class AuxiliaryFetcher:
    """Fetches sitemaps and the like, one at a time for each host and ahead of its pages."""

    def __init__(
        self, fetcher: Fetcher, origins: Origins, coordinator: Coordinator, options: Options
    ) -> None:
        self._fetcher, self._origins, self._coordinator = fetcher, origins, coordinator
        self._frontier, self._most_requests = coordinator.frontier, options.max_requests
        self._one_at_a_time: defaultdict[HostQueue, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def refusal(self, url: str) -> Fate | None:
        """Why a URL may not be fetched. If it may, it then counts towards `max_requests`."""
        if self._most_requests and self._frontier.stats.requests >= self._most_requests:
            return skipped(Reason.BUDGET)
        if refusal := (await self._origins.know(origin_of(url))).refusal(url):
            return refusal
        return None if await self._coordinator.spend_request() else skipped(Reason.BUDGET)

    async def get(self, url: str, most_bytes: int) -> Attempt:
        """Fetches the start of a file, with retries. A redirect is not followed."""
        async with self.ahead_of_pages(url) as queue:
            return await self._fetcher.get(url, most_bytes, lambda: self.slot(queue), queue)

    @asynccontextmanager
    async def ahead_of_pages(self, url: str) -> AsyncIterator[HostQueue]:
        """Keeps the pages of a URL's host, and its other auxiliary requests, from being sent."""
        queue = self._frontier.queue(host_of(url))
        self._origins.apply(await self._origins.know(origin_of(url)), queue)
        queue.auxiliary += 1
        try:
            async with self._one_at_a_time[queue]:
                yield queue
        finally:
            queue.auxiliary -= 1
            self._frontier.wake(queue)

    @asynccontextmanager
    async def slot(self, queue: HostQueue) -> AsyncIterator[None]:
        """Waits until the host's throttle allows one more request, and books it."""
        throttle = queue.throttle
        assert throttle
        while throttle.ready_at > time.monotonic() or len(queue.fetching) >= throttle.slots:
            await asyncio.sleep(max(throttle.ready_at - time.monotonic(), _POLL))
        async with self._coordinator.slot_at(queue.host, throttle.gap):
            throttle.sent(time.monotonic())
            yield
