"""Coordinates this process with the other workers of a crawl in PostgreSQL."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext

from crawlerproj.engine.cluster.coordinator import Coordinator
from crawlerproj.engine.cluster.host_limits import SharedHostLimiter
from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.options import Options
from crawlerproj.records import Lease, Outcome
from crawlerproj.store.folder import Folder
from crawlerproj.store.postgres.counters import Counters
from crawlerproj.store.postgres.folder import SharedFolder
from crawlerproj.store.postgres.host_slots import HostSlots
from crawlerproj.store.postgres.ledger import COUNTED, Claim, SharedLedger

_REQUESTS = "requests"  # The counter of `max_requests`.
_BEAT = 0.25  # Seconds.
_POLL = 0.05
_LEAVING_PATIENCE = 1.0  # For a worker that is told to stop, perhaps together with all the others.
_LARGEST_BLOCK = 64
_MOST_BUDGETS_KNOWN = 10_000


class ClusterCoordinator(Coordinator):
    """Agrees everything through the database. The oldest worker leads."""

    is_shared = True

    def __init__(self, folder: Folder, run: int, stats: CrawlStats, options: Options) -> None:
        """Joins the crawl, and then lets other processes join or leave."""
        assert isinstance(folder, SharedFolder)
        folder.workers.join()
        self._ledger = SharedLedger(folder.database, run, folder.workers.own, options)
        super().__init__(Frontier(self._ledger, options, stats), options)
        # Not if the others have left only just now: `stats` may lack their last pages.
        self.leads = not folder.had_workers
        self._lost: set[Lease] = set()  # Unsent leases that others have taken over.
        self._folder, self._workers, self._run = folder, folder.workers, run
        self._stats = stats
        self._is_last = False
        self._counters = Counters(folder.database)
        self._limiter = SharedHostLimiter(
            HostSlots(folder.database, self._workers.own), options.concurrency
        )
        self._drawn: dict[str, tuple[int, int]] = {}  # By budget: what is left, of what block.
        self._told = Counter({str(kind): count for kind, count in self._stats.outcomes.items()})
        self._untold: Counter[str] = Counter()  # Productive pages here, by counter.
        self._known: Counter[str] = Counter()
        if self.leads:
            totals = {str(outcome): stats.outcomes[outcome] for outcome in Outcome}
            totals |= {COUNTED: self.frontier.counted, _REQUESTS: stats.requests}
            self._counters.reset(totals, keep_others=bool(stats.outcomes))
        folder.release_locks()

    async def keep_in_touch(self, seconds: Callable[[], float]) -> None:
        while True:
            await self._limiter.give_back()
            self.leads, kept = await self._workers.beat(self._run, seconds())
            if kept is not None:
                unsent = (
                    lease for queue in self.frontier.queues.values() for lease in queue.unsent
                )
                self._lost = {lease for lease in unsent if lease.id not in kept and not lease.probe}
            await self._exchange_totals()
            if not self.frontier.awake:
                self._wake(await self._workers.hosts_with_work(self._run))
            await asyncio.sleep(_BEAT)

    def has_lost(self, lease: Lease) -> bool:
        return lease in self._lost

    async def wait_for_slot(self, queue: HostQueue) -> float:
        return await self._limiter.wait_for(queue)

    async def others_have_work(self) -> bool:
        await asyncio.sleep(_POLL)
        hosts, busy = await self._workers.census(self._run)
        self._wake(hosts)
        return busy or not self.leads

    def slot_at(self, host: str, gap: float) -> AbstractAsyncContextManager[None]:
        if self._is_last:  # It has left the list of workers, and has every host to itself.
            return nullcontext()
        return self._limiter.slot(self.frontier.queue(host), gap)

    async def spend(self, name: str, budget: int) -> bool:
        left, block = self._drawn.pop(name, (0, 0))
        if not left:
            left = block = await self._counters.draw(name, budget, min(2 * block, _LARGEST_BLOCK))
        if len(self._drawn) >= _MOST_BUDGETS_KNOWN:  # A flat site has a prefix for each page.
            del self._drawn[next(iter(self._drawn))]
        self._drawn[name] = (max(0, left - 1), block)
        return left > 0

    def note_spent_before(self, names: Iterable[str]) -> None:
        """Does nothing, as the database has kept the counts."""

    async def _has_request(self, most: int) -> bool:
        return await self.spend(_REQUESTS, most)

    async def claim(self, lease: Lease, fingerprint: bytes | None) -> str | bool:
        while (claim := await self._ledger.claim(lease, fingerprint)) is Claim.WAIT:
            await asyncio.sleep(_POLL)  # Until the others' pages are stored, dropped or orphaned.
        if claim is Claim.FULL:  # Many more pages could be fetched before the next beat told of it.
            assert self._options.limit is not None
            self._note_counted(self._options.limit)
        return claim if isinstance(claim, str) else claim is Claim.GRANTED

    def note_productive(self, account: int) -> None:
        self._untold[_counter_of(account)] += 1
        self._known[_counter_of(account)] += 1

    async def productive_elsewhere(self, accounts: Collection[int]) -> dict[int, int]:
        untold, self._untold = self._untold, Counter()
        totals = await self._counters.exchange(untold, list(map(_counter_of, accounts)))
        news = {name: totals[name] - self._known[name] for name in totals}
        self._known.update(news)
        return {account: news.get(_counter_of(account), 0) for account in accounts}

    async def leave(self, waits: Callable[[], bool]) -> bool:
        """Leaves the run. True for the last worker, which then keeps others from joining.

        While `waits`, it stays until that is done, since the last of the others may yet die.
        """
        folder, give_up_at = self._folder, time.monotonic() + _LEAVING_PATIENCE

        def is_last() -> bool | None:
            if not folder.try_crawl_lock():
                if waits() or time.monotonic() < give_up_at:
                    return None
                self._workers.leave()  # Its holder is joining, or is the last and writes the files.
                return False
            belongs = self._workers.leave() and not self.left_behind
            run = folder.runs.numbered(self._run)
            is_to_end = belongs and run and not run.verdict
            if is_to_end and not folder.has_workers() and folder.try_lock():
                return True
            folder.release_locks()
            return None if is_to_end and waits() else False

        while (last := await asyncio.to_thread(is_last)) is None:
            await asyncio.sleep(_POLL)
        self._is_last = last
        if last:
            await self._exchange_totals()
        return last

    def hurry(self) -> None:
        self._folder.database.hurry()

    async def _exchange_totals(self) -> None:
        """Swaps counts with the others. Only that of `limit` is still exact after a kill."""
        outcomes = self._stats.outcomes
        changes = {str(kind): outcomes[kind] - self._told[kind] for kind in Outcome}
        untold, self._untold = self._untold, Counter()
        totals = await self._counters.exchange({**changes, **untold}, [*changes, COUNTED])
        for kind in Outcome:
            outcomes[kind] += totals[kind] - self._told[kind] - changes[kind]
            self._told[kind] = totals[kind]
        self._note_counted(totals[COUNTED])

    def _note_counted(self, count: int) -> None:
        """Learns how many pages of all workers count towards `limit`, and stops if that is all."""
        self.frontier.counted_by_all = max(self.frontier.counted_by_all, count)
        if self.frontier.pages_wanted == 0:
            self.frontier.stop()

    def _wake(self, hosts: list[str]) -> None:
        for queue in map(self.frontier.queue, hosts):
            if not queue.more or not queue.order:
                queue.more = True
                self.frontier.wake(queue)


def _counter_of(account: int) -> str:
    return f"productive {account}"
