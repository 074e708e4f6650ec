"""Keeps a host's concurrency and delay over all the workers of a shared crawl."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.store.postgres.host_slots import Grant, HostSlots

_POLL = 0.05  # Seconds.
_TRUSTED_FOR = 2.0  # A process that was frozen for longer may have lost its slots.


class SharedHostLimiter:
    """Holds this worker to the request slots that the store has granted it at each host.

    Each call to the store replaces that number. So there is one at a time, and what was granted
    earlier is forgotten as it begins.
    """

    def __init__(self, slots: HostSlots, concurrency: int) -> None:
        self._slots, self._concurrency = slots, concurrency
        self._asking = asyncio.Lock()
        self._granted: dict[
            HostQueue, tuple[int, float]
        ] = {}  # Slots, and until when that is known.
        self._listed: set[HostQueue] = set()  # Those that the store may have a row for.
        self._unleased: Counter[HostQueue] = Counter()  # Requests under way that have no lease.

    async def wait_for(self, queue: HostQueue) -> float:
        """Seconds until it should be asked again, or 0 if a request may leave at once."""
        assert queue.throttle
        now = time.monotonic()
        granted, until = self._granted.get(queue, (0, 0.0))
        if now < until and not queue.throttle.gap:
            return 0.0 if self._under_way(queue) < granted else min(until - now, _POLL)
        async with self._asking:
            granted, wait = await self._ask(queue, queue.throttle.slots, queue.throttle.gap)
            self._granted[queue] = (granted, now + (_TRUSTED_FOR if granted else _POLL))
        return 0.0 if granted else wait or _POLL

    @asynccontextmanager
    async def slot(self, queue: HostQueue, gap: float) -> AsyncIterator[None]:
        """Holds a slot for a request that has no lease, such as for robots.txt or a sitemap."""
        while True:
            async with self._asking:
                granted, wait = await self._ask(queue, self._concurrency, gap)
            if granted:
                break
            await asyncio.sleep(wait or _POLL)
        self._unleased[queue] += 1
        try:
            yield
        finally:
            self._unleased -= Counter([queue])

    async def give_back(self) -> None:
        """Returns the slots that are not in use, so that the shares follow who wants some."""
        async with self._asking:
            if not self._listed:
                return
            now = time.monotonic()
            pauses = {
                queue.host: queue.throttle.paused_until - now
                for queue in self._listed
                if queue.throttle and queue.throttle.paused_until > now
            }
            self._listed = {*filter(self._under_way, self._listed), *self._granted}
            self._granted.clear()
            under_way = {queue.host: self._under_way(queue) for queue in self._listed}
            await self._slots.give_back(under_way, pauses)

    async def _ask(self, queue: HostQueue, slots: int, gap: float) -> Grant:
        self._granted.pop(queue, None)
        self._listed.add(queue)
        return await self._slots.ask(queue.host, self._under_way(queue), slots, gap)

    def _under_way(self, queue: HostQueue) -> int:
        return len(queue.fetching) + self._unleased[queue]
