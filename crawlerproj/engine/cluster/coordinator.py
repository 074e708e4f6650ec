"""What a process must agree with the other workers of its crawl. Alone, it agrees with itself."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext

from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.stats import CrawlStats
from crawlerproj.options import Options
from crawlerproj.records import Lease
from crawlerproj.store.folder import Folder
from crawlerproj.store.ledger import Ledger

_COMMIT_EVERY = 0.1  # Seconds, and so the most committed work that a kill can undo.


class Coordinator:
    """Coordinates a crawl that one process has to itself. `ClusterCoordinator` shares one."""

    is_shared = False

    def __init__(self, frontier: Frontier, options: Options) -> None:
        self.frontier = frontier
        self.leads = True  # The leader reads the sitemaps, and has the last word on traps.
        self.left_behind = False  # The crawl has ended or begun anew without this process.
        self._options = options
        self._claims: dict[Lease, bytes] = {}
        self._spent: Counter[int] = Counter()  # By hash: a flat site has a budget for each page.

    async def keep_in_touch(self, seconds: Callable[[], float]) -> None:
        """Saves progress for as long as the run lasts."""
        while True:
            await asyncio.sleep(_COMMIT_EVERY)
            await self.frontier.ledger.commit(seconds())

    async def claim(self, lease: Lease, fingerprint: bytes | None) -> str | bool:
        """Whether a page may enter the pipelines, or else the URL of which it is a duplicate."""
        if fingerprint is None:
            return True
        claimed = (other.url for other, theirs in self._claims.items() if theirs == fingerprint)
        if kept := next(claimed, None) or await self.frontier.ledger.page_with(fingerprint):
            return kept
        self._claims[lease] = fingerprint
        return True

    def release_claim(self, lease: Lease) -> None:
        self._claims.pop(lease, None)

    async def spend(self, name: str, budget: int) -> bool:
        """Takes one from a named budget. False if none is left."""
        if self._spent[hash(name)] >= budget:
            return False
        self._spent[hash(name)] += 1
        return True

    def note_spent_before(self, names: Iterable[str]) -> None:
        """Counts against their budgets what an interrupted run had taken."""
        self._spent.update(map(hash, names))

    async def spend_request(self) -> bool:
        """Counts one more request. False if `max_requests` has no room for it."""
        stats, most = self.frontier.stats, self._options.max_requests
        if most and (stats.requests >= most or not await self._has_request(most)):
            stats.requests = max(stats.requests, most)
            return False
        stats.requests += 1
        return True

    def has_lost(self, lease: Lease) -> bool:
        """Whether another worker has taken over a lease that was not yet sent."""
        return False

    async def others_have_work(self) -> bool:
        """For a process with nothing to do: whether more URLs may yet come."""
        return False

    async def wait_for_slot(self, queue: HostQueue) -> float:
        """Seconds until the other workers may leave room at a host. 0 if a request may go now."""
        return 0.0

    def slot_at(self, host: str, gap: float) -> AbstractAsyncContextManager[None]:
        """Holds room at a host for a request with no lease, which a gap is to follow."""
        return nullcontext()

    def note_productive(self, account: int) -> None:
        """Tells the leader that a page of one of trap control's accounts gave something new."""

    async def productive_elsewhere(self, accounts: Collection[int]) -> dict[int, int]:
        """How many pages of each account other workers have noted since this was last asked."""
        return {}

    def hurry(self) -> None:
        """Stops waiting for a database that is down, as the process was told to stop."""

    async def leave(self, waits: Callable[[], bool]) -> bool:
        """Leaves the run. True if this process is the last, and so is to end it."""
        return True

    async def _has_request(self, most: int) -> bool:
        return True


def coordinator_for(folder: Folder, run: int, stats: CrawlStats, options: Options) -> Coordinator:
    if options.store:
        from crawlerproj.engine.cluster.shared import ClusterCoordinator

        return ClusterCoordinator(folder, run, stats, options)
    return Coordinator(Frontier(Ledger(folder.database, run), options, stats), options)
