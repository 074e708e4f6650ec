"""Bounds how far fetching runs ahead: of commits, of `limit`, of memory and of other hosts."""

import time
from collections import Counter
from collections.abc import Iterable

from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.options import Options
from crawlerproj.records import MAX_HOPS, Lease
from crawlerproj.rules.cache import needs_no_request

_RUN_AHEAD = 16  # Times `concurrency`, past a page that is slow to answer.
_LEFT_FOR_OTHERS = 4  # Free places, for each request that a host has out.
_OVERDUE = 1.0  # Seconds, after which a request keeps no other host from a place under `limit`.


class FetchWindow:
    """Says whether a host may send. One refused for others' sake waits for `next_waiting`."""

    def __init__(self, frontier: Frontier, options: Options, most_at_once: int) -> None:
        self.most_at_once = most_at_once
        self.busy: set[HostQueue] = set()
        self._frontier, self._options = frontier, options
        self._waiting_under_limit: dict[HostQueue, None] = {}
        self._waiting_for_place: dict[HostQueue, None] = {}
        self._waiting_for_memory: dict[HostQueue, None] = {}

    @property
    def comes_with_time(self) -> bool:
        return bool(self._waiting_under_limit or self._waiting_for_memory)

    @property
    def requests_left(self) -> int | None:
        most = self._options.max_requests
        return None if most is None else max(0, most - self._frontier.stats.requests)

    def next_waiting(self) -> HostQueue | None:
        if self._waiting_for_memory and not self._frontier.byte_budget.is_full:
            return next(iter(self._waiting_for_memory))
        queue = self._waiting_under_limit and self._first_within_limit(self._waiting_under_limit)
        return queue or next(filter(self._leaves_enough, self._waiting_for_place), None)

    def enter(self, queue: HostQueue) -> None:
        self._waiting_under_limit.pop(queue, None)
        self._waiting_for_place.pop(queue, None)
        self._waiting_for_memory.pop(queue, None)
        self.busy.add(queue)

    def has_place_for(self, queue: HostQueue) -> bool:
        if self._leaves_enough(queue):
            return True
        self._waiting_for_place[queue] = None
        return False

    def is_worth_fetching(self, queue: HostQueue, lease: Lease) -> bool:
        """Whether a URL is close enough to its host's oldest uncommitted page to be fetched now."""
        concurrency, ahead = self._options.concurrency, queue.ahead_of(lease)
        if ahead == 0 and len(queue.order) > len(queue.unsent):  # Others wait for this one.
            return True
        if len(queue.retrying) >= _RUN_AHEAD * concurrency:
            return False
        if ahead and not self._frontier.byte_budget.allows_running_ahead:
            return False  # The host is woken as its earlier pages end.
        if self._frontier.byte_budget.is_full:
            self._waiting_for_memory[queue] = None
            return False
        # Requests that leave together come back together, which costs less for each.
        queue.full = ahead >= self._window(queue) - queue.full * (concurrency // 2)
        if queue.full:
            return False
        # The last requests go to whatever the shallower pages may yet redirect to.
        left = self.requests_left
        if left is not None and queue.order[0].depth < lease.depth and left <= MAX_HOPS * ahead:
            return False
        if not self._first_within_limit([queue]):
            self._waiting_under_limit[queue] = None
            return False
        return True

    def _window(self, queue: HostQueue) -> int:
        options, head = self._options, queue.order[0]
        # Only a slow server is worth running ahead of. If we are the slow one, work piles up.
        slow = head in queue.fetching and not needs_no_request(head, options.cache)
        return (_RUN_AHEAD if slow else 2) * options.concurrency

    def _leaves_enough(self, queue: HostQueue) -> bool:
        """Whether a host leaves others enough places. The more it has, the more it must leave."""
        free = self.most_at_once - self._frontier.fetching
        return len(queue.fetching) * min(len(self.busy) - 1, _LEFT_FOR_OTHERS) < free

    def _first_within_limit(self, queues: Iterable[HostQueue]) -> HostQueue | None:
        """The first host whose next page may still be wanted under `limit`."""
        wanted, sent, options = self._frontier.pages_wanted, self._frontier.sent, self._options
        spare = options.concurrency if options.limit_counts == "collected" else 0
        if wanted is None or len(sent) < wanted + spare:
            return next(iter(queues), None)
        since = time.monotonic() - _OVERDUE
        overdue = Counter(lease.host for lease in sent if lease.sent_at < since)
        window = wanted + spare - len(sent) + overdue.total()
        if window <= 0:
            return None
        return next((queue for queue in queues if overdue[queue.host] < window), None)
