"""Decides which URL is requested next, and when: politeness, gates and budgets."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

from crawlerproj.engine.fetch.robots import Origin, Origins
from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.frontier.window import FetchWindow
from crawlerproj.engine.notices import announce_wait
from crawlerproj.options import Options
from crawlerproj.records import Fate, Lease, Outcome, Reason, skipped
from crawlerproj.rules import cache
from crawlerproj.rules.throttle import HostThrottle
from crawlerproj.urls import origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.cluster.shared import ClusterCoordinator

_CRAWL_DELAY = "its Crawl-delay, before each request; `robots` obeys it"
_NOT_YET = Fate(Outcome.QUEUED)
_BATCH = 64
_CHECK_EVERY = 0.1

# The last word on a URL, just before its first request. None lets it go, and it will be fetched.
# A gate that answers `queued` has put the lease back itself.
Gate = Callable[[Lease], Awaitable[Fate | None]]


class Dispatcher:
    def __init__(
        self, frontier: Frontier, origins: Origins, options: Options, most_at_once: int
    ) -> None:
        self.crew: ClusterCoordinator | None = None
        self.gates: list[Gate] = []
        self.when_idle: list[Callable[[], Awaitable[None]]] = []  # Asked until one queues more.
        self.is_paused: Callable[[], bool] = lambda: False
        self._frontier, self._origins, self._options = frontier, origins, options
        self._window = FetchWindow(frontier, options, most_at_once)
        self._preparing: set[asyncio.Task[Origin]] = set()
        frontier.on_stop(self._stop_preparing)

    async def leases(self) -> AsyncIterator[Lease]:
        """Each lease when its request may leave, until nothing is left or the crawl stops."""
        frontier = self._frontier
        while not frontier.stopped:
            if self.is_paused():  # Or the requests would all leave together afterwards.
                await asyncio.sleep(_CHECK_EVERY)
                continue
            frontier.changed.clear()
            queue = self._next_line()
            if queue is None:
                if self._window.busy or frontier.sent:
                    await self._wait_for_change()
                elif not await self._find_more():
                    return
            elif lease := await self._take(queue):
                frontier.wake(queue)  # Behind the other hosts.
                yield lease
            elif queue.idle:
                self._window.busy.discard(queue)

    def paced_line(self, host: str, origin: Origin) -> HostQueue:
        """For a request that has no lease, and must keep the host's pace all the same."""
        queue = self._frontier.queue(host)
        self._adopt_rules(queue, origin)
        return queue

    async def may_request(self) -> bool:
        """Whether `max_requests` has room for one more, which then counts."""
        stats, most = self._frontier.stats, self._options.max_requests
        if most and (stats.requests >= most or (self.crew and not await self.crew.spend_request())):
            stats.requests = max(stats.requests, most)
            return False
        stats.requests += 1
        return True

    def _next_line(self) -> HostQueue | None:
        frontier, window = self._frontier, self._window
        if frontier.fetching + len(self._preparing) >= window.most_at_once:
            return None
        if queue := window.next_waiting() or next(iter(frontier.awake), None):
            frontier.awake.pop(queue, None)
            window.enter(queue)
        return queue

    async def _wait_for_change(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_EVERY if self._window.comes_with_time else None):
                await self._frontier.changed.wait()

    async def _take(self, queue: HostQueue) -> Lease | None:
        while not (queue.preparing or self._frontier.stopped):
            if queue.due:
                is_ready = self._is_local(queue.due[0]) or self._is_ready(queue)
                return await self._send(queue, queue.due[0]) if is_ready else None
            if not queue.unsent and not await self._refill(queue):
                return None
            lease = queue.unsent[0]
            if not self._window.is_worth_fetching(queue, lease):
                return None
            refusal = await self._judge(queue, lease)
            if refusal is _NOT_YET:
                return None
            if not refusal:
                return await self._send(queue, lease)
            if refusal.outcome is not Outcome.QUEUED:
                await self._frontier.finish(lease, refusal)
        return None

    async def _judge(self, queue: HostQueue, lease: Lease) -> Fate | None:
        if self.crew and lease in self.crew.lost:
            self._frontier.release(lease)
            return Fate(Outcome.QUEUED)
        refusal = None if self._is_local(lease) else self._host_says(queue, lease)
        if (
            refusal
            and refusal is not _NOT_YET
            and cache.falls_back(lease, refusal, self._options.cache)
        ):
            lease.stale, refusal = refusal, None
        return refusal or (None if lease.cleared else await self._ask_gates(lease))

    def _is_local(self, lease: Lease) -> bool:
        return cache.needs_no_request(lease, self._options.cache)

    def _host_says(self, queue: HostQueue, lease: Lease) -> Fate | None:
        """None if a request may leave now. The line is stirred again after `_NOT_YET`."""
        origin = self._origins.get(origin_of(lease.url))
        if origin is None:
            self._prepare(queue, origin_of(lease.url))
            return _NOT_YET
        self._adopt_rules(queue, origin)
        if refusal := origin.refusal(lease.url) or queue.closed:
            return refusal
        if self._window.requests_left == 0 and not lease.cleared:
            self._give_up(queue)
            return _NOT_YET
        return None if self._is_ready(queue) else _NOT_YET

    async def _ask_gates(self, lease: Lease) -> Fate | None:
        for gate in self.gates:
            if refusal := await gate(lease):
                return refusal
        if not (self._is_local(lease) or await self.may_request()):
            return skipped(Reason.BUDGET)
        lease.cleared = True
        return None

    async def _find_more(self) -> bool:
        if self._window.requests_left == 0:
            return bool(self._frontier.awake)
        if self.crew and await self.crew.is_at_work():
            return True
        for step in self.when_idle:
            await step()
            if self._frontier.awake:
                break
        # What it queued may have been committed unheard, as the database restarted.
        return bool(self._frontier.awake or (self.crew and await self.crew.is_at_work()))

    async def _refill(self, queue: HostQueue) -> bool:
        if queue.more:
            await asyncio.sleep(0)  # A long run of refusals must not hold up the event loop.
            leases = await self._frontier.ledger.lease(queue.host, _BATCH)
            queue.more = len(leases) == _BATCH
            queue.add(leases)
        return bool(queue.unsent)

    def _is_ready(self, queue: HostQueue) -> bool:
        """Whether the host's pace allows a request now. If only time is lacking, sets a timer."""
        assert queue.throttle
        is_full = queue.errands or len(queue.fetching) >= queue.throttle.slots
        if is_full or not self._window.has_place_for(queue):
            return False
        wait = queue.throttle.ready_at - time.monotonic()
        if wait > 0:
            self._wake_in(wait, queue)
        return wait <= 0

    def _wake_in(self, seconds: float, queue: HostQueue) -> None:
        if queue.timer:
            queue.timer.cancel()
        queue.timer = asyncio.get_running_loop().call_later(seconds, self._frontier.wake, queue)

    async def _send(self, queue: HostQueue, lease: Lease) -> Lease | None:
        if self.crew and not self._is_local(lease):
            if wait := await self.crew.limiter.wait_for(queue):
                self._wake_in(wait, queue)
                return None
            if self._frontier.stopped or not self._is_ready(queue):  # Since the store was asked.
                return None
        queue.send(lease)
        lease.tries += 1
        lease.sent_at = time.monotonic()
        if not self._is_local(lease):
            assert queue.throttle
            queue.throttle.sent(lease.sent_at)
            lease.requested = True
        self._frontier.sent.add(lease)
        self._frontier.fetching += 1
        return lease

    def _give_up(self, queue: HostQueue) -> None:
        """`max_requests` is spent. What was fetched still settles."""
        queue.drop_unsent()
        self._frontier.offer_turn(queue)

    def _adopt_rules(self, queue: HostQueue, origin: Origin) -> None:
        options = self._options
        if queue.throttle is None:
            queue.throttle = HostThrottle(
                options.concurrency,
                public=origin.public,
                delay=options.delay,
                jitter=options.jitter,
            )
            queue.throttle.sent(origin.asked_at)
        if origin.rules and origin.rules.crawl_delay > queue.throttle.crawl_delay:
            queue.throttle.crawl_delay = origin.rules.crawl_delay
            announce_wait(queue.host, queue.throttle.crawl_delay, _CRAWL_DELAY)

    def _prepare(self, queue: HostQueue, origin: str) -> None:
        if self._window.requests_left == 0:
            self._give_up(queue)
            return

        def done(task: asyncio.Task[Origin]) -> None:
            self._preparing.remove(task)
            queue.preparing = False
            self._frontier.wake(queue)

        queue.preparing = True
        task = asyncio.create_task(self._origins.load(origin))
        self._preparing.add(task)
        task.add_done_callback(done)

    def _stop_preparing(self) -> None:
        for task in self._preparing:
            task.cancel()
