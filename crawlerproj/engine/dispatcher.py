"""Decides which URL is requested next, and when: politeness, gates and budgets."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

from crawlerproj.engine.frontier import Frontier
from crawlerproj.engine.line import Line
from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.origins import Origin, Origins
from crawlerproj.engine.room import Room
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
_CHECK_EVERY = 0.1

# The last word on a URL, just before its first request. None lets it go, and it will be fetched.
# A gate that answers `queued` has put the lease back itself.
Gate = Callable[[Lease], Awaitable[Fate | None]]


class Dispatcher:
    def __init__(
        self, frontier: Frontier, origins: Origins, options: Options, most_at_once: int
    ) -> None:
        self.crew: Crew | None = None
        self.gates: list[Gate] = []
        self.when_idle: list[Callable[[], Awaitable[None]]] = []  # Asked until one queues more.
        self.is_paused: Callable[[], bool] = lambda: False
        self._frontier, self._origins, self._options = frontier, origins, options
        self._room = Room(frontier, options, most_at_once)
        self._preparing: set[asyncio.Task[Origin]] = set()
        frontier.on_stop(self._stop_preparing)

    async def leases(self) -> AsyncIterator[Lease]:
        """Each lease when its request may leave, until nothing is left or the crawl stops."""
        frontier = self._frontier
        while not frontier.stopped:
            if self.is_paused():  # Or the requests would all leave together afterwards.
                await asyncio.sleep(_CHECK_EVERY)
                continue
            frontier.changed.clear()
            line = self._next_line()
            if line is None:
                if self._room.busy or frontier.sent:
                    await self._wait_for_change()
                elif not await self._find_more():
                    return
            elif lease := await self._take(line):
                frontier.stir(line)  # Behind the other hosts.
                yield lease
            elif line.idle:
                self._room.busy.discard(line)

    def paced_line(self, host: str, origin: Origin) -> Line:
        """For a request that has no lease, and must keep the host's pace all the same."""
        line = self._frontier.line(host)
        self._adopt_rules(line, origin)
        return line

    async def may_request(self) -> bool:
        """Whether `max_requests` has room for one more, which then counts."""
        tally, most = self._frontier.tally, self._options.max_requests
        if most and (tally.requests >= most or (self.crew and not await self.crew.spend_request())):
            tally.requests = max(tally.requests, most)
            return False
        tally.requests += 1
        return True

    def _next_line(self) -> Line | None:
        frontier, room = self._frontier, self._room
        if frontier.fetching + len(self._preparing) >= room.most_at_once:
            return None
        if line := room.next_waiting() or next(iter(frontier.stirred), None):
            frontier.stirred.pop(line, None)
            room.enter(line)
        return line

    async def _wait_for_change(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CHECK_EVERY if self._room.comes_with_time else None):
                await self._frontier.changed.wait()

    async def _take(self, line: Line) -> Lease | None:
        while not (line.preparing or self._frontier.stopped):
            if line.due:
                is_ready = self._is_local(line.due[0]) or self._is_ready(line)
                return await self._send(line, line.due[0]) if is_ready else None
            if not line.unsent and not await self._refill(line):
                return None
            lease = line.unsent[0]
            if not self._room.is_worth_fetching(line, lease):
                return None
            refusal = await self._judge(line, lease)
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
        if self._room.requests_left == 0 and not lease.cleared:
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
        if self._room.requests_left == 0:
            return bool(self._frontier.stirred)
        if self.crew and await self.crew.is_at_work():
            return True
        for step in self.when_idle:
            await step()
            if self._frontier.stirred:
                break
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
        is_full = line.errands or len(line.fetching) >= line.pace.slots
        if is_full or not self._room.has_place_for(line):
            return False
        wait = line.pace.ready_at - time.monotonic()
        if wait > 0:
            self._stir_in(wait, line)
        return wait <= 0

    def _stir_in(self, seconds: float, line: Line) -> None:
        if line.timer:
            line.timer.cancel()
        line.timer = asyncio.get_running_loop().call_later(seconds, self._frontier.stir, line)

    async def _send(self, line: Line, lease: Lease) -> Lease | None:
        if self.crew and not self._is_local(lease):
            if wait := await self.crew.seating.wait_for(line):
                self._stir_in(wait, line)
                return None
            if self._frontier.stopped or not self._is_ready(line):  # Since the store was asked.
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
        if self._room.requests_left == 0:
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
