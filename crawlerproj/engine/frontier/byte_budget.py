"""Bounds the bytes of pages in flight over all hosts, from their download to their commit."""

import asyncio

from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.records import Lease

MOST_BYTES = 32 * 2**20  # With what is parsed from it, a page takes several times its size.
SMALL_PAGE = 64 * 1024
_AHEAD_SHARE, _SMALL_SHARE = 0.5, 1.5
_MOST_WAITING_HOSTS = 16  # Each keeps a server waiting, and a socket's buffers full.
_CHECK_EVERY = 0.05  # Seconds. Pages also change state without telling the budget.


class ByteBudget:
    """Makes downloads wait for room. A page holds its bytes until its lease is released.

    Pages that run ahead of their host's oldest request get half of the budget, since they may
    wait long. Small pages get half as much again as the budget, so large ones don't hold them up.
    When all that hold bytes wait for others, one download goes on regardless.
    """

    def __init__(self, queues: dict[str, HostQueue]) -> None:
        self.used = 0
        self._queues, self._most = queues, MOST_BYTES
        self._held: dict[Lease, int] = {}
        self._waiting: dict[Lease, tuple[int, asyncio.Future[None]]] = {}
        self._timer: asyncio.TimerHandle | None = None

    @property
    def allows_running_ahead(self) -> bool:
        return self.used < _AHEAD_SHARE * self._most

    @property
    def is_full(self) -> bool:
        """Whether further requests should wait, for room that is sure to come."""
        if self._waiting and len({it.host for it in self._waiting}) >= _MOST_WAITING_HOSTS:
            return True
        return self.used >= _SMALL_SHARE * self._most and self._is_moving()

    def hold(self, lease: Lease, size: int) -> None:
        """Counts so many bytes as a page's, whether or not there is room."""
        self.used += size - self._held.get(lease, 0)
        self._held[lease] = size

    def try_reserve(self, lease: Lease, size: int) -> bool:
        """Lets a page hold so many bytes in all, if there is room and no other is first."""
        if (self._waiting and size > SMALL_PAGE) or not self._has_room(lease, size):
            return False
        self.hold(lease, size)
        return True

    async def reserve(self, lease: Lease, size: int) -> None:
        """Waits until a page may hold so many bytes in all."""
        granted = asyncio.get_running_loop().create_future()
        self._waiting[lease] = size, granted
        try:
            self._grant()
            await granted
        finally:
            self._waiting.pop(lease, None)

    def release(self, lease: Lease) -> None:
        self.used -= self._held.pop(lease, 0)
        if self._waiting:
            self._grant()

    def _grant(self) -> None:
        # The furthest first, so that memory is not spent on many halves of pages.
        for lease in sorted(self._waiting, key=lambda it: -self._held.get(it, 0)):
            size, granted = self._waiting[lease]
            if granted.cancelled():
                continue
            if self._has_room(lease, size) or (self._is_oldest(lease) and not self._is_moving()):
                del self._waiting[lease]
                self.hold(lease, size)
                granted.set_result(None)
        if self._timer:
            self._timer.cancel()
        if self._waiting:
            self._timer = asyncio.get_running_loop().call_later(_CHECK_EVERY, self._grant)

    def _has_room(self, lease: Lease, size: int) -> bool:
        """Whether the others leave any room. A page's own size doesn't count, so any can pass."""
        share = (self.used - self._held.get(lease, 0)) / self._most
        if size <= SMALL_PAGE:
            return share < _SMALL_SHARE
        return share < _AHEAD_SHARE or (share < 1 and self._is_oldest(lease))

    def _is_oldest(self, lease: Lease) -> bool:
        return not any(other < lease for other in self._queues[lease.host].fetching)

    def _is_moving(self) -> bool:
        """Whether a page that holds bytes is being downloaded, parsed or committed."""
        return any(
            lease not in self._waiting and lease not in self._queues[lease.host].arrived
            for lease in self._held
        )
