"""Makes each request wait for its turn at a host that other crawls are asking too."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from scrapy import Request
from scrapy.http import Response

from crawlerproj.engine.fetch.errors import Abandoned
from crawlerproj.engine.fetch.fetcher import OVERLOADED
from crawlerproj.engine.scrapy.meta import header
from crawlerproj.rules import retries
from crawlerproj.rules.addresses import Kind
from crawlerproj.rules.throttle import HostThrottle
from crawlerproj.urls import host_of, hostname_of

if TYPE_CHECKING:
    from crawlerproj.engine.run import Run

TURNS = "CRAWLERPROJ_TURNS"  # A setting, for a crawl that has a `Turns`.


class Turns(Protocol):
    """Whoever keeps the hosts' pace over several crawls."""

    def ask(self, host: str, gap: float, slots: int, on_granted: Callable[[], None]) -> int:
        """Queues for a turn, and returns its number."""

    def end(self, turn: int, pause: float) -> None:
        """Ends a turn, granted or not. The host has asked for `pause` seconds of rest."""


class TurnTaker:
    """Sends a run's requests, each in a turn of its own."""

    def __init__(self, run: "Run", turns: Turns) -> None:
        self._run, self._turns = run, turns
        self._waiting: set[asyncio.Event] = set()
        run.request_switch.when_off(self._stop_waiting)

    async def send(self, request: Request) -> Response:
        host, may_go, pause = host_of(request.url), asyncio.Event(), 0.0
        throttle = await self._throttle_of(host)
        turn = self._turns.ask(host, throttle.gap, throttle.slots, may_go.set)
        self._waiting.add(may_go)
        try:
            if self._run.request_switch.is_on:
                await may_go.wait()
            if not self._run.request_switch.is_on:
                raise Abandoned
            response = await self._run.hooks.download(request)
            if response.status in OVERLOADED:
                pause = retries.retry_after(header(response, "Retry-After"))
            return response
        finally:
            self._waiting.remove(may_go)
            self._turns.end(turn, pause if pause <= retries.MAX_RETRY_AFTER else 0.0)

    async def _throttle_of(self, host: str) -> HostThrottle:
        """The run's own for a host, or what it starts as, since robots.txt is asked for first."""
        run = self._run
        if throttle := run.frontier.queue(host).throttle:
            return throttle
        public = await run.resolver.check(hostname_of(host)) is Kind.PUBLIC
        return HostThrottle(run.options.concurrency, public=public, delay=run.options.delay)

    def _stop_waiting(self) -> None:
        for may_go in self._waiting:
            may_go.set()
