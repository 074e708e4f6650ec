"""Lets each host's pages be decided in breadth-first order, whenever their responses arrive."""

from collections.abc import Callable

from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.records import Lease

_MOST_COMMITTING = 64  # Pages in the item pipelines at once. A slow pipeline slows the crawl.


class CommitOrder:
    """A page that has begun to commit holds a place under `limit` until its lease is released.

    So the limit is exact even when a pipeline drops the page.
    """

    def __init__(
        self,
        queues: dict[str, HostQueue],
        pages_wanted: Callable[[], int | None],
        wake: Callable[[HostQueue], None],
        *,
        exact_depth: bool,
    ) -> None:
        self._queues, self._pages_wanted, self._wake = queues, pages_wanted, wake
        self._exact_depth = exact_depth
        self._committing: set[Lease] = set()
        self._held_back: dict[HostQueue, None] = {}
        self._stopped = False

    @property
    def fills_limit(self) -> bool:
        """Whether the pages that have begun to commit could be the last that `limit` allows."""
        wanted = self._pages_wanted()
        return wanted is not None and 0 < wanted <= len(self._committing)

    async def wait(self, lease: Lease) -> bool:
        """Waits until its host's earlier pages are decided. False if the crawl stops first."""
        if self._stopped:
            return False
        queue = self._queues[lease.host]
        its_turn = queue.arrive(lease)
        self.advance(queue)
        return await its_turn

    def advance(self, queue: HostQueue) -> None:
        """Lets the host's next page begin, if its response is there and `limit` has room."""
        lease = queue.next_to_commit(exact_depth=self._exact_depth)
        if lease is None or self._stopped:
            return
        wanted = self._pages_wanted()
        most = _MOST_COMMITTING if wanted is None else min(_MOST_COMMITTING, wanted)
        if len(self._committing) >= most:
            self._held_back[queue] = None
            return
        self._committing.add(lease)
        queue.grant(lease)

    def let_next_begin(self, lease: Lease) -> None:
        """Says that a page's links are written, so the next need not wait for its record."""
        queue = self._queues[lease.host]
        if queue.deciding is lease:
            queue.deciding = None
        self.advance(queue)
        self._wake(queue)

    def remove(self, lease: Lease) -> None:
        """Forgets a lease that has ended, whether or not it had begun to commit."""
        if lease in self._committing:
            self._committing.remove(lease)
        else:
            self._queues[lease.host].drop(lease)
        held_back, self._held_back = self._held_back, {}
        for queue in held_back:
            self.advance(queue)
        self.let_next_begin(lease)

    def stop(self) -> None:
        self._stopped = True
        for queue in self._queues.values():
            for its_turn in queue.arrived.values():
                if not its_turn.done():
                    its_turn.set_result(False)
