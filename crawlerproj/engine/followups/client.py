"""Asks for a URL that is no page, under a page's rules at each hop of its redirects."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from scrapy.http import Response

from crawlerproj.engine.fetch.fetcher import Attempt, follow_redirects, http_error
from crawlerproj.engine.frontier.host_queue import HostQueue
from crawlerproj.engine.limits import socket_shares
from crawlerproj.engine.scrapy.meta import RAW_BYTES, SINK, Sink, header, location_of, request_for
from crawlerproj.extract import challenge_by_headers
from crawlerproj.records import MAX_HOPS, Fate, Reason, failed, skipped
from crawlerproj.urls import host_of, origin_of

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

_OUT_OF_BUDGET = skipped(Reason.BUDGET)
_MOST_STALLS = 8  # URLs in a row.


class Client:
    """Keeps to the address policy, robots.txt, each host's throttle and the run's budgets."""

    def __init__(self, run: "Run") -> None:
        self._run = run
        self.requests = 0
        self.is_out_of_time = False
        most = run.options.max_requests
        self._most_requests = most - run.view.requests() if most else None
        at_once = run.crawler.settings.getint("CONCURRENT_REQUESTS") or socket_shares().requests
        self.most_at_once = min(at_once, socket_shares().requests)
        self._sockets = asyncio.Semaphore(self.most_at_once)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._freed: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._under_way: Counter[str] = Counter()
        self._stalls: Counter[str] = Counter()

    async def ask(
        self,
        method: str,
        url: str,
        sink: Sink,
        headers_for: Callable[[str], dict[str, str]] = lambda url: {},
    ) -> Attempt:
        """Follows a URL to its end, whose body goes to `sink`. Only a 2xx or a 304 has no fate."""
        attempt = await follow_redirects(
            url, lambda hop: self._hop(method, hop, sink, headers_for(hop)), MAX_HOPS
        )
        if attempt.response and (target := location_of(attempt.response)):
            detail = f"still redirecting, to {target}"
            return attempt._replace(fate=failed(Reason.REDIRECT_LOOP, detail))
        return attempt

    async def _hop(self, method: str, url: str, sink: Sink, headers: dict[str, str]) -> Attempt:
        run, url = self._run, url.partition("#")[0]
        queue, tries = run.frontier.queue(host_of(url)), 0
        if refusal := self._hindrance(queue) or await self._refusal(url, queue):
            return Attempt(0.0, None, refusal)
        while True:
            # A HEAD is not repeated, since a GET follows it.
            tries += run.options.retries + 1 if method == "HEAD" else 1
            async with self._slot(queue):
                if refusal := self._hindrance(queue):
                    return Attempt(0.0, None, refusal)
                self.requests += 1
                run.stats.requests += 1
                meta, sent_at = {RAW_BYTES: 0, SINK: sink}, time.monotonic()
                request = request_for(url, meta, method=method, headers={"Accept": "*/*"} | headers)
                answer = await run.fetcher.send_once(request)
            if isinstance(answer, Fate):
                attempt = Attempt(sent_at, None, answer)
            else:
                attempt = Attempt(sent_at, answer, _fate_of(answer))
            if (wait := run.fetcher.wait_to_retry(attempt, tries, queue)) is None:
                break
            await asyncio.sleep(wait)
        if method == "GET" or attempt.fate is None:
            self._count_stall(queue, attempt.fate)
        return attempt

    def _hindrance(self, queue: HostQueue) -> Fate | None:
        is_spent = self._most_requests is not None and self.requests >= self._most_requests
        return _OUT_OF_BUDGET if is_spent or self.is_out_of_time else queue.closed

    async def _refusal(self, url: str, queue: HostQueue) -> Fate | None:
        if action := self._run.fetcher.session.actions.refusal(url):  # Such as a sign-out.
            return action
        async with self._turns[queue.host]:  # So robots.txt is asked for once.
            origin = await self._run.origins.know(origin_of(url))
        self._run.origins.apply(origin, queue)
        return origin.refusal(url)

    @asynccontextmanager
    async def _slot(self, queue: HostQueue) -> AsyncIterator[None]:
        """Waits until the host's throttle and this machine allow one more request."""
        host, throttle = queue.host, queue.throttle
        assert throttle
        async with self._turns[host]:
            while not self._hindrance(queue):
                if self._under_way[host] >= throttle.slots:
                    self._freed[host].clear()
                    await self._freed[host].wait()
                elif (wait := throttle.ready_at - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                else:
                    break
            await self._sockets.acquire()
            throttle.sent(time.monotonic())
            self._under_way[host] += 1
        try:
            yield
        finally:
            self._sockets.release()
            self._under_way[host] -= 1
            self._freed[host].set()

    def _count_stall(self, queue: HostQueue, fate: Fate | None) -> None:
        """Gives up a host at which each URL only costs a wait."""
        if fate is None or not (fate.reason is Reason.TIMEOUT or fate.status == 429):
            self._stalls.pop(queue.host, None)
            return
        self._stalls[queue.host] += 1
        if self._stalls[queue.host] >= _MOST_STALLS:
            detail = f"not requested: {_MOST_STALLS} URLs in a row met a timeout or a 429"
            queue.closed = fate._replace(detail=detail, status=None)


def _fate_of(response: Response) -> Fate | None:
    status = response.status
    if location_of(response):
        return None
    names = (name.decode("latin-1").lower() for name in response.headers)
    headers = {name: header(response, name) for name in names}
    if status != 200 and (challenge := challenge_by_headers(headers)):
        return failed(Reason.BLOCKED, challenge, status)
    return None if 200 <= status < 300 or status == 304 else http_error(status)
