"""This worker's share of each host's politeness, between its talks with the store."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from crawlerproj.engine.line import Line
from crawlerproj.store.postgres.seats import Grant, Seats

_POLL = 0.05  # Seconds.
_TRUSTED_FOR = 2.0  # A process that was frozen for longer may have lost its seats.


class Seating:
    """It never uses more of a host's seats than the store holds for it.

    Each talk with the store replaces that number. So there is one at a time, and what was granted
    earlier is forgotten as it begins.
    """

    def __init__(self, seats: Seats, concurrency: int) -> None:
        self._seats, self._concurrency = seats, concurrency
        self._talking = asyncio.Lock()
        self._granted: dict[Line, tuple[int, float]] = {}  # Seats, and until when that is known.
        self._seated: set[Line] = set()  # Those that the store may have a row for.
        self._unleased: Counter[Line] = Counter()  # Requests under way that have no lease.

    async def wait_for(self, line: Line) -> float:
        """When to ask again, or 0 if a request may leave before the caller next awaits."""
        assert line.pace
        now = time.monotonic()
        seats, until = self._granted.get(line, (0, 0.0))
        if now < until and not line.pace.gap:
            return 0.0 if self._under_way(line) < seats else min(until - now, _POLL)
        async with self._talking:
            seats, wait = await self._ask(line, line.pace.slots, line.pace.gap)
            self._granted[line] = (seats, now + (_TRUSTED_FOR if seats else _POLL))
        return 0.0 if seats else wait or _POLL

    @asynccontextmanager
    async def turn(self, line: Line, gap: float) -> AsyncIterator[None]:
        """Around a request that has no lease, such as for robots.txt or a sitemap."""
        while True:
            async with self._talking:
                seats, wait = await self._ask(line, self._concurrency, gap)
            if seats:
                break
            await asyncio.sleep(wait or _POLL)
        self._unleased[line] += 1
        try:
            yield
        finally:
            self._unleased -= Counter([line])

    async def give_back(self) -> None:
        """All that are not in use, so that the shares follow who wants some."""
        async with self._talking:
            if not self._seated:
                return
            now = time.monotonic()
            pauses = {
                line.host: line.pace.paused_until - now
                for line in self._seated
                if line.pace and line.pace.paused_until > now
            }
            self._seated = {*filter(self._under_way, self._seated), *self._granted}
            self._granted.clear()
            under_way = {line.host: self._under_way(line) for line in self._seated}
            await self._seats.give_back(under_way, pauses)

    async def _ask(self, line: Line, slots: int, gap: float) -> Grant:
        self._granted.pop(line, None)
        self._seated.add(line)
        return await self._seats.ask(line.host, self._under_way(line), slots, gap)

    def _under_way(self, line: Line) -> int:
        return len(line.fetching) + self._unleased[line]
