"""Under `only` and a `limit`, makes URLs wait unless their kind has given wanted pages."""

from collections import Counter
from collections.abc import Iterable

from crawlerproj.engine.frontier.frontier import Frontier
from crawlerproj.options import Options
from crawlerproj.records import FIRST_RANK, Lease, Link
from crawlerproj.rules.prospects import Line, Prospects
from crawlerproj.store.branches import Released

_FOR_A_PAGE = 16  # URLs of its line that a wanted page lets in.


class PostponedUrls:
    """Decides in commit order, so timing has no say. A resume learns the kinds anew."""

    def __init__(self, frontier: Frontier, options: Options) -> None:
        self._frontier, self._branches = frontier, frontier.ledger.branches
        self._is_on, self._depth = bool(options.only and options.limit), options.depth
        self._prospects = Prospects()
        self._waiting: set[Line] = set()

    def hold_back(self, links: Iterable[Link], depth: int) -> None:
        """Marks the links that are to wait."""
        # Waiting lengthens the paths to what lies behind. At the last depth nothing does.
        if not self._is_on or self._depth not in (None, depth):
            return
        for link in links:
            if not link.refusal and self._prospects.must_wait(line := Line.of(link.key, depth)):
                link.waits_in = line.account
                self._waiting.add(line)

    async def note_wanted(self, lease: Lease) -> None:
        """Learns from a page of the wanted kind, and lets in more like it."""
        self._prospects.note_wanted(lease.key, lease.parent)
        line = Line.of(lease.key, lease.depth)
        if line in self._waiting and not await self._let_in(line, _FOR_A_PAGE):
            self._waiting.remove(line)

    async def let_in_now(self, entry: int) -> bool:
        """Queues a URL that another page needs. False if it was not postponed."""
        return await self._queue(await self._branches.release_if_postponed(entry))

    async def when_idle(self) -> None:
        """Lets in the most promising of what waits, even if a resume has dropped the `limit`."""
        self._waiting = set(map(Line.with_account, await self._branches.postponed_accounts()))
        for line, count in self._prospects.next_turns(self._waiting).items():
            await self._let_in(line, count)

    async def _let_in(self, line: Line, count: int) -> bool:
        return await self._queue(await self._branches.release_postponed(line.account, count))

    async def _queue(self, released: list[Released]) -> bool:
        for (host, depth), count in Counter((row.host, row.depth) for row in released).items():
            await self._frontier.note_queued(host, depth, count, FIRST_RANK)
        return bool(released)
