"""The leases that this process holds: their turns to settle, and their ends."""

import asyncio
import dataclasses
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.options import Options
from crawlerproj.records import Fate, Lease, Link
from crawlerproj.store.ledger import Ledger, Source, StoredPage
from crawlerproj.store.view import PROBES

T = TypeVar("T")

_MOST_SETTLING = 64  # Pages in the item pipelines at once. A slow pipeline slows the crawl.


class Frontier:
    """A lease goes `returned` → `turn` → `add` (its links) → `pass_turn` → `finish`.

    A turn reserves a place under `limit` until the lease is finished, so that is exact even
    when a pipeline drops the page. `Dispatcher` decides when leases are sent.
    """

    def __init__(self, ledger: Ledger, options: Options, stats: CrawlStats) -> None:
        self.ledger, self.stats = ledger, stats
        self.queues: dict[str, HostQueue] = {}
        self.awake: dict[HostQueue, None] = {}  # Lines that may have something to send, in order.
        self.changed = asyncio.Event()
        self.sent: set[Lease] = set()  # Requested, and not finished.
        self.fetching = 0
        self.buffered_bytes = 0
        self.stopped = False
        self.counted_by_all = 0  # Towards `limit`, by all of a crew's workers.
        self._limit, self._exact_depth = options.limit, options.depth is not None
        self._counts_all = options.limit_counts == "processed"
        self._settling: set[Lease] = set()
        self._held_back: dict[HostQueue, None] = {}
        self._on_stop: list[Callable[[], object]] = []

    @property
    def counted(self) -> int:
        """Towards `limit`, as far as this process knows by itself."""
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
        """Work that may have long to wait is cut short when the crawl stops."""
        task = asyncio.create_task(work)
        if self.stopped:
            task.cancel()
        self._on_stop.append(task.cancel)
        await asyncio.wait([task])
        self._on_stop.remove(task.cancel)
        return None if task.cancelled() else task.result()

    def stop(self) -> None:
        """Nothing more is sent or gets a turn. What is left stays queued in the ledger."""
        if self.stopped:
            return
        self.stopped = True
        for queue in self.queues.values():
            for turn in queue.arrived.values():
                if not turn.done():
                    turn.set_result(False)
        for callback in self._on_stop:
            callback()
        self.changed.set()

    async def add(self, links: Sequence[Link], source: Source) -> None:
        if not links:
            return
        added = await self.ledger.add(links, source)
        self.stats.queued(added.queued.total() + added.waiting)
        for fate in added.refused:
            self.stats.settled(fate)
        for lease in added.moved:
            self.queue(lease.host).move(lease)
            self.offer_turn(self.queues[lease.host])
        for host, count in (added.queued + added.promoted).items():
            await self.note_queued(host, source.depth, count, min(link.rank for link in links))

    async def note_queued(self, host: str, depth: int, count: int, rank: int = 0) -> None:
        queue = self.queue(host)
        queue.more = True
        if queue.is_past(depth, rank):  # They come before some that are leased already.
            queue.add(await self.ledger.lease(host, count))
        self.wake(queue)

    def returned(self, lease: Lease) -> None:
        """Its request is over, which frees a slot of its host."""
        queue = self.queues[lease.host]
        if lease in queue.fetching:
            queue.fetching.remove(lease)
            self.fetching -= 1
            self.wake(queue)

    def retry(self, lease: Lease, wait: float) -> None:
        queue = self.queues[lease.host]
        queue.step_out(lease)
        self.offer_turn(queue)

        def fall_due() -> None:
            queue.due.append(lease)
            self.wake(queue)

        asyncio.get_running_loop().call_later(wait, fall_due)

    async def turn(self, lease: Lease, size: int) -> bool:
        """Waits until all before it have settled. False if the crawl stopped meanwhile."""
        if self.stopped:
            return False
        queue = self.queues[lease.host]
        turn = queue.arrive(lease)
        self.offer_turn(queue)
        self.buffered_bytes += size
        try:
            return await turn
        finally:
            self.buffered_bytes -= size

    def offer_turn(self, queue: HostQueue) -> None:
        lease = queue.next_to_settle(exact_depth=self._exact_depth)
        if lease is None or self.stopped:
            return
        wanted = self.pages_wanted
        if len(self._settling) >= min(_MOST_SETTLING, _MOST_SETTLING if wanted is None else wanted):
            self._held_back[queue] = None
            return
        self._settling.add(lease)
        queue.grant(lease)

    def pass_turn(self, lease: Lease) -> None:
        queue = self.queues[lease.host]
        if queue.settling is lease:
            queue.settling = None
        self.offer_turn(queue)
        self.wake(queue)

    def is_settling(self, lease: Lease) -> bool:
        return lease in self._settling

    async def finish(self, lease: Lease, fate: Fate, page: StoredPage | None = None) -> None:
        if not lease.probe:
            if written := await self.ledger.finish(lease, fate, page):
                self.stats.queued(-1)
                self.stats.pages += bool(page) and written is fate
                self.stats.settled(written)
        elif lease.requested:
            await self.ledger.note(PROBES, {lease.url: fate.status})
            self.stats.count("traps/probes")
        self.release(lease)

    async def put_back(self, lease: Lease, status: int | None) -> None:
        """Makes a fetched page wait in the ledger, from which it is read again when released."""
        await self.ledger.put_back(lease, status)
        self.release(lease)

    async def send_again(self, lease: Lease) -> None:
        """For one whose turn it is. It keeps its place, so nothing settles before its answer."""
        if lease.requested:
            await self.ledger.count_fetch(lease.id)
        again = dataclasses.replace(lease, cleared=False, tries=0, requested=False, answer=None)
        again.wall_tries += 1
        again.stored = lease.stored if lease.requested else None  # Not the stored redirect again.
        self.queues[lease.host].add([again])
        self.release(lease)

    def release(self, lease: Lease) -> None:
        """Lets go of a lease whose row has been written."""
        self.returned(lease)
        self.sent.discard(lease)
        if lease in self._settling:
            self._settling.remove(lease)
        else:
            self.queues[lease.host].drop(lease)
        if self.pages_wanted == 0:
            self.stop()
        held_back, self._held_back = self._held_back, {}
        for queue in held_back:
            self.offer_turn(queue)
        self.pass_turn(lease)
