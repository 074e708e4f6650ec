"""One host's leases, in breadth-first order."""

import asyncio
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable

from crawlerproj.records import PLACES_A_RANK, Fate, Lease
from crawlerproj.rules.throttle import HostThrottle


class HostQueue:
    """Fetching runs ahead, but pages are committed in breadth-first order, whatever the timing.

    A lease that waits for a retry steps out of that order until it has its answer.
    """

    def __init__(self, host: str) -> None:
        self.host = host
        self.throttle: HostThrottle | None = None  # Known once its address is.
        self.order: list[Lease] = []  # Sorted: all that have yet to commit, less `retrying`.
        self.unsent: list[Lease] = []  # Sorted: the part of `order` that wasn't requested yet.
        self.fetching: set[Lease] = set()
        self.retrying: set[Lease] = set()
        self.due: deque[Lease] = deque()  # The part of `retrying` that has waited long enough.
        self.arrived: dict[Lease, asyncio.Future[bool]] = {}
        self.deciding: Lease | None = None
        self.more = True  # The ledger may hold more.
        self.long_waits = 0  # Responses in a row that asked for too long a wait.
        self.closed: Fate | None = None  # Once the host is given up, the fate of its other URLs.
        self.preparing = False
        self.auxiliary = 0  # Requests without a lease, which go first.
        self.full = False  # As far ahead as is worth it, until there is room for several more.
        self.timer: asyncio.TimerHandle | None = None

    @property
    def idle(self) -> bool:
        return not (self.order or self.retrying or self.more)

    def is_past(self, depth: int, rank: int) -> bool:
        """Whether it holds a lease that must come after a new URL of this depth and rank."""
        last = self.order[-1] if self.order else None
        return last is not None and (depth, rank) < (last.depth, last.place // PLACES_A_RANK)

    def add(self, leases: Iterable[Lease]) -> None:
        for lease in leases:
            insort(self.order, lease)
            insort(self.unsent, lease)

    def ahead_of(self, lease: Lease) -> int:
        return bisect_left(self.order, lease)

    def send(self, lease: Lease) -> None:
        if lease.tries:
            self.due.remove(lease)
        else:
            self.unsent.remove(lease)
        self.fetching.add(lease)

    def step_out(self, lease: Lease) -> None:
        if lease not in self.retrying:
            self.order.remove(lease)
            self.retrying.add(lease)

    def arrive(self, lease: Lease) -> asyncio.Future[bool]:
        if lease in self.retrying:
            self.retrying.remove(lease)
            insort(self.order, lease)
        its_turn = self.arrived[lease] = asyncio.get_running_loop().create_future()
        return its_turn

    def next_to_commit(self, *, exact_depth: bool) -> Lease | None:
        """The first lease, if its response is there and no other page is being decided.

        With `exact_depth`, nothing passes a shallower page that may be the shorter way to it.
        """
        if self.deciding or not self.order or self.order[0] not in self.arrived:
            return None
        head = self.order[0]
        if exact_depth and any(late.depth < head.depth for late in self.retrying):
            return None
        return head

    def grant(self, lease: Lease) -> None:
        del self.order[0]
        self.deciding = lease
        its_turn = self.arrived.pop(lease)
        if not its_turn.done():
            its_turn.set_result(True)

    def move(self, moved: Lease) -> None:
        """Gives a lease the shorter way that was found to it."""
        for lease in (*self.order, *self.retrying):
            if lease.id == moved.id:
                for name in ("depth", "place", "parent", "requested_url", "hops", "laps"):
                    setattr(lease, name, getattr(moved, name))
        self.order.sort()
        self.unsent.sort()

    def drop(self, lease: Lease) -> None:
        """Forgets a lease that ends before it has begun to commit."""
        self.retrying.discard(lease)
        if lease in self.order:
            self.order.remove(lease)
        if not lease.tries and lease in self.unsent:
            self.unsent.remove(lease)

    def drop_unsent(self) -> None:
        self.order = [lease for lease in self.order if lease.tries]
        self.unsent, self.more = [], False
