"""A gate is where a site sends a visitor for its cookie. Each process needs that for itself."""

import time
from typing import NamedTuple

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawlerproj.engine.fetch.fetcher import Errands
from crawlerproj.engine.run import Run
from crawlerproj.engine.scrapy.meta import location_of
from crawlerproj.records import Fate, Lease, Link, Reason, failed
from crawlerproj.results.explain import in_words

_GATES = "gates"  # The topic of their memos.
_MOST_TRIES = 3  # A cookie may expire between the gate and the page.
_MOST_STEPS = 5
_BYTES_WANTED = 1024  # Only the headers matter.
_FAILURE_LASTS = 60.0  # Seconds.


class _Passage(NamedTuple):
    at: float
    gave_cookie: bool = True
    failure: Fate | None = None

    def is_news_to(self, lease: Lease) -> bool:
        return self.at + _FAILURE_LASTS * bool(self.failure) > lease.sent_at


class CookieWalls:
    def __init__(self, crawler: Crawler, run: Run) -> None:
        self._run, self._errands = run, Errands(crawler, run)
        self._passages: dict[str, _Passage] = {}  # The last through each, by its first step's key.

    def was_passed(self, key: str) -> bool:
        return key in self._passages

    async def learn(self, steps: list[str]) -> None:
        """These keys have just led a visitor back to the page that it came from."""
        self._passages[steps[0]] = _Passage(time.monotonic())
        await self._run.memos.keep(_GATES, steps[0], {"run": self._run.info.id, "steps": steps})

    async def steps_of(self, key: str) -> list[str]:
        """Empty unless a gate begins there."""
        run, mode = self._run, self._run.options.cache
        gate = None if mode == "offline" else await run.memos.recall(_GATES, key)
        # Under `reuse` the loop that showed it is not gone round again.
        return gate["steps"] if gate and (gate["run"] == run.info.id or mode == "reuse") else []

    async def get_through(self, lease: Lease, fate: Fate, gate: Link, steps: list[str]) -> None:
        """Asks for the page again with a new cookie, or else ends it."""
        frontier, passage = self._run.frontier, self._passages.get(gate.key)
        if passage and lease.wall_tries >= (_MOST_TRIES if passage.gave_cookie else 1):
            # With the cookie in hand, this is a plain redirect that happens to go there.
            summary = fate if passage.gave_cookie else _shut(gate, "that sets no cookie")
            return await self._end(lease, summary)
        if not (passage and passage.is_news_to(lease)):
            if not (passage := await frontier.unless_stopped(self._pass(lease, gate, steps))):
                return None
            self._passages[gate.key] = passage
        if passage.failure:
            return await self._end(lease, passage.failure)
        return await frontier.send_again(lease)

    async def _end(self, lease: Lease, fate: Fate) -> None:
        lease.answer = None  # What the page last said stays stored.
        await self._run.frontier.finish(lease, fate)

    async def _pass(self, lease: Lease, gate: Link, steps: list[str]) -> _Passage:
        url, gave_cookie = gate.url, False
        for _ in range(_MOST_STEPS):
            answer = await self._fetch(lease, url)
            if isinstance(answer, Fate):
                is_spent = answer.reason is Reason.BUDGET
                failure = answer if is_spent else _shut(gate, in_words(answer))
                return _Passage(time.monotonic(), False, failure)
            gave_cookie |= "Set-Cookie" in answer.headers
            url = location_of(answer) or ""
            if not url or not await self._is_step(url, steps):
                break
        return _Passage(time.monotonic(), gave_cookie)

    async def _fetch(self, lease: Lease, url: str) -> Response | Fate:
        if refusal := await self._errands.refusal(url):
            return refusal
        await self._run.ledger.count_fetch(lease.id)
        return await self._errands.fetch(url, _BYTES_WANTED)

    async def _is_step(self, url: str, steps: list[str]) -> bool:
        """Rather than the page that it leads back to. A step may have a new token each time."""
        run, key = self._run, self._run.keys(url)
        return key in steps or not (run.scope.refusal(url, 1) or await run.ledger.find(key))


def _shut(gate: Link, cause: str) -> Fate:
    return failed(Reason.REDIRECT_LOOP, f"still redirecting, to {gate.url}: {cause}")
