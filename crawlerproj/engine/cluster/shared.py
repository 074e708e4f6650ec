"""This process as one of a crawl's workers. Only a crawl with `store` has a crew."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import AbstractAsyncContextManager

from crawlerproj.engine.cluster.host_limits import SharedHostLimiter
from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.options import Options
from crawlerproj.records import Lease, Outcome, Visit
from crawlerproj.store.folder import Folder
from crawlerproj.store.postgres.counters import Counters
from crawlerproj.store.postgres.folder import SharedFolder
from crawlerproj.store.postgres.host_slots import HostSlots
from crawlerproj.store.postgres.ledger import COUNTED, Claim, SharedLedger

_REQUESTS = "requests"  # The counter of `max_requests`.
_BEAT = 0.25  # Seconds.
_POLL = 0.05
_GATE_PATIENCE = 1.0  # For a worker that is told to stop, perhaps together with all the others.
_LARGEST_BLOCK = 64
_MOST_BUDGETS_KNOWN = 10_000


class ClusterCoordinator:
    """The oldest worker leads: it reads the sitemaps, and has the last word on traps."""

    def __init__(self, folder: Folder, run: int, stats: CrawlStats, options: Options) -> None:
        """Joins, and then opens the gate that the folder was opened with."""
        assert isinstance(folder, SharedFolder)
        folder.workers.join()
        # Not if the others have left only just now: `tally` may lack their last pages.
        self.leads = not folder.had_workers
        self.left_behind = False
        self.lost: set[Lease] = set()  # Unsent leases that others have taken over.
        self._folder, self._workers, self._run = folder, folder.workers, run
        self._stats, self._options = stats, options
        self._ledger = SharedLedger(folder.database, run, self._workers.own, options)
        self.frontier = Frontier(self._ledger, options, stats)
        self._counters = Counters(folder.database)
        self.limiter = SharedHostLimiter(
            HostSlots(folder.database, self._workers.own), options.concurrency
        )
        self._drawn: dict[str, tuple[int, int]] = {}  # By budget: what is left, of what block.
        self._told = Counter({str(kind): count for kind, count in self._stats.outcomes.items()})
        self._fruit_borne: Counter[str] = Counter()  # Here, and not yet told.
        self._fruit_known: Counter[str] = Counter()
        if self.leads:
            totals = {str(outcome): stats.outcomes[outcome] for outcome in Outcome}
            totals |= {COUNTED: self.frontier.counted, _REQUESTS: stats.requests}
            self._counters.reset(totals, keep_others=bool(stats.outcomes))
        folder.open_gate()

    async def keep_in_touch(self, seconds: Callable[[], float]) -> None:
        while True:
            await self.limiter.give_back()
            self.leads, kept = await self._workers.beat(self._run, seconds())
            if kept is not None:
                unsent = (
                    lease for queue in self.frontier.queues.values() for lease in queue.unsent
                )
                self.lost = {lease for lease in unsent if lease.id not in kept and not lease.probe}
            await self._exchange_totals()
            if not self.frontier.awake:
                self._wake(await self._workers.hosts_with_work(self._run))
            await asyncio.sleep(_BEAT)

    async def is_at_work(self) -> bool:
        """For a worker with nothing to do. False only for the leader, once all are idle."""
        await asyncio.sleep(_POLL)
        hosts, busy = await self._workers.census(self._run)
        self._wake(hosts)
        return busy or not self.leads

    def turn(self, host: str, gap: float) -> AbstractAsyncContextManager[None]:
        return self.limiter.turn(self.frontier.queue(host), gap)

    async def spend(self, name: str, budget: int) -> bool:
        """One of a budget that all the workers share."""
        left, block = self._drawn.pop(name, (0, 0))
        if not left:
            left = block = await self._counters.draw(name, budget, min(2 * block, _LARGEST_BLOCK))
        if len(self._drawn) >= _MOST_BUDGETS_KNOWN:  # A flat site has a prefix for each page.
            del self._drawn[next(iter(self._drawn))]
        self._drawn[name] = (max(0, left - 1), block)
        return left > 0

    async def spend_request(self) -> bool:
        assert self._options.max_requests
        return await self.spend(_REQUESTS, self._options.max_requests)

    async def claim(self, visit: Visit) -> str | bool:
        """Whether its page may enter the pipelines, or else the URL of its twin."""
        while (claim := await self._ledger.claim(visit.lease, visit.fingerprint)) is Claim.WAIT:
            await asyncio.sleep(_POLL)  # Until the others' pages are stored, dropped or orphaned.
        return claim if isinstance(claim, str) else claim is Claim.GRANTED

    def note_productive(self, account: int) -> None:
        self._fruit_borne[_fruit(account)] += 1
        self._fruit_known[_fruit(account)] += 1

    async def fruit_elsewhere(self, accounts: Collection[int]) -> dict[int, int]:
        """How many pages of each bore fruit at other workers, since this was last asked."""
        borne, self._fruit_borne = self._fruit_borne, Counter()
        totals = await self._counters.exchange(borne, list(map(_fruit, accounts)))
        news = {name: totals[name] - self._fruit_known[name] for name in totals}
        self._fruit_known.update(news)
        return {account: news.get(_fruit(account), 0) for account in accounts}

    async def leave(self, waits: Callable[[], bool]) -> bool:
        """Whether this worker is to end the run, for which it then holds the gate.

        While `waits`, it stays until that is done, since the last of the others may yet die.
        """
        folder, give_up_at = self._folder, time.monotonic() + _GATE_PATIENCE

        def is_last() -> bool | None:
            if not folder.try_gate():
                if waits() or time.monotonic() < give_up_at:
                    return None
                self._workers.leave()  # Its holder is joining, or is the last and writes the files.
                return False
            belongs = self._workers.leave() and not self.left_behind
            run = folder.runs.numbered(self._run)
            is_to_end = belongs and run and not run.verdict
            if is_to_end and not folder.has_workers() and folder.try_lock():
                return True
            folder.open_gate()
            return None if is_to_end and waits() else False

        while (last := await asyncio.to_thread(is_last)) is None:
            await asyncio.sleep(_POLL)
        if last:
            await self._exchange_totals()
        return last

    def hurry(self) -> None:
        self._folder.database.hurry()

    async def _exchange_totals(self) -> None:
        """Those of the progress line are rough after a kill. That of `limit` is exact."""
        outcomes = self._stats.outcomes
        changes = {str(kind): outcomes[kind] - self._told[kind] for kind in Outcome}
        borne, self._fruit_borne = self._fruit_borne, Counter()
        totals = await self._counters.exchange({**changes, **borne}, [*changes, COUNTED])
        for kind in Outcome:
            outcomes[kind] += totals[kind] - self._told[kind] - changes[kind]
            self._told[kind] = totals[kind]
        self.frontier.counted_by_all = totals[COUNTED]
        if self.frontier.pages_wanted == 0:
            self.frontier.stop()

    def _wake(self, hosts: list[str]) -> None:
        for queue in map(self.frontier.queue, hosts):
            if not queue.more or not queue.order:
                queue.more = True
                self.frontier.wake(queue)


def _fruit(account: int) -> str:
    return f"fruit {account}"
