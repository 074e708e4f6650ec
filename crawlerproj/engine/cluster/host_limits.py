"""This worker's share of each host's politeness, between its talks with the store."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.store.postgres.host_slots import Grant, HostSlots

_POLL = 0.05  # Seconds.
_TRUSTED_FOR = 2.0  # A process that was frozen for longer may have lost its seats.


class SharedHostLimiter:
    """It never uses more of a host's seats than the store holds for it.

    Each talk with the store replaces that number. So there is one at a time, and what was granted
    earlier is forgotten as it begins.
    """

    def __init__(self, seats: HostSlots, concurrency: int) -> None:
        self._slots, self._concurrency = seats, concurrency
        self._talking = asyncio.Lock()
        self._granted: dict[
            HostQueue, tuple[int, float]
        ] = {}  # Seats, and until when that is known.
        self._seated: set[HostQueue] = set()  # Those that the store may have a row for.
        self._unleased: Counter[HostQueue] = Counter()  # Requests under way that have no lease.

    async def wait_for(self, queue: HostQueue) -> float:
        """When to ask again, or 0 if a request may leave before the caller next awaits."""
        assert queue.throttle
        now = time.monotonic()
        seats, until = self._granted.get(queue, (0, 0.0))
        if now < until and not queue.throttle.gap:
            return 0.0 if self._under_way(queue) < seats else min(until - now, _POLL)
        async with self._talking:
            seats, wait = await self._ask(queue, queue.throttle.slots, queue.throttle.gap)
            self._granted[queue] = (seats, now + (_TRUSTED_FOR if seats else _POLL))
        return 0.0 if seats else wait or _POLL

    @asynccontextmanager
    async def turn(self, queue: HostQueue, gap: float) -> AsyncIterator[None]:
        """Around a request that has no lease, such as for robots.txt or a sitemap."""
        while True:
            async with self._talking:
                seats, wait = await self._ask(queue, self._concurrency, gap)
            if seats:
                break
            await asyncio.sleep(wait or _POLL)
        self._unleased[queue] += 1
        try:
            yield
        finally:
            self._unleased -= Counter([queue])

    async def give_back(self) -> None:
        """All that are not in use, so that the shares follow who wants some."""
        async with self._talking:
            if not self._seated:
                return
            now = time.monotonic()
            pauses = {
                queue.host: queue.throttle.paused_until - now
                for queue in self._seated
                if queue.throttle and queue.throttle.paused_until > now
            }
            self._seated = {*filter(self._under_way, self._seated), *self._granted}
            self._granted.clear()
            under_way = {queue.host: self._under_way(queue) for queue in self._seated}
            await self._slots.give_back(under_way, pauses)

    async def _ask(self, queue: HostQueue, slots: int, gap: float) -> Grant:
        self._granted.pop(queue, None)
        self._seated.add(queue)
        return await self._slots.ask(queue.host, self._under_way(queue), slots, gap)

    def _under_way(self, queue: HostQueue) -> int:
        return len(queue.fetching) + self._unleased[queue]
