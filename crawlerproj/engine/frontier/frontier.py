"""The leases that this process holds, by host, and the links that add to them."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from crawlerproj.engine.frontier.byte_budget import ByteBudget
from crawlerproj.engine.frontier.commit_order import CommitOrder
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.options import Options
from crawlerproj.records import Lease, Link
from crawlerproj.store.ledger import Ledger, Source

T = TypeVar("T")


class Frontier:
    """The part of the ledger's queue that is in memory. `Dispatcher` decides what is sent when."""

    def __init__(self, ledger: Ledger, options: Options, stats: CrawlStats) -> None:
        self.ledger, self.stats = ledger, stats
        self.queues: dict[str, HostQueue] = {}
        self.awake: dict[HostQueue, None] = {}  # Those that may have something to send, in order.
        self.changed = asyncio.Event()
        self.sent: set[Lease] = set()  # Requested, and not yet released.
        self.fetching = 0
        self.stopped = False
        self.counted_by_all = 0  # Towards `limit`, by all the workers of a shared crawl.
        self.commit_order = CommitOrder(
            self.queues, lambda: self.pages_wanted, self.wake, exact_depth=options.depth is not None
        )
        self.byte_budget = ByteBudget(self.queues)
        self._limit, self._counts_all = options.limit, options.limit_counts == "processed"
        self._resending: dict[Lease, asyncio.Future[bool]] = {}
        self._on_stop: list[Callable[[], object]] = [self.commit_order.stop]

    @property
    def counted(self) -> int:
        """How many pages count towards `limit`, as far as this process knows by itself."""
        return self.stats.processed if self._counts_all else self.stats.pages

    @property
    def pages_wanted(self) -> int | None:
        if self._limit is None:
            return None
        return max(0, self._limit - max(self.counted, self.counted_by_all))

    def queue(self, host: str) -> HostQueue:
        if host not in self.queues:
            self.queues[host] = HostQueue(host)
        return self.queues[host]

    def wake(self, queue: HostQueue) -> None:
        self.awake[queue] = None
        self.changed.set()

    def on_stop(self, callback: Callable[[], None]) -> None:
        self._on_stop.append(callback)

    async def unless_stopped(self, work: Coroutine[Any, Any, T]) -> T | None:
        """Awaits some work, but cuts it short and gives None when the crawl stops."""
        task = asyncio.create_task(work)
        if self.stopped:
            task.cancel()
        self._on_stop.append(task.cancel)
        await asyncio.wait([task])
        self._on_stop.remove(task.cancel)
        return None if task.cancelled() else task.result()

    def stop(self) -> None:
        """Ends all sending and deciding. What is left stays queued in the ledger."""
        if self.stopped:
            return
        self.stopped = True
        for waiting in self._resending.values():
            waiting.set_result(False)
        self._resending.clear()
        for callback in self._on_stop:
            callback()
        self.changed.set()

    async def add(self, links: Sequence[Link], source: Source) -> None:
        """Writes links to the ledger, and wakes the hosts that have new URLs."""
        if not links:
            return
        added = await self.ledger.add(links, source)
        self.stats.queued(added.queued.total() + added.waiting)
        for fate in added.refused:
            self.stats.settled(fate)
        for lease in added.moved:
            self.queue(lease.host).move(lease)
            self.commit_order.advance(self.queues[lease.host])
        for host, count in (added.queued + added.promoted).items():
            await self.note_queued(host, source.depth, count, min(link.rank for link in links))

    async def note_queued(self, host: str, depth: int, count: int, rank: int = 0) -> None:
        """Tells a host's queue that the ledger has so many more URLs for it."""
        queue = self.queue(host)
        queue.more = True
        if queue.is_past(depth, rank):  # They come before some that are leased already.
            queue.add(await self.ledger.lease(host, count))
        self.wake(queue)

    async def wait_for_place_under_limit(self) -> None:
        """Waits, if failures count towards `limit`, while pages that commit hold all its places."""
        while self._counts_all and not self.stopped and self.commit_order.fills_limit:
            self.changed.clear()
            await self.changed.wait()

    def take_slot(self, lease: Lease) -> bool:
        """Counts a lease's request as under way. False for a retry, whose task is woken."""
        self.queues[lease.host].send(lease)
        lease.tries += 1
        self.sent.add(lease)
        self.fetching += 1
        if waiting := self._resending.pop(lease, None):
            waiting.set_result(True)
        return waiting is None

    def free_slot(self, lease: Lease) -> None:
        """Counts a lease's request as over."""
        queue = self.queues[lease.host]
        if lease in queue.fetching:
            queue.fetching.remove(lease)
            self.fetching -= 1
            self.wake(queue)

    async def wait_to_resend(self, lease: Lease, seconds: float) -> bool:
        """Waits so long, and then for a slot. Later pages may pass. False if the crawl stops."""
        if self.stopped:
            return False
        queue, loop = self.queues[lease.host], asyncio.get_running_loop()
        queue.step_out(lease)
        self.byte_budget.release(lease)
        self.commit_order.advance(queue)

        def fall_due() -> None:
            queue.due.append(lease)
            self.wake(queue)

        loop.call_later(seconds, fall_due)
        self._resending[lease] = loop.create_future()
        return await self._resending[lease]

    def release(self, lease: Lease) -> None:
        """Forgets a lease that has ended."""
        self.free_slot(lease)
        self.sent.discard(lease)
        self.byte_budget.release(lease)
        if self.pages_wanted == 0:
            self.stop()
        self.commit_order.remove(lease)
