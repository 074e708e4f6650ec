"""Waits for a host that is down, so that its queue is not spent on failures."""

import asyncio
import time
from collections.abc import Callable
from enum import Enum, auto

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.engine.fetch.fetcher import Attempt, Fetcher
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.meta import header
from crawlerproj.records import Fate, Lease, Reason, failed
from crawlerproj.rules import retries
from crawlerproj.rules.outages import HostHealth, may_be_outage, pause_before_check

GIVEN_UP = "the host was down for longer than `max_outage`"
_BYTES_WANTED = 1024  # Only the status matters.


class Check(Enum):
    """What a check of a host has found."""

    UP = auto()
    BACK = auto()  # It was down, and is up again.
    GIVEN_UP = auto()


class Outages:
    """A host under check gets no other request, and its failed pages wait for the result."""

    def __init__(
        self,
        fetcher: Fetcher,
        coordinator: Coordinator,
        max_outage: float,
        earlier_page: Callable[[str], str | None],
    ) -> None:
        """`earlier_page` gives a URL of a host that was collected before the run was resumed."""
        self.waiting: dict[str, str] = {}  # Why each host is waited for, for the progress line.
        self._fetcher, self._coordinator, self._frontier = (
            fetcher,
            coordinator,
            coordinator.frontier,
        )
        self._max_outage, self._earlier_page = max_outage, earlier_page
        self._health: dict[str, HostHealth] = {}
        self._checks: dict[str, asyncio.Task[Check | None]] = {}
        self._back_at: dict[str, float] = {}

    async def spoiled(self, lease: Lease, attempt: Attempt, *, is_last_try: bool) -> bool:
        """Notes a try at a page. True, once the host is back, if an outage made it fail."""
        queue, fate = self._frontier.queues[lease.host], attempt.fate
        if not may_be_outage(fate):
            if fate is None or lease.host in self._health:
                health = self._health_of(lease.host, look_up=False)
                health.note_answer(lease.url.partition("#")[0] if fate is None else None)
            return False
        assert fate
        if attempt.sent_at < self._back_at.get(lease.host, 0.0):
            return True
        is_alone = len(queue.order) + len(queue.retrying) <= 1
        is_due = lease.host in self._checks or self._health_of(lease.host).needs_check(
            lease.url, fate, last_hope_after=lease.tries if is_last_try and is_alone else 0
        )
        return is_due and not queue.closed and await self._checked(queue) is Check.BACK

    async def wait_for(self, host: str) -> bool:
        """For a host whose robots.txt has failed. True if it was down, and is back."""
        queue = self._frontier.queue(host)
        if queue.closed or self._health_of(host).good_url is None:
            return False
        return await self._checked(queue) is Check.BACK

    def _health_of(self, host: str, *, look_up: bool = True) -> HostHealth:
        if host not in self._health:
            self._health[host] = HostHealth(self._earlier_page(host) if look_up else None)
        return self._health[host]

    async def _checked(self, queue: HostQueue) -> Check | None:
        """Joins the host's check, or begins one. None if the crawl stops first."""
        if queue.host not in self._checks:
            queue.auxiliary += 1
            work = self._frontier.unless_stopped(self._check(queue))
            self._checks[queue.host] = asyncio.create_task(work)
            self._checks[queue.host].add_done_callback(lambda _: self._end_check(queue))
        return await asyncio.shield(self._checks[queue.host])

    def _end_check(self, queue: HostQueue) -> None:
        del self._checks[queue.host]
        self.waiting.pop(queue.host, None)
        queue.auxiliary -= 1
        self._frontier.wake(queue)

    async def _check(self, queue: HostQueue) -> Check:
        host, health, checks = queue.host, self._health[queue.host], 0
        assert health.good_url
        deadline = time.monotonic() + self._max_outage
        while True:
            _, response, fate = await self._ask(queue, health.good_url)
            if not may_be_outage(fate):
                break
            assert fate
            checks += 1
            asked = retries.retry_after(header(response, "Retry-After")) if response else 0.0
            left, cause = deadline - time.monotonic(), _cause(fate)
            if left <= 0 or asked > left:
                logger.warning("Giving up %s, which is still down (%s).", host, cause)
                queue.closed = failed(
                    fate.reason or Reason.CONNECTION, f"not requested: {GIVEN_UP}"
                )
                return Check.GIVEN_UP
            if checks == 1:
                logger.warning("%s is down (%s). Waiting up to %.0f s for it.", host, cause, left)
            self.waiting[host] = f"{cause}, for up to {left:,.0f} s more"
            await asyncio.sleep(min(max(pause_before_check(checks), asked), left))
        health.note_check(was_down=checks > 0)
        if not checks:
            return Check.UP
        logger.warning("%s is back.", host)
        self._back_at[host] = time.monotonic()
        return Check.BACK

    async def _ask(self, queue: HostQueue, url: str) -> Attempt:
        throttle = queue.throttle
        if throttle:
            await asyncio.sleep(max(0.0, throttle.ready_at - time.monotonic()))
            throttle.sent(time.monotonic())
        async with self._coordinator.slot_at(queue.host, throttle.gap if throttle else 0.0):
            return await self._fetcher.try_once(url, _BYTES_WANTED)


def _cause(fate: Fate) -> str:
    return fate.detail or (fate.reason.meaning if fate.reason else "")
