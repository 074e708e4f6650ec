"""Waits for a host that is down, so that its queue is not spent on failures."""

import asyncio
import time
from typing import TYPE_CHECKING

from crawlerproj.engine.fetch.fetcher import Attempt
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.notices import logger
from crawlerproj.engine.scrapy.meta import header, location_of
from crawlerproj.records import Fate, Lease, Outcome, Reason, failed
from crawlerproj.rules import retries
from crawlerproj.rules.outages import HostHealth, may_be_outage, pause_before_check, stock_answer
from crawlerproj.urls import host_of, origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_GIVEN_UP = "not requested: the host was down for longer than `max_outage`"
_BYTES_WANTED = 1024  # Only the status matters.
_BRIEFLY = 10.0  # Seconds to wait for a host that gave pages only in an earlier run.


class Outages:
    """A host under check gets no other request, and its failed pages wait for the result."""

    def __init__(self, run: "Run") -> None:
        self.waiting: dict[str, str] = {}  # Why each host is waited for, or was when the run ended.
        self._run, self._frontier = run, run.frontier
        self._health: dict[str, HostHealth] = {}
        self._checks: dict[str, asyncio.Task[bool | None]] = {}
        self._back_at: dict[str, float] = {}
        self._to_repeat: set[int] = set()  # Rows that got their fates from an outage.
        self._repeated: set[int] = set()

    async def spoiled(self, lease: Lease, attempt: Attempt, *, is_last_try: bool) -> bool:
        """Notes a try at a page. True, once the host is back, if an outage made it fail."""
        queue, fate = self._frontier.queues[lease.host], attempt.fate
        if fate is None or not (may_be_outage(fate) or stock_answer(fate)):
            if lease.host not in self._checks and (fate is None or lease.host in self._health):
                health = self._health.get(lease.host) or HostHealth()
                health.note_answer(lease.url.partition("#")[0] if fate is None else None)
                self._health[lease.host] = health
            return False
        if attempt.sent_at < self._back_at.get(lease.host, 0.0):
            return True
        if lease.probe and stock_answer(fate):  # Its URL is made up.
            return False
        health, is_alone = self._health_of(lease.host), len(queue.order) + len(queue.retrying) <= 1
        is_due = lease.host in self._checks or health.needs_check(
            lease.url, fate, last_hope_after=lease.tries if is_last_try and is_alone else 0
        )
        if is_last_try and health.has_given_pages and not lease.probe:
            health.doubt(lease.id, fate)
        return is_due and not queue.closed and await self._comes_back(queue)

    async def wait_for(self, host: str) -> bool:
        """Waits for a host whose robots.txt has failed. True if it was down, and is back."""
        queue = self._frontier.queue(host)
        if queue.closed or not self._health_of(host).has_given_pages:
            return False
        return await self._comes_back(queue)

    async def repeat_doubtful(self) -> None:
        """Queues again, once, the URLs whose answers came as their host went down."""
        rows, self._to_repeat = self._to_repeat - self._repeated, set()
        self._repeated |= rows
        for host, depth, fate in await self._run.ledger.take_back(sorted(rows)) if rows else ():
            self._run.stats.taken_back(fate)
            await self._frontier.note_queued(host, depth, 1)

    def _health_of(self, host: str) -> HostHealth:
        if host not in self._health:
            run = self._run
            now = run.view.collected_url(host) if run.resumed else None
            earlier = None if now else run.folder.runs.latest_good()
            url = run.folder.view(earlier.id).collected_url(host) if earlier else now
            self._health[host] = HostHealth(url, is_of_this_run=earlier is None)
        return self._health[host]

    async def _comes_back(self, queue: HostQueue) -> bool:
        """Joins the host's check, or begins one. True if it was down, and is up again."""
        if queue.host not in self._checks:
            queue.auxiliary += 1
            work = self._frontier.unless_stopped(self._check(queue))
            self._checks[queue.host] = asyncio.create_task(work)
            self._checks[queue.host].add_done_callback(lambda _: self._end_check(queue))
        return bool(await asyncio.shield(self._checks[queue.host]))

    def _end_check(self, queue: HostQueue) -> None:
        del self._checks[queue.host]
        if not self._frontier.stopped:
            self.waiting.pop(queue.host, None)
        queue.auxiliary -= 1
        self._frontier.wake(queue)

    async def _check(self, queue: HostQueue) -> bool:
        host, health, checks = queue.host, self._health[queue.host], 0
        patience = self._run.options.max_outage
        patience = patience if health.has_given_pages else min(patience, _BRIEFLY)
        deadline = time.monotonic() + patience
        while down := await self._sign_of_outage(queue, health):
            _, response, fate = down
            assert fate
            checks += 1
            # A 404 or a redirect would pass for the truth, if the crawl ended now.
            self._to_repeat.update(row for row, it in health.doubtful.items() if stock_answer(it))
            asked = retries.retry_after(header(response, "Retry-After")) if response else 0.0
            left, cause = deadline - time.monotonic(), _cause(fate)
            if left <= 0 or asked > left:
                logger.warning("Giving up %s, which is still down (%s).", host, cause)
                queue.closed = failed(fate.reason or Reason.HTTP_ERROR, _GIVEN_UP)
                return False
            if checks == 1:
                logger.warning("%s is down (%s). Waiting up to %.0f s for it.", host, cause, left)
            self.waiting[host] = f"{cause}, for up to {left:,.0f} s more"
            await asyncio.sleep(min(max(pause_before_check(checks), asked), left))
        if checks:
            logger.warning("%s is back.", host)
            self._back_at[host] = time.monotonic()
            self._to_repeat.update(health.doubtful)
        health.note_check(was_down=checks > 0)
        return checks > 0

    async def _sign_of_outage(self, queue: HostQueue, health: HostHealth) -> Attempt | None:
        """Asks for pages that were good, and gives the answer if it shows that the host is down."""
        assert health.good_url
        assert health.first_good_url
        attempt = await self._ask(queue, health.good_url)
        if attempt is None or may_be_outage(attempt.fate):
            return attempt
        stock = health.stock_answer
        if stock is None or stock_answer(attempt.fate) != stock:
            return None
        # One page may have moved, or have had an address that works only once.
        if health.first_good_url != health.good_url:
            other = await self._ask(queue, health.first_good_url)
            if other is None or stock_answer(other.fate) != stock:
                return None
        target = attempt.response and location_of(attempt.response)
        return attempt if not target or await self._is_notice(queue, target) else None

    async def _is_notice(self, queue: HostQueue, url: str) -> bool:
        """Whether every page leads to a dead end, and not to a gate that sends visitors back."""
        if host_of(url) != queue.host or self._run.fetcher.session.actions.refusal(url):
            return False
        known = await self._run.ledger.find(self._run.keys(url))
        refusal = self._run.scope.refusal(url, 0)
        is_excluded = refusal is not None and refusal.reason is Reason.EXCLUDE
        if is_excluded or (known and known.fate.outcome is Outcome.REDIRECTED):
            return False
        origin = self._run.origins.get(origin_of(url))
        attempt = await self._ask(queue, url) if origin and not origin.refusal(url) else None
        return attempt is not None and not (attempt.response and location_of(attempt.response))

    async def _ask(self, queue: HostQueue, url: str) -> Attempt | None:
        """Requests a URL once, at the host's pace. None if `max_requests` is spent."""
        run, throttle = self._run, queue.throttle
        if not await run.coordinator.spend_request():
            return None
        if throttle:
            await asyncio.sleep(max(0.0, throttle.ready_at - time.monotonic()))
            throttle.sent(time.monotonic())
        async with run.coordinator.slot_at(queue.host, throttle.gap if throttle else 0.0):
            attempt = await run.fetcher.try_once(url, _BYTES_WANTED)
        if attempt.response and (target := location_of(attempt.response)):
            status = attempt.response.status
            return attempt._replace(fate=Fate(Outcome.REDIRECTED, None, target, status))
        return attempt


def _cause(fate: Fate) -> str:
    if fate.outcome is Outcome.REDIRECTED:
        return f"its pages redirect to {stock_answer(fate)}"
    return fate.detail or (fate.reason.meaning if fate.reason else "")
