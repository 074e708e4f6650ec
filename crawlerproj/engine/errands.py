"""Requests that have no lease, under a page's rules: addresses, robots.txt, pace and retries."""

import asyncio
import time
from collections import defaultdict

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.faults import fate_of
from crawlerproj.engine.line import Line
from crawlerproj.engine.notices import announce_wait
from crawlerproj.engine.run import Run
from crawlerproj.engine.wire import download_raw, header, location_of
from crawlerproj.records import Fate, Reason, failed, skipped
from crawlerproj.rules import retries
from crawlerproj.rules.pace import Pace
from crawlerproj.urls import host_of, origin_of

_OVERLOADED = (429, 503)
_POLL = 0.02  # Seconds.


class Errands:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._crawler, self._run = crawler, run
        self._one_at_a_time: defaultdict[Line, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def refusal(self, url: str) -> Fate | None:
        """None if it may be fetched, which then counts towards `max_requests`."""
        run = self._run
        if run.options.max_requests and run.tally.requests >= run.options.max_requests:
            return skipped(Reason.BUDGET)
        if refusal := (await run.origins.know(origin_of(url))).refusal(url):
            return refusal
        return None if await run.dispatcher.may_request() else skipped(Reason.BUDGET)

    async def fetch(self, url: str, most_bytes: int) -> Response | Fate:
        """Ahead of its host's pages. A redirect is an answer too."""
        run = self._run
        line = run.dispatcher.paced_line(host_of(url), await run.origins.know(origin_of(url)))
        line.errands += 1
        try:
            async with self._one_at_a_time[line]:
                return await self._keep_trying(line, url, most_bytes)
        finally:
            line.errands -= 1
            run.frontier.stir(line)

    async def _keep_trying(self, line: Line, url: str, most_bytes: int) -> Response | Fate:
        pace, tries = line.pace, 0
        assert pace
        while True:
            tries += 1
            while pace.ready_at > time.monotonic() or len(line.fetching) >= pace.slots:
                await asyncio.sleep(max(pace.ready_at - time.monotonic(), _POLL))
            async with self._run.origins.turn(line.host, pace.gap):
                answer, asked = await self._try(pace, url, most_bytes)
            is_passing = isinstance(answer, Fate) and retries.is_passing(answer)
            if not is_passing or asked > retries.MAX_RETRY_AFTER:
                return answer
            again = tries <= self._run.options.retries
            if again or answer.status == 429:  # That one speaks for the whole host.
                announce_wait(line.host, asked, "Retry-After")
                pace.pause(time.monotonic() + max(asked, retries.backoff(tries)))
            if not again:
                return answer

    async def _try(self, pace: Pace, url: str, most_bytes: int) -> tuple[Response | Fate, float]:
        """Also gives the wait that the host asks for."""
        sent_at, asked = time.monotonic(), 0.0
        pace.sent(sent_at)
        try:
            response = await download_raw(self._crawler, url, most_bytes)
        except Exception as error:
            return fate_of(error), asked
        if 200 <= response.status < 300 or location_of(response):
            return response, asked
        if response.status in _OVERLOADED:
            pace.overloaded(sent_at, time.monotonic(), rate_limited=response.status == 429)
            asked = retries.retry_after(header(response, "Retry-After"))
        return failed(Reason.HTTP_ERROR, f"status {response.status}", response.status), asked
