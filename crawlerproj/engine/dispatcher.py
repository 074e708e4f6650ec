"""Decides which URL is requested next, and when: politeness, budgets and how far to run ahead."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

from crawlerproj.engine.frontier import Frontier
from crawlerproj.engine.line import Line
from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.origins import Origin, Origins
from crawlerproj.engine.redirects import MAX_HOPS
from crawlerproj.options import Options
from crawlerproj.records import Fate, Lease, Outcome, Reason, skipped
from crawlerproj.rules import cache
from crawlerproj.rules.pace import Pace
from crawlerproj.urls import origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.crew import Crew

_CRAWL_DELAY = "its Crawl-delay, before each request; `robots` obeys it"
_NOT_YET = Fate(Outcome.QUEUED)
_BATCH = 64
_RUN_AHEAD = 16  # Times `concurrency`, past a page that is slow to answer.
_LEFT_FOR_OTHERS = 4  # Free places, for each request that a host has out.
_MOST_BUFFERED_BYTES = 64 * 2**20

# The last word on a URL, just before its first request. None lets it go, and it will be fetched.
# A gate that answers `queued` has put the lease back itself.
Gate = Callable[[Lease], Awaitable[Fate | None]]


class Dispatcher:
    def __init__(
        self, frontier: Frontier, origins: Origins, options: Options, most_at_once: int
    ) -> None:
        self.crew: Crew | None = None
        self.gates: list[Gate] = []
        self.when_idle: Callable[[], Awaitable[None]] | None = None  # It may queue more.
        self._frontier, self._origins, self._options = frontier, origins, options
        self._most_at_once = most_at_once
        self._busy: set[Line] = set()
        self._waiting_for_room: dict[Line, None] = {}
        self._preparing: set[asyncio.Task[Origin]] = set()
        frontier.on_stop(self._stop_preparing)

    async def leases(self) -> AsyncIterator[Lease]:
        """Each lease when its request may leave, until nothing is left or the crawl stops."""
        frontier = self._frontier
        while not frontier.stopped:
            frontier.changed.clear()
            line = self._next_line()
            if line is None:
                if self._busy or frontier.sent:
                    await frontier.changed.wait()
                elif not await self._find_more():
                    return
            elif lease := await self._take(line):
                frontier.stir(line)  # Behind the other hosts.
                yield lease
            elif line.idle:
                self._busy.discard(line)

    def pace_of(self, host: str, origin: Origin) -> Pace:
        """For a request that has no lease, and must keep the host's pace all the same."""
        line = self._frontier.line(host)
        self._adopt_rules(line, origin)
        assert line.pace
        return line.pace

    async def may_request(self) -> bool:
        """Whether `max_requests` has room for one more, which then counts."""
        tally, most = self._frontier.tally, self._options.max_requests
        if most and (tally.requests >= most or (self.crew and not await self.crew.spend_request())):
            tally.requests = max(tally.requests, most)
            return False
        tally.requests += 1
        return True

    def _next_line(self) -> Line | None:
        frontier = self._frontier
        if frontier.fetching + len(self._preparing) >= self._most_at_once:
            return None
        waiting = self._waiting_for_room
        lines = waiting if waiting and self._limit_has_room() else frontier.stirred
        if not lines:
            return None
        line = next(iter(lines))
        del lines[line]
        self._busy.add(line)
        return line

    async def _take(self, line: Line) -> Lease | None:
        while not (line.preparing or self._frontier.stopped):
            if line.due:
                is_ready = self._is_local(line.due[0]) or self._is_ready(line)
                return await self._send(line, line.due[0]) if is_ready else None
            if not line.unsent and not await self._refill(line):
                return None
            lease = line.unsent[0]
            refusal = await self._judge(line, lease) if self._has_room(line, lease) else _NOT_YET
            if refusal is _NOT_YET:
                return None
            if not refusal:
                return await self._send(line, lease)
            if refusal.outcome is not Outcome.QUEUED:
                await self._frontier.finish(lease, refusal)
        return None

    async def _judge(self, line: Line, lease: Lease) -> Fate | None:
        if self.crew and lease in self.crew.lost:
            self._frontier.release(lease)
            return Fate(Outcome.QUEUED)
        refusal = None if self._is_local(lease) else self._host_says(line, lease)
        if (
            refusal
            and refusal is not _NOT_YET
            and cache.falls_back(lease, refusal, self._options.cache)
        ):
            lease.stale, refusal = refusal, None
        return refusal or (None if lease.cleared else await self._ask_gates(lease))

    def _is_local(self, lease: Lease) -> bool:
        return cache.needs_no_request(lease, self._options.cache)

    def _host_says(self, line: Line, lease: Lease) -> Fate | None:
        """None if a request may leave now. The line is stirred again after `_NOT_YET`."""
        origin = self._origins.get(origin_of(lease.url))
        if origin is None:
            self._prepare(line, origin_of(lease.url))
            return _NOT_YET
        self._adopt_rules(line, origin)
        if refusal := origin.refusal(lease.url) or line.closed:
            return refusal
        if self._requests_left() == 0 and not lease.cleared:
            self._give_up(line)
            return _NOT_YET
        return None if self._is_ready(line) else _NOT_YET

    async def _ask_gates(self, lease: Lease) -> Fate | None:
        for gate in self.gates:
            if refusal := await gate(lease):
                return refusal
        if not (self._is_local(lease) or await self.may_request()):
            return skipped(Reason.BUDGET)
        lease.cleared = True
        return None

    async def _find_more(self) -> bool:
        if self._requests_left() == 0:
            return bool(self._frontier.stirred)
        if self.crew and await self.crew.is_at_work():
            return True
        if self.when_idle:
            await self.when_idle()
        # What it queued may have been committed unheard, as the database restarted.
        return bool(self._frontier.stirred or (self.crew and await self.crew.is_at_work()))

    async def _refill(self, line: Line) -> bool:
        if line.more:
            await asyncio.sleep(0)  # A long run of refusals must not hold up the event loop.
            leases = await self._frontier.ledger.lease(line.host, _BATCH)
            line.more = len(leases) == _BATCH
            line.add(leases)
        return bool(line.unsent)

    def _is_ready(self, line: Line) -> bool:
        """Whether the host's pace allows a request now. If only time is lacking, sets a timer."""
        assert line.pace
        if len(line.fetching) >= line.pace.slots or not self._leaves_enough(line):
            return False
        wait = line.pace.ready_at - time.monotonic()
        if wait > 0:
            self._stir_in(wait, line)
        return wait <= 0

    def _leaves_enough(self, line: Line) -> bool:
        """Slow hosts would in the end hold every place, so the more one has the more it leaves."""
        free = self._most_at_once - self._frontier.fetching
        return len(line.fetching) * min(len(self._busy) - 1, _LEFT_FOR_OTHERS) < free

    def _stir_in(self, seconds: float, line: Line) -> None:
        if line.timer:
            line.timer.cancel()
        line.timer = asyncio.get_running_loop().call_later(seconds, self._frontier.stir, line)

    def _has_room(self, line: Line, lease: Lease) -> bool:
        """Whether it is worth fetching this far ahead of what has settled."""
        concurrency, ahead = self._options.concurrency, line.ahead_of(lease)
        if ahead == 0 and len(line.order) > len(line.unsent):  # Others wait for this one.
            return True
        if len(line.retrying) >= _RUN_AHEAD * concurrency:
            return False
        if self._frontier.buffered_bytes > _MOST_BUFFERED_BYTES:
            window = concurrency
        else:
            # Only a slow server is worth running ahead of. If we are the slow one, work piles up.
            head = line.order[0]
            slow = head in line.fetching and not self._is_local(head)
            window = (_RUN_AHEAD if slow else 2) * concurrency
        # Requests that leave together come back together, which costs less for each.
        line.full = ahead >= window - line.full * (concurrency // 2)
        if line.full:
            return False
        # The last requests go to whatever the shallower pages may yet redirect to.
        left = self._requests_left()
        if left is not None and line.order[0].depth < lease.depth and left <= MAX_HOPS * ahead:
            return False
        if not self._limit_has_room():
            self._waiting_for_room[line] = None
            return False
        return True

    def _limit_has_room(self) -> bool:
        wanted, options = self._frontier.pages_wanted, self._options
        spare = options.concurrency if options.limit_counts == "collected" else 0
        return wanted is None or len(self._frontier.sent) < wanted + spare

    def _requests_left(self) -> int | None:
        most = self._options.max_requests
        return None if most is None else max(0, most - self._frontier.tally.requests)

    async def _send(self, line: Line, lease: Lease) -> Lease | None:
        if self.crew and not self._is_local(lease) and (wait := await self.crew.wait_for(line)):
            self._stir_in(wait, line)
            return None
        line.send(lease)
        lease.tries += 1
        lease.sent_at = time.monotonic()
        if not self._is_local(lease):
            assert line.pace
            line.pace.sent(lease.sent_at)
            lease.requested = True
        self._frontier.sent.add(lease)
        self._frontier.fetching += 1
        return lease

    def _give_up(self, line: Line) -> None:
        """`max_requests` is spent. What was fetched still settles."""
        line.drop_unsent()
        self._frontier.offer_turn(line)

    def _adopt_rules(self, line: Line, origin: Origin) -> None:
        options = self._options
        if line.pace is None:
            line.pace = Pace(
                options.concurrency,
                public=origin.public,
                delay=options.delay,
                jitter=options.jitter,
            )
            line.pace.sent(origin.asked_at)
        if origin.rules and origin.rules.crawl_delay > line.pace.crawl_delay:
            line.pace.crawl_delay = origin.rules.crawl_delay
            announce_wait(line.host, line.pace.crawl_delay, _CRAWL_DELAY)

    def _prepare(self, line: Line, origin: str) -> None:
        if self._requests_left() == 0:
            self._give_up(line)
            return

        def done(task: asyncio.Task[Origin]) -> None:
            self._preparing.remove(task)
            line.preparing = False
            self._frontier.stir(line)

        line.preparing = True
        task = asyncio.create_task(self._origins.load(origin))
        self._preparing.add(task)
        task.add_done_callback(done)

    def _stop_preparing(self) -> None:
        for task in self._preparing:
            task.cancel()
