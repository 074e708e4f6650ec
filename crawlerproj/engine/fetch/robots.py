"""What must be known of an origin before its first page: its kind of address and robots.txt."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.fetch.errors import fate_of
from crawlerproj.engine.fetch.resolver import AddressRefused, GuardedResolver
from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.scrapy.meta import download_raw, header, location_of
from crawlerproj.options import Options
from crawlerproj.records import Fate, Reason, skipped
from crawlerproj.rules import retries, robots
from crawlerproj.rules.addresses import Kind
from crawlerproj.rules.throttle import HostThrottle
from crawlerproj.urls import host_of, hostname_of

_RULES_LAST = 24 * 3600.0
_FAILURE_LASTS = 60.0

# Surrounds a request to a host, which is to be followed by a gap of so many seconds.
Turn = Callable[[str, float], AbstractAsyncContextManager[None]]


@dataclass(slots=True)
class Origin:
    public: bool = True
    rules: robots.Robots | None = None
    closed: Fate | None = None  # The fate of all its URLs, when it can't be entered.
    asked_at: float = -math.inf
    expires: float = math.inf

    def refusal(self, url: str) -> Fate | None:
        if self.closed or self.rules is None or self.rules.allows(url.partition("#")[0]):
            return self.closed
        return skipped(Reason.ROBOTS)


class Origins:
    def __init__(self, crawler: Crawler, options: Options, resolver: GuardedResolver) -> None:
        self._crawler, self._options, self._resolver = crawler, options, resolver
        # With a crew, each worker reads robots.txt for itself, and they keep a host's pace.
        self.turn: Turn = lambda _host, _gap: nullcontext()
        self._known: dict[str, Origin] = {}

    def get(self, origin: str) -> Origin | None:
        """None until `load` has run, and again when that is too long ago."""
        known = self._known.get(origin)
        return known if known and time.monotonic() < known.expires else None

    async def know(self, origin: str) -> Origin:
        return self.get(origin) or await self.load(origin)

    async def load(self, origin: str) -> Origin:
        try:
            kind = await self._resolver.check(hostname_of(host_of(origin + "/")))
        except AddressRefused as error:
            self._known[origin] = Origin(closed=fate_of(error))
            return self._known[origin]
        known = Origin(public=kind is Kind.PUBLIC)
        if self._options.robots:
            answer = await self._robots(origin, known)
            known.asked_at = time.monotonic()
            if isinstance(answer, Fate):
                earlier = self._known.get(origin)
                known.rules = earlier.rules if earlier else None  # Old rules beat none.
                known.closed = None if known.rules else answer
                known.expires = known.asked_at + _FAILURE_LASTS
            else:
                known.rules, known.expires = answer, known.asked_at + _RULES_LAST
        self._known[origin] = known
        return known

    async def robots_of(self, origin: str) -> robots.Robots | Fate:
        """Its robots.txt, even if that is not obeyed."""
        known = await self.know(origin)
        if answer := known.closed or known.rules:
            return answer
        answer = await self._robots(origin, known)
        known.asked_at = time.monotonic()
        return answer

    async def _robots(self, origin: str, known: Origin) -> robots.Robots | Fate:
        host, tries = host_of(origin + "/"), 0
        gap = HostThrottle(1, public=known.public, delay=self._options.delay).gap
        while True:
            tries += 1
            async with self.turn(host, gap):
                answer = await self._download(f"{origin}/robots.txt")
            if isinstance(answer, Fate):
                fate = answer
                transient, wait = retries.is_transient(fate), 0.0
                fate = fate._replace(detail=f"{fate.detail} on asking for robots.txt".lstrip())
            else:
                if not robots.forbids_everything(answer.status):
                    return robots.Robots(answer.body)  # Empty unless the status is 2xx.
                fate, transient = robots.unavailable(answer.status), True
                wait = retries.retry_after(header(answer, "Retry-After"))
            if not transient or tries > self._options.retries or wait > retries.MAX_RETRY_AFTER:
                return fate
            announce_wait(host, wait, "Retry-After")
            await asyncio.sleep(max(wait, retries.backoff(tries)))

    async def _download(self, url: str) -> Response | Fate:
        try:
            for _ in range(robots.MAX_REDIRECTS + 1):
                response = await download_raw(self._crawler, url, robots.MAX_BYTES)
                if not (target := location_of(response)):
                    break
                url = target
        except Exception as error:
            return fate_of(error)
        return response
