"""Decides which URL is requested next, and when: politeness, filters and budgets."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from enum import Enum, auto

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.engine.fetch.resolver import GuardedResolver
from crawlerproj.engine.fetch.robots import Origins
from crawlerproj.engine.frontier.filters import Filter
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.frontier.preparing import Preparations
from crawlerproj.engine.frontier.window import FetchWindow
from crawlerproj.engine.lease_end import Finish, LeaseEnd, Leave
from crawlerproj.engine.limits import socket_shares
from crawlerproj.options import Options
from crawlerproj.records import Fate, Lease, Reason, skipped
from crawlerproj.rules import cache
from crawlerproj.urls import origin_of

_BATCH = 64
_CHECK_EVERY = 0.1

Dispatch = tuple[Lease, LeaseEnd | None]  # A lease, and its end if it is not to be requested.


class _Host(Enum):
    READY = auto()
    BUSY = auto()  # Its queue is woken again when that changes.


class Dispatcher:
    """Takes the hosts in turn, and each host's URLs breadth first."""

    def __init__(
        self,
        coordinator: Coordinator,
        origins: Origins,
        options: Options,
        most_at_once: int,
        filters: Sequence[Filter] = (),
        when_idle: Sequence[Callable[[], Awaitable[None]]] = (),
        is_paused: Callable[[], bool] = lambda: False,
        resolver: GuardedResolver | None = None,
    ) -> None:
        """`when_idle` are asked in turn, when nothing is left, until one queues more."""
        self._coordinator, self._frontier = coordinator, coordinator.frontier
        self._origins, self._options = origins, options
        self._filters, self._when_idle, self._is_paused = filters, when_idle, is_paused
        places = min(most_at_once, socket_shares().requests)
        self._window = FetchWindow(self._frontier, options, places)
        self._preparations = Preparations(self._frontier, origins, resolver, places)

    async def leases(self) -> AsyncIterator[Dispatch]:
        """Yields each lease once, until nothing is left or the crawl stops.

        The caller must end a refused lease before it asks for the next.
        """
        frontier = self._frontier
        while not frontier.stopped:
            if self._is_paused():  # Or the requests would all leave together afterwards.
                await asyncio.sleep(_CHECK_EVERY)
                continue
            frontier.changed.clear()
            self._preparations.raise_error()
            queue = self._next_queue()
            if queue is None:
                if self._window.busy or frontier.sent:
                    await self._wait_for_change()
                elif not await self._find_more():
                    return
            elif taken := await self._take(queue):
                frontier.wake(queue)  # Behind the other hosts.
                if taken[1] is not None or self._send(queue, taken[0]):
                    yield taken
            elif queue.idle:
                self._window.busy.discard(queue)

    def _next_queue(self) -> HostQueue | None:
        frontier, window, preparations = self._frontier, self._window, self._preparations
        if frontier.fetching + preparations.places_taken >= window.most_at_once:
            return None
        queue = window.next_waiting() or preparations.next_advanced() or preparations.next_waiting()
        if queue := queue or next(iter(frontier.awake), None):
            frontier.awake.pop(queue, None)
            window.enter(queue)
        return queue

    async def _wait_for_change(self) -> None:
        if not self._window.comes_with_time:
            await self._frontier.changed.wait()
            return
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_EVERY):
                await self._frontier.changed.wait()

    async def _take(self, queue: HostQueue) -> Dispatch | None:
        """The host's next lease, if it can be requested or refused now."""
        if queue.preparing:
            return None
        if queue.due:
            lease = queue.due[0]
            is_ready = self._is_local(lease) or self._is_ready(queue)
            return (lease, None) if is_ready and await self._has_slot(queue, lease) else None
        if not (queue.unsent or await self._refill(queue)) or self._frontier.stopped:
            return None
        lease = queue.unsent[0]
        if not self._window.is_worth_fetching(queue, lease):
            return None
        if self._coordinator.has_lost(lease):
            return lease, Leave()
        answer = _Host.READY if self._is_local(lease) else self._ask_host(queue, lease)
        if answer is _Host.BUSY:
            return None
        if isinstance(answer, Fate):
            if not cache.falls_back(lease, answer, self._options.cache):
                return lease, Finish(answer)
            lease.stale = answer
        if not lease.cleared and (end := await self._ask_filters(lease)) is not None:
            return lease, end
        return (lease, None) if await self._has_slot(queue, lease) else None

    def _is_local(self, lease: Lease) -> bool:
        return cache.needs_no_request(lease, self._options.cache)

    def _ask_host(self, queue: HostQueue, lease: Lease) -> Fate | _Host:
        """Asks the address policy, robots.txt and the throttle. Gives a fate if they refuse."""
        origin = self._origins.get(origin_of(lease.url))
        if origin:
            self._origins.apply(origin, queue)
            if refusal := queue.closed or origin.refusal(lease.url):
                return refusal
        if self._window.requests_left == 0 and not (origin and lease.cleared):
            queue.drop_unsent()  # What was fetched is still committed.
            self._frontier.commit_order.advance(queue)
        elif origin is None:
            self._preparations.take_step(queue, origin_of(lease.url))
        elif self._is_ready(queue):
            return _Host.READY
        return _Host.BUSY

    async def _ask_filters(self, lease: Lease) -> LeaseEnd | None:
        for check in self._filters:
            if (end := await check(lease)) is not None:
                return end
        if not (self._is_local(lease) or await self._coordinator.spend_request()):
            return Finish(skipped(Reason.BUDGET))
        lease.cleared = True
        return None

    async def _find_more(self) -> bool:
        frontier, coordinator = self._frontier, self._coordinator
        if self._window.requests_left == 0:
            return bool(frontier.awake)
        if await coordinator.others_have_work():
            return True
        for step in self._when_idle:
            await step()
            if frontier.awake:
                break
        # What it queued may have been committed unheard, as the database restarted.
        return bool(frontier.awake) or await coordinator.others_have_work()

    async def _refill(self, queue: HostQueue) -> bool:
        if queue.more:
            await asyncio.sleep(0)  # A long run of refusals must not hold up the event loop.
            queue.more = False  # First, since a page may add links while the ledger is asked.
            leases = await self._frontier.ledger.lease(queue.host, _BATCH)
            queue.more |= len(leases) == _BATCH
            queue.add(leases)
        return bool(queue.unsent)

    def _is_ready(self, queue: HostQueue) -> bool:
        """Whether the host's throttle allows a request now. Sets a timer if it soon will."""
        assert queue.throttle
        is_full = queue.auxiliary or len(queue.fetching) >= queue.throttle.slots
        if is_full or not self._window.has_place_for(queue):
            return False
        wait = queue.throttle.ready_at - time.monotonic()
        if wait > 0:
            self._wake_in(wait, queue)
        return wait <= 0

    async def _has_slot(self, queue: HostQueue, lease: Lease) -> bool:
        """Whether the other workers leave room at the host, and all still holds after asking."""
        if not self._is_local(lease) and self._coordinator.is_shared:
            if wait := await self._coordinator.wait_for_slot(queue):
                self._wake_in(wait, queue)
                return False
            return not self._frontier.stopped and self._is_ready(queue)
        return not self._frontier.stopped

    def _wake_in(self, seconds: float, queue: HostQueue) -> None:
        if queue.timer:
            queue.timer.cancel()
        queue.timer = asyncio.get_running_loop().call_later(seconds, self._frontier.wake, queue)

    def _send(self, queue: HostQueue, lease: Lease) -> bool:
        """Books a request. False for a retry, which its task is waiting for."""
        lease.sent_at = time.monotonic()
        if not self._is_local(lease):
            assert queue.throttle
            queue.throttle.sent(lease.sent_at)
            lease.requested = True
        return self._frontier.take_slot(lease)
